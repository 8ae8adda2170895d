//! The uses that no change of behaviour spreads along: lists of exports, and types in annotations.

use petgraph::Direction::Incoming;
use rustc_hash::FxHashMap;

use super::search::{Search, is_own_use};
use crate::graph::Use;
use crate::languages::implicit_calls::active_decorators;
use crate::languages::test_conventions::{Annotations, declaration_test, is_inline_test, unevaluated_names};
use crate::model::{EdgeType, FileId, NodeRef, NodeType};

/// What has been found out about the users, since each has many uses.
#[derive(Default)]
pub struct InertUses<'g> {
    unevaluated_names: FxHashMap<FileId, Vec<(u32, &'g str)>>,
    has_types_read: FxHashMap<NodeRef, bool>,
}

impl Search<'_> {
    /// Takes the inert ones out of a definition's uses. Says whether a file lists it, as among its exports.
    pub fn remove_inert(&mut self, node: NodeRef, uses: &mut Vec<Use>) -> bool {
        let (source, Some(symbol)) = self.graph.definition(node) else { return false };
        let name = source.facts.text(symbol.name);
        // A type that changed itself may no longer fit where it is named.
        let is_same_type = symbol.node_type == NodeType::Class && !self.changed.contains(&node);
        let is_same_class = is_same_type && source.facts.text(symbol.label) == "class";
        let annotations = Annotations::of(source);
        let is_for_tests = is_inline_test(source, symbol);
        let is_inert = |usage: &mut Use| match (annotations, usage.user.is_file()) {
            _ if usage.owner != usage.user.file || usage.lines.is_empty() => false,
            // A macro makes tests from it, and the file's tests are selected anyway.
            (_, true) if is_for_tests && usage.owner == node.file => true,
            (Annotations::Active, true) => is_same_type && self.is_declaration(usage),
            (Annotations::Active, false) => false,
            (_, true) => self.is_unevaluated(usage, name),
            (_, false) => {
                is_same_class && self.is_unevaluated(usage, name) && !self.has_types_read(usage.user)
            }
        };
        let mut inert: Vec<_> = uses.extract_if(.., is_inert).collect();
        // Objects that nothing is seen to make come from somewhere, and show only where their type is named.
        if is_same_class && uses.iter().all(|usage| is_own_use(usage, symbol)) {
            uses.extend(inert.extract_if(.., |usage| !usage.user.is_file()));
        }
        inert.iter().any(|usage| usage.user.is_file())
    }

    /// A test that names a type is taken to have an object of it, wherever that comes from.
    fn is_unevaluated(&mut self, usage: &Use, name: &str) -> bool {
        if usage.edge_type != EdgeType::References || self.kind(usage.owner).is_support {
            return false;
        }
        let facts = &self.graph.entry(usage.owner).source.facts;
        let names =
            self.inert.unevaluated_names.entry(usage.owner).or_insert_with(|| unevaluated_names(facts));
        usage.lines.iter().all(|&line| names.binary_search_by(|other| other.cmp(&(line, name))).is_ok())
    }

    fn is_declaration(&mut self, usage: &Use) -> bool {
        let Some(is_declaration) = declaration_test(&self.graph.entry(usage.owner).source) else {
            return false;
        };
        let text = self.text(usage.owner);
        usage.lines.iter().all(|&line| is_declaration(text.line(line)))
    }

    /// Whether a framework may read the definition's annotations, and make objects by them.
    fn has_types_read(&mut self, node: NodeRef) -> bool {
        if let Some(&is_read) = self.inert.has_types_read.get(&node) {
            return is_read;
        }
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return false };
        let is_decorated = |node| match graph.definition(node) {
            (source, Some(symbol)) => active_decorators(source, symbol).next().is_some(),
            (_, None) => false,
        };
        let is_called = |node| graph.uses(node, Incoming).any(|usage| usage.edge_type == EdgeType::Calls);
        let container = graph.container(node);
        let is_read = if is_decorated(node) {
            true
        } else if Annotations::of(source) == Annotations::Erased {
            container.is_some_and(is_decorated)
        } else if let Some(&class) = graph.across_construction(node, Incoming).first() {
            is_decorated(class) || !is_called(class)
        } else {
            let name = source.facts.text(symbol.name);
            let is_handed_on =
                |usage: Use| usage.edge_type == EdgeType::References && !self.is_unevaluated(&usage, name);
            symbol.node_type != NodeType::Function
                || (container.is_none() && !is_called(node))
                || graph.uses(node, Incoming).any(is_handed_on)
        };
        self.inert.has_types_read.insert(node, is_read);
        is_read
    }
}
