//! What `this` and `it` are in a lambda that follows a call.

use tree_sitter::Node;

use crate::extract::{BindingKey, Expr, ExprId, Slot};
use crate::languages::code::table::{Nodes, part_of_kind, parts};
use crate::languages::code::walk::{UNKNOWN, Walker, Want};

pub fn call<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>) -> Option<ExprId> {
    let lambda = part_of_kind(node, "annotated_lambda")?;
    // The grammar reads `f(x) { … }` as one call or as two.
    let is_bare_call =
        |first: &Node| first.kind() == node.kind() && part_of_kind(*first, "annotated_lambda").is_none();
    let head = node.named_child(0).filter(is_bare_call).unwrap_or(node);
    let (callee, arguments) = (head.named_child(0)?, part_of_kind(head, "value_arguments"));
    let (object, name) = match (callee.kind(), arguments) {
        ("navigation_expression", None) => (callee.named_child(0), w.text(callee.named_child(1)?)),
        ("identifier", Some(arguments)) if w.text(callee) == "with" => {
            (arguments.named_child(0).and_then(|first| parts(first).pop()), "run")
        }
        _ => (None, ""),
    };
    if !matches!(name, "let" | "also" | "use" | "takeIf" | "takeUnless" | "apply" | "run") {
        let target = w.counting_arguments(head, callee, 1, |w| w.eval(callee, Want::Callee));
        let done: Nodes = [callee].into_iter().chain((head == node).then_some(lambda)).collect();
        return Some(w.finish_call_with(head, target, &done, |w| {
            // It goes to the last parameter, whichever have been left to their defaults.
            let applied = match w.out.expr(w.expected) {
                Expr::Member(applied, _) => applied,
                _ => target,
            };
            let last = w.out.member(applied, Slot::LastParameter);
            w.expected = w.out.either(last, w.expected);
            let this = w.out.member(last, Slot::LambdaReceiver);
            Some(read(w, lambda, this))
        }));
    }
    let object = object.map_or(UNKNOWN, |object| w.receiver(object));
    // The project may have a method of this name too.
    if let Some(method) = callee.named_child(1) {
        w.use_member_node(object, method, Want::Callee);
    }
    let has_receiver = matches!(name, "apply" | "run");
    (w.expected, w.lambda_argument) = (UNKNOWN, if has_receiver { UNKNOWN } else { object });
    let function = w.scoped(|w| {
        if has_receiver {
            w.become_object(UNKNOWN, object);
        }
        read(w, lambda, UNKNOWN)
    });
    Some(if matches!(name, "let" | "use" | "run") { w.out.add(Expr::Call(function)) } else { object })
}

/// Where `this` turns out to be nothing, the one around the lambda stays.
fn read<'t>(w: &mut Walker<'_, '_, 't>, lambda: Node<'t>, this: ExprId) -> ExprId {
    w.scoped(|w| {
        w.push_scope(this);
        let this = w.out.either(this, w.variables.get("this").unwrap_or(UNKNOWN));
        w.variables.set("this", this);
        w.eval_part(lambda, part_of_kind(lambda, "lambda_literal"), Want::Value)
    })
}

/// `Builder.(Item) -> Unit` is a lambda that runs on a `Builder` and takes an `Item`.
pub fn function_type<'t>(w: &mut Walker<'_, '_, 't>, node: Node<'t>, _: Want) -> ExprId {
    w.scoped(|w| {
        w.context.in_body = true;
        let receiver = part_of_kind(node, ".").and_then(|dot| dot.prev_named_sibling());
        let mut members = vec![
            (Slot::LambdaReceiver.spelling().to_owned(), w.eval_some(receiver, Want::Instance)),
            (Slot::Result.spelling().to_owned(), w.eval_some(parts(node).pop(), Want::Instance)),
        ];
        let parameters = part_of_kind(node, "function_type_parameters").map(parts).unwrap_or_default();
        for (position, parameter) in parameters.into_iter().enumerate() {
            members.push((BindingKey::Parameter(position).spelling(), w.eval(parameter, Want::Instance)));
        }
        w.out.record(members)
    })
}

/// Binds the type of a function's last parameter, which takes the lambda that follows a call.
pub fn note_last_parameter(w: &mut Walker, parameter: Node, declared: ExprId) {
    let Some(list) = parameter.parent().filter(|list| list.kind() == "function_value_parameters") else {
        return;
    };
    let mut later = std::iter::successors(parameter.next_named_sibling(), Node::next_named_sibling);
    let is_function = list.parent().is_some_and(|function| function.kind() == "function_declaration");
    if is_function && !later.any(|sibling| sibling.kind() == "parameter") {
        // Overloads share their symbol, and one that takes a lambda is the one to know.
        let earlier = w.out.bound(w.context.from, Slot::LastParameter).unwrap_or(UNKNOWN);
        let is_lambda = matches!(w.out.expr(declared), Expr::Record(_));
        let options =
            if is_lambda { w.out.either(declared, earlier) } else { w.out.either(earlier, declared) };
        w.out.bind(w.context.from, Slot::LastParameter, options);
    }
}
