//! The classes and methods that may be reached through a base, or by what does not know their class.

use petgraph::Direction::{self, Incoming, Outgoing};
use rustc_hash::{FxHashMap, FxHashSet};

use super::members::Members;
use super::mentions::Mentions;
use super::users::Usage;
use crate::graph::{Snapshot, Steps, Traversal};
use crate::languages::family;
use crate::languages::unseen_uses::{
    base_count, describes_shape, is_duck_typed, is_stand_in, may_register_heirs, scans_for_heirs,
};
use crate::model::{EdgeType, NodeRef, NodeType};

const BASES: Steps = Steps { edges: EdgeType::is_base, dispatch: false };

pub struct Classes<'a> {
    graph: &'a Snapshot,
    usage: &'a Usage<'a>,
    mentions: &'a Mentions<'a>,
    members: Members,
    partners: FxHashMap<NodeRef, Partners<'a>>,
    handed_on: FxHashMap<NodeRef, bool>,
    /// Whether a method of this name, in this family of languages, is part of some protocol.
    protocol_names: FxHashMap<(&'a str, &'a str), bool>,
}

/// The classes that a class's heirs combine it with, as in `class Page(Mixin, View)`.
#[derive(Default)]
struct Partners<'a> {
    member_names: FxHashSet<&'a str>,
    /// Those that have a base outside the project.
    open: Vec<NodeRef>,
}

impl<'a> Classes<'a> {
    pub fn new(graph: &'a Snapshot, usage: &'a Usage<'a>, mentions: &'a Mentions<'a>) -> Self {
        let (members, partners, handed_on, protocol_names) = Default::default();
        Self { graph, usage, mentions, members, partners, handed_on, protocol_names }
    }

    /// Whether a base or a scanner may find the class, though nothing names it.
    pub fn may_be_found(&self, class: NodeRef) -> bool {
        let graph = self.graph;
        let (source, Some(symbol)) = graph.definition(class) else { return false };
        if symbol.node_type != NodeType::Class || base_count(source, symbol) == 0 || !scans_for_heirs(source)
        {
            return false;
        }
        self.relatives(&[class], Outgoing).into_iter().any(|ancestor| {
            let (source, Some(symbol)) = graph.definition(ancestor) else { return true };
            (ancestor != class && self.mentions.lists_heirs)
                || may_register_heirs(source, symbol)
                || graph.has_calling_base(ancestor, "")
        })
    }

    /// Whether something may call the method of `class` where the graph shows no use of it.
    pub fn may_be_called(&mut self, method: NodeRef, class: NodeRef) -> bool {
        let graph = self.graph;
        let ((source, Some(symbol)), name) = (graph.definition(method), graph.name(method)) else {
            return false;
        };
        if graph.with_ancestors(class).iter().any(|it| self.mentions.reflective_classes.contains(&it.file)) {
            return true;
        }
        if !self.partners.contains_key(&class) {
            let partners = self.partners_of(class);
            self.partners.insert(class, partners);
        }
        let Partners { member_names, open } = &self.partners[&class];
        if member_names.contains(name) || open.iter().any(|&partner| graph.has_calling_base(partner, name)) {
            return true;
        }
        // An object that the product never calls is there for a library to call.
        let usage = self.usage;
        is_duck_typed(source, symbol)
            && (is_stand_in(graph.name(class))
                || *self
                    .handed_on
                    .entry(class)
                    .or_insert_with(|| usage.is_only_handed_on(class, &mut self.members))
                || self.is_protocol_name(family(&source.class), name))
    }

    /// Whether an interface, or a class with a library's base, has a member of this name.
    fn is_protocol_name(&mut self, language: &'a str, name: &'a str) -> bool {
        let graph = self.graph;
        let shows_protocol = |member: NodeRef| {
            let Some((source, Some(owner))) = graph.container(member).map(|it| graph.definition(it)) else {
                return false;
            };
            family(&source.class) == language
                && (describes_shape(source, owner) || graph.may_be_called_by_outside_base(member))
        };
        *self.protocol_names.entry((language, name)).or_insert_with(|| graph.named(name).any(shows_protocol))
    }

    fn partners_of(&mut self, class: NodeRef) -> Partners<'a> {
        let (graph, heirs) = (self.graph, self.relatives(&[class], Incoming));
        let lineage: FxHashSet<_> = self.relatives(&[class], Outgoing).into_iter().collect();
        let mut others = self.relatives(&heirs, Outgoing);
        others.retain(|other| !lineage.contains(other));
        let members = others.iter().flat_map(|&other| self.members.of(graph, other));
        let member_names = members.map(|member| graph.name(member)).collect();
        others.retain(|&other| {
            let (source, symbol) = graph.definition(other);
            symbol.is_some_and(|symbol| base_count(source, symbol) > self.own_base_count(other))
        });
        Partners { member_names, open: others }
    }

    fn own_base_count(&self, class: NodeRef) -> usize {
        self.graph.uses(class, Outgoing).filter(|usage| usage.edge_type.is_base()).count()
    }

    /// The classes with all their ancestors, or going in all their heirs.
    fn relatives(&self, classes: &[NodeRef], direction: Direction) -> Vec<NodeRef> {
        let (mut traversal, mut relatives) =
            (Traversal::new(self.graph, direction, BASES, classes), Vec::new());
        while !traversal.frontier().is_empty() {
            relatives.extend(traversal.frontier());
            for usage in traversal.expand() {
                traversal.follow(usage.far_end(direction));
            }
        }
        relatives
    }
}
