//! Classes and extensions.

use tree_sitter::Node;

use super::{Heading, Owner, UNKNOWN, Walker, Want};
use crate::extract::{BindingKey, Expr, ExprId, Slot};
use crate::languages::code::dialect::has_word;
use crate::languages::code::names;
use crate::languages::code::table::{Class, Nodes, parts};
use crate::model::{EdgeType, NodeType};

const KEYWORD_LABELS: [&str; 5] = ["interface", "enum", "struct", "actor", "record"];

fn keyword_label(node: Node) -> Option<&'static str> {
    KEYWORD_LABELS.into_iter().find(|label| node.kind().trim_end_matches("_type") == *label)
}

impl<'s, 't> Walker<'_, 's, 't> {
    pub fn become_object(&mut self, class: ExprId, instance: ExprId) {
        let base = self.out.add(Expr::Super(instance));
        for name in self.dialect.this {
            self.variables.set(name, instance);
        }
        for name in self.dialect.base {
            self.variables.set(name, base);
        }
        for name in self.dialect.own_class {
            self.declared.set(name, class);
        }
        if self.dialect.sees_members {
            self.push_scope(instance);
        }
    }

    /// Runs `walk` with `owner` as the type that gets the members found.
    fn as_owner<T>(&mut self, owner: Owner<'s>, walk: impl FnOnce(&mut Self) -> T) -> T {
        if owner.is_extension {
            self.append(None, BindingKey::Owner(owner.name), owner.class);
        }
        self.scoped(|walker| {
            let instance = walker.out.add(Expr::Instance(owner.class));
            walker.become_object(owner.class, instance);
            walker.start_type_parameters(UNKNOWN);
            walker.context.owner = Some(owner);
            if owner.is_local {
                walker.context.in_body = false;
            }
            if !walker.context.in_body {
                walker.context.from = owner.symbol;
                walker.context.qualifier = walker.qualified_id(owner.name).into();
            }
            walk(walker)
        })
    }

    pub fn qualified_id(&self, name: &str) -> String {
        match &*self.context.qualifier {
            "" => name.to_owned(),
            qualifier => names::qualified(qualifier, name),
        }
    }

    /// Runs `walk` to find members for the type `class`, which any file may have declared as `name`.
    pub fn extend<T>(&mut self, name: &'s str, class: ExprId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let in_body = self.context.in_body;
        let bound = match in_body {
            true => Some(self.plain_class(class)),
            false => self.out.bound(None, self.namespace_key(name.into())),
        };
        let symbol = match bound.map(|bound| self.out.expr(bound)) {
            Some(Expr::Symbol(symbol)) if self.out.symbol(symbol).node_type == NodeType::Class => {
                Some(symbol)
            }
            _ => None,
        };
        // No other file can extend a local type, so its members are bound in its own scope.
        let is_local = in_body && symbol.is_some();
        self.as_owner(
            Owner {
                name,
                class,
                symbol,
                is_declaration: is_local,
                is_extension: !in_body,
                is_local,
                superclass: UNKNOWN,
                outer_scope_chain: self.context.scope_chain,
            },
            walk,
        )
    }

    /// Gives the type whose members are being read one more base, and records the edge.
    pub fn inherit(&mut self, base: ExprId, edge_type: EdgeType, offset: usize) {
        self.add_base(base);
        if let Some(owner) = self.context.owner.filter(|owner| owner.is_declaration && !self.context.in_body)
        {
            self.out.refer(owner.symbol, edge_type, base, offset);
        }
    }

    /// As [`Self::inherit`], where the use of the base's name gives the edge.
    pub fn add_base(&mut self, base: ExprId) {
        let Some(owner) = self.context.owner.filter(|_| !self.context.in_body) else { return };
        if owner.is_extension {
            self.append(None, names::added(owner.name, Slot::Bases), base);
        }
        if owner.is_declaration {
            self.append(owner.symbol, Slot::Bases, base);
        }
    }

    /// Whether the type extends or has so far mixed in any other.
    pub fn has_bases(&self, owner: Owner) -> bool {
        owner.superclass.is_known() || self.lists.contains_key(&(owner.symbol, Slot::Bases.into()))
    }

    /// As [`Self::extend`], where objects of the library's other types may have the members too,
    /// as those of an extension of a protocol do.
    pub fn extend_subtypes(&mut self, name: &'s str, class: ExprId, walk: impl FnOnce(&mut Self)) {
        let earlier = self.out.symbol_ids().count();
        self.extend(name, class, walk);
        for member in self.out.symbol_ids().skip(earlier) {
            let own = self.symbol_expr(member);
            self.out.bind(Some(member), Slot::Extension, own);
        }
    }

    /// Adds a base that the body names. The class's own members are no place to look for it, since
    /// which they are depends on the answer.
    pub fn mix_in(&mut self, base: Node<'t>) {
        let Some(owner) = self.context.owner else { return };
        let inner_scope_chain = std::mem::replace(&mut self.context.scope_chain, owner.outer_scope_chain);
        let nested = owner.symbol.and_then(|_| self.out.bound(owner.symbol, self.text(base)));
        let class = nested.unwrap_or_else(|| self.eval_as(base, Want::Type, EdgeType::Inherits).0);
        self.context.scope_chain = inner_scope_chain;
        self.inherit(class, EdgeType::Inherits, base.start_byte());
    }

    pub fn class_by_rule(&mut self, node: Node<'t>, shape: &Class) {
        let body = shape.body.one(node);
        match shape.name.one(node).map(|name| (name, self.read_path(name).names)) {
            Some((name_node, path)) if !path.is_empty() => {
                let heading = Heading { node, name: path[path.len() - 1].into(), name_node, body };
                self.class(&heading, &path, shape);
            }
            _ => {
                let bases = shape.bases.all(node);
                let objects: Vec<_> = bases.iter().map(|&base| self.eval(base, Want::Instance)).collect();
                let base = self.out.intersection(&objects);
                let mut done = bases;
                done.sort_by_key(Node::end_byte);
                self.anonymous_class(node, body, base, &done);
            }
        }
    }

    /// Defines a class that is written as `path`, and reads it.
    pub fn class(&mut self, heading: &Heading<'s, 't>, path: &[&'s str], shape: &Class) {
        let Some((&name, container)) = path.split_last() else { return };
        let node = heading.node;
        let keyword = node.children(&mut node.walk()).find_map(keyword_label);
        let symbol = self.define(heading, NodeType::Class, keyword.unwrap_or(shape.label));
        let class = self.symbol_expr(symbol);
        if has_word(self.modifiers(heading), "abstract") {
            self.out.set_abstract(symbol);
        }
        if let Some(outer) = container.last() {
            let written = self.read_path(heading.name_node).nodes;
            self.use_names(&written[..written.len().saturating_sub(1)], None, Want::Value, Want::Type);
            let outer_class = self.relative(container, Want::Type);
            self.append(None, BindingKey::Owner(outer), outer_class);
            self.out.bind(None, names::added(outer, name), class);
        } else {
            self.declare_symbol(name, symbol);
        }
        let is_local = self.context.in_body || self.context.owner.is_some_and(|owner| owner.is_local);
        let is_open = !is_local && (self.dialect.is_open)(self.modifiers(heading));
        if is_open {
            let outer = self.context.owner.and_then(|owner| self.out.bound(owner.symbol, Slot::FullName));
            let outer = match outer.map(|outer| self.out.expr(outer)) {
                Some(Expr::Literal(text)) => self.out.text(text),
                _ => &self.context.space,
            };
            let full_name = self.out.literal(names::qualified(outer, path.join(".")));
            self.out.bind(Some(symbol), Slot::FullName, full_name);
        }
        let owner = Owner {
            name,
            class,
            symbol: Some(symbol),
            is_declaration: true,
            is_extension: is_open,
            is_local,
            superclass: UNKNOWN,
            outer_scope_chain: self.context.scope_chain,
        };
        self.scoped(|walker| walker.read_class(heading, shape, owner));
    }

    fn read_class(&mut self, heading: &Heading<'s, 't>, shape: &Class, mut owner: Owner<'s>) {
        let node = heading.node;
        self.context.from = owner.symbol;
        self.start_type_parameters(owner.class);
        // The bases may name the type parameters.
        let mut done: Nodes = parts(node);
        done.retain(|part| part.kind().starts_with("type_parameter"));
        for &generic in &done {
            self.visit(generic);
        }
        let mut bases = Vec::new();
        for (list, edge_type) in
            [(&shape.bases, EdgeType::Inherits), (&shape.interfaces, EdgeType::Implements)]
        {
            for base_node in list.all(node) {
                let (base, is_named) = self.eval_as(base_node, Want::Type, edge_type);
                if !is_named {
                    self.out.refer(owner.symbol, edge_type, base, base_node.start_byte());
                }
                self.inherit_items(owner, base_node, base);
                bases.push(base);
                done.push(base_node);
            }
        }
        if let Some(underlying) = shape.underlying.one(node).filter(|&part| keyword_label(part).is_none()) {
            let object = self.eval(underlying, Want::Instance);
            self.out.bind(owner.symbol, Slot::Value, object);
            done.push(underlying);
        }
        owner.superclass = bases.first().copied().unwrap_or(UNKNOWN);
        self.as_owner(owner, |walker| {
            match shape.read_members {
                Some(read) => _ = read(walker, node, Want::Nothing),
                None => walker.visit_except(node, done.into_iter().chain([heading.name_node])),
            }
            // These are added after the body, since what it mixes in comes before the superclass.
            for base in bases {
                walker.add_base(base);
            }
        });
    }

    /// A class that extends a library's list holds what that list does.
    fn inherit_items(&mut self, owner: Owner<'s>, base_node: Node<'t>, base: ExprId) {
        if let Expr::TypeArgument(_, item) = self.out.expr(base)
            && self.last_name(base_node).is_some_and(|name| self.dialect.collections.lists.contains(&name))
        {
            self.out.bind(owner.symbol, Slot::Element, item);
        }
    }

    /// In an initialiser block, a class without a name needs a symbol, or its methods would have the
    /// ids of those of the class around it.
    fn keep_apart_from_class(&mut self, node: Node<'t>, body: Option<Node<'t>>) {
        let around = self.context.from;
        if around.is_some_and(|around| self.out.symbol(around).node_type == NodeType::Class) {
            let heading = Heading { node, name: "anonymous".into(), name_node: node, body };
            let symbol = self.define(&heading, NodeType::Class, "class");
            let class = self.symbol_expr(symbol);
            self.out.refer(around, EdgeType::Calls, class, node.start_byte());
            self.context.from = Some(symbol);
        }
    }

    /// Reads a class that has no symbol. Its methods belong to the definition around it.
    pub fn anonymous_class(
        &mut self,
        node: Node<'t>,
        body: Option<Node<'t>>,
        base: ExprId,
        done: &[Node<'t>],
    ) {
        self.scoped(|walker| {
            walker.become_object(UNKNOWN, base);
            (walker.context.owner, walker.context.in_body) = (None, true);
            walker.context.implemented = base;
            walker.keep_apart_from_class(node, body);
            let methods = body.map(|body| walker.hoist_functions(body, "method")).unwrap_or_default();
            let this = walker.out.record(methods.into_iter().chain([(Slot::Wildcards.spelling(), base)]));
            for name in walker.dialect.this {
                walker.variables.set(name, this);
            }
            for name in walker.dialect.base {
                walker.variables.set(name, base);
            }
            walker.visit_rest(node, done);
        });
    }
}
