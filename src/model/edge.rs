//! Edges: loose while a file is linked, and packed while the graph holds them.

use std::sync::LazyLock;

use bytemuck::{CheckedBitPattern, NoUninit};
use smallvec::SmallVec;

use super::record::record;
use super::{EdgeType, NodeRef};

pub type EdgeKey = (NodeRef, NodeRef, EdgeType);

/// An edge as the linker makes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub source: NodeRef,
    pub target: NodeRef,
    pub edge_type: EdgeType,
    /// The use reaches no override of its target, as a call through `super` does not.
    pub is_direct: bool,
    /// Where the owning file uses the target, ascending. Empty when no line says so.
    pub lines: SmallVec<[u32; 2]>,
}

impl Edge {
    pub fn new(source: NodeRef, edge_type: EdgeType, target: NodeRef) -> Self {
        Self { source, target, edge_type, is_direct: false, lines: SmallVec::new() }
    }

    pub fn key(&self) -> EdgeKey {
        (self.source, self.target, self.edge_type)
    }
}

/// An [`Edge`] as it is read from [`Edges`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeRef<'a> {
    pub source: NodeRef,
    pub target: NodeRef,
    pub edge_type: EdgeType,
    pub is_direct: bool,
    pub lines: &'a [u32],
}

impl EdgeRef<'_> {
    /// An edge that no line states.
    pub fn implied(source: NodeRef, edge_type: EdgeType, target: NodeRef) -> Self {
        Self { source, target, edge_type, is_direct: false, lines: &[] }
    }

    pub fn key(&self) -> EdgeKey {
        (self.source, self.target, self.edge_type)
    }
}

#[derive(Clone, Copy, NoUninit, CheckedBitPattern)]
#[repr(C, packed(2))]
struct PackedEdge {
    /// Positions in [`Edges::ends`].
    source: u32,
    target: u32,
    /// Its lines start where those of the edge before it end.
    lines_end: u32,
    edge_type: EdgeType,
    is_direct: bool,
}

record! {
    /// The edges that one file owns, which can be looked up by either end.
    pub struct Edges from Tables {
        /// Each node that an edge touches, sorted.
        ends: [NodeRef],
        /// For each end and one more, where its edges start in `packed` and in `by_target`.
        starts: [[u32; 2]],
        /// Sorted by key.
        packed: [PackedEdge],
        /// Positions in `packed`, sorted by target.
        by_target: [u32],
        lines: [u32],
    }
}

impl Default for Edges {
    fn default() -> Self {
        static EMPTY: LazyLock<Edges> = LazyLock::new(|| Tables::default().into());
        EMPTY.clone()
    }
}

impl Edges {
    /// No two of `edges` may have the same key.
    pub fn new(mut edges: Vec<&Edge>) -> Self {
        edges.sort_unstable_by_key(|edge| edge.key());
        let mut ends: Vec<_> = edges.iter().map(|edge| edge.source).collect();
        ends.dedup();
        ends.extend(edges.iter().map(|edge| edge.target));
        ends.sort_unstable();
        ends.dedup();
        let position = |node| ends.partition_point(|&end| end < node) as u32;
        let mut lines = Vec::with_capacity(edges.iter().map(|edge| edge.lines.len()).sum());
        let mut packed = Vec::with_capacity(edges.len());
        for edge in edges {
            lines.extend_from_slice(&edge.lines);
            packed.push(PackedEdge {
                source: position(edge.source),
                target: position(edge.target),
                lines_end: lines.len() as u32,
                edge_type: edge.edge_type,
                is_direct: edge.is_direct,
            });
        }
        let mut starts = vec![[0; 2]; if ends.is_empty() { 0 } else { ends.len() + 1 }];
        for edge in &packed {
            starts[edge.source as usize + 1][0] += 1;
            starts[edge.target as usize + 1][1] += 1;
        }
        for end in 1..starts.len() {
            starts[end] = [0, 1].map(|side| starts[end - 1][side] + starts[end][side]);
        }
        let mut by_target: Box<[u32]> = (0..packed.len() as u32).collect();
        by_target.sort_by_key(|&index| packed[index as usize].target);
        Tables { ends: &ends, starts: &starts, packed: &packed, by_target: &by_target, lines: &lines }.into()
    }

    /// In the order of their keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = EdgeRef<'_>> + Clone {
        (0..self.packed().len()).map(|index| self.at(index))
    }

    /// The edges that start at `node`, and those that end there.
    pub fn touching(
        &self,
        node: NodeRef,
    ) -> (impl Iterator<Item = EdgeRef<'_>>, impl Iterator<Item = EdgeRef<'_>>) {
        let [first, last] = match self.ends().binary_search(&node) {
            Ok(end) => [self.starts()[end], self.starts()[end + 1]],
            Err(_) => [[0; 2]; 2],
        };
        let at = |index: u32| self.at(index as usize);
        (
            (first[0]..last[0]).map(at),
            (first[1]..last[1]).map(move |index| at(self.by_target()[index as usize])),
        )
    }

    pub fn contains(&self, key: EdgeKey) -> bool {
        self.packed().binary_search_by_key(&key, |edge| self.key_of(edge)).is_ok()
    }

    /// The edges whose keys `others` lacks.
    pub fn not_in<'e>(&'e self, others: &'e Self) -> impl Iterator<Item = EdgeRef<'e>> {
        self.iter().filter(|edge| !others.contains(edge.key()))
    }

    fn key_of(&self, edge: &PackedEdge) -> EdgeKey {
        (self.ends()[edge.source as usize], self.ends()[edge.target as usize], edge.edge_type)
    }

    fn at(&self, index: usize) -> EdgeRef<'_> {
        let edge = &self.packed()[index];
        let lines_start = if index == 0 { 0 } else { self.packed()[index - 1].lines_end };
        let (source, target, edge_type) = self.key_of(edge);
        let lines = &self.lines()[lines_start as usize..edge.lines_end as usize];
        EdgeRef { source, target, edge_type, is_direct: edge.is_direct, lines }
    }
}
