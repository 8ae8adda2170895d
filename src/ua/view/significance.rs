//! Which definitions the published graph keeps, and so which ones are worth a summary.

use crate::graph::Snapshot;
use crate::model::{FileId, NodeRef, NodeType};

/// The definitions below Understand-Anything's thresholds that have no annotation and hold no
/// definition that is kept.
pub fn minor_symbols(graph: &Snapshot, file: FileId) -> Vec<NodeRef> {
    let symbols = &graph.entry(file).source.facts.symbols();
    let mut methods = vec![0u32; symbols.len()];
    let mut is_kept = vec![false; symbols.len()];
    for (index, symbol) in symbols.iter().enumerate().rev().filter(|(_, symbol)| !symbol.is_variable()) {
        let lines = symbol.lines[1] - symbol.lines[0] + 1;
        is_kept[index] |= symbol.exported
            || !graph.notes_on(NodeRef { file, symbol: symbol.key }).is_empty()
            || match symbol.node_type {
                NodeType::Function => lines >= 10,
                NodeType::Class => lines >= 20 || methods[index] >= 2,
                _ => true,
            };
        if let Some(parent) = symbol.parent {
            methods[parent.index()] += u32::from(symbol.node_type == NodeType::Function);
            is_kept[parent.index()] |= is_kept[index];
        }
    }
    symbols
        .iter()
        .zip(is_kept)
        .filter(|(symbol, is_kept)| !is_kept && !symbol.is_variable())
        .map(|(symbol, _)| NodeRef { file, symbol: symbol.key })
        .collect()
}
