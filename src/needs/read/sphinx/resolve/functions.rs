//! The dynamic functions that sphinx-needs brings, and its `derive` rules.

use std::collections::BTreeSet;

use serde_json::Value;

use super::compute::{ComputeStep, Computed};
use crate::needs::read::sphinx::filter::{Expression, equal, flatten, float, is_true, text_of};
use crate::project::sphinx::strings;

/// Each function's parameters, in order.
const SIGNATURES: [(&str, &[&str]); 7] = [
    ("echo", &["text"]),
    ("copy", &["option", "need_id", "lower", "upper", "filter"]),
    ("calc_sum", &["option", "filter", "links_only"]),
    ("check_linked_values", &["result", "search_option", "search_value", "filter_string", "one_hit"]),
    ("links_from_content", &["need_id", "filter"]),
    ("links_from_filter", &["filter", "include_self", "include_parts"]),
    ("links_from_match", &["field", "equals", "include_self", "filter"]),
];

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl ComputeStep<'_> {
    pub fn call(&self, call: &Expression) -> Computed {
        let Expression::Call(name, given) = call else { return Err("`[[...]]` holds no function call".to_owned()) };
        let signature = SIGNATURES.iter().find(|(known, _)| known == name);
        let (_, parameters) = signature
            .ok_or_else(|| format!("`{name}()` is not a function of sphinx-needs, and only Python can run it"))?;
        let mut arguments = Value::Object(Default::default());
        for (index, (keyword, argument)) in given.iter().enumerate() {
            let value = self.resolver.reader.evaluator.value(argument, &|name| self.variable(self.position, name))?;
            arguments[keyword.as_deref().or(parameters.get(index).copied()).unwrap_or_default()] = value;
        }
        let (filter, include_self) = (&arguments["filter"], is_true(&arguments["include_self"]));
        match name.as_str() {
            "copy" => self.copy(&arguments),
            "calc_sum" if is_true(&arguments["links_only"]) => {
                self.sum(&self.keep(filter, self.linked(self.position, "links")?)?, text(&arguments["option"]))
            }
            "calc_sum" => self.sum(&self.select(filter)?, text(&arguments["option"])),
            "check_linked_values" => self.check_linked(&arguments),
            "links_from_content" => self.content_links(&arguments["need_id"], filter),
            "links_from_filter" if is_true(&arguments["include_parts"]) => {
                Err("filters are not run on parts".to_owned())
            }
            "links_from_filter" => Ok(self.ids(&self.select(filter)?, include_self)),
            "links_from_match" => Ok(self.ids(
                &self.keep(filter, self.join(text(&arguments["field"]), text(&arguments["equals"]))?)?,
                include_self,
            )),
            _ => Ok(arguments["text"].take()),
        }
    }

    /// The need that `id` names; this one if it is empty.
    fn named(&self, id: &Value) -> Result<usize, String> {
        if text(id).is_empty() {
            Ok(self.position)
        } else {
            self.find(text(id)).ok_or_else(|| format!("there is no need `{}`", text(id)))
        }
    }

    fn lowest_id(&self, positions: impl Iterator<Item = usize>) -> Option<usize> {
        positions.min_by_key(|position| &self.resolver.drafts[*position].need.id)
    }

    fn copy(&self, arguments: &Value) -> Computed {
        let chosen = if is_true(&arguments["filter"]) {
            self.lowest_id(self.select(&arguments["filter"])?.iter().copied())
        } else {
            None
        };
        let (source, option) =
            (chosen.map_or_else(|| self.named(&arguments["need_id"]), Ok)?, text(&arguments["option"]));
        let value = self.read(source, option)?;
        self.copied.replace(Some((source, option.into())));
        let change_case = match (is_true(&arguments["lower"]), is_true(&arguments["upper"])) {
            (true, _) => str::to_lowercase,
            (_, true) => str::to_uppercase,
            _ => return Ok(value),
        };
        let changed = |item: &Value| Value::from(change_case(&text_of(item)));
        Ok(value.as_array().map_or_else(|| changed(&value), |items| items.iter().map(changed).collect()))
    }

    fn values(&self, positions: &[usize], name: &str) -> Result<Vec<Value>, String> {
        positions.iter().map(|position| self.read(*position, name)).collect()
    }

    fn sum(&self, positions: &[usize], name: &str) -> Computed {
        Ok(self.values(positions, name)?.iter().filter_map(float).fold(0.0, |sum, number| sum + number).into())
    }

    fn check_linked(&self, arguments: &Value) -> Computed {
        let wanted = flatten(arguments["search_value"].clone());
        let targets = self.keep(&arguments["filter_string"], self.linked(self.position, "links")?)?;
        let all_match = self
            .values(&targets, text(&arguments["search_option"]))?
            .iter()
            .all(|value| wanted.iter().any(|each| equal(each, value)));
        // With `one_hit`, sphinx-needs gives the result even where nothing matches.
        Ok(if all_match || is_true(&arguments["one_hit"]) { arguments["result"].clone() } else { Value::Null })
    }

    fn content_links(&self, id: &Value, filter: &Value) -> Computed {
        let mentions = &self.resolver.drafts[self.named(id)?].mentions;
        let kept = self.keep(filter, mentions.iter().filter_map(|address| self.find(address)))?;
        let is_kept =
            |address: &&str| !is_true(filter) || self.find(address).is_some_and(|position| kept.contains(&position));
        Ok(mentions.iter().map(|address| address.as_str()).filter(is_kept).collect())
    }

    pub fn derive(&self) -> Computed {
        let rule = &self.rule.derive;
        let (field, filter, include_self) = (text(&rule["field"]), &rule["where"], rule["include_self"] == true);
        let sources = || self.keep(filter, self.reached(rule)?);
        let set_values =
            || Ok::<_, String>(self.values(&sources()?, field)?.into_iter().filter(|value| !value.is_null()));
        match text(&rule["kind"]) {
            "union" => self.union(&strings(&rule["fields"])),
            "content_links" => self.content_links(&rule["from"], filter),
            "links" if rule["include_parts"] == true => Err("filters are not run on parts".to_owned()),
            "links" if rule["join"].is_null() => Ok(self.ids(&self.select(filter)?, include_self)),
            "links" => Ok(self.ids(&sources()?, include_self)),
            "copy" if rule["over"].is_null() && rule["join"].is_null() => self.read(self.named(&rule["from"])?, field),
            "copy" if rule["select"] == "list" => Ok(set_values()?.flat_map(flatten).collect()),
            "copy" => {
                let is_set = |position: &usize| self.read(*position, field).is_ok_and(|value| !value.is_null());
                self.lowest_id(sources()?.into_iter().filter(is_set))
                    .map_or(Ok(Value::Null), |first| self.read(first, field))
            }
            "collect" => {
                let mut seen = BTreeSet::new();
                Ok(set_values()?.flat_map(flatten).filter(|value| seen.insert(value.to_string())).collect())
            }
            "sum" => self.sum(&sources()?, field),
            "count" => Ok(if field.is_empty() { sources()?.len() } else { set_values()?.count() }.into()),
            kind @ ("any" | "all") => {
                let sources = sources()?;
                let hits = self
                    .keep(if field.is_empty() { &rule["test"] } else { &rule["field"] }, sources.iter().copied())?
                    .len();
                Ok(if kind == "any" { hits > 0 } else { hits == sources.len() }.into())
            }
            kind @ ("min" | "max") => Ok(self.extreme(set_values()?, field, if kind == "min" { 1.0 } else { -1.0 })),
            kind => Err(format!("the rule `{kind}` is not evaluated")),
        }
    }

    /// The needs that a rule's `join` or `over` leads to.
    fn reached(&self, rule: &Value) -> Result<Vec<usize>, String> {
        let (over, join, include_self) = (text(&rule["over"]), &rule["join"], rule["include_self"] == true);
        if !join.is_null() {
            let matched = self.join(text(&join["field"]), text(&join["equals"]))?;
            return Ok(matched.into_iter().filter(|position| include_self || *position != self.position).collect());
        }
        let mut reached = self.linked(self.position, over)?;
        if rule["transitive"] == true {
            let (mut seen, mut pending) = (BTreeSet::from([self.position]), std::mem::take(&mut reached));
            while let Some(next) = pending.pop() {
                if seen.insert(next) {
                    reached.push(next);
                    pending.extend(self.linked(next, over)?);
                }
            }
        }
        reached.extend(include_self.then_some(self.position));
        Ok(reached)
    }

    fn union(&self, names: &[String]) -> Computed {
        // Read, so that those which are computed come first; the links themselves keep their conditions.
        names.iter().try_for_each(|name| self.read(self.position, name).map(drop))?;
        let links = self.resolver.drafts[self.position].need.links.iter();
        Ok(links.filter(|link| names.iter().any(|name| link.kind == *name)).map(|link| link.written.as_str()).collect())
    }

    /// Text is ordered by the `enum` of its field.
    fn extreme(&self, values: impl Iterator<Item = Value>, field: &str, sign: f64) -> Value {
        let choices = self.resolver.reader.project.schema.all.get(field).map_or(&[][..], |rule| &rule.choices);
        let rank =
            |value: &Value| value.as_f64().or_else(|| Some(choices.iter().position(|choice| choice == value)? as f64));
        let ranked = values.filter_map(|value| Some((rank(&value)? * sign, value)));
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value)| value).unwrap_or_default()
    }
}
