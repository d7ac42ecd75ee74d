//! The one evaluator for the Python expressions of sphinx-needs: filters, conditions and function arguments.
//!
//! They are a subset of Python: literals, names, `and`, `or`, `not`, comparisons, `in`, `is`, arithmetic, `x if c else
//! y`, indexes, slices, comprehensions with one `for`; `len`, `any`, `all`, `bool`, `str`, `int`, `float`, `list`,
//! `search`, `c.this_doc()`, `current_need`, `var`; and the methods `startswith`, `endswith`, `lower`, `upper`,
//! `strip`, `split`, `count`, `get` and `keys`. They run on needs, not parts.

mod evaluate;
mod parse;
mod sieve;

use std::sync::{Arc, PoisonError, RwLock};

pub use evaluate::{equal, flatten, float, is_true, name_of, text_of};
use fancy_regex::Regex;
pub use parse::Expression;
use rustc_hash::FxHashMap;
use serde_json::Value;
pub use sieve::{Sieve, Sifted};

/// Gives the value of each name. `c.this_doc()` asks for [`THIS_DOC`], and `current_need["x"]` for `current_need.x`.
pub type FilterScope<'a> = &'a dyn Fn(&str) -> Option<Value>;
/// The name of the document in which the filter is written.
pub const THIS_DOC: &str = "c.docname";

/// Evaluates expressions, parsing each text and each regular expression once. Errors say what is wrong.
#[derive(Default)]
pub struct Evaluator {
    expressions: Cache<Expression>,
    patterns: Cache<Regex>,
}

type Cache<T> = RwLock<FxHashMap<String, Result<Arc<T>, String>>>;

impl Evaluator {
    pub fn parse(&self, text: &str) -> Result<Arc<Expression>, String> {
        cached(&self.expressions, text, parse::parse)
    }

    /// A Python regular expression.
    pub fn pattern(&self, text: &str) -> Result<Arc<Regex>, String> {
        let compile = |text: &str| {
            Regex::new(&text.replace("\\Z", "\\z")).map_err(|_| format!("the pattern `{text}` cannot be used"))
        };
        cached(&self.patterns, text, compile)
    }

    pub fn holds(&self, text: &str, scope: FilterScope) -> Result<bool, String> {
        Ok(is_true(&self.value(&*self.parse(text)?, scope)?))
    }

    pub fn value(&self, expression: &Expression, scope: FilterScope) -> Result<Value, String> {
        evaluate::FilterRun::new(self).value(expression, scope)
    }
}

fn cached<T>(cache: &Cache<T>, text: &str, make: impl FnOnce(&str) -> Result<T, String>) -> Result<Arc<T>, String> {
    if let Some(known) = cache.read().unwrap_or_else(PoisonError::into_inner).get(text) {
        return known.clone();
    }
    let made = make(text).map(Arc::new);
    cache.write().unwrap_or_else(PoisonError::into_inner).insert(text.to_owned(), made.clone());
    made
}
