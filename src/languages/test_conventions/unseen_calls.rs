//! The files that can run code which they are not seen to use.

use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::{is_program, is_runnable, is_test_support, names_any, spells_any};
use crate::extract::{Expr, ExprId, Facts, Scope, Spelling};
use crate::link::Source;
use crate::model::EdgeType;

/// Python's functions that run a module by its name, or code from a string.
const LOADING_FUNCTIONS: [&str; 13] = [
    "__import__",
    "exec",
    "import_module",
    "entry_points",
    "iter_entry_points",
    "load_entry_point",
    "resolve_name",
    "exec_module",
    "load_module",
    "run_module",
    "run_path",
    "walk_packages",
    "iter_modules",
];

/// What Python's tests name when they start a process, or have a framework load the application.
const PYTHON_STARTERS: [&str; 9] = [
    "subprocess",
    "pytester",
    "runpytest",
    "django.test",
    "django_db",
    "rest_framework.test",
    "call_command",
    "client",
    "live_server",
];

/// The same in other languages.
const STARTERS: [&str; 26] = [
    "child_process",
    "node:child_process",
    "execa",
    "os/exec",
    "assert_cmd",
    "Command",
    "ProcessBuilder",
    "ProcessStartInfo",
    "SpringBootTest",
    "WebMvcTest",
    "WebFluxTest",
    "DataJpaTest",
    "ContextConfiguration",
    "QuarkusTest",
    "MicronautTest",
    "WebApplicationFactory",
    "TestServer",
    "supertest",
    "Illuminate",
    "WebTestCase",
    "KernelTestCase",
    "rails_helper",
    "ActionDispatch",
    "ActiveSupport",
    "Open3",
    "popen",
];

const BROWSER_DRIVERS: [&str; 13] = [
    "@playwright/test",
    "playwright",
    "playwright.sync_api",
    "playwright.async_api",
    "puppeteer",
    "cy",
    "selenium",
    "selenium-webdriver",
    "@wdio/globals",
    "WebDriver",
    "IWebDriver",
    "Capybara",
    "DuskTestCase",
];

/// A definition, or with `None` the whole file, and a line of it.
pub type ScopedLine = (Scope, u32);

/// A part that a file plays in choosing tests. The graph lists the files of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, VariantArray)]
pub enum TestRole {
    /// A runner takes it.
    Test,
    /// It is Python that loads modules by name.
    Loader,
    /// It is test code that starts a process, or an application that finds its parts by itself.
    Starter,
    /// It is test code that drives a browser, and so runs whatever is served.
    Browser,
    /// It is Python test code that changes where imports look, so that its own may not resolve.
    PathSetter,
    /// It is Python test code that may look up a member by a computed name.
    Reflector,
}

impl TestRole {
    pub fn is_played_by(self, source: &Source) -> bool {
        let (facts, is_python) = (&source.facts, source.class.language == "python");
        match self {
            _ if !is_program(source) => false,
            Self::Test => is_runnable(source),
            Self::Loader => is_python && names_any(facts, &LOADING_FUNCTIONS),
            _ if !is_test_support(source) => false,
            Self::Starter if is_python => {
                names_any(facts, &PYTHON_STARTERS) || facts.binding(None, "pytest_plugins").is_some()
            }
            Self::Starter => {
                let mut decorators = facts.symbols().iter().flat_map(|symbol| facts.decorators(symbol));
                names_any(facts, &STARTERS) || decorators.any(|name| STARTERS.contains(&name))
            }
            Self::Browser => names_any(facts, &BROWSER_DRIVERS),
            Self::Reflector => is_python && names_any(facts, &["getattr"]),
            Self::PathSetter => is_python && sets_import_path(facts),
        }
    }

    /// The definitions in a file of this role that play it.
    pub fn players(self, source: &Source) -> Vec<ScopedLine> {
        let facts = &source.facts;
        match self {
            Self::Loader => places_naming(facts, &LOADING_FUNCTIONS),
            Self::Starter
                if source.class.language == "python" && facts.binding(None, "pytest_plugins").is_none() =>
            {
                let starting = facts.references().filter(|reference| {
                    reference.edge_type != EdgeType::Imports && is_from_starter(facts, reference.target)
                });
                let scopes: Vec<_> = starting.map(|reference| (reference.from, reference.line)).collect();
                if scopes.is_empty() { vec![(None, 0)] } else { scopes }
            }
            Self::Reflector => {
                let spelled = facts
                    .references()
                    .filter(|reference| matches!(reference.name, Some((_, Spelling::String))));
                let spelled: FxHashSet<_> = spelled.map(|reference| reference.line).collect();
                let mut lookups = places_naming(facts, &["getattr"]);
                lookups.retain(|(_, line)| !spelled.contains(line));
                lookups
            }
            _ => vec![(None, 0)],
        }
    }
}

/// The places where a module looks up its own definitions by a computed name.
pub fn own_lookups(source: &Source) -> Vec<ScopedLine> {
    if source.class.language == "python" { places_naming(&source.facts, &["globals"]) } else { Vec::new() }
}

fn places_naming(facts: &Facts, names: &[&str]) -> Vec<ScopedLine> {
    let naming = facts.references().filter(|reference| {
        let name = reference.name.map_or("", |(name, _)| facts.text(name));
        reference.edge_type != EdgeType::ImportsName && names.contains(&name)
    });
    naming.map(|reference| (reference.from, reference.line)).collect()
}

/// The last name of the one module that a loader's line spells out in full.
pub fn spelled_module(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("__import__(").or(line.split_once("import_module("))?;
    let (module, rest) = rest.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
    module.rsplit('.').next().filter(|name| !name.is_empty() && rest.starts_with([')', ',']))
}

/// Whether the expression is one of Python's starters, or a member of one.
fn is_from_starter(facts: &Facts, id: ExprId) -> bool {
    let spells = |id| spells_any(facts, facts.expr(id), &PYTHON_STARTERS);
    facts.leaves(id).any(|id| spells(id) || matches!(facts.expr(id), Expr::Member(owner, _) if spells(owner)))
}

fn sets_import_path(facts: &Facts) -> bool {
    facts.exprs().any(|expr| match expr {
        Expr::Member(owner, name) if facts.text(name) == "path" => {
            spells_any(facts, facts.expr(owner), &["sys"])
        }
        expr => spells_any(facts, expr, &["syspath_prepend", "addsitedir", "importorskip"]),
    })
}

/// Whether a runner may load this test code by its own settings, with no test asking for it.
pub fn may_be_plugin(source: &Source) -> bool {
    let facts = &source.facts;
    source.class.language != "python"
        || names_any(facts, &["pytest", "unittest"])
        || facts.major_symbols().any(|symbol| facts.text(symbol.name).starts_with("pytest_"))
}

/// In Python, the places that may look into an imported module. Elsewhere any import may take it whole.
pub fn inspections(source: &Source) -> Option<Vec<ScopedLine>> {
    const FUNCTIONS: [&str; 5] = ["getattr", "vars", "getmembers", "dir", "from_object"];
    let facts = &source.facts;
    let places = || if names_any(facts, &FUNCTIONS) { places_naming(facts, &FUNCTIONS) } else { Vec::new() };
    (source.class.language == "python").then(places)
}

/// Whether an import only exports the module again, so that its users name what they take.
pub fn passes_module_on(statement: &str) -> bool {
    statement.trim_start().starts_with("export *")
}
