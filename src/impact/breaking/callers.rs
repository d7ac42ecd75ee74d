//! The users of a change that were left behind, here and in other repositories.
//!
//! For a symbol, [`Workspace::references`] says who uses it. This module decides which of those uses the change breaks.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;

use super::{ApiChange, Breach, BreachRule, Usage, Verb, spelled};
use crate::impact::changed::{Inputs, ReviewedFile};
use crate::source::search::{Pattern, compile, find_word, has_word, lists};
use crate::source::{Evidence, FileChangeKind, path};
use crate::syntax::language::conventions::{Conventions, Visibility, is_compiled, is_header, passes_names_on};
use crate::syntax::outline::{Lines, Symbol};
use crate::syntax::{Span, lexer};
use crate::workspace::references::{Binding, Certainty, Reference, ReferenceLink, Relation, Subject};
use crate::workspace::{Workspace, references};

/// What one workspace holds about one change.
#[derive(Default)]
struct Users {
    uses: Vec<Span>,
    /// The types that have a member of the same name.
    other_owners: Vec<String>,
    /// Something else has its name.
    has_namesake: bool,
    /// Another header declares it too.
    is_declared_elsewhere: bool,
}

/// The users of each of `changes` in `workspace`. If that is another repository, `packages` are the names of ours.
fn users(workspace: &Workspace, changes: &[&ApiChange], packages: &[String]) -> Vec<Users> {
    let spelled = spelled::uses(workspace, changes, packages).into_iter();
    let mut users: Vec<Users> = spelled.map(|uses| Users { uses, ..Users::default() }).collect();
    let (positions, subjects): (Vec<usize>, Vec<Subject>) = changes
        .iter()
        .enumerate()
        .filter_map(|(position, change)| Some((position, subject(change, packages)?)))
        .unzip();
    let trace = workspace.references(subjects);
    for (subject, position) in trace.subjects.iter().zip(&positions) {
        users[*position].has_namesake = !subject.namesakes.is_empty();
        users[*position].other_owners = subject.namesakes.iter().filter_map(|other| other.owner.clone()).collect();
    }
    for reference in trace.references.iter().filter(|reference| !reference.is_generated) {
        let (position, subject) = (positions[reference.subject], &trace.subjects[reference.subject]);
        let (change, file) = (changes[position], reference.span.path());
        if let ReferenceLink::Code { relation: Relation::Defines, binding: Binding::Certain } = reference.link {
            users[position].is_declared_elsewhere |= is_header(file) && file != change.file;
            // A source file's own prototype is a copy of the signature that no header keeps up to date.
            let is_prototype = |symbol: &Symbol| symbol.is_prototype && symbol.line == reference.quote.line;
            if !is_header(file) && file != change.file && reference.span.file.symbols().iter().any(is_prototype) {
                users[position].uses.push(reference.span.clone());
            }
        } else if is_use(reference, subject, change, workspace) {
            users[position].uses.push(reference.span.clone());
        }
    }
    users
}

/// The symbol under each path at which its users may know it.
fn subject(change: &ApiChange, packages: &[String]) -> Option<Subject> {
    let Usage::Symbol { definition, .. } = &change.usage else { return None };
    let mut files = vec![&change.old_file, &change.file];
    files.dedup();
    let at = |file: &String| {
        let mut definition = (**definition).clone();
        // A file of the other repository may have the same path.
        definition.quote.file = if packages.is_empty() { file.clone() } else { format!("../{file}") };
        definition
    };
    let mut subject = Subject::symbol(files.into_iter().map(at).collect(), references::CodeChangeKind::Removal);
    subject.packages = packages.to_vec();
    Some(subject)
}

/// Whether `reference` is code that relies on what changed.
fn is_use(reference: &Reference, subject: &Subject, change: &ApiChange, workspace: &Workspace) -> bool {
    let binding = match reference.link {
        ReferenceLink::Text(_) | ReferenceLink::Code { relation: Relation::Defines | Relation::Overrides, .. } => {
            return false;
        }
        ReferenceLink::Code { binding, .. } => binding,
        ReferenceLink::Alias => Binding::Certain,
    };
    let file = &reference.span.file;
    // Where only the name speaks for it, the file must at least import the changed one.
    let sees_home = || {
        let imports = workspace.imports();
        let is_home =
            |target: &str| target == change.file || passes_names_on(target) && imports.has_edge(target, &change.file);
        let names_package = |module: &str| subject.packages.iter().any(|name| has_word(module, name));
        if subject.packages.is_empty() {
            is_home(file.path()) || imports.imports_of(file.path()).iter().any(|edge| is_home(&edge.to))
        } else {
            file.imports().iter().any(|import| names_package(&import.module) || names_package(&import.name))
        }
    };
    let is_meant = match reference.certainty() {
        Some(Certainty::Resolved) => true,
        Some(Certainty::SameName) if binding == Binding::Inferred => subject.owner().is_none() || sees_home(),
        // Another repository cannot be resolved against ours, and there a use is only a reason to look.
        Some(Certainty::SameName) => !subject.packages.is_empty() && subject.owner().is_some() && sees_home(),
        None => false,
    };
    let concerns_calls_only =
        subject.is_constructor() || matches!(change.usage, Usage::Symbol { arguments: Some(_), .. });
    is_meant && (!concerns_calls_only || opening(&reference.span).is_some())
}

/// Adds the callers that the branch left as they were, and drops what turns out to harm nobody.
pub fn settle(changes: &mut Vec<ApiChange>, inputs: &Inputs) {
    let breaking: Vec<&ApiChange> = changes.iter().filter(|change| change.rule().is_some()).collect();
    let mut users = users(&inputs.branch.new, &breaking, &[]).into_iter();
    changes.retain_mut(|change| {
        let Some(users) = change.rule().and_then(|_| users.next()) else { return !change.is_internal };
        if change.verb == Verb::Removed && (users.is_declared_elsewhere || is_inherited(change, &users, inputs)) {
            return false;
        }
        // Inside a compiled program the compiler finds a name that is gone, so only a use beyond doubt is worth a line.
        let is_gone = change.is_by(&[BreachRule::SymbolRemoved, BreachRule::SymbolRenamed, BreachRule::SymbolMoved]);
        let is_doubtful = |used: &Span| {
            is_gone
                && change.is_internal
                && is_compiled(&change.file)
                && (users.has_namesake || inputs.edit(used.path()).is_some())
        };
        change.callers =
            quotes(users.uses.iter().filter(|used| !is_doubtful(used) && is_left_behind(change, used, inputs)));
        !change.is_internal || !change.callers.is_empty()
    });
    // C and C++ state a signature twice; the header speaks for both.
    let is_global =
        |file: &str| Conventions::of(file).is_some_and(|conventions| conventions.scope == Visibility::Program);
    let declared: FxHashSet<String> =
        changes.iter().filter(|change| is_header(&change.file)).map(|change| change.word.clone()).collect();
    changes.retain(|change| {
        is_header(&change.file) || !change.is_code() || !is_global(&change.file) || !declared.contains(&change.word)
    });
    super::causes::merge(changes, |file| {
        inputs.edit(file).is_some_and(|edit| edit.change.kind == FileChangeKind::Deleted)
    });
}

/// The uses of each of `changes` in another repository, which imports ours under one of `packages`.
pub(super) fn external_uses(other: &Workspace, changes: &[ApiChange], packages: &[String]) -> Vec<Vec<Evidence>> {
    users(other, &Vec::from_iter(changes), packages).iter().map(|users| quotes(&users.uses)).collect()
}

/// One for each line.
fn quotes<'a>(uses: impl IntoIterator<Item = &'a Span>) -> Vec<Evidence> {
    let mut quotes: Vec<Evidence> = uses.into_iter().map(Span::quote).collect();
    quotes.sort();
    quotes.dedup_by(|a, b| (&a.file, a.line) == (&b.file, b.line));
    quotes
}

/// Whether a removed member is still there by way of a base type in another file.
fn is_inherited(change: &ApiChange, users: &Users, inputs: &Inputs) -> bool {
    let bases = inputs.edit(&change.file).map(|edit| edit.new.bases(change.top())).unwrap_or_default();
    change.top() != change.word && users.other_owners.iter().any(|owner| bases.contains(&owner.as_str()))
}

fn is_left_behind(change: &ApiChange, used: &Span, inputs: &Inputs) -> bool {
    let (file, edit) = (used.path(), inputs.edit(used.path()));
    if let Some(Breach::RequiredMethodAdded(name)) = change.breaches.first() {
        return super::demands::is_lacking(used, name);
    }
    let is_concerned = match change.rule() {
        Some(BreachRule::ModuleMoved) => {
            let old_path = edit.map_or(file, |edit| &edit.change.old_path);
            let has_followed = file == change.file || edit.is_some() && inputs.new_imports.has_edge(file, &change.file);
            !has_followed
                && !inputs.new_imports.has_edge(file, &change.file)
                && inputs.branch.old.imports().has_edge(old_path, &change.old_file)
        }
        Some(BreachRule::SymbolHidden) => file != change.file && !still_sees(change, file, inputs),
        _ => change.is_code() || file != change.file && !used.file.role().is_migration(),
    };
    is_concerned
        && edit.is_none_or(|edit| !is_updated(change, used, edit))
        && change.breaches.iter().any(|breach| no_longer_fits(breach, change, used))
}

/// Whether `file` still sees a name that is no longer public: in its package of Java, or in its part of a crate of Rust.
fn still_sees(change: &ApiChange, file: &str, inputs: &Inputs) -> bool {
    fn package(file: &str) -> &str {
        path::parent(file.rsplit("/java/").next().unwrap_or(file))
    }
    let declaration = inputs.edit(&change.file).and_then(|edit| {
        let mut namesakes = edit.new.symbols().iter().filter(|symbol| symbol.name == change.word);
        Some(edit.new.line(namesakes.find(|symbol| !symbol.is_public)?.line))
    });
    let declaration = declaration.unwrap_or_default();
    match path::extension(&change.file) {
        "java" => package(file) == package(&change.file) && !has_word(declaration, "private"),
        "rs" => {
            let (folder, stem) = (path::parent(&change.file), path::stem(&change.file));
            let module = if lists("mod lib main", stem) { folder.to_owned() } else { path::join(folder, stem) };
            let sees = match declaration.split_once("pub(").map(|(_, scope)| scope) {
                Some(scope) if scope.starts_with("super") => path::parent(&module),
                Some(_) => path::ancestors(folder).find(|above| path::file_name(above) == "src").unwrap_or(folder),
                None => &module,
            };
            path::is_within(sees, file) || file.strip_suffix(".rs") == Some(sees)
        }
        _ => false,
    }
}

/// The offset of the bracket, if the name is called.
fn opening(used: &Span) -> Option<usize> {
    static OPENING: Pattern = Pattern::new(|| compile(r"^(?:(?:::)?<[^();\n]{0,80}>|!)?\s*\("));
    OPENING.find(&used.file.without_comments()[used.bytes.end..]).map(|opening| used.bytes.end + opening.end() - 1)
}

/// A use that calls a changed function.
struct Call<'c> {
    /// Its brackets; empty if they do not close.
    bytes: Range<usize>,
    arguments: usize,
    /// How many the new signature takes.
    allowed: &'c RangeInclusive<usize>,
}

impl<'c> Call<'c> {
    fn at(used: &Span, change: &'c ApiChange) -> Option<Self> {
        let Usage::Symbol { arguments: Some(allowed), .. } = &change.usage else { return None };
        let open = opening(used)?;
        let (end, arguments) = lexer::closing(used.file.without_comments_or_strings().as_bytes(), open);
        Some(Self { bytes: open..end, arguments, allowed })
    }
}

/// Whether the text of a use shows that `breach` breaks it. The types of arguments and results are not known.
fn no_longer_fits(breach: &Breach, change: &ApiChange, used: &Span) -> bool {
    let call = Call::at(used, change);
    let written = call.as_ref().map_or("", |call| &used.file.without_comments_or_strings()[call.bytes.clone()]);
    let has_wrong_count = call
        .as_ref()
        .is_some_and(|call| !written.is_empty() && !call.allowed.contains(&call.arguments) && !may_unpack(written));
    let passes = |name: &str| {
        find_word(written, name)
            .any(|at| written[at + name.len()..].starts_with('=') && !written[at + name.len()..].starts_with("=="))
    };
    match breach {
        Breach::ParameterAdded(_) | Breach::ParameterRequired(_) | Breach::OverloadRemoved => has_wrong_count,
        Breach::ParameterRemoved(name) => has_wrong_count || passes(name),
        Breach::ParameterRenamed { old, .. } => passes(old),
        Breach::ParameterKindChanged { name, is_positional } => {
            passes(name) == *is_positional && call.is_some_and(|call| call.arguments > 0)
        }
        Breach::ParametersReordered { from, takes_keywords } => {
            let by_keyword = if *takes_keywords { keyword_arguments(written) } else { 0 };
            call.is_some_and(|call| call.arguments > from + by_keyword)
        }
        // Its old file may well import it now.
        Breach::SymbolMoved { .. } => {
            used.path() != change.file
                || !used.file.imports().iter().any(|import| import.is_wildcard || import.binds(&change.word))
        }
        Breach::NamespaceRenamed { old, new } => {
            let mut gone = old.split("::").filter(|part| !has_word(new, part));
            gone.any(|part| has_word(used.before(), part))
        }
        Breach::ParameterTypeChanged { .. }
        | Breach::ReturnTypeChanged
        | Breach::MemberTypeChanged { .. }
        | Breach::DefaultChanged { .. }
        | Breach::VariantAdded
        | Breach::TraitRemoved(_) => false,
        _ => true,
    }
}

/// How many of the arguments in these brackets are passed by name: `key=1`, `**options`.
fn keyword_arguments(arguments: &str) -> usize {
    static KEYWORD: Pattern = Pattern::new(|| compile(r"[(,]\s*(?:\w+\s*=[^=]|\*\*)"));
    let is_outermost = |found: &regex::Match| {
        let before = &arguments[..=found.start()];
        before.matches(['(', '[', '{']).count() == before.matches([')', ']', '}']).count() + 1
    };
    KEYWORD.find_iter(arguments).filter(is_outermost).count()
}

/// Whether some arguments may stand for any number of them: `*args`, `...rest`.
fn may_unpack(arguments: &str) -> bool {
    static SPREAD: Pattern = Pattern::new(|| compile(r"[(,]\s*\*|\.\.\."));
    SPREAD.is_match(arguments)
}

/// A call that has too few arguments is wrong however it was edited. Where there are overloads, another may take them.
fn lacks_arguments(change: &ApiChange, used: &Span) -> bool {
    let Some(Call { bytes, arguments, allowed }) = Call::at(used, change) else { return false };
    let written = &used.file.without_comments_or_strings()[bytes];
    let has_overloads = Conventions::of(&change.file).is_none_or(|conventions| conventions.implies_receiver);
    change.is_by(&[BreachRule::ParameterAdded, BreachRule::ParameterRequired])
        && !written.is_empty()
        && arguments < *allowed.start()
        && !may_unpack(written)
        && !has_overloads
}

/// An edit to a call answers a changed signature, but not a name that is gone.
fn is_updated(change: &ApiChange, used: &Span, edit: &ReviewedFile) -> bool {
    let is_gone = change.is_by(&[BreachRule::SymbolRemoved, BreachRule::SymbolRenamed])
        && !change.is_internal
        && change.top() == change.word;
    let end = opening(used)
        .map_or(used.bytes.start, |open| lexer::closing(used.file.without_comments_or_strings().as_bytes(), open).0);
    let lines = Lines { first: used.line(), last: used.file.line_at(end) };
    !is_gone && !lacks_arguments(change, used) && edit.touches(lines)
}
