//! Whether a name in code means a method, field or enum member, with no type checker to ask.

use super::binding::Binding;
use super::place::MatchContext;
use super::scope::FileView;
use super::subject::{Definition, header, holder, owner_of};
use crate::source::path;
use crate::source::search::{Pattern, compile, has_word, is_word};
use crate::syntax::FileRole;
use crate::syntax::outline::SymbolKind;
use crate::syntax::spelling::{is_distinctive, written_words};

const SELVES: [&str; 5] = ["self", "this", "cls", "Self", "super"];
/// How a variable `{v}` is given the type `{t}`.
const DECLARATIONS: &str = "{v}: {t}|{v}: &{t}|{v}: &mut {t}|{v} *{t}|{v} {t}|{t} {v}|{t}& {v}|{t}* {v}|{t} *{v}|{t} &{v}|\
                            {v} = {t}|{v} = new {t}|{v} := {t}|{v} := &{t}";
/// How far above a use its variable's declaration is looked for.
const DECLARATION_REACH: usize = 4000;

impl FileView<'_, '_> {
    pub fn member(&self, place: &MatchContext) -> Binding {
        let is_call = place.after.starts_with('(') || place.after.starts_with("::<");
        let is_other_kind = if self.kind().is_callable() {
            !is_call && !place.before.ends_with("::")
        } else {
            is_call && self.kind() == SymbolKind::Field
        };
        if is_other_kind && self.language.conventions.keeps_fields_apart {
            return Binding::Unrelated;
        }
        match place.receivers().split_last() {
            Some((receiver, qualifiers)) if *receiver == self.anchor => match self.qualified(qualifiers) {
                Binding::Unknown if !self.has_rival_in(place, self.anchor) => Binding::Inferred,
                binding => binding,
            },
            Some((receiver, _)) if self.aliases().any(|alias| alias == *receiver) => self.sight,
            Some((receiver, [])) if SELVES.contains(receiver) || place.before.ends_with("super().") => {
                self.enclosing_type(place).unwrap_or_else(|| self.by_receiver("", place))
            }
            Some((receiver, _)) => self.by_receiver(receiver, place),
            None => self.bare_member(place),
        }
    }

    fn kind(&self) -> SymbolKind {
        self.subject.definitions[0].symbol.kind
    }

    /// With no receiver: inside its type, as the label of a field, or where the language brings it into scope.
    fn bare_member(&self, place: &MatchContext) -> Binding {
        let (kind, name) = (self.kind(), &self.subject.name);
        let implies_this = self.language.conventions.implies_receiver;
        let is_label = kind == SymbolKind::Field && place.is_label(self.language);
        let is_imported =
            self.file.imports().iter().any(|import| import.binds(name) && has_word(&import.module, self.anchor));
        let is_in_body = holder(self.file.symbols(), place.line).is_some_and(|holder| !holder.kind.is_callable());
        let fills_type = || {
            let opens =
                |line: &str| ["(", " {", "{"].iter().any(|opener| line.contains(&format!("{}{opener}", self.anchor)));
            place
                .headings()
                .into_iter()
                .take(1)
                .chain([place.before])
                .any(|line| opens(line) && !line.contains("class "))
        };
        let is_open = kind == SymbolKind::Member && self.language.conventions.has_qualified_paths;
        let parameters = holder(self.file.symbols(), place.line)
            .and_then(|function| function.signature.as_ref())
            .map(|signature| &signature.parameters);
        let is_parameter =
            parameters.is_some_and(|parameters| parameters.iter().any(|parameter| parameter.name == *name));
        match self.enclosing_type(place) {
            _ if implies_this && is_parameter && !place.after.starts_with(['(', '{']) => Binding::Unrelated,
            Some(binding) if implies_this || is_in_body && !is_label => binding,
            _ if is_label && fills_type() && self.sight != Binding::Unrelated => self.sight.max(Binding::Inferred),
            _ if is_imported => self.sight.max(Binding::Inferred),
            _ if is_open && self.has_global_names() => self.sight,
            _ if is_open && self.sight == Binding::Certain && self.subject.namesakes.is_empty() => Binding::Inferred,
            _ if is_label && self.subject.is_unique() => Binding::Likely,
            _ if (is_label || is_open) && is_distinctive(name) => Binding::Possible,
            _ => Binding::Unrelated,
        }
    }

    /// What the type around `place` says: it is the owner, extends it, or has a member of that name itself.
    fn enclosing_type(&self, place: &MatchContext) -> Option<Binding> {
        let around = || self.file.symbols().iter().rev().filter(|symbol| symbol.lines.contains(place.line));
        let written_in = around().find(|symbol| symbol.kind.is_type());
        // Go and C++ define a method outside its type.
        let name = written_in.map(|symbol| &symbol.name[..]).or_else(|| around().find_map(owner_of))?;
        let header = written_in.map_or(name, |symbol| header(place.text, symbol));
        if name == self.anchor {
            return Some(self.sight);
        }
        self.inherits(header).or_else(|| {
            header.split(|c| !is_word(c)).any(|owner| self.has_rival_in(place, owner)).then_some(Binding::Unrelated)
        })
    }

    /// Does the receiver's declaration, its name or the file point to the owner, or to that of a namesake?
    fn by_receiver(&self, receiver: &str, place: &MatchContext) -> Binding {
        let last_word = written_words(receiver.trim_end_matches(char::is_numeric)).last();
        let resembles = |owner: &str| {
            last_word
                .is_some_and(|word| written_words(owner).last().is_some_and(|last| last.eq_ignore_ascii_case(word)))
        };
        let start = holder(self.file.symbols(), place.line).map_or(place.bytes.start, |holder| holder.bytes.start);
        let start = place.text.ceil_char_boundary(start.max(place.bytes.start.saturating_sub(DECLARATION_REACH)));
        let above = place.text.get(start..place.bytes.start).unwrap_or_default();
        let is_declared_as = |owner: &str| {
            let mut forms = DECLARATIONS.split('|').map(|form| form.replace("{v}", receiver).replace("{t}", owner));
            !receiver.is_empty() && above.contains(owner) && forms.any(|form| has_word(above, &form))
        };
        let is_ours =
            |test: &dyn Fn(&str) -> bool| test(self.anchor) || self.subject.heirs.iter().any(|heir| test(heir));
        // A value of an interface type may well be ours.
        let is_interface = |owner: &str| {
            !self.has_global_names() && self.subject.namesakes_in(owner).all(|member| member.symbol.is_prototype)
        };
        let is_meant =
            |owner: &str| (is_declared_as(owner) || resembles(owner) && !is_ours(&resembles)) && !is_interface(owner);
        let is_other_enum = receiver.starts_with(char::is_uppercase) && self.kind() == SymbolKind::Member;
        let (sees_owner, is_distinctive) = (self.sight >= Binding::Inferred, is_distinctive(&self.subject.name));
        static CALLED: Pattern = Pattern::new(|| compile(r"(\w+)(?:::new)?\([^()]*\)[?)]?(?:\.|->)$"));
        let maker = CALLED.captures(place.before).and_then(|call| call.get(1)).map(|maker| maker.as_str());
        if (is_declared_as(self.anchor) || maker == Some(self.anchor)) && self.sight != Binding::Unknown {
            self.sight
        } else if maker.or_else(|| last_maker(receiver, above)).is_some_and(|maker| self.returns_owner(maker)) {
            Binding::Inferred
        } else if is_other_enum || !receiver.is_empty() && self.has_rival(place, is_meant) {
            Binding::Unrelated
        } else if is_distinctive && !self.has_rival(place, |_| true) || is_ours(&is_declared_as) {
            Binding::Inferred
        } else if is_ours(&resembles) && (sees_owner || is_distinctive || !self.has_rival(place, resembles)) {
            Binding::Likely
        } else if sees_owner || is_distinctive {
            Binding::Possible
        } else {
            Binding::Unknown
        }
    }

    /// Whether `maker` is a function that stands beside the owner and returns it.
    fn returns_owner(&self, maker: &str) -> bool {
        static RESULT: Pattern = Pattern::new(|| compile(r"^(?:[(*& ]|(?:\w+::)?Result<|Promise<)*(\w+)"));
        let home = self.subject.definitions[0].file();
        let sees_home = self.file.path() == home || self.corpus.imports.has_edge(self.file.path(), home);
        let Some(home) = self.corpus.file(home).filter(|_| sees_home) else { return false };
        let results = home.symbols().iter().filter(|symbol| symbol.name == maker);
        let mut results = results.filter_map(|maker| RESULT.captures(maker.signature.as_ref()?.returns.as_ref()?));
        results.any(|result| &result[1] == self.anchor)
    }

    /// Whether a namesake that `place` could mean has an owner that passes `test`.
    fn has_rival(&self, place: &MatchContext, test: impl Fn(&str) -> bool) -> bool {
        self.subject
            .namesakes
            .iter()
            .any(|other| other.owner.as_deref().is_some_and(&test) && self.could_mean(place, other))
    }

    fn has_rival_in(&self, place: &MatchContext, owner: &str) -> bool {
        self.subject.namesakes_in(owner).any(|other| self.could_mean(place, other))
    }

    /// A call means no field, and what a test defines for itself is no rival anywhere else.
    fn could_mean(&self, place: &MatchContext, other: &Definition) -> bool {
        let is_call = place.after.starts_with('(') && self.kind().is_callable();
        (!is_call || other.symbol.kind.is_callable())
            && (path::parent(other.file()) == path::parent(self.file.path()) || !FileRole::of(other.file()).is_test())
    }
}

/// The function whose result `above` last gave to `receiver`.
fn last_maker<'t>(receiver: &str, above: &'t str) -> Option<&'t str> {
    static CALL: Pattern =
        Pattern::new(|| compile(r"(?m)(\w+)(?:, *\w+)? *:?= *(?:await )?(?:\w+(?:\.|::))*(\w+)\([^()]*\)\?? *(?:;|$)"));
    Some(CALL.captures_iter(above).filter(|call| &call[1] == receiver).last()?.get(2)?.as_str())
}
