//! Where the search starts: at the targets, or at what differs from a revision.

use super::search::Search;
use super::steps::{Tie, Vertex};
use crate::graph::{ChangedFiles, Snapshot, Use};
use crate::languages::implicit_calls::{active_decorators, is_run_on_load, is_set_on_load};
use crate::model::{EdgeType, NodeRef};
use crate::query::change::Origin;
use crate::query::comparison::{Change, Comparison};

impl<'g> Search<'g> {
    pub fn start(&mut self, origin: &Origin<'g>, unindexed: &'g ChangedFiles) {
        match *origin {
            Origin::Named(targets) => self.start_at_targets(&targets.nodes),
            Origin::Changed(comparison) => self.start_at_changes(comparison),
        }
        for path in unindexed.paths() {
            self.subjects.push(path);
            self.add(self.change, Vertex::Path(path), Tie::CHANGED);
        }
    }

    fn start_at_targets(&mut self, nodes: &[NodeRef]) {
        for node in self.graph.with_members(nodes) {
            self.start_at(node, Tie::CHANGED);
        }
        for &node in nodes {
            self.note_subject(self.graph, node);
        }
    }

    fn start_at(&mut self, node: NodeRef, tie: Tie) {
        self.changed.insert(node);
        self.changed_files.insert(node.file);
        self.add(self.change, Vertex::Node(node), tie);
        match self.graph.definition(node) {
            (source, None) => self.add(self.change, Vertex::Path(&source.path), tie),
            (source, Some(symbol))
                if is_set_on_load(source, symbol) && self.graph.function_around(node).is_none() =>
            {
                let index = self.index(Vertex::Node(node));
                self.add_file(index, node.file, Tie::ON_LOAD);
            }
            _ => {}
        }
    }

    fn start_at_changes(&mut self, comparison: &'g Comparison) {
        let graph = self.graph;
        let mut containers = Vec::new();
        for &(node, change) in &comparison.nodes {
            self.note_subject(comparison.side(change), node);
            self.changed_files.insert(node.file);
            if change == Change::Removed {
                self.start_at_removed(&comparison.before, node);
                continue;
            }
            if change == Change::Added && comparison.before.get(node.file).is_some() {
                self.added.insert(node);
            }
            self.start_at(node, Tie::CHANGED);
            containers.extend((change == Change::Changed).then_some(node));
            // A syntax error anywhere in a file breaks every import of it.
            if graph.entry(node.file).source.facts.has_problem() {
                self.add_file(self.change, node.file, Tie::CHANGED);
            }
        }
        // An import or a base that changed can change what any member means.
        for member in graph.with_members(&containers).into_iter().skip(containers.len()) {
            self.add(self.change, Vertex::Node(member), Tie::IN_CHANGED_FILE);
        }
        for usage in comparison.uses(Change::Removed).chain(comparison.uses(Change::Added)) {
            if is_rewired(&usage) && graph.locate(usage.user).is_some() {
                self.add(self.change, Vertex::Node(usage.user), Tie::LOST_USE);
            }
        }
    }

    /// The sure users of what is gone are among the rewired. These are the others.
    fn start_at_removed(&mut self, before: &'g Snapshot, node: NodeRef) {
        let (source, symbol) = before.definition(node);
        let Some(symbol) = symbol else {
            let path = self.index(Vertex::Path(&source.path));
            self.add(self.change, Vertex::Path(&source.path), Tie::REMOVED);
            return self.add_ties_of_removed_file(path, before, node.file);
        };
        match before.container(node) {
            Some(class) if self.graph.locate(class).is_some() => {
                self.changed.insert(class);
                self.add(self.change, Vertex::Node(class), Tie::LOST_MEMBER);
            }
            Some(_) => {}
            None => {
                for usage in self.graph.undecided_uses_of(node, source, symbol) {
                    self.add(self.change, Vertex::Node(usage.user), Tie::LOST_USE);
                }
                if self.graph.get(node.file).is_none() {
                    return;
                }
                let was_run = active_decorators(source, symbol).next().is_some()
                    || is_run_on_load(source, symbol)
                    || is_set_on_load(source, symbol);
                if was_run || self.kind(node.file).is_support {
                    self.add_file(self.change, node.file, Tie::LOST_MEMBER);
                } else if !self.is_imported(self.graph, node.file) {
                    self.add(self.change, Vertex::Loading(node.file), Tie::LOST_MEMBER);
                }
            }
        }
    }

    fn note_subject(&mut self, holder: &'g Snapshot, node: NodeRef) {
        let (path, _, name, _) = holder.place(node);
        self.subjects.extend([path, name]);
    }
}

/// A tie between two files only sums up their definitions' uses, which are compared one by one.
fn is_rewired(usage: &Use) -> bool {
    match usage.edge_type {
        EdgeType::Documents | EdgeType::TestedBy => false,
        EdgeType::DependsOn => !(usage.user.is_file() && usage.lines.is_empty()),
        _ => true,
    }
}
