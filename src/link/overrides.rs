//! Finds the members that a file's methods and fields override or implement.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Def, Resolver, Value};
use crate::extract::{Dispatch, Slot, SymbolId};
use crate::model::{Edge, EdgeType, NodeType, SymbolKey};

/// How many classes and interfaces above a class are searched.
const MAX_SUPERTYPES: usize = 200;

/// The classes and interfaces above a class, nearest first.
struct Supertypes {
    types: Vec<Def>,
    /// Whether it or one of those has a base that is outside the project or unknown.
    has_outside_base: bool,
}

#[derive(Default)]
struct Hierarchy(FxHashMap<Def, Rc<Supertypes>>);

/// Adds the `Overrides` edges, and gives the methods that may override one outside the project.
///
/// `edges` must have the file's `MemberOf` edges, which tell the type of a method that is
/// defined apart from it.
pub(super) fn add(resolver: &mut Resolver, edges: &mut Vec<Edge>) -> Vec<SymbolKey> {
    let file = resolver.linking();
    let facts = &resolver.source(file).facts;
    let memberships = edges.iter().filter(|edge| edge.edge_type == EdgeType::MemberOf);
    let owners: FxHashMap<_, _> = memberships.map(|edge| (edge.source.symbol, edge.target)).collect();
    let (mut hierarchy, mut outside_overriders) = (Hierarchy::default(), Vec::new());
    for (index, symbol) in facts.symbols().iter().enumerate() {
        let class = match symbol.parent {
            _ if symbol.dispatch == Dispatch::Static => None,
            Some(parent) => Some(Def { file, symbol: parent }),
            None => owners.get(&symbol.key).and_then(|&owner| resolver.definition(owner)),
        };
        let Some(class) = class.filter(|&class| resolver.symbol(class).node_type == NodeType::Class) else {
            continue;
        };
        let def = Def { file, symbol: SymbolId::new(index) };
        let member = resolver.node(def);
        for key in resolver.source(file).rules.override_keys(resolver, def) {
            for overridden in hierarchy.overridden(resolver, class, &key) {
                let target = resolver.node(overridden);
                if target != member {
                    let lines = smallvec![symbol.name_line];
                    edges.push(Edge { lines, ..Edge::new(member, EdgeType::Overrides, target) });
                }
            }
        }
        if hierarchy.supertypes(resolver, class).has_outside_base {
            outside_overriders.push(symbol.key);
        }
    }
    outside_overriders
}

impl Resolver<'_> {
    /// Whether the class, or any type above it, has a base that is outside the project or unknown.
    pub fn has_outside_base(&mut self, class: Def) -> bool {
        supertypes(self, class).has_outside_base
    }
}

impl Hierarchy {
    /// The members of this name above `class`, but for those that another of them overrides.
    fn overridden(&mut self, resolver: &mut Resolver, class: Def, name: &str) -> Vec<Def> {
        let (mut members, mut covered) = (Vec::new(), Vec::<Rc<Supertypes>>::new());
        for &owner in &self.supertypes(resolver, class).types {
            if covered.iter().any(|above| above.types.contains(&owner)) {
                continue;
            }
            let member = resolver.source(owner.file).rules.own_member(resolver, owner, name);
            if let Some(Some(Value::Symbol(member))) = member
                && resolver.symbol(member).dispatch == Dispatch::Virtual
            {
                members.push(member);
                covered.push(self.supertypes(resolver, owner));
            }
        }
        members
    }

    fn supertypes(&mut self, resolver: &mut Resolver, class: Def) -> Rc<Supertypes> {
        self.0.entry(class).or_insert_with(|| Rc::new(supertypes(resolver, class))).clone()
    }
}

/// The ancestry of a class, and that of each interface which gives it no members.
fn supertypes(resolver: &mut Resolver, class: Def) -> Supertypes {
    let mut types = resolver.ancestry(class).to_vec();
    let (mut searched, mut has_outside_base) = (0, false);
    while let Some(&next) = types.get(searched).filter(|_| searched < MAX_SUPERTYPES) {
        has_outside_base |= names_outside_base(resolver, next);
        for interface in resolver.source(next.file).rules.interfaces(resolver, next) {
            let Value::Symbol(interface) = interface.plain() else { continue };
            for &ancestor in resolver.ancestry(interface).iter() {
                if types.len() < MAX_SUPERTYPES && !types.contains(&ancestor) {
                    types.push(ancestor);
                }
            }
        }
        searched += 1;
    }
    types.retain(|&other| other != class);
    Supertypes { types, has_outside_base }
}

fn names_outside_base(resolver: &mut Resolver, class: Def) -> bool {
    let facts = &resolver.source(class.file).facts;
    [Slot::Bases, Slot::Interfaces].into_iter().any(|slot| {
        let list = resolver.binding(class.file, Some(class.symbol), slot);
        let mut bases = list.into_iter().flat_map(|list| facts.leaves(list));
        bases.any(|base| !matches!(resolver.own_value(class.file, base), Some(Value::Symbol(_))))
    })
}
