//! What linking a file finds besides its edges.

use std::sync::LazyLock;

use bytemuck::{CheckedBitPattern, NoUninit};

use crate::extract::{Reference, Scope, Spelling, Text};
use crate::model::record::record;
use crate::model::{EdgeType, SymbolKey};

/// A use that resolves neither to a definition nor to something outside the project.
/// It is kept by name and never enters the graph, so it adds no invalidation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Undecided {
    /// In the text table of the file that has the use.
    pub name: Text,
    pub from: Scope,
    pub line: u32,
    /// The edge that it would be if it resolved.
    pub edge_type: EdgeType,
    pub spelling: Spelling,
    padding: [u8; 2],
}

impl Undecided {
    pub(super) fn new(reference: &Reference, name: Text, spelling: Spelling) -> Self {
        let Reference { from, line, edge_type, .. } = *reference;
        Self { name, from, line, edge_type, spelling, padding: [0; 2] }
    }
}

record! {
    pub struct Findings from Tables {
        /// The methods that may override one of a base outside the project, sorted.
        pub outside_overriders: [SymbolKey],
        /// Sorted by name.
        pub undecided: [Undecided],
        /// What linking this file asked about the others, sorted. No question reads it.
        pub lookups: [u32],
    }
}

impl Findings {
    pub(super) fn new(outside_overriders: &[SymbolKey], undecided: &[Undecided], lookups: &[u32]) -> Self {
        static EMPTY: LazyLock<Findings> = LazyLock::new(|| Tables::default().into());
        if outside_overriders.is_empty() && undecided.is_empty() && lookups.is_empty() {
            return EMPTY.clone();
        }
        Tables { outside_overriders, undecided, lookups }.into()
    }
}
