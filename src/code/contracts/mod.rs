//! What a file promises to its users: routes, keys, schemas and flags, and what it depends on.

pub mod bindings;
mod config;
pub mod conventions;

mod data;
pub mod dependencies;
mod flags;

mod openapi;

mod protobuf;
mod routes;
pub mod sql;
pub mod uses;
mod version;

pub use config::is_configuration;
use regex::{Captures, Regex};
pub use routes::{path_pattern, route_key};
pub use version::{Version, closing};

pub use super::costs::{Cost, CostKind};
use crate::source::path;
use crate::source::search::{Pattern, compile};
use crate::syntax::lexer::LineCounter;

/// Deeper nesting than any real schema has; it bounds recursion.
pub const DEEPEST: usize = 64;

/// Where a promise is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Code,
    Configuration,
    OpenApi,
    JsonSchema,
    Protobuf,
    Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `GET /users/{id}`, or a remote procedure.
    Route,
    Key,
    /// A schema, message, enumeration, service or table.
    Type,
    /// A property, parameter or column.
    Field,
    /// One value of an enumeration.
    Value,
    /// Holds fields, such as the body of a request, and is no promise itself.
    Part,
    Variable,
    FeatureFlag,
    CommandLineFlag,
}

/// One thing that a file promises.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub name: String,
    pub line: u32,
    /// Its type; empty if that is not stated.
    pub shape: String,
    pub required: bool,
    pub children: Vec<Element>,
    /// The top-level types of the same file whose fields it has too.
    pub includes: Vec<String>,
}

impl Element {
    fn new(kind: Kind, name: impl Into<String>, line: u32) -> Self {
        let (name, shape) = (name.into(), String::new());
        Self { kind, name, line, shape, required: false, children: Vec::new(), includes: Vec::new() }
    }
}

/// All that one file promises.
#[derive(Clone, Debug)]
pub struct Contract {
    pub format: Format,
    pub elements: Vec<Element>,
}

impl Contract {
    /// The routes, variables and flags in source code whose comments are blanked.
    fn of_code(file: &str, code: &str) -> Self {
        Self { format: Format::Code, elements: [routes::read(file, code), flags::read(code)].concat() }
    }

    /// `None` for a file that is no schema or configuration. The error says why one could not be read.
    fn of_data(file: &str, text: &str) -> Result<Option<Self>, String> {
        let (format, elements) = match path::extension(file) {
            "proto" => (Format::Protobuf, protobuf::read(text)),
            "sql" => (Format::Sql, sql::tables(text)),
            _ if openapi::is_description(file, text) => (Format::OpenApi, openapi::read(&data::parse(file, text)?)),
            _ if openapi::is_schema(file, text) => {
                (Format::JsonSchema, openapi::read_schema(file, &data::parse(file, text)?))
            }
            _ if config::is_configuration(file) => (Format::Configuration, config::read(file, text)?),
            _ => return Ok(None),
        };
        Ok(Some(Self { format, elements }))
    }
}

/// The text of a named group, or `""`.
fn group<'t>(found: &Captures<'t>, name: &str) -> &'t str {
    found.name(name).map_or("", |group| group.as_str())
}

/// Each match with the line that it starts on.
pub fn matches<'t>(pattern: &Regex, text: &'t str) -> impl Iterator<Item = (u32, Captures<'t>)> {
    let mut lines = LineCounter::new(text);
    let start = |found: &Captures| found.get_match().end() - found[0].trim_start().len();
    pattern.captures_iter(text).map(move |found| (lines.line_at(start(&found)), found))
}

/// `text` with spaces for each match of the group `comment`. The other alternatives of `pattern` skip strings.
fn without_comments(pattern: &Regex, text: &str) -> String {
    let blank = |found: &Captures| match found.name("comment") {
        Some(_) => found[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
        None => found[0].to_owned(),
    };
    pattern.replace_all(text, blank).into_owned()
}

static SLASH_COMMENTS: Pattern =
    Pattern::new(|| compile(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|(?<comment>//.*|/\*(?s:.*?)\*/)"#));

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WORDS: &str = r#"message enum oneof rpc service required CREATE ALTER TABLE DROP COLUMN DELETE FROM a é 1 { } ( )
        [ ] ; , = : - -- /* */ // " ' "/x" @app.get( @GetMapping( .route( openapi: paths: properties: $ref: require
        <dependency> </dependency> <artifactId> [dependencies] ## 2026-01-02 os.getenv( down"#;
    const FILES: [&str; 14] = [
        "a.proto",
        "a.sql",
        "openapi.yaml",
        "a.schema.json",
        "config.toml",
        "config.ini",
        ".env",
        "a.py",
        "a.java",
        "a.rs",
        "go.mod",
        "pom.xml",
        "Cargo.toml",
        "requirements.txt",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_read_with_lines_that_exist(
            words in prop::collection::vec(
                (prop::sample::select(WORDS.split_whitespace().collect::<Vec<_>>()), prop::sample::select(&["", " ", "\n"][..])),
                0..60,
            ),
        ) {
            let text: String = words.into_iter().flat_map(|(word, space)| [word, space]).collect();
            let mut lines: Vec<u32> = crate::code::incidents::read(&text).iter().map(|mention| mention.line).collect();
            for file in FILES {
                let contracts = Contract::of_data(file, &text).ok().flatten().into_iter().chain([Contract::of_code(file, &text)]);
                lines.extend(contracts.flat_map(|contract| contract.elements).map(|element| element.line));
                lines.extend(dependencies::read(file, &text).unwrap_or_default().iter().map(|dependency| dependency.line));
                lines.extend(sql::destructive(&text).iter().map(|statement| statement.line));
            }
            let last = text.split('\n').count() as u32;
            prop_assert!(lines.iter().all(|line| (1..=last).contains(line)), "{lines:?}");
        }
    }

    #[test]
    fn deep_nesting_is_refused_or_cut() {
        let deep = |open: &str| open.repeat(20_000);
        assert!(Contract::of_data("config.json", &deep("{\"a\":")).is_err());
        assert!(Contract::of_data("config.toml", &format!("a = {}", deep("["))).is_err());
        assert_eq!(Contract::of_data("a.proto", &deep("message A {")).unwrap().unwrap().elements.len(), 1);
    }
}
