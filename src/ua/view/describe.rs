//! The summaries and tags that follow from a node's path and structure.

use std::borrow::Cow;

use crate::extract::{Role, Slot, Symbol};
use crate::link::Source;
use crate::model::ua::Word;
use crate::model::{Category, FileClass, NodeType, is_secrets_file, path, test_names};

const NAMES_IN_SUMMARY: usize = 3;
const MIN_TAGS: usize = 3;

/// Files that the tools of their language start from.
const ENTRY_POINTS: [&str; 14] = [
    "__main__.py",
    "manage.py",
    "wsgi.py",
    "asgi.py",
    "main.go",
    "main.rs",
    "lib.rs",
    "Main.java",
    "Application.java",
    "Main.kt",
    "Program.cs",
    "config.ru",
    "main.dart",
    "main.swift",
];

pub fn describe_file(source: &Source) -> String {
    let facts = &source.facts;
    if is_secrets_file(&source.path) {
        return "Secrets file; its content is never read.".into();
    }
    if holds_key(source) {
        return "Private key; its content is never kept.".into();
    }
    let kind = file_kind(source);
    // What a file offers says more than its helpers do.
    let has_exports = facts.major_symbols().any(|symbol| symbol.exported && symbol.parent.is_none());
    let listed =
        facts.major_symbols().filter(|symbol| symbol.parent.is_none() && symbol.exported == has_exports);
    let mut names = listed.map(|symbol| facts.text(symbol.name));
    let first = names.by_ref().take(NAMES_IN_SUMMARY).collect::<Vec<_>>().join(", ");
    match (first.is_empty(), names.count(), facts.file().filled_lines) {
        (false, 0, _) => format!("{kind} that defines {first}."),
        (false, more, _) => format!("{kind} that defines {first} and {more} more."),
        (true, ..) if facts.role() == Some(Role::Barrel) => {
            format!("{kind} that passes on what other files define.")
        }
        (true, _, 0) if facts.has_problem() => format!("{kind} that was not read."),
        (true, _, 0) => format!("{kind} that is empty."),
        (true, _, 1) => format!("{kind} with 1 non-empty line."),
        (true, _, lines) => format!("{kind} with {lines} non-empty lines."),
    }
}

/// Any other file that was not read has a problem that says why.
fn holds_key(source: &Source) -> bool {
    source.facts.file().source_hash == 0 && !source.facts.has_problem()
}

fn file_kind(source: &Source) -> String {
    let noun = match (&*source.class.language, source.class.category) {
        ("dockerfile" | "gemfile" | "makefile" | "jenkinsfile" | "procfile" | "vagrantfile", _) => {
            return capitalised(&source.class.language);
        }
        _ if FileClass::is_compose(&source.path) => return "Compose file".into(),
        _ if path::has_extension(&source.path, &["rst"]) => return "reStructuredText document".into(),
        _ if is_translation(source) => "translation",
        _ if is_manifest(source) => "package manifest",
        ("sql", _) if FileClass::is_migration(&source.path) => "migration",
        _ if source.class.node_type == NodeType::Pipeline => "pipeline",
        (_, Category::Code) if test_names::is_test(&source.path) => "test file",
        (_, Category::Script) => "script",
        _ => "file",
    };
    [&language_name(&source.class), " ", noun].concat()
}

/// The language's name as people write it.
pub fn language_name(class: &FileClass) -> Cow<'static, str> {
    Cow::Borrowed(match &*class.language {
        "unknown" | "txt" => "Text",
        "typescript" => "TypeScript",
        "javascript" => "JavaScript",
        "csharp" => "C#",
        "cpp" => "C++",
        "powershell" => "PowerShell",
        "graphql" => "GraphQL",
        "csproj" => "MSBuild",
        language @ ("php" | "sql" | "html" | "css" | "json" | "jsonc" | "yaml" | "toml" | "xml" | "csv") => {
            return language.to_uppercase().into();
        }
        extension if !class.has_known_language() => return extension.to_uppercase().into(),
        language => return capitalised(language).into(),
    })
}

pub fn describe_symbol(source: &Source, symbol: &Symbol) -> String {
    let facts = &source.facts;
    let container = symbol
        .parent
        .map_or(path::file_name(&source.path), |parent| facts.text(facts.symbol(parent).qualified_name));
    [&capitalised(facts.text(symbol.label)), " ", facts.text(symbol.name), " in ", container, "."].concat()
}

/// The language and category, then what else is known, most telling first.
pub fn file_tags(source: &Source) -> Vec<Word> {
    let Source { path: file, class, facts, .. } = source;
    let category = match class.category {
        Category::Code if !class.has_known_language() => "asset",
        Category::Code => "code",
        Category::Docs => "documentation",
        Category::Config => "configuration",
        Category::Infra => "infrastructure",
        Category::Data => "data",
        Category::Script => "script",
        Category::Markup => "markup",
    };
    let name = path::file_name(file);
    let defines = |node_type| facts.symbols().iter().any(|symbol| symbol.node_type == node_type);
    let is_front_page = !file.contains('/') && is_readme(file);
    let is_container = class.language == "dockerfile" || FileClass::is_compose(file);
    let roles = [
        ("secrets", is_secrets_file(file) || holds_key(source)),
        ("test", test_names::is_test_code(file)),
        ("entry-point", is_entry_point(source) || is_front_page),
        ("barrel", facts.role() == Some(Role::Barrel)),
        ("type-definition", name.ends_with(".d.ts") || name.ends_with(".pyi")),
        ("migration", class.category != Category::Docs && FileClass::is_migration(file)),
        ("translation", is_translation(source)),
        ("manifest", is_manifest(source)),
        ("build-system", class.language == "makefile" || class.language == "gradle"),
        ("ci-cd", class.node_type == NodeType::Pipeline && class.language != "makefile"),
        ("containerization", is_container),
        (
            "deployment",
            class.node_type == NodeType::Resource || (class.language == "yaml" && defines(NodeType::Service)),
        ),
        ("database", class.language == "sql" || class.language == "prisma"),
        ("api-schema", defines(NodeType::Endpoint)),
    ];
    let mut tags = vec![language_tag(class), category.into()];
    tags.extend(roles.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| Cow::Borrowed(tag)));
    if class.is_program() {
        let places = [path::stem_and_extension(file).0, path::file_name(path::parent(file))];
        tags.extend(places.into_iter().find_map(purpose).map(|(tag, _)| tag.into()));
    }
    completed(tags, [class.node_type.name(), "file", "text"])
}

pub fn symbol_tags(source: &Source, symbol: &Symbol) -> Vec<Word> {
    let facts = &source.facts;
    let reach = match (symbol.node_type, symbol.exported, symbol.parent) {
        (_, true, _) => "exported",
        (NodeType::Function | NodeType::Class | NodeType::Module, _, Some(_)) => "member",
        (NodeType::Function | NodeType::Class | NodeType::Module, _, None) => "internal",
        (node_type, ..) => node_type.name(),
    };
    let label = facts.text(symbol.label);
    let is_main =
        symbol.node_type == NodeType::Function && matches!(facts.text(symbol.name), "main" | "Main");
    let roles = [
        ("test", test_names::is_test_code(&source.path)),
        ("entry-point", is_main),
        ("type-definition", matches!(label, "interface" | "trait" | "protocol" | "type alias")),
    ];
    let mut tags = vec![language_tag(&source.class), slug(label).into(), reach.into()];
    tags.extend(roles.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| Cow::Borrowed(tag)));
    completed(tags, ["definition", "symbol"])
}

/// Drops repeats, and makes up the number from `spares`.
fn completed(mut tags: Vec<Word>, spares: impl IntoIterator<Item = &'static str>) -> Vec<Word> {
    for index in (1..tags.len()).rev() {
        if tags[..index].contains(&tags[index]) {
            tags.remove(index);
        }
    }
    for spare in spares.into_iter().map(Cow::Borrowed) {
        if tags.len() < MIN_TAGS && !tags.contains(&spare) {
            tags.push(spare);
        }
    }
    tags
}

fn language_tag(class: &FileClass) -> Word {
    if class.language == "unknown" { "text".into() } else { class.language.clone() }
}

/// The tag and the description that a conventional file or folder name stands for.
pub fn purpose(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "util" | "utils" | "helper" | "helpers" => ("utility", "Shared helpers."),
        "model" | "models" | "entity" | "entities" => ("data-model", "Data models."),
        "api" | "rest" | "routes" | "routers" | "controller" | "controllers" | "endpoints" => {
            ("api-handler", "API and routing.")
        }
        "db" | "database" | "repository" | "repositories" | "dao" | "queries" => {
            ("data-access", "Data access.")
        }
        "service" | "services" => ("service", "Services."),
        "middleware" | "middlewares" => ("middleware", "Middleware."),
        "component" | "components" | "widgets" => ("component", "Components."),
        "view" | "views" | "pages" | "screens" => ("view", "Views."),
        "hooks" => ("hook", "Hooks."),
        "types" | "typings" => ("type-definition", "Type definitions."),
        "validation" | "validators" => ("validation", "Validation."),
        "serializers" | "serialization" => ("serialization", "Serialization."),
        "conf" | "config" | "settings" => ("config", "Settings."),
        "cli" | "cmd" | "commands" => ("command-line", "Commands."),
        _ => return None,
    })
}

pub fn is_entry_point(source: &Source) -> bool {
    source.facts.role() == Some(Role::EntryPoint) || ENTRY_POINTS.contains(&path::file_name(&source.path))
}

pub fn is_readme(file: &str) -> bool {
    path::stem_and_extension(file).0.eq_ignore_ascii_case("readme")
}

pub fn is_manifest(source: &Source) -> bool {
    let binds = |name| source.facts.binding(None, name).is_some();
    binds(Slot::PackageName) || binds(Slot::Dependencies)
}

pub fn is_translation(source: &Source) -> bool {
    let is_folder =
        |name| matches!(name, "translations" | "locale" | "locales" | "i18n" | "l10n" | "lang" | "intl");
    matches!(&*source.class.language, "po" | "pot" | "xliff" | "arb")
        || (source.class.category == Category::Config
            && path::parent(&source.path).rsplit('/').take(2).any(is_folder))
}

pub fn slug(text: &str) -> String {
    text.chars().map(|c| if c.is_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).collect()
}

/// A word with a capital further on, such as "gRPC", is left as it is.
fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), second) if !second.is_some_and(char::is_uppercase) => {
            first.to_uppercase().chain(letters).collect()
        }
        _ => text.to_owned(),
    }
}
