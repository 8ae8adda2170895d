//! Which code is a library's, and which of its definitions others may use.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{heading, is_package_file, is_private};
use crate::extract::{Slot, Symbol};
use crate::languages::test_conventions::is_command;
use crate::languages::{ProjectFiles, family};
use crate::link::Source;
use crate::model::path;

/// For each family, the endings of its manifests' names, and what in one marks an application.
const MANIFESTS: &[(&str, &[&str], &[&str])] = &[
    ("javascript", &["package.json"], &[]),
    (
        "python",
        &["pyproject.toml", "setup.py", "setup.cfg"],
        &["package-mode = false", "package = false", "Private ::"],
    ),
    ("rust", &["Cargo.toml"], &[]),
    (
        "jvm",
        &["pom.xml", "build.gradle", "build.gradle.kts", "build.sbt"],
        &[
            "spring-boot-maven-plugin",
            "org.springframework.boot'",
            "org.springframework.boot\"",
            "android.application",
            ">war<",
            "application {",
        ],
    ),
    ("csharp", &[".csproj"], &["Exe</OutputType>", "Sdk.Web", "Sdk.Worker"]),
    ("php", &["composer.json"], &["\"project\""]),
    ("ruby", &[".gemspec"], &[]),
    ("dart", &["pubspec.yaml"], &["publish_to: none", "publish_to: 'none'", "publish_to: \"none\""]),
    ("swift", &["Package.swift"], &[]),
    ("c", &["CMakeLists.txt", "meson.build", "Makefile"], &[]),
];

/// What in a Python manifest installs a command, and what says that it is a library all the same.
const COMMAND_MARKS: [&str; 4] = ["console_scripts", "gui_scripts", "project.scripts]", "poetry.scripts]"];
const LIBRARY_MARKS: [&str; 4] = ["Librar", "librar", "Framework", "framework"];

/// From the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Offer {
    /// It is an application.
    Nothing,
    /// It is a command that is installed as a package. Plugins may use what its documents name.
    Documented,
    /// What its entry files export, with the members of any class.
    Entries,
    /// Whatever the language lets another package name.
    Everything,
}

pub struct Libraries<'p> {
    /// By family and folder.
    packages: FxHashMap<(&'p str, &'p str), Offer>,
    /// The families in which the product has a program to start.
    with_commands: Vec<&'p str>,
    /// The folders of the outermost Python packages that show no sign of being imported by others.
    bare_packages: FxHashSet<&'p str>,
}

impl<'p> Libraries<'p> {
    /// `sources` are the product's files, and not the tests'.
    pub fn new(files: &dyn ProjectFiles, sources: impl Iterator<Item = &'p Source>) -> Self {
        let (packages, with_commands, bare_packages) = Default::default();
        let mut libraries = Self { packages, with_commands, bare_packages };
        for source in sources {
            if is_package_file(source) && is_bare_package(files, source) {
                libraries.bare_packages.insert(path::parent(&source.path));
            }
            if is_command(source) && !libraries.with_commands.contains(&family(&source.class)) {
                libraries.with_commands.push(family(&source.class));
            }
            for &(language, names, application_marks) in MANIFESTS {
                if names.iter().any(|name| source.path.ends_with(name))
                    && let Some(offer) = offer_of(files, source, language, application_marks)
                {
                    // Of two manifests in a folder, one that marks an application knows better.
                    let known =
                        libraries.packages.entry((language, path::parent(&source.path))).or_insert(offer);
                    *known = offer.min(*known);
                }
            }
        }
        libraries
    }

    /// Whether code outside the project may use the definition, or with `None` import the file.
    pub fn is_public(&self, source: &Source, symbol: Option<&Symbol>, lines: &[&str]) -> bool {
        let language = family(&source.class);
        let offer = self.offer_around(source, lines);
        let is_hidden = |part: &&str| part.starts_with('_');
        let is_open_module = matches!(offer, Offer::Everything | Offer::Documented)
            && !(language == "python" && path::module_parts(&source.path).iter().any(is_hidden));
        let Some(symbol) = symbol else { return is_open_module };
        let (name, heading) = (source.facts.text(symbol.name), heading(lines, symbol));
        match language {
            _ if offer == Offer::Nothing => false,
            "rust" => heading.trim_start().starts_with("pub ") || heading.contains("macro_rules!"),
            "go" => name.starts_with(char::is_uppercase),
            _ if symbol.name == symbol.qualified_name => is_open_module && symbol.exported,
            _ => !is_private(name, heading),
        }
    }

    /// Whether the file's definitions are public only if a document names them.
    pub fn needs_documents(&self, source: &Source) -> bool {
        self.offer_around(source, &[]) == Offer::Documented
            && path::ancestors(&source.path).any(|folder| self.bare_packages.contains(folder))
    }

    /// Whether the module's package has no users outside the project.
    pub fn is_in_application(&self, module: &Source) -> bool {
        self.offer_around(module, &[]) == Offer::Nothing || self.needs_documents(module)
    }

    fn offer_around(&self, source: &Source, lines: &[&str]) -> Offer {
        let language = family(&source.class);
        let package =
            path::ancestors(&source.path).find_map(|folder| self.packages.get(&(language, folder)).copied());
        let is_application = match (language, package) {
            ("go", _) => {
                let is_clause = |line: &&&str| line.starts_with("package ");
                lines
                    .iter()
                    .find(is_clause)
                    .is_some_and(|line| line.split_whitespace().nth(1) == Some("main"))
                    || source.path.split('/').any(|folder| folder == "internal")
            }
            (_, Some(offer)) => return offer,
            ("python" | "javascript" | "ruby" | "php", None) => true,
            (_, None) => self.with_commands.contains(&language),
        };
        if is_application { Offer::Nothing } else { Offer::Everything }
    }
}

/// Whether this `__init__.py` is an outermost one that offers no names and no types.
fn is_bare_package(files: &dyn ProjectFiles, init: &Source) -> bool {
    let folder = path::parent(&init.path);
    let has = |folder, name| files.source(&path::join(folder, name)).is_some();
    if has(path::parent(folder), "__init__.py") || has(folder, "py.typed") {
        return false;
    }
    let own_import = ["from ", path::file_name(folder)].concat();
    let offers = |line: &str| {
        ["from .", &own_import, "__all__", "def ", "class "].iter().any(|start| line.starts_with(start))
            && !line.contains("version")
    };
    files.text(init).is_some_and(|text| !text.lines().any(offers))
}

/// `None` if the file declares no package.
fn offer_of(
    files: &dyn ProjectFiles,
    manifest: &Source,
    language: &str,
    application_marks: &[&str],
) -> Option<Offer> {
    let text = files.text(manifest).unwrap_or_default();
    let has = |name: &str| files.source(&path::join(path::parent(&manifest.path), name)).is_some();
    let is_application = match language {
        "javascript" => return offer_of_package(&text, has("index.js")),
        "python"
            if manifest.facts.binding(None, Slot::PackageName).is_none()
                && !manifest.path.ends_with(".py") =>
        {
            return None;
        }
        // A package may have a module of that name.
        "python"
            if manifest.path.ends_with(".py")
                && !["setuptools", "distutils"].iter().any(|tool| text.contains(tool)) =>
        {
            return None;
        }
        "python" => {
            let is_built = text.contains("[build-system]") || has("setup.py");
            has("manage.py") || (!is_built && (has("main.py") || has("app.py")))
        }
        "rust" => !has("src/lib.rs") && !text.contains("[lib]"),
        "swift" => !text.contains(".library("),
        "c" => {
            !["add_library", "library(", ".so", ".a ", ".a:", ".a\n"].iter().any(|mark| text.contains(mark))
        }
        _ => false,
    };
    let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    Some(if is_application || has_any(application_marks) {
        Offer::Nothing
    } else if language == "python" && has_any(&COMMAND_MARKS) && !has_any(&LIBRARY_MARKS) {
        Offer::Documented
    } else {
        Offer::Everything
    })
}

fn offer_of_package(text: &str, has_index: bool) -> Option<Offer> {
    let package: Value = serde_json::from_str(text).unwrap_or(Value::Null);
    // Such a file may only say how the modules of its folder are written.
    if package.is_object() && package["name"].is_null() && package["private"].is_null() {
        return None;
    }
    let has_entry =
        has_index || ["main", "module", "exports", "types"].iter().any(|field| !package[field].is_null());
    Some(match package["exports"].to_string().contains('*') {
        true => Offer::Everything,
        false if package["private"] == true || !has_entry => Offer::Nothing,
        false => Offer::Entries,
    })
}
