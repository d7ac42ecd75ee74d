//! One project's configuration, put together from its `conf.py` and its TOML file.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::codelinks::CodeProject;
use super::conf_py::ConfPy;
use super::pages::Selection;
use super::schema::Schema;
use super::{codelinks, entries, items, strings, ubproject};
use crate::source::{Gap, GapKind, Snapshot, path, text};

/// The `needs_*` values that decide which needs and links there are.
const DECISIVE: [&str; 13] = [
    "types",
    "links",
    "extra_links",
    "fields",
    "extra_options",
    "global_options",
    "from_toml",
    "external_needs",
    "import_keys",
    "id_regex",
    "id_length",
    "variants",
    "variant_data",
];
/// How the names of extensions begin that are known to add no need types.
const PLAIN_EXTENSIONS: [&str; 7] = ["sphinx", "myst_", "breathe", "matplotlib.", "nbsphinx", "notfound.", "autoapi."];

/// The configuration files of a project, as read.
#[derive(Default)]
pub(super) struct Files {
    pub conf: Option<(String, ConfPy)>,
    pub toml: Option<(String, Value)>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, PartialEq)]
pub struct External {
    /// A workspace path, or the URL.
    pub location: String,
    pub is_remote: bool,
    pub id_prefix: String,
    pub version: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Project {
    pub name: String,
    /// The file to name in messages about the configuration; the folder if there is none.
    pub origin: String,
    pub source_folder: String,
    /// Nothing but its pages suggests that it uses sphinx-needs.
    pub is_guess: bool,
    /// The `[needs]` table, or the `needs_*` values.
    pub needs: Value,
    pub schema: Schema,
    /// No readable configuration names all types, so any directive with an `:id:` is a need.
    pub infers_types: bool,
    /// The same for options: an unknown one is kept, as a link if its values look like IDs.
    pub infers_options: bool,
    /// An `id_regex` or constraints may be set where we cannot see, so their absence refuses no need.
    pub is_lenient: bool,
    pub variant_data: Value,
    /// Those that `conf.py` adds; a build may get more on its command line.
    pub build_tags: Vec<String>,
    pub externals: Vec<External>,
    pub colon_fences: bool,
    pub text: super::text::TextSettings,
    /// Directives of extensions, and whether their body is parsed.
    pub directives: BTreeMap<String, bool>,
    pub autodoc_options: Value,
    pub autoclass_content: String,
    pub code_projects: BTreeMap<String, CodeProject>,
    /// The needs.json that a build writes, where the configuration says.
    pub export: Option<String>,
    pub gaps: Vec<Gap>,
    pub(super) selection: Selection,
    pub(super) mounts: Vec<super::mounts::Mount>,
}

impl Project {
    pub(super) fn of(snapshot: &Snapshot, source_folder: String, files: Files) -> Self {
        let Files { conf, toml, mut gaps } = files;
        let has_conf = conf.is_some();
        let origin = toml.as_ref().map(|toml| &toml.0).or(conf.as_ref().map(|conf| &conf.0)).cloned();
        let origin =
            origin.unwrap_or_else(|| format!("{}/", if source_folder.is_empty() { "." } else { &source_folder }));
        let ((conf_file, conf), (toml_file, toml)) = (conf.unwrap_or_default(), toml.unwrap_or_default());
        let table = strings(conf.get("needs_from_toml_table")).iter().fold(&toml, |table, key| &table[key]);
        let (needs, unsure) = needs_settings(&conf, &table["needs"]);
        // A path starts at the file that holds it.
        let folder_of = |key: &str| path::parent(if table["needs"][key].is_null() { &conf_file } else { &toml_file });
        if !unsure.is_empty() {
            let names = text::some_of(&unsure.iter().map(|key| format!("`needs_{key}`")).collect::<Vec<_>>(), 9);
            let message = format!(
                "{conf_file}: only a run shows all of {names}; write it out in ubproject.toml, or pass --needs"
            );
            gaps.push(Gap::Failure(GapKind::DynamicConfiguration, message));
        }
        gaps.extend(conf.gaps(&conf_file));
        let extensions = strings(conf.get("extensions"));
        let all_plain = extensions.iter().all(|name| PLAIN_EXTENSIONS.iter().any(|start| name.starts_with(start)));
        let named_directly = extensions.iter().any(|name| name == "sphinx_needs" || name == "sphinxcontrib.needs");
        let self_contained = if has_conf { all_plain && named_directly } else { !table["needs"].is_null() };
        let infers_types =
            unsure.contains(&"types") || needs["types"].is_null() && (conf.open_ended || !self_contained);
        let myst = !named_directly || !all_plain || conf.unsure.contains("extensions");
        let myst = myst || extensions.iter().any(|name| name.starts_with("myst_"));
        let myst_extensions =
            conf.values.get("myst_enable_extensions").filter(|_| !conf.unsure.contains("myst_enable_extensions"));
        let ignored = strings(&toml["parse"]["ignore_directives"]).into_iter().map(|name| (name, false));
        let extended = entries(&toml["parse"]["extend_directives"]);
        Self {
            name: [&toml["project"]["name"], conf.get("project")]
                .into_iter()
                .find_map(Value::as_str)
                .unwrap_or_default()
                .into(),
            is_guess: false,
            text: super::text::TextSettings::of(&conf_file, &conf),
            build_tags: strings(conf.get("tags")),
            schema: Schema::of(&needs),
            infers_types,
            is_lenient: infers_types
                || conf.open_ended
                || unsure.contains(&"id_regex")
                || conf.unsure.contains("needs_constraints"),
            infers_options: infers_types || conf.open_ended || unsure.iter().any(|key| DECISIVE[..5].contains(key)),
            variant_data: variant_data(
                snapshot,
                &table["variants"],
                path::parent(&toml_file),
                &needs,
                folder_of("variant_data_file"),
                &mut gaps,
            ),
            externals: items(&needs["external_needs"])
                .iter()
                .map(|table| External::of(table, folder_of("external_needs")))
                .collect(),
            colon_fences: myst_extensions
                .map_or(!(has_conf && self_contained), |names| items(names).contains(&"colon_fence".into())),
            directives: ignored
                .chain(extended.map(|(name, table)| (name.to_owned(), table["parse_content"] == true)))
                .collect(),
            autodoc_options: conf.get("autodoc_default_options").clone(),
            autoclass_content: conf.get("autoclass_content").as_str().unwrap_or("class").to_owned(),
            code_projects: code_projects(snapshot, (&conf_file, &conf), (&toml_file, &toml), &mut gaps),
            mounts: super::mounts::declared(snapshot, (&conf_file, &conf), (&toml_file, &toml), &mut gaps),
            export: toml["needs_json"]["path"].as_str().map(|file| path::join(path::parent(&toml_file), file)),
            selection: Selection::of(has_conf.then_some(&conf), &toml, path::parent(&toml_file), myst),
            origin,
            source_folder,
            needs,
            gaps,
        }
    }
}

/// The settings of both files as one table, and the decisive keys that could not be read in full.
fn needs_settings(conf: &ConfPy, table: &Value) -> (Value, Vec<&'static str>) {
    // Sphinx reads the TOML file only where `conf.py` names it; elsewhere it merely fills in.
    let toml_wins = conf.get("needs_from_toml").is_string();
    let from_conf = conf.values.iter().filter_map(|(name, value)| Some((name.strip_prefix("needs_")?, value)));
    let (mut first, mut second): (Vec<_>, Vec<_>) = (entries(table).collect(), from_conf.collect());
    if toml_wins {
        std::mem::swap(&mut first, &mut second);
    }
    let merged: Map<_, _> =
        first.into_iter().chain(second).map(|(key, value)| (key.to_owned(), value.clone())).collect();
    let is_unsure = |key: &&str| {
        conf.unsure.contains(&format!("needs_{key}"))
            && table[key].is_null()
            && (*key != "from_toml" || table.is_null())
    };
    (merged.into(), DECISIVE.into_iter().filter(is_unsure).collect())
}

fn variant_data(
    snapshot: &Snapshot,
    table: &Value,
    folder: &str,
    needs: &Value,
    needs_folder: &str,
    gaps: &mut Vec<Gap>,
) -> Value {
    let inline = table.get("data").unwrap_or(&needs["variant_data"]).clone();
    let named = [(&table["data_file"], folder), (&needs["variant_data_file"], needs_folder)];
    let Some(file) = named.iter().find_map(|(name, folder)| Some(path::join(folder, name.as_str()?))) else {
        return inline;
    };
    match snapshot.text(&file).map(|text| serde_json::from_str(&text)) {
        Ok(Ok(data)) => return ubproject::overlay(data, inline),
        Ok(Err(error)) => {
            gaps.push(Gap::Failure(GapKind::InvalidConfiguration, format!("{file}: {error}; correct the JSON")))
        }
        Err(error) => gaps.push(Gap::unreadable(&error)),
    }
    inline
}

fn code_projects(
    snapshot: &Snapshot,
    (conf_file, conf): (&str, &ConfPy),
    (toml_file, toml): (&str, &Value),
    gaps: &mut Vec<Gap>,
) -> BTreeMap<String, CodeProject> {
    let mut projects = codelinks::projects(conf.get("src_trace_projects"), path::parent(conf_file));
    let named = conf.get("src_trace_config_from_toml").as_str().map(|name| path::join(path::parent(conf_file), name));
    projects.extend(match named.filter(|file| file != toml_file) {
        Some(file) => {
            codelinks::projects(&ubproject::read(snapshot, &file, gaps)["codelinks"]["projects"], path::parent(&file))
        }
        None => codelinks::projects(&toml["codelinks"]["projects"], path::parent(toml_file)),
    });
    projects
}

impl External {
    fn of(table: &Value, folder: &str) -> Self {
        let text = |key: &str| table[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let local = text("json_path").map(|file| path::join(folder, &file));
        Self {
            is_remote: local.is_none(),
            location: local.or(text("json_url")).or(text("base_url")).unwrap_or_else(|| "a computed address".into()),
            id_prefix: text("id_prefix").unwrap_or_default(),
            version: text("version"),
        }
    }
}
