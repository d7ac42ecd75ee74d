//! Known vulnerabilities, from the JSON of OSV-Scanner or from records in the OSV format.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advisory {
    pub id: String,
    pub package: String,
}

/// The error says why `json` is no such report.
pub fn read(json: &str) -> Result<Vec<Advisory>, String> {
    let report: Value = serde_json::from_str(json).map_err(|error| error.to_string())?;
    let mut advisories = Vec::new();
    let mut add = |record: &Value, package: &Value| {
        if let (Some(id), Some(package)) = (record["id"].as_str(), package["package"]["name"].as_str()) {
            advisories.push(Advisory { id: id.to_owned(), package: package.to_owned() });
        }
    };
    let records = match &report {
        Value::Array(records) => records,
        Value::Object(keys) if keys.contains_key("id") => std::slice::from_ref(&report),
        // The API answers `{}` when it knows of nothing.
        Value::Object(keys) if keys.is_empty() || keys.contains_key("results") || keys.contains_key("vulns") => {
            items(&report["vulns"])
        }
        _ => return Err("it has none of the keys `results`, `vulns` and `id`".to_owned()),
    };
    for record in records {
        items(&record["affected"]).iter().for_each(|package| add(record, package));
    }
    for package in items(&report["results"]).iter().flat_map(|source| items(&source["packages"])) {
        items(&package["vulnerabilities"]).iter().for_each(|record| add(record, package));
    }
    Ok(advisories)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
