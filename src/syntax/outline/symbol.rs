//! What a source file declares.

use std::ops::Range;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SymbolKind {
    #[default]
    Function,
    Method,
    /// Also a struct, union or record.
    Class,
    /// Also a trait.
    Interface,
    Enum,
    /// Of an enum.
    Member,
    Field,
    Constant,
    /// Outside every function; local variables are no symbols.
    Variable,
    Macro,
    /// An alias.
    Type,
    /// Also a namespace, or a group of tests.
    Module,
    /// A Rust `impl` block, named after its type.
    Implementation,
    /// A name that is only passed on: `pub use a::b`, `export { a } from`.
    Export,
}

impl SymbolKind {
    pub fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method)
    }

    /// Whether the functions in it are methods.
    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Enum | Self::Implementation)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    /// With the names of what holds it in this file: `Door.unlock`, `car::Door::unlock`.
    pub qualified_name: String,
    pub kind: SymbolKind,
    /// The line of the name. Counts from 1.
    pub line: u32,
    /// All of it, with decorators and attributes but without the comments above.
    pub lines: Lines,
    pub bytes: Range<usize>,
    /// A position in [`super::Outline::symbols`], before this one.
    pub parent: Option<usize>,
    /// Other files can use it: it and all that holds it are public or exported.
    pub is_public: bool,
    pub is_test: bool,
    /// It is written inside a function.
    pub is_local: bool,
    /// A function or method with no body.
    pub is_prototype: bool,
    pub signature: Option<Signature>,
    /// As written, for constants, variables, fields, members, macros and aliases.
    pub value: Option<String>,
    /// The declared type of a constant, variable or field.
    pub type_name: Option<String>,
    /// Decorators, annotations and attributes, as written.
    pub attributes: Vec<String>,
}

impl Symbol {
    /// Whether it stands in a Rust `impl` of a trait. `symbols` are those of its file.
    pub fn implements_trait(&self, symbols: &[Self]) -> bool {
        self.parent
            .map(|parent| &symbols[parent])
            .is_some_and(|parent| parent.kind == SymbolKind::Implementation && parent.type_name.is_some())
    }

    /// A field that a constructor assigns, which is also a statement of that constructor.
    pub fn is_assigned_field(&self) -> bool {
        self.is_local && self.kind == SymbolKind::Field
    }
}

/// The first and the last line of something, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

impl Lines {
    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    /// A receiver that is written as a parameter (`self`) is among them.
    pub parameters: Vec<Parameter>,
    pub returns: Option<String>,
    pub is_async: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameter {
    /// Empty where only the type is written.
    pub name: String,
    pub type_name: Option<String>,
    pub default: Option<String>,
    /// A caller may leave it out: it has a default, is variadic or is marked `?`.
    pub is_optional: bool,
    pub kind: ParameterKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParameterKind {
    /// Passed by position only, as in most languages.
    #[default]
    Positional,
    PositionalOrKeyword,
    KeywordOnly,
    /// `*args`, `...rest`.
    Variadic,
    /// `**kwargs`.
    VariadicKeyword,
}

impl Parameter {
    pub fn new(name: &str, type_name: Option<String>, default: Option<String>, kind: ParameterKind) -> Self {
        let is_optional = default.is_some() || matches!(kind, ParameterKind::Variadic | ParameterKind::VariadicKeyword);
        Self { name: name.to_owned(), type_name, default, is_optional, kind }
    }
}
