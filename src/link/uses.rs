//! Decides what becomes of each use of a name: an edge, an undecided use, or nothing.

use smallvec::smallvec;

use super::{Def, LIBRARY, Resolver, Undecided, Value};
use crate::extract::{Dispatch, Expr, ExprId, Reference, Slot, Spelling, Text};
use crate::model::{Edge, EdgeType, FileId, NodeRef, NodeType};

/// What linking one file has found so far.
#[derive(Default)]
pub(super) struct Found {
    pub edges: Vec<Edge>,
    pub undecided: Vec<Undecided>,
}

enum Meaning {
    Resolved(Def),
    /// Something that a framework makes from a definition, and the edge that using it makes.
    Generated(EdgeType, Def),
    /// Something outside the project, or a module, which its import accounts for.
    NoDefinition,
    Undecided,
}

pub(super) fn link_use(
    resolver: &mut Resolver,
    reference: &Reference,
    (name, spelling): (Text, Spelling),
    found: &mut Found,
) {
    let file = resolver.linking();
    let Reference { from, edge_type, target, line, .. } = *reference;
    let (meaning, is_guess) = resolver.noting_guesses(|resolver| meaning(resolver, file, target));
    if is_guess || matches!(meaning, Meaning::Undecided) {
        found.undecided.push(Undecided::new(reference, name, spelling));
    }
    let (edge_type, def) = match meaning {
        Meaning::Resolved(def) => (edge_type, def),
        Meaning::Generated(edge_type, def) => (edge_type, def),
        Meaning::NoDefinition | Meaning::Undecided => return,
    };
    let source = NodeRef { file, symbol: resolver.source(file).facts.scope_key(from) };
    let (is_direct, is_property) = (is_direct(resolver, reference), resolver.symbol(def).is_property);
    let mut add = |edge_type, target: NodeRef| {
        // A definition may use itself, but the `@size.setter` on a property does not call it.
        let is_accessor = is_property && reference.edge_type != EdgeType::Calls;
        if target != source || !(is_accessor || edge_type == EdgeType::Inherits) {
            found.edges.push(Edge {
                lines: smallvec![line],
                is_direct,
                ..Edge::new(source, edge_type, target)
            });
        }
    };
    add(edge_type_for(resolver, edge_type, def), resolver.node(def));
    // Calling or extending an alias also does that to what it stands for.
    let is_call = edge_type == EdgeType::Calls && resolver.source(file).rules.calls_through_aliases();
    if (is_call || edge_type.is_base())
        && let Some(Value::Symbol(held)) = resolver.held(Value::Symbol(def)).map(Value::plain)
        && held != def
    {
        add(edge_type_for(resolver, edge_type, held), resolver.node(held));
    }
    if edge_type == EdgeType::Calls
        && let Some(object) = resolver.held(Value::Symbol(def))
        && let Some(method) = resolver.call_operator(&object).and_then(|method| method.definition())
    {
        add(EdgeType::Calls, resolver.node(method));
    }
}

fn meaning(resolver: &mut Resolver, file: FileId, target: ExprId) -> Meaning {
    match resolver.evaluate(file, target).map(Value::plain) {
        Some(Value::Symbol(def)) if def.file == LIBRARY => {
            let (library, symbol) = (resolver.source(LIBRARY), resolver.symbol(def));
            let may_be_overridden = symbol.dispatch == Dispatch::Virtual
                && library.rules.may_be_extension(resolver, library.facts.text(symbol.name));
            if may_be_overridden { Meaning::Undecided } else { Meaning::NoDefinition }
        }
        Some(Value::Symbol(def)) => Meaning::Resolved(def),
        Some(Value::Generated(kind, def)) => {
            kind.edge_type.map_or(Meaning::NoDefinition, |edge_type| Meaning::Generated(edge_type, def))
        }
        Some(Value::Module(_) | Value::Space(..) | Value::Library | Value::Outside) => Meaning::NoDefinition,
        None | Some(Value::Instance(_) | Value::Many(_) | Value::Record(..))
            if is_member_of_outside(resolver, file, target) =>
        {
            Meaning::NoDefinition
        }
        // A name that is bound to a value with no symbol may still stand for a definition.
        _ => Meaning::Undecided,
    }
}

fn is_member_of_outside(resolver: &mut Resolver, file: FileId, target: ExprId) -> bool {
    let source = resolver.source(file);
    let Expr::Member(object, name) = source.facts.expr(target) else { return false };
    let is_closed = match resolver.value(file, object).map(Value::plain) {
        Some(Value::Outside) => true,
        Some(Value::Space(_, space)) => source.rules.is_library_type(&space),
        Some(Value::Many(_)) => source.rules.has_closed_collections(),
        // A record may take members from a value that is not fully known.
        Some(record @ Value::Record(..)) => {
            source.rules.has_closed_collections() && !has_lenders(resolver, &record)
        }
        _ => false,
    };
    is_closed && !source.rules.may_be_extension(resolver, source.facts.text(name))
}

fn has_lenders(resolver: &Resolver, record: &Value) -> bool {
    let &Value::Record(file, fields) = record else { return false };
    let facts = &resolver.source(file).facts;
    let lends = |name| matches!(Slot::parse(facts.text(name)), Some(Slot::Wildcards | Slot::Variant));
    facts.leaves(fields).any(|field| matches!(facts.expr(field), Expr::Field(_, name) if lends(name)))
}

/// Whether the use can reach no override of the member that it resolves to.
pub(super) fn is_direct(resolver: &mut Resolver, reference: &Reference) -> bool {
    let file = resolver.linking();
    let source = resolver.source(file);
    let Expr::Member(object, _) = source.facts.expr(reference.target) else { return false };
    match source.facts.expr(object) {
        Expr::Super(_) => true,
        // Only a class that is written out is that very class: `cls` may be a subclass.
        Expr::Name(_) | Expr::Within(..) | Expr::Member(..)
            if reference.edge_type == EdgeType::Calls && source.rules.calls_on_classes_are_direct() =>
        {
            let object = resolver.evaluate(file, object).map(Value::plain);
            matches!(object, Some(Value::Symbol(def)) if resolver.symbol(def).node_type == NodeType::Class)
        }
        _ => false,
    }
}

/// The type of the edge to `def`, given what the code does with its name.
fn edge_type_for(resolver: &Resolver, written: EdgeType, def: Def) -> EdgeType {
    use EdgeType::{Calls, Implements, Inherits, Reads, References, Writes};
    let symbol = resolver.symbol(def);
    match (written, symbol.node_type) {
        (Reads | Writes, _) if symbol.is_property => Calls,
        (Calls | Inherits | Implements, _) if symbol.is_variable() => Reads,
        (Reads, _) if symbol.is_variable() => Reads,
        (Calls, NodeType::Function | NodeType::Class) => Calls,
        (Reads | Calls, _) | (Inherits | Implements, NodeType::Function) => References,
        _ => written,
    }
}
