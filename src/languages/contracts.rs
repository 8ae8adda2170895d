//! What interfaces and abstract classes ask of the types that build on them.

use super::family;
use super::implicit_calls::{is_protocol_method, last_name};
use crate::extract::{Expr, ExprId, Reference, Slot, Symbol};
use crate::link::Source;
use crate::model::{EdgeType, SymbolKey};

/// What it means for a type to lack a required method.
pub enum Breach {
    /// The type is abstract itself, or it is its [`TraitBlock`] that lacks the method.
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
        "rust" => Breach::None,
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

/// Whether an object in the file's language has only the members that its class and bases declare.
pub fn has_fixed_members(source: &Source) -> bool {
    matches!(&*source.class.language, "go" | "java" | "csharp")
}

/// A block that implements a trait apart from the type's definition.
pub struct TraitBlock<'f> {
    /// The type, if the file defines it. Otherwise what is around the block.
    pub owner: SymbolKey,
    pub line: u32,
    /// The last name of the trait and then those of the members, with spaces between them.
    pub outline: &'f str,
}

impl<'f> TraitBlock<'f> {
    pub fn trait_name(&self) -> &'f str {
        self.outline.split(' ').next().unwrap_or_default()
    }

    pub fn methods(&self) -> impl Iterator<Item = &'f str> + use<'f> {
        self.outline.split(' ').skip(1)
    }
}

/// Those whose members are all written out.
pub fn trait_blocks(source: &Source) -> Vec<TraitBlock<'_>> {
    let facts = &source.facts;
    let references = (source.class.language == "rust").then(|| facts.references()).into_iter().flatten();
    let block = |reference: Reference| match (reference.edge_type, facts.expr(reference.target)) {
        (EdgeType::Implements, Expr::Literal(outline)) => Some(TraitBlock {
            owner: facts.scope_key(reference.from),
            line: reference.line,
            outline: facts.text(outline),
        }),
        _ => None,
    };
    references.filter_map(block).collect()
}

/// Whether the block's trait, if it is a well-known one of another crate, requires the method.
pub fn is_required_by_library(block: &TraitBlock, method: &str) -> bool {
    super::code::required_methods(block.trait_name()).any(|required| required == method)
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
