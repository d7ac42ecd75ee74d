//! `needextend`.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use super::NeedResolver;
use crate::needs::read::sphinx::filter;
use crate::needs::read::sphinx::filter::{Expression, Sieve, Sifted, THIS_DOC};
use crate::needs::read::sphinx::page::Extend;
use crate::needs::read::sphinx::problem::Problem;
use crate::needs::read::sphinx::setting::Setting;
use crate::project::sphinx::schema::Scalar;
use crate::source::GapKind;

/// The positions of the needs of each document; external needs have none.
type Documents<'a> = BTreeMap<Option<&'a str>, Vec<usize>>;

/// Trying this many filters on every need is as quick as indexing the needs.
const FEW_EXTENDS: usize = 8;

impl NeedResolver<'_> {
    pub(super) fn extend(&mut self, mut extends: Vec<Extend>) {
        if extends.is_empty() {
            return;
        }
        extends.sort_by_key(|extend| extend.priority);
        let mut documents = Documents::new();
        for (position, draft) in self.drafts.iter().enumerate() {
            documents
                .entry(draft.need.docname.as_deref().filter(|_| !draft.need.is_external))
                .or_default()
                .push(position);
        }
        let sieve = (extends.len() > FEW_EXTENDS).then(Sieve::default);
        // Filters see the needs as written.
        let targets: Vec<_> =
            extends.par_iter().map(|extend| self.targets(extend, &documents, sieve.as_ref())).collect();
        for (extend, (positions, problem)) in extends.iter().zip(targets) {
            self.problems.extend(problem);
            for (key, text) in &extend.changes {
                let faults: Vec<String> =
                    positions.iter().filter_map(|position| self.change(*position, key, text).err()).collect();
                if let Some(fault) = faults.first() {
                    let message =
                        format!("Sphinx ignores `:{key}:` of this needextend, as it {fault}; correct or remove it");
                    self.problems.push(Problem::at(&extend.place, GapKind::IgnoredExtend, message));
                }
            }
        }
    }

    fn targets(&self, extend: &Extend, documents: &Documents, sieve: Option<&Sieve>) -> (Vec<usize>, Option<Problem>) {
        let argument = extend.argument.as_str();
        let between = |open: char, close: char| argument.strip_prefix(open)?.strip_suffix(close);
        let (text, is_id) = match (between('<', '>'), between('"', '"')) {
            (Some(id), _) => (id, true),
            (_, Some(filter)) => (filter, false),
            _ => (argument, !argument.contains(char::is_whitespace)),
        };
        if is_id {
            let message = "this needextend names no known need; correct the ID, or put a filter in double quotes";
            let position = self.position(text);
            return (
                position.into_iter().collect(),
                position.is_none().then(|| Problem::at(&extend.place, GapKind::IgnoredExtend, message)),
            );
        }
        let (positions, fault) = match self.reader.evaluator.parse(text) {
            Ok(filter) => self.matching(&filter, &extend.docname, documents, sieve),
            Err(fault) => (Vec::new(), Some(fault)),
        };
        (positions, fault.map(|fault| Problem::filter(&extend.place, text, &fault)))
    }

    /// Conditions on the document alone are tested once for each document, so that the work stays linear.
    fn matching(
        &self,
        filter: &Expression,
        docname: &str,
        documents: &Documents,
        sieve: Option<&Sieve>,
    ) -> (Vec<usize>, Option<String>) {
        let mut fault = None;
        let mut holds = |condition: &Expression, position: usize| {
            let scope =
                |name: &str| if name == THIS_DOC { Some(docname.into()) } else { self.variable(position, name) };
            let value = self.reader.evaluator.value(condition, &scope);
            filter::is_true(&value.map_err(|cause| fault = fault.take().or(Some(cause))).unwrap_or_default())
        };
        let conditions = filter.conjuncts();
        let needs = Sifted {
            count: self.drafts.len(),
            value: &|position, name| self.variable(position, name),
            evaluator: &self.reader.evaluator,
        };
        let sieve = sieve.filter(|_| needs.count > 0 && !conditions.contains(&&Expression::this_doc()));
        if let Some(mut found) = sieve.and_then(|sieve| sieve.candidates(filter, &needs)) {
            found.retain(|position| holds(filter, *position));
            return (found, fault);
        }
        let candidates: Vec<&Vec<usize>> = match conditions.contains(&&Expression::this_doc()) {
            true => documents.get(&Some(docname)).into_iter().collect(),
            false => documents.values().collect(),
        };
        let (on_document, on_need): (Vec<_>, Vec<_>) =
            conditions.into_iter().partition(|each| each.reads_only(&["docname", THIS_DOC]));
        let mut found = Vec::new();
        for positions in candidates {
            // An earlier condition may guard against a missing document, so external needs get the filter whole.
            if self.drafts[positions[0]].need.is_external {
                found.extend(positions.iter().filter(|position| holds(filter, **position)));
            } else if on_document.iter().all(|condition| holds(condition, positions[0])) {
                found.extend(
                    positions.iter().filter(|position| on_need.iter().all(|condition| holds(condition, **position))),
                );
            }
        }
        (found, fault)
    }

    fn change(&mut self, position: usize, key: &str, text: &str) -> Result<(), String> {
        let name = key.strip_prefix(['+', '-']).unwrap_or(key);
        let rule = self.rule(position, name).ok_or("is no option of the need")?;
        if matches!(name, "title" | "id" | "type" | "content") || !rule.derive.is_null() {
            return Err("cannot be extended".to_owned());
        }
        let draft = &mut self.drafts[position];
        match key.as_bytes().first() {
            Some(b'-') => draft.replace(&rule, Setting::Literal(Value::Null)),
            Some(b'+') if !rule.is_list && rule.scalar != Scalar::Text => {
                return Err("is neither text nor a list".to_owned());
            }
            Some(b'+') => draft.append(&rule, Setting::from_text(&rule, text)?),
            _ => draft.replace(&rule, Setting::from_text(&rule, text)?),
        }
        Ok(())
    }
}
