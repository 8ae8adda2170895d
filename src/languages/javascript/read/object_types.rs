//! Interfaces, type aliases, enums and the members of object types.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::definitions::{Placement, Site};
use super::functions::Callable;
use super::jsdoc::Doc;
use super::members::Members;
use super::uses::Local;
use super::{Walker, names};
use crate::extract::{Expr, ExprId, Scope, Slot, SymbolId};
use crate::model::{EdgeType, NodeType};

/// A property that may be any of more constants picks its type out of no union.
const MAX_VARIANTS: usize = 8;

/// The members of an object type, and the keys of [`names::variant`] that pick it out of a union.
#[derive(Default)]
pub struct ObjectType<'s> {
    pub members: Members<'s>,
    pub variants: Vec<String>,
}

impl<'s> Walker<'_, 's> {
    pub(super) fn interface(&mut self, interface: &TSInterfaceDeclaration, span: Span) {
        let signature = Span::new(interface.id.span.end, interface.body.span.start);
        let site = self.declaration_site(Some(&interface.id), span);
        let holder = self.in_type(site, "interface", signature, |walker, symbol, holder| {
            walker.type_parameters(interface.type_parameters.as_deref(), holder);
            for base in &interface.extends {
                let base =
                    walker.supertype(&base.type_name, base.type_arguments.as_deref(), EdgeType::Inherits);
                walker.extend_list(holder, Slot::Bases, &[base]);
            }
            let members = walker.signatures(&interface.body.body, Some(walker.placement_in(symbol)));
            walker.bind_object_type(holder, members);
        });
        self.bind_type(self.text(interface.id.span), holder);
    }

    /// What an interface extends or a class implements.
    pub(super) fn supertype(
        &mut self,
        name: &TSTypeName,
        arguments: Option<&TSTypeParameterInstantiation>,
        edge_type: EdgeType,
    ) -> ExprId {
        // A global generic, such as `Omit`, stands for a type that it is given.
        if name.is_identifier() && arguments.is_some() && self.lookup_type(self.text(name.span())).is_none() {
            return self.type_reference(name, arguments, None);
        }
        let named = self.use_type(None, &self.path_of(name.span()), edge_type).value;
        let arguments = self.type_arguments(arguments);
        self.out.with_type_arguments(named, &arguments)
    }

    pub(super) fn type_alias(&mut self, alias: &TSTypeAliasDeclaration, span: Span) {
        let signature = alias.type_parameters.as_ref().map(|it| it.span).unwrap_or_default();
        let site = self.declaration_site(Some(&alias.id), span);
        let holder = self.in_type(site, "type", signature, |walker, symbol, holder| {
            walker.type_parameters(alias.type_parameters.as_deref(), holder);
            if let TSType::TSTypeLiteral(literal) = &alias.type_annotation {
                let members = walker.signatures(&literal.members, Some(walker.placement_in(symbol)));
                walker.bind_object_type(holder, members);
            } else {
                let aliased = walker.type_under(&alias.type_annotation, Some(symbol));
                walker.out.set_alias(symbol, aliased);
            }
        });
        self.bind_type(self.text(alias.id.span), holder);
    }

    pub(super) fn enumeration(&mut self, enumeration: &TSEnumDeclaration, span: Span) {
        let site = self.declaration_site(Some(&enumeration.id), span);
        let holder = self.in_type(site, "enum", Span::default(), |walker, symbol, holder| {
            for member in &enumeration.body.members {
                let mut site = walker.site_at(member.id.span(), member.span, walker.placement_in(symbol));
                site.name = member.id.static_name().to_string().into();
                let name = site.name.clone();
                let constant = walker.define(site, NodeType::Constant, "enum member", Span::default());
                let (value, outside) = (walker.symbol_expr(constant), walker.out.outside());
                walker.out.set_value(constant, outside);
                walker.bind_member(holder, name, value);
                walker.values.set(walker.text(member.id.span()), Local::named(value));
                if let Some(initialiser) = &member.initializer {
                    walker.owned_by(constant, |walker| walker.visit_expression(initialiser));
                }
            }
        });
        self.bind_class(enumeration.id.span, holder);
    }

    pub(super) fn type_literal(&mut self, members: &[TSSignature], parent: Scope) -> ExprId {
        let placement = self.placement_of_literal(parent);
        let members = self.signatures(members, placement);
        self.object_of_members(members)
    }

    /// Where the members of an object type go that is only a piece of `parent`'s type.
    pub(super) fn placement_of_literal(&self, parent: Scope) -> Option<Placement> {
        (parent.is_some() && self.has_room_under(parent)).then(|| Placement::member_of(parent, false))
    }

    /// An object of a type that has no symbol.
    pub(super) fn object_of_members(&mut self, ObjectType { members, variants }: ObjectType<'s>) -> ExprId {
        let object = self.object_of(members);
        variants.into_iter().fold(object, |tagged, variant| self.with_member(tagged, variant, object))
    }

    pub(super) fn bind_object_type(
        &mut self,
        holder: ExprId,
        ObjectType { members, variants }: ObjectType<'s>,
    ) {
        for (name, value) in members {
            self.offer_member(holder, name, value);
        }
        let object = self.out.add(Expr::Instance(holder));
        for variant in variants {
            self.offer_member(holder, variant, object);
        }
    }

    /// Walks the members of an object type. With a placement they are definitions.
    fn signatures(&mut self, members: &[TSSignature], placement: Option<Placement>) -> ObjectType<'s> {
        let mut object = ObjectType::default();
        for member in members {
            let site = |walker: &mut Self, key: &PropertyKey| {
                let Some(name) = walker.key(key) else {
                    return Some((None, walker.constant_key(key.as_expression()?)?.into()));
                };
                let site = |placement| Site {
                    name: name.clone(),
                    name_offset: key.span().start,
                    span: member.span(),
                    placement,
                };
                Some((placement.map(site), name))
            };
            let callable = match member {
                TSSignature::TSPropertySignature(property) => {
                    let annotation = property.type_annotation.as_deref();
                    let (site, name) = site(self, &property.key).unwrap_or_default();
                    let value = self.field(
                        site,
                        annotation.map(|it| it.span).unwrap_or_default(),
                        |walker, field| {
                            walker.declared_type(annotation, Doc::default(), field).unwrap_or(ExprId::UNKNOWN)
                        },
                    );
                    self.add_variants(&name, annotation, &mut object.variants);
                    object.members.push((name, value));
                    continue;
                }
                TSSignature::TSMethodSignature(it) => {
                    let mut signature = Callable::signature(
                        it.type_parameters.as_deref(),
                        &it.params,
                        it.return_type.as_deref(),
                    );
                    signature.this_parameter = it.this_param.as_deref();
                    let (site, name) = site(self, &it.key).unwrap_or_default();
                    let method = self.method_signature(site, &signature, it.kind);
                    if let Some(symbol) = self.symbol_of(method).filter(|_| !it.optional) {
                        self.out.set_abstract(symbol);
                    }
                    object.members.push((name, method));
                    continue;
                }
                TSSignature::TSIndexSignature(it) => {
                    self.annotation(Some(&it.parameter.type_annotation));
                    object.members.push((Slot::Element.into(), self.annotation(Some(&it.type_annotation))));
                    continue;
                }
                TSSignature::TSCallSignatureDeclaration(it) => {
                    Callable::signature(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
                }
                TSSignature::TSConstructSignatureDeclaration(it) => {
                    Callable::signature(it.type_parameters.as_deref(), &it.params, it.return_type.as_deref())
                }
            };
            object.members.extend(self.signature_of(self.context.this, &callable, None).members());
        }
        object
    }

    /// A declared property: its symbol if it has a site, and else what it holds.
    pub(super) fn field(
        &mut self,
        site: Option<Site<'s>>,
        annotation: Span,
        declared: impl FnOnce(&mut Self, Option<SymbolId>) -> ExprId,
    ) -> ExprId {
        let Some(site) = site else { return declared(self, None) };
        let field = self.define_data(site, NodeType::Field, annotation);
        let declared = self.owned_by(field, |walker| declared(walker, Some(field)));
        // The types of a union share the fields that have one name.
        let declared = match self.out.value_of(field) {
            ExprId::UNKNOWN => declared,
            earlier => self.out.union(&[earlier, declared]),
        };
        self.out.set_value(field, declared);
        self.symbol_expr(field)
    }

    fn method_signature(
        &mut self,
        site: Option<Site<'s>>,
        signature: &Callable,
        kind: TSMethodSignatureKind,
    ) -> ExprId {
        let Some(site) = site else {
            let method = self.anonymous_function(signature, None);
            return if kind == TSMethodSignatureKind::Method {
                method
            } else {
                self.out.add(Expr::Call(method))
            };
        };
        let method = self.define_function(site, signature, |_| None);
        if let Some(symbol) = self.symbol_of(method).filter(|_| kind != TSMethodSignatureKind::Method) {
            self.out.set_property(symbol);
        }
        method
    }

    /// Notes each constant that the type of the property `key` allows, if it is made of constants.
    pub(super) fn add_variants(
        &self,
        key: &str,
        annotation: Option<&TSTypeAnnotation>,
        variants: &mut Vec<String>,
    ) {
        let options = match annotation.map(|it| &it.type_annotation) {
            Some(TSType::TSUnionType(union)) => &union.types[..],
            Some(only) => std::slice::from_ref(only),
            None => &[],
        };
        for option in options.iter().take(MAX_VARIANTS) {
            let literal = match option {
                TSType::TSLiteralType(literal) => literal.span,
                TSType::TSTypeQuery(query) => query.expr_name.span(),
                TSType::TSTypeReference(it) if it.type_name.is_qualified_name() => it.type_name.span(),
                _ => continue,
            };
            variants.push(names::variant(key, literal_name(self.text(literal))));
        }
    }
}

/// A string type's text, or the last name of any other constant.
pub fn literal_name(written: &str) -> &str {
    match written.strip_prefix(['"', '\'']) {
        Some(text) => text.strip_suffix(['"', '\'']).unwrap_or(text),
        None => written.rsplit('.').next().unwrap_or_default(),
    }
}
