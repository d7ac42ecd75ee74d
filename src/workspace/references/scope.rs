//! Whether a name in code means the subject, judged by the file's imports and declarations.

use rustc_hash::FxHashSet;

use super::binding::{Binding, Relation, is_comparison};
use super::corpus::{Corpus, File, module_name};
use super::place::Place;
use super::statements::Statement;
use super::subject::{Definition, Subject, holder, is_named, is_same_thing, owner_of};
use crate::code::contracts::conventions::shares_folder;
use crate::code::paths;
use crate::source::path;
use crate::source::search::{find_word, has_word};
use crate::syntax::language::Language;
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::spelling::is_distinctive;

/// One subject as one source file of its language sees it.
pub(super) struct Scope<'s, 'a> {
    pub corpus: &'s Corpus<'a>,
    pub subject: &'s Subject,
    pub file: &'s File<'a>,
    pub language: &'static Language,
    pub statements: &'s [Statement<'a>],
    /// What an import names: the subject, or the type that it is a member of.
    pub anchor: &'s str,
    /// What the anchor means here without a qualifier.
    pub sight: Binding,
}

impl<'s, 'a> Scope<'s, 'a> {
    /// `None` for a file in another language than the subject's.
    pub fn new(corpus: &'s Corpus<'a>, subject: &'s Subject, file: &'s File<'a>) -> Option<Self> {
        let home = Language::of(subject.definitions.first()?.file())?;
        let language = Language::of(file.path).filter(|language| language.name == home.name)?;
        let (anchor, statements) = (subject.owner().unwrap_or(&subject.name), corpus.statements(file));
        let scope = Self { corpus, subject, file, language, statements, anchor, sight: Binding::Unknown };
        Some(Self { sight: scope.sight(), ..scope })
    }

    fn sight(&self) -> Binding {
        let is_declared =
            |symbol: &Symbol| symbol.name == self.anchor && is_named(symbol) && owner_of(symbol).is_none();

        let named = self.importing(&[self.anchor]);
        if self.subject.is_defined_in(self.file.path) {
            Binding::Certain
        } else if self.file.symbols().iter().any(|symbol| is_declared(symbol) && !symbol.is_prototype) {
            Binding::Unrelated
        } else if !named.is_empty() {
            self.leads_home(&named)
        } else if self.shares_package() {
            Binding::Certain
        } else if self.language.name == "C" && self.file.symbols().iter().any(is_declared) {
            // It has a prototype of its own.
            Binding::Inferred
        } else {
            let wildcards: Vec<_> = self.statements.iter().filter(|statement| statement.is_wildcard).collect();
            self.leads_home(&wildcards).max(Binding::Unknown)
        }
    }

    /// The statements that bring in one of `names`.
    fn importing(&self, names: &[&str]) -> Vec<&'s Statement<'a>> {
        self.statements.iter().filter(|statement| names.iter().any(|name| statement.binds(name))).collect()
    }

    /// In Go and Java, the files of a folder see each other; Java's tests mirror the folders.
    fn shares_package(&self) -> bool {
        let package = |file| path::parent(file).replacen("src/test/", "src/main/", 1);
        shares_folder(self.file.path)
            && self.subject.definitions.iter().any(|definition| package(definition.file()) == package(self.file.path))
    }

    /// Whether `statements` lead to the file of one of `definitions`, through any number of re-exports.
    fn leads_to(&self, statements: &[&Statement<'a>], definitions: &[Definition]) -> bool {
        let mut pending: Vec<&str> = statements.iter().flat_map(|statement| &statement.targets).copied().collect();
        let mut seen: FxHashSet<&str> = pending.iter().copied().collect();
        while let Some(target) = pending.pop() {
            if definitions.iter().any(|definition| definition.file() == target) {
                return true;
            }
            let passed_on = self.corpus.file(target).map_or(&[][..], |file| self.corpus.statements(file)).iter();
            let passed_on = passed_on.filter(|statement| statement.is_wildcard || statement.binds(self.anchor));
            pending.extend(passed_on.flat_map(|statement| &statement.targets).filter(|next| seen.insert(next)));
        }
        false
    }

    fn leads_home(&self, statements: &[&Statement<'a>]) -> Binding {
        // An import that did not resolve, as that of a deleted file, is judged by its words.
        let names_home = |statement: &&Statement| {
            let mut homes = self.subject.definitions.iter().map(Definition::file);
            statement.targets.is_empty() && homes.any(|home| names_module(&statement.text, home, self.anchor))
        };
        if self.leads_to(statements, &self.subject.definitions) {
            Binding::Certain
        } else if statements.iter().any(names_home) {
            Binding::Inferred
        } else {
            Binding::Unrelated
        }
    }

    /// The names under which this file imports the anchor.
    pub fn aliases(&self) -> impl Iterator<Item = &'s str> {
        let is_visible = self.sight >= Binding::Inferred;
        self.statements.iter().filter(move |_| is_visible).filter_map(|statement| statement.alias(self.anchor))
    }

    pub fn bind(&self, place: &Place) -> (Relation, Binding) {
        let (name, is_member) = (place.matched(), self.subject.owner().is_some());
        if let Some(statement) = self.statements.iter().find(|statement| statement.bytes.contains(&place.bytes.start)) {
            let is_item = statement.binds(name) || statement.text.contains(&format!("{name}::"));
            let binding = if !is_item || !has_word(&statement.text, self.anchor) {
                Binding::Unrelated
            } else if self.subject.is_defined_in(self.file.path) {
                self.sight
            } else {
                self.leads_home(&[statement])
            };
            return (Relation::Imports, binding);
        }
        let is_here = |symbol: &&Symbol| symbol.line == place.line && symbol.name == name && is_named(symbol);
        // A key of an object is in no outline.
        let is_its_line = |ours: &Definition| {
            (ours.file(), ours.symbol.bytes.start) == (self.file.path, place.bytes.start)
                && ours.symbol.line == place.line
        };
        match self.file.symbols().iter().find(is_here) {
            Some(symbol) => self.declaration(symbol, place),
            None if self.subject.definitions.iter().any(is_its_line) => (Relation::Defines, Binding::Certain),
            None if is_member => (self.relation(place), self.member(place)),
            None => (self.relation(place), self.item(place)),
        }
    }

    fn declaration(&self, symbol: &Symbol, place: &Place) -> (Relation, Binding) {
        let found = Definition::new(self.file.path, place.text, self.file.symbols(), symbol);
        if self.subject.definitions.iter().any(|ours| is_same_thing(ours, &found)) {
            (Relation::Defines, Binding::Certain)
        } else if found.owner.as_deref() == Some(self.anchor) && symbol.name == self.anchor {
            // A constructor.
            (Relation::Defines, self.sight)
        } else if let Some(binding) = self.subject.owner().and_then(|_| self.inherits(&found.owner_header)) {
            (Relation::Overrides, binding)
        } else {
            (Relation::Defines, Binding::Unrelated)
        }
    }

    /// If the header of a type names the anchor or an heir of it: what that name means there.
    pub fn inherits(&self, header: &str) -> Option<Binding> {
        match find_word(header, self.anchor).last() {
            Some(at) => Some(self.qualified(&Place::new(header, None, &[], at..at + self.anchor.len(), 0).receivers())),
            None => self.subject.heirs.iter().any(|heir| has_word(header, heir)).then_some(Binding::Inferred),
        }
    }

    /// What the anchor means after `qualifiers`, which name modules.
    pub fn qualified(&self, qualifiers: &[&str]) -> Binding {
        let Some(last) = qualifiers.last() else { return self.sight };
        let named = self.importing(qualifiers);
        let is_path = self.language.separator == "::" || self.language.name == "Java";
        let is_relative = *last == "exports" || is_path && ["crate", "super", "self", ""].contains(last);
        let is_home = |ours: &Definition| has_word(ours.file(), last) || has_word(&ours.symbol.qualified_name, last);
        let imported = self.corpus.imports.imports_of(self.file.path);
        let sees_home =
            self.sight == Binding::Certain || imported.iter().any(|edge| self.subject.is_defined_in(&edge.to));
        match is_path && self.subject.definitions.iter().any(is_home) {
            _ if !named.is_empty() => self.leads_home(&named),
            names_home if sees_home && (names_home || is_relative) => Binding::Certain,
            true => Binding::Inferred,
            false if is_relative => self.sight,
            false => Binding::Unrelated,
        }
    }

    /// For a subject that is no member of a type.
    fn item(&self, place: &Place) -> Binding {
        let (receivers, subject) = (place.receivers(), self.subject);
        let is_method_call = self.language.separator == "::" && !receivers.is_empty() && !place.before.ends_with("::");
        let named = self.importing(&receivers);
        let is_elsewhere = || {
            !named.is_empty()
                && (named.iter().all(|import| import.targets.is_empty()) || self.leads_to(&named, &subject.namesakes))
        };
        // Settings reach their users through an object that nothing in the code ties to their definition.
        let by_name = match (subject.is_unique(), is_distinctive(&subject.name)) {
            (true, _) if subject.name == subject.name.to_uppercase() => Binding::Inferred,
            (_, true) => Binding::Possible,
            _ => Binding::Unrelated,
        };
        match self.qualified(&receivers) {
            _ if is_method_call || receivers.is_empty() && self.is_shadowed(place) => Binding::Unrelated,
            _ if receivers.is_empty() && place.is_label(self.language) => by_name,
            // C finds a declaration through include paths that we may not know.
            Binding::Unknown if subject.is_unique() && self.language.name == "C" => Binding::Inferred,
            Binding::Unknown if subject.is_unique() => Binding::Possible,
            Binding::Unknown => Binding::Unrelated,
            Binding::Unrelated if !receivers.is_empty() && !is_elsewhere() => by_name,
            binding => binding,
        }
    }

    /// Whether the function around the name has a parameter or a variable of that name.
    fn is_shadowed(&self, place: &Place) -> bool {
        const REACH: usize = 4000;
        let (name, is_python) = (place.matched(), self.language.name == "Python");
        // A variable is often named after its type, or after what its own line takes it from.
        let is_type = |ours: &Definition| ours.symbol.kind.is_type() || ours.symbol.kind == SymbolKind::Type;
        if self.subject.definitions.iter().any(is_type) || find_word(place.whole_line(), name).nth(1).is_some() {
            return false;
        }
        let around =
            holder(self.file.symbols(), place.line).filter(|function| function.bytes.contains(&place.bytes.start));
        let Some((function, signature)) = around.and_then(|function| Some((function, function.signature.as_ref()?)))
        else {
            return false;
        };
        // pytest passes a fixture to each parameter of its name.
        let may_be_fixture = is_python && paths::is_test(self.file.path);
        if signature.parameters.iter().any(|parameter| parameter.name == name) {
            return !may_be_fixture && !place.before.trim_end().ends_with('=');
        }
        let start = place.text.ceil_char_boundary(function.bytes.start.max(place.bytes.start.saturating_sub(REACH)));
        let text = &place.text[start..place.bytes.end + place.after.len()];
        let declares = |at: usize| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let assigns = is_python && before.trim_end_matches(' ').ends_with('\n') && after.starts_with(" = ");
            ["const ", "let ", "let mut ", "var "].iter().any(|keyword| before.ends_with(keyword))
                || after.starts_with(" := ")
                || assigns
        };
        // A variable may hold the result of its namesake, or end with its block, so a call is taken for the subject.
        !place.after.starts_with('(') && !has_word(text, "global") && find_word(text, name).any(declares)
    }

    fn relation(&self, place: &Place) -> Relation {
        let holder = holder(self.file.symbols(), place.line);
        if holder.is_some_and(|holder| holder.kind.is_type() && holder.line == place.line) && !self.subject.is_data() {
            Relation::Extends
        } else if place.after.starts_with(['(', '!']) && !place.after.starts_with("!=") {
            Relation::Calls
        } else if self.subject.is_data() && is_comparison(place.before, place.after) {
            Relation::Compares
        } else {
            Relation::Uses
        }
    }
}

/// Whether an import statement names the module of `home`. In Java that is the type itself, within its package.
fn names_module(statement: &str, home: &str, anchor: &str) -> bool {
    let (module, folder) = (module_name(home), path::file_name(path::parent(home)));
    let names_it = find_word(statement, module).count() > usize::from(module == anchor);
    names_it || (module == anchor || path::extension(home) == "go") && has_word(statement, folder)
}
