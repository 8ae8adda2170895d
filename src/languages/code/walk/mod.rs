//! The one walk over a syntax tree, driven by a language's [`Table`].

mod calls;
mod classes;
mod comments;
mod definitions;
mod expressions;
mod functions;
mod generics;
mod parameters;
mod paths;
mod reparse;
mod uses;
mod variables;

use std::borrow::Cow;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tree_sitter::{Node, TreeCursor};

pub use calls::base_constructor;
pub use definitions::Heading;
pub use paths::MAX_PATH_NAMES;

use super::dialect::Dialect;
use super::names;
use super::table::{Rule, Table};
use crate::extract::{Builder, Expr, ExprId, Locals, ParseCache, Scope, Slot, SymbolId, SyntaxErrors};
use crate::model::{EdgeType, Problem};

pub const UNKNOWN: ExprId = ExprId::UNKNOWN;

/// What the caller needs to know of a node, besides having its uses recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Nothing,
    Value,
    Callee,
    Type,
    /// An object of the type that the node is.
    Instance,
}

/// The type that members are being given to.
#[derive(Clone, Copy)]
pub struct Owner<'s> {
    pub name: &'s str,
    pub class: ExprId,
    /// Its symbol, if this file has one.
    pub symbol: Scope,
    /// Whether members are bound in the symbol's scope, and whether they are added from outside.
    pub is_declaration: bool,
    pub is_extension: bool,
    /// Whether it is declared inside a function.
    pub is_local: bool,
    pub superclass: ExprId,
    /// The scope chain around the type.
    pub outer_scope_chain: ExprId,
}

/// Where in the file's structure the walk is.
#[derive(Clone)]
pub struct ScopeContext<'s> {
    /// The definition that uses here belong to.
    pub from: Scope,
    /// The classes and namespaces whose members can be named here, innermost first.
    pub scope_chain: ExprId,
    pub space: Rc<str>,
    /// What the ids of definitions here start with, where no symbol contains them.
    pub qualifier: Rc<str>,
    pub owner: Option<Owner<'s>>,
    /// The trait whose methods are being implemented, where a block names one.
    pub implemented: ExprId,
    /// The class, function or alias whose type parameters are being read, and how many it has so far.
    pub generic: (ExprId, usize),
    /// The object whose literal is being read.
    pub constructed: ExprId,
    /// The constructor's parameters, where initialisers see them and methods do not.
    pub constructor_parameters: Option<Rc<FxHashMap<&'s str, ExprId>>>,
    pub in_body: bool,
    pub can_export: bool,
}

pub struct Walker<'w, 's, 't> {
    pub out: &'w mut Builder<'s>,
    pub dialect: &'static Dialect,
    pub table: &'static Table,
    pub context: ScopeContext<'s>,
    pub variables: Locals<'s>,
    /// Type parameters, and local functions, types and imports.
    pub declared: Locals<'s>,
    /// What the call being read would pass to a lambda among its arguments.
    pub lambda_argument: ExprId,
    /// The type that the call being read expects of the argument being read.
    pub expected: ExprId,
    /// The callee whose arguments are being read.
    callee: ExprId,
    /// The type of the newest declaration of a variable.
    pub last_declared: ExprId,
    /// The types that checks have shown expressions to have, by their text, in the function being read.
    pub narrowed: FxHashMap<&'s str, ExprId>,
    /// Where the name of the callee being read ends, and how many arguments the call has.
    argument_count: Option<(usize, usize)>,
    /// The newest callee that was written with type arguments, and those.
    type_arguments: (ExprId, smallvec::SmallVec<[ExprId; 2]>),
    overloads: IndexMap<SymbolId, Vec<parameters::Overload>, FxBuildHasher>,
    /// Those of `declared` that name a definition, so that naming them is a use.
    local_definitions: FxHashSet<(&'s str, ExprId)>,
    /// The symbols that were made ahead of the walk, by where their names start.
    hoisted: FxHashMap<usize, SymbolId>,
    /// The declaration whose variables are being defined.
    declaration: Option<variables::Declaration<'t>>,
    pending_use: Option<uses::PendingUse>,
    /// The callee that the newest use has recorded a call of.
    named_callee: ExprId,
    lists: IndexMap<(Scope, Cow<'s, str>), Vec<ExprId>, FxBuildHasher>,
    mentioned: FxHashSet<ExprId>,
    cursors: Vec<TreeCursor<'t>>,
    /// The end of the list of trees that were parsed again, and how much more text may be.
    trees: &'t reparse::Trees,
    reparsable_bytes: usize,
    values: Option<NodeValues>,
}

/// Gives what a node is to mean, from what it was wanted as and what the walk made of it.
pub type Amend = fn(&mut Walker, Node, Want, ExprId) -> ExprId;

/// What each node means, for a second pass over the tree.
struct NodeValues {
    amend: Amend,
    by_id: FxHashMap<usize, ExprId>,
}

pub fn extract(dialect: &'static Dialect, out: &mut Builder, cache: &mut ParseCache) -> Result<(), Problem> {
    let text = (dialect.prepare)(out.source());
    extract_prepared(dialect, out, cache, &text, |_| {})
}

/// Parses `text`, which has the offsets of the source. `read_rest` reads what was left out of it.
pub fn extract_prepared(
    dialect: &'static Dialect,
    out: &mut Builder,
    cache: &mut ParseCache,
    text: &str,
    read_rest: impl FnOnce(&mut Walker),
) -> Result<(), Problem> {
    walk(dialect, out, cache, text, None, |walker, _| read_rest(walker))
}

/// As [`extract`], and then gives the tree to `read_again`, which may ask for [`Walker::value_of`].
pub fn extract_with_values(
    dialect: &'static Dialect,
    out: &mut Builder,
    cache: &mut ParseCache,
    amend: Amend,
    read_again: impl FnOnce(&mut Walker, Node),
) -> Result<(), Problem> {
    let (text, values) = ((dialect.prepare)(out.source()), NodeValues { amend, by_id: FxHashMap::default() });
    walk(dialect, out, cache, &text, Some(values), read_again)
}

fn walk(
    dialect: &'static Dialect,
    out: &mut Builder,
    cache: &mut ParseCache,
    text: &str,
    values: Option<NodeValues>,
    read_rest: impl FnOnce(&mut Walker, Node),
) -> Result<(), Problem> {
    let table = &**dialect.table;
    let errors =
        if dialect.reports_syntax_errors { SyntaxErrors::AreFaults } else { SyntaxErrors::MayBeMacros };
    let tree = out.parse(cache, &table.grammar, text, errors)?;
    let context = ScopeContext {
        from: None,
        scope_chain: UNKNOWN,
        space: "".into(),
        qualifier: "".into(),
        owner: None,
        implemented: UNKNOWN,
        generic: (UNKNOWN, 0),
        constructed: UNKNOWN,
        constructor_parameters: None,
        in_body: false,
        can_export: true,
    };
    let (trees, reparsable_bytes) =
        (&reparse::Trees::default(), reparse::MAX_PARSES_OF_TEXT * out.source().len());
    let mut walker = Walker {
        out,
        dialect,
        table,
        context,
        variables: Locals::default(),
        declared: Locals::default(),
        lambda_argument: UNKNOWN,
        expected: UNKNOWN,
        callee: UNKNOWN,
        last_declared: UNKNOWN,
        narrowed: FxHashMap::default(),
        argument_count: None,
        type_arguments: (UNKNOWN, smallvec::SmallVec::new()),
        overloads: IndexMap::default(),
        local_definitions: FxHashSet::default(),
        hoisted: FxHashMap::default(),
        declaration: None,
        pending_use: None,
        named_callee: UNKNOWN,
        lists: IndexMap::default(),
        mentioned: FxHashSet::default(),
        cursors: Vec::new(),
        trees,
        reparsable_bytes,
        values,
    };
    walker.enter_namespace(&[]);
    walker.scoped(|walker| walker.visit(tree.root_node()));
    walker.describe_file();
    read_rest(&mut walker, tree.root_node());
    walker.bind_overloads();
    for ((scope, name), items) in std::mem::take(&mut walker.lists) {
        let list = walker.out.any_of(items);
        walker.out.bind(scope, name, list);
    }
    if let Some(grammar) = dialect.calls {
        let global_namespace = walker.space("");
        crate::languages::calls::read_tree(walker.out, grammar, &tree, global_namespace);
    }
    Ok(())
}

impl<'s, 't> Walker<'_, 's, 't> {
    pub fn text(&self, node: Node) -> &'s str {
        self.out.source().get(node.byte_range()).unwrap_or_default()
    }

    /// The text of a string literal, without its quotes.
    pub fn string(&self, node: Node) -> &'s str {
        self.text(node).trim_matches(['"', '\'', '`'])
    }

    pub fn visit(&mut self, node: Node<'t>) {
        self.eval(node, Want::Nothing);
    }

    pub fn eval_some(&mut self, node: Option<Node<'t>>, want: Want) -> ExprId {
        node.map_or(UNKNOWN, |node| self.eval(node, want))
    }

    /// Records all that is in `node`, and says what it means if that is wanted.
    pub fn eval(&mut self, node: Node<'t>, want: Want) -> ExprId {
        let mut value = self.apply(self.table.with_special_case(node), node, want);
        if let Some(mut values) = self.values.take() {
            value = (values.amend)(self, node, want, value);
            values.by_id.insert(node.id(), value);
            self.values = Some(values);
        }
        value
    }

    /// What the walk made of a node. It is known only under [`extract_with_values`].
    pub fn value_of(&self, node: Node) -> ExprId {
        self.values.as_ref().and_then(|values| values.by_id.get(&node.id())).copied().unwrap_or(UNKNOWN)
    }

    pub fn apply(&mut self, rule: &Rule, node: Node<'t>, want: Want) -> ExprId {
        match rule {
            Rule::Skip => {}
            Rule::Descend => self.visit_rest(node, &[]),
            Rule::TypeArguments => _ = self.eval_type_arguments(Some(node), Want::Type),
            Rule::Without(labels) => self.visit_except(node, labels.all(node)),
            Rule::Body => self.scoped(|walker| {
                walker.context.in_body = true;
                walker.visit_rest(node, &[]);
            }),
            Rule::Write(targets) => self.write(node, &targets.all(node)),
            Rule::Key(keys) => {
                let keys = keys.all(node);
                for &key in &keys {
                    self.write_field(self.context.constructed, key);
                }
                self.visit_except(node, keys);
            }
            Rule::Block => self.scoped(|walker| walker.visit_rest(node, &[])),
            Rule::Name => return self.identifier(node, want),
            Rule::TypeName | Rule::Path => return self.path(node, want),
            Rule::Same(_) | Rule::Content(_) if want == Want::Nothing => self.visit_rest(node, &[]),
            Rule::Same(part) => return self.eval_part(node, part.one(node), want),
            Rule::Content(part) => {
                let holder = self.eval_part(node, part.one(node), Want::Value);
                return self.out.content(holder);
            }
            Rule::Array(item) => return self.array(node, item.one(node), want),
            Rule::Item(collection) => return self.item(node, collection.one(node), want),
            Rule::Cast(class) => return self.eval_part(node, class.one(node), Want::Instance),
            Rule::Literal(class) => {
                self.visit_rest(node, &[]);
                let class = self.name(class, Want::Type);
                return self.out.add(Expr::Instance(class));
            }
            Rule::Outside => {
                self.visit_rest(node, &[]);
                return self.out.outside();
            }
            Rule::Branches(_) if want == Want::Nothing => self.visit_rest(node, &[]),
            Rule::Branches(branches) => return self.branches(node, branches.all(node)),
            Rule::Argument(name, value) => return self.argument(node, name.one(node), value.one(node), want),
            Rule::Member(object, name) => return self.access(node, object.one(node), name.one(node), want),
            Rule::Call(callee) => return self.call(node, callee.one(node)),
            Rule::MethodCall(object, name) => {
                return self.method_call(node, object.one(node), name.one(node));
            }
            Rule::New(class) => return self.construct(node, class.one(node)),
            Rule::Lambda(parameters) => return self.lambda_value(node, &parameters.all(node), want),
            Rule::TypeParameter(names, bound) => {
                self.type_parameter(node, &names.all(node), &bound.all(node))
            }
            Rule::Alias(name, target) => self.alias(node, name.one(node), target.one(node)),
            Rule::Case(names) => self.cases(node, &names.all(node)),
            Rule::Namespace(name, body) => self.namespace(name.one(node), body.one(node)),
            Rule::Variable(shape) => self.variable(node, shape),
            Rule::Function(shape) => self.function_by_rule(node, shape),
            Rule::Class(shape) => self.class_by_rule(node, shape),
            Rule::Custom(handler) => return handler(self, node, want),
            Rule::Unless(special, rule) => {
                return special(self, node, want).unwrap_or_else(|| self.apply(rule, node, want));
            }
        }
        UNKNOWN
    }

    /// Evaluates one part of `node`, and visits the rest.
    pub fn eval_part(&mut self, node: Node<'t>, part: Option<Node<'t>>, want: Want) -> ExprId {
        let value = self.eval_some(part, want);
        self.visit_rest(node, part.as_slice());
        value
    }

    /// Visits what is in `node`, but for the parts that are `done`, which are in source order.
    pub fn visit_rest(&mut self, node: Node<'t>, mut done: &[Node<'t>]) {
        let mut cursor = self.cursors.pop().unwrap_or_else(|| node.walk());
        cursor.reset(node);
        let mut has_child = cursor.goto_first_child();
        while has_child {
            let child = cursor.node();
            let (inside, later) =
                done.split_at(done.partition_point(|part| part.end_byte() <= child.end_byte()));
            match inside {
                [] => self.visit(child),
                _ if inside.contains(&child) => {}
                _ => self.visit_rest(child, inside),
            }
            done = later;
            has_child = cursor.goto_next_sibling();
        }
        self.cursors.push(cursor);
    }

    /// As [`Self::visit_rest`], for parts in any order.
    pub fn visit_except(&mut self, node: Node<'t>, done: impl IntoIterator<Item = Node<'t>>) {
        let mut done: super::table::Nodes = done.into_iter().collect();
        done.sort_by_key(Node::end_byte);
        self.visit_rest(node, &done);
    }

    /// Runs `walk` with local names of its own, and then restores the context.
    pub fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let context = self.context.clone();
        self.variables.enter();
        self.declared.enter();
        let result = walk(self);
        self.declared.leave();
        self.variables.leave();
        self.context = context;
        result
    }

    /// Puts a class or namespace first in the scope chain.
    pub fn push_scope(&mut self, container: ExprId) {
        self.context.scope_chain = self.out.either(container, self.context.scope_chain);
    }

    pub fn space(&mut self, space: &str) -> ExprId {
        self.out.module([names::NAMESPACE, space].concat())
    }

    /// Goes on into a namespace inside the current one.
    pub fn enter_namespace(&mut self, path: &[&str]) {
        if self.context.space.is_empty() && !self.dialect.sees_outer_namespaces {
            self.context.scope_chain = UNKNOWN;
        }
        let mut space = self.context.space.to_string();
        for name in path {
            if self.dialect.sees_outer_namespaces && space != *self.context.space {
                let outer = self.space(&space);
                self.push_scope(outer);
            }
            space = names::qualified(&space, name);
        }
        let (own, file) = (self.space(&space), self.out.module(names::OWN_FILE));
        self.push_scope(own);
        if !self.dialect.has_plain_globals {
            self.push_scope(file);
        }
        self.context.space = space[..].into();
        let package = self.out.literal(space);
        self.out.bind(None, Slot::Package, package);
    }

    /// Adds to a binding that is a list.
    pub fn append(&mut self, scope: Scope, name: impl Into<Cow<'s, str>>, item: ExprId) {
        self.lists.entry((scope, name.into())).or_default().push(item);
    }

    /// Records an import of `target`, which is known here as `alias`.
    pub fn import(&mut self, node: Node, target: ExprId, alias: &'s str) {
        self.out.refer(None, EdgeType::Imports, target, node.start_byte());
        self.use_import(target, node.start_byte());
        if self.context.in_body || self.context.owner.is_some() {
            self.declare_local(alias, target);
        } else {
            self.out.bind_fallback(None, alias, target);
        }
    }

    /// Records an import of all that is in a class or namespace.
    pub fn import_all(&mut self, node: Node, container: ExprId) {
        self.out.refer(None, EdgeType::Imports, container, node.start_byte());
        self.use_import(container, node.start_byte());
        if self.context.in_body || self.context.owner.is_some() {
            self.push_scope(container);
        } else {
            self.append(None, Slot::Wildcards, container);
        }
    }

    pub fn symbol_expr(&mut self, symbol: SymbolId) -> ExprId {
        self.out.add(Expr::Symbol(symbol))
    }
}
