//! Rust. A module is a namespace of one file, and `use` binds names in it.

mod calls;
mod cargo;
mod expressions;
mod generics;
mod impls;
mod items;
mod layout;
mod library;
mod macro_scope;
mod macros;
mod members;
mod modules;
mod paths;
mod patterns;
mod tokens;
mod types;
mod uses;
mod variants;

use std::sync::LazyLock;

pub use cargo::MANIFEST;

pub use library::required::required_methods;

use super::dialect::Dialect;
use super::language;
use super::table::{Grammar, Rule, Table};
use super::walk::UNKNOWN;
use crate::languages::Language;

pub static LANGUAGE: Language = language!("rust", ["rs"], DIALECT, modules::Rust);

static DIALECT: Dialect = Dialect {
    is_exported: |modifiers, _| modifiers.starts_with("pub"),
    sees_members: false,
    has_implicit_imports: false,
    this: &[],
    base: &[],
    ..Dialect::usual(&TABLE)
};

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(tree_sitter_rust::LANGUAGE, rule));

fn rule(g: &Grammar, kind: &str) -> Rule {
    match kind {
        "lifetime" | "label" | "visibility_modifier" | "where_clause" | "extern_modifier" => Rule::Skip,
        "identifier" | "self" => Rule::Name.unless(|w, node, want| Some(paths::value(w, node, want))),
        // The node around such a name reads it.
        "field_identifier" | "super" | "crate" => Rule::Name.unless(|_, _, _| Some(UNKNOWN)),
        "type_identifier" => Rule::TypeName.unless(|w, node, want| Some(types::any(w, node, want))),
        "scoped_identifier" | "generic_function" | "generic_pattern" => Rule::Custom(paths::value),
        "scoped_type_identifier" | "generic_type" | "reference_type" | "tuple_type" | "array_type" => {
            Rule::Custom(types::any)
        }
        "string_literal" | "raw_string_literal" | "char_literal" | "boolean_literal" => {
            Rule::Custom(expressions::literal)
        }
        "parenthesized_expression" | "unary_expression" => Rule::Same(g.at("0")),
        "reference_expression" | "unsafe_block" | "async_block" | "const_block" => Rule::Same(g.at("last")),
        "await_expression" => Rule::Content(g.at("0")),
        "field_expression" => Rule::Custom(calls::field),
        "call_expression" => Rule::Custom(calls::call),
        "return_expression" => Rule::Custom(calls::returned),
        "closure_expression" => Rule::Custom(calls::closure),
        "block" => Rule::Custom(expressions::block),
        "expression_statement" => Rule::Custom(expressions::statement),
        "let_declaration" | "let_condition" => Rule::Custom(expressions::binding),
        "assignment_expression" | "compound_assignment_expr" => Rule::Custom(expressions::assignment),
        "if_expression" => Rule::Custom(expressions::condition),
        "match_expression" => Rule::Custom(expressions::match_arms),
        "for_expression" => Rule::Custom(expressions::for_loop),
        "while_expression" => Rule::Block,
        "struct_expression" => Rule::Custom(expressions::struct_literal),
        "tuple_expression" => Rule::Custom(expressions::tuple),
        "array_expression" | "range_expression" => Rule::Custom(expressions::sequence),
        "index_expression" => Rule::Custom(expressions::index),
        "try_expression" => Rule::Custom(expressions::try_operator),
        "type_cast_expression" => Rule::Custom(expressions::cast),
        "function_item" | "function_signature_item" => {
            Rule::Function(g.function("return_type")).unless(impls::function)
        }
        "impl_item" => Rule::Custom(impls::implementation),
        "struct_item" | "enum_item" | "union_item" | "trait_item" => Rule::Custom(items::class),
        "type_parameters" => Rule::Custom(generics::of_type),
        "trait_bounds" => Rule::Custom(items::supertraits),
        "declaration_list" => Rule::Custom(items::declarations),
        "field_declaration_list" | "ordered_field_declaration_list" => Rule::Custom(items::fields),
        "enum_variant" => Rule::Custom(items::variant),
        "const_item" | "static_item" | "type_item" | "associated_type" => Rule::Custom(items::value_or_alias),
        "mod_item" => Rule::Custom(uses::module),
        "use_declaration" => Rule::Custom(uses::declaration),
        "extern_crate_declaration" => Rule::Custom(uses::extern_crate),
        "macro_definition" => Rule::Custom(macros::definition),
        "macro_invocation" => Rule::Custom(macros::invocation),
        "attribute" => Rule::Custom(macros::attribute),
        _ => Rule::Descend,
    }
}
