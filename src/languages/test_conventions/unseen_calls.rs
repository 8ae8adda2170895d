//! The files that can run code which they are not seen to use.

use strum::VariantArray;

use super::{is_program, is_runnable, is_test_support, names_any};
use crate::link::Source;

/// Python's functions that run a module by its name, or code from a string.
pub const LOADING_FUNCTIONS: [&str; 13] = [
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
        }
    }
}
