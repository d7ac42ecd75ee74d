//! The ways in which a change breaks its users. `docs/reference/review-rules.md` explains each.

use crate::code::contracts::sql::SqlEffect;

/// One way in which a [`Change`](super::ApiChange) breaks its users. The name of the variant is the ID of its rule.
#[derive(Clone, Debug, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(BreachRule),
    derive(strum::IntoStaticStr, strum::VariantNames),
    strum(serialize_all = "snake_case")
)]
pub enum Breach {
    SymbolRemoved,
    SymbolRenamed {
        old: String,
        new: String,
    },
    SymbolMoved {
        file: String,
    },
    SymbolHidden,
    ModuleMoved,
    NamespaceRenamed {
        old: String,
        new: String,
    },
    OverloadRemoved,
    VariantAdded,
    RequiredMethodAdded(String),
    TraitRemoved(String),
    DefaultChanged {
        name: String,
        old: String,
        new: String,
    },
    MemberTypeChanged {
        name: String,
        new_type: String,
    },
    ModifierChanged(Modifier),
    ParameterAdded(String),
    ParameterRemoved(String),
    ParametersReordered,
    ParameterRequired(String),
    ParameterRenamed {
        old: String,
        new: String,
    },
    ParameterKindChanged {
        name: String,
        is_positional: bool,
    },
    /// For a receiver, the name is the way in which it is now taken.
    ParameterTypeChanged {
        name: String,
        is_receiver: bool,
    },
    ReturnTypeChanged,
    AsyncChanged {
        is_async: bool,
    },
    RouteRemoved,
    FlagRemoved,
    ConfigKeyRemoved,
    ConfigKeyRetyped,
    FieldRemoved {
        has_number: bool,
    },
    FieldRetyped,
    FieldRequired,
    FieldOptional,
    OneofChanged,
    /// With no statement, the schema shows it: a table or column is gone or has another type.
    DestructiveSql {
        statement: Option<SqlEffect>,
    },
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
