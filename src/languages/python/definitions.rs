//! Functions and classes, wherever they are defined.

use tree_sitter::Node;

use super::walker::{BlockContext, FIELDS, Kind, Walker};
use crate::extract::{Definition, Expr, ExprId, Slot, SymbolId};
use crate::model::{EdgeType, NodeType};

/// How many `return` statements are tried for an unannotated function's result.
const MAX_RESULTS: usize = 4;

/// How the names of the standard library's enumerations end.
const ENUM_ENDINGS: [&str; 2] = ["Enum", "Flag"];

/// What the walk knows of the function or lambda that it is in.
#[derive(Default)]
pub struct Frame<'s, 't> {
    /// What it returns or yields.
    pub results: Vec<ExprId>,
    /// The names that it declares `global`.
    pub globals: Vec<&'s str>,
    /// The locals that the open branches have changed, each with the value that it had.
    pub reassigned: Vec<(&'s str, ExprId)>,
    /// The definitions in it, which are walked once it has bound all its names.
    pub deferred: Vec<Body<'t>>,
    /// The values that its locals have lost since the first of those, which that may still see.
    pub replaced: Vec<(&'s str, ExprId)>,
}

/// The inside of a function or class.
pub struct Body<'t> {
    definition: Node<'t>,
    symbol: SymbolId,
    marks: Marks,
    context: BlockContext,
}

/// What a function's decorators say about it.
#[derive(Clone, Copy, Default)]
struct Marks {
    is_static: bool,
    takes_class: bool,
    is_property: bool,
}

impl<'s, 't> Walker<'_, 's, 't> {
    pub fn definition(&mut self, whole: Node<'t>) {
        let mut decorators =
            if self.kind(whole) == Kind::Decorated { self.parts(whole) } else { smallvec::smallvec![whole] };
        let Some(node) = decorators.pop() else { return };
        let (Some(name), Some(body)) =
            (node.child_by_field_id(FIELDS.name), node.child_by_field_id(FIELDS.body))
        else {
            return self.visit_children(whole);
        };
        self.check_column(node, whole.start_position().column);
        self.has_logic = true;
        let (is_class, is_local) = (self.kind(node) == Kind::Class, self.context.binds_locals);
        let definition = Definition {
            node_type: if is_class { NodeType::Class } else { NodeType::Function },
            label: match self.context.class {
                _ if is_class => "class",
                Some(_) if !is_local => "method",
                _ => "function",
            },
            parent: if is_local { self.context.owner } else { self.context.class },
            name: self.text(name).into(),
            span: whole.start_byte()..self.end_of_code(body),
            signature: self.out.source().get(name.end_byte()..signature_end(node, name)).unwrap_or_default(),
            doc: self.docstring(body).into(),
            exported: false,
        };
        let symbol = match self.context.in_function {
            true => self.out.define_as_text("", definition),
            false => self.out.define(definition),
        };
        self.out.set_name_offset(symbol, name.start_byte());
        let mut context = BlockContext { owner: Some(symbol), ..self.context };
        let marks = self.within(context, |walker| {
            if walker.out.source()[name.end_byte()..].trim_start().starts_with('[') {
                walker.declare_type_parameters(node, symbol);
            }
            walker.decorators(&decorators)
        });
        if is_class {
            context = self.within(context, |walker| walker.bases(node, symbol));
        } else {
            self.set_dispatch(symbol);
            if marks.is_property && !is_local {
                self.out.set_property(symbol);
            }
        }
        let body = Body { definition: node, symbol, marks, context };
        let value = self.out.add(Expr::Symbol(symbol));
        if is_local {
            self.bind_definition(self.text(name), value);
            self.frame.deferred.push(body);
        } else {
            self.body(body);
            if self.context.class.is_some() && self.text(name) == "__call__" {
                self.out.bind(self.context.class, Slot::CallOperator, value);
            }
            self.bind(self.text(name), value);
        }
    }

    /// Comments after a block's last statement are parsed into it, but belong to what follows.
    fn end_of_code(&mut self, body: Node<'t>) -> usize {
        let last_line = self.text(body).rsplit('\n').next().unwrap_or_default().trim_start();
        if last_line.is_empty() || last_line.starts_with('#') {
            return self.parts(body).last().map_or(body.end_byte(), |&last| self.end_of_code(last));
        }
        body.end_byte()
    }

    fn decorators(&mut self, decorators: &[Node<'t>]) -> Marks {
        let mut marks = Marks::default();
        for &decorator in decorators {
            let Some(&expression) = self.parts(decorator).first() else { continue };
            let name = self.text(expression).rsplit('.').next().unwrap_or_default();
            marks.is_static |= name == "staticmethod";
            marks.takes_class |= matches!(name, "classmethod" | "classproperty");
            marks.is_property |=
                name.ends_with("property") || matches!(name, "setter" | "getter" | "deleter");
            if self.kind(expression) == Kind::Call {
                self.visit(expression);
            } else {
                self.used_as(expression, EdgeType::Calls);
            }
        }
        marks
    }

    /// Records a class's bases, and gives the context of its body.
    fn bases(&mut self, node: Node<'t>, class: SymbolId) -> BlockContext {
        let written =
            node.child_by_field_id(FIELDS.superclasses).map(|list| self.parts(list)).unwrap_or_default();
        self.declare_parameters_of_bases(&written, class);
        let (mut bases, mut is_enum) = (Vec::new(), false);
        for base in written {
            let kind = self.kind(base);
            let edge_type = if kind == Kind::Call { EdgeType::Reads } else { EdgeType::Inherits };
            let value = match kind {
                Kind::Subscript => self.applied_class(base, edge_type),
                _ => self.used_as(base, edge_type),
            };
            self.define_made_members(class, base);
            is_enum |= ENUM_ENDINGS.iter().any(|ending| self.text(base).ends_with(ending));
            if kind != Kind::KeywordArgument && self.text(base) != "object" {
                // An unknown base must still show that the class may override what is not here.
                bases.push(if value.is_known() { value } else { self.out.outside() });
            }
        }
        let bases = self.out.any_of(bases);
        if bases.is_known() {
            self.out.bind(Some(class), Slot::Bases, bases);
        }
        let own = self.out.add(Expr::Symbol(class));
        BlockContext {
            class: Some(class),
            parent: Some(self.out.add(Expr::Super(own))),
            binds_locals: false,
            is_conditional: false,
            is_enum,
            ..self.context
        }
    }

    fn body(&mut self, Body { definition, symbol, marks, context }: Body<'t>) {
        self.within(context, |walker| {
            if walker.kind(definition) == Kind::Function {
                return walker.function(definition, symbol, marks);
            }
            let outer_fields = std::mem::take(&mut walker.fields);
            if let Some(body) = definition.child_by_field_id(FIELDS.body) {
                walker.visit(body);
            }
            walker.define_fields();
            walker.fields = outer_fields;
            let bases = definition.child_by_field_id(FIELDS.superclasses);
            if bases.is_some_and(|bases| is_protocol(walker.text(bases))) {
                walker.open_members(symbol);
            }
        });
    }

    /// Any class may satisfy a protocol without naming it, so a use of its member may mean a namesake.
    fn open_members(&mut self, protocol: SymbolId) {
        for id in self.out.symbol_ids().skip(protocol.index()) {
            let symbol = self.out.symbol(id);
            let name = self.out.text(symbol.name).to_owned();
            if let Some(member) =
                self.out.bound(symbol.parent, &name).filter(|_| symbol.parent == Some(protocol))
            {
                let member = self.out.guess(member);
                self.out.bind(Some(protocol), name, member);
            }
        }
    }

    fn function(&mut self, node: Node<'t>, symbol: SymbolId, marks: Marks) {
        let name = self.out.text(self.out.symbol(symbol).name);
        let takes_class =
            marks.takes_class || matches!(name, "__new__" | "__init_subclass__" | "__class_getitem__");
        let class = self.context.class.filter(|_| !marks.is_static && !self.context.binds_locals);
        let constructed = class.filter(|_| name == "__init__");
        let written =
            node.child_by_field_id(FIELDS.parameters).map(|list| self.parts(list)).unwrap_or_default();
        let signature = BlockContext { signature_of: Some(symbol), ..self.context };
        let mut parameters = Vec::with_capacity(written.len());
        for &parameter in &written {
            self.has_inferable_type = false;
            let Some((name, value)) = self.within(signature, |walker| walker.parameter(parameter)) else {
                continue;
            };
            // Only these are worth their room: a call infers from them, or types a lambda by them.
            if self.has_inferable_type
                && let Some(position) = parameters.len().checked_sub(usize::from(class.is_some()))
            {
                self.out.set_parameter(constructed.unwrap_or(symbol), position, value);
            }
            let supplied =
                crate::frameworks::PYTHON.supplied_argument(self.out, symbol, name, parameter.start_byte());
            parameters.push((name, if value.is_known() { value } else { supplied }));
        }
        if let (Some((_, first)), Some(class)) = (parameters.first_mut(), class) {
            let class = self.out.add(Expr::Symbol(class));
            *first = if takes_class { class } else { self.out.add(Expr::Receiver(class)) };
        }
        if constructed.is_some() && written.iter().skip(1).any(|&other| !self.text(other).starts_with('*')) {
            let function = self.out.add(Expr::Symbol(symbol));
            self.out.bind(constructed, Slot::Initializer, function);
        }
        let declared = node.child_by_field_id(FIELDS.return_type).map(|result| self.annotated(result));
        let returned = self.in_frame(parameters, |walker| {
            if let Some(body) = node.child_by_field_id(FIELDS.body) {
                walker.visit(body);
            }
        });
        let result = declared.filter(|declared| declared.is_known()).unwrap_or_else(|| {
            let mut results: Vec<_> =
                returned.iter().copied().filter(|result| result.is_known()).take(MAX_RESULTS).collect();
            if returned.iter().any(|result| !results.contains(result)) {
                results.push(ExprId::UNKNOWN);
            }
            self.out.join(results)
        });
        if result.is_known() {
            self.out.bind_fallback(Some(symbol), Slot::Result, result);
        }
    }

    /// Walks a lambda, given what is passed to it at each position, and gives its result.
    pub fn lambda(&mut self, node: Node<'t>, mut passed: impl FnMut(&mut Self, usize) -> ExprId) -> ExprId {
        let written =
            node.child_by_field_id(FIELDS.parameters).map(|list| self.parts(list)).unwrap_or_default();
        let mut parameters = Vec::new();
        for (position, parameter) in written.into_iter().enumerate() {
            if self.kind(parameter) == Kind::Identifier {
                parameters.push((self.text(parameter), passed(self, position)));
            } else {
                parameters.extend(self.parameter(parameter));
            }
        }
        let mut result = ExprId::UNKNOWN;
        self.in_frame(parameters, |walker| {
            if let Some(body) = node.child_by_field_id(FIELDS.body) {
                result = walker.value(body);
            }
        });
        result
    }

    /// Runs `walk` as the body of a function, and gives what that returns.
    fn in_frame(&mut self, parameters: Vec<(&'s str, ExprId)>, walk: impl FnOnce(&mut Self)) -> Vec<ExprId> {
        let outer = std::mem::take(&mut self.frame);
        let context = BlockContext { in_function: true, is_conditional: false, ..self.context };
        self.within(context, |walker| {
            walker.in_local_scope(|walker| {
                for (name, value) in parameters {
                    walker.bind(name, value);
                }
                walk(walker);
                for (name, earlier) in std::mem::take(&mut walker.frame.replaced) {
                    walker.widen(name, earlier);
                }
                for body in std::mem::take(&mut walker.frame.deferred) {
                    walker.body(body);
                }
            });
        });
        std::mem::replace(&mut self.frame, outer).results
    }

    fn parameter(&mut self, node: Node<'t>) -> Option<(&'s str, ExprId)> {
        if self.kind(node) == Kind::Identifier {
            return Some((self.text(node), ExprId::UNKNOWN));
        }
        let written = self.text(node);
        let name = self.text(node.named_child(0)?).trim_start_matches('*');
        if let Some(default) = node.child_by_field_id(FIELDS.value) {
            self.visit(default);
        }
        let declared = node
            .child_by_field_id(FIELDS.annotation)
            .map_or(ExprId::UNKNOWN, |annotation| self.annotated(annotation));
        let value = match written.strip_prefix('*') {
            None => declared,
            Some(_) if !declared.is_known() => self.out.outside(),
            Some(rest) if rest.starts_with('*') => self.out.mapping(ExprId::UNKNOWN, declared),
            Some(_) => self.out.add(Expr::Many(declared)),
        };
        Some((name, value))
    }
}

fn is_protocol(bases: &str) -> bool {
    bases.split(|c: char| !c.is_alphanumeric() && c != '_').any(|name| name == "Protocol")
}

fn signature_end(definition: Node, name: Node) -> usize {
    let last = [FIELDS.return_type, FIELDS.parameters, FIELDS.superclasses]
        .iter()
        .find_map(|&field| definition.child_by_field_id(field));
    last.unwrap_or(name).end_byte()
}
