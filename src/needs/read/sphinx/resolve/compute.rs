//! Works out computed values, each after those that it reads. No recursion, so chains may be of any length.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::NeedResolver;
use crate::needs::Name;
use crate::needs::read::sphinx::filter::{THIS_DOC, flatten};
use crate::needs::read::sphinx::problem::Problem;
use crate::needs::read::sphinx::setting::{Piece, Setting};
use crate::needs::read::sphinx::{filter, setting};
use crate::project::sphinx::schema::{OptionRule, Scalar};
use crate::source::GapKind;

/// How many values all functions together may read, or bytes they may write.
const FUEL: usize = 50_000_000;

/// An option of the need at a position.
type Slot = (usize, Name);
/// The error is the cause.
pub type Computed = Result<Value, String>;
type LookupIndex = FxHashMap<Name, Vec<usize>>;

/// What the values of one stage share.
#[derive(Default)]
pub struct ComputeStage {
    /// For each link type, the needs that link to each position.
    back_links: OnceCell<FxHashMap<Slot, Vec<usize>>>,
    selections: RefCell<FxHashMap<String, Rc<[usize]>>>,
    indexes: RefCell<FxHashMap<String, Rc<LookupIndex>>>,
    spent: Cell<usize>,
}

impl ComputeStage {
    pub fn spend(&self, steps: usize) {
        self.spent.set(self.spent.get() + steps);
    }
}

/// One attempt at one value.
pub struct ComputeStep<'a> {
    pub resolver: &'a NeedResolver<'a>,
    pub position: usize,
    pub rule: &'a OptionRule,
    stage: &'a ComputeStage,
    /// What it read that is not known yet.
    awaited: RefCell<Vec<Slot>>,
    /// What it copied last.
    pub copied: RefCell<Option<Slot>>,
}

impl<'a> ComputeStep<'a> {
    pub fn new(resolver: &'a NeedResolver<'a>, position: usize, rule: &'a OptionRule, stage: &'a ComputeStage) -> Self {
        Self { resolver, position, rule, stage, awaited: RefCell::default(), copied: RefCell::default() }
    }
}

impl NeedResolver<'_> {
    /// Links come first, so that the rest sees all back links.
    pub(super) fn compute(&mut self) {
        let mut stages: [Vec<Slot>; 3] = Default::default();
        for (position, draft) in self.drafts.iter().enumerate() {
            for (name, pieces) in &draft.computed {
                let Some(rule) = self.rule(position, name) else { continue };
                let reads_back = |piece: &Piece| match piece {
                    Piece::Call(text) | Piece::Variant(text) => text.contains("_back"),
                    _ => rule.derive.to_string().contains("_back"),
                };
                stages[if rule.is_link { usize::from(pieces.iter().any(reads_back)) } else { 2 }]
                    .push((position, name.clone()));
            }
        }
        for mut pending in stages {
            let (stage, mut active) = (ComputeStage::default(), FxHashSet::default());
            pending.reverse();
            while let Some(slot) = pending.last().cloned() {
                active.insert(slot.clone());
                let awaited = self.attempt(&slot, &stage, &active);
                if awaited.is_empty() {
                    active.remove(&slot);
                    pending.pop();
                }
                pending.extend(awaited);
            }
        }
    }

    /// Sets the value, or gives what must be known first.
    fn attempt(&mut self, (position, name): &Slot, stage: &ComputeStage, active: &FxHashSet<Slot>) -> Vec<Slot> {
        let pieces = self.drafts[*position].computed.iter().find(|(computed, _)| computed == name);
        let (Some((_, pieces)), Some(rule)) = (pieces, self.rule(*position, name)) else { return Vec::new() };
        let step = ComputeStep::new(self, *position, &rule, stage);
        let checked = |value| {
            if setting::fits(&rule, &value) { Ok(value) } else { Err("the result is of the wrong type".to_owned()) }
        };
        let outcomes: Vec<Computed> = pieces.iter().map(|piece| step.piece(piece).and_then(checked)).collect();
        let (circular, awaited): (Vec<Slot>, Vec<Slot>) =
            step.awaited.take().into_iter().partition(|slot| active.contains(slot));
        if !awaited.is_empty() {
            return awaited;
        }
        let source = step.source().filter(|_| !rule.is_list);
        let draft = &mut self.drafts[*position];
        let circle = circular
            .iter()
            .any(|slot| (&slot.0, &slot.1) != (position, name))
            .then(|| "it depends on itself".to_owned());
        for cause in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).chain(&circle) {
            let message = format!("`:{name}:` cannot be computed: {cause}; pass --needs");
            self.problems.push(Problem::of(&draft.need, GapKind::UncomputedValue, message));
        }
        let value = combine(&rule, outcomes.into_iter().flatten());
        // Charged by size, so that values which double along a chain end.
        stage.spend(value.as_str().map_or(0, str::len) + 8 * value.as_array().map_or(0, Vec::len));
        if let Some(source) = source.filter(|source| value == source.text.as_str()) {
            draft.need.show(name, source);
        }
        draft.replace(&rule, Setting::Literal(value));
        Vec::new()
    }
}

fn combine(rule: &OptionRule, values: impl Iterator<Item = Value>) -> Value {
    let mut values: Vec<Value> = values.flat_map(flatten).collect();
    match rule.scalar {
        _ if rule.is_list => values.into(),
        Scalar::Text if !values.is_empty() => values.iter().map(filter::text_of).collect::<Vec<_>>().join(" ").into(),
        Scalar::Integer => {
            values.pop().map(|value| value.as_f64().map_or(value, |number| (number as i64).into())).into()
        }
        _ => values.pop().into(),
    }
}

impl ComputeStep<'_> {
    pub fn piece(&self, piece: &Piece) -> Computed {
        let evaluator = &self.resolver.reader.evaluator;
        match piece {
            Piece::Value(value) => Ok(value.clone()),
            _ if self.stage.spent.get() > FUEL => Err(format!("the project's functions take more than {FUEL} steps")),
            Piece::Call(text) => self.call(&*evaluator.parse(text)?),
            Piece::Variant(text) => self.variant(text),
            Piece::Data(text) => evaluator.value(&*evaluator.parse(text)?, &|name| self.resolver.reader.global(name)),
            Piece::Derived => self.derive(),
        }
    }

    /// `name:a, [condition]:b, fallback`
    fn variant(&self, text: &str) -> Computed {
        let mut rest = text;
        let chosen = loop {
            let case = rest.strip_prefix('[').map_or_else(|| rest.split_once(':'), |rest| rest.split_once("]:"));
            let Some((condition, after)) = case else { break Some(rest).filter(|fallback| !fallback.is_empty()) };
            let (value, more) = after.split_once(',').unwrap_or((after, ""));
            let named =
                self.resolver.reader.project.needs["variants"][condition].as_str().filter(|_| !rest.starts_with('['));
            if self.holds(named.unwrap_or(condition), self.position)? {
                break Some(value);
            }
            rest = more.trim_start();
        };
        chosen.map_or(Ok(Value::Null), |text| {
            setting::scalar(self.rule.scalar, text.trim()).map_err(|fault| format!("`{text}` {fault}"))
        })
    }

    /// The value of `name` for the need at `position`.
    pub fn read(&self, position: usize, name: &str) -> Computed {
        self.stage.spend(1);
        let drafts = &self.resolver.drafts;
        if drafts[position].computed.iter().any(|(computed, _)| computed == name) {
            self.awaited.borrow_mut().push((position, name.into()));
        }
        if let Some(kind) = name.strip_suffix("_back")
            && self.resolver.rule(position, kind).is_some_and(|rule| rule.is_link)
        {
            let sources = self.back_links().get(&(position, kind.into()));
            return Ok(sources.into_iter().flatten().map(|source| drafts[*source].need.id.as_str()).collect());
        }
        self.resolver.variable(position, name).ok_or_else(|| format!("`{name}` is not known"))
    }

    fn back_links(&self) -> &FxHashMap<Slot, Vec<usize>> {
        self.stage.back_links.get_or_init(|| {
            let mut back_links: FxHashMap<Slot, Vec<usize>> = FxHashMap::default();
            for (source, draft) in self.resolver.drafts.iter().enumerate() {
                for (link, target) in
                    draft.need.links.iter().filter_map(|link| Some((link, self.find(link.address())?)))
                {
                    back_links.entry((target, link.kind.clone())).or_default().push(source);
                }
            }
            back_links.values_mut().for_each(Vec::dedup);
            back_links
        })
    }

    /// The need that an ID, or the address of a part, names.
    pub fn find(&self, address: &str) -> Option<usize> {
        self.resolver.position(address).or_else(|| self.resolver.position(address.split_once('.')?.0))
    }

    /// The needs that the option `name` of the need at `position` links to.
    pub fn linked(&self, position: usize, name: &str) -> Result<Vec<usize>, String> {
        Ok(flatten(self.read(position, name)?).iter().filter_map(|link| self.find(link.as_str()?)).collect())
    }

    pub fn variable(&self, position: usize, name: &str) -> Option<Value> {
        match name.strip_prefix("current_need.").or(name.strip_prefix("need.")) {
            Some(own) => self.read(self.position, own).ok(),
            None if name == THIS_DOC => self.read(self.position, "docname").ok(),
            None if name == "build_tags" => Some(self.resolver.reader.project.build_tags.clone().into()),
            None => self.read(position, name).ok(),
        }
    }

    pub fn holds(&self, filter: &str, position: usize) -> Result<bool, String> {
        self.resolver.reader.evaluator.holds(filter, &|name| self.variable(position, name))
    }

    /// Those of `positions` for which the filter holds, if there is one. Only a filter that fails on all is an error.
    pub fn keep(&self, filter: &Value, positions: impl IntoIterator<Item = usize>) -> Result<Vec<usize>, String> {
        let Some(filter) = filter.as_str().filter(|filter| !filter.is_empty()) else {
            return Ok(Vec::from_iter(positions));
        };
        let outcomes: Vec<_> = positions.into_iter().map(|position| (position, self.holds(filter, position))).collect();
        match outcomes.first() {
            Some((_, Err(cause))) if outcomes.iter().all(|(_, outcome)| outcome.is_err()) => Err(cause.clone()),
            _ => Ok(outcomes
                .into_iter()
                .filter(|(_, outcome)| *outcome == Ok(true))
                .map(|(position, _)| position)
                .collect()),
        }
    }

    /// All needs for which the filter holds.
    pub fn select(&self, filter: &Value) -> Result<Rc<[usize]>, String> {
        let key = filter.as_str().unwrap_or_default();
        let all = || self.keep(filter, 0..self.resolver.drafts.len()).map(Rc::from);
        if key.contains("need[") || key.contains("need.") || key.contains("this_doc") {
            all()
        } else {
            self.cached(&self.stage.selections, key, all)
        }
    }

    /// The needs whose `field` shares a value with this need's `equals`.
    pub fn join(&self, field: &str, equals: &str) -> Result<Vec<usize>, String> {
        let words = |position, name| -> Result<Vec<Name>, String> {
            let values = flatten(self.read(position, name)?);
            let items = values.iter().filter_map(Value::as_str).flat_map(|text| setting::split_at(text, &[',']));
            Ok(items.map(Name::from).collect())
        };
        let index = self.cached(&self.stage.indexes, field, || {
            let mut index = LookupIndex::default();
            for position in 0..self.resolver.drafts.len() {
                words(position, field)?.into_iter().for_each(|word| index.entry(word).or_default().push(position));
            }
            Ok(Rc::new(index))
        })?;
        Ok(words(self.position, equals)?.iter().filter_map(|word| index.get(word)).flatten().copied().collect())
    }

    fn cached<T: Clone>(
        &self,
        cache: &RefCell<FxHashMap<String, T>>,
        key: &str,
        make: impl FnOnce() -> Result<T, String>,
    ) -> Result<T, String> {
        if let Some(known) = cache.borrow().get(key) {
            return Ok(known.clone());
        }
        let made = make()?;
        if self.awaited.borrow().is_empty() {
            cache.borrow_mut().insert(key.to_owned(), made.clone());
        }
        Ok(made)
    }

    /// Links to the needs at `positions`.
    pub fn ids(&self, positions: &[usize], include_self: bool) -> Value {
        let others = positions.iter().filter(|position| include_self || **position != self.position);
        others.map(|position| self.resolver.drafts[*position].need.id.as_str()).collect()
    }
}
