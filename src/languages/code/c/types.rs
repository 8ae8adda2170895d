//! Structs, unions, enums and typedefs.
//!
//! In C a pointer to a struct and an array of it count as the struct, since all have its members.

use tree_sitter::Node;

use super::declarations::{self, unwrap_declarator};
use super::is_cpp;
use super::linkage::{self, Declared};
use crate::extract::{BindingKey, Expr, ExprId, SymbolId, Use};
use crate::languages::code::table::{Class, Nodes, parts};
use crate::languages::code::walk::{Heading, Owner, UNKNOWN, Walker, Want};
use crate::model::{EdgeType, NodeType};

/// The key of a tag. In C a function or a variable may have the same name.
fn tag_key(w: &Walker, tag: &str) -> String {
    if is_cpp(w) { tag.to_owned() } else { BindingKey::Type(tag).spelling() }
}

fn tagged(w: &mut Walker, tag: &str) -> ExprId {
    let key = w.out.intern(tag_key(w, tag));
    w.out.add(Expr::Within(w.context.scope_chain, key))
}

/// Records a use of `struct tag`, and gives an object of it.
pub fn use_tag<'s>(w: &mut Walker<'_, 's, '_>, tag: &'s str, offset: usize) -> ExprId {
    if let Some(local) = w.declared.get(tag) {
        return local;
    }
    let class = tagged(w, tag);
    w.out.add_use(Use::name(w.context.from, EdgeType::References, tag, offset), class);
    w.out.add(Expr::Instance(class))
}

/// Reads a type that is named ahead of its definition, which any file may have.
fn declare_ahead<'s>(w: &mut Walker<'_, 's, '_>, tag: Node) {
    if w.context.owner.is_none() && !w.context.in_body {
        linkage::declare(w, tag_key(w, w.text(tag)).into(), Declared::Type);
    }
    let class = tagged(w, w.text(tag));
    w.out.add_use(Use::name(w.context.from, EdgeType::ImportsName, w.text(tag), tag.start_byte()), class);
}

fn label(node: Node) -> &'static str {
    ["struct", "union", "enum"].into_iter().find(|label| node.kind().starts_with(label)).unwrap_or("class")
}

/// Reads a struct, union, enum or class, but for a named class of C++, which the shared walker reads.
pub fn specifier<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, want: Want) -> Option<ExprId> {
    let (tag, body) = (node.child_by_field_name("name"), node.child_by_field_name("body"));
    Some(match (tag, body) {
        (Some(tag), None) if tag.kind() != "type_identifier" || (is_cpp(w) && want != Want::Nothing) => {
            w.eval(tag, want)
        }
        (Some(tag), None) if want == Want::Nothing && w.out.source()[node.end_byte()..].starts_with(';') => {
            declare_ahead(w, tag);
            UNKNOWN
        }
        (Some(tag), None) => use_tag(w, w.text(tag), tag.start_byte()),
        (_, None) => UNKNOWN,
        (Some(tag), Some(_)) if is_cpp(w) && label(node) != "enum" => {
            // A specialisation has types in its name.
            w.eval_type_arguments(w.read_path(tag).arguments, Want::Type);
            return None;
        }
        (Some(tag), Some(_)) if w.context.in_body && !is_cpp(w) => {
            w.declared.set(w.text(tag), UNKNOWN);
            unnamed(w, node)?
        }
        (Some(tag), Some(_)) => define(w, node, w.heading(node, w.last_name_node(tag)?, body), true),
        (None, Some(_)) => unnamed(w, node)?,
    })
}

/// Defines a type of C or an enum, reads its members, and gives an object of it.
fn define<'s, 't>(
    w: &mut Walker<'_, 's, 't>,
    node: Node<'t>,
    heading: Heading<'s, 't>,
    is_tag: bool,
) -> ExprId {
    let (name, mark) = (w.text(heading.name_node), w.out.part_mark());
    // C has no nested types: one that is written inside another is the file's.
    let outer = if is_cpp(w) { None } else { w.context.owner.take() };
    let symbol = w.define(&heading, NodeType::Class, label(node));
    let class = w.symbol_expr(symbol);
    if is_tag && !is_cpp(w) {
        w.out.bind(None, BindingKey::Type(name), class);
    } else {
        w.declare(name, class);
    }
    match heading.body {
        Some(body) if label(node) == "enum" => enumerators(w, node, body, Some(symbol)),
        Some(body) => with_members_in(w, symbol, true, |w| w.visit_rest(body, &[])),
        None => {}
    }
    if outer.is_some() {
        w.out.treat_as_text_since(mark);
        w.context.owner = outer;
    }
    w.out.add(Expr::Instance(class))
}

/// Runs `walk` with `symbol` as the parent of the members found, and with `binds` as their scope.
fn with_members_in<'s, 't, T>(
    w: &mut Walker<'_, 's, 't>,
    symbol: SymbolId,
    binds: bool,
    walk: impl FnOnce(&mut Walker<'_, 's, 't>) -> T,
) -> T {
    let owner = Owner {
        name: "",
        class: w.symbol_expr(symbol),
        symbol: Some(symbol),
        is_declaration: binds,
        is_extension: false,
        is_local: w.context.in_body,
        superclass: UNKNOWN,
        outer_scope_chain: w.context.scope_chain,
    };
    w.scoped(|w| {
        (w.context.owner, w.context.from, w.context.in_body) = (Some(owner), Some(symbol), false);
        walk(w)
    })
}

/// A type without a name. Its fields belong to the variable that has it, or else to the struct around it.
fn unnamed<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>) -> Option<ExprId> {
    let body = node.child_by_field_name("body")?;
    if label(node) == "enum" {
        enumerators(w, node, body, None);
        return Some(UNKNOWN);
    }
    if is_cpp(w) && parts(body).iter().any(|member| member.kind() != "field_declaration") {
        return None;
    }
    let Some(variable) =
        w.context.from.filter(|&from| !w.context.in_body && w.out.symbol(from).is_variable())
    else {
        let is_member = !w.context.in_body && w.context.owner.is_some();
        w.scoped(|w| {
            w.context.in_body = !is_member;
            w.visit_rest(body, &[]);
        });
        return Some(UNKNOWN);
    };
    // The struct around this one collects the fields.
    if w.context.owner.is_some_and(|owner| owner.symbol == Some(variable)) {
        w.visit_rest(body, &[]);
        return Some(UNKNOWN);
    }
    let first = w.out.symbol_count();
    with_members_in(w, variable, false, |w| w.visit_rest(body, &[]));
    let mut fields = Vec::new();
    for field in (first..w.out.symbol_count()).map(SymbolId::new) {
        if w.out.symbol(field).parent == Some(variable) {
            fields.push((w.out.text(w.out.symbol(field).name).to_owned(), w.symbol_expr(field)));
        }
    }
    Some(w.out.record(fields))
}

fn enumerators<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, body: Node<'t>, owner: Option<SymbolId>) {
    let is_scoped = node.child(1).is_some_and(|keyword| matches!(keyword.kind(), "class" | "struct"));
    w.eval_some(node.child_by_field_name("base"), Want::Type);
    let outer = if is_cpp(w) { None } else { w.context.owner.take() };
    for enumerator in body.named_children(&mut body.walk()) {
        let Some(name) = enumerator.child_by_field_name("name") else {
            w.visit(enumerator);
            continue;
        };
        let hoist = |w: &mut Walker<'_, '_, 't>| {
            w.declaring(enumerator, None, |w| {
                w.set_declared_kind(Some((NodeType::Constant, "variant")));
                w.hoist_variable(name)
            })
        };
        let symbol = match owner {
            Some(owner) => with_members_in(w, owner, false, hoist),
            None => hoist(w),
        };
        w.inside(symbol, |w| w.eval_some(enumerator.child_by_field_name("value"), Want::Nothing));
        let Some(constant) = symbol.map(|symbol| w.symbol_expr(symbol)) else {
            w.variables.set(w.text(name), UNKNOWN);
            continue;
        };
        if owner.is_some() && is_cpp(w) {
            w.out.bind(owner, w.text(name), constant);
        }
        if !is_scoped {
            w.declare(w.text(name), constant);
        }
    }
    w.context.owner = outer.or(w.context.owner);
}

/// `typedef struct { … } Point;` defines a class, and `typedef struct Point Point;` nothing new.
pub fn typedef<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> ExprId {
    let Some(target) = node.child_by_field_name("type") else {
        return w.eval_part(node, None, Want::Nothing);
    };
    let declarators: Nodes = node.children_by_field_name("declarator", &mut node.walk()).collect();
    let mut aliases: Vec<_> = declarators.iter().copied().filter_map(unwrap_declarator).collect();
    let mut done: Nodes = aliases.iter().map(|alias| alias.name).chain([target]).collect();
    let is_specifier = label(target) != "class" || target.kind() == "class_specifier";
    let (tag, body) =
        (target.child_by_field_name("name").filter(|_| is_specifier), target.child_by_field_name("body"));
    let namesake = tag.and_then(|tag| aliases.iter().position(|alias| w.text(alias.name) == w.text(tag)));
    let mut first = None;
    let object = match (tag, body, namesake) {
        _ if w.context.in_body => declarations::declared_type(w, Some(target)),
        (None, Some(_), _) if !aliases.is_empty() => {
            named_by_typedef(w, node, target, aliases.remove(0).name)
        }
        (Some(tag), None, Some(position)) => {
            aliases.remove(position);
            declare_ahead(w, tag);
            let class = tagged(w, w.text(tag));
            w.out.add(Expr::Instance(class))
        }
        _ => {
            // A plain name falls back on the tag.
            if let Some(position) = namesake {
                aliases.remove(position);
            }
            first = aliases.first().filter(|_| body.is_none()).map(|alias| w.define_alias(node, alias.name));
            w.inside(first, |w| declarations::declared_type(w, Some(target)))
        }
    };
    for (index, alias) in aliases.into_iter().enumerate() {
        let (name, object) = (w.text(alias.name), alias.object(w, object));
        if w.context.in_body {
            w.declared.set(name, object);
            continue;
        }
        let symbol = first.filter(|_| index == 0).unwrap_or_else(|| w.define_alias(node, alias.name));
        // A class can be extended and called, which an object of it cannot.
        let held =
            if let (Expr::Instance(class), true) = (w.out.expr(object), is_cpp(w)) { class } else { object };
        w.out.set_alias(symbol, held);
        w.declare_symbol(name, symbol);
    }
    done.sort_by_key(Node::end_byte);
    w.inside(first, |w| declarations::visit_declarators(w, node, &done));
    UNKNOWN
}

fn named_by_typedef<'t>(
    w: &mut Walker<'_, '_, 't>,
    typedef: Node<'t>,
    target: Node<'t>,
    name: Node<'t>,
) -> ExprId {
    let heading =
        w.heading(if is_cpp(w) { target } else { typedef }, name, target.child_by_field_name("body"));
    if !is_cpp(w) || label(target) == "enum" {
        return define(w, target, heading, false);
    }
    w.class(&heading, &[w.text(name)], &Class { label: label(target), ..Class::default() });
    let class = w.name(w.text(name), Want::Type);
    w.out.add(Expr::Instance(class))
}
