//! What a file promises to its users: routes, keys, schemas and flags, and what it depends on.

mod config;

mod flags;

mod openapi;

mod protobuf;
mod routes;
pub mod sql;

pub use routes::{path_pattern, route_key};

use crate::source::{data, path};
use crate::syntax::FileRole;

/// Deeper nesting than any real schema has; it bounds recursion.
pub const DEEPEST: usize = 64;

/// Where a promise is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ContractFormat {
    Code,
    Configuration,
    OpenApi,
    JsonSchema,
    Protobuf,
    Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ElementKind {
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
pub struct ContractElement {
    pub kind: ElementKind,
    pub name: String,
    pub line: u32,
    /// Its type; empty if that is not stated.
    pub shape: String,
    pub required: bool,
    /// In protobuf, setting it clears the others of its group.
    pub is_in_oneof: bool,
    pub children: Vec<ContractElement>,
    /// The top-level types of the same file whose fields it has too.
    pub includes: Vec<String>,
}

impl ContractElement {
    fn new(kind: ElementKind, name: impl Into<String>, line: u32) -> Self {
        let (name, shape) = (name.into(), String::new());
        Self {
            kind,
            name,
            line,
            shape,
            required: false,
            is_in_oneof: false,
            children: Vec::new(),
            includes: Vec::new(),
        }
    }
}

/// All that one file promises.
#[derive(Clone, Debug)]
pub struct Contract {
    pub format: ContractFormat,
    pub elements: Vec<ContractElement>,
}

impl Contract {
    /// The routes, variables and flags in source code whose comments are blanked.
    pub fn of_code(file: &str, code: &str) -> Self {
        Self { format: ContractFormat::Code, elements: [routes::read(file, code), flags::read(code)].concat() }
    }

    /// `None` for a file that is no schema or configuration. The error says why one could not be read.
    pub fn of_data(file: &str, text: &str) -> Result<Option<Self>, String> {
        let (format, elements) = match path::extension(file) {
            "proto" => (ContractFormat::Protobuf, protobuf::read(text)),
            "sql" => (ContractFormat::Sql, sql::tables(text)),
            _ if openapi::is_description(file, text) => {
                (ContractFormat::OpenApi, openapi::read(&data::parse(file, text)?))
            }
            _ if openapi::is_schema(file, text) => {
                (ContractFormat::JsonSchema, openapi::read_schema(file, &data::parse(file, text)?))
            }
            _ if FileRole::of(file).is_configuration() => (ContractFormat::Configuration, config::read(file, text)?),
            _ => return Ok(None),
        };
        Ok(Some(Self { format, elements }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::project::manifests::Manifest;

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
                let nothing = crate::source::Snapshot::in_memory(&[]);
    for file in FILES {
                    let contracts = Contract::of_data(file, &text).ok().flatten().into_iter().chain([Contract::of_code(file, &text)]);
                    lines.extend(contracts.flat_map(|contract| contract.elements).map(|element| element.line));
                    lines.extend(Manifest::read(&nothing, file, &text).unwrap_or_default().dependencies.iter().map(|dependency| dependency.line));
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
