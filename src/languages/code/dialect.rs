//! The ways in which languages differ that their syntax tables do not show.

use std::borrow::Cow;
use std::sync::LazyLock;

use tree_sitter::Node;

use super::table::Table;
use super::walk::Walker;
use crate::extract::{Builder, Collections, Dispatch, ExprId};
use crate::languages::calls;

type Words = &'static [&'static str];

pub struct Dialect {
    pub table: &'static LazyLock<Table>,
    /// How frameworks read its calls, if it has any frameworks.
    pub calls: Option<&'static calls::Grammar>,
    /// The text to parse, with everything at the same offsets as in the source.
    pub prepare: fn(&str) -> Cow<'_, str>,
    /// Not where unexpanded macros make valid code look broken.
    pub reports_syntax_errors: bool,
    pub line_comments: Words,
    /// Whether a top-level definition with these modifiers and this name is exported.
    pub is_exported: fn(modifiers: &str, name: &str) -> bool,
    /// Whether a variable or field with these modifiers and this name is a constant.
    pub is_constant: fn(modifiers: &str, name: &str) -> bool,
    /// How a method with these modifiers and this name, in a type with this label, is overridden.
    pub dispatch: fn(modifiers: &str, name: &str, label: &str) -> Dispatch,
    /// Whether a top-level `private` hides a definition from the rest of its package.
    pub has_private_files: bool,
    /// Whether a name outside all namespaces is bound as it is written, which stores it only once.
    pub has_plain_globals: bool,
    /// Whether a class can get members from another declaration of the same name.
    pub is_open: fn(modifiers: &str) -> bool,
    /// Whether code in `a.b` sees the names in `a` and at the top.
    pub sees_outer_namespaces: bool,
    /// Whether a class's members can be named without `this`.
    pub sees_members: bool,
    /// Whether a field and a method or type can have one name. If not, facts need one key for both.
    pub keeps_fields_apart: bool,
    /// Whether a variable hides a function of its name from calls.
    pub calls_variables: bool,
    /// Whether the count of a call's arguments chooses among overloads, also across a hierarchy.
    pub counts_arguments: bool,
    /// Whether `Result` and `Result<T>` can be different types.
    pub counts_type_arguments: bool,
    /// Whether a field can override another, as a method does.
    pub has_virtual_fields: bool,
    /// Whether a lambda may leave the types of its parameters to the function that takes it.
    pub infers_lambdas: bool,
    /// Whether naming a method calls it.
    pub calls_without_arguments: bool,
    /// Whether types can be used without an import that names their file.
    pub has_implicit_imports: bool,
    /// The names of the object itself, of it as its base, and of its class.
    pub this: Words,
    pub base: Words,
    pub own_class: Words,
    /// The name of a constructor, where that is not its class's.
    pub constructor: &'static str,
    /// The parameter of a lambda that declares none.
    pub implicit_parameter: Option<&'static str>,
    /// The method that runs when an object is called.
    pub call_operator: Option<&'static str>,
    pub collections: Collections,
    /// Methods of collections that give a list of what a function gives.
    pub mapping_methods: Words,
    /// An object of any other generic type of the library, given objects of its arguments' types.
    pub library_type: fn(&mut Builder, name: &str, arguments: &[ExprId]) -> ExprId,
    /// Declares the names in a pattern that takes a value apart, such as `Some(x)`.
    pub destructure: for<'t> fn(&mut Walker<'_, '_, 't>, Node<'t>, ExprId) -> Option<()>,
}

impl Dialect {
    /// What most of the languages do.
    pub const fn usual(table: &'static LazyLock<Table>) -> Self {
        Self {
            table,
            calls: None,
            prepare: |text| Cow::Borrowed(text),
            reports_syntax_errors: true,
            line_comments: &["//"],
            is_exported: |modifiers, _| {
                !has_word(modifiers, "private") && !has_word(modifiers, "fileprivate")
            },
            is_constant: |modifiers, _| {
                has_word(modifiers, "const") || has_word(modifiers, "static") && has_word(modifiers, "final")
            },
            dispatch: |modifiers, _, _| {
                virtual_unless(has_word(modifiers, "private") || has_word(modifiers, "static"))
            },
            has_private_files: false,
            has_plain_globals: false,
            is_open: |_| false,
            sees_outer_namespaces: false,
            sees_members: true,
            keeps_fields_apart: true,
            calls_variables: true,
            counts_arguments: false,
            counts_type_arguments: false,
            has_virtual_fields: false,
            infers_lambdas: true,
            calls_without_arguments: false,
            has_implicit_imports: true,
            this: &["this"],
            base: &["super"],
            own_class: &[],
            constructor: "",
            implicit_parameter: None,
            call_operator: None,
            collections: Collections::NONE,
            mapping_methods: &[],
            library_type: |_, _, _| ExprId::UNKNOWN,
            destructure: |_, _, _| None,
        }
    }
}

pub fn virtual_unless(is_static: bool) -> Dispatch {
    if is_static { Dispatch::Static } else { Dispatch::Virtual }
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|other| other == word)
}
