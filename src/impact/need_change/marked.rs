//! Verdicts on the code that markers tie to the target and to the flagged needs.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Closeness, Context, weight};
use super::property::{Property, PropertyFit};
use super::quote::Written;
use super::{Action, Assessment, CodeItem, NeedChangeKind, Quote, Reason, Rule, ValueChange, Verdict};
use crate::code::markers::{CodeLine, Covered, Marker};
use crate::source::Evidence;
use crate::syntax::holding::tells_history;
use crate::syntax::value;
use crate::syntax::value::{Quantity, ValueForm};

/// Generated and minified lines are not where a person keeps a limit.
const LONGEST_LINE: usize = 2000;

impl<'a> Assessment<'a> {
    /// The IDs whose marked code is at stake, each with the rule that flagged its need; none for the target.
    pub fn ids_for_code(&self) -> FxHashMap<&'a str, Option<Rule>> {
        // Correcting a link to a new ID is nothing that the linker's code would notice.
        let is_rename = self.subject.change.renamed_to.is_some();
        // A review spreads only to code that holds a value.
        let has_values = !self.subject.change.values.is_empty();
        let spreads = |verdict: &Verdict| verdict.action() == Action::MustUpdate || has_values && verdict.is_flagged();
        let flagged = self
            .needs
            .iter()
            .filter(|item| !is_rename && spreads(&item.verdict))
            .map(|item| (item.need.id.as_str(), Some(item.verdict.rule)));
        let target = if is_rename { self.subject.before } else { self.subject.need };
        flagged.chain([(target.id.as_str(), None)]).collect()
    }

    /// Judges the code under the markers for [`Self::ids_for_code`].
    pub fn add_code(&mut self, marked: impl IntoIterator<Item = (&'a Marker, Arc<Covered>)>) {
        let rules = self.ids_for_code();
        for (marker, covered) in marked {
            if let Some(rule) = rules.get(marker.id.as_str()) {
                let verdict = self.judge(marker, &covered, *rule);
                // A review does not spread to the code of the need under review, unless that code holds the value.
                // In a whole file, that has to be the value of the same property.
                let holds_value =
                    verdict.rule < if covered.scope.is_narrow() { Rule::MarkedCode } else { Rule::SameValueElsewhere };
                if holds_value || rule.is_none_or(|rule| rule.action() == Action::MustUpdate || rule == Rule::NewValue)
                {
                    self.code.push(CodeItem { verdict, marker, covered });
                }
            }
        }
        // A place has one row however many markers cover it: that of its worst verdict, and of the target if it can.
        let target = &self.subject.need.id;
        self.code.sort_by_key(|item| (item.verdict.rule, item.covered.scope.text.len(), item.marker.id != *target));
        let (mut scopes, mut lines) = (FxHashSet::default(), FxHashSet::default());
        self.code.retain(|CodeItem { marker, covered, verdict }| {
            let is_new_line = |quote: &&Quote| lines.insert((quote.evidence.file.clone(), quote.evidence.line));
            let says_more = verdict.quotes.iter().filter(is_new_line).count() > 0 || verdict.quotes.is_empty();
            scopes.insert((
                marker.file.clone(),
                covered.scope.text.first().map(|line| line.number),
                covered.scope.text.len(),
            )) && says_more
        });
        self.code.sort_by(|a, b| (a.verdict.action(), a.marker).cmp(&(b.verdict.action(), b.marker)));
    }

    fn judge(&self, marker: &Marker, covered: &Covered, need_rule: Option<Rule>) -> Verdict {
        let quote = |line: &CodeLine, span: Range<usize>| {
            Quote::line(Evidence::new(&marker.file, line.number, &line.text), &line.text[span])
        };
        let marker_line =
            || covered.context.iter().filter(|line| line.number == marker.line).map(|line| quote(line, 0..0)).collect();
        let change = &self.subject.change;
        if need_rule.is_none() && change.kind == Some(NeedChangeKind::Removal) {
            let reason = Reason::MarksRemoved { id: marker.id.clone(), renamed_to: change.renamed_to.clone() };
            return Verdict::new(Rule::CodeMarksRemoved, reason, marker_line());
        }
        // Code under a need that holds the value about something else has to prove more.
        let relation = match need_rule {
            None | Some(Rule::OldValue | Rule::NewValue) => Closeness::Refines,
            Some(Rule::SameValueElsewhere | Rule::SameProperty) => Closeness::Far,
            Some(_) => Closeness::Depends,
        };
        let verdicts = change.values.iter().zip(&self.properties).filter_map(|(change, property)| {
            let found = stated_in(covered, change, property, relation);
            let same: Vec<Quote> = Quote::merged(
                found
                    .iter()
                    .filter(|found| found.0.is_same)
                    .map(|(_, line, span, written)| quote(line, span.clone()).with_edit(written, change)),
            );
            let (old, (fit, line, span, _)) = (change.old.text.clone(), found.first()?);
            Some(if same.is_empty() {
                let reason = Reason::CodeOtherProperty { old, doubt: fit.doubt() };
                Verdict::new(Rule::SameValueElsewhere, reason, vec![quote(line, span.clone())])
            } else if change.is_dropped {
                Verdict::new(Rule::DroppedValue, Reason::CodeDroppedValue { old }, same)
            } else {
                Verdict::new(Rule::CodeOldValue, Reason::CodeOldValue { old }, same)
            })
        });
        verdicts.min_by_key(|verdict| verdict.rule).unwrap_or_else(|| {
            Verdict::new(
                Rule::MarkedCode,
                Reason::Marked { id: marker.id.clone(), need: need_rule.map(Rule::action) },
                marker_line(),
            )
        })
    }
}

/// The lines of the scope, and of the constants that it uses, that hold the old value.
fn stated_in<'c>(
    covered: &'c Covered,
    change: &ValueChange,
    property: &Property,
    relation: Closeness,
) -> Vec<(PropertyFit, &'c CodeLine, Range<usize>, Written)> {
    let scope = &covered.scope;
    let symbol = scope.symbol.as_deref().unwrap_or_default();
    let stretches = [(symbol, &scope.text)]
        .into_iter()
        .chain(scope.constants.iter().map(|constant| (constant.name.as_str(), &constant.text)));
    let mut found = Vec::new();
    for (name, lines) in stretches {
        for (position, line) in lines.iter().enumerate().filter(|(_, line)| line.text.len() <= LONGEST_LINE) {
            let previous = lines[..position]
                .last()
                .map(|line| line.text.as_str())
                .filter(|text| text.trim_end().ends_with(['=', '(', '\\']));
            let outer = previous.unwrap_or(if line.text.trim_start().starts_with("return") { name } else { "" });
            let literals = value::literals(&line.text, outer);
            let current = matches(&line.text, &literals, change)
                .into_iter()
                .filter(|(span, _)| !tells_history(&line.text[..span.start]));
            let fits = current.filter_map(|(span, is_certain)| {
                let mut context = Context::in_code(&line.text, &span, &literals, change.old.as_quantity());
                context.add(name, weight::TITLE);
                let fit = property.fit_in_code(&context, relation, is_certain);
                let literal =
                    literals.iter().find(|literal| literal.span == span).filter(|_| change.old.as_quantity().is_some());
                let is_negative =
                    line.text[..span.start].ends_with('-') && literal.is_some_and(|literal| literal.number < 0.0);
                let is_code = !["//", "/*", "# ", "* "].iter().any(|sign| line.text[..span.start].contains(sign));
                let written =
                    Written::at(&line.text, &(span.start - usize::from(is_negative)..span.end), literal, is_code);
                (is_certain || fit.is_same).then_some((fit, line, span, written))
            });
            found.extend(fits);
        }
    }
    found
}

/// Where `line` may hold the old value, and whether that is certain: a number with no unit could be anything.
fn matches(line: &str, literals: &[Quantity], change: &ValueChange) -> Vec<(Range<usize>, bool)> {
    match &change.old.form {
        ValueForm::Name(pattern) => {
            let newer = change.new.iter().flat_map(|new| new.spans_in_code(line)).collect::<Vec<_>>();
            let is_part_of_new =
                |span: &Range<usize>| newer.iter().any(|new| new.start <= span.start && span.end <= new.end);
            let in_prose = pattern.find_in_prose(line);
            pattern
                .find_in_code(line)
                .into_iter()
                .filter(|span| !is_part_of_new(span))
                .map(|span| (span.clone(), change.old.is_distinctive() || in_prose.contains(&span)))
                .collect()
        }
        ValueForm::Quantity(old) => {
            let is_certain = |literal: &Quantity| literal.states(old) && (old.has_unit() || old.is_distinctive());
            let could_be = |literal: &&Quantity| {
                // The `1` of `count - 1` is arithmetic, not a limit.
                let before = &line[..literal.span.start];
                let is_operand =
                    ["+ ", "- ", "/ ", "% ", "<< ", ">> ", "+= ", "-= "].iter().any(|sign| before.ends_with(sign));
                is_certain(literal) || (!is_operand && (literal.equals(old) || old.could_be_written_as(literal)))
            };
            literals.iter().filter(could_be).map(|literal| (literal.span.clone(), is_certain(literal))).collect()
        }
    }
}
