//! Names, and the qualified and generic names that are made of them.

use smallvec::SmallVec;
use tree_sitter::Node;

use super::{UNKNOWN, Walker, Want};
use crate::extract::{BindingKey, Expr, ExprId, Use};
use crate::languages::code::table::{Nodes, Rule, parts};
use crate::model::EdgeType;

/// Names past this many are no path that anyone wrote.
pub const MAX_PATH_NAMES: usize = 64;

#[derive(Default)]
pub struct Path<'s, 't> {
    pub names: SmallVec<[&'s str; 4]>,
    /// The node of each name.
    pub nodes: Nodes<'t>,
    /// The type arguments of the last name.
    pub arguments: Option<Node<'t>>,
    /// Whether it has parts that are not names, such as a computed type.
    is_broken: bool,
    /// Those parts, and the type arguments of earlier names.
    others: Vec<Node<'t>>,
    /// The nodes that only wrap a part of it, each with that part.
    wrappers: Vec<(Node<'t>, Node<'t>)>,
}

impl<'s, 't> Walker<'_, 's, 't> {
    /// What `name` means here. [`Self::use_name`] also records the use.
    pub fn name(&mut self, name: &'s str, want: Want) -> ExprId {
        if let Some(value) = self.local_variable(name, want).or_else(|| self.declared.get(name)) {
            return value;
        }
        let text = match want {
            Want::Value | Want::Nothing if self.dialect.keeps_fields_apart => {
                self.out.intern(BindingKey::Field(name))
            }
            _ => self.out.intern(name),
        };
        self.out.add(Expr::Within(self.context.scope_chain, text))
    }

    pub(super) fn local_variable(&self, name: &str, want: Want) -> Option<ExprId> {
        match want {
            Want::Type | Want::Instance => None,
            Want::Callee if !self.dialect.calls_variables => None,
            _ => self
                .variables
                .get(name)
                .or_else(|| self.context.constructor_parameters.as_ref()?.get(name).copied()),
        }
    }

    pub fn read_path(&self, node: Node<'t>) -> Path<'s, 't> {
        let mut path = Path::default();
        self.extend_path(node, &mut path);
        path
    }

    fn extend_path(&self, node: Node<'t>, path: &mut Path<'s, 't>) {
        match self.table.of(node) {
            Rule::Name | Rule::TypeName if path.names.len() < MAX_PATH_NAMES => {
                path.names.push(self.text(node));
                path.nodes.push(node);
                path.others.extend(path.arguments.take());
            }
            Rule::Path => {
                for part in parts(node) {
                    self.extend_path(part, path);
                }
            }
            Rule::Same(part) => {
                if let Some(part) = part.one(node) {
                    if node.named_child_count() > 1 {
                        path.wrappers.push((node, part));
                    }
                    self.extend_path(part, path);
                }
            }
            Rule::TypeArguments => path.others.extend(path.arguments.replace(node)),
            Rule::Skip => {}
            _ => {
                path.is_broken = true;
                path.others.push(node);
            }
        }
    }

    /// The name that a possibly qualified or generic name ends with.
    pub fn last_name(&self, node: Node<'t>) -> Option<&'s str> {
        self.last_name_node(node).map(|name| self.text(name))
    }

    pub fn last_name_node(&self, node: Node<'t>) -> Option<Node<'t>> {
        let path = self.read_path(node);
        path.nodes.last().copied().filter(|_| !path.is_broken)
    }

    /// What `names` lead to from the top, wherever they stand.
    pub fn absolute(&mut self, names: &[&'s str]) -> ExprId {
        let top = self.space("");
        names.iter().fold(top, |object, name| self.out.member(object, *name))
    }

    /// What `names` lead to from here.
    pub fn relative(&mut self, names: &[&'s str], want: Want) -> ExprId {
        let Some((&first, rest)) = names.split_first() else { return UNKNOWN };
        if rest.is_empty() {
            return self.name(first, want);
        }
        let start = self.name(first, Want::Type);
        rest.iter().enumerate().fold(start, |object, (index, name)| {
            self.member(object, name, if index + 1 == rest.len() { want } else { Want::Value })
        })
    }

    /// Follows the names of a path from `start`, or else from here, and records a use of each.
    /// The last is taken as `want` says, and the others as `container` says.
    pub fn use_names(
        &mut self,
        nodes: &[Node<'t>],
        mut start: Option<ExprId>,
        container: Want,
        want: Want,
    ) -> ExprId {
        for (index, &node) in nodes.iter().enumerate() {
            let (name, offset, is_last) = (self.text(node), node.start_byte(), index + 1 == nodes.len());
            let (want, is_keyword) = (if is_last { want } else { container }, self.table.is_keyword(node));
            start = Some(match start {
                Some(object) if is_keyword => self.member(object, name, want),
                Some(object) => self.use_member(object, name, offset, want),
                None if is_last && is_keyword => self.name(name, want),
                None if is_last => self.use_name(name, offset, want),
                None => {
                    let first = self.name(name, Want::Type);
                    if !is_keyword && !self.is_local(name, Want::Type) {
                        let usage = Use::name(self.context.from, EdgeType::References, name, offset);
                        self.out.add_use(usage, first);
                    }
                    first
                }
            });
        }
        start.unwrap_or(UNKNOWN)
    }

    pub fn path(&mut self, node: Node<'t>, want: Want) -> ExprId {
        let path = self.read_path(node);
        self.visit_non_names(&path);
        let Some(&last) = path.nodes.last() else {
            self.eval_type_arguments(path.arguments, Want::Type);
            return UNKNOWN;
        };
        let is_type = match want {
            Want::Type | Want::Instance => true,
            Want::Nothing => self.dialect.has_implicit_imports || self.is_type_name(last),
            Want::Value | Want::Callee => self.is_type_name(node),
        };
        let (start, nodes) = match self.text(node) {
            _ if path.is_broken => (Some(UNKNOWN), &path.nodes[..]),
            text if text.starts_with(['\\', ':']) => (Some(self.space("")), &path.nodes[..]),
            text if text.starts_with("global::") => (Some(self.space("")), &path.nodes[1..]),
            _ => (None, &path.nodes[..]),
        };
        let outer_count = self.argument_count;
        if let Some(list) =
            path.arguments.filter(|_| self.dialect.counts_type_arguments && want != Want::Callee)
        {
            self.argument_count = Some((last.end_byte(), list.named_child_count()));
        }
        let named = match want {
            // The name of a type may be used as a value, as a constant of Ruby is.
            Want::Value | Want::Callee if is_type && !self.is_local(self.text(last), Want::Type) => {
                let named = self.name(self.text(last), Want::Type);
                let edge_type = self.edge_type(last.end_byte(), named, want);
                self.out.add_use(
                    Use::name(self.context.from, edge_type, self.text(last), last.start_byte()),
                    named,
                );
                named
            }
            _ => self.use_names(nodes, start, Want::Value, if is_type { Want::Type } else { want }),
        };
        self.argument_count = outer_count;
        if is_type {
            self.mention(node, named);
        }
        let arguments = self.eval_type_arguments(path.arguments, Want::Instance);
        match want {
            Want::Instance => self.instance(named, self.text(last), &arguments),
            Want::Type => self.out.with_type_arguments(named, &arguments),
            _ => {
                self.type_arguments = (named, arguments);
                named
            }
        }
    }

    fn is_type_name(&self, node: Node) -> bool {
        matches!(self.table.of(node), Rule::TypeName)
    }

    pub(super) fn visit_non_names(&mut self, path: &Path<'s, 't>) {
        for &other in &path.others {
            self.visit(other);
        }
        for &(wrapper, part) in &path.wrappers {
            self.visit_rest(wrapper, &[part]);
        }
    }

    pub fn eval_type_arguments(&mut self, list: Option<Node<'t>>, want: Want) -> SmallVec<[ExprId; 2]> {
        let mut arguments = list.map(parts).unwrap_or_default();
        arguments.retain(|argument| !matches!(self.table.of(*argument), Rule::Skip));
        arguments.into_iter().map(|argument| self.eval(argument, want)).collect()
    }

    /// Notes that the file uses a type, which is what ties it to files that it need not import.
    pub fn mention(&mut self, node: Node, class: ExprId) {
        if self.dialect.has_implicit_imports && self.mentioned.insert(class) {
            self.out.refer(None, EdgeType::DependsOn, class, node.start_byte());
        }
    }
}
