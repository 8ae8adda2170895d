//! Routers: which one a term means, and how they are put below one another.

use rustc_hash::FxHashMap;

use super::{Path, Reader};
use crate::extract::{
    BindingKey, Expr, ExprId, Form, FrameworkSet, MountFact, Router, Slot, SymbolId, Target, Term,
};
use crate::frameworks::set_of;
use crate::frameworks::table::{Arguments, Rule};
use crate::frameworks::words::Words;
use crate::model::{NodeType, url};

/// How many routers above a route are read for the name of its endpoint.
const MAX_NESTING: usize = 16;

#[derive(Default)]
pub struct Routers<'t> {
    /// The router that each call gives, and that each closure adds to.
    of_terms: FxHashMap<usize, Router>,
    /// Those that a call in this file makes and no other file can name.
    unnamed: Vec<(Router, Term<'t>, FrameworkSet)>,
    /// The first router that this file puts each one below, with the prefix, and each one's own prefix.
    parents: FxHashMap<Router, (Router, String)>,
    prefixes: FxHashMap<Router, String>,
    /// The guards so far of the frameworks where order matters, each with the path that it is for.
    middleware: FxHashMap<Router, Vec<(String, Target)>>,
}

/// What a router takes from a mount, or adds by itself.
#[derive(Default)]
pub struct Mounting {
    pub prefix: Path,
    pub namespace: String,
    pub guards: Vec<Target>,
}

impl Mounting {
    pub fn at(prefix: Path) -> Self {
        Self { prefix, ..Self::default() }
    }
}

impl<'t> Reader<'t, '_, '_> {
    /// The router that a rule has made of a term, or of the value of a variable in this file.
    pub fn known_router(&mut self, term: Term<'t>) -> Option<Router> {
        self.deeper(|reader| match term.form() {
            Form::Call => {
                reader.apply(term);
                reader.routers.of_terms.get(&term.id).cloned()
            }
            Form::Name(_) => match reader.assigned(term) {
                Some(value) => reader.known_router(value),
                None => reader.routers.of_terms.get(&reader.parameter_of(term)?.0.id).cloned(),
            },
            _ => None,
        })
    }

    /// The router that a rule has given to this very term.
    pub fn router_of_term(&self, term: Term<'t>) -> Option<Router> {
        self.routers.of_terms.get(&term.id).cloned()
    }

    /// The router that the closure around a term adds to, or else the file's.
    pub fn ambient_router(&self, term: Term<'t>) -> Router {
        let mut closures = term.ancestors().filter(|term| term.form() == Form::Function);
        closures.find_map(|closure| self.router_of_term(closure)).unwrap_or(Router::File)
    }

    /// The router that a term means, if it means one.
    pub fn router_of(&mut self, term: Term<'t>) -> Option<Router> {
        if let Some(known) = self.known_router(term) {
            return Some(known);
        }
        if let Some((function, position)) = self.parameter_of(term).filter(|_| self.assigned(term).is_none())
        {
            let symbol = self.symbol(function).or_else(|| self.owner(function.span().start));
            let function = match symbol {
                Some(symbol) => self.symbol_target(symbol),
                None => Target::Path(String::new()),
            };
            return Some(Router::Parameter(function, position as u16));
        }
        let value =
            self.assigned(term).filter(|value| value.parent().is_some_and(|it| self.symbol(it).is_none()));
        match (self.target(term), term.form()) {
            (Some(target), _) if value.is_none() || term.receiver().is_some() => Some(Router::Named(target)),
            // A function stands for the router that it makes.
            (_, Form::Call) => self.deeper(|reader| reader.router_of(term.first()?)),
            _ => self.deeper(|reader| reader.router_of(value?)),
        }
    }

    /// Whether a term is made as a router, or is named or typed like one.
    pub fn is_router(&mut self, term: Term<'t>) -> bool {
        let style = &self.framework.routes;
        let is_like = |name: &str| style.names_router(name);
        if self.known_router(term).is_some() {
            return true;
        }
        let declared = self.parameter_of(term).and_then(|(function, _)| {
            function.parts().find(|part| part.form() == Form::Parameter(term.text()))
        });
        let is_named = matches!(term.form(), Form::Name(name) if is_like(name));
        (is_named && !self.is_made_otherwise(term))
            || declared.is_some_and(|parameter| is_like(parameter.text()))
    }

    /// Whether a file that does not import the framework makes a value of something of its own.
    pub(super) fn is_made_otherwise(&mut self, name: Term<'t>) -> bool {
        let Some(value) = self.assigned(name).filter(|_| !self.is_imported()) else { return false };
        let callee = value.first().map_or(ExprId::UNKNOWN, |callee| self.meaning(callee));
        value.form() == Form::List || matches!(self.out.expr(callee), Expr::Symbol(_))
    }

    /// Makes the router that a call gives. A variable that gets it is its name.
    pub fn new_router(&mut self, call: Term<'t>) -> Router {
        let keeps_router = |next: &Term| {
            !self.family.entries(next.name()).iter().any(|entry| matches!(entry.rule, Rule::Group(_)))
        };
        let last = std::iter::successors(Some(call), |call| call.next_call().filter(keeps_router)).last();
        let assignment = last.and_then(Term::parent).filter(|parent| parent.form() == Form::Assignment);
        let symbol = match call.decorated() {
            Some(class) => self.symbol(class),
            None => assignment.and_then(|assignment| self.symbol(assignment)),
        };
        let router = match symbol {
            Some(symbol) => self.router_named(symbol),
            None => {
                let router = Router::Local(self.routers.unnamed.len() as u32);
                self.routers.unnamed.push((router.clone(), call, self.frameworks));
                router
            }
        };
        self.set_router(call, router.clone());
        router
    }

    pub fn router_named(&mut self, symbol: SymbolId) -> Router {
        self.out.bind(Some(symbol), Slot::Router, ExprId::UNKNOWN);
        Router::Named(self.symbol_target(symbol))
    }

    /// Makes a variable another name for the router of its file.
    pub fn name_file_router(&mut self, variable: SymbolId) {
        let mark = self.out.outside();
        self.out.bind(Some(variable), Slot::Router, mark);
    }

    /// Lists a guard of a controller under `slot`, for one action or else for all.
    pub fn list_guard(&mut self, controller: SymbolId, slot: Slot, action: Option<&str>, guard: ExprId) {
        let key = action
            .map_or_else(|| slot.spelling().to_owned(), |action| BindingKey::Entry(slot, action).spelling());
        self.out.add_to_list(controller, key, guard);
    }

    /// Says which router a call gives, or a closure adds to.
    pub fn set_router(&mut self, term: Term<'t>, router: Router) {
        self.routers.of_terms.insert(term.id, router);
    }

    pub fn mounting(&mut self, call: Term<'t>, arguments: Arguments) -> Mounting {
        let written = call.argument(arguments.prefix).and_then(|prefix| match prefix.form() {
            Form::List => prefix.first().filter(|first| first.key().is_empty()),
            Form::Function => None,
            _ => Some(prefix),
        });
        let guards: Vec<_> = match arguments.guards {
            "*" => {
                call.positional().filter(|guard| written.is_none_or(|prefix| prefix.id != guard.id)).collect()
            }
            selectors => call.argument(selectors).into_iter().collect(),
        };
        let namespace =
            call.option(arguments.namespace).map(|name| [name, self.framework.routes.separator].concat());
        Mounting {
            prefix: written.and_then(|prefix| self.path(prefix)).unwrap_or_default(),
            namespace: namespace.unwrap_or_default(),
            guards: self.guards(guards),
        }
    }

    pub fn mount(&mut self, parent: Option<Router>, child: Router, mounting: Mounting) {
        let Mounting { prefix, namespace, mut guards } = mounting;
        match &parent {
            Some(parent) if *parent == child => return,
            Some(parent) => {
                guards.extend(self.middleware_for(parent, &prefix));
                self.routers.parents.entry(child.clone()).or_insert_with(|| (parent.clone(), prefix.shown()));
            }
            None if prefix.is_empty() && namespace.is_empty() && guards.is_empty() => return,
            None if prefix.is_empty() => {}
            None => _ = self.routers.prefixes.insert(child.clone(), prefix.shown()),
        }
        let (frameworks, replaces_prefix) = (self.frameworks, self.framework.routes.mount_replaces_prefix);
        let prefix = self.store_path(&prefix);
        self.out.wiring.mounts.push(MountFact {
            frameworks,
            parent,
            child,
            prefix,
            namespace,
            replaces_prefix,
            guards,
        });
    }

    pub(super) fn router(&mut self, call: Term<'t>, arguments: Arguments) -> bool {
        let is_function = |symbol| self.out.symbol(symbol).node_type == NodeType::Function;
        if !self.is_imported() || call.decorated().and_then(|term| self.symbol(term)).is_some_and(is_function)
        {
            return false;
        }
        let (router, mut mounting) = (self.new_router(call), self.mounting(call, arguments));
        let mut prefixes = call.argument(arguments.prefix).map(Term::items).unwrap_or_default();
        prefixes.retain(|prefix| prefix.key().is_empty());
        if call.decorated().is_some() && prefixes.len() > 1 {
            // The controller answers below each of them.
            mounting.prefix = Path::default();
            for prefix in prefixes {
                let prefix = self.path(prefix).unwrap_or_default();
                self.mount(Some(Router::Application), router.clone(), Mounting::at(prefix));
            }
        } else if call.decorated().is_some() {
            self.mount(Some(Router::Application), router.clone(), Mounting::default());
        }
        self.mount(None, router, mounting);
        true
    }

    /// The router that a call is made on, which the call gives again.
    pub fn receiving_router(&mut self, call: Term<'t>) -> Option<Router> {
        let receiver = call.receiver().filter(|&receiver| self.is_router(receiver))?;
        let router = self.router_of(receiver).unwrap_or(Router::File);
        self.set_router(call, router.clone());
        Some(router)
    }

    pub(super) fn group(&mut self, call: Term<'t>, arguments: Arguments) -> bool {
        let Some(parent) = self.receiving_router(call) else { return false };
        let (group, mounting) = (self.new_router(call), self.mounting(call, arguments));
        self.mount(Some(parent), group.clone(), mounting);
        let is_prefix =
            |term: Term| call.argument(arguments.prefix).is_some_and(|prefix| prefix.id == term.id);
        match call.positional().last() {
            Some(closure) if closure.form() == Form::Function => self.set_router(closure, group),
            Some(function)
                if arguments.guards != "*"
                    && !is_prefix(function)
                    && let Some(function) = self.target(function) =>
            {
                self.mount(Some(group), Router::Parameter(function, 0), Mounting::default());
            }
            _ => {}
        }
        true
    }

    pub(super) fn mount_argument(&mut self, call: Term<'t>, child: Words, arguments: Arguments) -> bool {
        let Some(child) = call.argument(child).and_then(|child| self.router_of(child)) else { return false };
        let parent = call.receiver().and_then(|receiver| self.router_of(receiver)).unwrap_or(Router::File);
        let mounting = self.mounting(call, arguments);
        self.set_router(call, parent.clone());
        self.mount(Some(parent), child, mounting);
        true
    }

    pub(super) fn guard(&mut self, call: Term<'t>) -> bool {
        let Some(router) = self.receiving_router(call) else { return false };
        let guards = match call.decorated() {
            Some(function) => {
                self.symbol(function).map(|symbol| self.symbol_target(symbol)).into_iter().collect()
            }
            None => self.guards(call.arguments()),
        };
        self.add_guards(router, &Path::default(), guards);
        true
    }

    /// Has `guards` run for the routes of `router` below `prefix`.
    pub fn add_guards(&mut self, router: Router, prefix: &Path, guards: Vec<Target>) {
        if self.framework.routes.is_ordered {
            let prefix = prefix.shown().trim_end_matches(['/', '*']).to_owned();
            let middleware = self.routers.middleware.entry(router).or_default();
            middleware.extend(guards.into_iter().map(|guard| (prefix.clone(), guard)));
        } else {
            self.mount(None, router, Mounting { guards, ..Mounting::default() });
        }
    }

    pub(super) fn middleware_for(&self, router: &Router, path: &Path) -> Vec<Target> {
        let (middleware, path) = (self.routers.middleware.get(router), path.shown());
        let is_below = |prefix: &str| {
            path.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let applying = middleware.into_iter().flatten().filter(|(prefix, _)| is_below(prefix));
        applying.map(|(_, guard)| guard.clone()).collect()
    }

    /// A function that is handed a router adds to it.
    pub(super) fn pass_routers(&mut self, call: Term<'t>) {
        let imported =
            self.family.frameworks.iter().copied().find(|&framework| {
                framework.routes.passes_routers && set_of(framework).0 & self.imported.0 != 0
            });
        let (Some(framework), Some(callee)) = (imported, call.first()) else { return };
        let outer = (self.framework, self.frameworks);
        (self.framework, self.frameworks) = (framework, set_of(framework));
        for (position, argument) in call.positional().enumerate() {
            let is_router = self.known_router(argument).is_some()
                || self.parameter_of(argument).is_some() && self.is_router(argument);
            if is_router && let Some((router, function)) = self.router_of(argument).zip(self.target(callee)) {
                self.mount(Some(router), Router::Parameter(function, position as u16), Mounting::default());
            }
        }
        (self.framework, self.frameworks) = outer;
    }

    /// A router without a name or a parent is the one that its function or its file stands for.
    pub(super) fn mount_unnamed_routers(&mut self) {
        for (router, call, frameworks) in std::mem::take(&mut self.routers.unnamed) {
            if !self.routers.parents.contains_key(&router) {
                let owner = self.enclosing(call).or_else(|| self.owner(call.span().start));
                let parent = owner.map_or(Router::File, |owner| self.router_named(owner));
                self.frameworks = frameworks;
                self.mount(Some(parent), router, Mounting::default());
            }
        }
    }

    /// A path with the prefixes that this file gives it.
    pub(super) fn with_local_prefixes(&self, router: &Router, mut path: String) -> String {
        let mut next = Some(router);
        for _ in 0..MAX_NESTING {
            let Some(router) = next else { break };
            let (own, parent) = (self.routers.prefixes.get(router), self.routers.parents.get(router));
            for prefix in own.into_iter().chain(parent.map(|(_, prefix)| prefix)) {
                path = url::join(prefix, &path);
            }
            next = parent.map(|(parent, _)| parent);
        }
        url::join("/", &path)
    }
}
