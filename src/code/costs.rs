//! The places where code can become slow: nested loops, recursion, and input or output in a loop.

use tree_sitter::Node;

use super::contracts::DEEPEST;
use crate::source::search::{Pattern, compile};
use crate::source::text;
use crate::syntax::SourceFile;
use crate::syntax::language::{Conventions, Language};
use crate::syntax::outline::{Outline, Symbol, SymbolKind, line_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostKind {
    NestedLoop,
    /// A nested loop over what each round of the outer one brings, so that each part may well be seen once.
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

/// How much of an outer loop is read for the names that it binds.
const LONGEST_ROUND: usize = 4000;

static ACCESS: Pattern = Pattern::new(|| {
    compile(
        r"(?x) (?<query> \.(?:objects|query)\.\w+$ | \.find_one$ | \bdb\.(?:\w+\.)?(?i-u:get|find|fetch|select|insert|update|delete|save)\w*$ | \.(?:execute|executeQuery|executeUpdate|fetchone|fetchall|fetch_one|fetch_all)$
            | \.(?:Query|QueryRow|Exec)Context$ | \.(?:QueryRow|findOne|findUnique|findFirst|findMany|findById|findByPk)$
            | (?i-u:(?:db|database|conn|connection|session|cursor|pool|tx|jdbc\w*)\.(?:query\w*|exec|scalars?|first))$
            | (?i-u:(?:repo|repository|dao)\.(?:find|get|load|save|delete|count|exists|fetch)(?:_?(?:by|all|one)\w*)?)$ | ^sqlite3_exec$ | ^PQexec$ | ^sqlx::query )
        | (?<request> ^(?:requests|httpx|axios|http|reqwest|reqwest::blocking)(?:\.|::)(?i-u:get|post|put|patch|delete|request)$
            | (?i-u:(?:http_?|api_?|rest_?|\b)client\.(?:get|post|put|patch|delete|request|do)) $ | restTemplate\.\w+$
            | ^(?:fetch|axios|curl_easy_perform)$ | \burlopen$ )
        | (?<file> ^(?:open|fopen)$ | \.(?:read|write)_(?:text|bytes)$ | \b(?:read|write)File(?:Sync)?$
            | ^(?:os|ioutil)\.(?:Open|Create|ReadFile|WriteFile)$ | \b(?:File::(?:open|create)|fs::(?:read|write|read_to_string))$
            | ^Files\.(?:read|write|lines)\w*$ | ^new\ File(?:Input|Output|Reader|Writer) )",
    )
});

/// `bare` is the text of `file` without comments, strings and tests.
pub fn read(file: &SourceFile, bare: &str) -> Vec<Cost> {
    let (Some(outline), Some(Language { conventions, .. })) = (file.outline(), file.language()) else {
        return Vec::new();
    };
    let (kinds, mut costs) = (&outline.grammar.kinds, Vec::new());
    outline.walk(|node, ancestors| {
        let is_loop = kinds.loops.contains(&node.kind()) || node.kind() == "for_in_clause";
        if !is_loop && !kinds.calls.contains(&node.kind()) || bare.as_bytes().get(node.start_byte()) == Some(&b' ') {
            return true;
        }
        let code =
            CostedCode { outline, conventions, bare, ancestors: &ancestors[ancestors.len().saturating_sub(DEEPEST)..] };
        let (kind, callee) = if is_loop { (code.nesting(node), String::new()) } else { code.call(node) };
        costs.extend(kind.map(|kind| Cost { kind, line: line_of(node), offset: node.start_byte(), callee }));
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

    fn nesting(&self, node: Node) -> Option<CostKind> {
        static SOURCE: Pattern = Pattern::new(|| compile(r"(?s)^for\b.*?\s(?:in|of|range|:)\s(.*)|^while\b(.*)"));
        static BINDING: Pattern = Pattern::new(|| {
            compile(r"(?s:\bfor\b.*?\s(?:in|of|range|:)\s)|[^=;\n]*[^=!<>]=[^=]|\(+[\w, ]*\)?\s*=>|\|[\w, ()]*\|")
        });
        static NAME: Pattern = Pattern::new(|| compile(r"\.?\b[a-z]\w*"));
        static ONWARD: Pattern = Pattern::new(|| compile(r"\brange\(|\[[^\]]*(?::|\.\.)|\.slice\(|\w\.\.\w"));
        let outer = match node.kind() {
            "for_in_clause" => node.prev_named_sibling().filter(|clause| clause.kind() == node.kind())?,
            _ => self.outer_loop(node)?,
        };
        // What follows the outer item, as in `items[i + 1:]` or a counting loop, grows with the square.
        let source = SOURCE
            .captures(self.head(node)?)
            .map(|found| found.extract::<1>().1[0])
            .filter(|source| !ONWARD.is_match(source));
        let round = self
            .bare
            .get(outer.start_byte()..node.start_byte().min(outer.start_byte() + LONGEST_ROUND))
            .unwrap_or_default();
        let clause = if node.kind().contains("comprehension") || node.kind() == "generator_expression" {
            self.head(outer).unwrap_or_default()
        } else {
            ""
        };
        let bound: Vec<&str> = [round, clause]
            .into_iter()
            .flat_map(|text| BINDING.find_iter(text))
            .flat_map(|binding| NAME.find_iter(binding.as_str()))
            .map(|name| name.as_str())
            .collect();
        let is_bound = |name: regex::Match| {
            !name.as_str().starts_with('.')
                && !matches!(name.as_str(), "self" | "this" | "let" | "in" | "for")
                && bound.contains(&name.as_str())
        };
        Some(if source.is_some_and(|source| NAME.find_iter(source).any(is_bound)) {
            CostKind::LoopOverParts
        } else {
            CostKind::NestedLoop
        })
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
        // Cheap, and rules out nearly every call.
        let is_named_so = |around: &Node| {
            around.child_by_field_name("body").is_some() && self.before(*around, "body").contains(name)
                || around.kind() == "variable_declarator"
        };
        if !self.ancestors.iter().any(is_named_so) {
            return false;
        }
        let named = || self.outline.symbols.iter().filter(|symbol| symbol.name == name && symbol.kind.is_callable());
        let Some(function) = named().find(|symbol| symbol.bytes.contains(&node.start_byte())) else { return false };
        let is_overload =
            |other: &&Symbol| other.parent == function.parent && other.line != function.line && !other.is_prototype;
        let has_implied_receiver = self.conventions.implies_receiver;
        (own.is_some() == (function.kind == SymbolKind::Method) || has_implied_receiver)
            && !named().any(|other| is_overload(&other))
    }
}
