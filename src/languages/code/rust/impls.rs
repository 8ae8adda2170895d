//! `impl` blocks, the bodies of traits, and functions.

use tree_sitter::Node;

use super::generics::{self, INHERITED_POSITION, Parameter};
use super::types::{self, Exprs};
use super::{calls, items, library, macros, members, paths, patterns};
use crate::extract::{BindingKey, Dispatch, Expr, ExprId, Role, Slot, SymbolId, Text};
use crate::languages::code::names;
use crate::languages::code::table::parts;
use crate::languages::code::walk::{Owner, UNKNOWN, Walker, Want};
use crate::model::{EdgeType, NodeType};

/// What the members of one `impl` or trait share.
pub struct Container<'s> {
    home: Home,
    is_trait: bool,
    /// The trait that an `impl` is of. It may be unknown.
    implemented: Option<ExprId>,
    trait_name: &'s str,
    /// For `From<T>` and its like: the name of `T`, which chooses among such implementations.
    source_name: Option<&'s str>,
    /// `Self` without its type arguments, and those: each a type, or an index into `parameters`.
    class: ExprId,
    arguments: Vec<Result<usize, ExprId>>,
    parameters: Vec<Parameter<'s>>,
}

/// Where a type's members are bound.
#[derive(Clone, Copy)]
enum Home {
    /// In its own scope, since this file defines it.
    Scope(SymbolId),
    /// As additions to the type of this name.
    Added(Text),
    /// Nowhere, since no path or receiver that is followed leads to the type.
    Unnamed,
}

impl<'s> Container<'s> {
    pub fn of_trait(owner: Owner<'s>) -> Self {
        Self {
            home: owner.symbol.map_or(Home::Unnamed, Home::Scope),
            is_trait: true,
            implemented: None,
            trait_name: "",
            source_name: None,
            class: owner.class,
            arguments: Vec::new(),
            parameters: Vec::new(),
        }
    }

    /// Declares `Self` and the type parameters, as those of `function` too if it is known.
    fn declare(&self, w: &mut Walker<'_, 's, '_>, function: ExprId) -> ExprId {
        let parameters = self.parameters.iter().zip(INHERITED_POSITION..);
        let parameters: Exprs = parameters
            .map(|(parameter, position)| parameter.declare(w, Some((function, position))))
            .collect();
        let arguments =
            self.arguments.iter().map(|argument| argument.map_or_else(|other| other, |at| parameters[at]));
        let mut own = w.out.with_type_arguments(self.class, &arguments.collect::<Exprs>());
        if self.is_trait {
            own = w.out.type_parameter(function, INHERITED_POSITION, own);
        }
        w.variables.set("Self", own);
        own
    }

    fn bind_key(&self, w: &mut Walker, key: String, member: ExprId) {
        match self.home {
            Home::Scope(class) => w.out.bind(Some(class), key, member),
            Home::Added(owner) => w.out.bind(None, names::added(w.out.text(owner), key), member),
            // The name must still be known as one that the project implements.
            Home::Unnamed => w.out.bind(None, key, UNKNOWN),
        }
    }

    fn bind(&self, w: &mut Walker<'_, 's, '_>, item: Node, name: Node, symbol: SymbolId) {
        let (name, offset, member) = (w.text(name), name.start_byte(), w.symbol_expr(symbol));
        let key = if self.implemented.is_some() { members::trait_key(name) } else { name.to_owned() };
        if self.implemented.is_some() || !matches!(self.home, Home::Unnamed) {
            self.bind_key(w, key, member);
        }
        if let Some(list) = item.child_by_field_name("parameters").filter(|_| self.implemented.is_some()) {
            let has_receiver = parts(list).iter().any(is_receiver);
            let choice = w.out.record([(name, member)]);
            self.bind_key(w, members::choice_key(self.trait_name, name, !has_receiver), choice);
            // Other crates' types are all one class, so only the name that a path has tells them apart.
            if let Some(owner) = w.context.owner.filter(|owner| owner.symbol.is_none()) {
                let key = members::choice_key(owner.name, name, true);
                w.out.bind(None, names::added(library::FOREIGN, key), choice);
            }
            if let Some((source, owner)) = self.source_name.zip(w.context.owner) {
                w.out.bind(None, names::added(source, members::choice_key(owner.name, name, false)), choice);
            }
        }
        if w.context.owner.is_some_and(|owner| owner.symbol.is_none()) && !w.context.in_body {
            w.out.refer(Some(symbol), EdgeType::MemberOf, self.class, offset);
        }
        if let Some(implemented) = self.implemented {
            let required = w.out.member(implemented, name);
            w.out.refer(Some(symbol), EdgeType::Overrides, required, offset);
        }
    }
}

pub fn implementation<'s, 't>(w: &mut Walker<'_, 's, 't>, node: Node<'t>, _: Want) -> ExprId {
    let Some(target) = node.child_by_field_name("type") else { return UNKNOWN };
    let name = paths::last_name(w, target);
    w.scoped(|w| {
        let mut container = read_heading(w, node, target);
        let is_plain = name.is_some_and(|name| !w.text(target).contains(&["::", name].concat()));
        w.extend(name.unwrap_or("impl"), container.class, |w| {
            let symbol = w.context.owner.and_then(|owner| owner.symbol);
            if let (Some(symbol), Home::Added(owner)) = (symbol.filter(|_| is_plain), container.home)
                && Some(w.out.text(owner)) == name
            {
                container.home = Home::Scope(symbol);
            }
            container.declare(w, UNKNOWN);
            if let Some(written) = node.child_by_field_name("trait") {
                let (implemented, argument) = implement(w, written, container.home);
                (container.implemented, w.context.implemented) = (Some(implemented), implemented);
                if symbol.is_none() {
                    w.append(None, BindingKey::Owner(library::FOREIGN), container.class);
                }
                container.trait_name = paths::last_name(w, written).unwrap_or_default();
                let source = written.child_by_field_name("type_arguments").and_then(|list| parts(list).pop());
                if matches!(container.trait_name, "From" | "TryFrom")
                    && let Some(source) = source.and_then(|source| paths::last_name(w, source))
                    && w.variables.get(source).is_none()
                {
                    w.append(None, BindingKey::Owner(source), argument);
                    container.source_name = Some(source);
                }
            }
            if let Some(body) = node.child_by_field_name("body") {
                members(w, body, &container);
                note_outline(w, node, body, container.trait_name);
            }
        });
    });
    UNKNOWN
}

/// Records the block as a [`crate::languages::contracts::TraitBlock`], unless a macro may add to it.
fn note_outline(w: &mut Walker, node: Node, body: Node, trait_name: &str) {
    let items = parts(body);
    if trait_name.is_empty() || body.has_error() || items.iter().any(|item| item.kind() == "macro_invocation")
    {
        return;
    }
    let mut outline = trait_name.to_owned();
    for name in items.into_iter().filter_map(|item| item.child_by_field_name("name")) {
        outline.extend([" ", w.text(name)]);
    }
    let outline = w.out.literal(outline);
    w.out.refer(w.context.from, EdgeType::Implements, outline, node.start_byte());
}

/// Reads the type parameters of an `impl` and the type that it is for.
fn read_heading<'s, 't>(w: &mut Walker<'_, 's, 't>, node: Node<'t>, target: Node<'t>) -> Container<'s> {
    let mut parameters = generics::parameters(w, node, UNKNOWN);
    for parameter in &parameters {
        parameter.declare(w, None);
    }
    let mut inner = target;
    while let ("reference_type" | "pointer_type", Some(referent)) =
        (inner.kind(), inner.child_by_field_name("type"))
    {
        inner = referent;
    }
    let (path, mut written) = match inner.kind() {
        "generic_type" => {
            (inner.child_by_field_name("type"), inner.child_by_field_name("type_arguments").map(parts))
        }
        "array_type" => (None, inner.child_by_field_name("element").map(|item| [item].into_iter().collect())),
        _ => (Some(inner), None),
    };
    let mut class = match path {
        Some(path) => types::read(w, path, UNKNOWN),
        None => library::item(w, library::SLICE),
    };
    let mut written = written.take().unwrap_or_default();
    written.retain(|argument| argument.kind() != "lifetime");
    let index_of = |w: &Walker, parameters: &[Parameter], node| {
        parameters.iter().position(|parameter| parameter.name == w.text(node))
    };
    for (position, &argument) in written.iter().enumerate() {
        if let Some(index) = index_of(w, &parameters, argument) {
            (parameters[index].owner, parameters[index].position) = (class, position);
        }
    }
    w.variables.set("Self", class);
    generics::declare(w, node, &mut parameters);
    let mut arguments = Vec::new();
    for &argument in &written {
        arguments.push(index_of(w, &parameters, argument).ok_or_else(|| types::read(w, argument, UNKNOWN)));
    }
    let name = path.map_or(Some(library::SLICE), |path| paths::last_name(w, path));
    let mut home = name.map_or(Home::Unnamed, |name| Home::Added(w.out.intern(name)));
    if let Some(index) = index_of(w, &parameters, inner) {
        class = w.variables.get(w.text(inner)).unwrap_or(UNKNOWN);
        // One for every `T: Bound` adds to that trait, and one for `&T` only passes on what `T` has.
        let bound = parameters[index].bounds.first().filter(|_| inner == target);
        home = bound.and_then(|&bound| add_to_bound(w, bound)).map_or(Home::Unnamed, Home::Added);
    } else if path.is_none() {
        w.append(None, BindingKey::Owner(library::SLICE), class);
    }
    Container {
        home,
        is_trait: false,
        implemented: None,
        trait_name: "",
        source_name: None,
        class,
        arguments,
        parameters,
    }
}

/// Says that the file adds members to the trait `bound`, and gives that trait's name.
fn add_to_bound(w: &mut Walker, mut bound: ExprId) -> Option<Text> {
    while let Expr::TypeArgument(generic, _) = w.out.expr(bound) {
        bound = generic;
    }
    let (Expr::Within(_, name) | Expr::Member(_, name)) = w.out.expr(bound) else { return None };
    w.append(None, BindingKey::Owner(w.out.text(name)).spelling(), bound);
    Some(name)
}

/// Reads the trait that an `impl` names, and makes it a base of the type.
/// Gives the trait and its last type argument.
fn implement<'t>(w: &mut Walker<'_, '_, 't>, written: Node<'t>, home: Home) -> (ExprId, ExprId) {
    let role = if matches!(home, Home::Scope(_)) { EdgeType::Implements } else { EdgeType::References };
    let path = written.child_by_field_name("type").unwrap_or(written);
    let implemented = paths::follow(w, path, Some(role), UNKNOWN);
    let base = types::apply(w, implemented, written.child_by_field_name("type_arguments"), [UNKNOWN; 2]);
    match home {
        Home::Scope(class) => w.append(Some(class), Slot::Bases, base),
        Home::Added(owner) => w.append(None, names::added(w.out.text(owner), Slot::Bases), base),
        Home::Unnamed => {}
    }
    (implemented, if let Expr::TypeArgument(_, argument) = w.out.expr(base) { argument } else { UNKNOWN })
}

pub fn members<'s, 't>(w: &mut Walker<'_, 's, 't>, body: Node<'t>, container: &Container<'s>) {
    for item in parts(body) {
        let symbol = match item.kind() {
            "function_item" | "function_signature_item" => read_function(w, item, Some(container)),
            "const_item" | "type_item" | "associated_type" => {
                items::read_value_or_alias(w, item).and_then(|(_, symbol, _)| symbol)
            }
            "macro_invocation" => {
                macros::with_items(w, item, |w, items| members(w, items, container));
                None
            }
            _ => {
                w.visit(item);
                None
            }
        };
        if let (Some(symbol), Some(name)) = (symbol, item.child_by_field_name("name")) {
            container.bind(w, item, name, symbol);
        }
    }
}

fn is_receiver(parameter: &Node) -> bool {
    parameter.kind() == "self_parameter"
        || parameter.child_by_field_name("pattern").is_some_and(|pattern| pattern.kind() == "self")
}

pub fn function<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    read_function(w, node, None);
    Some(UNKNOWN)
}

fn read_function<'s, 't>(
    w: &mut Walker<'_, 's, 't>,
    node: Node<'t>,
    container: Option<&Container<'s>>,
) -> Option<SymbolId> {
    let name = node.child_by_field_name("name")?;
    let heading = w.heading(node, name, node.child_by_field_name("body"));
    let symbol =
        w.define(&heading, NodeType::Function, if container.is_some() { "method" } else { "function" });
    // A method implements only that of the trait which its `impl` names.
    w.out.set_dispatch(symbol, Dispatch::Static);
    if heading.body.is_none() && container.is_some() {
        w.out.set_abstract(symbol);
    }
    if container.is_none() {
        w.declare_symbol(w.text(name), symbol);
        macros::procedural(w, node, symbol);
    }
    if container.is_none() && !w.context.in_body && heading.name == "main" {
        w.out.set_role(Role::EntryPoint);
    }
    w.scoped(|w| {
        (w.context.in_body, w.context.from) = (true, Some(symbol));
        let function = w.symbol_expr(symbol);
        let list = node.child_by_field_name("parameters").map(parts).unwrap_or_default();
        let has_receiver = list.iter().any(is_receiver);
        if let Some(container) = container {
            // A method of an `impl` has its type's arguments from its object.
            let own =
                container.declare(w, if has_receiver && !container.is_trait { UNKNOWN } else { function });
            w.variables.set("self", own);
            if container.is_trait {
                w.out.bind(Some(symbol), Slot::ReceiverType, own);
            }
        }
        let own_parameters = generics::declare_own(w, node);
        let infers = !own_parameters.is_empty() || (!has_receiver && w.out.symbol(symbol).is_generic);
        let mut position = 0;
        for parameter in list {
            let declared = match parameter.kind() {
                "parameter" => types::of(w, parameter, "type"),
                "self_parameter" | "attribute_item" => continue,
                _ => types::read(w, parameter, UNKNOWN),
            };
            if is_receiver(&parameter) {
                w.variables.set("self", declared);
                w.out.bind(Some(symbol), Slot::ReceiverType, declared);
                continue;
            }
            // Only inference and closures ask what a function takes.
            if infers || ["Fn", "fn("].iter().any(|word| w.text(parameter).contains(word)) {
                w.out.set_parameter(symbol, position, declared);
            }
            position += 1;
            if let Some(pattern) = parameter.child_by_field_name("pattern") {
                patterns::declare(w, pattern, declared);
            }
        }
        let result = types::of(w, node, "return_type");
        // Namesakes share the symbol, and a call prefers the one that is of no trait.
        let is_inherent = container.is_some_and(|container| container.implemented.is_none());
        if result.is_known() && (is_inherent || w.out.bound(Some(symbol), Slot::Result).is_none()) {
            w.out.bind(Some(symbol), Slot::Result, result);
        }
        w.variables.set(calls::RETURN, result);
        if let Some(body) = heading.body {
            calls::expecting(w, body, result, Want::Nothing);
        }
    });
    Some(symbol)
}
