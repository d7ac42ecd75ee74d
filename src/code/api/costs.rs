//! The places where code can become slow: nested loops, recursion, and input or output in a loop.

use tree_sitter::Node;

use super::conventions::Conventions;
use super::{DEEPEST, Pattern, compile};
use crate::code::outline::{Outline, Symbol, SymbolKind, line_of};
use crate::source::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    NestedLoop,
    /// A nested loop over the parts of each outer item, so that each part is still seen once.
    LoopOverParts,
    Recursion,
    QueryInLoop,
    RequestInLoop,
    FileInLoop,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub kind: CostKind,
    pub line: u32,
    pub offset: usize,
    /// What is called; empty for a loop.
    pub callee: String,
}

static ACCESS: Pattern = Pattern::new(|| {
    compile(
        r"(?x) (?<query> \.objects\.\w+$ | \.(?:execute|executeQuery|executeUpdate|fetchone|fetchall|fetch_one|fetch_all)$
            | \.(?:Query|QueryRow|Exec)Context$ | \.(?:QueryRow|findOne|findUnique|findFirst|findMany|findById|findByPk)$
            | (?i-u:(?:db|database|conn|connection|session|cursor|pool|tx|jdbc\w*)\.(?:query\w*|exec|scalars?|first))$
            | (?i-u:(?:repo|repository|dao)\.(?:find|get|load|save|delete|count|exists|fetch)\w*)$ | ^sqlite3_exec$ | ^PQexec$ | ^sqlx::query )
        | (?<request> ^(?:requests|httpx|axios|http|reqwest|reqwest::blocking)(?:\.|::)(?i-u:get|post|put|patch|delete|request)$
            | (?i-u:(?:http_?|api_?|rest_?)client\.(?:get|post|put|patch|delete|send|do)) $ | restTemplate\.\w+$ | ^client\.Do$
            | ^(?:fetch|axios|curl_easy_perform)$ | \burlopen$ )
        | (?<file> ^(?:open|fopen)$ | \.(?:read|write)_(?:text|bytes)$ | \b(?:read|write)File(?:Sync)?$
            | ^(?:os|ioutil)\.(?:Open|Create|ReadFile|WriteFile)$ | \b(?:File::(?:open|create)|fs::(?:read|write|read_to_string))$
            | ^Files\.(?:read|write|lines)\w*$ | ^new\ File(?:Input|Output|Reader|Writer) )",
    )
});

/// `bare` is the text of `outline` without comments, strings and tests.
pub fn read(outline: &Outline, bare: &str) -> Vec<Cost> {
    let (kinds, mut costs) = (&outline.language.kinds, Vec::new());
    outline.walk(|node, ancestors| {
        let is_loop = kinds.loops.contains(&node.kind()) || node.kind() == "for_in_clause";
        if !is_loop && !kinds.calls.contains(&node.kind()) || bare.as_bytes().get(node.start_byte()) == Some(&b' ') {
            return true;
        }
        let code = Code { outline, bare, ancestors: &ancestors[ancestors.len().saturating_sub(DEEPEST)..] };
        let (kind, callee) = if is_loop { (code.nesting(node), String::new()) } else { code.call(node) };
        costs.extend(kind.map(|kind| Cost { kind, line: line_of(node), offset: node.start_byte(), callee }));
        true
    });
    costs
}

struct Code<'a> {
    outline: &'a Outline<'a>,
    bare: &'a str,
    ancestors: &'a [Node<'a>],
}

impl Code<'_> {
    /// The start of `node`, up to its child `field`.
    fn before(&self, node: Node, field: &str) -> &str {
        const LONGEST: usize = 300;
        let end = node.child_by_field_name(field).map_or(node.end_byte(), |child| child.start_byte());
        self.bare.get(node.start_byte().max(end.saturating_sub(LONGEST))..end).unwrap_or_default()
    }

    /// The head of a loop that runs as often as the data says: not endless, and not over a literal.
    fn head(&self, node: Node) -> Option<&str> {
        static FIXED: Pattern = Pattern::new(|| {
            compile(
                r"^(?:loop|for|while\s*\(?\s*(?:[tT]rue|1)\s*\)?)[\s:]*$|\b(?:in|of)\s+(?:&?\[|\([\s\x22']|[A-Z_]+\b[\s:)]*$|range\(\d+\)|\d+\.\.=?\d+)",
            )
        });
        let head = match node.child_by_field_name("body").and_then(|body| body.next_named_sibling()) {
            Some(clause) if clause.kind() == "for_in_clause" => self.before(clause, ""),
            _ => self.before(node, "body"),
        };
        (!FIXED.is_match(head)).then_some(head)
    }

    /// The head of the nearest loop that repeats `node`, within its function.
    fn outer_loop(&self, node: Node) -> Option<&str> {
        let is_function =
            |around: &&Node| ["function_definition", "function_declaration", "function_item"].contains(&around.kind());
        self.ancestors.iter().rev().take_while(|around| !is_function(around)).find_map(|around| {
            let holds = |field| {
                around.child_by_field_name(field).is_some_and(|part| part.byte_range().contains(&node.start_byte()))
            };
            if self.outline.language.kinds.loops.contains(&around.kind()) {
                return self.head(*around).filter(|_| holds("body"));
            }
            let callee = if holds("arguments") { self.before(*around, "arguments") } else { "" };
            let is_script = self.outline.language.name == "JavaScript";
            (callee.ends_with(".forEach") || callee.ends_with(".for_each") || is_script && callee.ends_with(".map"))
                .then_some(callee)
        })
    }

    fn nesting(&self, node: Node) -> Option<CostKind> {
        static SPLIT: Pattern = Pattern::new(|| compile(r"\s(?:in|of|range)\s|\s:\s"));
        let outer = match node.kind() {
            "for_in_clause" => {
                self.before(node.prev_named_sibling().filter(|clause| clause.kind() == node.kind())?, "")
            }
            _ => self.outer_loop(node)?,
        };
        let inner = self.head(node)?;
        let words = |text: &'_ str| -> Vec<String> {
            text.split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| word.len() > usize::from(*word == "_"))
                .map(str::to_owned)
                .collect()
        };
        let (items, source) = (SPLIT.splitn(outer, 2).collect::<Vec<_>>(), SPLIT.splitn(inner, 2).nth(1));
        let is_over_parts = match (&items[..], source) {
            // A slice or range that depends on the outer item still grows with the square.
            ([items, _], Some(source))
                if !source.contains(['+', '-']) && !source.contains("..") && !source.contains("range(") =>
            {
                words(source).iter().any(|word| words(items).contains(word))
            }
            _ => false,
        };
        Some(if is_over_parts { CostKind::LoopOverParts } else { CostKind::NestedLoop })
    }

    fn call(&self, node: Node) -> (Option<CostKind>, String) {
        let callee = text::collapse(self.before(node, "arguments")).replace(" .", ".");
        let access = || {
            let found = ACCESS.captures(&callee)?;
            self.outer_loop(node)?;
            let kinds = [
                ("query", CostKind::QueryInLoop),
                ("request", CostKind::RequestInLoop),
                ("file", CostKind::FileInLoop),
            ];
            kinds.into_iter().find(|(name, _)| found.name(name).is_some()).map(|(_, kind)| kind)
        };
        (self.recurses(node, &callee).then_some(CostKind::Recursion).or_else(access), callee)
    }

    fn recurses(&self, node: Node, callee: &str) -> bool {
        let own = ["self.", "this.", "Self::", "this->", "cls."].iter().find_map(|own| callee.strip_prefix(own));
        let name = own.unwrap_or(callee);
        if name.contains(['.', ':', '(']) {
            return false;
        }
        let named = || self.outline.symbols.iter().filter(|symbol| symbol.name == name && symbol.kind.is_callable());
        let Some(function) = named().find(|symbol| symbol.bytes.contains(&node.start_byte())) else { return false };
        let is_overload =
            |other: &&Symbol| other.parent == function.parent && other.line != function.line && !other.is_prototype;
        let has_implied_receiver = Conventions::of(self.outline.language).implies_receiver;
        (own.is_some() == (function.kind == SymbolKind::Method) || has_implied_receiver)
            && !named().any(|other| is_overload(&other))
    }
}
