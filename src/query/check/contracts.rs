//! The types that lost a method which their interface or abstract base still asks for.

use petgraph::Direction::Outgoing;
use rustc_hash::FxHashSet;

use super::conversions::Rejected;
use crate::graph::{Snapshot, Steps, Traversal, Use};
use crate::languages::contracts::{Breach, breach, can_inherit, is_required};
use crate::model::{EdgeType, NodeRef, NodeType, SymbolKey};
use crate::query::broken::Broken;
use crate::query::comparison::{Change, Comparison};

const BASES: Steps = Steps { edges: EdgeType::is_base, dispatch: false };

/// Each is at the line where the type names that base, or else at the type's own.
pub fn unmet(comparison: &Comparison, rejected: &[Rejected]) -> Vec<Broken> {
    let (before, graph) = (&comparison.before, &comparison.after);
    let certain = rejected.iter().filter(|rejected| rejected.is_certain);
    let misfits = certain.filter_map(|it| Some((it.misfit.class, it.misfit.interface?))).collect();
    let mut unmet = Vec::new();
    for &(method, _) in comparison.nodes.iter().filter(|(_, change)| *change == Change::Removed) {
        let Some(class) = before.container(method).filter(|&class| graph.locate(class).is_some()) else {
            continue;
        };
        let mut declarations = before.overrides(method, Outgoing);
        declarations.retain(|&declared| graph.locate(declared).is_some() && is_abstract(graph, declared));
        declarations.sort_by_key(|&declared| graph.place(declared));
        for declared in declarations {
            unmet.extend(judge(comparison, &misfits, class, method, declared));
        }
    }
    unmet
}

/// `misfits` has each type with an interface that some line surely uses it as, and that it does not fit.
fn judge(
    comparison: &Comparison,
    misfits: &FxHashSet<(NodeRef, NodeRef)>,
    class: NodeRef,
    method: NodeRef,
    declared: NodeRef,
) -> Option<Broken> {
    let (before, graph) = (&comparison.before, &comparison.after);
    let (base, bases) = (graph.container(declared)?, uses_of_bases(graph, class));
    let name = graph.name(declared);
    let supplies = |owner: NodeRef| {
        let mut members = graph.members_defined_apart(owner).into_iter().chain(member_in(graph, owner, name));
        members.any(|member| graph.name(member) == name && !is_abstract(graph, member))
    };
    if supplies(class) || bases.iter().any(|usage| supplies(usage.used)) {
        return None;
    }
    let (source, symbol) = graph.definition(class);
    let is_certain = match breach(source, symbol?) {
        Breach::None => return None,
        Breach::IfStated | Breach::WhenRun if bases.iter().all(|usage| usage.used != base) => return None,
        Breach::IfStated => !(before.may_override_outside(method) && can_inherit(source, symbol?)),
        Breach::WhenRun => false,
        Breach::IfUsedAsOne => misfits.contains(&(class, base)),
    };
    let stated =
        bases.iter().filter(|usage| (usage.user, usage.used, usage.owner) == (class, base, class.file));
    let line = stated.flat_map(|usage| usage.lines).min().copied().unwrap_or(symbol?.name_line);
    Some(Broken { user: class, line, used: method, edge_type: EdgeType::Implements, is_certain })
}

pub fn uses_of_bases(graph: &Snapshot, class: NodeRef) -> Vec<Use<'_>> {
    let (mut traversal, mut uses) = (Traversal::new(graph, Outgoing, BASES, &[class]), Vec::new());
    while !traversal.frontier().is_empty() {
        for usage in traversal.expand() {
            traversal.follow(usage.used);
            uses.push(usage);
        }
    }
    uses
}

/// The method or field of this name inside the type's own definition.
fn member_in(graph: &Snapshot, owner: NodeRef, name: &str) -> Option<NodeRef> {
    let qualified_name = [graph.place(owner).2, ".", name].concat();
    let keys =
        [NodeType::Function, NodeType::Field].map(|node_type| SymbolKey::new(node_type, &qualified_name));
    keys.into_iter().map(|symbol| NodeRef { symbol, ..owner }).find(|&member| graph.locate(member).is_some())
}

pub fn is_abstract(graph: &Snapshot, method: NodeRef) -> bool {
    let (source, symbol) = graph.definition(method);
    symbol.is_some_and(|symbol| symbol.node_type == NodeType::Function && is_required(source, symbol))
}
