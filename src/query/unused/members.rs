//! The members of classes, found in one pass over each file however many classes it has.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::Snapshot;
use crate::model::{FileId, NodeRef};

#[derive(Default)]
pub struct Members {
    children: FxHashMap<NodeRef, Vec<NodeRef>>,
    files: FxHashSet<FileId>,
}

impl Members {
    /// All that is inside the class, and the methods that stand apart from it.
    pub fn of(&mut self, graph: &Snapshot, class: NodeRef) -> Vec<NodeRef> {
        if self.files.insert(class.file) {
            let facts = &graph.entry(class.file).source.facts;
            for symbol in facts.symbols().iter().filter(|symbol| symbol.parent.is_some()) {
                let parent = NodeRef { symbol: facts.scope_key(symbol.parent), ..class };
                self.children.entry(parent).or_default().push(NodeRef { symbol: symbol.key, ..class });
            }
        }
        let (mut members, mut pending) = (graph.members_defined_apart(class), vec![class]);
        while let Some(parent) = pending.pop() {
            let children = self.children.get(&parent).into_iter().flatten();
            pending.extend(children.clone());
            members.extend(children);
        }
        members
    }
}
