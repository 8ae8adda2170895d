//! Records what tells which interfaces a type satisfies: method sets, signatures and embedding.

use tree_sitter::Node;

use super::modules::PREDECLARED;
use super::standard;
use crate::extract::{BindingKey, Expr, ExprId, Slot};
use crate::languages::code::names;
use crate::languages::code::table::{Rule, parts};
use crate::languages::code::walk::{UNKNOWN, Walker, Want};
use crate::model::EdgeType;

/// Reads a type's or an interface's method, and adds it to the method set.
pub fn method<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, want: Want) -> Option<ExprId> {
    let name = w.text(node.child_by_field_name("name")?);
    let receiver = node.child_by_field_name("receiver").and_then(|list| list.named_child(0));
    let receiver = receiver.and_then(|receiver| receiver.child_by_field_name("type"));
    let owner = match receiver {
        Some(receiver) => w.last_name(receiver)?,
        None => w.context.owner?.name,
    };
    w.scoped(|w| {
        if let Some(arguments) = receiver.and_then(|receiver| w.read_path(receiver).arguments) {
            let class = w.name(owner, Want::Type);
            for (position, argument) in parts(arguments).into_iter().enumerate() {
                let parameter = w.out.type_parameter(class, position, UNKNOWN);
                w.declared.set(w.text(argument), parameter);
            }
        }
        let table = w.table;
        w.apply(table.of(node), node, want);
        let bound = match receiver {
            Some(_) => w.out.bound(None, names::added(owner, name)),
            None => w.out.bound(w.context.owner.and_then(|owner| owner.symbol), name),
        };
        if let Some(Expr::Symbol(symbol)) = bound.map(|bound| w.out.expr(bound)) {
            let signature = signature(w, node);
            w.out.bind(Some(symbol), Slot::Signature, signature);
            let name = w.out.literal(name);
            w.append(None, BindingKey::Entry(Slot::Methods, owner), name);
        }
    });
    Some(UNKNOWN)
}

/// Reads an interface, and lets types find it by one of its methods or else by what it embeds.
pub fn interface<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, want: Want) -> Option<ExprId> {
    let body = node.child_by_field_name("type").filter(|body| body.kind() == "interface_type")?;
    let (name, table) = (w.text(node.child_by_field_name("name")?), w.table);
    w.apply(table.of(node), node, want);
    let class = w.declared.get(name).or_else(|| w.out.bound(None, names::qualified(&w.context.space, name)));
    let (class, members) = (class.unwrap_or(UNKNOWN), parts(body));
    // The longest name is likely to be the rarest, and so the least often looked up in vain.
    let mut names = Vec::new();
    for &member in &members {
        match member.child_by_field_name("name") {
            Some(name) => names.push(w.text(name)),
            None => {
                for name in standard::methods(w.text(member)).into_iter().flatten() {
                    names.push(name);
                }
                note_embedded(w, class, member);
            }
        }
    }
    match names.into_iter().max_by_key(|name| name.len()) {
        Some(longest) => w.append(None, BindingKey::Entry(Slot::InterfacesByMethod, longest), class),
        None => {
            for member in members {
                if let Some(embedded) = w.last_name(member) {
                    w.append(None, BindingKey::Entry(Slot::Embedders, embedded), class);
                }
            }
        }
    }
    Some(UNKNOWN)
}

/// A field without a name embeds its type, and goes by that type's name.
pub fn embedded<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    let embedded = node.child_by_field_name("type").filter(|_| node.child_by_field_name("name").is_none())?;
    let (name, owner) = (w.last_name(embedded)?, w.context.owner?);
    let (class, _) = w.eval_as(embedded, Want::Type, EdgeType::Inherits);
    w.add_base(class);
    note_embedded(w, owner.class, embedded);
    w.declare_variable(name, class);
    w.append(None, BindingKey::Entry(Slot::Embedders, name), owner.class);
    Some(UNKNOWN)
}

fn note_embedded<'t>(w: &mut Walker<'_, '_, 't>, owner: ExprId, embedded: Node<'t>) {
    if let Expr::Symbol(owner) = w.out.expr(owner) {
        let path = w.read_path(embedded).names;
        let (class, written) = (w.relative(&path, Want::Type), w.out.intern(path.join(".")));
        let field = w.out.add(Expr::Field(class, written));
        w.append(Some(owner), Slot::Embedded, field);
    }
}

/// `var _ Reader = (*File)(nil)` states that a type satisfies an interface, whatever it embeds.
pub fn assertion<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    node.child_by_field_name("name").filter(|&name| w.text(name) == "_")?;
    let value = w.text(node.child_by_field_name("value")?);
    let written = value.trim_start_matches("new(").trim_start_matches(['(', '*', '&']);
    let owner = written.split(['(', ')', '{', '[']).next().filter(|owner| !owner.contains('.'))?;
    let path = w.read_path(node.child_by_field_name("type")?).names;
    let interface = w.relative(&path, Want::Type);
    w.append(None, BindingKey::Entry(Slot::Interfaces, owner), interface);
    None
}

/// A field for each parameter and result. Its name is the position and the type as [`spell`] writes
/// it, and its value is the first type in it that is not built in.
fn signature<'t>(w: &mut Walker<'_, '_, 't>, method: Node<'t>) -> ExprId {
    let mut fields = Vec::new();
    for side in ["parameters", "result"] {
        for (position, written) in types_in(method.child_by_field_name(side)).into_iter().enumerate() {
            let (mut spelling, mut named) = (format!("{}{position} ", &side[..1]), None);
            spell(w, written, &mut spelling, &mut named);
            let (named, spelling) = (named.unwrap_or_else(|| w.out.outside()), w.out.intern(spelling));
            fields.push(w.out.add(Expr::Field(named, spelling)));
        }
    }
    w.out.any_of(fields)
}

/// The type of each parameter in a list, or a lone result. A variadic one is its whole declaration.
pub fn types_in(list: Option<Node>) -> Vec<Node> {
    let Some(list) = list.filter(|list| list.kind() == "parameter_list") else { return Vec::from_iter(list) };
    let mut types = Vec::new();
    for parameter in parts(list) {
        let count = parameter.children_by_field_name("name", &mut parameter.walk()).count();
        let written = parameter.child_by_field_name("type").filter(|_| !is_variadic(parameter));
        types.extend(std::iter::repeat_n(written.unwrap_or(parameter), count.max(1)));
    }
    types
}

pub fn is_variadic(parameter: Node) -> bool {
    parameter.kind() == "variadic_parameter_declaration"
}

/// Writes a type without the names of packages and parameters. A type parameter is `?`.
fn spell<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, text: &mut String, named: &mut Option<ExprId>) {
    match (w.table.of(node), node.kind()) {
        (Rule::TypeName, _) | (_, "qualified_type") => {
            let path = w.read_path(node).names;
            match path[..] {
                [name] if w.declared.get(name).is_some() => text.push('?'),
                ["any"] => text.push_str("interface{}"),
                ["byte"] => text.push_str("uint8"),
                ["rune"] => text.push_str("int32"),
                [name] if PREDECLARED.contains(&name) => text.push_str(name),
                [.., name] => {
                    text.push_str(name);
                    named.get_or_insert_with(|| w.relative(&path, Want::Type));
                }
                [] => {}
            }
        }
        (_, "function_type") => {
            for side in ["parameters", "result"] {
                text.push('(');
                for written in types_in(node.child_by_field_name(side)) {
                    spell(w, written, text, named);
                    text.push(',');
                }
                text.push(')');
            }
        }
        // A tag or an array's length may be a constant's value, which no store keeps.
        (
            _,
            "identifier" | "comment" | "raw_string_literal" | "interpreted_string_literal" | "int_literal",
        ) => {}
        _ if node.child_count() == 0 => text.push_str(w.text(node).trim()),
        _ => {
            for child in node.children(&mut node.walk()) {
                spell(w, child, text, named);
            }
        }
    }
}
