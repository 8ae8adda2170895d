//! The blocks that implement a trait, as Rust's `impl` does, and have lost a method that it requires.

use petgraph::Direction::Outgoing;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contracts::is_abstract;
use crate::languages::contracts::{TraitBlock, is_required_by_library, trait_blocks};
use crate::model::{EdgeType, FileId, NodeRef, NodeType, SymbolKey};
use crate::query::broken::Broken;
use crate::query::comparison::{Change, Comparison};

/// Each is at the block's first line, by place.
pub fn unmet(comparison: &Comparison) -> Vec<Broken> {
    let (before, graph) = (&comparison.before, &comparison.after);
    // The methods of two blocks may share a node, which then only changes.
    let mut methods = FxHashMap::<FileId, FxHashMap<&str, Vec<NodeRef>>>::default();
    for &(node, _) in comparison.nodes.iter().filter(|(_, change)| *change != Change::Added) {
        if graph.get(node.file).is_some() && before.place(node).3 == Some(NodeType::Function) {
            methods.entry(node.file).or_default().entry(before.name(node)).or_default().push(node);
        }
    }
    let mut unmet = Vec::new();
    for (file, methods) in methods {
        let [old, new] = [before, graph].map(|side| trait_blocks(&side.entry(file).source));
        let lost = lost_methods(&old, &new);
        let unchanged: FxHashSet<_> = old.iter().map(|block| (block.owner, block.outline)).collect();
        for block in new.iter().filter(|block| !unchanged.contains(&(block.owner, block.outline))) {
            let names = lost.get(&(block.owner, block.trait_name())).into_iter().flatten();
            for name in names.filter(|&&name| block.methods().all(|own| own != name)) {
                let user = NodeRef { file, symbol: block.owner };
                let namesakes = methods.get(name).into_iter().flatten().copied();
                let required = namesakes.filter(|&method| is_required(comparison, block, method));
                let distance = |&method: &NodeRef| {
                    (before.container(method) != Some(user), graph.locate(method).is_some())
                };
                if let Some(used) = required.min_by_key(distance) {
                    let edge_type = EdgeType::Implements;
                    unmet.push(Broken { user, line: block.line, used, edge_type, is_certain: true });
                }
            }
        }
    }
    unmet.sort_by_key(|broken| (graph.path(broken.user.file), broken.line, before.place(broken.used)));
    unmet
}

/// For each owner and trait, the methods that fewer of their blocks have than before.
fn lost_methods<'f>(
    old: &[TraitBlock<'f>],
    new: &[TraitBlock<'f>],
) -> FxHashMap<(SymbolKey, &'f str), Vec<&'f str>> {
    let mut counts = FxHashMap::<_, i32>::default();
    for (blocks, step) in [(old, 1), (new, -1)] {
        for block in blocks {
            for method in block.methods() {
                *counts.entry((block.owner, block.trait_name(), method)).or_default() += step;
            }
        }
    }
    let mut lost = FxHashMap::<_, Vec<_>>::default();
    for ((owner, trait_name, method), _) in counts.into_iter().filter(|&(_, count)| count > 0) {
        lost.entry((owner, trait_name)).or_default().push(method);
    }
    lost
}

fn is_required(comparison: &Comparison, block: &TraitBlock, method: NodeRef) -> bool {
    let (before, graph) = (&comparison.before, &comparison.after);
    let is_declared = |declared: NodeRef| {
        graph.locate(declared).is_some()
            && is_abstract(graph, declared)
            && graph.container(declared).is_some_and(|owner| graph.name(owner) == block.trait_name())
    };
    before.overrides(method, Outgoing).into_iter().any(is_declared)
        || (before.may_override_outside(method) && is_required_by_library(block, before.name(method)))
}
