//! Who the graph shows to use a definition or a file: nobody, only tests, or the product.

use petgraph::Direction::{Incoming, Outgoing};
use rustc_hash::FxHashSet;

use super::members::Members;
use crate::graph::{Snapshot, Use};
use crate::languages::implicit_calls::{active_decorators, runs_on_load};
use crate::languages::test_conventions::{Users, is_command, is_inline_test, is_test_support};
use crate::model::{EdgeType, FileId, NodeRef, NodeType};

/// How many containers around a use are looked at.
const MAX_NESTING: usize = 16;

pub struct Usage<'g> {
    graph: &'g Snapshot,
    for_tests: FxHashSet<FileId>,
}

impl<'g> Usage<'g> {
    pub fn new(graph: &'g Snapshot) -> Self {
        let for_tests = graph.entries().filter(|(_, entry)| is_test_support(&entry.source));
        Self { graph, for_tests: for_tests.map(|(file, _)| file).collect() }
    }

    pub fn is_for_tests(&self, file: FileId) -> bool {
        self.for_tests.contains(&file)
    }

    /// A quick test that settles most definitions.
    pub fn has_sure_use_in_product(&self, node: NodeRef) -> bool {
        let mut uses = self.graph.uses(node, Incoming);
        uses.any(|usage| self.user(&usage) == Users::Product && !self.is_within(usage.user, node))
    }

    /// A class is also used through its members. What it does with itself does not count.
    pub fn of_definition(&self, node: NodeRef, members: &mut Members) -> Users {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(node) else { return Users::Product };
        let is_class = symbol.node_type == NodeType::Class;
        let mut users = Users::Nobody;
        for part in std::iter::once(node).chain(if is_class { members.of(graph, node) } else { Vec::new() }) {
            // A static class may be named by nothing but the calls of its extension methods.
            let undecided = (part == node || !runs_on_load(source)).then(|| graph.each_undecided_use(part));
            let uses = graph.uses(part, Incoming).chain(undecided.into_iter().flatten());
            users = users.max(self.strongest(uses.filter(|usage| !self.is_within(usage.user, node))));
            let is_started = |member| {
                let is_main = is_command(source) && graph.name(part).eq_ignore_ascii_case("main");
                is_main || active_decorators(&graph.entry(part.file).source, member).next().is_some()
            };
            if users == Users::Product || (is_class && graph.definition(part).1.is_some_and(is_started)) {
                return Users::Product;
            }
        }
        users
    }

    /// Whether the product makes or passes objects of the class, and calls nothing on them.
    pub fn is_only_handed_on(&self, class: NodeRef, members: &mut Members) -> bool {
        let uses = self.graph.uses(class, Incoming);
        let takes = |usage: &Use| {
            matches!(usage.edge_type, EdgeType::Calls | EdgeType::References | EdgeType::Inherits)
        };
        self.strongest(uses.filter(takes)) == Users::Product && !self.has_used_member(class, members)
    }

    /// Whether the product uses a member of the class from outside it, or through one of its bases.
    fn has_used_member(&self, class: NodeRef, members: &mut Members) -> bool {
        let graph = self.graph;
        members.of(graph, class).into_iter().any(|member| {
            let is_method = graph.place(member).3 == Some(NodeType::Function);
            let undecided = is_method.then(|| graph.each_undecided_use(member)).into_iter().flatten();
            let mut uses = graph.uses(member, Incoming).chain(undecided);
            graph.across_construction(member, Incoming).is_empty()
                && (!graph.overrides(member, Outgoing).is_empty()
                    || uses.any(|usage| {
                        self.user(&usage) == Users::Product && !self.is_within(usage.user, class)
                    }))
        })
    }

    /// The users of the file and of what it defines, in other files.
    pub fn of_file(&self, file: FileId) -> Users {
        let (graph, mut users) = (self.graph, Users::Nobody);
        for node in graph.entry(file).nodes(file) {
            let undecided = graph.container(node).is_none().then(|| graph.each_undecided_use(node));
            let uses = graph.uses(node, Incoming).chain(undecided.into_iter().flatten());
            users = users.max(self.strongest(uses.filter(|usage| usage.user.file != file)));
            if users == Users::Product {
                break;
            }
        }
        users
    }

    pub fn strongest<'u>(&self, uses: impl Iterator<Item = Use<'u>>) -> Users {
        let mut strongest = Users::Nobody;
        for usage in uses {
            strongest = strongest.max(self.user(&usage));
            if strongest == Users::Product {
                break;
            }
        }
        strongest
    }

    fn user(&self, usage: &Use) -> Users {
        if matches!(usage.edge_type, EdgeType::Documents | EdgeType::TestedBy | EdgeType::MemberOf) {
            return Users::Nobody;
        }
        let (source, symbol) = self.graph.definition(usage.user);
        let is_test =
            self.is_for_tests(usage.user.file) || symbol.is_some_and(|symbol| is_inline_test(source, symbol));
        if is_test { Users::OnlyTests } else { Users::Product }
    }

    fn is_within(&self, node: NodeRef, outer: NodeRef) -> bool {
        let around = std::iter::successors(Some(node), |&inner| self.graph.container(inner));
        around.take(MAX_NESTING).any(|container| container == outer)
    }
}
