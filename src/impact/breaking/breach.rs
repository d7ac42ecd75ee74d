//! The ways in which a change breaks its users. The reference is generated from their comments.

use crate::code::contracts::sql::SqlEffect;

/// One way in which a [`Change`](super::ApiChange) breaks its users. The name of the variant is the ID of its rule.
#[derive(Clone, Debug, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(BreachRule),
    derive(strum::IntoStaticStr, strum::VariantArray, strum::EnumMessage),
    strum(serialize_all = "snake_case")
)]
pub enum Breach {
    /// A public function, type, member, constant, macro or export is gone.
    SymbolRemoved,
    /// `unlock(key)` is now `release(key)`, with much the same body.
    SymbolRenamed { old: String, new: String },
    /// `parse` is now in another module, and the old one does not pass it on.
    SymbolMoved { file: String },
    /// `export function f` is now `function f`.
    SymbolHidden,
    /// A file that is imported by its path was renamed.
    ModuleMoved,
    /// `oven::purge` is now `kiln::purge`.
    NamespaceRenamed { old: String, new: String },
    /// `find(int)` is gone, and `find(string)` stays.
    OverloadRemoved,
    /// A Rust enum that is not `non_exhaustive` has a new variant.
    VariantAdded,
    /// A new pure virtual or abstract method, or one with no body in a trait or interface.
    RequiredMethodAdded(String),
    /// A Rust type no longer derives or implements `Clone`.
    TraitRemoved(String),
    /// `status=302` to `status=303`, where both are literals.
    DefaultChanged { name: String, old: String, new: String },
    /// `id: string` to `id: number`; `LIMIT = 3` to `LIMIT = "3"`; an alias loses an alternative.
    MemberTypeChanged { name: String, new_type: String },
    /// `static`, `const` or `export default` is lost; `@property` comes or goes; a member is now `protected`, `=
    /// delete`, `unsafe`, or no longer `?`.
    ModifierChanged(Modifier),
    /// `f(a)` to `f(a, b)`, or a first constructor that takes arguments.
    ParameterAdded(String),
    /// `f(a, b)` to `f(a)`.
    ParameterRemoved(String),
    /// `f(a, b)` to `f(b, a)`, or an optional parameter put in between.
    ParametersReordered {
        /// The parameters before this position are where they were.
        from: usize,
        takes_keywords: bool,
    },
    /// `f(a=1)` to `f(a)`.
    ParameterRequired(String),
    /// `f(a)` to `f(b)`, where it can be passed by keyword.
    ParameterRenamed { old: String, new: String },
    /// `f(a, b)` to `f(a, *, b)`.
    ParameterKindChanged { name: String, is_positional: bool },
    /// `a: int` to `a: str`.
    ///
    /// For a receiver, the name is the way in which it is now taken.
    ParameterTypeChanged { name: String, is_receiver: bool },
    /// `-> int` to `-> Optional[int]`.
    ReturnTypeChanged,
    /// `def f` to `async def f`, or back.
    AsyncChanged { is_async: bool },
    /// `DELETE /users/{id}` is gone from the code or from OpenAPI; an `rpc` is gone.
    RouteRemoved,
    /// `--mode` is gone from the command line.
    FlagRemoved,
    /// `db.pool_size` is gone from `config/app.yaml`.
    ConfigKeyRemoved,
    /// `timeout: 30` to `timeout: 30s`.
    ConfigKeyRetyped,
    /// A schema, field, parameter or enumeration value is gone from OpenAPI, JSON Schema or protobuf.
    FieldRemoved { has_number: bool },
    /// A field has another type or, in protobuf, another number.
    FieldRetyped,
    /// A field is newly required, unless only responses have it.
    FieldRequired,
    /// A response no longer promises a field.
    FieldOptional,
    /// A protobuf field moved into or out of a `oneof`.
    OneofChanged,
    /// A table or column is dropped, renamed, retyped or emptied, or is newly `NOT NULL` with no default. In SQL and in
    /// the calls of Alembic, Django, Rails, Knex, Sequelize and TypeORM; the way back down is left out.
    ///
    /// With no statement, the schema shows it: a table or column is gone or has another type.
    DestructiveSql { statement: Option<SqlEffect> },
}

/// What became of a word such as `static` or `const` around a name.
#[derive(Clone, Copy, Debug)]
pub enum Modifier {
    NoLongerStatic,
    NoLongerProperty,
    NowProperty,
    NowProtected,
    NoLongerDefault,
    NowRequired,
    NoLongerConst,
    NowDeleted,
    NowUnsafe,
}

/// What kind of thing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Noun {
    Function,
    Method,
    Member,
    Constant,
    Variable,
    Macro,
    Module,
    Export,
    Type,
    Procedure,
    Route,
    ConfigurationKey,
    Table,
    Column,
    Field,
    Value,
    EnvironmentVariable,
    FeatureFlag,
    Flag,
}
