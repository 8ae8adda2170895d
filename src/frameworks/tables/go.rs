//! Go's routers: `net/http` with gorilla's mux, chi, gin and Echo.

use crate::extract::Term;
use crate::frameworks::read::{Mounting, Reader};
use crate::frameworks::table::{Arguments, Framework, RouteStyle, Rule};
use crate::model::url::Method::Any;

const STYLE: RouteStyle = RouteStyle { actions: "ServeHTTP", passes_routers: true, ..RouteStyle::USUAL };
const GUARDS: Arguments = Arguments { guards: "*", ..Arguments::NONE };

pub static NET_HTTP: Framework = Framework {
    name: "net/http",
    imports: &["\"net/http\"", "gorilla/mux"],
    calls: &[
        ("NewServeMux mux.NewRouter", Rule::Router(Arguments::NONE)),
        ("PathPrefix", Rule::Group(Arguments::prefix("0"))),
        ("Subrouter", Rule::Call(|reader, call| reader.receiving_router(call).is_some())),
        ("Handle", Rule::Call(nested)),
        ("Handle HandleFunc", Rule::Route(Any)),
        ("Use", Rule::Guard),
    ],
    routes: RouteStyle { routers: "http mux router", keeps_slash: true, ..STYLE },
    ..Framework::NONE
};

pub static CHI: Framework = Framework {
    name: "chi",
    packages: "github.com/go-chi/chi*",
    imports: &["go-chi/chi"],
    calls: &[
        ("chi.NewRouter chi.NewMux", Rule::Router(Arguments::NONE)),
        ("Route", Rule::Group(Arguments::prefix("0"))),
        ("Group", Rule::Group(Arguments::NONE)),
        ("With", Rule::Group(GUARDS)),
        ("Mount", Rule::Mount("1", Arguments::prefix("0"))),
        ("Get Post Put Patch Delete Head Options Handle HandleFunc Method MethodFunc", Rule::Route(Any)),
        ("Use", Rule::Guard),
    ],
    routes: RouteStyle { routers: "router mux", ..STYLE },
    ..Framework::NONE
};

pub static GIN: Framework = Framework {
    name: "gin",
    packages: "github.com/gin-gonic/gin",
    imports: &["gin-gonic/gin"],
    calls: &[
        ("gin.New gin.Default", Rule::Router(Arguments::NONE)),
        ("Group", Rule::Group(Arguments { prefix: "0", ..GUARDS })),
        ("GET POST PUT PATCH DELETE HEAD OPTIONS Any Match Handle", Rule::Route(Any)),
        ("Use", Rule::Guard),
    ],
    routes: RouteStyle {
        routers: "router engine group routes",
        keeps_slash: true,
        is_ordered: true,
        ..STYLE
    },
    ..Framework::NONE
};

pub static ECHO: Framework = Framework {
    name: "echo",
    packages: "github.com/labstack/echo*",
    imports: &["labstack/echo"],
    calls: &[
        ("echo.New", Rule::Router(Arguments::NONE)),
        ("Group", Rule::Group(Arguments { prefix: "0", ..GUARDS })),
        ("GET POST PUT PATCH DELETE HEAD OPTIONS Any Match", Rule::Route(Any)),
        ("Use", Rule::Guard),
    ],
    routes: RouteStyle {
        routers: "router group routes echo",
        is_handler_first: true,
        keeps_slash: true,
        is_ordered: true,
        ..STYLE
    },
    ..Framework::NONE
};

/// `mux.Handle("/api/", http.StripPrefix("/api", inner))` mounts a router, and so does a bare one.
fn nested<'t>(reader: &mut Reader<'t, '_, '_>, call: Term<'t>) -> bool {
    let Some(handler) = call.argument("1") else { return false };
    let stripping = Some(handler).filter(|handler| handler.name() == "StripPrefix");
    let inner = stripping.and_then(|call| call.argument("1")).unwrap_or(handler);
    let is_router =
        reader.is_router(inner) || stripping.is_some() && inner.name().to_lowercase().contains("rout");
    let Some(child) = reader.router_of(inner).filter(|_| is_router) else { return false };
    let Some(parent) = reader.receiving_router(call) else { return false };
    let mounting =
        stripping.map_or_else(Mounting::default, |call| reader.mounting(call, Arguments::prefix("0")));
    reader.mount(Some(parent), child, mounting);
    true
}
