//! Our kinds of node and edge, and what each becomes in Understand-Anything's format.

use bytemuck::{CheckedBitPattern, NoUninit};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    NoUninit,
    CheckedBitPattern,
)]
#[repr(u8)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NodeType {
    File,
    Function,
    Class,
    Module,
    Config,
    Document,
    Service,
    Table,
    Endpoint,
    Pipeline,
    Schema,
    Resource,
    Step,
    /// A constant or an enum's member.
    Constant,
    /// A variable of a module or package.
    Variable,
    Field,
}

impl NodeType {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether Understand-Anything has a type of this name. The other kinds are not exported.
    pub fn is_in_ua(self) -> bool {
        !matches!(self, Self::Constant | Self::Variable | Self::Field)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    NoUninit,
    CheckedBitPattern,
)]
#[repr(u8)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EdgeType {
    Contains,
    Exports,
    Imports,
    Calls,
    Inherits,
    Implements,
    DependsOn,
    TestedBy,
    Configures,
    Documents,
    Deploys,
    Serves,
    Routes,
    Provisions,
    Triggers,
    Migrates,
    DefinesSchema,
    /// A use as a type, a type argument, a value or a callback.
    References,
    /// Of a constant, a variable or a field.
    Reads,
    Writes,
    /// From an import to the definition that it names, where `Imports` leads to the file.
    ImportsName,
    /// From a method to the nearest one that it overrides or implements.
    Overrides,
    /// From a method that is defined apart from its type, as in Go or C++, to that type.
    MemberOf,
    /// From a class to its constructor. No file owns it: a traversal works it out.
    ConstructedBy,
}

impl EdgeType {
    /// Whether it leads from a type to one that it extends or implements.
    pub fn is_base(self) -> bool {
        matches!(self, Self::Inherits | Self::Implements)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the target depends on the source, against the usual direction.
    pub fn leads_to_user(self) -> bool {
        matches!(self, Self::TestedBy | Self::Configures)
    }

    /// Understand-Anything's name and weight for it. `None` for a kind that is not exported.
    pub fn ua_type(self) -> Option<(&'static str, f64)> {
        let weight = match self {
            Self::Contains => 1.0,
            Self::Inherits | Self::Implements => 0.9,
            Self::Calls | Self::Exports | Self::DefinesSchema => 0.8,
            Self::Imports | Self::Deploys | Self::Migrates | Self::Serves | Self::Provisions => 0.7,
            Self::DependsOn | Self::Configures | Self::Triggers | Self::Routes => 0.6,
            Self::TestedBy | Self::Documents => 0.5,
            Self::References
            | Self::Reads
            | Self::Writes
            | Self::ImportsName
            | Self::Overrides
            | Self::MemberOf
            | Self::ConstructedBy => return None,
        };
        Some((self.name(), weight))
    }
}
