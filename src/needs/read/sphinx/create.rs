//! Makes a need from its options as sphinx-needs does: the ID, the conversions, the defaults, and the refusals.

use std::sync::{Arc, OnceLock};

use fancy_regex::Regex;
use serde_json::Value;
use sha1::{Digest, Sha1};

use super::draft::Draft;
use super::filter::Evaluator;
use super::problem::Problem;
use super::setting;
use super::setting::{Piece, Setting};
use crate::needs::{Link, Location, Name};
use crate::project::sphinx::Project;
use crate::project::sphinx::schema::{OptionRule, Rules};
use crate::project::sphinx::text::{TextSettings, encoding_named};
use crate::source::{GapKind, ReadError, Snapshot};

const USUAL_ID_PATTERN: &str = "^[A-Z0-9_]{5,}";

/// What reading any part of one project needs.
pub struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    pub project: &'a Project,
    /// The settings that hold some of the text of the pages.
    pub text: &'a TextSettings,
    pub evaluator: Evaluator,
    /// What `rst_prolog` and `rst_epilog` give each page.
    pub frame: OnceLock<super::page::Frame>,
    pub imported: super::page::ImportedFiles,
    id_pattern: OnceLock<Option<Arc<Regex>>>,
}

/// An option as it was given.
pub struct Given<'a> {
    pub name: &'a str,
    pub value: Raw<'a>,
    pub line: Option<u32>,
}

pub enum Raw<'a> {
    Text(&'a str),
    Json(&'a Value),
}

pub enum Refusal {
    /// `:delete:`, which is no fault.
    Deleted,
    /// The cause and the remedy.
    Invalid(String),
}

impl<T: Into<String>> From<T> for Refusal {
    fn from(message: T) -> Self {
        Self::Invalid(message.into())
    }
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot, project: &'a Project) -> Self {
        Self {
            snapshot,
            project,
            text: &project.text,
            evaluator: Evaluator::default(),
            frame: OnceLock::new(),
            imported: Default::default(),
            id_pattern: Default::default(),
        }
    }

    /// Takes the text that the configuration holds from another version of the project.
    pub fn with_text_of(self, other: &'a Project) -> Self {
        Self { text: &other.text, ..self }
    }

    /// A page or a file that it includes, in the encoding that `label` or the project names.
    pub fn text(&self, file: &str, label: Option<&str>) -> Result<Arc<String>, ReadError> {
        match label.map_or(self.project.text.encoding, encoding_named) {
            Some(encoding) => Ok(Arc::new(encoding.decode(&self.snapshot.raw(file)?).0.replace("\r\n", "\n"))),
            None => self.snapshot.text(file),
        }
    }

    /// The value of `name` in a filter on `draft`.
    pub fn variable(&self, draft: &Draft, name: &str) -> Option<Value> {
        draft.value(name, &self.project.schema).or_else(|| self.global(name))
    }

    /// The value of a name that is the same for all needs.
    pub fn global(&self, name: &str) -> Option<Value> {
        match name {
            "var" => Some(self.project.variant_data.clone()).filter(|data| !data.is_null()),
            _ => self.project.needs["filter_data"].get(name).cloned(),
        }
    }

    /// Completes a draft that has its type, title, content and place.
    pub fn complete(&self, draft: &mut Draft, options: &[Given], problems: &mut Vec<Problem>) -> Result<(), Refusal> {
        let is_local = draft.is_local();
        if is_local {
            self.identify(draft, options)?;
        }
        if !self.project.infers_types && !self.project.schema.types.contains_key(&draft.need.kind) {
            return Err(format!("its type `{}` is not configured; add the type", draft.need.kind).into());
        }
        let rules = self.project.schema.rules(&draft.need.kind);
        if draft.need.title.contains(['[', '<'])
            && let Some(rule) = rules.get("title")
        {
            draft.insert(rule, Setting::from_text(rule, &draft.need.title)?, None);
        }
        for option in options {
            match (option.name, rules.get(option.name)) {
                ("id" | "title" | "delete" | "jinja_content" | "title_from_content", _) => {}
                (_, Some(rule)) if is_local && !rule.derive.is_null() => {}
                (_, Some(rule)) => match option.value {
                    // Most options are plain links, which need no conversion.
                    Raw::Text(text) if rule.is_link && !text.bytes().any(|byte| matches!(byte, b'[' | b'<')) => {
                        let link = |written: &str| Link { kind: rule.name.clone(), written: written.into() };
                        draft.need.links.extend(setting::split(text).map(link));
                    }
                    _ => draft.insert(rule, convert(rule, option)?, option.line),
                },
                (name, None) if self.project.infers_options => {
                    let value = match option.value {
                        // So that a condition such as `version == 1` holds.
                        Raw::Text(text) => text
                            .parse::<i64>()
                            .ok()
                            .filter(|number| number.to_string() == text)
                            .map_or_else(|| text.into(), Value::from),
                        Raw::Json(value) => value.clone(),
                    };
                    draft.insert(&OptionRule::undeclared(name, false), Setting::Literal(value), option.line);
                }
                (name, None) if is_local => {
                    let message =
                        format!("Sphinx ignores the unknown option `:{name}:`; declare it as a field or link type");
                    problems.push(Problem::of(&draft.need, GapKind::UnknownOption, message));
                }
                _ => {}
            }
        }
        self.check_constraints(draft)?;
        self.apply_defaults(draft, rules, options, problems);
        if is_local
            && (flag(options, "jinja_content")? == Some(true)
                || draft.need.field("template").is_some_and(|name| name.value != ""))
        {
            let message = "a template makes the content, which is read as written; pass --needs for the result";
            problems.push(Problem::of(&draft.need, GapKind::Template, message));
        }
        Ok(())
    }

    /// Settles the title and the ID of a need that is written in this project.
    fn identify(&self, draft: &mut Draft, options: &[Given]) -> Result<(), Refusal> {
        let (need, settings) = (&mut draft.need, &self.project.needs);
        let written = text(options, "id");
        need.id = written.unwrap_or_default().into();
        if flag(options, "delete")? == Some(true) {
            return Err(Refusal::Deleted);
        }
        let from_content = need.title.is_empty()
            && flag(options, "title_from_content")?.unwrap_or(settings["title_from_content"] == true);
        if from_content {
            need.title = need.content.split(['.', '\n']).next().unwrap_or_default().to_owned();
        }
        match written {
            Some("") => return Err("its `:id:` is empty; fill it in".into()),
            None if settings["id_required"] == true => {
                return Err("it has no `:id:`, which `id_required` demands; add one".into());
            }
            None => {
                let hash = sha1_hex(if need.title.is_empty() { &need.content } else { &need.title });
                let from_title = settings["id_from_title"] == true;
                let stem =
                    if from_title { format!("{}_{hash}", need.title.to_uppercase().replace(' ', "_")) } else { hash };
                need.id = self.generated_id(&need.kind, &stem);
            }
            Some(_) => {}
        }
        let longest = settings["max_title_length"].as_u64().filter(|_| from_content).map(|longest| longest as usize);
        if let Some(longest) = longest.filter(|longest| need.title.chars().count() > *longest) {
            let (kept, dots) = if longest <= 3 { (longest, "") } else { (longest - 3, "...") };
            need.title = need.title.chars().take(kept).chain(dots.chars()).collect();
        }
        self.check_id(&need.id)
    }

    pub fn generated_id(&self, kind: &str, stem: &str) -> Name {
        let prefix = self.project.schema.types.get(kind).map_or("", |kind| &kind.prefix);
        prefix
            .chars()
            .chain(stem.chars().take(self.project.needs["id_length"].as_u64().unwrap_or(5) as usize))
            .collect()
    }

    fn check_id(&self, id: &str) -> Result<(), Refusal> {
        let pattern = self.project.needs["id_regex"].as_str();
        let matches = match pattern {
            None if self.project.is_lenient => true,
            None | Some(USUAL_ID_PATTERN) => {
                id.len() >= 5 && id.bytes().take(5).all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
            }
            // A pattern that we cannot use refuses nothing: a need too many is the smaller fault.
            Some(pattern) => {
                (self.id_pattern.get_or_init(|| self.evaluator.pattern(&format!("^(?:{pattern})")).ok()).as_ref())
                    .is_none_or(|regex| regex.is_match(id).unwrap_or(true))
            }
        };
        let pattern = pattern.unwrap_or(USUAL_ID_PATTERN);
        if matches {
            Ok(())
        } else {
            Err(format!("its ID does not match `{pattern}`; change the ID or `id_regex`").into())
        }
    }

    fn check_constraints(&self, draft: &Draft) -> Result<(), Refusal> {
        let Some(field) = draft.need.field("constraints").filter(|_| !self.project.is_lenient) else {
            return Ok(());
        };
        let mut names = field.value.as_array().into_iter().flatten().filter_map(Value::as_str);
        match names.find(|name| self.project.needs["constraints"].get(name).is_none()) {
            Some(name) => Err(format!("its constraint `{name}` is not configured; add the constraint").into()),
            None => Ok(()),
        }
    }

    fn apply_defaults(&self, draft: &mut Draft, rules: &Rules, options: &[Given], problems: &mut Vec<Problem>) {
        let is_local = draft.is_local();
        let mut default_of = |rule: &OptionRule| {
            if !rule.derive.is_null() && is_local {
                return Some(Setting::Computed(vec![Piece::Derived]));
            }
            if options.iter().any(|option| option.name == rule.name) {
                return None;
            }
            let holds = |(filter, _): &&(String, Value)| {
                self.evaluator.holds(filter, &|name| self.variable(draft, name)).unwrap_or_else(|cause| {
                    let place = Location { file: self.project.origin.as_str().into(), line: 0 };
                    problems.push(Problem::filter(&place, filter, &cause));
                    false
                })
            };
            let default = rule.predicates.iter().find(holds).map_or(&rule.default, |(_, value)| value);
            Setting::from_json(rule, default).ok().filter(|_| !default.is_null())
        };
        // Predicates see what is written, so all are asked before any default is set.
        let defaults: Vec<_> = rules.automatic.iter().filter_map(|rule| Some((rule, default_of(rule)?))).collect();
        defaults.into_iter().for_each(|(rule, setting)| draft.insert(rule, setting, None));
        for rule in rules.automatic.iter().filter(|rule| rule.copy && rule.derive.is_null()) {
            let Some(links) = rules.get("links") else { break };
            let targets = draft.take(rule);
            draft.insert(rule, targets.clone(), None);
            draft.append(links, targets);
        }
    }
}

fn convert(rule: &OptionRule, option: &Given) -> Result<Setting, Refusal> {
    let setting = match option.value {
        Raw::Text(text) => Setting::from_text(rule, text),
        Raw::Json(value) => Setting::from_json(rule, value),
    };
    setting.map_err(|fault| format!("its `:{}:` {fault}; correct the value", option.name).into())
}

fn text<'a>(options: &[Given<'a>], name: &str) -> Option<&'a str> {
    match options.iter().find(|option| option.name == name)?.value {
        Raw::Text(text) => Some(text),
        Raw::Json(value) => value.as_str(),
    }
}

pub fn flag(options: &[Given], name: &str) -> Result<Option<bool>, Refusal> {
    let read = |text| {
        setting::boolean(text).ok_or_else(|| format!("its `:{name}:` must be true or false; correct the value").into())
    };
    text(options, name).map(read).transpose()
}

/// In upper case, as generated IDs have it.
pub fn sha1_hex(text: &str) -> String {
    Sha1::digest(text.as_bytes()).iter().map(|byte| format!("{byte:02X}")).collect()
}
