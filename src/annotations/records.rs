//! The records of the annotation file. Users' files hold these shapes, so a change to one needs a
//! new format version and a migration. A new kind does not: a release passes over what it lacks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::revision::Revision;
use crate::extract::{Facts, Symbol};
use crate::model::SymbolKey;
use crate::model::ua::{Complexity, Fields};

/// A hash, written as hex since JSON numbers lose bits in many readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint(pub u64);

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        format!("{:016x}", fingerprint.0)
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

/// Names a node by its path and symbol, as they were when something was written about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeAddress {
    /// Empty for an [`Extra`].
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub path: Arc<str>,
    /// As `function:Store.open`; empty for the file itself; for an [`Extra`], its id.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub symbol: Box<str>,
}

impl NodeAddress {
    pub fn extra(id: &str) -> Self {
        Self { path: Arc::default(), symbol: id.into() }
    }

    pub fn of(path: &Arc<str>, facts: &Facts, symbol: &Symbol) -> Self {
        Self { path: path.clone(), symbol: Self::symbol_of(facts, symbol) }
    }

    pub fn symbol_of(facts: &Facts, symbol: &Symbol) -> Box<str> {
        [symbol.node_type.name(), ":", facts.text(symbol.qualified_name)].concat().into()
    }

    pub fn key(&self) -> Option<SymbolKey> {
        match self.symbol.split_once(':') {
            Some((node_type, qualified_name)) => {
                Some(SymbolKey::new(node_type.parse().ok()?, qualified_name))
            }
            None => self.symbol.is_empty().then_some(SymbolKey::FILE),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Adopted,
    /// Wins over an adopted note on the same source.
    Analyzed,
}

/// What was written about one node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub summary: Box<str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complexity: Option<Complexity>,
    /// Language notes, and whatever else we do not know.
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub other: Fields,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrittenEdge {
    pub target: NodeAddress,
    #[serde(rename = "type")]
    pub edge_type: Box<str>,
    pub direction: Box<str>,
    pub weight: f64,
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub other: Fields,
}

impl WrittenEdge {
    /// Whether it is of a type that only parsing decides, between nodes of parsed code.
    pub fn is_structural(&self) -> bool {
        matches!(&*self.edge_type, "imports" | "exports" | "contains" | "calls" | "inherits" | "implements")
            && !self.target.path.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub subject: NodeAddress,
    /// The fingerprint of the source that it describes. `None` where that is not known.
    pub source: Option<Fingerprint>,
    pub origin: Origin,
    pub text: Description,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<WrittenEdge>,
}

impl Note {
    /// What a [`Choice`] knows it by.
    pub fn digest(&self) -> Fingerprint {
        Fingerprint(xxh3_64(&serde_json::to_vec(self).expect("its maps have string keys")))
    }
}

/// A node that no parser makes: a concept, or a part of a file that is no definition to us.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Extra {
    pub id: Box<str>,
    #[serde(rename = "type")]
    pub node_type: Box<str>,
    pub name: Box<str>,
    /// The files that it describes, each with its fingerprint then: its own, else those that it touches.
    pub sources: Vec<(Arc<str>, Option<Fingerprint>)>,
    /// Whether the first source is its own file.
    pub is_in_file: bool,
    /// The fingerprint of the version of that file in which its name was found.
    pub seen_in: Option<Fingerprint>,
    pub text: Description,
    pub edges: Vec<WrittenEdge>,
}

/// A layer or a step of the tour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub fields: Fields,
    pub members: Vec<NodeAddress>,
}

/// All of one adopted graph but its notes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub digest: Fingerprint,
    /// The project's root within the repository.
    pub root: String,
    /// Found at Understand-Anything's path, where a newer graph supersedes it.
    pub is_automatic: bool,
    pub project: Fields,
    /// The graph's unknown top-level fields.
    pub other: Fields,
    pub extras: Vec<Arc<Extra>>,
    pub layers: Vec<Group>,
    pub tour: Vec<Group>,
    /// Kept as they came, and not shown.
    pub unmatched_nodes: Vec<Value>,
    pub unmatched_edges: Vec<Value>,
    pub adopted_nodes: usize,
}

/// Puts an adopted graph before the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub graph: Fingerprint,
    /// For one adopted by name, Understand-Anything's graph that was in the tree then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub over: Option<Fingerprint>,
    /// The digests of its notes, since graphs share those. Only its first choice has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Fingerprint>,
}

/// Gives the file at `to` what is written about `from`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Move {
    pub from: Arc<str>,
    pub to: Arc<str>,
}

/// Gives the definition at `to` what is written about `from`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeMove {
    pub from: NodeAddress,
    pub to: NodeAddress,
}

/// Says which source a fingerprint of version 1 stands for in what is written about `path`.
/// It also ties a type's fingerprint to its methods in other files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rebind {
    pub path: Arc<str>,
    pub from: Fingerprint,
    pub to: Fingerprint,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Record {
    Note(Box<Note>),
    Overview(Box<Overview>),
    Choice(Choice),
    Revision(Box<Revision>),
    Move(Move),
    NodeMove(NodeMove),
    /// A move that the files' likeness suggests, but that did not happen.
    Distinct(Move),
    Rebind(Rebind),
}

impl Record {
    /// Rewrites its paths, between the repository's view and the project's.
    /// An overview says which root its paths are relative to.
    pub fn map_paths(&mut self, convert: impl Fn(&str) -> String) {
        let paths = match self {
            Self::Note(note) => {
                let subjects = note.edges.iter_mut().map(|edge| &mut edge.target).chain([&mut note.subject]);
                subjects.map(|subject| &mut subject.path).collect()
            }
            Self::Move(Move { from, to }) | Self::Distinct(Move { from, to }) => vec![from, to],
            Self::NodeMove(NodeMove { from, to }) => vec![&mut from.path, &mut to.path],
            Self::Rebind(rebind) => vec![&mut rebind.path],
            Self::Overview(_) | Self::Choice(_) | Self::Revision(_) => return,
        };
        for path in paths.into_iter().filter(|path| !path.is_empty()) {
            *path = convert(path).into();
        }
    }
}
