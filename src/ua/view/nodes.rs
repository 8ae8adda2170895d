//! One node or edge, with the summary, tags and complexity that follow from its structure.

use super::describe::{describe_file, describe_symbol, file_tags, symbol_tags};
use crate::graph::{Snapshot, node_id};
use crate::model::ua::{self, Complexity, SummaryState};
use crate::model::{EdgeKey, NodeRef, path};

const MAX_TAGS: usize = 5;

/// `is_tested` says whether a `tested_by` edge starts at the node.
pub fn node(graph: &Snapshot, node: NodeRef, is_tested: bool) -> ua::Node {
    let (source, scope) = graph.locate(node).expect("an edge outlived its node");
    let facts = &source.facts;
    let symbol = scope.map(|id| facts.symbol(id));
    let name = symbol.map_or(path::file_name(&source.path), |symbol| facts.text(symbol.name));
    let summary = match facts.text(symbol.map_or(facts.file().summary, |symbol| symbol.summary)) {
        "" => symbol.map_or_else(|| describe_file(source), |symbol| describe_symbol(source, symbol)),
        written => written.to_owned(),
    };
    let mut tags = symbol.map_or_else(|| file_tags(source), |symbol| symbol_tags(source, symbol));
    tags.truncate(MAX_TAGS - 1);
    let mut shown = ua::Node {
        id: node_id(source, symbol),
        node_type: symbol.map_or(source.class.node_type, |symbol| symbol.node_type).name().into(),
        name: name.to_owned(),
        file_path: Some(source.path.to_string()),
        line_range: symbol.map(|symbol| symbol.lines),
        signature: symbol
            .map(|symbol| facts.text(symbol.signature))
            .filter(|text| !text.is_empty())
            .map(|text| [name, text].concat()),
        summary,
        summary_state: SummaryState::Derived,
        tags,
        complexity: match symbol.map_or(facts.file().filled_lines, |symbol| symbol.filled_lines) {
            0..50 => Complexity::Simple,
            50..=200 => Complexity::Moderate,
            _ => Complexity::Complex,
        },
        other: ua::Fields::new(),
    };
    super::written::lay_over(&mut shown, graph.notes_on(node));
    shown.tags.extend(is_tested.then_some("tested".into()));
    shown
}

/// Adds written edges to sorted ones. Of two with the same ends and type, the earlier stays.
pub fn add_written(edges: &mut Vec<ua::Edge>, written: impl IntoIterator<Item = ua::Edge>) {
    let parsed = edges.len();
    edges.extend(written);
    if edges.len() > parsed {
        edges.sort_by(|a, b| key(a).cmp(&key(b)));
        edges.dedup_by(|later, earlier| key(later) == key(earlier));
    }
}

fn key(edge: &ua::Edge) -> [&str; 3] {
    [&edge.source, &edge.target, &edge.edge_type]
}

/// Converts edges, and sorts them by source, target and type.
pub fn sorted_edges(graph: &Snapshot, edges: impl Iterator<Item = EdgeKey>) -> Vec<ua::Edge> {
    let mut edges: Vec<_> = edges.filter_map(|linked| edge(graph, linked)).collect();
    edges.sort_unstable_by(|a, b| key(a).cmp(&key(b)));
    edges
}

fn edge(graph: &Snapshot, (source, target, edge_type): EdgeKey) -> Option<ua::Edge> {
    let (name, weight) = edge_type.ua_type()?;
    Some(ua::Edge {
        source: graph.id(source),
        target: graph.id(target),
        edge_type: name.into(),
        direction: "forward".into(),
        weight,
        other: ua::Fields::new(),
    })
}
