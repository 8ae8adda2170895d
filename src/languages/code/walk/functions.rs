//! Functions, methods and constructors.

use std::borrow::Cow;

use tree_sitter::Node;

use super::parameters::Overload;
use super::{Heading, UNKNOWN, Walker, Want};
use crate::extract::{BindingKey, Dispatch, Expr, ExprId, Role, Scope, Slot, SymbolId};
use crate::languages::code::dialect::has_word;
use crate::languages::code::names;
use crate::languages::code::table::{Function, Rule, parts};
use crate::model::{EdgeType, NodeType};

/// The modifiers of a method whose body is elsewhere, or that nobody has to give one.
const NEED_NO_BODY: [&str; 6] = ["native", "extern", "external", "partial", "expect", "optional"];

impl<'s, 't> Walker<'_, 's, 't> {
    pub(super) fn function_by_rule(&mut self, node: Node<'t>, shape: &Function) {
        let Some(name) = shape.name.one(node) else { return self.lambda(node, &[]) };
        let heading = self.heading(node, name, shape.body.one(node));
        match shape.owner.one(node).and_then(|owner| self.last_name(owner)) {
            Some(owner) => {
                let class = self.name(owner, Want::Type);
                self.extend(owner, class, |walker| walker.function(&heading, shape))
            }
            None => self.function(&heading, shape),
        };
    }

    /// Declares the local functions in `block`, which may be named before they are written.
    pub fn hoist_functions(&mut self, block: Node<'t>, label: &'static str) -> Vec<(&'s str, ExprId)> {
        let mut functions = Vec::new();
        for node in parts(block) {
            if let Rule::Function(shape) = self.table.of(node)
                && let Some(name) = shape.name.one(node)
            {
                let heading = self.heading(node, name, shape.body.one(node));
                let symbol = self.define(&heading, NodeType::Function, label);
                self.hoisted.insert(name.start_byte(), symbol);
                self.declare_symbol(self.text(name), symbol);
                functions.push((self.text(name), self.symbol_expr(symbol)));
            }
        }
        functions
    }

    /// Defines a function and reads it. A name that was made up is not bound.
    pub fn function(&mut self, heading: &Heading<'s, 't>, shape: &Function) -> Scope {
        let (node, owner) = (heading.node, self.context.owner.filter(|_| !self.context.in_body));
        let is_constructor = owner.is_some_and(|owner| owner.name == heading.name)
            && self.dialect.constructor.is_empty()
            && shape.result.one(node).is_none()
            && self.dialect.sees_members;
        let label = match owner {
            Some(_) if is_constructor || heading.name == self.dialect.constructor => "constructor",
            Some(_) => "method",
            None => "function",
        };
        let function = self.define(heading, NodeType::Function, label);
        if let Cow::Borrowed(name) = heading.name
            && !is_constructor
        {
            self.declare_symbol(name, function);
            if owner.is_some() && self.dialect.call_operator == Some(name) {
                self.declare_symbol(Slot::CallOperator.spelling(), function);
            }
        }
        self.relate_to_owner(function, heading, is_constructor);
        if !self.context.in_body && heading.name.eq_ignore_ascii_case("main") {
            self.out.set_role(Role::EntryPoint);
        }
        let is_local = self.context.in_body;
        if !is_local {
            self.narrowed.clear();
        }
        self.scoped(|walker| {
            walker.context.in_body = true;
            walker.context.from = Some(function);
            walker.context.implemented = UNKNOWN;
            if !is_local {
                walker.context.constructor_parameters = None;
            }
            walker.read_function(function, heading, shape, is_local);
        });
        Some(function)
    }

    fn read_function(
        &mut self,
        function: SymbolId,
        heading: &Heading<'s, 't>,
        shape: &Function,
        is_local: bool,
    ) {
        let (node, symbol) = (heading.node, Some(function));
        let own = self.symbol_expr(function);
        self.start_type_parameters(own);
        let mut done = shape.generics.all(node);
        for &generic in &done {
            self.visit(generic);
        }
        self.start_type_parameters(UNKNOWN);
        let receiver = shape.receiver.and_then(|find| find(self, node));
        let extended =
            receiver.and_then(|receiver| self.receive(receiver, symbol.filter(|_| !is_local), &heading.name));
        let list = shape.parameters.one(node).or_else(|| node.child_by_field_name("parameters"));
        let list = list.filter(|list| !done.contains(list));
        let mut types = list.map(|list| self.parameters(list)).unwrap_or_default();
        if receiver.zip(list).is_some_and(|(receiver, list)| list.start_byte() < receiver.start_byte())
            && !types.is_empty()
        {
            types.remove(0);
        }
        self.set_parameters(function, &types);
        if !is_local {
            self.lend_parameters(function, heading, &types);
        }
        let (result_node, tail) = (shape.result.one(node), shape.tail.one(node));
        let declared = self.result_type(result_node);
        done.extend(list.into_iter().chain(tail).chain(result_node).chain([heading.name_node]));
        self.visit_except(node, done);
        let returned = self.eval_some(tail, Want::Value);
        let documented = shape.documented_result.and_then(|read| read(self, node, Want::Instance));
        let result = documented.unwrap_or(if result_node.is_some() { declared } else { returned });
        if let Some(owner) = &extended {
            self.add_extension(owner, &BindingKey::ResultOf(&heading.name).spelling(), result);
        }
        if let Some(list) = list.filter(|_| self.dialect.counts_arguments && receiver.is_none()) {
            let is_void = result_node.map_or(tail.is_none(), |node| self.text(node) == "void");
            let counts = self.argument_counts(self.modifiers(heading), list);
            let overload = Overload {
                counts,
                types: self.parameter_types(list),
                result: Some(result).filter(|_| !is_void),
            };
            self.overloads.entry(function).or_default().push(overload);
        } else if self.dialect.counts_arguments && receiver.is_some() {
            // An extension can be called with its receiver or without.
            self.overloads.entry(function).or_default().push(Overload::ANY);
        }
        match self.out.bound(symbol, Slot::Result) {
            None if result.is_known() => self.out.bind(symbol, Slot::Result, result),
            // Extensions of different types share a node, so only the object can tell the result.
            Some(other) if extended.is_some() && other != result => {
                self.out.bind(symbol, Slot::Result, UNKNOWN)
            }
            _ => {}
        }
    }

    /// A class takes what its constructor does, and a lambda for an interface what its method does.
    fn lend_parameters(&mut self, function: SymbolId, heading: &Heading<'s, 't>, types: &[ExprId]) {
        let Some(class) = self.context.owner.and_then(|owner| owner.symbol) else { return };
        let label = |symbol| self.out.text(self.out.symbol(symbol).label);
        let is_first_abstract = label(class) == "interface"
            && heading.body.is_none()
            && self.out.bound(Some(class), BindingKey::Parameter(0).spelling()).is_none();
        if is_first_abstract || label(function) == "constructor" {
            self.set_parameters(class, types);
        }
    }

    /// Records which type a method belongs to, and how it overrides.
    fn relate_to_owner(&mut self, method: SymbolId, heading: &Heading<'s, 't>, is_constructor: bool) {
        let owner = self.context.owner.filter(|_| !self.context.in_body);
        if owner.is_none() && !self.context.implemented.is_known() {
            return;
        }
        let offset = heading.name_node.start_byte();
        let class = owner.and_then(|owner| owner.symbol);
        let label = class.map_or("", |class| self.out.text(self.out.symbol(class).label));
        let dispatch = match is_constructor {
            true => Dispatch::Static,
            false => (self.dialect.dispatch)(self.modifiers(heading), &heading.name, label),
        };
        // One overload that can be overridden is enough.
        if dispatch != Dispatch::Static || !self.overloads.contains_key(&method) {
            self.out.set_dispatch(method, dispatch);
        }
        self.note_missing_body(method, heading);
        if let Some(owner) = owner.filter(|owner| owner.symbol.is_none()) {
            self.out.refer(Some(method), EdgeType::MemberOf, owner.class, offset);
        }
        if has_word(self.modifiers(heading), "private") {
            return;
        }
        let required = self.out.member(self.context.implemented, heading.name.clone());
        self.out.refer(Some(method), EdgeType::Overrides, required, offset);
    }

    /// Overloads share their symbol, which is abstract only if all of them are.
    fn note_missing_body(&mut self, method: SymbolId, heading: &Heading) {
        let is_overload = self.overloads.contains_key(&method);
        let is_excused = |word: &&str| has_word(self.modifiers(heading), word);
        if heading.body.is_some() || NEED_NO_BODY.iter().any(is_excused) {
            if is_overload && self.out.bound(Some(method), Slot::Abstract).is_some() {
                self.out.bind(Some(method), Slot::Abstract, UNKNOWN);
            }
        } else if !is_overload {
            self.out.set_abstract(method);
        }
    }

    /// Makes the function being read an extension of the type `receiver`, and gives that type's name.
    pub fn receive(&mut self, receiver: Node<'t>, symbol: Scope, name: &str) -> Option<String> {
        let class = self.eval(receiver, Want::Type);
        let instance = self.eval(receiver, Want::Instance);
        // Written before the name it is the function's `this`; after it, a parameter.
        if receiver.next_sibling().is_some_and(|next| next.kind() == ".") {
            self.become_object(class, instance);
        }
        let class = self.plain_class(class);
        let function = self.symbol_expr(symbol?);
        self.out.bind(symbol, Slot::Extension, function);
        if self.out.bound(symbol, Slot::ReceiverType).is_none() {
            self.out.bind(symbol, Slot::ReceiverType, instance);
        }
        // Taken from the expression, where a type parameter has become its bound.
        let (Expr::Within(_, owner) | Expr::Member(_, owner)) = self.out.expr(class) else { return None };
        let owner = names::plain(self.out.text(owner)).to_owned();
        self.append(None, BindingKey::Owner(&owner), class);
        self.add_extension(&owner, name, function);
        Some(owner)
    }

    /// Of overloads for one type, the first counts.
    pub fn add_extension(&mut self, owner: &str, member: &str, value: ExprId) {
        let name = names::added(owner, member);
        if value.is_known() && self.out.bound(None, &name).is_none() {
            self.out.bind(None, name, value);
            let owner = self.out.literal(owner.to_owned());
            self.append(None, BindingKey::OwnersOf(member), owner);
        }
    }
}
