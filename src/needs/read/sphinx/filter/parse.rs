//! Parses the subset of Python expressions that filters use.

use serde_json::Value;

use super::THIS_DOC;
use crate::project::sphinx::python::unescape;

const DEEPEST: usize = 60;
const COMPARISONS: [&str; 10] = ["==", "!=", "<=", ">=", "<", ">", "in", "not in", "is not", "is"];

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Literal(Value),
    Name(String),
    List(Vec<Expression>),
    And(Vec<Expression>),
    Or(Vec<Expression>),
    /// An operator, `if` or `[]`, with its operands.
    Operator(&'static str, Vec<Expression>),
    /// A function, or with a leading dot a method of its first argument. Keyword arguments have a name.
    Call(String, Vec<(Option<String>, Expression)>),
    /// `element for variable in list if condition`, in that order.
    Comprehension(String, Box<[Expression; 3]>),
}

use Expression::{And, Call, Comprehension, List, Literal, Name, Operator, Or};

impl Expression {
    /// The conditions that must all hold.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            And(all) => all.iter().flat_map(Self::conjuncts).collect(),
            single => vec![single],
        }
    }

    pub fn this_doc() -> Self {
        Operator("==", vec![Name("docname".into()), Name(THIS_DOC.into())])
    }

    /// Whether every name in it is one of `names`.
    pub fn reads_only(&self, names: &[&str]) -> bool {
        match self {
            Literal(_) => true,
            Name(name) => names.contains(&name.as_str()),
            List(all) | And(all) | Or(all) | Operator(_, all) => all.iter().all(|each| each.reads_only(names)),
            Call(_, arguments) => arguments.iter().all(|(_, each)| each.reads_only(names)),
            Comprehension(..) => false,
        }
    }
}

type ParsedExpression = Result<Expression, String>;

pub fn parse(text: &str) -> ParsedExpression {
    let mut parser = Parser { rest: text.trim(), depth: 0, brackets: 0 };
    let expression = parser.expression()?;
    if parser.rest.is_empty() { Ok(expression) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    /// Python lets a line break pass only inside brackets.
    brackets: usize,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    fn unexpected(&self) -> String {
        match self.rest.split_whitespace().next() {
            _ if self.rest.starts_with('\n') => "it has a line break outside brackets".to_owned(),
            Some(token) => format!("`{}` is not understood", crate::source::text::shorten(token, 20)),
            None => "it ends too early".to_owned(),
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(length);
        self.rest = if self.brackets > 0 { rest.trim_start() } else { rest.trim_start_matches([' ', '\t']) };
        token
    }

    /// Takes `token`, which may be two words, if it comes next.
    fn eat(&mut self, token: &str) -> bool {
        let before = self.rest;
        let matched = token.split(' ').all(|word| {
            let rest =
                self.rest.strip_prefix(word).filter(|rest| !(word.ends_with(is_word) && rest.starts_with(is_word)));
            rest.is_some() && !self.advance(word.len()).is_empty()
        });
        if !matched {
            self.rest = before;
        }
        matched
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn one_of(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    fn word(&mut self) -> Result<&'a str, String> {
        match self.rest.find(|character| !is_word(character)).unwrap_or(self.rest.len()) {
            0 => Err(self.unexpected()),
            length => Ok(self.advance(length)),
        }
    }

    fn descend(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST { Err(format!("it is nested more than {DEEPEST} levels deep")) } else { Ok(()) }
    }

    fn expression(&mut self) -> ParsedExpression {
        self.descend()?;
        let mut value = self.disjunction()?;
        if self.eat("if") {
            let condition = self.disjunction()?;
            self.expect("else")?;
            value = Operator("if", vec![condition, value, self.expression()?]);
        }
        self.depth -= 1;
        Ok(value)
    }

    fn disjunction(&mut self) -> ParsedExpression {
        self.series("or", Or, |parser| parser.series("and", And, Self::negation))
    }

    fn series(
        &mut self,
        word: &str,
        join: fn(Vec<Expression>) -> Expression,
        operand: fn(&mut Self) -> ParsedExpression,
    ) -> ParsedExpression {
        let mut operands = Vec::new();
        while operands.is_empty() || self.eat(word) {
            let depth = self.depth;
            operands.push(operand(self)?);
            self.depth = depth;
        }
        Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
    }

    fn negation(&mut self) -> ParsedExpression {
        if self.eat("not") {
            self.descend()?;
            return Ok(Operator("not", vec![self.negation()?]));
        }
        let (mut left, mut chain) = (self.sum()?, None);
        while let Some(operator) = self.one_of(&COMPARISONS) {
            // The middle of `a < b < c` is copied, so it may not hold another such chain.
            if chain.is_some() && !matches!(left, Name(_) | Literal(_)) && self.depth > 3 {
                return Err("it chains comparisons too deeply".to_owned());
            }
            self.descend()?;
            let right = self.sum()?;
            let link = Operator(operator, vec![std::mem::replace(&mut left, right.clone()), right]);
            chain = Some(match chain {
                Some(earlier) => And(vec![earlier, link]),
                None => link,
            });
        }
        Ok(chain.unwrap_or(left))
    }

    fn sum(&mut self) -> ParsedExpression {
        self.binary(&["+", "-"], |parser| parser.binary(&["*", "/", "%"], Self::postfix))
    }

    fn binary(&mut self, operators: &[&'static str], operand: fn(&mut Self) -> ParsedExpression) -> ParsedExpression {
        let mut left = operand(self)?;
        while let Some(operator) = self.one_of(operators) {
            self.descend()?;
            left = Operator(operator, vec![left, operand(self)?]);
        }
        Ok(left)
    }

    fn postfix(&mut self) -> ParsedExpression {
        let mut value = self.atom()?;
        while let Some(mark) = self.one_of(&[".", "["]) {
            self.descend()?;
            let key = if mark == "." { Literal(self.word()?.into()) } else { self.subscript()? };
            let called = mark == "." && self.eat("(");
            value = match (value, key) {
                (Name(owner), Literal(name)) if called && owner == "c" && name == "this_doc" => {
                    self.expect(")")?;
                    Expression::this_doc()
                }
                (owner, Literal(Value::String(name))) if called => {
                    Call(format!(".{name}"), [(None, owner)].into_iter().chain(self.enclosed(")")?).collect())
                }
                (Name(owner), Literal(Value::String(name))) if owner == "need" || owner == "current_need" => {
                    Name(format!("{owner}.{name}"))
                }
                (owner, List(bounds)) => Operator("[:]", [owner].into_iter().chain(bounds).collect()),
                (owner, key) => Operator("[]", vec![owner, key]),
            };
        }
        Ok(value)
    }

    /// An index, or the two bounds of a slice as a list.
    fn subscript(&mut self) -> ParsedExpression {
        let bound = |parser: &mut Self| {
            if parser.rest.starts_with([':', ']']) { Ok(Literal(Value::Null)) } else { parser.expression() }
        };
        let start = bound(self)?;
        let key = if self.eat(":") { List(vec![start, bound(self)?]) } else { start };
        self.expect("]")?;
        Ok(key)
    }

    /// What stands between an opening bracket, already taken, and `close`.
    fn enclosed(&mut self, close: &str) -> Result<Vec<(Option<String>, Expression)>, String> {
        self.brackets += 1;
        self.advance(0);
        let mut elements = Vec::new();
        while !self.rest.starts_with(close) {
            elements.push(match self.expression()? {
                Name(keyword) if self.eat("=") => (Some(keyword), self.expression()?),
                element if self.eat("for") => (None, self.comprehension(element)?),
                element => (None, element),
            });
            if !self.eat(",") {
                break;
            }
        }
        self.brackets -= 1;
        self.expect(close)?;
        Ok(elements)
    }

    fn comprehension(&mut self, element: Expression) -> ParsedExpression {
        let variable = self.word()?.to_owned();
        self.expect("in")?;
        self.descend()?;
        let list = self.disjunction()?;
        let condition = if self.eat("if") { self.disjunction()? } else { Literal(true.into()) };
        Ok(Comprehension(variable, Box::new([element, list, condition])))
    }

    fn atom(&mut self) -> ParsedExpression {
        if let Some(open) = self.one_of(&["(", "[", "{"]) {
            let before = self.rest;
            let close = match open {
                "(" => ")",
                "[" => "]",
                _ => "}",
            };
            let mut elements: Vec<_> = self.enclosed(close)?.into_iter().map(|(_, element)| element).collect();
            let inside = before[..before.len() - self.rest.len()].trim_end().strip_suffix(close).unwrap_or_default();
            let is_group = open == "(" && !inside.trim_end().ends_with(',');
            let stands_alone = elements.len() == 1 && (is_group || matches!(elements[0], Comprehension(..)));
            return Ok(if stands_alone { elements.remove(0) } else { List(elements) });
        }
        if self.eat("-") {
            self.descend()?;
            return Ok(Operator("-", vec![Literal(0.into()), self.postfix()?]));
        }
        if self.rest.strip_prefix('r').unwrap_or(self.rest).starts_with(['"', '\'']) {
            return self.string();
        }
        if self.rest.starts_with(|character: char| character.is_ascii_digit()) {
            let length = self.rest.find(|character| !is_word(character) && character != '.').unwrap_or(self.rest.len());
            let number = serde_json::from_str(&self.rest[..length]).map_err(|_| self.unexpected())?;
            self.advance(length);
            return Ok(Literal(number));
        }
        Ok(match self.word()? {
            word @ ("True" | "False") => Literal((word == "True").into()),
            "None" => Literal(Value::Null),
            function if self.eat("(") => Call(function.to_owned(), self.enclosed(")")?),
            name => Name(name.to_owned()),
        })
    }

    fn string(&mut self) -> ParsedExpression {
        let start = 1 + usize::from(self.rest.starts_with('r'));
        let (bytes, mut end) = (self.rest.as_bytes(), start);
        while *bytes.get(end).ok_or("a quote is not closed")? != bytes[start - 1] {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let inner = &self.advance(end + 1)[start..end];
        Ok(Literal(if start == 2 { inner.into() } else { unescape(inner).into() }))
    }
}
