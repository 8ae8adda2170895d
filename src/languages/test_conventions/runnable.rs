//! Which files a test runner takes by default.

use super::{is_program, names_any};
use crate::extract::{Expr, Facts, Slot, Symbol};
use crate::languages::implicit_calls::last_name;
use crate::languages::javascript::exports_values;
use crate::link::Source;
use crate::model::test_names::{is_test, is_test_code};
use crate::model::{FileClass, NodeType, path};

/// Where runners that take every file in a test folder keep what is no test.
const SUPPORT_NAMES: [&str; 9] = [
    "fixture",
    "fixtures",
    "__fixtures__",
    "mocks",
    "__mocks__",
    "setup",
    "support",
    "testdata",
    "node_modules",
];
/// What a JavaScript file names when it declares tests.
const SCRIPT_TEST_NAMES: [&str; 10] =
    ["describe", "it", "test", "suite", "node:test", "tape", "tap", "ava", "uvu", "QUnit"];
/// The annotations and attributes that mark a test, besides those that end in `Test` or `test`.
const TEST_MARKS: [&str; 11] = [
    "Fact",
    "Theory",
    "TestMethod",
    "DataTestMethod",
    "TestCase",
    "TestCaseSource",
    "TestFactory",
    "TestTemplate",
    "RunWith",
    "test_case",
    "quickcheck",
];

/// Whether a test runner would take the file, or run tests that lie in it.
pub fn is_runnable(source: &Source) -> bool {
    let (file, facts) = (&*source.path, &source.facts);
    if !is_program(source) {
        return false;
    }
    match &*source.class.language {
        "python" => is_python_test(source),
        "javascript" | "typescript" => is_script_test(source),
        "rust" => has_marked_test(facts) || (is_test(file) && !is_in_support_folder(file)),
        "java" | "kotlin" | "scala" | "csharp" | "swift" => {
            is_test(file) || has_marked_test(facts) || (source.is_test_code && has_test_class(facts))
        }
        "c" | "cpp" => {
            is_test(file) || (source.is_test_code && !FileClass::is_header(file) && is_c_test(source))
        }
        "go" => is_test(file) && !file.split('/').any(|folder| folder == "testdata"),
        "ruby" => is_test(file) && path::file_name(file) != "test_helper.rb",
        "lua" => file.ends_with("_spec.lua"),
        _ => is_test(file),
    }
}

/// Whether the whole file exists for the tests' sake. A Rust file with inline tests does not.
pub fn is_test_support(source: &Source) -> bool {
    match &*source.class.language {
        _ if source.is_test_code => true,
        "rust" => matches!(path::file_name(&source.path), "tests.rs" | "test.rs"),
        _ => is_runnable(source),
    }
}

/// Whether the definition is a test, or supports tests, inside a file of the product.
pub fn is_inline_test(source: &Source, symbol: &Symbol) -> bool {
    let mut modules = source.facts.text(symbol.qualified_name).split('.').rev().skip(1);
    source.class.language == "rust"
        && (modules.any(|module| matches!(module, "tests" | "test")) || is_marked(&source.facts, symbol))
}

fn is_marked(facts: &Facts, symbol: &Symbol) -> bool {
    let mut names = facts.decorators(symbol).map(last_name);
    names.any(|name| name.ends_with("Test") || name.ends_with("test") || TEST_MARKS.contains(&name))
}

fn has_marked_test(facts: &Facts) -> bool {
    facts.symbols().iter().any(|symbol| is_marked(facts, symbol))
}

/// A class may inherit its tests, or have them by its base's naming rule.
fn test_classes(facts: &Facts) -> impl Iterator<Item = &Symbol> {
    facts.symbols().iter().filter(|symbol| symbol.node_type == NodeType::Class).filter(|class| {
        let bases = facts.text(class.signature);
        ["Test", "Spec", "Suite"].iter().any(|word| bases.contains(word))
    })
}

fn has_test_class(facts: &Facts) -> bool {
    test_classes(facts).next().is_some()
}

/// pytest takes `test_*.py` and `*_test.py`, and unittest and Django take `test*.py`.
fn is_python_test(source: &Source) -> bool {
    let (file, facts) = (&*source.path, &source.facts);
    let name = path::file_name(file);
    if !(is_test(file) || (name.starts_with("test") && name.ends_with(".py"))) {
        return false;
    }
    let mut tests = facts.major_symbols().filter(|symbol| facts.text(symbol.name).starts_with("test"));
    let may_have_tests =
        tests.clone().next().is_some() || has_test_class(facts) || facts.major_symbols().next().is_none();
    if is_test_code(&path::join(path::parent(file), "_")) {
        return is_test(file) || name == "tests.py" || may_have_tests;
    }
    // Beside the product's code, such a name may as well be a feature, a command or a library for tests.
    let uses_runner = || names_any(facts, &["pytest", "unittest", "doctest", "django.test"]);
    if is_test(file) {
        let is_named = |symbol: &Symbol| facts.text(symbol.name).to_ascii_lowercase().starts_with("test");
        return may_have_tests
            || uses_runner()
            || facts.has_problem()
            || facts.binding(None, Slot::Wildcards).is_some()
            || facts.symbols().iter().any(is_named);
    }
    let is_in_test_class = |test: &Symbol| {
        let Some(owner) = test.parent.map(|owner| facts.text(facts.symbol(owner).name)) else { return false };
        test_classes(facts)
            .any(|class| facts.text(class.name) == owner || facts.text(class.signature).contains(owner))
    };
    let takes_any = name.starts_with("tests") && uses_runner();
    tests.any(|test| takes_any || is_in_test_class(test))
}

/// The defaults of Jest, Vitest, Mocha, Playwright, Cypress, Nest and `node --test` together.
fn is_script_test(source: &Source) -> bool {
    let (file, facts) = (&*source.path, &source.facts);
    let stem = path::stem_and_extension(file).0;
    if [".test", ".spec", ".cy", ".e2e-spec"].iter().any(|ending| stem.ends_with(ending)) {
        return true;
    }
    let is_named = matches!(stem, "test" | "spec")
        || stem.starts_with("test-")
        || ["-test", "_test", "-spec", "_spec", "Spec", ".e2e"].iter().any(|ending| stem.ends_with(ending));
    let is_in_folder = source.is_test_code || path::parent(file).split('/').any(|folder| folder == "test");
    if !(is_named || is_in_folder) || stem.ends_with(".d") || is_in_support_folder(file) {
        return false;
    }
    let declares_tests = facts.exprs().any(|expr| {
        matches!(expr, Expr::Name(name) | Expr::Module(name) if SCRIPT_TEST_NAMES.contains(&facts.text(name)))
    });
    // Runners also take a plain script. One that exports is a helper, and one that imports nothing is data.
    let exports = facts.symbols().iter().any(|symbol| symbol.exported) || exports_values(facts);
    declares_tests || (!exports && facts.exprs().any(|expr| matches!(expr, Expr::Module(_))))
}

/// C has no runner's rule, so a file in a test folder counts unless it only offers functions.
fn is_c_test(source: &Source) -> bool {
    let facts = &source.facts;
    let is_test_function = |symbol: &Symbol| {
        let name = facts.text(symbol.name).to_ascii_lowercase();
        name == "main" || name.contains("test")
    };
    !is_in_support_folder(&source.path)
        && (facts.major_symbols().next().is_none() || facts.major_symbols().any(is_test_function))
}

fn is_in_support_folder(file: &str) -> bool {
    let mut names = path::parent(file).split('/').chain([path::stem_and_extension(file).0]);
    names.any(|name| SUPPORT_NAMES.contains(&name))
}
