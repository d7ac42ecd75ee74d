//! Evaluates a parsed expression with Python's rules, on JSON values.

use std::cell::Cell;
use std::cmp::Ordering;

use serde_json::Value;

use super::{Evaluator, Expression, FilterScope};
use crate::needs::Name;

/// How many elements the comprehensions of one evaluation may visit.
const FUEL: usize = 100_000;

type Evaluated = Result<Value, String>;

pub struct FilterRun<'a> {
    evaluator: &'a Evaluator,
    fuel: Cell<usize>,
}

impl<'a> FilterRun<'a> {
    pub fn new(evaluator: &'a Evaluator) -> Self {
        Self { evaluator, fuel: Cell::new(FUEL) }
    }

    pub fn value(&self, expression: &Expression, scope: FilterScope) -> Evaluated {
        let value = |expression: &Expression| self.value(expression, scope);
        match expression {
            Expression::Literal(literal) => Ok(literal.clone()),
            Expression::Name(name) => scope(name).ok_or_else(|| format!("`{name}` is not known")),
            Expression::List(elements) => elements.iter().map(value).collect(),
            Expression::And(operands) | Expression::Or(operands) => {
                let mut last = Value::Null;
                for operand in operands {
                    last = value(operand)?;
                    if is_true(&last) == matches!(expression, Expression::Or(_)) {
                        break;
                    }
                }
                Ok(last)
            }
            Expression::Operator(operator, operands) => match (*operator, &operands[..]) {
                ("not", [operand]) => Ok((!is_true(&value(operand)?)).into()),
                ("if", [condition, then, otherwise]) => {
                    value(if is_true(&value(condition)?) { then } else { otherwise })
                }
                (_, [owner, start, end]) => slice(&value(owner)?, &value(start)?, &value(end)?),
                (_, [left, right]) => binary(operator, &value(left)?, &value(right)?)
                    .ok_or_else(|| format!("`{operator}` does not apply to these values")),
                _ => Err(format!("`{operator}` lacks an operand")),
            },
            Expression::Call(name, arguments) => {
                self.call(name, &arguments.iter().map(|(_, argument)| value(argument)).collect::<Result<Vec<_>, _>>()?)
            }
            Expression::Comprehension(variable, parts) => self.comprehension(variable, parts, scope),
        }
    }

    fn comprehension(
        &self,
        variable: &str,
        [element, list, condition]: &[Expression; 3],
        scope: FilterScope,
    ) -> Evaluated {
        let mut results = Vec::new();
        for item in elements(&self.value(list, scope)?).ok_or("`for` needs a list")? {
            let cost = 1 + item.as_str().map_or(0, str::len) / 64 + item.as_array().map_or(0, Vec::len);
            self.fuel.set(self.fuel.get().checked_sub(cost).ok_or("it takes too many steps")?);
            let inner = |name: &str| if name == variable { Some(item.clone()) } else { scope(name) };
            if is_true(&self.value(condition, &inner)?) {
                results.push(self.value(element, &inner)?);
            }
        }
        Ok(results.into())
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Evaluated {
        if let ("search", [Value::String(pattern), Value::String(text)]) = (name, arguments) {
            let found = self.evaluator.pattern(pattern)?.is_match(text.as_str());
            return found.map(Value::from).map_err(|_| format!("the pattern `{pattern}` takes too many steps"));
        }
        built_in(name, arguments).ok_or_else(|| format!("`{name}()` is not known, or not for these values"))
    }
}

fn built_in(name: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{Array, Object, String as Text};
    let affixes = |value: &Value| crate::project::sphinx::strings(value).into_iter();
    Some(match (name, arguments) {
        ("len", [value]) => elements(value)?.len().into(),
        ("bool", [value]) => is_true(value).into(),
        ("str", [value]) => text_of(value).into(),
        ("int", [value]) => (float(value)? as i64).into(),
        ("float", [value]) => float(value)?.into(),
        ("any", [value]) => elements(value)?.iter().any(is_true).into(),
        ("all", [value]) => elements(value)?.iter().all(is_true).into(),
        ("list" | "tuple" | ".keys", [value]) => elements(value)?.into(),
        (".startswith", [Text(text), start]) => affixes(start).any(|start| text.starts_with(&start)).into(),
        (".endswith", [Text(text), end]) => affixes(end).any(|end| text.ends_with(&end)).into(),
        (".lower" | ".casefold", [Text(text)]) => text.to_lowercase().into(),
        (".upper", [Text(text)]) => text.to_uppercase().into(),
        (".strip", [Text(text)]) => text.trim().into(),
        (".split", [Text(text)]) => text.split_whitespace().collect(),
        (".split", [Text(text), Text(mark)]) if !mark.is_empty() => text.split(mark.as_str()).collect(),
        (".count", [Text(text), Text(part)]) => text.matches(part.as_str()).count().into(),
        (".count", [Array(items), item]) => items.iter().filter(|each| equal(each, item)).count().into(),
        (".get", [Object(table), Text(key), rest @ ..]) => table.get(key).or(rest.first()).cloned().unwrap_or_default(),
        _ => return None,
    })
}

fn binary(operator: &str, left: &Value, right: &Value) -> Option<Value> {
    use Value::{Array, Object, String as Text};
    Some(match (operator, left, right) {
        ("==" | "is", ..) => equal(left, right).into(),
        ("!=" | "is not", ..) => (!equal(left, right)).into(),
        ("not in", ..) => (binary("in", left, right)? == false).into(),
        ("in", Text(part), Text(text)) => text.contains(part.as_str()).into(),
        ("in", _, Array(items)) => items.iter().any(|item| equal(item, left)).into(),
        ("in", Text(key), Object(table)) => table.contains_key(key).into(),
        ("<", ..) => order(left, right)?.is_lt().into(),
        ("<=", ..) => order(left, right)?.is_le().into(),
        (">", ..) => order(left, right)?.is_gt().into(),
        (">=", ..) => order(left, right)?.is_ge().into(),
        ("[]", Object(table), Text(key)) => table.get(key)?.clone(),
        ("[]", ..) => {
            let (items, index) = (elements(left)?, right.as_i64()?);
            items.get(usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?)?.clone()
        }
        ("+", Text(left), Text(right)) => format!("{left}{right}").into(),
        ("+", Array(left), Array(right)) => left.iter().chain(right).cloned().collect(),
        _ => {
            let (a, b) = (number(left)?, number(right)?);
            let result = match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" if b != 0.0 => return Some((a / b).into()),
                "%" if b != 0.0 => a - b * (a / b).floor(),
                _ => return None,
            };
            if left.is_f64() || right.is_f64() { result.into() } else { (result as i64).into() }
        }
    })
}

fn slice(owner: &Value, start: &Value, end: &Value) -> Evaluated {
    let items = elements(owner).ok_or("only text and lists can be sliced")?;
    let length = items.len() as i64;
    let bound = |bound: &Value, usual| {
        bound.as_i64().map_or(usual, |at| if at < 0 { at + length } else { at }).clamp(0, length) as usize
    };
    let part = items.get(bound(start, 0)..bound(end, length)).unwrap_or_default();
    Ok(if owner.is_string() { part.iter().map(text_of).collect::<String>().into() } else { part.into() })
}

/// The elements of a list, or a single value; nothing for null.
pub fn flatten(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        single => vec![single],
    }
}

/// What `for` would visit.
fn elements(value: &Value) -> Option<Vec<Value>> {
    match value {
        Value::Array(items) => Some(items.clone()),
        Value::String(text) => Some(text.chars().map(|character| character.to_string().into()).collect()),
        Value::Object(table) => Some(table.keys().map(|key| key.as_str().into()).collect()),
        _ => None,
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or(value.as_bool().map(f64::from))
}

/// Python's `float()`.
pub fn float(value: &Value) -> Option<f64> {
    number(value).or_else(|| value.as_str()?.trim().parse().ok())
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ => number(left)?.partial_cmp(&number(right)?),
    }
}

pub fn equal(left: &Value, right: &Value) -> bool {
    left == right || number(left).is_some_and(|left| Some(left) == number(right))
}

pub fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(table) => !table.is_empty(),
        Value::Bool(_) | Value::Number(_) => number(value) != Some(0.0),
    }
}

/// Python's `str()`.
pub fn text_of(value: &Value) -> String {
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The same, with no allocation for a short text.
pub fn name_of(value: &Value) -> Name {
    value.as_str().map_or_else(|| text_of(value).into(), Name::from)
}
