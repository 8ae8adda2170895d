//! What the graph holds for one file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::extract::{Scope, Symbol};
use crate::link::routing::Routing;
use crate::link::{Findings, Links, Source, Undecided, UnresolvedImport};
use crate::model::{EdgeKey, EdgeType, Edges, FileId, NodeRef, SymbolKey};

#[derive(Clone)]
pub struct FileEntry {
    pub source: Arc<Source>,
    pub edges: Edges,
    pub findings: Findings,
    pub unresolved_imports: Box<[UnresolvedImport]>,
    pub routing: Option<Box<Routing>>,
    pub batch: u32,
    pub tally: Tally,
}

/// What a file adds to the graph's totals. It is kept so that a start need not read the file's tables.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    nodes: u32,
    edges: u32,
    pub(super) has_problem: bool,
}

/// How much the exported graph holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub files: usize,
    pub nodes: usize,
    pub edges: usize,
}

impl FileEntry {
    /// `edges` are those of `links`, once merged.
    pub fn new(file: FileId, source: Arc<Source>, links: Links, edges: Edges, batch: u32) -> Self {
        let Links { findings, unresolved_imports, routing, .. } = links;
        let mut entry =
            Self { source, edges, findings, unresolved_imports, routing, batch, tally: Tally::default() };
        entry.tally = Tally {
            nodes: entry.nodes(file).filter(|node| node.is_in_ua()).count() as u32,
            edges: entry.ua_edges(file).len() as u32,
            has_problem: entry.source.facts.has_problem(),
        };
        entry
    }

    /// The file's own node, then its symbols.
    pub fn nodes(&self, file: FileId) -> impl Iterator<Item = NodeRef> + '_ {
        nodes_of(&self.source, file)
    }

    /// The edges that the file owns in Understand-Anything's format, with the `contains` and `exports`
    /// that its symbols imply. An edge from a node that is not exported starts at its container.
    pub fn ua_edges(&self, file: FileId) -> Vec<EdgeKey> {
        let facts = &self.source.facts;
        let exported = |mut scope: Scope| {
            while let Some(symbol) =
                scope.map(|id| facts.symbol(id)).filter(|symbol| !symbol.node_type.is_in_ua())
            {
                scope = symbol.parent;
            }
            NodeRef { file, symbol: facts.scope_key(scope) }
        };
        let (mut edges, mut lifted) = (Vec::new(), Vec::new());
        for symbol in facts.symbols().iter().filter(|symbol| symbol.node_type.is_in_ua()) {
            let member = NodeRef { file, symbol: symbol.key };
            edges.push((exported(symbol.parent), member, EdgeType::Contains));
            if symbol.exported {
                edges.push((NodeRef::file(file), member, EdgeType::Exports));
            }
        }
        for edge in
            self.edges.iter().filter(|edge| edge.edge_type.ua_type().is_some() && edge.target.is_in_ua())
        {
            if edge.source.is_in_ua() {
                edges.push(edge.key());
            } else {
                lifted.push((exported(facts.find_symbol(edge.source.symbol)), edge.target, edge.edge_type));
            }
        }
        lifted.sort_unstable();
        lifted.dedup();
        edges.extend(lifted.into_iter().filter(|&key| !self.edges.contains(key)));
        edges
    }

    pub fn imports(&self) -> impl Iterator<Item = FileId> + '_ {
        self.edges.iter().filter(|edge| edge.edge_type == EdgeType::Imports).map(|edge| edge.target.file)
    }

    /// Each imported file with the line of the statement that imports it. A wildcard's files
    /// have the lines of their uses instead of a statement's, and so get none.
    pub fn import_statements(&self) -> Vec<(FileId, Option<u32>)> {
        let imports =
            self.source.facts.references().filter(|reference| reference.edge_type == EdgeType::Imports);
        let mut lines: Vec<_> = imports.map(|import| import.line).collect();
        lines.sort_unstable();
        let mut statements = Vec::new();
        for edge in self.edges.iter().filter(|edge| edge.edge_type == EdgeType::Imports) {
            let earlier = statements.len();
            let stated = edge.lines.iter().filter(|line| lines.binary_search(line).is_ok());
            statements.extend(stated.map(|&line| (edge.target.file, Some(line))));
            if statements.len() == earlier {
                statements.push((edge.target.file, None));
            }
        }
        statements
    }

    pub fn undecided_named(&self, name: &str) -> &[Undecided] {
        let name_of = |undecided: &Undecided| self.source.facts.text(undecided.name);
        let all = self.findings.undecided();
        let rest = &all[all.partition_point(|other| name_of(other) < name)..];
        &rest[..rest.partition_point(|other| name_of(other) == name)]
    }

    /// Whether both are the same version of a file, linked alike.
    pub fn is_same(&self, other: &Self) -> bool {
        self.source.is_same(&other.source)
            && self.routing == other.routing
            && self.unresolved_imports == other.unresolved_imports
            && (&self.edges, &self.findings) == (&other.edges, &other.findings)
    }

    pub(super) fn counts(&self) -> Counts {
        Counts { files: 1, nodes: self.tally.nodes as usize, edges: self.tally.edges as usize }
    }
}

pub fn nodes_of(source: &Source, file: FileId) -> impl Iterator<Item = NodeRef> + '_ {
    let symbols = source.facts.symbols().iter().map(|symbol| symbol.key);
    std::iter::once(SymbolKey::FILE).chain(symbols).map(move |symbol| NodeRef { file, symbol })
}

/// The id of a symbol, or with `None` of the file.
pub fn node_id(source: &Source, symbol: Option<&Symbol>) -> String {
    match symbol {
        Some(symbol) => {
            [symbol.node_type.name(), ":", &source.path, ":", source.facts.text(symbol.qualified_name)]
                .concat()
        }
        None => [source.class.node_type.name(), ":", &source.path].concat(),
    }
}
