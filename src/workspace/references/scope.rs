//! Whether a name in code means the subject, judged by the file's imports and declarations.

use super::binding::{Binding, Relation, is_comparison};
use super::corpus::{ReferenceSearch, SearchedFile};
use super::place::{MatchContext, receivers};
use super::subject::{Definition, Subject, holder, is_named, is_other_kind, is_same_thing, owner_of};
use crate::source::path;
use crate::source::search::{find_word, has_word};
use crate::syntax::language::conventions::{module_name, shares_folder};
use crate::syntax::language::{Language, conventions};
use crate::syntax::outline::{Symbol, SymbolKind};
use crate::syntax::spelling::is_distinctive;
use crate::syntax::{FileRole, Import};

/// One subject as one source file of its language sees it.
pub(super) struct FileView<'s, 'a> {
    pub corpus: &'s ReferenceSearch<'a>,
    pub subject: &'s Subject,
    pub file: &'s SearchedFile,
    pub language: &'static Language,

    /// What an import names: the subject, or the type that it is a member of.
    pub anchor: &'s str,
    /// What the anchor means here without a qualifier.
    pub sight: Binding,
}

impl<'s, 'a> FileView<'s, 'a> {
    /// `None` for a file in another language than the subject's.
    pub fn new(corpus: &'s ReferenceSearch<'a>, subject: &'s Subject, file: &'s SearchedFile) -> Option<Self> {
        let home = Language::of(subject.definitions.first()?.file())?;
        let language = file.language().filter(|language| *language == home)?;
        let anchor = subject.owner().unwrap_or(&subject.name);
        let scope = Self { corpus, subject, file, language, anchor, sight: Binding::Unknown };
        Some(Self { sight: scope.sight(), ..scope })
    }

    /// Whether a name that is not private is one thing in the whole program, as in C.
    pub fn has_global_names(&self) -> bool {
        self.language.conventions.scope == conventions::Visibility::Program
    }

    /// Whether `import` leads to no file of the workspace.
    fn leads_outside(&self, import: &Import) -> bool {
        self.corpus.imports.targets_of(self.file.path(), import).next().is_none()
    }

    fn sight(&self) -> Binding {
        let is_declared =
            |symbol: &Symbol| symbol.name == self.anchor && is_named(symbol) && owner_of(symbol).is_none();

        let named = self.importing(&[self.anchor]);
        if self.subject.is_defined_in(self.file.path()) {
            Binding::Certain
        } else if self.file.symbols().iter().any(|symbol| is_declared(symbol) && !symbol.is_prototype) {
            Binding::Unrelated
        } else if !named.is_empty() {
            self.leads_home(&named)
        } else if self.shares_package() {
            Binding::Certain
        } else if self.has_global_names() && self.file.symbols().iter().any(is_declared) {
            // It has a prototype of its own.
            Binding::Inferred
        } else {
            let wildcards: Vec<_> = self.file.imports().iter().filter(|statement| statement.is_wildcard).collect();
            self.leads_home(&wildcards).max(Binding::Unknown)
        }
    }

    /// The statements that bring in one of `names`.
    fn importing(&self, names: &[&str]) -> Vec<&'s Import> {
        self.file.imports().iter().filter(|statement| names.iter().any(|name| statement.binds(name))).collect()
    }

    /// In Go and Java, the files of a folder see each other; Java's tests mirror the folders.
    fn shares_package(&self) -> bool {
        let (own, package) =
            (path::parent(self.file.path()), |folder: &str| folder.replacen("src/test/", "src/main/", 1));
        let mut homes = self.subject.definitions.iter().map(|definition| path::parent(definition.file()));
        shares_folder(self.file.path())
            && homes.any(|home| home == own || home.len() == own.len() && package(home) == package(own))
    }

    /// Whether `statements` lead to the file of one of `definitions`, through any number of re-exports.
    fn leads_to<'d>(&self, statements: &[&Import], mut definitions: impl Iterator<Item = &'d Definition>) -> bool {
        let (graph, file) = (self.corpus.imports, self.file.path());
        !statements.is_empty()
            && definitions.any(|definition| {
                let sources = self.corpus.passing_on(definition.file(), self.anchor);
                graph.imports_of(file).iter().filter(|edge| sources.contains(&*edge.to)).any(|edge| {
                    let mut stating = statements.iter().filter(|import| edge.offsets.contains(&import.offset));
                    stating.any(|import| graph.targets_of(file, import).any(|target| *target == *edge.to))
                })
            })
    }

    fn leads_home(&self, statements: &[&Import]) -> Binding {
        // An import that did not resolve, as that of a deleted file, is judged by its words.
        let names_home = |import: &&Import| {
            let written =
                if import.is_dotted { format!("{}.{}", import.module, import.name) } else { import.module.to_string() };
            let mut homes = self.subject.definitions.iter().map(Definition::file);
            let names_it = homes.any(|home| names_module(&written, &import.name, home, self.anchor))
                || self.subject.packages.iter().any(|package| has_word(&written, package) || import.name == package);
            names_it && self.leads_outside(import)
        };
        // The index of the subject's package no longer has the name, so this import of it is broken.
        let is_dead_end = |import: &&Import| {
            let is_index_above = |target: &str| {
                conventions::INDEXES.contains(&path::stem(target))
                    && self
                        .subject
                        .definitions
                        .iter()
                        .any(|ours| path::below(path::parent(target), ours.file()).is_some())
            };
            let lacks_name = |file: &SearchedFile| {
                !has_word(file.text(), self.anchor) && file.imports().iter().all(|passed| !passed.is_wildcard)
            };
            let mut targets = self.corpus.imports.targets_of(self.file.path(), import);
            import.name == self.anchor
                && targets.all(|target| is_index_above(target) && self.corpus.file(target).is_some_and(lacks_name))
                && !self.leads_outside(import)
        };
        if self.leads_to(statements, self.subject.definitions.iter()) {
            Binding::Certain
        } else if statements.iter().any(|import| names_home(import) || is_dead_end(import)) {
            Binding::Inferred
        } else {
            Binding::Unrelated
        }
    }

    /// The names under which this file imports the anchor.
    pub fn aliases(&self) -> impl Iterator<Item = &'s str> {
        let is_visible = self.sight >= Binding::Inferred;
        self.file.imports().iter().filter(move |_| is_visible).filter_map(|statement| statement.alias(self.anchor))
    }

    pub fn bind(&self, place: &MatchContext) -> (Relation, Binding) {
        let (name, is_member) = (place.span.text(), self.subject.owner().is_some());
        let imports = self.file.imports();
        let later = &imports[imports.partition_point(|import| import.statement.end <= place.bytes.start)..];
        let statement = &later[..later.partition_point(|import| import.statement.start <= place.bytes.start)];
        if !statement.is_empty() {
            let names = |import: &Import, word| {
                import.binds(word) || import.module.split("::").skip(1).any(|part| part == word)
            };
            let naming: Vec<&Import> =
                statement.iter().filter(|import| names(import, name) && names(import, self.anchor)).collect();
            let binding = if naming.is_empty() {
                Binding::Unrelated
            } else if self.subject.is_defined_in(self.file.path()) {
                self.sight
            } else {
                self.leads_home(&naming)
            };
            return (Relation::Imports, binding);
        }
        // The body on the line of a declaration may use the name again.
        let is_here = |symbol: &&Symbol| {
            symbol.line == place.line
                && symbol.name == name
                && is_named(symbol)
                && !(has_word(place.before, name) && place.before.ends_with('.'))
        };
        // A key of an object is in no outline.
        let is_its_line = |ours: &Definition| {
            (ours.file(), ours.symbol.bytes.start) == (self.file.path(), place.bytes.start)
                && ours.symbol.line == place.line
        };
        match self.file.symbols().iter().find(is_here) {
            Some(symbol) => self.declaration(symbol),
            None if self
                .file
                .symbols()
                .iter()
                .any(|test| test.is_test && test.line == place.line && test.name == name) =>
            {
                (Relation::Defines, Binding::Unrelated)
            }
            None if self.subject.definitions.iter().any(is_its_line) => (Relation::Defines, Binding::Certain),
            None if is_member => (self.relation(place), self.member(place)),
            None => (self.relation(place), self.item(place)),
        }
    }

    fn declaration(&self, symbol: &Symbol) -> (Relation, Binding) {
        let found = self.file.definition(symbol);
        if self.subject.definitions.iter().any(|ours| is_same_thing(ours, &found)) {
            (Relation::Defines, Binding::Certain)
        } else if self.subject.definitions.iter().any(|ours| is_other_kind(ours, &found)) {
            (Relation::Defines, Binding::Unrelated)
        } else if found.owner.as_deref() == Some(self.anchor) && symbol.name == self.anchor {
            // A constructor.
            (Relation::Defines, self.sight)
        } else if found.owner.as_ref().is_some_and(|owner| self.subject.heirs.contains(owner)) {
            // C++ defines an override apart from the class that declares it.
            (Relation::Overrides, Binding::Inferred)
        } else if let Some(binding) = self.subject.owner().and_then(|_| self.inherits(&found.owner_header)) {
            (Relation::Overrides, binding)
        } else {
            (Relation::Defines, Binding::Unrelated)
        }
    }

    /// Resolves a base class in `header` that is the subject's type or a subclass of it.
    pub fn inherits(&self, header: &str) -> Option<Binding> {
        match find_word(header, self.anchor).last() {
            Some(at) => Some(self.qualified(&receivers(&header[..at]))),
            None => self.subject.heirs.iter().any(|heir| has_word(header, heir)).then_some(Binding::Inferred),
        }
    }

    /// What the anchor means after `qualifiers`, which name modules.
    pub fn qualified(&self, qualifiers: &[&str]) -> Binding {
        let Some(last) = qualifiers.last() else { return self.sight };
        let named = self.importing(qualifiers);
        let is_path = self.language.conventions.has_qualified_paths;
        let is_relative = *last == "exports" || is_path && ["crate", "super", "self", ""].contains(last);
        let is_home = |ours: &Definition| {
            has_word(ours.file(), last)
                || has_word(&ours.symbol.qualified_name, last)
                || self.subject.packages.iter().any(|package| package == qualifiers[0])
        };
        let imported = self.corpus.imports.imports_of(self.file.path());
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
    fn item(&self, place: &MatchContext) -> Binding {
        let (receivers, subject) = (place.receivers(), self.subject);
        let is_method_call =
            self.language.grammar.separator == "::" && !receivers.is_empty() && !place.before.ends_with("::");
        let named = self.importing(&receivers);
        let is_elsewhere = || {
            !named.is_empty()
                && (named.iter().all(|import| self.leads_outside(import))
                    || self.leads_to(&named, subject.namesakes.iter().map(|other| &**other)))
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
            Binding::Unknown if subject.is_unique() && self.has_global_names() => Binding::Inferred,
            Binding::Unknown if subject.is_unique() => Binding::Possible,
            Binding::Unknown => Binding::Unrelated,
            Binding::Unrelated if !receivers.is_empty() && !is_elsewhere() => by_name,
            binding => binding,
        }
    }

    /// Whether the function around the name has a parameter or a variable of that name.
    fn is_shadowed(&self, place: &MatchContext) -> bool {
        const REACH: usize = 4000;
        let (name, is_python) = (place.span.text(), self.language.conventions.has_keyword_arguments);
        // A variable is often named after its type, or after what its own line takes it from.
        let is_type = |ours: &Definition| ours.symbol.kind.is_type() || ours.symbol.kind == SymbolKind::Type;
        let may_be_its_source =
            || self.subject.definitions.iter().any(is_type) || find_word(place.span.line_text(), name).nth(1).is_some();
        if !self.has_global_names() && may_be_its_source() {
            return false;
        }
        let around =
            holder(self.file.symbols(), place.line).filter(|function| function.bytes.contains(&place.bytes.start));
        let Some((function, signature)) = around.and_then(|function| Some((function, function.signature.as_ref()?)))
        else {
            return false;
        };
        // pytest passes a fixture to each parameter of its name.
        let may_be_fixture = is_python && FileRole::of(self.file.path()).is_test();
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
                || self.has_global_names()
                    && follows_type(before)
                    && after.trim_start().starts_with(['=', ';', '{', '['])
        };
        // A variable may hold the result of its namesake, or end with its block, so a call is taken for the subject.
        !place.after.starts_with('(') && !has_word(text, "global") && find_word(text, name).any(declares)
    }

    fn relation(&self, place: &MatchContext) -> Relation {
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

/// Whether `before` ends in the type of a C declaration, as `int ` or `char *` do.
fn follows_type(before: &str) -> bool {
    let bare = before.trim_end_matches([' ', '*', '&']);
    let word = crate::syntax::lexer::word_before(bare.as_bytes(), bare.len());
    bare.ends_with('>') && !bare.ends_with("->")
        || !word.is_empty() && !matches!(word, b"return" | b"else" | b"case" | b"throw")
}

/// Whether an import of `name` from `written` names the module of `home`. In Java that is the type, within its package.
fn names_module(written: &str, name: &str, home: &str, anchor: &str) -> bool {
    let (module, folder) = (module_name(home), path::file_name(path::parent(home)));
    if shares_folder(home) {
        has_word(written, folder)
    } else {
        has_word(written, module) || name == module && name != anchor
    }
}
