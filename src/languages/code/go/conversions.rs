//! The places where a value must fit a type: arguments, results, assignments and literals' items.
//!
//! They are as many as all other facts, and only `check` asks for them. So they are never stored,
//! and a file is read again when one of its types may have ceased to satisfy an interface.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::methods::{is_variadic, types_in};
use super::{DIALECT, constraints, standard};
use crate::extract::{BindingKey, Builder, Expr, ExprId, Facts, ParseCache, Scope, Slot};
use crate::languages::code::table::{part_of_kind, parts};
use crate::languages::code::walk::{self, UNKNOWN, Walker, Want};
use crate::model::{EdgeType, Problem};

/// An argument further along than this is taken to be for the same parameter as this one.
const LAST_POSITION: usize = 31;

/// A value that the code gives to something of the type `wanted`.
pub struct Conversion {
    pub from: Scope,
    pub line: u32,
    pub value: ExprId,
    pub wanted: ExprId,
    /// It is a type assertion or a comparison, which asks nothing of a value of an interface type.
    pub is_test: bool,
}

/// Gives the usual facts, with the conversions and what they need of the file's definitions.
pub fn extract(out: &mut Builder, cache: &mut ParseCache) -> Result<(), Problem> {
    constraints::read(out);
    walk::extract_with_values(&DIALECT, out, cache, name_standard_type, |w, root| {
        let heading = |id| (w.out.symbol(id).name_line, w.out.text(w.out.symbol(id).name).to_owned());
        let symbols = w.out.symbol_ids().map(|id| (heading(id), Some(id))).collect();
        Reader { w, symbols, from: None, results: Vec::new() }.read(root);
    })
}

/// The conversions in facts that [`extract`] made.
pub fn listed(facts: &Facts) -> impl Iterator<Item = Conversion> + '_ {
    facts.references().filter_map(|reference| {
        let Expr::Argument(wanted, value) = facts.expr(reference.target) else { return None };
        let is_test = match reference.edge_type {
            EdgeType::Implements => false,
            EdgeType::Inherits => true,
            _ => return None,
        };
        Some(Conversion { from: reference.from, line: reference.line, value, wanted, is_test })
    })
}

/// A well-known interface of the standard library stands for its name, as a literal.
fn name_standard_type(w: &mut Walker, node: Node, want: Want, value: ExprId) -> ExprId {
    if want != Want::Instance || standard::methods(w.text(node)).is_none() {
        return value;
    }
    let name = w.out.literal(w.text(node));
    w.out.either(value, name)
}

struct Reader<'r, 'w, 's, 't> {
    w: &'r mut Walker<'w, 's, 't>,
    /// By the line and the text of their names.
    symbols: FxHashMap<(u32, String), Scope>,
    from: Scope,
    /// What the function being read returns.
    results: Vec<ExprId>,
}

impl Reader<'_, '_, '_, '_> {
    fn read(&mut self, node: Node) {
        let field = |name| node.child_by_field_name(name);
        let (outer, mut outer_results) = (self.from, None);
        match node.kind() {
            "function_declaration" | "method_declaration" | "method_elem" | "func_literal" => {
                self.from = self.symbol(node).or(outer);
                self.bind_parameters(node);
                let results =
                    types_in(field("result")).into_iter().map(|result| self.value(result)).collect();
                outer_results = Some(std::mem::replace(&mut self.results, results));
            }
            "type_spec" => self.bind_fields(node),
            "var_spec" => {
                self.from = outer.or(self.symbol(node));
                let count = node.children_by_field_name("name", &mut node.walk()).count();
                self.assign(&vec![self.value_in(node, "type"); count], field("value"));
            }
            "assignment_statement" => {
                let targets = field("left").map(parts).unwrap_or_default();
                let wanted: Vec<_> = targets.into_iter().map(|target| self.value(target)).collect();
                self.assign(&wanted, field("right"));
            }
            "return_statement" => self.assign(&self.results.clone(), part_of_kind(node, "expression_list")),
            "call_expression" => self.call(node),
            "composite_literal" => self.items(field("body"), self.value(node)),
            "type_conversion_expression" => self.give(field("operand"), self.value_in(node, "type")),
            "send_statement" => self.give_to_part(field("value"), field("channel"), Slot::RangeKey),
            "index_expression" => self.give_to_part(field("index"), field("operand"), Slot::RangeKey),
            "type_assertion_expression" => {
                self.test(node, self.value_in(node, "type"), self.value_in(node, "operand"));
            }
            "type_case" => {
                let subject = node.parent().map_or(UNKNOWN, |switch| self.value_in(switch, "value"));
                for case in node.children_by_field_name("type", &mut node.walk()) {
                    self.test(case, self.value(case), subject);
                }
            }
            "binary_expression"
                if field("operator").is_some_and(|sign| matches!(sign.kind(), "==" | "!=")) =>
            {
                let [left, right] = ["left", "right"].map(|side| self.value_in(node, side));
                self.test(node, left, right);
                self.test(node, right, left);
            }
            _ => {}
        }
        for part in parts(node) {
            self.read(part);
        }
        self.from = outer;
        if let Some(results) = outer_results {
            self.results = results;
        }
    }

    fn symbol(&self, definition: Node) -> Scope {
        let name = definition.child_by_field_name("name")?;
        *self.symbols.get(&(self.w.out.line_of(name.start_byte()), self.w.text(name).to_owned()))?
    }

    /// The walk does not work out what `&x` or `x + y` is where it has no use for that.
    fn value(&self, node: Node) -> ExprId {
        match (self.w.value_of(node), node.kind()) {
            (
                UNKNOWN,
                "unary_expression" | "parenthesized_expression" | "binary_expression" | "slice_expression",
            ) => node.named_child(0).map_or(UNKNOWN, |operand| self.value(operand)),
            (value, _) => value,
        }
    }

    fn value_in(&self, node: Node, field: &str) -> ExprId {
        node.child_by_field_name(field).map_or(UNKNOWN, |part| self.value(part))
    }

    fn bind_parameters(&mut self, function: Node) {
        let Some(symbol) = self.symbol(function) else { return };
        let types = types_in(function.child_by_field_name("parameters"));
        for (position, written) in types.into_iter().enumerate().take(LAST_POSITION) {
            let (declared, last) = match is_variadic(written) {
                true => (self.value_in(written, "type"), LAST_POSITION),
                false => (self.value(written), position),
            };
            for position in position..=last {
                self.w.out.bind(Some(symbol), BindingKey::Parameter(position), declared);
            }
        }
    }

    /// A literal may give a struct's fields by position, as if it were a tuple.
    fn bind_fields(&mut self, definition: Node) {
        let body = definition.child_by_field_name("type");
        let list = body.and_then(|body| part_of_kind(body, "field_declaration_list"));
        let (Some(symbol), Some(list)) = (self.symbol(definition), list) else { return };
        let (outside, mut position) = (self.w.out.outside(), 0);
        for field in parts(list).into_iter().filter(|field| field.kind() == "field_declaration") {
            // Without a value, the search for the position would go on in the embedded types.
            let declared = self.w.out.either(self.value_in(field, "type"), outside);
            for _ in 0..field.children_by_field_name("name", &mut field.walk()).count().max(1) {
                self.w.out.bind(Some(symbol), position.to_string(), declared);
                position += 1;
            }
        }
    }

    fn assign(&mut self, wanted: &[ExprId], list: Option<Node>) {
        match expressions(list)[..] {
            [call] if wanted.len() > 1 && call.kind() == "call_expression" => {
                for (position, &wanted) in wanted.iter().enumerate() {
                    let result = self.w.out.tuple_item(self.value(call), position);
                    self.record(call, EdgeType::Implements, result, wanted);
                }
            }
            ref values => {
                for (&value, &wanted) in values.iter().zip(wanted) {
                    self.give(Some(value), wanted);
                }
            }
        }
    }

    fn call(&mut self, call: Node) {
        let Some(callee) = call.child_by_field_name("function") else { return };
        let arguments = expressions(call.child_by_field_name("arguments"));
        if let ("append", [list, items @ ..]) = (self.w.text(callee), &arguments[..]) {
            for &item in items {
                self.give_to_part(Some(item), Some(*list), Slot::Element);
            }
            return;
        }
        // The callee may be a type, which converts its argument.
        let (callee, is_alone) = (self.value(callee), arguments.len() == 1);
        let converted = if is_alone { self.w.out.add(Expr::Instance(callee)) } else { UNKNOWN };
        for (position, argument) in arguments.into_iter().enumerate() {
            let parameter = self.w.out.parameter(callee, position.min(LAST_POSITION));
            let wanted = self.w.out.either(parameter, converted);
            self.give(Some(argument), wanted);
        }
    }

    /// Reads the braces that make `object`, which is a struct or a collection.
    fn items(&mut self, body: Option<Node>, object: ExprId) {
        let element = self.w.out.member(object, Slot::Element);
        for (position, entry) in expressions(body).into_iter().enumerate() {
            let field = match entry.child_by_field_name("key").and_then(|key| key.named_child(0)) {
                Some(key) => {
                    let wanted = self.w.out.member(object, Slot::RangeKey);
                    self.give(Some(key), wanted);
                    let is_name = key.kind() == "identifier";
                    if is_name { self.w.out.member(object, self.w.text(key)) } else { UNKNOWN }
                }
                None => self.w.out.tuple_item(object, position),
            };
            let wanted = self.w.out.either(element, field);
            match entry.child_by_field_name("value").unwrap_or(entry).named_child(0) {
                Some(item) if item.kind() == "literal_value" => self.items(Some(item), wanted),
                item => self.give(item, wanted),
            }
        }
    }

    fn give_to_part(&mut self, node: Option<Node>, collection: Option<Node>, part: Slot) {
        let collection = collection.map_or(UNKNOWN, |collection| self.value(collection));
        let wanted = self.w.out.member(collection, part);
        self.give(node, wanted);
    }

    fn give(&mut self, node: Option<Node>, wanted: ExprId) {
        if let Some(node) = node {
            self.record(node, EdgeType::Implements, self.value(node), wanted);
        }
    }

    fn test(&mut self, node: Node, value: ExprId, wanted: ExprId) {
        self.record(node, EdgeType::Inherits, value, wanted);
    }

    fn record(&mut self, node: Node, edge_type: EdgeType, value: ExprId, wanted: ExprId) {
        if value.is_known() {
            let pair = self.w.out.add(Expr::Argument(wanted, value));
            self.w.out.refer(self.from, edge_type, pair, node.start_byte());
        }
    }
}

fn expressions(list: Option<Node>) -> Vec<Node> {
    list.map(parts).unwrap_or_default().into_iter().filter(|part| !part.is_extra()).collect()
}
