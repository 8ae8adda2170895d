//! Functions and methods with a body, and templates.

use std::sync::LazyLock;

use tree_sitter::Node;

use super::declarations::{Declarator, unwrap_declarator};
use super::{C_TABLE, CPP_TABLE, is_cpp, linkage, macros, tokens};
use crate::extract::{Expr, ExprId, Scope, Slot, SymbolId};
use crate::languages::code::names;
use crate::languages::code::table::{Function, Grammar, Rule, parts};
use crate::languages::code::walk::{Heading, UNKNOWN, Walker, Want};

static C_FUNCTION: LazyLock<Function> =
    LazyLock::new(|| Function { result: Grammar(C_TABLE.grammar.clone()).at("type"), ..Function::default() });

pub static CPP_FUNCTION: LazyLock<Function> = LazyLock::new(|| {
    let result = Grammar(CPP_TABLE.grammar.clone()).at("declarator (trailing_return_type) 0 | type");
    Function { result, ..Function::default() }
});

pub fn function<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> ExprId {
    let declarator = node.child_by_field_name("declarator").and_then(unwrap_declarator);
    let has_type = node.child_by_field_name("type").is_some();
    // In a body it is a looping macro, unless conditional braces have hidden where that body ends.
    let is_stray = w.context.in_body && node.start_position().column == 0 && has_type;
    let Some(Declarator { name, parameters: Some(parameters), .. }) =
        declarator.filter(|_| is_stray || w.context.owner.is_some() || !w.context.in_body)
    else {
        return unreadable_head(w, node);
    };
    let mut heading = w.heading(node, name, node.child_by_field_name("body"));
    let path = w.read_path(name);
    let Some((&last, container)) = path.names.split_last() else { return unreadable_head(w, node) };
    heading.name = last.into();
    let mut fixture = UNKNOWN;
    let head = w.out.source().get(name.start_byte()..parameters.end_byte()).unwrap_or_default();
    if let Some(made_up) =
        macros::defined_name(head).filter(|_| !has_type && container.is_empty() && w.context.owner.is_none())
    {
        heading.name = made_up.into();
        w.use_name(last, name.start_byte(), Want::Value);
        // GoogleTest's first argument is then the class that the test is a method of.
        if last.ends_with("_F") || last.ends_with("_P") {
            fixture = w.name(head.split(['(', ',']).nth(1).unwrap_or_default().trim(), Want::Type);
        }
    }
    w.scoped(|w| {
        w.push_scope(fixture);
        if is_stray {
            (w.context.in_body, w.context.owner) = (false, None);
        }
        let shape = if is_cpp(w) { &*CPP_FUNCTION } else { &*C_FUNCTION };
        let symbol = match container.last() {
            Some(owner) => qualified(w, &heading, owner, container),
            None if w.context.owner.is_some() || w.context.in_body => w.function(&heading, shape),
            None => linkage::keeping_declarations(w, last, |w| w.function(&heading, shape)),
        };
        w.inside(symbol, |w| {
            w.use_names(&path.nodes[..container.len()], None, Want::Type, Want::Type);
            w.eval_type_arguments(path.arguments, Want::Type);
            let result = symbol.and_then(|_| w.out.bound(symbol, Slot::Result)).unwrap_or(UNKNOWN);
            special_member(w, name, result);
        });
    });
    UNKNOWN
}

/// What stands before the block is some macro's invocation.
fn unreadable_head<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>) -> ExprId {
    let Some(body) = node.child_by_field_name("body").filter(|_| w.context.in_body) else {
        return w.eval_part(node, None, Want::Nothing);
    };
    tokens::read(w, node.start_byte()..body.start_byte());
    w.eval(body, Want::Nothing)
}

/// Records what a constructor, a destructor or an operator says about the class being read.
/// Says whether `name` is one of those.
pub fn special_member(w: &mut Walker, name: Node, result: ExprId) -> bool {
    let Some(owner) = w.context.owner.filter(|owner| owner.is_declaration && !w.context.in_body) else {
        return false;
    };
    match w.text(name) {
        "operator->" => w.out.bind(owner.symbol, Slot::Content, result),
        "operator[]" => w.out.bind(owner.symbol, Slot::Element, result),
        text if text.trim_start_matches('~') == owner.name => {
            w.use_name(owner.name, name.start_byte(), Want::Type);
        }
        _ => return false,
    }
    true
}

/// `void a::b() {}` is a method or a function in a namespace; only a look at `a` can tell.
fn qualified<'s, 't>(
    w: &mut Walker<'_, 's, 't>,
    heading: &Heading<'s, 't>,
    owner: &'s str,
    container: &[&'s str],
) -> Scope {
    let class = w.relative(container, Want::Type);
    if container.len() > 1 {
        let outer = w.relative(&container[..container.len() - 1], Want::Type);
        w.push_scope(outer);
    }
    let symbol = w.extend(owner, class, |w| w.function(heading, &CPP_FUNCTION))?;
    if owner.starts_with(char::is_lowercase) && owner != heading.name {
        let space = names::qualified(&w.context.space, container.join("."));
        let function = w.symbol_expr(symbol);
        w.out.set_exported(symbol, w.context.can_export);
        w.out.bind(None, names::qualified(&space, &heading.name), function);
    }
    Some(symbol)
}

/// The parameters come before the definition that has them, so they know it by its name.
pub fn template<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> ExprId {
    let list = node.child_by_field_name("parameters");
    let owner = parts(node).pop().map_or(UNKNOWN, |item| template_owner(w, item));
    let first = SymbolId::new(w.out.symbol_count());
    w.scoped(|w| {
        let was_in_body = std::mem::replace(&mut w.context.in_body, true);
        for (position, parameter) in list.map(parts).unwrap_or_default().into_iter().enumerate() {
            w.context.generic = (owner, position);
            w.visit(parameter);
        }
        w.start_type_parameters(UNKNOWN);
        w.context.in_body = was_in_body;
        w.visit_rest(node, list.as_slice());
    });
    if owner.is_known() && first.index() < w.out.symbol_count() {
        let defined = w.symbol_expr(first);
        w.out.type_parameter(defined, 0, UNKNOWN);
    }
    UNKNOWN
}

/// For `T Box<T>::get()` it is the class. A specialisation's parameters are not its template's.
fn template_owner<'t>(w: &mut Walker<'_, '_, 't>, item: Node<'t>) -> ExprId {
    let declared = || Some(unwrap_declarator(item.child_by_field_name("declarator")?)?.name);
    let Some(name) = item.child_by_field_name("name").or_else(declared) else { return UNKNOWN };
    let path = w.read_path(name);
    let is_of_class = matches!(w.table.of(name), Rule::Path) && w.text(name).contains(">::");
    let owner = match path.names.split_last() {
        Some((_, class)) if is_of_class => w.relative(class, Want::Type),
        _ if path.arguments.is_some() => UNKNOWN,
        _ => w.relative(&path.names, Want::Type),
    };
    if matches!(w.out.expr(owner), Expr::Within(..) | Expr::Member(..)) { owner } else { UNKNOWN }
}
