//! Which tests reach a changed symbol, among those that import its file.
//!
//! A symbol is reached if it names one that is, in a file that its own file depends on. That errs towards reach: a
//! namesake counts. Where names cannot tell, as for code that runs on load, all that depends on the file is reached.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::AffectedTest;
use crate::code::diff::{Effect, MarkedDiff};
use crate::code::imports::{ImportEdge, ReachedFiles};
use crate::source::FileChangeKind;
use crate::source::search::{is_word, lists};
use crate::syntax::SourceFile;
use crate::syntax::language::EdgeKind;
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::spelling::is_distinctive;
use crate::workspace::Workspace;

/// With more text than this between the change and its tests, parsing would take longer than a reviewer waits.
const PARSE_BUDGET: usize = 4 << 20;
/// Methods that run without being named.
const IMPLICIT: &str = "constructor SetUp TearDown SetUpTestSuite setUp tearDown setUpClass setup_method setup_class";
/// Decorators that hand the function to nobody.
const INERT: &str =
    "property staticmethod classmethod overload setter override Override cached_property abstractmethod";

/// How a test file that depends on a changed file reaches the change.
#[derive(Clone, Debug, Default, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TestReach {
    /// Each test function that is reached, with the changed symbol that it leads to.
    Symbol(Vec<(String, String)>),
    /// Names cannot tell, so all of it may.
    #[default]
    File,
    /// It only shares a file with the change.
    Import,
}

/// A symbol, by its position in its file. `None` stands for the code outside all symbols.
type Node = Option<usize>;

/// The code of one file, by the innermost symbol that holds it.
struct OwnCode<'f> {
    file: &'f SourceFile,
    tokens: FxHashMap<Node, Vec<&'f str>>,
}

impl<'f> OwnCode<'f> {
    /// Import statements are left out.
    fn of(file: &'f SourceFile) -> Self {
        let mut owners: Vec<Option<Node>> = vec![Some(None); file.tokens().len()];
        let mut assign = |bytes: &std::ops::Range<usize>, owner| {
            let [first, end] =
                [bytes.start, bytes.end].map(|at| file.tokens().partition_point(|token| token.start < at));
            owners[first..end.max(first)].fill(owner);
        };
        file.symbols()
            .iter()
            .enumerate()
            .filter(|(_, symbol)| !symbol.is_local || symbol.is_test)
            .for_each(|(at, symbol)| assign(&symbol.bytes, Some(Some(at))));
        file.imports().iter().for_each(|import| assign(&import.statement, None));
        let mut tokens: FxHashMap<Node, Vec<&str>> = FxHashMap::default();
        for (token, owner) in
            file.tokens().iter().zip(owners).filter(|(token, _)| !matches!(&*token.text, "" | ";" | ","))
        {
            owner.into_iter().for_each(|owner| tokens.entry(owner).or_default().push(&token.text));
        }
        Self { file, tokens }
    }

    fn name(&self, node: Node) -> &'f str {
        node.map_or("", |at| &self.file.symbols()[at].qualified_name)
    }

    /// The nodes whose own code `other` does not have under the same name.
    fn unlike(&self, other: &Self) -> Vec<Node> {
        let known: FxHashSet<(&str, &[&str])> =
            other.tokens.iter().map(|(node, tokens)| (other.name(*node), &tokens[..])).collect();
        let differing = self.tokens.iter().filter(|(node, tokens)| !known.contains(&(self.name(**node), &tokens[..])));
        crate::source::text::sorted(differing.map(|(node, _)| *node))
    }
}

/// The spread of a change through the files between it and the tests.
struct Spread<'f> {
    workspace: &'f Workspace,
    /// For each word, the code that has it.
    users: FxHashMap<&'f str, Vec<(&'f SourceFile, Node)>>,
    dependents: FxHashMap<&'f str, ReachedFiles<'f>>,
    /// For each file, its reached symbols, each with the changed symbol that it leads to.
    reached: FxHashMap<&'f str, FxHashMap<usize, &'f str>>,
    /// The files that are reached as a whole.
    whole: FxHashSet<&'f str>,
    /// The file, the name, the type that it is a member of, and the changed symbol.
    pending: VecDeque<(&'f str, &'f str, Option<&'f str>, &'f str)>,
}

/// Sets the `reach` of each of `tests`.
pub fn narrow(tests: &mut [AffectedTest], edits: &[MarkedDiff], workspace: &Workspace) {
    let graph = workspace.imports();
    let edits: Vec<&MarkedDiff> = edits.iter().filter(|edit| edit.effect_on_importers() != Effect::Cosmetic).collect();
    let (above, below) = (
        graph.dependents(edits.iter().map(|edit| edit.path())),
        graph.dependencies(tests.iter().map(|test| test.file.as_str())),
    );
    let between = crate::source::text::sorted(above.keys().filter(|file| below.contains_key(*file)).copied());
    let files: Vec<Arc<SourceFile>> = between.into_iter().map(|file| workspace.file_or_empty(file)).collect();
    if tests.is_empty() || files.iter().map(|file| file.text().len()).sum::<usize>() > PARSE_BUDGET {
        return;
    }
    let mut spread = Spread::among(&files, workspace);
    edits.iter().for_each(|edit| spread.start_at(edit));
    spread.run();
    // Who loads a file by its path, or has it loaded by a runner, uses it by no name that we could follow.
    let is_nameless = |edge: &&ImportEdge| edge.kind == EdgeKind::Resource;
    let loaders = spread.reached.keys().flat_map(|file| graph.importers_of(file)).filter(is_nameless);
    spread.whole.extend(loaders.map(|edge| &*edge.from));
    let unknown = graph.dependents(spread.whole.iter().copied());
    for test in tests.iter_mut().filter(|test| !test.is_by_package() && above.contains_key(test.file.as_str())) {
        let file = workspace.file_or_empty(&test.file);
        let reached = spread.reached.get(test.file.as_str());
        let through = |at: usize| {
            let mut outward = std::iter::successors(Some(at), |at| file.symbols()[*at].parent);
            outward.find_map(|at| reached?.get(&at))
        };
        let functions =
            file.symbols().iter().enumerate().filter(|(_, symbol)| symbol.is_test && symbol.kind.is_callable());
        let found: Vec<_> = functions
            .clone()
            .filter_map(|(at, test)| Some((test.qualified_name.clone(), through(at)?.to_string())))
            .collect();
        let has_unknown_tests = functions.clone().next().is_none() && reached.is_some();
        test.reach = match found.is_empty() {
            _ if unknown.contains_key(test.file.as_str()) || has_unknown_tests => TestReach::File,
            true => TestReach::Import,
            false => TestReach::Symbol(found),
        };
    }
}

impl<'f> Spread<'f> {
    fn among(files: &'f [Arc<SourceFile>], workspace: &'f Workspace) -> Self {
        let mut users: FxHashMap<&str, Vec<(&SourceFile, Node)>> = FxHashMap::default();
        for OwnCode { file, tokens } in files.par_iter().map(|file| OwnCode::of(file)).collect::<Vec<_>>() {
            let originals: FxHashMap<&str, &str> =
                file.imports().iter().map(|import| (import.local.as_str(), import.name.as_str())).collect();
            for (node, tokens) in crate::source::text::sorted(tokens) {
                let words = tokens.into_iter().filter(|token| token.starts_with(is_word));
                for word in words
                    .flat_map(|word| [word].into_iter().chain(originals.get(word).copied()))
                    .collect::<FxHashSet<_>>()
                {
                    users.entry(word).or_default().push((file, node));
                }
            }
        }
        let whole = files.iter().filter(|file| file.outline().is_none()).map(|file| file.path()).collect();
        Self {
            workspace,
            users,
            whole,
            dependents: FxHashMap::default(),
            reached: FxHashMap::default(),
            pending: VecDeque::new(),
        }
    }

    fn start_at(&mut self, edit: &'f MarkedDiff) {
        let is_added = edit.change.kind == FileChangeKind::Added;
        if edit.new.outline().is_none()
            || !is_added && (edit.change.kind != FileChangeKind::Modified || edit.old.outline().is_none())
        {
            self.whole.insert(edit.path());
            return;
        }
        let (old, new) = (OwnCode::of(&edit.old), OwnCode::of(&edit.new));
        for node in new.unlike(&old) {
            // Nothing that was there before has imported a new file, so what it does on load is new to nobody.
            if node.is_some() || !is_added {
                self.reach(new.file, node, new.name(node));
            }
        }
        for node in old.unlike(&new) {
            match node.map(|at| &old.file.symbols()[at]) {
                None => _ = self.whole.insert(edit.path()),
                Some(gone) if edit.new.namesakes(gone).next().is_none() => {
                    self.pending.push_back((edit.path(), &gone.name, None, &gone.qualified_name))
                }
                Some(_) => {}
            }
        }
        let is_new = |import: &&crate::syntax::Import| !edit.old.imports().iter().any(|old| old.is_same_as(import));
        for import in edit.new.imports().iter().filter(is_new) {
            self.pending.push_back((edit.path(), &import.local, None, &import.local));
        }
    }

    fn reach(&mut self, file: &'f SourceFile, node: Node, changed: &'f str) {
        let Some(at) = node else {
            self.whole.insert(file.path());
            return;
        };
        let symbol = &file.symbols()[at];
        // A namespace or a module holds others, and only in a test file does its own code set them up.
        if symbol.kind == SymbolKind::Module && !file.role().is_test()
            || self.reached.entry(file.path()).or_default().contains_key(&at)
        {
            return;
        }
        self.reached.entry(file.path()).or_default().insert(at, changed);
        if symbol.is_test {
            return;
        }
        if is_handed_over(file, symbol) {
            self.whole.insert(file.path());
        }
        let parent = symbol.parent.filter(|parent| file.symbols()[*parent].kind.is_type());
        let owner = symbol
            .qualified_name
            .rsplit(['.', ':'])
            .filter(|part| !part.is_empty())
            .nth(1)
            .filter(|_| parent.is_some() || symbol.kind == SymbolKind::Method);
        self.pending.push_back((file.path(), &symbol.name, owner, changed));
        if file.text()[symbol.bytes.clone()].starts_with("export default") {
            self.pending.push_back((file.path(), "default", None, changed));
        }
        if runs_unnamed(file, symbol, owner) {
            self.pending.extend(owner.map(|owner| (file.path(), owner, None, changed)));
            if let Some(parent) = parent.filter(|_| file.role().is_test()) {
                self.reach(file, Some(parent), changed);
            }
        }
    }

    fn run(&mut self) {
        let mut seen = FxHashSet::default();
        while let Some((home, name, owner, changed)) = self.pending.pop_front() {
            if !seen.insert((home, name, owner)) {
                continue;
            }
            let graph = self.workspace.imports();
            let dependents = self.dependents.entry(home).or_insert_with(|| graph.dependents([home]));
            // A method such as `get` or `new` is ours only in a file that knows its type.
            let knowing: Option<FxHashSet<&str>> = owner
                .filter(|_| !is_distinctive(name))
                .map(|owner| self.users.get(owner).into_iter().flatten().map(|(file, _)| file.path()).collect());
            let sees_it = |file: &str| {
                file == home
                    || dependents.contains_key(file)
                        && knowing.as_ref().is_none_or(|knowing| knowing.contains(file) || graph.has_edge(file, home))
            };
            let users: Vec<_> =
                self.users.get(name).into_iter().flatten().filter(|(file, _)| sees_it(file.path())).copied().collect();
            users.into_iter().for_each(|(file, node)| self.reach(file, node, changed));
        }
    }
}

/// Whether a decorator gives it to a framework, which then calls it for a route, an event or a command.
fn is_handed_over(file: &SourceFile, symbol: &Symbol) -> bool {
    let registers = |attribute: &String| {
        let name = attribute.split('(').next().unwrap_or_default().rsplit(['@', '.']).next().unwrap_or_default();
        let is_fixture = file.role().is_test() && !attribute.contains("autouse") && !name.starts_with("Before");
        attribute.starts_with('@') && !lists(INERT, name) && !is_fixture
    };
    symbol.kind.is_callable() && symbol.attributes.iter().any(registers)
}

/// Whether using its type is enough to run it: a constructor, an operator, the method of a trait, a field's default.
fn runs_unnamed(file: &SourceFile, symbol: &Symbol, owner: Option<&str>) -> bool {
    let name = symbol.name.as_str();

    owner == Some(name)
        || ["__", "~", "operator"].iter().any(|start| name.starts_with(start))
        || lists(IMPLICIT, name)
        || symbol.implements_trait(file.symbols())
        || symbol.kind == SymbolKind::Field
}
