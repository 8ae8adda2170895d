//! The form in which a framework says what it does by convention.

use super::read::Reader;
use super::words::Words;
use crate::extract::{Builder, ExprId, SymbolId, Term};
use crate::link::{Def, Resolver, Source, Value};
use crate::model::FileId;
use crate::model::url::Method;

/// Reads a term in a way that no other rule can say, and tells whether the term was the framework's.
pub type ReadHook = for<'t> fn(&mut Reader<'t, '_, '_>, Term<'t>) -> bool;
pub type FileHook = fn(&mut Reader);
pub type NameHook = fn(&mut Resolver, FileId, &str) -> Option<Value>;
/// It is given the object, and the member's name.
pub type MemberHook = fn(&mut Resolver, FileId, ExprId, &str) -> Option<Value>;
/// It is given the class, and the route's own actions.
pub type MethodsHook = fn(&mut Resolver, Def, &[String]) -> Option<Vec<Method>>;
pub type ProvideHook = fn(&Source, &mut dyn FnMut(&str));
/// It is given the function, the parameter's name and where that starts.
pub type ParameterHook = fn(&mut Builder, SymbolId, &str, usize) -> ExprId;

pub struct Framework {
    /// Empty for what holds in every project.
    pub name: &'static str,
    /// A manifest that depends on one of these shows that the project uses it. A `*` ends a prefix.
    pub packages: Words,
    /// So does a file that has one of these texts.
    pub imports: &'static [&'static str],
    /// What calls and decorators of these names do. A name may start with its receiver's.
    pub calls: &'static [(Words, Rule)],
    pub routes: RouteStyle,
    /// Each hook reads a file that has its text, before the calls are read.
    pub files: &'static [(&'static str, FileHook)],
    /// The code around these texts is among the terms, as that around the hooks' texts and the calls is.
    pub texts: &'static [&'static str],
    /// In a file with one of these texts, all the code is among the terms.
    pub whole_files: &'static [&'static str],
    /// The calls that give an instance of their first argument.
    pub instances: Words,
    /// The members that it adds, where a `*` ends a prefix.
    pub members: &'static [(Words, MemberHook)],
    /// What the names with this start mean, where a file neither defines nor imports them.
    pub names: &'static [(&'static str, NameHook)],
    /// The names that a file provides by where it is.
    pub provides: Option<ProvideHook>,
    /// What it passes for a parameter.
    pub parameter: Option<ParameterHook>,
}

impl Framework {
    pub const NONE: Self = Self {
        name: "",
        packages: "",
        imports: &[],
        calls: &[],
        routes: RouteStyle::USUAL,
        files: &[],
        texts: &[],
        whole_files: &[],
        instances: "",
        members: &[],
        names: &[],
        provides: None,
        parameter: None,
    };
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// Makes a router. As a decorator, it makes its class one.
    Router(Arguments),
    /// Makes a router below its receiver. A closure that it is given adds to the new one.
    Group(Arguments),
    /// Puts the router in the argument that the first field selects below its receiver.
    Mount(Words, Arguments),
    /// Adds a route, with this method unless its name or an argument says another.
    Route(Method),
    /// Its arguments, or the function that it decorates, run for its receiver's routes.
    Guard,
    /// Requests the URL that it is given, with this method unless its name or an argument says another.
    Request(Method),
    /// Gives the URL of the route that its first argument names.
    RouteByName,
    Call(ReadHook),
}

/// Where a call has its parts, as [`Term::argument`] selects them. `*` is every argument by
/// position that is neither the path nor a closure.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub prefix: Words,
    pub guards: Words,
    /// What precedes the names of the routes below.
    pub namespace: Words,
}

impl Arguments {
    pub const NONE: Self = Self { prefix: "", guards: "", namespace: "" };

    pub const fn prefix(prefix: Words) -> Self {
        Self { prefix, ..Self::NONE }
    }
}

pub struct RouteStyle {
    /// Where a route has its parts.
    pub path: Words,
    pub name: Words,
    pub guards: Words,
    /// Without it, the handler is the last argument, and those before it are guards.
    pub handler: Words,
    /// Whether the guards follow the handler instead.
    pub is_handler_first: bool,
    /// The methods that run when a class is the handler.
    pub actions: Words,
    /// The HTTP methods that such a class takes, where its route does not say.
    pub methods: Option<MethodsHook>,
    /// The methods that run when a class is a guard.
    pub guard_methods: Words,
    /// How the names of routers end, or those of their types, in lower case.
    pub routers: Words,
    /// Follows a namespace in the name of a route.
    pub separator: &'static str,
    /// Whether a path of `/` adds a slash to its prefix.
    pub keeps_slash: bool,
    /// Whether a guard holds only for the routes that are added after it.
    pub is_ordered: bool,
    /// Whether the prefix of a mount takes the place of the router's own.
    pub mount_replaces_prefix: bool,
    /// Whether routers are handed to functions, so that every call in a file with one matters.
    pub passes_routers: bool,
}

impl RouteStyle {
    pub const USUAL: Self = Self {
        path: "0",
        name: "",
        guards: "",
        handler: "",
        is_handler_first: false,
        actions: "",
        routers: "",
        methods: None,
        guard_methods: "",
        separator: "",
        keeps_slash: false,
        is_ordered: false,
        mount_replaces_prefix: false,
        passes_routers: false,
    };

    pub fn names_router(&self, name: &str) -> bool {
        let end_of = |length| name.get(name.len().saturating_sub(length)..).unwrap_or_default();
        // A single letter is a whole name.
        let fits =
            |end: &str| end_of(end.len()).eq_ignore_ascii_case(end) && (end.len() > 1 || name.len() == 1);
        self.routers.split_whitespace().any(fits)
    }
}
