//! Object and array literals. A key uses the property of the type that the literal is expected to have.

use std::borrow::Cow;

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::definitions::{Placement, Site};
use super::expressions::takes_context;
use super::initialisers::{Form, Initialiser};
use super::members::Members;
use super::{Expected, Exprs, Walker, names};
use crate::extract::{Expr, ExprId, Slot};
use crate::model::{EdgeType, NodeType};

/// A longer literal is a list, and no tuple.
const MAX_TUPLE_ITEMS: usize = 8;

impl<'s> Walker<'_, 's> {
    /// An object literal that has no name.
    pub(super) fn object(&mut self, object: &ObjectExpression, expected: Expected) -> ExprId {
        let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
        // Its methods' `this` must exist before its members are known.
        let has_this = properties.any(|property| matches!(property.value, Expression::FunctionExpression(_)));
        let holder = if has_this { self.new_record() } else { ExprId::UNKNOWN };
        self.properties(object, holder, Placement { is_member: true, ..self.local_placement() }, expected)
    }

    /// Defines an object's members and binds them on `holder`, which it makes if that is unknown.
    pub(super) fn properties(
        &mut self,
        object: &ObjectExpression,
        holder: ExprId,
        placement: Placement,
        expected: Expected,
    ) -> ExprId {
        let expected = expected.map(|expected| self.expected_variant(object, expected));
        let (mut members, mut is_open) = (Members::new(), false);
        for property in &object.properties {
            let property = match property {
                ObjectPropertyKind::ObjectProperty(property) => property,
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let other = self.value_as(&spread.argument, expected);
                    is_open |= !other.is_known();
                    self.extend_list(holder, Slot::Fallbacks, &[other]);
                    members.push((Slot::Wildcards.into(), other));
                    continue;
                }
            };
            match (self.key(&property.key), &property.value) {
                (None, value) => {
                    let key = property.key.as_expression().and_then(|key| self.constant_key(key));
                    let item = expected.map(|object| self.out.member(object, Slot::Element));
                    let value = self.value_as(value, item);
                    if let Some(key) = key {
                        let held = self.out.held(value);
                        self.offer_member(holder, key.clone(), held);
                        members.push((key.into(), held));
                    }
                }
                // Vue puts these on the component itself.
                (Some(name), Expression::ObjectExpression(group))
                    if self.is_component
                        && !placement.is_local
                        && matches!(&*name, "methods" | "computed") =>
                {
                    self.component_group(group, holder, placement, name == "computed");
                }
                (Some(name), _) => {
                    let value = self.property(property, name.clone(), holder, placement, expected);
                    if holder.is_known() && value.is_known() {
                        self.assign_member(holder, name, value, property.span);
                    } else {
                        members.push((name, value));
                    }
                }
            }
        }
        if holder.is_known() {
            return holder;
        }
        let made = self.object_of(members);
        if is_open { self.out.guess(made) } else { made }
    }

    /// Walks one property, and gives what the object's member of that name is.
    fn property(
        &mut self,
        property: &ObjectProperty,
        name: Cow<'s, str>,
        holder: ExprId,
        placement: Placement,
        expected: Expected,
    ) -> ExprId {
        let (value, name_offset) = (&property.value, property.key.span().start);
        let declared =
            expected.map(|object| self.use_member(object, name.clone(), name_offset, EdgeType::Writes));
        let mut given = Initialiser::of(value);
        if let Some((object, declared)) = expected.zip(declared).filter(|_| takes_context(value)) {
            let item = self.out.member(object, Slot::Element);
            given.expected = Some(self.out.either(declared, item));
        }
        let mut site = Site { name, name_offset, span: property.span, placement };
        let is_data = matches!(self.form_of(&site, given), Form::Data);
        let is_export = self.record_name(holder) == Some(names::EXPORTS);
        // `{ name }` passes a definition on, and so does an export under any name.
        if is_data
            && let Expression::Identifier(identifier) = value
            && (property.shorthand || is_export)
            && self.lookup(self.text(identifier.span)).named.is_known()
        {
            return self.used_as(value, if is_export { EdgeType::References } else { EdgeType::Reads });
        }
        if is_data && is_export {
            return self.exported_data(site, value);
        }
        // The keys of a table of texts or paths are data themselves.
        if !is_identifier(&site.name) {
            site.placement.data = None;
        }
        let has_symbol = !is_data || site.placement.data.is_some();
        let outer = self.context.this;
        if let Expression::FunctionExpression(_) = value.get_inner_expression() {
            self.context.this = self.out.any_of([holder].into_iter().chain(expected));
            if self.symbol_of(holder).is_some() || expected.is_none() {
                self.context.this = holder;
            }
        }
        let member = self.initialiser(site, given);
        self.context.this = outer;
        let Some(symbol) = self.symbol_of(member).filter(|_| has_symbol) else {
            let held = self.out.held(member);
            // An object that has a symbol also has its type's properties.
            return match declared.filter(|_| self.symbol_of(holder).is_some()) {
                Some(declared) => self.out.either(declared, held),
                None => held,
            };
        };
        if property.kind.is_accessor() {
            self.out.set_property(symbol);
        }
        if let Some(declared) = declared.filter(|_| self.out.symbol(symbol).node_type == NodeType::Function) {
            self.out.refer(Some(symbol), EdgeType::Overrides, declared, name_offset as usize);
        }
        member
    }

    /// Of a union, the type that the literal's first constant property picks.
    fn expected_variant(&mut self, object: &ObjectExpression, expected: ExprId) -> ExprId {
        let mut properties = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
        let tag =
            properties.find_map(|property| Some((property.key.span(), self.literal_name(&property.value)?)));
        match tag.filter(|_| expected.is_known()) {
            Some((key, literal)) => self.variant_of(expected, self.text(key), literal),
            None => expected,
        }
    }

    /// A property's name. A computed one has none, and is walked.
    pub(super) fn key(&mut self, key: &PropertyKey) -> Option<Cow<'s, str>> {
        let name = self.key_name(key);
        if name.is_none() {
            self.visit_property_key(key);
        }
        name
    }

    pub(super) fn key_name(&self, key: &PropertyKey) -> Option<Cow<'s, str>> {
        match key {
            PropertyKey::StaticIdentifier(_) | PropertyKey::PrivateIdentifier(_) => {
                Some(self.text(key.span()).into())
            }
            PropertyKey::StringLiteral(text) if !text.value.is_empty() => Some(text.value.to_string().into()),
            _ => None,
        }
    }

    /// Only a list of one kind of thing says what its items are. A short one is a tuple too.
    pub(super) fn array(&mut self, array: &ArrayExpression, expected: Expected) -> ExprId {
        let (mut items, mut is_tuple) = (Exprs::new(), array.elements.len() <= MAX_TUPLE_ITEMS);
        let mut common = None;
        for (position, element) in array.elements.iter().enumerate() {
            let item = match element {
                ArrayExpressionElement::Elision(_) => ExprId::UNKNOWN,
                ArrayExpressionElement::SpreadElement(spread) => {
                    is_tuple = false;
                    let list = self.value_as(&spread.argument, expected);
                    self.out.each(list)
                }
                _ => {
                    let value = element.to_expression();
                    let expected = expected.filter(|_| takes_context(value));
                    let expected =
                        expected.map(|list| self.out.tuple_item(list, position.min(MAX_TUPLE_ITEMS)));
                    self.value_as(value, expected)
                }
            };
            common = Some(if common.is_none_or(|common| common == item) { item } else { ExprId::UNKNOWN });
            if is_tuple {
                items.push(item);
            }
        }
        match common.unwrap_or(ExprId::UNKNOWN) {
            ExprId::UNKNOWN if is_tuple => self.tuple_of(&items),
            item => self.list_of(item),
        }
    }

    /// Vue's `methods` or `computed`. The last are read like fields.
    fn component_group(
        &mut self,
        group: &ObjectExpression,
        holder: ExprId,
        placement: Placement,
        is_computed: bool,
    ) {
        self.properties(group, holder, placement, None);
        for property in group.properties.iter().filter_map(ObjectPropertyKind::as_property) {
            let bound = self.key_name(&property.key).and_then(|name| self.bound_member(holder, name));
            if is_computed
                && let Some(Expr::Symbol(symbol)) = bound.map(|bound| self.out.expr(bound))
                && self.out.symbol(symbol).node_type == NodeType::Function
            {
                self.out.set_property(symbol);
            }
        }
    }
}

fn is_identifier(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '#'))
}
