//! The places where code can become slow: queries and requests in a loop.

use tree_sitter::Node;

use super::contracts::DEEPEST;
use crate::source::search::{Pattern, compile};
use crate::source::text;
use crate::syntax::SourceFile;
use crate::syntax::language::{Conventions, Language};
use crate::syntax::outline::{Outline, line_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    QueryInLoop,
    RequestInLoop,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub kind: CostKind,
    pub line: u32,
    pub offset: usize,
    /// What is called.
    pub callee: String,
}

static ACCESS: Pattern = Pattern::new(|| {
    compile(
        r"(?x) (?<query> \.(?:objects|query)\.\w+$ | \.find_one$ | \bdb\.(?:\w+\.)?(?i-u:get|find|fetch|select|insert|update|delete|save)\w*$ | \.(?:execute|executeQuery|executeUpdate|fetchone|fetchall|fetch_one|fetch_all)$
            | \.(?:Query|QueryRow|Exec)Context$ | \.(?:QueryRow|findOne|findUnique|findFirst|findMany|findById|findByPk)$
            | (?i-u:(?:db|database|conn|connection|session|cursor|pool|tx|jdbc\w*)\.(?:query\w*|exec|scalars?|first))$
            | (?i-u:(?:repo|repository|dao)\.(?:find|get|load|save|delete|count|exists|fetch)(?:_?(?:by|all|one)\w*)?)$ | ^sqlite3_exec$ | ^PQexec$ | ^sqlx::query )
        | (?<request> ^(?:requests|httpx|axios|http|reqwest|reqwest::blocking)(?:\.|::)(?i-u:get|post|put|patch|delete|request)$
            | (?i-u:(?:http_?|api_?|rest_?|\b)client\.(?:get|post|put|patch|delete|request|do)) $ | restTemplate\.\w+$
            | ^(?:fetch|axios|curl_easy_perform)$ | \burlopen$ )",
    )
});

/// `bare` is the text of `file` without comments, strings and tests.
pub fn read(file: &SourceFile, bare: &str) -> Vec<Cost> {
    let (Some(outline), Some(Language { conventions, .. })) = (file.outline(), file.language()) else {
        return Vec::new();
    };
    let (kinds, mut costs) = (&outline.grammar.kinds, Vec::new());
    outline.walk(|node, ancestors| {
        if !kinds.calls.contains(&node.kind()) || bare.as_bytes().get(node.start_byte()) == Some(&b' ') {
            return true;
        }
        let code =
            CostedCode { outline, conventions, bare, ancestors: &ancestors[ancestors.len().saturating_sub(DEEPEST)..] };
        costs.extend(code.call(node).map(|(kind, callee)| Cost {
            kind,
            line: line_of(node),
            offset: node.start_byte(),
            callee,
        }));
        true
    });
    costs
}

struct CostedCode<'a> {
    outline: &'a Outline,
    conventions: &'a Conventions,
    bare: &'a str,
    ancestors: &'a [Node<'a>],
}

impl<'a> CostedCode<'a> {
    /// The start of `node`, up to its child `field`.
    fn before(&self, node: Node, field: &str) -> &str {
        const LONGEST: usize = 300;
        let end = node.child_by_field_name(field).map_or(node.end_byte(), |child| child.start_byte());
        self.bare.get(node.start_byte()..end.min(node.start_byte() + LONGEST)).unwrap_or_default()
    }

    /// The head of a loop that runs as often as the data says: not endless, and not over a literal.
    fn head(&self, node: Node) -> Option<&str> {
        static FIXED: Pattern = Pattern::new(|| {
            compile(
                r"^(?:loop|for|while\s*\(?\s*(?:[tT]rue|1)\s*\)?)[\s:]*$|\b(?:in|of)\s+(?:&?\[|\([\s\x22']|[A-Z_]+\b[\s:)]*$|range\(\d+\)|\d+\.\.=?\d+)",
            )
        });
        let head = match node.named_child(1) {
            Some(clause) if clause.kind() == "for_in_clause" => self.before(clause, ""),
            _ => self.before(node, "body"),
        };
        (!FIXED.is_match(head)).then_some(head)
    }

    /// The nearest loop that repeats `node`, within its function.
    fn outer_loop(&self, node: Node) -> Option<Node<'a>> {
        let is_function =
            |around: &&Node| ["function_definition", "function_declaration", "function_item"].contains(&around.kind());
        self.ancestors.iter().rev().take_while(|around| !is_function(around)).copied().find(|around| {
            let holds = |field| {
                around.child_by_field_name(field).is_some_and(|part| part.byte_range().contains(&node.start_byte()))
            };
            if self.outline.grammar.kinds.loops.contains(&around.kind()) {
                return holds("body") && self.head(*around).is_some();
            }
            let callee = if holds("arguments") { self.before(*around, "arguments") } else { "" };
            self.conventions.looping_methods.iter().any(|method| callee.ends_with(method))
        })
    }

    fn call(&self, node: Node) -> Option<(CostKind, String)> {
        let callee = text::collapse(self.before(node, "arguments")).replace(" .", ".");
        let is_query = ACCESS.captures(&callee)?.name("query").is_some();
        self.outer_loop(node)?;
        Some((if is_query { CostKind::QueryInLoop } else { CostKind::RequestInLoop }, callee))
    }
}
