//! Finds the few needs that a filter can hold for, so that a thousand filters are not each tried on all of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::Expression::{And, Call, List, Literal, Name, Operator, Or};
use super::{Evaluator, Expression, flatten};
use crate::source::{Memo, text};

/// The positions of the needs that have each text under one name, be it alone or in a list.
type ByText = BTreeMap<crate::needs::Name, Arc<[usize]>>;

/// Indexes a name when a filter first asks for it.
#[derive(Default)]
pub struct Sieve(Memo<String, Option<Arc<ByText>>>);

/// The needs that are filtered.
pub struct Sifted<'a> {
    pub count: usize,
    pub value: &'a dyn Fn(usize, &str) -> Option<Value>,
    pub evaluator: &'a Evaluator,
}

impl Sieve {
    /// The positions of all needs that `filter` holds for and of some more, in order. `None` if it may hold for any.
    /// The first need is among them, so that a filter which cannot be evaluated is noticed.
    pub fn candidates(&self, filter: &Expression, needs: &Sifted) -> Option<Vec<usize>> {
        Some(text::sorted(
            self.lists(filter, needs)?.iter().flat_map(|list| list.iter().copied()).chain(0..needs.count.min(1)),
        ))
    }

    fn lists(&self, filter: &Expression, needs: &Sifted) -> Option<Vec<Arc<[usize]>>> {
        let equal_to = |name: &str, texts: Vec<&str>| {
            let index = self.index(name, needs)?;
            Some(texts.into_iter().filter_map(|text| index.get(text).cloned()).collect())
        };
        let passing = |name: &str, test: &dyn Fn(&str) -> bool| {
            Some(self.index(name, needs)?.iter().filter(|(text, _)| test(text)).map(|(_, list)| list.clone()).collect())
        };
        match filter {
            And(all) => all
                .iter()
                .filter_map(|each| self.lists(each, needs))
                .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>()),
            Or(all) => Some(all.iter().map(|each| self.lists(each, needs)).collect::<Option<Vec<_>>>()?.concat()),
            Operator(operator, operands) => match (*operator, &operands[..]) {
                ("==", [Name(name), Literal(text)] | [Literal(text), Name(name)]) => {
                    equal_to(name, vec![text.as_str()?])
                }
                ("in", [Name(name), List(items)]) => equal_to(
                    name,
                    items
                        .iter()
                        .map(|item| if let Literal(text) = item { text.as_str() } else { None })
                        .collect::<Option<_>>()?,
                ),
                ("in", [Literal(Value::String(item)), Name(name)]) if (needs.value)(0, name)?.is_array() => {
                    equal_to(name, vec![item])
                }
                ("in", [Literal(Value::String(part)), Name(name)]) => passing(name, &|text| text.contains(part)),
                _ => None,
            },
            Call(function, arguments) => match (function.as_str(), &arguments[..]) {
                (".startswith", [(_, Name(name)), (_, Literal(Value::String(start)))]) => {
                    let index = self.index(name, needs)?;
                    let from = index.range(crate::needs::Name::from(start)..);
                    Some(from.take_while(|(text, _)| text.starts_with(start)).map(|(_, list)| list.clone()).collect())
                }
                (".endswith", [(_, Name(name)), (_, Literal(Value::String(end)))]) => {
                    passing(name, &|text| text.ends_with(end))
                }
                ("search", [(_, Literal(Value::String(pattern))), (_, Name(name))]) => {
                    let pattern = needs.evaluator.pattern(pattern).ok()?;
                    passing(name, &|text| pattern.is_match(text).unwrap_or(true))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// `None` if some need lacks `name`, or if it is neither a text in all needs nor a list in all.
    fn index(&self, name: &str, needs: &Sifted) -> Option<Arc<ByText>> {
        let build = || {
            let (mut entries, mut has_lists) = (Vec::new(), None);
            for position in 0..needs.count {
                let value = (needs.value)(position, name).filter(|value| {
                    !value.is_object() && *has_lists.get_or_insert(value.is_array()) == value.is_array()
                })?;
                entries.extend(
                    flatten(value).iter().filter_map(|item| Some((crate::needs::Name::from(item.as_str()?), position))),
                );
            }
            entries.sort();
            let lists = entries
                .chunk_by(|a, b| a.0 == b.0)
                .map(|same| (same[0].0.clone(), same.iter().map(|entry| entry.1).collect()));
            Some(Arc::new(lists.collect()))
        };
        self.0.get(name.to_owned(), build)
    }
}
