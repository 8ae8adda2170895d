//! Calls, and what the standard library's functions do with their arguments.

use smallvec::SmallVec;
use tree_sitter::Node;

use super::annotations::COLLECTIONS;
use super::walker::{FIELDS, Kind, Nodes, Walker};
use crate::extract::{Expr, ExprId, Slot};
use crate::model::EdgeType;

/// How many of a call's values are kept for inferring type arguments.
const MAX_KEPT_ARGUMENTS: usize = 3;

type Values = SmallVec<[ExprId; 4]>;

impl<'t> Walker<'_, '_, 't> {
    pub fn call(&mut self, node: Node<'t>, wants_result: bool) -> ExprId {
        let &[function, .., arguments] = &self.parts(node)[..] else { return ExprId::UNKNOWN };
        let name = self.text(function);
        let last_name = &name[name.rfind('.').map_or(0, |dot| dot + 1)..];
        if !self.context.in_function {
            self.has_logic = true;
            self.note_all(node, "function", "arguments", false);
        }
        let callee = match self.kind(function) {
            Kind::Subscript if is_class_name(name) => self.applied_class(function, EdgeType::Calls),
            _ => self.used_as(function, EdgeType::Calls),
        };
        if let Some(result) = self.call_with_names_in_strings(name, last_name, arguments) {
            return result;
        }
        if let Some(result) = self.call_on_items(name, callee, arguments) {
            return result;
        }
        let is_construction = name == "cls" || last_name.starts_with(char::is_uppercase);
        let filled = match self.out.expr(callee) {
            Expr::Member(named_tuple, _) if last_name == "_replace" => named_tuple,
            _ if is_construction => callee,
            _ => ExprId::UNKNOWN,
        };
        let values = self.arguments(callee, arguments, filled, wants_result);
        if !wants_result {
            return ExprId::UNKNOWN;
        }
        let first = values.first().copied().unwrap_or(ExprId::UNKNOWN);
        match (name, self.out.expr(callee)) {
            ("super", _) => self.context.parent.unwrap_or(ExprId::UNKNOWN),
            ("type", _) => self.class_of(first),
            ("copy.copy" | "copy.deepcopy" | "deepcopy" | "dataclasses.replace", _) => first,
            (_, Expr::Symbol(class)) if self.context.class == Some(class) => {
                self.out.add(Expr::Receiver(callee))
            }
            _ => {
                let applied = self.with_values(callee, &values);
                let result = self.out.add(Expr::Call(applied));
                let from_collection = COLLECTIONS.result(self.out, callee);
                self.out.either(result, from_collection)
            }
        }
    }

    /// Literals are left out, since nothing of the project can be inferred from them.
    fn with_values(&mut self, callee: ExprId, values: &[ExprId]) -> ExprId {
        let kept = values.iter().take(MAX_KEPT_ARGUMENTS);
        let kept: Values = kept
            .map(|&value| if self.out.expr(value) == Expr::Outside { ExprId::UNKNOWN } else { value })
            .collect();
        self.out.with_arguments(callee, &kept)
    }

    /// Walks a call's arguments, and gives the positional ones. The keywords may name fields of `filled`.
    fn arguments(&mut self, callee: ExprId, list: Node<'t>, filled: ExprId, wants_values: bool) -> Values {
        let (arguments, mut values) = (self.argument_nodes(list), Values::new());
        let wants_values = wants_values || arguments.iter().any(|&other| self.kind(other) == Kind::Lambda);
        for argument in arguments {
            match self.kind(argument) {
                Kind::KeywordArgument => {
                    self.use_keyword(filled, argument);
                    self.visit(argument);
                }
                Kind::Lambda => {
                    let (applied, index) = (self.with_values(callee, &values), values.len());
                    let result = self.lambda(argument, |walker, position| {
                        walker.out.lambda_parameter(applied, index, position)
                    });
                    values.push(self.out.returning(result));
                }
                _ if wants_values => values.push(self.value(argument)),
                _ => self.visit(argument),
            }
        }
        values
    }

    /// A lone generator expression stands in place of the list.
    fn argument_nodes(&mut self, list: Node<'t>) -> Nodes<'t> {
        if self.kind(list) == Kind::Comprehension { smallvec::smallvec![list] } else { self.parts(list) }
    }

    /// In `Cart(total=1)`, the keyword sets the field of that name, as in a dataclass, unless an
    /// `__init__` takes it.
    fn use_keyword(&mut self, class: ExprId, argument: Node<'t>) {
        if class.is_known()
            && let Some(name) = argument.child_by_field_id(FIELDS.name)
        {
            let initializer = self.out.member(class, Slot::Initializer);
            let field = self.out.member(class, self.text(name));
            let taker = self.out.either(initializer, field);
            self.out.refer(self.context.owner, EdgeType::Writes, taker, name.start_byte());
        }
    }

    /// A class that a value is only compared with is used as a type, as in an annotation.
    fn compared_classes(&mut self, node: Node<'t>) {
        match self.kind(node) {
            Kind::Tuple => {
                for class in self.parts(node) {
                    self.compared_classes(class);
                }
            }
            Kind::Identifier | Kind::Attribute if is_class_name(self.text(node)) => {
                self.used_as(node, EdgeType::References);
            }
            _ => self.visit(node),
        }
    }

    /// Walks the arguments of a function that takes a type, or an attribute's name as a string.
    fn call_with_names_in_strings(&mut self, name: &str, last_name: &str, list: Node<'t>) -> Option<ExprId> {
        match last_name {
            "getattr" | "hasattr" => self.use_attribute_by_string(list, EdgeType::Reads),
            "setattr" | "delattr" | "__setattr__" => self.use_attribute_by_string(list, EdgeType::Writes),
            "object" if name.ends_with("patch.object") => self.use_attribute_by_string(list, EdgeType::Reads),
            "patch" if matches!(name, "patch" | "mock.patch" | "unittest.mock.patch") => {
                self.use_dotted_string(list, true)
            }
            "attrgetter" | "methodcaller" => self.use_dotted_string(list, false),
            "isinstance" | "issubclass" if name == last_name => {
                let &[value, classes] = &self.parts(list)[..] else { return None };
                self.visit(value);
                self.compared_classes(classes);
            }
            "TypeVar" => return Some(self.type_variable(list)),
            "cast" if matches!(name, "cast" | "typing.cast" | "t.cast") => {
                let &[declared, value] = &self.parts(list)[..] else { return None };
                self.visit(value);
                return Some(self.annotated(declared));
            }
            _ => return None,
        }
        Some(ExprId::UNKNOWN)
    }

    /// Walks the arguments of a built-in that goes through a collection, and gives its result.
    fn call_on_items(&mut self, name: &str, callee: ExprId, list: Node<'t>) -> Option<ExprId> {
        let sorted_in_place = match (name, self.out.expr(callee)) {
            ("list" | "tuple" | "set" | "frozenset" | "sorted" | "reversed" | "iter", Expr::Name(_))
            | ("enumerate" | "zip" | "filter" | "map" | "next" | "min" | "max", Expr::Name(_)) => None,
            (_, Expr::Member(object, _)) if name.ends_with(".sort") => Some(object),
            _ => return None,
        };
        let mut items: Values = sorted_in_place.into_iter().map(|sorted| self.out.each(sorted)).collect();
        let mut lambdas = Vec::new();
        for (position, argument) in self.argument_nodes(list).into_iter().enumerate() {
            let keyword = (self.kind(argument) == Kind::KeywordArgument).then_some(argument);
            let passed = keyword.and_then(|keyword| keyword.child_by_field_id(FIELDS.value));
            if self.kind(passed.unwrap_or(argument)) == Kind::Lambda {
                lambdas.push(passed.unwrap_or(argument));
            } else if keyword.is_some() || (position == 0 && matches!(name, "filter" | "map")) {
                self.visit(argument);
            } else {
                let collection = self.value(argument);
                items.push(self.out.each(collection));
            }
        }
        let item = items.first().copied().unwrap_or(ExprId::UNKNOWN);
        let mut mapped = ExprId::UNKNOWN;
        for lambda in lambdas {
            mapped = self.lambda(lambda, |_, position| items.get(position).copied().unwrap_or(item));
        }
        let listed = match name {
            "next" => return Some(item),
            "min" | "max" if items.len() == 1 => return Some(item),
            _ if sorted_in_place.is_some() => return Some(ExprId::UNKNOWN),
            "min" | "max" => return Some(ExprId::UNKNOWN),
            "enumerate" => self.out.tuple(&[ExprId::UNKNOWN, item]),
            "zip" => self.out.tuple(&items),
            "map" => mapped,
            _ => item,
        };
        Some(if listed.is_known() { self.out.add(Expr::Many(listed)) } else { self.out.outside() })
    }
}

/// Whether the text before any brackets ends in a name such as `Box`, and not `BOXES` or `boxes`.
fn is_class_name(text: &str) -> bool {
    let name = text.split('[').next().and_then(|head| head.rsplit('.').next()).unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
