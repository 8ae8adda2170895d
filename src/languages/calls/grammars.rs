//! Which kinds of syntax node are which terms, in each tree-sitter grammar that has frameworks.

use crate::frameworks::{self, Family};

/// Steps, with spaces between: a field's name, a child's kind, `0` for the first named child, or `last`.
type Part = &'static str;

#[derive(Clone, Copy)]
pub enum Shape {
    Name,
    /// The object and the name.
    Member(Part, Part),
    /// The callee and the list of arguments.
    Call(Part, Part),
    /// The object, the method's name and the list of arguments.
    MethodCall(Part, Part, Part),
    String,
    Symbol,
    /// With the operator that joins strings.
    Binary(&'static str),
    /// Strings that stand side by side.
    Strings,
    List,
    /// A key and a value, or only a value.
    Pair,
    /// It stands for this part.
    Same(Part),
    Function,
    /// With its name.
    Definition(Part),
    /// A definition after its decorators.
    Decorated,
    Decorator,
    /// A decorator that has its own name and arguments.
    Annotation,
    Assignment(Part, Part),
    Other,
}

pub type Shapes = fn(&str) -> Shape;

/// The frameworks of a language, and the shapes of its syntax.
pub struct Grammar {
    pub(super) family: &'static Family,
    pub(super) shapes: Shapes,
}

pub static PYTHON: Grammar = Grammar { family: &frameworks::PYTHON, shapes: python };
pub static GO: Grammar = Grammar { family: &frameworks::GO, shapes: go };
pub static JAVA: Grammar = Grammar { family: &frameworks::JVM, shapes: java };
pub static KOTLIN: Grammar = Grammar { family: &frameworks::JVM, shapes: kotlin };
pub static RUBY: Grammar = Grammar { family: &frameworks::RUBY, shapes: ruby };
pub static PHP: Grammar = Grammar { family: &frameworks::PHP, shapes: php };

fn python(kind: &str) -> Shape {
    match kind {
        "identifier" => Shape::Name,
        "attribute" => Shape::Member("object", "attribute"),
        "call" => Shape::Call("function", "arguments"),
        "string" => Shape::String,
        "concatenated_string" => Shape::Strings,
        "binary_operator" => Shape::Binary("+"),
        "list" | "tuple" | "set" | "dictionary" => Shape::List,
        "pair" | "keyword_argument" => Shape::Pair,
        "parenthesized_expression" | "await" | "list_splat" | "interpolation" => Shape::Same("0"),
        "lambda" => Shape::Function,
        "function_definition" | "class_definition" => Shape::Definition("name"),
        "decorated_definition" => Shape::Decorated,
        "decorator" => Shape::Decorator,
        "assignment" | "augmented_assignment" => Shape::Assignment("left", "right"),
        _ => Shape::Other,
    }
}

fn go(kind: &str) -> Shape {
    match kind {
        "identifier" | "type_identifier" => Shape::Name,
        "selector_expression" => Shape::Member("operand", "field"),
        "qualified_type" => Shape::Member("package", "name"),
        "call_expression" => Shape::Call("function", "arguments"),
        "composite_literal" => Shape::Call("type", "body"),
        "interpreted_string_literal" | "raw_string_literal" => Shape::String,
        "binary_expression" => Shape::Binary("+"),
        "keyed_element" | "literal_element" => Shape::Pair,
        "parenthesized_expression" | "unary_expression" => Shape::Same("0"),
        "expression_list" => Shape::List,
        "func_literal" => Shape::Function,
        "function_declaration" | "method_declaration" => Shape::Definition("name"),
        "short_var_declaration" | "assignment_statement" => Shape::Assignment("left", "right"),
        "var_spec" | "const_spec" => Shape::Assignment("name", "value"),
        _ => Shape::Other,
    }
}

fn java(kind: &str) -> Shape {
    match kind {
        "identifier" | "type_identifier" | "this" => Shape::Name,
        "field_access" => Shape::Member("object", "field"),
        "scoped_identifier" => Shape::Member("scope", "name"),
        "method_invocation" => Shape::MethodCall("object", "name", "arguments"),
        "object_creation_expression" => Shape::Call("type", "arguments"),
        "string_literal" => Shape::String,
        "binary_expression" => Shape::Binary("+"),
        "element_value_array_initializer" => Shape::List,
        "element_value_pair" => Shape::Pair,
        "parenthesized_expression" | "class_literal" => Shape::Same("0"),
        "lambda_expression" => Shape::Function,
        "class_declaration"
        | "interface_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "method_declaration"
        | "constructor_declaration" => Shape::Definition("name"),
        "field_declaration" => Shape::Definition("declarator name"),
        "annotation" | "marker_annotation" => Shape::Annotation,
        "variable_declarator" => Shape::Assignment("name", "value"),
        _ => Shape::Other,
    }
}

fn kotlin(kind: &str) -> Shape {
    match kind {
        "identifier" => Shape::Name,
        "navigation_expression" => Shape::Member("0", "last"),
        "call_expression" | "constructor_invocation" => Shape::Call("0", "last"),
        "string_literal" => Shape::String,
        "binary_expression" => Shape::Binary("+"),
        "collection_literal" => Shape::List,
        "value_argument" => Shape::Pair,
        "parenthesized_expression" | "interpolation" | "variable_declaration" => Shape::Same("0"),
        "user_type" => Shape::Same("last"),
        "lambda_literal" => Shape::Function,
        "class_declaration" | "object_declaration" | "function_declaration" => Shape::Definition("name"),
        "annotation" => Shape::Decorator,
        "property_declaration" => Shape::Assignment("variable_declaration", "last"),
        _ => Shape::Other,
    }
}

fn ruby(kind: &str) -> Shape {
    match kind {
        "identifier" | "constant" | "instance_variable" | "self" => Shape::Name,
        "scope_resolution" => Shape::Member("scope", "name"),
        "call" => Shape::MethodCall("receiver", "method", "arguments"),
        "string" | "bare_string" | "bare_symbol" | "delimited_symbol" => Shape::String,
        "simple_symbol" => Shape::Symbol,
        "binary" => Shape::Binary("+"),
        "array" | "hash" | "string_array" | "symbol_array" => Shape::List,
        "pair" => Shape::Pair,
        "interpolation" => Shape::Same("0"),
        "block" | "do_block" => Shape::Function,
        "class" | "module" | "method" | "singleton_method" => Shape::Definition("name"),
        "assignment" => Shape::Assignment("left", "right"),
        _ => Shape::Other,
    }
}

fn php(kind: &str) -> Shape {
    match kind {
        "name" | "variable_name" | "relative_scope" => Shape::Name,
        "qualified_name" => Shape::Same("last"),
        "member_access_expression" => Shape::Member("object", "name"),
        "class_constant_access_expression" => Shape::Member("0", "last"),
        "function_call_expression" => Shape::Call("function", "arguments"),
        "object_creation_expression" => Shape::Call("0", "arguments"),
        "member_call_expression" | "nullsafe_member_call_expression" => {
            Shape::MethodCall("object", "name", "arguments")
        }
        "scoped_call_expression" => Shape::MethodCall("scope", "name", "arguments"),
        "string" | "encapsed_string" => Shape::String,
        "binary_expression" => Shape::Binary("."),
        "array_creation_expression" => Shape::List,
        "array_element_initializer" | "argument" => Shape::Pair,
        "parenthesized_expression" => Shape::Same("0"),
        "anonymous_function" | "arrow_function" => Shape::Function,
        "class_declaration" | "function_definition" | "method_declaration" => Shape::Definition("name"),
        "assignment_expression" => Shape::Assignment("left", "right"),
        "const_element" => Shape::Assignment("0", "last"),
        "property_element" => Shape::Assignment("name", "default_value"),
        _ => Shape::Other,
    }
}
