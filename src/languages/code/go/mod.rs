//! Go. A package is the namespace of its name in the compilation unit of its folder.

mod constraints;
mod conversions;
mod interfaces;
mod literals;
mod methods;
pub mod misfits;
mod modules;
mod standard;
mod types;

use std::sync::LazyLock;

use tree_sitter::Node;

pub use modules::MANIFEST;

use super::dialect::Dialect;
use super::language;
use super::table::{Class, Function, Grammar, Rule, Table, parts};
use super::walk::{UNKNOWN, Walker, Want};
use crate::extract::{Dispatch, ExprId, Slot};
use crate::languages::Language;
use crate::model::EdgeType;

pub static LANGUAGE: Language = Language {
    extract: |out, cache| {
        constraints::read(out);
        super::walk::extract(&DIALECT, out, cache)
    },
    ..language!("go", ["go"], DIALECT, modules::Go)
};

static DIALECT: Dialect = Dialect {
    calls: Some(&crate::languages::calls::GO),
    is_exported: |_, name| name.starts_with(char::is_uppercase),
    sees_members: false,
    keeps_fields_apart: false,
    is_constant: |_, _| false,
    infers_lambdas: false,
    this: &[],
    base: &[],
    // Embedding has no virtual dispatch.
    dispatch: |_, _, label| if label == "interface" { Dispatch::Virtual } else { Dispatch::Final },
    ..Dialect::usual(&TABLE)
};

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(tree_sitter_go::LANGUAGE, rule));

fn rule(g: &Grammar, kind: &str) -> Rule {
    let function = || Function { generics: g.at("type_parameters"), ..g.function("result") };
    match kind {
        "interpreted_string_literal" | "raw_string_literal" => Rule::Outside,
        "identifier" | "field_identifier" | "package_identifier" => Rule::Name,
        "type_identifier" => Rule::TypeName,
        "qualified_type" | "generic_type" => Rule::Path,
        "type_arguments" => Rule::TypeArguments,
        "pointer_type"
        | "parenthesized_type"
        | "parenthesized_expression"
        | "type_elem"
        | "type_constraint" => Rule::Same(g.at("0")),
        "unary_expression" => Rule::Same(g.at("operand")).unless(types::receive),
        "binary_expression" => Rule::Same(g.at("left")),
        "slice_expression" => Rule::Same(g.at("operand")),
        "slice_type" | "array_type" | "implicit_length_array_type" | "map_type" | "channel_type" => {
            Rule::Custom(types::collection)
        }
        "index_expression" => Rule::Custom(types::index),
        "type_assertion_expression" => Rule::Cast(g.at("type")),
        "type_conversion_expression" => Rule::Cast(g.at("type")).unless(generic_call),
        "selector_expression" => Rule::Member(g.at("operand"), g.at("field")),
        "call_expression" => Rule::Call(g.at("function")).unless(built_in),
        "composite_literal" => Rule::Custom(literals::composite),
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "default_case"
        | "communication_case" => Rule::Block,
        "assignment_statement" => Rule::Write(g.at("left *")),
        "inc_statement" | "dec_statement" => Rule::Write(g.at("0")),
        "func_literal" | "function_type" => Rule::Custom(types::function),
        "struct_type" => Rule::Custom(types::unnamed_struct).unless(named_type),
        "interface_type" => Rule::Custom(types::unnamed_interface).unless(named_type),
        "type_switch_statement" => Rule::Custom(types::switch),
        "range_clause" => Rule::Custom(types::range),
        "parameter_declaration" => g.variable("name", "type", ""),
        "variadic_parameter_declaration" => g.variadic("name", "type"),
        "field_declaration" => g.variable("name", "type", "").unless(methods::embedded),
        "const_spec" => g.variable("name", "type", "value *").unless(repeated_constant),
        "var_spec" => g.variable("name", "type", "value *").unless(methods::assertion),
        "short_var_declaration" => g.variable("left *", "", "right *"),
        "receive_statement" => g.variable("left *", "", "right"),
        "type_parameter_declaration" => Rule::TypeParameter(g.at("name"), g.at("type")),
        "type_alias" => Rule::Alias(g.at("name"), g.at("type")),
        "type_spec" => Rule::Class(Class {
            body: g.at("type"),
            underlying: g.at("type"),
            ..g.class("type", "type (type_elem)")
        })
        .unless(methods::interface),
        "function_declaration" => Rule::Function(function()),
        "method_elem" => Rule::Function(function()).unless(methods::method),
        "method_declaration" => {
            Rule::Function(Function { owner: g.at("receiver 0 type"), ..function() }).unless(methods::method)
        }
        "package_clause" => Rule::Namespace(g.at("0"), g.at("")),
        "import_spec" => Rule::Custom(import),
        _ => Rule::Descend,
    }
}

fn import<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> ExprId {
    let path = node.child_by_field_name("path").map_or("", |path| w.string(path));
    let package = w.out.module(path);
    match node.child_by_field_name("name").map(|name| w.text(name)) {
        Some(".") => w.import_all(node, package),
        Some(alias) => w.import(node, package, alias),
        None => {
            w.out.refer(None, EdgeType::Imports, package, node.start_byte());
            w.append(None, Slot::UnnamedImports, package);
        }
    }
    UNKNOWN
}

/// The members of a type without a name are nobody else's.
fn named_type<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, want: Want) -> Option<ExprId> {
    (want == Want::Nothing && node.parent()?.kind() == "type_spec").then(|| w.eval_part(node, None, want))
}

/// A constant without a value has the type of the one before it.
fn repeated_constant<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    if node.child_by_field_name("value").is_some() {
        return None;
    }
    w.declaring(node, None, |w| {
        for name in parts(node) {
            w.declare_pattern(name, w.last_declared);
        }
    });
    Some(UNKNOWN)
}

/// The grammar reads a call of a generic function with one argument as a conversion.
fn generic_call<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    let callee = node.child_by_field_name("type").filter(|callee| callee.kind() == "generic_type")?;
    Some(w.call(node, Some(callee)))
}

fn built_in<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> Option<ExprId> {
    let callee = node.child_by_field_name("function")?;
    // `(*File)(nil)` converts a pointer, and makes no object.
    if let Some(pointer) = callee.named_child(0).filter(|inner| inner.kind() == "unary_expression")
        && callee.kind() == "parenthesized_expression"
        && w.text(pointer).starts_with('*')
    {
        let target = w.eval_part(node, Some(callee), Want::Value);
        return Some(w.result_of(target));
    }
    let want = match w.text(callee) {
        "new" | "make" => Want::Instance,
        "append" => Want::Value,
        _ => return None,
    };
    Some(w.eval_part(node, node.child_by_field_name("arguments")?.named_child(0), want))
}
