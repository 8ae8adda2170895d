//! The calls and decorators that add a route, and the handlers and guards in their arguments.

use super::requests::method_of;
use super::{Endpoint, Handler, Path, Reader};
use crate::extract::{ExprId, Form, Router, Target, Term};
use crate::frameworks::words::has_word;
use crate::model::url::Method;

/// These give their receiver as a handler.
const ADAPTERS: &str = "as_view bind";

impl<'t> Reader<'t, '_, '_> {
    pub fn route(&mut self, call: Term<'t>, usual_method: Method) -> bool {
        let endpoints = self.endpoints_of(call, usual_method);
        let is_route = !endpoints.is_empty();
        for endpoint in endpoints {
            self.add_endpoint(endpoint);
        }
        is_route
    }

    /// One for each path of a call, or none if the call is no route after all.
    fn endpoints_of(&mut self, call: Term<'t>, usual_method: Method) -> Vec<Endpoint<'t>> {
        let style = &self.framework.routes;
        let mut arguments: Vec<_> = call.positional().collect();
        let mut methods = methods_of(call, &mut arguments);
        // After `router.route(path)`, a method's call has only handlers.
        let mut receivers = std::iter::successors(call.receiver(), |receiver| receiver.receiver());
        let has_path = !receivers.any(|receiver| receiver.form() == Form::Call && receiver.name() == "route");
        let written = match call.positional().count() - arguments.len() {
            0 => call.argument(style.path).filter(|_| has_path),
            _ => arguments.first().copied(),
        };
        arguments.retain(|argument| written.is_none_or(|path| path.id != argument.id));
        let written = self.rounds(call, Vec::from_iter(written)).concat();
        let written: Vec<_> = written.into_iter().flat_map(Term::items).collect();
        let mut paths: Vec<_> = written.iter().filter_map(|&path| self.path(path)).collect();
        paths.extend(written.is_empty().then(Path::default));
        for path in &mut paths {
            // A pattern may start with its method, as in `GET /items`.
            if let Some(method) = path.shown().split_once(' ').and_then(|(method, _)| method.parse().ok()) {
                methods = vec![method];
                *path =
                    path.clone().map(|text| text.split_once(' ').unwrap_or_default().1.trim_start().into());
            }
        }
        let handler = call.decorated().or_else(|| match style.handler {
            "" if style.is_handler_first && !arguments.is_empty() => Some(arguments.remove(0)),
            "" => arguments.pop(),
            selectors => call.argument(selectors).or_else(|| arguments.pop()),
        });
        let Some((handler, first_path)) = handler.zip(paths.first()) else { return Vec::new() };
        let Some(router) = self.router_for_route(call, first_path, handler) else { return Vec::new() };

        let mut guards = match style.guards {
            "" if call.decorated().is_none() => self.guards(arguments),
            selectors => self.guards(call.argument(selectors)),
        };
        if methods.is_empty() {
            let is_class = handler.name() == "as_view" || handler.text().contains("\nclass ");
            methods.push(if is_class { Method::Any } else { usual_method });
        }
        // A view that is made from a class is given its name.
        let own_name = handler.option("0 name").unwrap_or(handler.name());
        let name = call.option(style.name).or((!style.name.is_empty()).then_some(own_name));
        let (name, handler) = (name.unwrap_or_default().to_owned(), self.handler(handler, &mut guards));
        let endpoint = |path| Endpoint {
            methods: methods.clone(),
            name: name.clone(),
            guards: guards.clone(),
            ..Endpoint::new(call, router.clone(), path, handler.clone())
        };
        paths.into_iter().map(endpoint).collect()
    }

    /// The router that a call adds to. `None` if the call is something else of the same name.
    fn router_for_route(&mut self, call: Term<'t>, path: &Path, handler: Term<'t>) -> Option<Router> {
        let Some(receiver) = call.receiver() else {
            // A decorator without a receiver adds to its class.
            let class = self.enclosing(call.decorated().filter(|_| self.is_imported())?)?;
            return self.framework.routes.routers.is_empty().then(|| self.router_named(class));
        };
        let is_known = self.known_router(receiver).is_some();
        let is_data = matches!(handler.form(), Form::Literal(_) | Form::Template | Form::Other)
            || handler.form() == Form::List && handler.parts().any(|entry| !entry.key().is_empty());
        let is_route = if is_data {
            false
        } else if is_known || self.is_router(receiver) {
            is_known
                || path.is_empty()
                || path.starts_with_slash()
                || path.starts_with_name()
                || path.shown() == "*"
        } else {
            let is_likely =
                call.decorated().is_some() || self.is_imported() && !super::requests::is_client(receiver);
            path.starts_with_slash() && is_likely && !self.is_made_otherwise(receiver)
        };
        let router = is_route.then(|| self.router_of(receiver).unwrap_or(Router::File))?;
        self.set_router(call, router.clone());
        Some(router)
    }

    /// What a term gives as a handler. The functions that wrap it join `guards`.
    pub fn handler(&mut self, term: Term<'t>, guards: &mut Vec<Target>) -> Handler<'t> {
        let inner = match term.form() {
            Form::Definition(_) if let Some(symbol) = self.symbol(term) => {
                return Handler::Named(vec![self.symbol_target(symbol)]);
            }
            Form::Function | Form::Definition(_) => return Handler::Inline(term),
            Form::List
                if let (Some(class), Some(method)) =
                    (term.first(), term.parts().nth(1).and_then(Term::literal)) =>
            {
                let class = self.meaning(class);
                return self.method_handler(class, method);
            }
            Form::List => {
                let mut items = term.items();
                let last = items.pop();
                guards.extend(self.guards(items));
                last
            }
            Form::Call if has_word(ADAPTERS, term.name()) => term.receiver(),
            Form::Call if self.target(term).is_none() => {
                let can_handle =
                    |argument: &Term| matches!(argument.form(), Form::Function | Form::Name(_) | Form::Call);
                let wrapped = term.positional().filter(can_handle).last();
                let wrapper = term.first().and_then(|callee| self.target(callee));
                guards.extend(self.guards(term.first()));
                let mut handler = self.deeper(|reader| {
                    wrapped.map(|wrapped| reader.handler(wrapped, guards)).unwrap_or_default()
                });
                if let Handler::Named(targets) = &mut handler {
                    targets.extend(wrapper);
                }
                return handler;
            }
            _ => match self.target(term) {
                Some(target) => return Handler::Named(vec![target]),
                None => self.assigned(term),
            },
        };
        self.deeper(|reader| inner.map(|inner| reader.handler(inner, guards)).unwrap_or_default())
    }

    /// A method of a class, or the class itself if it has no such method.
    pub fn method_handler(&mut self, class: ExprId, method: &str) -> Handler<'t> {
        let method = self.out.member(class, method.to_owned());
        Handler::Named(vec![Target::Expr(method), Target::Expr(class)])
    }

    /// All that these terms name or call.
    pub fn guards(&mut self, terms: impl IntoIterator<Item = Term<'t>>) -> Vec<Target> {
        let mut guards = Vec::new();
        for term in terms {
            let inner = match (term.form(), self.target(term)) {
                (_, Some(target)) => {
                    guards.push(target);
                    continue;
                }
                (Form::Call | Form::List, _) => term.parts().collect(),
                // What a local variable was made from may be made from many others in turn.
                (Form::Name(_), _) => match self.assigned(term) {
                    Some(value) if value.form() == Form::Call => {
                        guards.extend(value.first().and_then(|callee| self.target(callee)));
                        continue;
                    }
                    _ => Vec::new(),
                },
                _ => Vec::new(),
            };
            guards.extend(self.deeper(|reader| reader.guards(inner)));
        }
        guards
    }
}

/// The methods that a call's name, its first argument, an option or a later call gives.
/// A first argument that does is taken out of `arguments`.
fn methods_of<'t>(call: Term<'t>, arguments: &mut Vec<Term<'t>>) -> Vec<Method> {
    // In Go, a list is read as a call of its type.
    let all = |term: Term| {
        term.items().into_iter().chain(term.positional()).filter_map(method_of).collect::<Vec<_>>()
    };
    if let Some(method) = method_of(call) {
        return vec![method];
    }
    if arguments.len() > 2 && !all(arguments[0]).is_empty() {
        return all(arguments.remove(0));
    }
    let mut later = std::iter::successors(call.next_call(), |call| call.next_call());
    match later.find(|later| later.name() == "Methods") {
        Some(later) => later.arguments().flat_map(all).collect(),
        None => call.argument("methods method").map(all).unwrap_or_default(),
    }
}
