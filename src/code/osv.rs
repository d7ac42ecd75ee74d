//! Known vulnerabilities, from the JSON of OSV-Scanner or from records in the OSV format.

use serde_json::Value;

use crate::project::manifests::Ecosystem;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advisory {
    pub id: String,
    package: String,
    /// As OSV names it; `None` where the report does not say.
    ecosystem: Option<String>,
}

impl Advisory {
    /// Whether it names that package, by the rules of the package's registry.
    pub fn is_about(&self, ecosystem: Ecosystem, package: &str) -> bool {
        let (registry, separators): (&str, &[char]) = match ecosystem {
            Ecosystem::Python => ("PyPI", &['-', '_', '.']),
            Ecosystem::Cargo => ("crates.io", &['-', '_']),
            Ecosystem::Npm => ("npm", &[]),
            Ecosystem::Go => ("Go", &[]),
            Ecosystem::Maven | Ecosystem::Gradle => ("Maven", &[]),
        };
        let words = |name: &str| -> Vec<String> {
            name.split(separators).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
        };
        self.ecosystem.as_ref().is_none_or(|named| named.eq_ignore_ascii_case(registry))
            && words(&self.package) == words(package)
    }
}

/// The error says why `json` is no such report.
pub fn read(json: &str) -> Result<Vec<Advisory>, String> {
    let report: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let records = match &report {
        Value::Array(records) => records,
        Value::Object(keys) if keys.contains_key("id") => std::slice::from_ref(&report),
        // The API answers `{}` when it knows of nothing.
        Value::Object(keys) if keys.is_empty() || keys.contains_key("results") || keys.contains_key("vulns") => {
            items(&report["vulns"])
        }
        _ => return Err("it has none of the keys `results`, `vulns` and `id`".to_owned()),
    };
    let mut listed: Vec<(&Value, &Value)> = Vec::new();
    let answers = items(&report["results"]).iter().chain(records).flat_map(|answer| items(&answer["vulns"]));
    for record in records.iter().chain(answers) {
        let is_bare = ["affected", "withdrawn", "summary", "details"].iter().all(|key| record[key].is_null());
        if let Some(id) = record["id"].as_str().filter(|_| is_bare) {
            return Err(format!("it lists {id} without its package, as an answer of `querybatch` does"));
        }
        listed.extend(items(&record["affected"]).iter().map(|affected| (record, &affected["package"])));
    }
    for found in items(&report["results"]).iter().flat_map(|source| items(&source["packages"])) {
        listed.extend(items(&found["vulnerabilities"]).iter().map(|record| (record, &found["package"])));
    }
    let advisory = |(record, package): (&Value, &Value)| {
        // A colon may be followed by a release, or by the address of a registry.
        let ecosystem = package["ecosystem"].as_str().and_then(|name| name.split(':').next()).map(str::to_owned);
        Some(Advisory {
            id: record["id"].as_str()?.to_owned(),
            package: package["name"].as_str()?.to_owned(),
            ecosystem,
        })
    };
    Ok(listed.into_iter().filter(|(record, _)| !record["withdrawn"].is_string()).filter_map(advisory).collect())
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
