//! The values and questions that the tables of several frameworks share at link time.

use crate::extract::{Expr, ExprId, Facts, Slot};
use crate::link::{Def, Generated, Resolver, Value};
use crate::model::{EdgeType, FileId, NodeType};

/// A method that has the function run later.
pub static RUNS: Generated =
    Generated { name: "runs", edge_type: Some(EdgeType::Calls), member: |_, _, _| None };

/// A method that gives an object of the class.
pub static GIVES_INSTANCE: Generated = Generated {
    name: "gives an instance",
    edge_type: None,
    member: |_, class, name| (name == Slot::Result).then_some(Value::Instance(class)),
};

/// The class that an expression is, or gives an object of.
pub fn class_of(resolver: &mut Resolver, file: FileId, expr: ExprId) -> Option<Def> {
    let def = resolver.value(file, expr)?.definition()?;
    (resolver.symbol(def).node_type == NodeType::Class).then_some(def)
}

/// The last name in an expression, as it is written.
pub fn last_name(facts: &Facts, expr: ExprId) -> &str {
    match facts.expr(facts.without_arguments(expr)) {
        Expr::Name(name) | Expr::Within(_, name) | Expr::Member(_, name) => {
            super::words::leading_name(facts.text(name))
        }
        _ => "",
    }
}

/// The names of the bases that a class and its ancestors have outside the project.
pub fn outside_bases<'c>(resolver: &mut Resolver<'c>, class: Def) -> Vec<&'c str> {
    let mut names = Vec::new();
    for &ancestor in resolver.ancestry(class).iter() {
        let facts = &resolver.source(ancestor.file).facts;
        let bases = resolver.binding(ancestor.file, Some(ancestor.symbol), Slot::Bases);
        for base in bases.into_iter().flat_map(|bases| facts.leaves(bases)) {
            if !matches!(resolver.own_value(ancestor.file, base), Some(Value::Symbol(_))) {
                names.push(last_name(facts, base));
            }
        }
    }
    names
}

/// The first of these methods of a class, as something that runs it.
pub fn running(resolver: &mut Resolver, class: Def, methods: &[&str]) -> Option<Value> {
    let method =
        methods.iter().find_map(|name| resolver.member(&Value::Instance(class), name)?.definition())?;
    Some(Value::Generated(&RUNS, method))
}
