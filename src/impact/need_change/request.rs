//! The change that is proposed, read from what the user typed.

use std::sync::LazyLock;

use regex::Regex;

use super::passage::passages;
use super::property::mentions;
use crate::needs::{Name, Need};
use crate::source::search::{compile, lists};
use crate::syntax::value::{Quantity, Value, ValueForm};
use crate::syntax::wording::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NeedChangeKind {
    Value,
    Addition,
    Removal,
    Restructuring,
}

impl NeedChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::Addition => "addition",
            Self::Removal => "removal",
            Self::Restructuring => "restructuring",
        }
    }
}

#[derive(Clone, Debug)]
pub struct ValueChange {
    pub old: Value,
    /// `None` if the value is dropped, or the user gave no new one.
    pub new: Option<Value>,
    /// An edit took it out and put nothing in its place, so it may well still hold.
    pub is_dropped: bool,
    /// The words next to it, where it is known which of several equal values changes.
    pub surroundings: String,
}

/// Where a change comes from.
#[derive(Clone, Debug, Default)]
pub enum ChangeOrigin {
    /// The user described it. The values are those given apart from the message.
    Typed {
        message: Option<String>,
        from: Option<String>,
        to: Option<String>,
    },
    #[default]
    Added,
    Removed,
    Renamed {
        from: Name,
    },
    Edited {
        fields: Vec<Name>,
    },
}

/// What changes about one need.
#[derive(Clone, Debug, Default)]
pub struct NeedChange {
    /// `None` if nothing says what changes.
    pub kind: Option<NeedChangeKind>,
    pub origin: ChangeOrigin,
    pub values: Vec<ValueChange>,
    /// What the user called the thing that changes.
    pub property: String,
    /// The ID that a removed need lives on under.
    pub renamed_to: Option<String>,
    /// Runs of words that an edit takes out.
    pub removed_phrases: Vec<String>,

    /// The words that an edit takes out or puts in.
    pub edited_words: String,
    /// An edit changes what the content said.
    pub is_reworded: bool,
    /// The parts of the need that the change is known to leave alone, sorted.
    pub same_parts: Vec<Name>,
}

/// Words of a message that tell the kind of change, and nothing about the property.
const VERBS: [(Option<NeedChangeKind>, &str); 4] = [
    (
        Some(NeedChangeKind::Removal),
        "remove removed removing removal delete deleted deleting drop dropped retire retired obsolete",
    ),
    (Some(NeedChangeKind::Addition), "add added adding addition new introduce extend"),
    (
        Some(NeedChangeKind::Restructuring),
        "split merge move moved restructure restructuring reorganise reorganize refactor rename",
    ),
    (
        None,
        "change changed changes changing reduce reduced increase increased decrease raise raised lower lowered tighten relax update switch replace",
    ),
];
/// What may follow `remove` when it is the need that goes, not a part of its text.
const THE_NEED_ITSELF: &str =
    "this that the it need requirement req spec specification test item entirely completely altogether is be will";

impl NeedChange {
    pub fn new(
        message: Option<&str>,
        from: Option<&str>,
        to: Option<&str>,
        kind: Option<NeedChangeKind>,
        target: &Need,
    ) -> Self {
        let message = message.map(str::trim).filter(|message| !message.is_empty());
        let described = message.map(split_message).unwrap_or_default();
        let (old, new) = (from.or(described.old), to.or(described.new));
        let implied = new.filter(|_| old.is_none()).and_then(|new| replaced_by(new, target));
        let mut values = old.or(implied.as_deref()).map(|old| pair(old, new, target)).unwrap_or_default();
        values.iter_mut().for_each(|change| change.adopt_unit(target));
        let is_verb = |word: &str| VERBS.iter().any(|(_, verbs)| is_among(verbs, word));
        let property: Vec<&str> = words(described.rest).map(|(_, word)| word).filter(|word| !is_verb(word)).collect();
        let [typed, from, to] = [message, from.or(implied.as_deref()), to].map(|text| text.map(str::to_owned));
        let kind = kind.or(old.or(new).map(|_| NeedChangeKind::Value)).or_else(|| infer_kind(message?, target));
        Self {
            kind,
            origin: ChangeOrigin::Typed { message: typed, from, to },
            same_parts: parts_without(&values, target),
            values,
            property: property.join(" "),
            ..Self::default()
        }
    }

    /// Whether it was read from two versions, so that nothing about it is left unsaid.
    pub fn is_known_whole(&self) -> bool {
        !matches!(self.origin, ChangeOrigin::Typed { .. })
    }

    /// Whether anything says which part of the target changes. If not, all that depends on it is in doubt.
    pub fn is_specific(&self) -> bool {
        !self.values.is_empty()
            || self.is_known_whole() && !self.is_reworded
            || matches!(self.kind, Some(NeedChangeKind::Removal | NeedChangeKind::Addition))
    }

    /// The old values that `target` does not state.
    pub fn missing_from(&self, target: &Need) -> Vec<&str> {
        self.values
            .iter()
            .filter(|change| mentions(target, &change.old, None).is_empty())
            .map(|change| change.old.text.as_str())
            .collect()
    }
}

/// The parts of `target` that state none of the old values, if all of those stand in other parts.
fn parts_without(values: &[ValueChange], target: &Need) -> Vec<Name> {
    let count = |text: &str| {
        values
            .iter()
            .map(|value| value.old.spans_in(text, &crate::syntax::value::quantities(text)).len())
            .sum::<usize>()
    };
    let in_parts: usize = target.parts.iter().map(|part| count(&part.content)).sum();
    let is_confined = in_parts > 0 && in_parts >= target.shown_content().map(count).sum();
    crate::source::text::sorted(
        target.parts.iter().filter(|part| is_confined && count(&part.content) == 0).map(|part| part.id.clone()),
    )
}

fn is_among(list: &str, word: &str) -> bool {
    lists(list, &word.to_lowercase())
}

fn infer_kind(message: &str, target: &Need) -> Option<NeedChangeKind> {
    let message = message.replace(target.id.as_str(), "");
    let kind_of = |word: &str| VERBS.iter().find(|(_, verbs)| is_among(verbs, word)).and_then(|(kind, _)| *kind);
    let kind = words(&message).find_map(|(_, word)| kind_of(word))?;
    // `remove the retry clause` edits the need; `remove it, no longer needed` removes it.
    let clause = message.split([',', ';', ':', '(']).next().unwrap_or_default();
    let mut object = words(clause)
        .map(|(_, word)| word)
        .take_while(|word| !is_among("because as since", word))
        .filter(|word| kind_of(word).is_none());
    let title = target.title.to_lowercase();
    let removes_a_part = object.any(|word| !is_among(THE_NEED_ITSELF, word) && !title.contains(&word.to_lowercase()));
    Some(if kind == NeedChangeKind::Removal && removes_a_part { NeedChangeKind::Restructuring } else { kind })
}

#[derive(Default)]
struct DescribedChange<'m> {
    rest: &'m str,
    old: Option<&'m str>,
    new: Option<&'m str>,
}

/// Takes `latency from 100ms to 50ms`, `latency: 100ms -> 50ms` and their like apart.
fn split_message(message: &str) -> DescribedChange<'_> {
    static FORMS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        [
            r"(?is-u)^(?<rest>(?u:.)*?)\bfrom\s+(?<old>(?u:.)+?)\s+(?:down to|up to|to|->)\s+(?<new>(?u:.)+)$",
            r"(?s)^(?:(?<rest>.*):\s)?(?<old>.+?)\s*(?:-+>|=>|→)\s*(?<new>.+)$",
            r"(?is-u)^(?<rest>)replace\s+(?<old>(?u:.)+?)\s+(?:with|by)\s+(?<new>(?u:.)+)$",
            r"(?s)^(?<rest>.*?)(?<old>[-+]?[0-9][^ ]*(?: [^ ]+)?) to (?<new>[-+]?[0-9].*)$",
            r"(?s)^(?<rest>.*?)(?<new>[-+]?[0-9][^ ]*(?: [^ ]+)?) (?:instead of|rather than) (?<old>.+?)\.?$",
            r"(?s)^(?<rest>(?i-u:set|change|reduce|increase|decrease|raise|lower|tighten|relax) .*) to (?<new>[-+]?[0-9].*)$",
        ]
        .map(compile)
    });
    let Some(parts) = FORMS.iter().find_map(|form| form.captures(message)) else {
        return DescribedChange { rest: message, ..DescribedChange::default() };
    };
    let part = |name| parts.name(name).map(|part| part.as_str().trim().trim_matches(['"', '\'', '`']));
    let (rest, old, new) =
        (part("rest").unwrap_or_default(), part("old").unwrap_or_default(), part("new").unwrap_or_default());
    let new = [", ", "; ", " (", " because ", " due ", " for ", " to ", " so ", " as "]
        .iter()
        .fold(new, |new, end| new.split(end).next().unwrap_or(new));
    if parts.name("rest").is_some() {
        return DescribedChange { rest, old: part("old"), new: Some(new.trim_end_matches('.')) };
    }
    // Before an arrow, the old value is the first quantity, or has as many words as the new one.
    let by_words = || old.rmatch_indices(' ').nth(new.matches(' ').count()).map_or(0, |(at, _)| at + 1);
    let is_quantity = Value::parse_all(new).first().is_some_and(|value| value.as_quantity().is_some());
    let quantity = crate::syntax::value::quantities(old).into_iter().find(|_| is_quantity);
    let (rest, old) = old.split_at(quantity.map_or_else(by_words, |quantity| quantity.span.start));
    DescribedChange { rest, old: Some(old), new: Some(new.trim_end_matches('.')) }
}

/// The only quantity in `target` that `new` could replace, as it is written there.
fn replaced_by(new: &str, target: &Need) -> Option<String> {
    let news = Value::parse_all(new);
    let [new] = &news[..] else { return None };
    let new = new.as_quantity().filter(|new| new.has_unit())?;
    let mut of_that_kind = Vec::new();
    for passage in passages(target) {
        let found = passage
            .quantities()
            .into_iter()
            .filter(|found| found.dimension() == new.dimension() && !found.is_tolerance);
        of_that_kind.extend(found.map(|found| (found.display(&passage.text), found)));
    }
    let (text, first) = of_that_kind.first()?;
    (!first.equals(new) && of_that_kind.iter().all(|(_, other)| other.equals(first))).then(|| text.clone())
}

/// Pairs the values of the two sides in order, and drops those that stay.
fn pair(old: &str, new: Option<&str>, target: &Need) -> Vec<ValueChange> {
    let mut olds = Value::parse_all(old);
    // `4G` and `2FA` start with a digit, and are names all the same.
    if olds.iter().all(Value::is_bare_number)
        && words(old).count() > 1
        && olds.iter().all(|value| mentions(target, value, None).is_empty())
    {
        olds = Value::name(old).filter(|name| !mentions(target, name, None).is_empty()).map_or(olds, |name| vec![name]);
    }
    let mut news = new.map(Value::parse_all).unwrap_or_default().into_iter();
    let pairs = olds.into_iter().map(|old| ValueChange {
        old,
        new: news.next(),
        is_dropped: false,
        surroundings: String::new(),
    });
    pairs.filter(|change| change.new.as_ref().is_none_or(|new| !new.same_as(&change.old))).collect()
}

impl ValueChange {
    /// Gives a bare number the unit that the other side has, or that it has in the target: `--from 100 --to 50`.
    fn adopt_unit(&mut self, target: &Need) {
        let Some(old) = self.old.as_quantity() else { return };
        let given = [Some(old), self.new.as_ref().and_then(Value::as_quantity)]
            .into_iter()
            .flatten()
            .find(|quantity| quantity.has_unit());
        let stated = || {
            let same_number: Vec<Quantity> = passages(target)
                .flat_map(|passage| passage.quantities())
                .filter(|stated| stated.number == old.number)
                .collect();
            same_number.first().filter(|_| same_number.iter().all(Quantity::has_unit)).cloned()
        };
        let Some(model) = given.cloned().or_else(stated) else { return };
        for value in [Some(&mut self.old), self.new.as_mut()].into_iter().flatten() {
            if let ValueForm::Quantity(quantity) = &mut value.form
                && !quantity.has_unit()
            {
                *quantity = quantity.in_unit_of(&model);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(message: &str) -> NeedChange {
        NeedChange::new(
            Some(message),
            None,
            None,
            None,
            &Need {
                id: "REQ_1".into(),
                title: "Night mode".into(),
                content: "Dim within 2 s.".into(),
                ..Need::default()
            },
        )
    }

    #[test]
    fn messages_give_property_and_values() {
        for (message, expected) in [
            ("latency from 100ms to 50ms", ["latency", "100ms", "50ms"]),
            ("Reduce response time from 0.1 s down to 50 ms, for the new sensor", ["response time", "0.1 s", "50 ms"]),
            ("100ms -> 50ms", ["", "100ms", "50ms"]),
            ("brake latency 100 ms → 50ms", ["brake latency", "100 ms", "50ms"]),
            ("cipher: AES-128 => AES-256", ["cipher", "AES-128", "AES-256"]),
            ("protocol TLS 1.2 -> TLS 1.3", ["protocol", "TLS 1.2", "TLS 1.3"]),
            ("switch bus from CAN to CAN FD.", ["bus", "CAN", "CAN FD"]),
            ("replace CAN with FlexRay", ["", "CAN", "FlexRay"]),
            ("timeout 2 s to 4 s", ["timeout", "2 s", "4 s"]),
            ("timeout 4 s instead of 2 s", ["timeout", "2 s", "4 s"]),
            ("raise the timeout to 4 s", ["the timeout", "2 s", "4 s"]),
            ("range from 85-95°C to 85-92°C", ["range", "95°C", "92°C"]),
        ] {
            let change = read(message);
            let [ValueChange { old, new: Some(new), .. }] = &change.values[..] else {
                panic!("{message}: {:?}", change.values)
            };
            assert_eq!([&change.property, &old.text, &new.text], expected, "{message}");
        }
    }

    #[test]
    fn the_kind_is_inferred() {
        for (message, kind) in [
            ("remove REQ_1", Some(NeedChangeKind::Removal)),
            ("Delete this requirement, nobody needs it", Some(NeedChangeKind::Removal)),
            ("drop night mode", Some(NeedChangeKind::Removal)),
            ("remove the retry clause", Some(NeedChangeKind::Restructuring)),
            ("add a fallback", Some(NeedChangeKind::Addition)),
            ("split in two", Some(NeedChangeKind::Restructuring)),
            ("drop timeout from 2 s to 1 s", Some(NeedChangeKind::Value)),
            ("clarify", None),
        ] {
            assert_eq!(read(message).kind, kind, "{message}");
        }
    }

    proptest! {
            #![proptest_config(crate::seeded())]

            #[test]
            fn any_message_is_kept_as_the_description(message in "(from |to |-> |→|: |replace |é|1|,|5 ms| |x|\"){1,12}") {
                let ChangeOrigin::Typed { message: kept, .. } = read(&message).origin else { panic!() };
    prop_assert_eq!(kept.unwrap_or_default(), message.trim());
            }
        }
}
