//! The vocabulary that every stage shares. Nothing here does I/O or knows a stage.

mod edge;
mod file_class;
mod kinds;
pub mod path;
mod postings;
mod problem;
pub mod record;
mod shared;
pub mod test_names;
pub mod ua;
pub mod url;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use edge::{Edge, EdgeKey, EdgeRef, Edges};
pub use file_class::{Category, FileClass, is_secrets_file};
pub use kinds::{EdgeType, NodeType};
pub use postings::{PostingTable, Postings, difference, symmetric_difference};
pub use problem::{Problem, ProblemKind};
pub use shared::{FileMap, ShardedMap};

/// A file's slot in the graph. It depends on history, so no output may follow its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct FileId(pub u32);

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a symbol within its file by type and qualified name, so it survives edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C, packed(4))]
pub struct SymbolKey(pub u64);

impl SymbolKey {
    /// The file's own node.
    pub const FILE: Self = Self(0);
    /// This bit marks a kind that Understand-Anything lacks, so that telling one takes no lookup.
    const OWN_KIND: u64 = 1;

    pub fn new(node_type: NodeType, qualified_name: &str) -> Self {
        let hash = xxh3_64_with_seed(qualified_name.as_bytes(), node_type as u64);
        Self(hash & !Self::OWN_KIND | if node_type.is_in_ua() { 0 } else { Self::OWN_KIND })
    }

    /// Enough of it to tell nearly all of a file's symbols apart.
    pub fn half(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct NodeRef {
    pub file: FileId,
    pub symbol: SymbolKey,
}

impl NodeRef {
    pub fn file(file: FileId) -> Self {
        Self { file, symbol: SymbolKey::FILE }
    }

    pub fn is_file(self) -> bool {
        self.symbol == SymbolKey::FILE
    }

    /// See [`NodeType::is_in_ua`].
    pub fn is_in_ua(self) -> bool {
        self.symbol.0 & SymbolKey::OWN_KIND == 0
    }
}

/// How the batches were made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BatchAlgorithm {
    #[default]
    Louvain,
    CountFallback,
}

/// The commit that a graph was read at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// A merge, rebase or the like that is under way.
    pub operation: Option<String>,
}

/// What a graph takes from outside its files.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub folder_name: String,
    /// `None` outside git.
    pub head: Option<Head>,
    /// Seconds since the epoch; zero with no commit.
    pub commit_time: i64,
    pub import_roots: Vec<String>,
    /// The folders of the submodules that are checked out.
    pub submodules: Vec<String>,
    /// A digest of the annotations held.
    pub annotations: u64,
}

impl Context {
    /// Whether `file` lies in a submodule, and the path `asked` does not lead into that submodule.
    pub fn is_in_unasked_submodule(&self, file: &str, asked: &str) -> bool {
        self.submodules.iter().any(|folder| path::is_within(file, folder) && !path::is_within(asked, folder))
    }
}
