//! The edges that depend on what a reference turned out to mean.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scoping, containers, members};
use crate::extract::{Slot, SymbolId};
use crate::link::{Def, Resolver, Value};
use crate::model::{Edge, EdgeType, FileId, NodeRef, NodeType};

const INTERFACE_LABELS: [&str; 5] = ["interface", "trait", "protocol", "mixin", "module"];

pub fn complete<S: Scoping>(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {
    add_bases_from_extensions::<S>(resolver, file, edges);
    for edge in edges.iter_mut().filter(|edge| edge.edge_type == EdgeType::Inherits) {
        if is_interface(resolver, edge.target) && !is_interface(resolver, edge.source) {
            edge.edge_type = EdgeType::Implements;
        }
    }
    crate::link::add_variants(resolver, edges, S::variants);
    tie_files(resolver, file, edges);
    S::complete(resolver, file, edges);
}

fn is_interface(resolver: &Resolver, node: NodeRef) -> bool {
    let label = |def| resolver.source(node.file).facts.text(resolver.symbol(def).label);
    resolver.definition(node).is_some_and(|def| INTERFACE_LABELS.contains(&label(def)))
}

/// A type's own file owns these edges, so that two extensions cannot both give one.
fn add_bases_from_extensions<S: Scoping>(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {
    for (index, symbol) in resolver.source(file).facts.symbols().iter().enumerate() {
        let class = Def { file, symbol: SymbolId::new(index) };
        // Each part of an open class states its own bases.
        if symbol.node_type != NodeType::Class
            || resolver.binding(file, Some(class.symbol), Slot::FullName).is_some()
        {
            continue;
        }
        for base in members::added_bases::<S>(resolver, class) {
            if let Value::Symbol(base) = base
                && base != class
                && is_interface(resolver, resolver.node(base))
            {
                edges.push(Edge::new(resolver.node(class), EdgeType::Implements, resolver.node(base)));
            }
        }
    }
}

/// Turns uses of other files' definitions into one edge per file: `imports` where a wildcard
/// brought the name in, and `depends_on` for a type that needed no import.
fn tie_files(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {
    let imports = edges.iter().filter(|edge| edge.edge_type == EdgeType::Imports);
    let imported: FxHashSet<_> = imports.map(|edge| edge.target.file).chain([file]).collect();
    let wildcards = containers(resolver, file, Slot::Wildcards);
    let mut ties = FxHashMap::<FileId, Edge>::default();
    for edge in edges.iter().filter(|edge| !imported.contains(&edge.target.file)) {
        let is_mention = edge.edge_type == EdgeType::DependsOn;
        let Some(used) = resolver.definition(edge.target).filter(|_| is_mention || !wildcards.is_empty())
        else {
            continue;
        };
        let parent = |def: &Def| Some(Def { symbol: resolver.symbol(*def).parent?, ..*def });
        let outermost = std::iter::successors(Some(used), parent).last().unwrap_or(used);
        let name = members::name_of(resolver, outermost);
        let is_imported = wildcards.iter().any(|wildcard| {
            matches!(wildcard, Value::Space(origin, _) if *origin == file)
                && resolver.member(wildcard, name) == Some(Value::Symbol(outermost))
        });
        if is_imported || is_mention {
            let tie = ties.entry(used.file).or_insert_with(|| Edge {
                lines: edge.lines.clone(),
                ..Edge::new(NodeRef::file(file), EdgeType::DependsOn, NodeRef::file(used.file))
            });
            if is_imported {
                tie.edge_type = EdgeType::Imports;
            }
        }
    }
    edges.retain(|edge| edge.edge_type != EdgeType::DependsOn);
    let mut ties: Vec<_> = ties.into_values().collect();
    ties.sort_unstable_by_key(|tie| &resolver.source(tie.target.file).path);
    edges.extend(ties);
}
