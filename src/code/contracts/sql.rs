//! The tables that SQL creates, and the statements of a migration that lose data or break its readers.

use super::{ContractElement, ElementKind};
use crate::source::search::{Pattern, compile, group, matches};
use crate::source::text;
use crate::syntax::language::unparsed;
use crate::syntax::lexer;

/// What a step does to a table or a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum SqlEffect {
    Drops,
    Renames,
    Empties,
    Retypes,
    Redefines,
    Requires,
}

/// A step of a migration that cannot be taken while the old code runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destructive {
    pub line: u32,
    /// The table, or `table.column`.
    pub target: String,
    pub effect: SqlEffect,
    pub statement: String,
}

pub fn tables(sql: &str) -> Vec<ContractElement> {
    static TOKEN: Pattern = Pattern::new(|| {
        compile(r"(?i)\bcreate\s+table\s+(?:if\s+not\s+exists\s+)?(?<table>[^\s(;]+)\s*\(|'[^']*'|[(),;]|[^(),;']+")
    });
    static COLUMN: Pattern = Pattern::new(|| compile(r"^\s*(\S+)\s+(\w+)"));
    static START: Pattern = Pattern::new(|| compile(r"(?i)\bcreate\s+table\b[^;]*"));
    const CONSTRAINTS: [&str; 9] =
        ["primary", "foreign", "unique", "check", "constraint", "key", "index", "exclude", "like"];
    let sql = lexer::without_comments(sql, &unparsed::DASHES);
    let table = |(first_line, statement): (u32, regex::Captures)| {
        let mut tokens = matches(&TOKEN, &statement[0]);
        let mut table =
            ContractElement::new(ElementKind::Type, unquoted(tokens.next()?.1.name("table")?.as_str()), first_line);
        let (mut depth, mut starts_column) = (1, true);
        for (line, token) in tokens {
            depth += i32::from(&token[0] == "(") - i32::from(&token[0] == ")");
            if depth == 0 {
                break;
            }
            if let Some(column) = COLUMN.captures(&token[0]).filter(|_| starts_column)
                && !CONSTRAINTS.contains(&column[1].to_lowercase().as_str())
            {
                let element = ContractElement::new(ElementKind::Field, unquoted(&column[1]), first_line + line - 1);
                table.children.push(ContractElement { shape: column[2].to_lowercase(), ..element });
            }
            starts_column = depth == 1 && &token[0] == ",";
        }
        Some(table)
    };
    matches(&START, &sql).filter_map(table).collect()
}

fn unquoted(name: &str) -> String {
    name.replace(['"', '`', '[', ']', '\'', '\\'], "").to_lowercase()
}

/// In SQL, or in the calls of Alembic, Django, Rails, Knex, Sequelize and TypeORM. The way back down is left out.
pub fn destructive(migration: &str) -> Vec<Destructive> {
    let code = lexer::without_comments(upward(migration), &unparsed::DASHES);
    let mut found = statements(&code);
    found.extend(calls(&code));
    found.sort_by_key(|step| step.line);
    found
}

fn upward(migration: &str) -> &str {
    static DOWN: Pattern = Pattern::new(|| {
        compile(
            r"(?im)^\s*--\s*(?:\+goose |\+migrate |migrate:)?down\b|\b(?:def|function|async|void|const|fn)\s+(?:self\.)?down(?:grade)?\b|\bexports\.down\b|^\s*down\s*[:(]",
        )
    });
    static UP: Pattern = Pattern::new(|| compile(r"(?i)\bup(?:grade)?\b"));
    match DOWN.find(migration) {
        Some(down) if UP.is_match(&migration[..down.start()]) || !UP.is_match(migration) => &migration[..down.start()],
        _ => migration,
    }
}

fn statements(code: &str) -> Vec<Destructive> {
    static STATEMENT: Pattern = Pattern::new(|| {
        compile(
            r"(?xi) \b(?<verb> drop\s+(?:table|schema|database|view|materialized\s+view|type) | truncate(?:\s+table)?
                | delete\s+from | alter\s+table | rename\s+table )
            \s+ (?:if\s+exists\s+)? (?:only\s+)? (?<table>[^\s;,()]+) (?<rest>(?:[^;\n]|\n[\ \t]+|\n(?:add|alter|drop|rename|where)\b)*)",
        )
    });
    static CLAUSE: Pattern = Pattern::new(|| {
        compile(
            r"(?xi) (?:^|,)\s* (?:
                drop\s+(?:column\s+)?(?:if\s+exists\s+)?(?<drops>[^\s,)]+)
                | rename\s+(?:column\s+)?(?<renames>[^\s,]+)
                | alter\s+(?:column\s+)?(?<retypes>\S+)\s+(?:set\s+data\s+)?type\b
                | (?:modify|change)\s+(?:column\s+)?(?<redefines>\S+)
                | alter\s+(?:column\s+)?(?<requires>\S+)\s+set\s+not\s+null
                | add\s+(?:column\s+)?(?:if\s+not\s+exists\s+)?(?<adds>\S+)(?<definition>(?:[^,(]|\([^)]*\))*)
            )",
        )
    });
    static FILLED: Pattern = Pattern::new(|| compile(r"(?i)\b(?:default|generated|\w*serial|auto_increment|check)\b"));
    const NO_COLUMNS: [&str; 8] = ["constraint", "index", "key", "primary", "foreign", "check", "unique", "partition"];
    let created: Vec<String> = tables(code).into_iter().map(|table| table.name).collect();
    let mut steps = Vec::new();
    for (line, found) in matches(&STATEMENT, code) {
        let (table, rest) = (unquoted(&found["table"]), found["rest"].to_lowercase());
        let mut add = |column: &str, effect| {
            let column = unquoted(column);
            let target = if matches!(&*column, "" | "to") { table.clone() } else { format!("{table}.{column}") };
            if !NO_COLUMNS.contains(&column.as_str()) {
                steps.push(Destructive { line, target, effect, statement: text::collapse(&found[0]) });
            }
        };
        match found["verb"].to_lowercase().split_whitespace().next().unwrap_or_default() {
            // A table that the same script creates holds nothing yet, and `DROP ... IF EXISTS` before that is a habit.
            _ if created.contains(&table) => {}
            "drop" => add("", SqlEffect::Drops),
            "rename" => add("", SqlEffect::Renames),
            "truncate" | "delete" if !rest.contains("where") => add("", SqlEffect::Empties),
            "alter" => {
                for clause in CLAUSE.captures_iter(&rest) {
                    let definition = group(&clause, "definition");
                    if text::collapse(definition).contains("not null") && !FILLED.is_match(definition) {
                        add(&clause["adds"], SqlEffect::Requires);
                    }
                    for effect in [
                        SqlEffect::Drops,
                        SqlEffect::Renames,
                        SqlEffect::Retypes,
                        SqlEffect::Redefines,
                        SqlEffect::Requires,
                    ] {
                        if let Some(column) = clause.name(effect.into()) {
                            add(column.as_str(), effect);
                        }
                    }
                }
            }
            _ => {}
        }
    }
    steps
}

fn calls(code: &str) -> Vec<Destructive> {
    static CALL: Pattern = Pattern::new(|| {
        compile(
            r#"(?x) \b(?: (?<drop>drop_(?:table|column)|remove_columns?|RemoveField|DeleteModel|removeColumn
                    |[dD]rop(?:Table(?:IfExists)?|Columns?))
                | rename_(?:table|column)|Rename(?:Field|Model)|[rR]ename(?:Table|Column) )
            [\s(]+ (?:\w+\s*=\s*)? ["':](?<first>\w+)["']? (?:\s*,\s*(?:\w*name\s*=\s*)?["':](?<second>\w+)["']?)?"#,
        )
    });
    let step = |(line, call): (u32, regex::Captures)| Destructive {
        line,
        target: format!("{}.{}", &call["first"], group(&call, "second")).trim_end_matches('.').to_owned(),
        effect: if call.name("drop").is_some() { SqlEffect::Drops } else { SqlEffect::Renames },
        statement: text::collapse(&call[0]) + if call[0].contains('(') { ")" } else { "" },
    };
    matches(&CALL, code).map(step).collect()
}
