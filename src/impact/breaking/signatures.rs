//! The ways in which a call that fitted one signature does not fit the next.

use std::ops::RangeInclusive;

use super::Breach;
use super::types::Types;
use crate::source::text;
use crate::syntax::language::conventions::Conventions;
use crate::syntax::outline::{Parameter, ParameterKind, Signature, Symbol, SymbolKind};

/// Each way in which the new signature breaks a call.
pub fn breaches(old: &Signature, new: &Signature, conventions: &Conventions, types: &Types) -> Vec<Breach> {
    let mut found = parameters(passed(old), passed(new), types);
    let receiver =
        |signature: &Signature| signature.parameters.first().filter(|first| first.name == "self")?.type_name.clone();
    if let (Some("&self"), Some(after @ ("&mut self" | "self"))) = (receiver(old).as_deref(), receiver(new).as_deref())
    {
        found.push(Breach::ParameterTypeChanged { name: after.to_owned(), is_receiver: true });
    }
    let unit = (!conventions.has_optional_types).then_some("()");
    if let (Some(before), Some(after)) = (old.returns.as_deref().or(unit), new.returns.as_deref().or(unit))
        && !types.includes(before, after)
        && old.is_async == new.is_async
    {
        found.push(Breach::ReturnTypeChanged);
    }
    if old.is_async != new.is_async {
        found.push(Breach::AsyncChanged { is_async: new.is_async });
    }
    found
}

/// The parameters without the receiver.
fn passed(signature: &Signature) -> &[Parameter] {
    let has_receiver =
        signature.parameters.first().is_some_and(|first| matches!(&*first.name, "self" | "cls" | "this"));
    &signature.parameters[usize::from(has_receiver)..]
}

/// The parameters whose default is now another literal. Callers still fit, and get another result.
pub fn changed_defaults(old: &Signature, new: &Signature) -> Vec<Breach> {
    let literal = |parameter: &Parameter| {
        let written = parameter.default.as_deref()?;
        let number = written.trim_end_matches(['u', 'U', 'l', 'L', 'f']).replace(['_', '\''], "").parse::<f64>().ok();
        let is_plain = written.starts_with(['"', '\'']) || matches!(written, "true" | "false" | "True" | "False");
        number.map(|number| number.to_string()).or(is_plain.then(|| written.replace('\'', "\"")))
    };
    let (old, new) = (passed(old), passed(new));
    let changed = |(position, before): (usize, &Parameter)| {
        let after = &new[counterpart(old, position, new)?];
        let [old, new] =
            [before, after].map(|parameter| text::shorten(parameter.default.as_deref().unwrap_or_default(), 40));
        (literal(before)? != literal(after)?).then(|| Breach::DefaultChanged { name: after.name.clone(), old, new })
    };
    old.iter().enumerate().filter_map(changed).collect()
}

fn is_single(parameter: &Parameter) -> bool {
    !matches!(parameter.kind, ParameterKind::Variadic | ParameterKind::VariadicKeyword)
}

fn has_position(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::Positional | ParameterKind::PositionalOrKeyword)
}

/// Two leading underscores mark a parameter that is passed by position only.
fn has_keyword(parameter: &Parameter) -> bool {
    matches!(parameter.kind, ParameterKind::PositionalOrKeyword | ParameterKind::KeywordOnly)
        && !parameter.name.starts_with('_')
}

/// Where the parameter at `position` of `old` is in `new`: by name, else at the same place under a new name.
fn counterpart(old: &[Parameter], position: usize, new: &[Parameter]) -> Option<usize> {
    let parameter = &old[position];
    if !is_single(parameter) {
        return new.iter().position(|other| other.kind == parameter.kind);
    }
    let named = |list: &[Parameter], name: &str| {
        list.iter().position(|other| !name.is_empty() && name != "_" && other.name == name)
    };
    let is_renamed =
        |other: &Parameter| has_position(parameter) && has_position(other) && named(old, &other.name).is_none();
    named(new, &parameter.name).or_else(|| new.get(position).filter(|other| is_renamed(other)).map(|_| position))
}

fn parameters(old: &[Parameter], new: &[Parameter], types: &Types) -> Vec<Breach> {
    let pairs: Vec<Option<usize>> = (0..old.len()).map(|position| counterpart(old, position, new)).collect();
    let name = |parameter: &Parameter| {
        text::shorten(
            if parameter.name.is_empty() { parameter.type_name.as_deref().unwrap_or("...") } else { &parameter.name },
            40,
        )
    };
    let takes = |kind| new.iter().any(|parameter| parameter.kind == kind);
    let mut found = Vec::new();
    for (_, added) in
        new.iter().enumerate().filter(|(position, added)| !added.is_optional && !pairs.contains(&Some(*position)))
    {
        found.push(Breach::ParameterAdded(name(added)));
    }
    for (removed, _) in old.iter().zip(&pairs).filter(|(_, pair)| pair.is_none()) {
        let is_absorbed = is_single(removed)
            && (!has_position(removed) || takes(ParameterKind::Variadic))
            && (!has_keyword(removed) || takes(ParameterKind::VariadicKeyword));
        if !is_absorbed {
            found.push(Breach::ParameterRemoved(name(removed)));
        }
    }
    let kept = || pairs.iter().enumerate().filter_map(|(from, to)| Some((from, (*to)?)));
    let moved = kept().find(|&(from, to)| from != to && has_position(&old[from]) && has_position(&new[to]));
    if let Some((from, _)) = moved.filter(|_| found.is_empty()) {
        found.push(Breach::ParametersReordered { from, takes_keywords: old.iter().any(has_keyword) });
    }
    found.extend(kept().filter_map(|(from, to)| parameter(&old[from], &new[to], &name(&old[from]), types)));
    found
}

fn parameter(old: &Parameter, new: &Parameter, name: &str, types: &Types) -> Option<Breach> {
    let narrowed =
        old.type_name.as_ref().zip(new.type_name.as_ref()).filter(|(before, after)| !types.includes(after, before));
    Some(if old.is_optional && !new.is_optional {
        Breach::ParameterRequired(name.to_owned())
    } else if has_keyword(old) && has_keyword(new) && old.name != new.name {
        Breach::ParameterRenamed { old: name.to_owned(), new: new.name.clone() }
    } else if has_position(old) && !has_position(new) || has_keyword(old) && !has_keyword(new) {
        Breach::ParameterKindChanged { name: name.to_owned(), is_positional: has_position(new) }
    } else {
        narrowed.map(|_| Breach::ParameterTypeChanged { name: name.to_owned(), is_receiver: false })?
    })
}

/// What a plain alias stands for, or the type of a constant's literal.
pub fn implied_type(symbol: &Symbol) -> Option<&str> {
    let value = symbol.value.as_deref()?;
    match symbol.kind {
        SymbolKind::Type => Some(value).filter(|value| !value.contains(['{', '?', '<', '('])),
        SymbolKind::Constant if value.starts_with(['"', '\'']) => Some("string"),
        SymbolKind::Constant if value.parse::<f64>().is_ok() => Some("number"),
        _ => None,
    }
}

/// How many arguments a call may have.
pub fn arguments(signature: &Signature) -> RangeInclusive<usize> {
    let parameters = passed(signature);
    let most = if parameters.iter().all(is_single) { parameters.len() } else { usize::MAX };
    parameters.iter().filter(|parameter| !parameter.is_optional).count()..=most
}

/// A declaration in one notation for all languages: `open(key: Key, tries = 3) -> bool`.
pub fn describe(symbol: &Symbol) -> String {
    let typed = |name: &str, type_name: &Option<String>| match type_name {
        Some(type_name) if name.is_empty() || name == "self" => type_name.clone(),
        Some(type_name) => format!("{name}: {type_name}"),
        None => name.to_owned(),
    };
    let Some(signature) = &symbol.signature else {
        return text::shorten(
            &typed(&symbol.name, &symbol.type_name.clone().or(implied_type(symbol).map(str::to_owned))),
            400,
        );
    };
    let mut written = Vec::new();
    for (position, parameter) in signature.parameters.iter().enumerate() {
        let follows_position = position == 0 || has_position(&signature.parameters[position - 1]);
        written.extend((parameter.kind == ParameterKind::KeywordOnly && follows_position).then(|| "*".to_owned()));
        let name = match parameter.kind {
            ParameterKind::Variadic => format!("*{}", parameter.name),
            ParameterKind::VariadicKeyword => format!("**{}", parameter.name),
            _ if parameter.is_optional && parameter.default.is_none() => format!("{}?", parameter.name),
            _ => parameter.name.clone(),
        };
        written.push(
            typed(&name, &parameter.type_name)
                + &parameter.default.as_ref().map_or(String::new(), |value| format!(" = {value}")),
        );
    }
    let returns = signature.returns.as_ref().map_or(String::new(), |type_name| format!(" -> {type_name}"));
    text::shorten(
        &text::collapse(&format!(
            "{}{}({}){returns}",
            if signature.is_async { "async " } else { "" },
            symbol.name,
            written.join(", ")
        )),
        400,
    )
}
