//! Reads the values that a `conf.py` sets, without running it.
//!
//! `conf.py` is parsed, never run. Understood are literals, f-strings, `dict(...)`, named values, `+`, `|`, `*` and
//! `**` splats, `.append`, `.extend`, `.update`, `.remove`, item assignment, paths built from `__file__`, and `from x
//! import y` of a module beside or above it. A page that is excluded by a condition or a computed pattern is read. What
//! event handlers in `setup()` change is not seen.

use std::collections::BTreeSet;

use serde_json::{Map, Value};
use tree_sitter::Node;

use super::python;
use super::python::{children, text_of};
use crate::source::search::lists;
use crate::source::{Gap, GapKind, Snapshot, path};

const DEEPEST: usize = 60;
/// How many values may be copied, so that `a = a + a` in a row ends.
const FUEL: usize = 4_000_000;
const MOST_MODULES: usize = 20;

#[derive(Debug, Default)]
pub struct ConfPy {
    pub values: Map<String, Value>,
    /// Names whose value only a run would show, in whole or in part.
    pub unsure: BTreeSet<String>,
    /// It takes unknown names from elsewhere, or registers types and options by calls.
    pub open_ended: bool,
    /// The first line that is not Python.
    pub broken_line: Option<usize>,
    /// It runs other files, which may set anything.
    pub runs_files: bool,
}

impl ConfPy {
    pub fn read(snapshot: &Snapshot, file: &str, text: &str) -> Self {
        let folder = path::parent(file);
        let mut run = ConfRun::new(snapshot, folder);
        run.conf.values.insert("__file__".into(), "conf.py".into());
        run.conf.values.insert("tags".into(), Value::Array(Vec::new()));
        run.module(text, 0);
        run.conf.open_ended |= ["add_need_type(", "add_extra_option(", "add_field("].iter().any(|c| text.contains(c));
        run.conf
    }

    /// The calls at the top of a BUILD file, whose language is a part of Python: each name with its named arguments.
    pub fn calls(snapshot: &Snapshot, text: &str) -> Vec<(String, Value)> {
        let (mut run, mut calls) = (ConfRun { is_bazel: true, ..ConfRun::new(snapshot, "") }, Vec::new());
        let Some(tree) = python::parse(text) else { return calls };
        for statement in children(tree.root_node()) {
            run.statement(statement, text, 0, false);
            let Some(call) = statement.named_child(0).filter(|node| node.kind() == "call") else { continue };
            let name = call.child_by_field_name("function").map_or("", |function| text_of(function, text));
            calls.extend(run.arguments(call, text, 0).map(|(_, named)| (name.to_owned(), named.into())));
        }
        calls
    }

    /// What it does to the needs that reading it cannot tell.
    pub fn gaps(&self, file: &str) -> Vec<Gap> {
        let broken = self.broken_line.map(|line| {
            Gap::Failure(
                GapKind::InvalidConfiguration,
                format!("{file}:{line}: this is not valid Python, so settings may be missed; correct it"),
            )
        });
        let holds_needs =
            |name: &str| self.get(name).as_str().is_some_and(|text| text.contains(".. need") || text.contains(":id:"));
        let unread = [
            (self.runs_files, "what `exec` runs"),
            (holds_needs("rst_prolog") || holds_needs("rst_epilog"), "what `rst_prolog` or `rst_epilog` does to needs"),
            (self.get("myst_substitutions").to_string().contains(":id:"), "a need in `myst_substitutions`"),
        ];
        let unread = unread.into_iter().filter(|(is_there, _)| *is_there);
        let unread = unread.map(|(_, what)| {
            Gap::Failure(GapKind::DynamicConfiguration, format!("{file}: {what} is not read; pass --needs"))
        });
        broken.into_iter().chain(unread).collect()
    }

    pub fn get(&self, name: &str) -> &Value {
        self.values.get(name).unwrap_or(&Value::Null)
    }
}

struct ConfRun<'a> {
    snapshot: &'a Snapshot,
    folder: &'a str,
    conf: ConfPy,
    fuel: usize,
    modules: usize,
    /// The expression at hand lost an element.
    partial: bool,
    is_bazel: bool,
}

impl<'a> ConfRun<'a> {
    fn new(snapshot: &'a Snapshot, folder: &'a str) -> Self {
        Self { snapshot, folder, conf: ConfPy::default(), fuel: FUEL, modules: 0, partial: false, is_bazel: false }
    }

    fn module(&mut self, text: &str, depth: usize) {
        if let Some(tree) = python::parse(text) {
            let broken = children(tree.root_node()).into_iter().find(Node::has_error);
            self.conf.broken_line = broken.map(|statement| statement.start_position().row + 1);
            children(tree.root_node()).into_iter().for_each(|node| self.statement(node, text, depth, false));
        }
    }

    fn statement(&mut self, node: Node, text: &str, depth: usize, conditional: bool) {
        let field = |name| node.child_by_field_name(name);
        match node.kind() {
            _ if depth > DEEPEST => {}
            "assignment" | "augmented_assignment" => {
                let (Some(target), Some(value)) = (field("left"), field("right")) else { return };
                self.partial = conditional;
                let value = self.value(value, text, depth);
                self.store(target, text, if node.kind() == "assignment" { "=" } else { "extend" }, value, conditional);
            }
            "call" => {
                self.conf.runs_files |= field("function").is_some_and(|function| text_of(function, text) == "exec");
                let Some(method) = field("function").filter(|function| function.kind() == "attribute") else { return };
                let [target, name] = children(method)[..] else { return };
                let operation = text_of(name, text);
                if lists("setdefault pop clear", operation) {
                    self.conf.unsure.insert(variable_of(target, text).to_owned());
                } else if lists("add append insert extend update remove", operation) {
                    self.partial = conditional;
                    let value = self.arguments(node, text, depth).and_then(|(mut plain, named)| {
                        plain.pop().or((!named.is_empty()).then_some(Value::Object(named)))
                    });
                    self.store(target, text, operation, value, conditional);
                }
            }
            "import_from_statement" => self.import(node, text, depth),
            "function_definition" | "class_definition" | "decorated_definition" => {}
            kind => {
                let conditional = conditional || !matches!(kind, "expression_statement" | "with_statement" | "block");
                children(node).into_iter().for_each(|child| self.statement(child, text, depth + 1, conditional));
            }
        }
    }

    fn store(&mut self, target: Node, text: &str, operation: &str, value: Option<Value>, conditional: bool) {
        let (name, operation, value) = match children(target)[..] {
            [table, key] if target.kind() == "subscript" => {
                let entry = self.value(key, text, 0).and_then(|key| Some((key.as_str()?.to_owned(), value?)));
                (text_of(table, text), "update", entry.map(|entry| Value::Object(Map::from_iter([entry]))))
            }
            _ => (text_of(target, text), operation, value),
        };
        let variable = variable_of(target, text);
        if self.partial || value.is_none() || name != variable {
            self.conf.unsure.insert(variable.to_owned());
        } else if operation == "=" {
            self.conf.unsure.remove(name);
        }
        let stored = match (self.conf.values.remove(name), operation, value) {
            // Of the branches of an `if`, the first value stands.
            (Some(old), "=", _) if conditional => Some(old),
            (_, "=", value) => value,
            (Some(Value::Array(old)), "remove", Some(item)) => {
                Some(old.into_iter().filter(|kept| *kept != item).collect())
            }
            // A page that some builds leave out is read: one need too many does less harm than one too few.
            (Some(old), ..) if conditional && name == "exclude_patterns" => Some(old),
            (Some(old), "add" | "append" | "insert", Some(item)) => add(old, Value::Array(vec![item])),
            (Some(old), _, Some(more)) => add(old, more),
            (old, ..) => old,
        };
        self.conf.values.extend(stored.map(|value| (name.to_owned(), value)));
    }

    /// Follows `from shared import ...` to a module beside or above the file.
    fn import(&mut self, node: Node, text: &str, depth: usize) {
        let module = node.child_by_field_name("module_name").map_or("", |name| text_of(name, text));
        let relative = format!("{}.py", module.trim_start_matches('.').replace('.', "/"));
        let source =
            path::ancestors(self.folder).find_map(|folder| self.snapshot.text(&path::join(folder, &relative)).ok());
        let outer = std::mem::take(&mut self.conf);
        self.modules += 1;
        let source = source.filter(|_| self.modules <= MOST_MODULES);
        match &source {
            Some(source) => self.module(source, depth + 1),
            None => self.modules -= 1,
        }
        let inner = std::mem::replace(&mut self.conf, outer);
        for (name, alias) in python::imported_names(node, text) {
            if name == "*" {
                self.conf.open_ended |= source.is_none() || inner.open_ended;
                self.conf.values.extend(inner.values.clone());
                self.conf.unsure.extend(inner.unsure.clone());
                continue;
            }
            self.conf.values.extend(inner.values.get(name).map(|value| (alias.to_owned(), value.clone())));
            if inner.unsure.contains(name) || !inner.values.contains_key(name) {
                self.conf.unsure.insert(alias.to_owned());
            }
        }
    }

    fn value(&mut self, node: Node, text: &str, depth: usize) -> Option<Value> {
        let depth = Some(depth + 1).filter(|depth| *depth <= DEEPEST)?;
        let (source, parts) = (text_of(node, text), children(node));
        Some(match node.kind() {
            "true" | "false" => Value::Bool(node.kind() == "true"),
            "none" => Value::Null,
            "integer" | "float" | "unary_operator" => serde_json::from_str(&source.replace('_', "")).ok()?,
            "string" | "concatenated_string" => self.string(node, text, depth)?.into(),
            "identifier" => self.variable(source, depth)?,
            "parenthesized_expression" | "assignment" => self.value(*parts.last()?, text, depth)?,
            "list" | "tuple" | "set" | "expression_list" | "dictionary" => self.collection(node, text, depth),
            "binary_operator" => {
                let (left, right) = (self.value(*parts.first()?, text, depth), self.value(*parts.last()?, text, depth));
                match (text_of(node.child_by_field_name("operator")?, text), left, right) {
                    ("/", left, right) => path::join(left?.as_str()?, right?.as_str()?).into(),
                    ("+" | "|", Some(left), Some(right)) => add(left, right)?,
                    ("+" | "|", left, right) => {
                        self.partial = true;
                        left.or(right).filter(|known| !known.is_string())?
                    }
                    _ => return None,
                }
            }
            "subscript" => {
                let (table, key) =
                    (self.value(*parts.first()?, text, depth)?, self.value(*parts.last()?, text, depth)?);
                key.as_str().map_or_else(|| table.get(key.as_u64()? as usize), |key| table.get(key))?.clone()
            }
            "attribute" if source.ends_with(".parent") => {
                path::join(self.value(*parts.first()?, text, depth)?.as_str()?, "..").into()
            }
            "call" => self.call(node, text, depth)?,
            _ => return None,
        })
    }

    fn variable(&mut self, name: &str, depth: usize) -> Option<Value> {
        self.partial |= self.conf.unsure.contains(name);
        let value = self.conf.values.get(name).filter(|_| self.fuel > 0)?;
        self.fuel = self.fuel.saturating_sub(weight(value, depth));
        (self.fuel > 0).then(|| value.clone())
    }

    fn string(&mut self, node: Node, text: &str, depth: usize) -> Option<String> {
        let (mut value, mut raw) = (String::new(), false);
        for part in children(node) {
            match part.kind() {
                "string_start" => raw = text_of(part, text).contains(['r', 'R']),
                "string_content" if raw => value.push_str(text_of(part, text)),
                "string_content" => value.push_str(&python::unescape(text_of(part, text))),
                "string" => value.push_str(self.value(part, text, depth)?.as_str()?),
                "interpolation" => value.push_str(self.value(part.named_child(0)?, text, depth)?.as_str()?),
                _ => {}
            }
        }
        Some(value)
    }

    fn collection(&mut self, node: Node, text: &str, depth: usize) -> Value {
        let (mut list, mut table) = (Vec::new(), Map::new());
        for element in children(node) {
            let inner = if element.kind().ends_with("_splat") { element.named_child(0) } else { None };
            match (element.kind(), self.value(inner.unwrap_or(element), text, depth)) {
                ("pair", _) => self.entry(element, text, depth, &mut table),
                ("list_splat", Some(Value::Array(more))) => list.extend(more),
                ("dictionary_splat", Some(Value::Object(more))) => table.extend(more),
                (_, Some(item)) => list.push(item),
                (_, None) => self.partial = true,
            }
        }
        if node.kind() == "dictionary" { Value::Object(table) } else { Value::Array(list) }
    }

    /// `key: value` or `key=value`. An unknown value, often a colour, does not spoil the rest.
    fn entry(&mut self, node: Node, text: &str, depth: usize, table: &mut Map<String, Value>) {
        let [key, value] = children(node)[..] else { return };
        let key = if node.kind() == "pair" { self.value(key, text, depth) } else { Some(text_of(key, text).into()) };
        match key {
            Some(Value::String(key)) => drop(table.insert(key, self.value(value, text, depth).unwrap_or_default())),
            _ => self.partial = true,
        }
    }

    fn arguments(&mut self, call: Node, text: &str, depth: usize) -> Option<(Vec<Value>, Map<String, Value>)> {
        let (mut plain, mut named) = (Vec::new(), Map::new());
        for argument in children(call.child_by_field_name("arguments")?) {
            match argument.kind() {
                "keyword_argument" => self.entry(argument, text, depth, &mut named),
                "dictionary_splat" => {
                    named.extend(self.value(argument.named_child(0)?, text, depth)?.as_object()?.clone())
                }
                _ => plain.push(self.value(argument, text, depth)?),
            }
        }
        Some((plain, named))
    }

    /// Constructors, and the calls that build a path from the file's own folder.
    fn call(&mut self, node: Node, text: &str, depth: usize) -> Option<Value> {
        let function = node.child_by_field_name("function")?;
        let (plain, named) = self.arguments(node, text, depth)?;
        let (owner, name) = text_of(function, text).rsplit_once('.').unwrap_or(("", text_of(function, text)));
        match name {
            "dict" | "OrderedDict" => add(plain.into_iter().next().unwrap_or(Map::new().into()), named.into()),
            "list" | "tuple" | "str" | "abspath" | "realpath" | "normpath" => plain.into_iter().next(),
            // Bazel's, whose patterns stand for the files.
            "glob" if self.is_bazel => plain.into_iter().next().or(named.get("include").cloned()),
            "Label" => plain.into_iter().next(),
            "resolve" | "absolute" | "as_posix" | "copy" => self.value(function.named_child(0)?, text, depth),
            "dirname" => Some(path::join(plain.first()?.as_str()?, "..").into()),
            "join" | "Path" if name == "Path" || owner.ends_with("path") => plain
                .iter()
                .try_fold(String::new(), |folder, part| Some(path::join(&folder, part.as_str()?)))
                .map(Value::from),
            _ => None,
        }
    }
}

/// The `table` of `table["a"]["b"]`.
fn variable_of<'t>(target: Node, text: &'t str) -> &'t str {
    text_of(target, text).split('[').next().unwrap_or_default()
}

/// Python's `+` on lists and strings, and `|` on dictionaries.
fn add(left: Value, right: Value) -> Option<Value> {
    Some(match (left, right) {
        (Value::Array(left), Value::Array(right)) => left.into_iter().chain(right).collect(),
        (Value::Object(left), Value::Object(right)) => left.into_iter().chain(right).collect(),
        (Value::String(left), Value::String(right)) => (left + &right).into(),
        _ => return None,
    })
}

/// What a copy of `value` costs; all the fuel if it is nested too deeply.
fn weight(value: &Value, depth: usize) -> usize {
    match value {
        _ if depth > DEEPEST => FUEL,
        Value::String(text) => 8 + text.len() / 8,
        Value::Array(items) => items.iter().map(|item| weight(item, depth + 1)).fold(8, usize::saturating_add),
        Value::Object(table) => table.values().map(|item| weight(item, depth + 1)).fold(32, usize::saturating_add),
        _ => 8,
    }
}
