//! Classes and their members.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::definitions::Site;
use super::functions::Callable;
use super::initialisers::Initialiser;
use super::object_types::ObjectType;
use super::uses::Local;
use super::{LexicalContext, Walker};
use crate::extract::{BindingKey, Dispatch, Expr, ExprId, Slot, SymbolId};
use crate::model::{EdgeType, NodeType};

impl<'s> Walker<'_, 's> {
    pub(super) fn class_declaration(&mut self, class: &Class, span: Span) -> ExprId {
        let span = class.decorators.first().map_or(span, |decorator| span.merge(decorator.span));
        let value = self.class(class, self.declaration_site(class.id.as_ref(), span));
        if let Some(name) = &class.id {
            self.bind_class(name.span, value);
        }
        value
    }

    pub(super) fn bind_class(&mut self, name: Span, class: ExprId) {
        self.bind_definition(self.text(name), class);
        self.bind_type(self.text(name), class);
    }

    /// A class that stands where nothing names it, as in a mixin's `return class extends Base {}`.
    pub(super) fn anonymous_class(&mut self, class: &Class) -> ExprId {
        let keyword = Span::sized(class.span.start, 0);
        let mut site = self.site_at(
            class.id.as_ref().map_or(keyword, |name| name.span),
            class.span,
            self.local_placement(),
        );
        if site.name.is_empty() {
            site.name = "class".into();
        }
        self.class(class, site)
    }

    /// Defines a class or type and opens its scope. `walk` gets its symbol, also as an expression.
    pub(super) fn in_type(
        &mut self,
        site: Site<'s>,
        label: &'static str,
        signature: Span,
        walk: impl FnOnce(&mut Self, SymbolId, ExprId),
    ) -> ExprId {
        let symbol = self.define(site, NodeType::Class, label, signature);
        let holder = self.symbol_expr(symbol);
        let this = self.out.add(Expr::Receiver(holder));
        let context = LexicalContext { owner: Some(symbol), this, container: None, ..self.context };
        self.within(context, |walker| walk(walker, symbol, holder));
        holder
    }

    pub(super) fn class(&mut self, class: &Class, site: Site<'s>) -> ExprId {
        let signature = class.id.as_ref().map(|name| Span::new(name.span.end, class.body.span.start));
        let doc = self.docs.at(site.span.start);
        self.in_type(site, "class", signature.unwrap_or_default(), |walker, symbol, holder| {
            walker.visit_decorators(&class.decorators);
            if class.r#abstract {
                walker.out.set_abstract(symbol);
            }
            if let Some(name) = class.id.as_ref().filter(|_| class.is_expression()) {
                walker.values.set(walker.text(name.span), Local::named(holder));
                walker.types.set(walker.text(name.span), Local::named(holder));
            }
            walker.type_parameters(class.type_parameters.as_deref(), holder);
            walker.doc_type_parameters(doc, holder);
            walker.context.base = walker.out.add(Expr::Super(holder));
            walker.context.base_class = ExprId::UNKNOWN;
            if let Some(written) = class.heritage_expression() {
                let named = walker.used_as(written, EdgeType::Inherits);
                let mut arguments = walker.type_arguments(class.heritage_type_arguments());
                arguments.extend(walker.doc_base_arguments(doc));
                walker.context.base_class = walker.out.with_type_arguments(named, &arguments);
                walker.extend_list(holder, Slot::Bases, &[walker.context.base_class]);
                let name = walker.text(written.span()).rsplit('.').next().unwrap_or_default();
                let inherited = walker.library_type(name, &arguments);
                walker.extend_list(holder, Slot::Fallbacks, &[inherited]);
            }
            for implemented in &class.implements {
                let arguments = implemented.type_arguments.as_deref();
                let interface = walker.supertype(&implemented.expression, arguments, EdgeType::Implements);
                walker.extend_list(holder, Slot::Interfaces, &[interface]);
            }
            walker.doc_interfaces(doc, holder);
            // An assignment to `this` must not define what a later member declares.
            for key in class.body.body.iter().filter_map(ClassElement::property_key) {
                if let Some(name) = walker.key_name(key).filter(|name| name != "constructor") {
                    walker.bind_member(holder, name, ExprId::UNKNOWN);
                }
            }
            for element in &class.body.body {
                walker.class_element(element, symbol, holder);
            }
        })
    }

    /// Makes `base` a base of `class`, where no `extends` says so.
    pub(super) fn inherit(&mut self, class: ExprId, base: ExprId, at: Span) {
        if let Some(symbol) = self.symbol_of(class) {
            self.extend_list(class, Slot::Bases, &[base]);
            self.out.refer(Some(symbol), EdgeType::Inherits, base, at.start as usize);
        }
    }

    fn class_element(&mut self, element: &ClassElement, symbol: SymbolId, class: ExprId) {
        let site = element.property_key().and_then(|key| {
            let placement = self.placement_in(symbol);
            Some(Site {
                name: self.key(key)?,
                name_offset: key.span().start,
                span: element.span(),
                placement,
            })
        });
        let this = if element.r#static() || element.is_static_block() { class } else { self.context.this };
        self.within(LexicalContext { this, ..self.context }, |walker| {
            let (decorators, annotation, value) = match element {
                ClassElement::MethodDefinition(method) => return walker.method(method, site, class),
                ClassElement::PropertyDefinition(it) => {
                    (&it.decorators, it.type_annotation.as_deref(), &it.value)
                }
                ClassElement::AccessorProperty(it) => {
                    (&it.decorators, it.type_annotation.as_deref(), &it.value)
                }
                _ => return walker.visit_class_element(element),
            };
            let Some(site) = site else {
                walker.visit_decorators(decorators);
                let declared = walker.declared_type(annotation, walker.docs.at(element.span().start), None);
                let value = value.as_ref().map(|value| walker.value_as(value, declared));
                return walker.bind_computed(class, element.property_key(), declared.or(value));
            };
            let name = site.name.clone();
            let member =
                walker.initialiser(site, Initialiser { annotation, value: value.as_ref(), expected: None });
            walker.finish_member(member, element.accessibility(), decorators);
            let mut object = ObjectType::default();
            walker.add_variants(&name, annotation, &mut object.variants);
            walker.bind_object_type(class, object);
            walker.bind_member(class, name, member);
        });
    }

    fn method(&mut self, method: &MethodDefinition, site: Option<Site<'s>>, class: ExprId) {
        let function = Callable::function(&method.value);
        let Some(site) = site else {
            self.visit_decorators(&method.decorators);
            let mut value = self.function_on(self.context.this, &function, None);
            if method.kind == MethodDefinitionKind::Get {
                value = self.out.add(Expr::Call(value));
            }
            return self.bind_computed(class, Some(&method.key), Some(value));
        };
        let name = site.name.clone();
        let value = self.define_function(site, &function, |_| None);
        self.finish_member(value, method.accessibility, &method.decorators);
        let Some(symbol) = self.symbol_of(value) else { return };
        if method.r#type.is_abstract() && !method.optional {
            self.out.set_abstract(symbol);
        }
        if method.kind != MethodDefinitionKind::Constructor {
            if method.kind.is_accessor() {
                self.out.set_property(symbol);
            }
            return self.bind_member(class, name, value);
        }
        self.out.set_dispatch(symbol, Dispatch::Static);
        for position in 0..function.parameters.parameters_count() {
            let name = BindingKey::Parameter(position).spelling();
            if let Some(declared) = self.out.bound(Some(symbol), &name) {
                self.bind_member(class, name, declared);
            }
        }
    }

    fn finish_member(
        &mut self,
        member: ExprId,
        accessibility: Option<TSAccessibility>,
        decorators: &[Decorator],
    ) {
        let Some(symbol) = self.symbol_of(member) else { return };
        let name = self.out.text(self.out.symbol(symbol).name);
        if name.starts_with('#') || accessibility == Some(TSAccessibility::Private) {
            self.out.set_dispatch(symbol, Dispatch::Static);
        }
        for decorator in decorators {
            self.owned_by(symbol, |walker| walker.visit_decorator(decorator));
        }
    }

    /// A member whose key is a constant, such as a symbol, has a value but no definition.
    fn bind_computed(&mut self, class: ExprId, key: Option<&PropertyKey>, value: Option<ExprId>) {
        if let Some((key, value)) = key.and_then(|key| self.constant_key(key.as_expression()?)).zip(value) {
            let held = self.out.held(value);
            self.offer_member(class, key, held);
        }
    }

    /// `constructor(private name: Type)` declares a field too.
    pub(super) fn parameter_property(&mut self, parameter: &FormalParameter, name: Span, value: ExprId) {
        let class = self.declaration_of(self.context.this);
        let Some(symbol) = self.symbol_of(class) else { return };
        let site = self.site_at(name, parameter.span, self.placement_in(symbol));
        let annotation = parameter.type_annotation.as_ref().map(|it| it.span).unwrap_or_default();
        let field = self.field(Some(site), annotation, |_, _| value);
        self.finish_member(field, parameter.accessibility, &[]);
        self.bind_member(class, self.text(name), field);
    }
}
