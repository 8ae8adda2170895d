//! What interfaces and abstract classes ask of the types that build on them.

use super::family;
use super::implicit_calls::{is_protocol_method, last_name};
use crate::extract::{Expr, ExprId, Reference, Slot, Symbol};
use crate::link::Source;
use crate::model::EdgeType;

/// What it means for a type to lack a required method.
pub enum Breach {
    /// The type is abstract itself.
    None,
    /// The compiler rejects it, if the type names the base.
    IfStated,
    /// The compiler rejects each place that uses it as the interface, as in Go.
    IfUsedAsOne,
    /// Making an object of it fails.
    WhenRun,
}

pub fn breach(source: &Source, class: &Symbol) -> Breach {
    match family(&source.class) {
        _ if is_interface(source, class) || is_abstract(source, class) => Breach::None,
        "go" => Breach::IfUsedAsOne,
        // Swift's protocols may get the method from an extension.
        "python" | "c" | "swift" => Breach::WhenRun,
        _ => Breach::IfStated,
    }
}

pub fn is_interface(source: &Source, class: &Symbol) -> bool {
    matches!(source.facts.text(class.label), "interface" | "trait" | "protocol")
}

/// Whether the types that build on the method's own must implement it.
pub fn is_required(source: &Source, method: &Symbol) -> bool {
    match family(&source.class) {
        "python" => source.facts.decorators(method).any(|decorator| last_name(decorator) == "abstractmethod"),
        // An empty method has no body either.
        "ruby" => false,
        _ => is_abstract(source, method),
    }
}

fn is_abstract(source: &Source, symbol: &Symbol) -> bool {
    source.facts.binding(source.facts.find_symbol(symbol.key), Slot::Abstract).is_some_and(ExprId::is_known)
}

/// Whether the class can have methods that it does not define. TypeScript's interfaces give none.
pub fn can_inherit(source: &Source, class: &Symbol) -> bool {
    family(&source.class) != "javascript"
        || source.facts.binding(source.facts.find_symbol(class.key), Slot::Bases).is_some()
}

/// Each method that a well-known trait of another crate requires, with an `impl` here that lacks it.
pub fn lacked_methods(source: &Source) -> impl Iterator<Item = (&str, Reference)> {
    let facts = &source.facts;
    let references = (source.class.language == "rust").then(|| facts.references()).into_iter().flatten();
    references.filter_map(|reference| match (reference.edge_type, facts.expr(reference.target)) {
        (EdgeType::Implements, Expr::Literal(method)) => Some((facts.text(method), reference)),
        _ => None,
    })
}

/// Whether the compiler rejects the method once it overrides nothing.
pub fn needs_base(source: &Source, method: &Symbol) -> bool {
    matches!(&*source.class.language, "rust" | "kotlin" | "swift") || is_marked_override(source, method)
}

fn is_marked_override(source: &Source, method: &Symbol) -> bool {
    source.facts.decorators(method).any(|decorator| last_name(decorator).eq_ignore_ascii_case("override"))
}

/// Whether the method itself shows that a base has one of its name.
pub fn shows_override(source: &Source, method: &Symbol) -> bool {
    let (facts, name) = (&source.facts, source.facts.text(method.name));
    let is_on_super = |expr: Expr| matches!(expr, Expr::Member(object, member) if facts.text(member) == name && matches!(facts.expr(object), Expr::Super(_)));
    is_protocol_method(source, method) || is_marked_override(source, method) || facts.exprs().any(is_on_super)
}
