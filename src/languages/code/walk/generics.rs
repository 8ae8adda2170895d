//! Type parameters, and what the standard library's generic types make of their arguments.

use tree_sitter::Node;

use super::{UNKNOWN, Walker, Want};
use crate::extract::{Expr, ExprId, Shape, Slot};
use crate::languages::code::table::{Nodes, Rule};

/// More bounds than this on one parameter add no members.
const MAX_BOUNDS: usize = 8;

impl<'s, 't> Walker<'_, 's, 't> {
    /// Makes the type parameters that follow those of `owner`, which may be unknown.
    pub fn start_type_parameters(&mut self, owner: ExprId) {
        self.context.generic = (owner, 0);
    }

    /// Declares type parameters, or gives a bound to ones that are declared.
    pub fn type_parameter(&mut self, node: Node<'t>, names: &[Node<'t>], bounds: &[Node<'t>]) {
        // A constraint may also be about a type that is no parameter, as in `where Vec<T>: Send`.
        let is_name = |name: &Node| matches!(self.table.of(*name), Rule::Name | Rule::TypeName);
        let names: Vec<_> = names.iter().copied().filter(is_name).collect();
        // The bounds may name the parameter itself.
        let parameters: Vec<_> =
            names.iter().map(|&name| self.declare_type_parameter(self.text(name))).collect();
        let mut distinct = Nodes::new();
        for &bound in bounds.iter().take(MAX_BOUNDS) {
            if !distinct.contains(&bound) {
                distinct.push(bound);
            }
        }
        let objects: Vec<_> = distinct.iter().map(|&bound| self.eval(bound, Want::Instance)).collect();
        self.visit_except(node, names.iter().copied().chain(distinct));
        for (name, (owner, position, earlier)) in names.into_iter().zip(parameters) {
            let bound = self.out.intersection(&[&[earlier], &objects[..]].concat());
            let parameter = match self.out.expr(bound) {
                // Without an owner the name stands for its bound's class, of which it can make objects.
                Expr::Instance(class) if !owner.is_known() => class,
                _ => self.out.type_parameter(owner, position, bound),
            };
            self.declared.set(self.text(name), parameter);
        }
    }

    /// Gives the parameter's owner, its position, and the bound that it has so far.
    pub fn declare_type_parameter(&mut self, name: &'s str) -> (ExprId, usize, ExprId) {
        let (owner, count) = self.context.generic;
        let earlier = self.declared.get(name).unwrap_or(UNKNOWN);
        let (parameter, bound) = match self.out.expr(earlier) {
            Expr::Bounded(parameter, bound) => (parameter, bound),
            _ => (earlier, UNKNOWN),
        };
        if let Expr::TypeParameter(earlier_owner, position) = self.out.expr(parameter)
            && earlier_owner == owner
        {
            return (owner, position as usize, bound);
        }
        self.context.generic.1 += 1;
        let parameter = self.out.type_parameter(owner, count, UNKNOWN);
        self.declared.set(name, parameter);
        (owner, count, UNKNOWN)
    }

    /// An object of `class`, which is written as `name` with type arguments that these are objects of.
    pub(super) fn instance(&mut self, class: ExprId, name: &str, arguments: &[ExprId]) -> ExprId {
        let applied = self.out.with_type_arguments(class, arguments);
        let instance = self.out.add(Expr::Instance(applied));
        let Some(&first) = arguments.first() else { return instance };
        let by_library = match self.dialect.collections.shape(name) {
            Some(Shape::Pointer) => self.pointer(first),
            Some(shape) => self.out.collection(shape, arguments),
            None => (self.dialect.library_type)(self.out, name, arguments),
        };
        if !by_library.is_known() {
            return instance;
        }
        // The project's own class of that name comes first, and a library's that it extends last.
        let own_class = self.out.member(instance, Slot::Class);
        let own = self.out.add(Expr::Instance(own_class));
        let rest = self.out.either(by_library, instance);
        self.out.either(own, rest)
    }

    /// The class or type parameter's bound that a type names, without its type arguments.
    pub(super) fn plain_class(&self, mut class: ExprId) -> ExprId {
        while let Expr::TypeArgument(inner, _) | Expr::Bounded(_, inner) | Expr::Instance(inner) =
            self.out.expr(class)
        {
            class = inner;
        }
        class
    }

    /// A pointer or promise, whose own methods are not those of what it holds.
    pub fn pointer(&mut self, held: ExprId) -> ExprId {
        self.out.collection(Shape::Pointer, &[held])
    }
}
