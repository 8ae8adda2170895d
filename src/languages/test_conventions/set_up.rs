//! The files that a runner or a build reads without any import.

use super::SCRIPTS;
use crate::languages::unseen_uses::is_script;
use crate::link::Source;
use crate::model::{Category, FileClass, path};

const PYTHON: &[&str] = &["python"];
pub(super) const JVM: &[&str] = &["java", "kotlin", "scala"];

/// Files that govern everything below them, with the languages that they govern. A `*` stands for
/// any start or end of a name, and a name may lead with its folders.
const SET_UP_FILES: &[(&str, &[&str])] = &[
    ("__init__.py conftest.py pytest.ini pytest.toml .pytest.* tox.ini setup.cfg setup.py", PYTHON),
    ("pyproject.toml Pipfile* poetry.lock uv.lock pdm.lock pylock.toml .python-version", PYTHON),
    ("package.json tsconfig* jsconfig* babel.config.* .babelrc* .swcrc .mocharc* .nvmrc", SCRIPTS),
    ("jest.* vitest.* vite.config.* setupTests.* karma.conf.* playwright.config.* cypress.config.*", SCRIPTS),
    ("package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml", SCRIPTS),
    ("bun.lock* bunfig.toml deno.json* deno.lock ava.config.*", SCRIPTS),
    ("go.mod go.sum go.work go.work.sum vendor/modules.txt", &["go"]),
    ("Cargo.toml Cargo.lock build.rs rust-toolchain* .cargo/config*", &["rust"]),
    ("pom.xml build.gradle* settings.gradle* gradle.properties gradle.lockfile build.sbt", JVM),
    ("gradle/* gradle/wrapper/* .mvn/* .mvn/wrapper/* project/plugins.sbt project/build.properties", JVM),
    ("*.csproj *.sln *.runsettings Directory.Build.* Directory.Packages.props", &["csharp"]),
    ("packages.lock.json global.json nuget.config NuGet.Config NuGet.config", &["csharp"]),
    ("Gemfile* *.gemspec .rspec .ruby-version spec_helper.rb rails_helper.rb test_helper.rb", &["ruby"]),
    ("composer.json composer.lock phpunit.xml* phpunit.dist.xml Pest.php", &["php"]),
    ("Package.swift Package.resolved Podfile*", &["swift"]),
    ("pubspec.yaml pubspec.lock dart_test.yaml flutter_test_config.dart", &["dart"]),
    ("CMakeLists.txt meson.build conanfile.* conan.lock vcpkg.json", &["c", "cpp"]),
];

/// How the names start of the settings in which a runner names the files that it runs first.
pub const RUNNER_SETTINGS: [&str; 12] = [
    "jest.config.",
    "vitest.",
    "vite.config.",
    "playwright.config.",
    "cypress.config.",
    "karma.conf.",
    "ava.config.",
    ".mocharc",
    "bunfig.toml",
    "package.json",
    "phpunit.",
    ".rspec",
];

/// Whether the runners of the file's language take set-up files from their settings.
pub fn may_be_set_up_file(source: &Source) -> bool {
    matches!(&*source.class.language, "javascript" | "typescript" | "php" | "ruby")
}

/// The part of a settings file's text in which a runner may name files.
pub fn naming_part(file: &str, text: String) -> Option<String> {
    if path::file_name(file) != "package.json" {
        return Some(text);
    }
    let package: serde_json::Value = serde_json::from_str(&text).ok()?;
    let parts = ["/jest", "/mocha", "/ava", "/scripts/test"].iter().filter_map(|part| package.pointer(part));
    Some(parts.map(ToString::to_string).collect())
}

/// The folder that this file governs, and the languages that it governs there.
pub fn governed_by(file: &str) -> Option<(&str, &'static [&'static str])> {
    let (name, folder) = (path::file_name(file), path::parent(file));
    if FileClass::is_requirements(file) {
        let is_in_own_folder = path::file_name(folder) == "requirements";
        return Some((if is_in_own_folder { path::parent(folder) } else { folder }, PYTHON));
    }
    for (patterns, languages) in SET_UP_FILES {
        for pattern in patterns.split(' ') {
            let (own_folders, pattern) = (path::parent(pattern), path::file_name(pattern));
            let fits = match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
                (Some(end), _) => name.ends_with(end),
                (_, Some(start)) => name.starts_with(start),
                _ => name == pattern,
            };
            if fits
                && let Some(above) = folder.strip_suffix(own_folders)
                && (own_folders.is_empty() || above.is_empty() || above.ends_with('/'))
            {
                return Some((above.trim_end_matches('/'), languages));
            }
        }
    }
    None
}

/// Whether a tool runs the file as its settings, and calls what it defines. Python's packages and
/// `conftest.py` also govern their folders, but hold ordinary code.
pub fn is_settings_code(source: &Source) -> bool {
    source.class.language != "python" && governed_by(&source.path).is_some()
}

/// Whether the file only says how to install the project. No test runs it, nor what it calls.
pub fn is_packaging_script(source: &Source) -> bool {
    path::file_name(&source.path) == "setup.py" && is_script(source)
}

/// Whether the file is about the project, as its licence and its editor's settings are, so that
/// no test is expected to read it.
pub fn is_paper(file: &str) -> bool {
    let (name, class) = (path::file_name(file), FileClass::of(file));
    let top = file.split('/').next().unwrap_or_default();
    matches!(class.category, Category::Docs | Category::Infra)
        || (top.starts_with('.') && !top.starts_with(".env"))
        || matches!(top, "doc" | "docs" | "freshgraph.toml")
        || ["LICEN", "COPYING", "NOTICE", "AUTHORS", "CODEOWNERS"].iter().any(|start| name.starts_with(start))
}
