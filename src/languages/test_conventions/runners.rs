//! The arguments with which a runner that takes no paths runs some test files.

use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::set_up::JVM;
use crate::extract::{Expr, Slot};
use crate::languages::ProjectFiles;
use crate::link::Source;
use crate::model::{FileClass, NodeType, path};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Go,
    Cargo,
    Maven,
    Gradle,
    Dotnet,
}

impl Runner {
    /// The runners for this test file, if its path would select nothing.
    pub fn names_for(test: &str) -> Option<&'static str> {
        match &*FileClass::of(test).language {
            "go" => Some("go"),
            "rust" => Some("cargo"),
            "java" | "kotlin" => Some("maven|gradle"),
            "csharp" => Some("dotnet"),
            _ => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Invocation {
    /// Empty if the runner has nothing to run. Go's are folders, relative to the root.
    pub arguments: Vec<String>,
    /// The tests that are another runner's.
    pub skipped: Vec<String>,
}

pub fn invocation(files: &dyn ProjectFiles, runner: Runner, tests: &[&Source]) -> Invocation {
    let languages: &[&str] = match runner {
        Runner::Go => &["go"],
        Runner::Cargo => &["rust"],
        Runner::Maven | Runner::Gradle => JVM,
        Runner::Dotnet => &["csharp"],
    };
    let (own, others): (Vec<&Source>, Vec<&Source>) =
        tests.iter().copied().partition(|test| languages.contains(&&*test.class.language));
    let classes = || own.iter().flat_map(|test| classes(test)).collect::<IndexSet<_>>().into_iter();
    let arguments = match runner {
        _ if own.is_empty() => Vec::new(),
        Runner::Go => {
            let folders: IndexSet<_> = own.iter().map(|test| path::parent(&test.path).to_owned()).collect();
            folders.into_iter().collect()
        }
        Runner::Cargo => {
            let arguments: IndexSet<_> = own.iter().flat_map(|test| cargo_targets(files, test)).collect();
            arguments.into_iter().collect()
        }
        // Without the second, a module that has none of these classes fails the build.
        Runner::Maven => vec![
            format!("-Dtest={}", classes().collect::<Vec<_>>().join(",")),
            "-Dsurefire.failIfNoSpecifiedTests=false".into(),
        ],
        Runner::Gradle => gradle_tasks(files, &own),
        Runner::Dotnet => {
            let conditions: Vec<_> = classes().map(|class| format!("FullyQualifiedName~{class}")).collect();
            vec!["--filter".into(), conditions.join("|")]
        }
    };
    Invocation { arguments, skipped: others.iter().map(|test| test.path.to_string()).collect() }
}

/// The options that select the package and the target which hold the file's tests.
fn cargo_targets(files: &dyn ProjectFiles, test: &Source) -> Vec<String> {
    let package = path::ancestors(&test.path).find_map(|folder| {
        let manifest = files.source(&path::join(folder, "Cargo.toml"))?;
        Some((folder, manifest, literal(manifest, Slot::PackageName)?))
    });
    let Some((folder, manifest, name)) = package else { return vec!["--workspace".into(), "--tests".into()] };
    let has = |file: &str| files.source(&path::join(folder, file)).is_some();
    let names_targets = || files.text(manifest).is_none_or(|text| text.contains("[[test]]"));
    let parts: Vec<_> = test.path[folder.len()..].trim_start_matches('/').split('/').collect();
    let target = match parts[..] {
        ["tests", ..] if names_targets() => "--tests".into(),
        ["tests", file] => format!("--test={}", path::stem_and_extension(file).0),
        ["tests", target, ..] if has(&format!("tests/{target}/main.rs")) => format!("--test={target}"),
        ["examples", ..] => "--examples".into(),
        ["benches", ..] => "--benches".into(),
        ["src", "main.rs"] | ["src", "bin", ..] => "--bins".into(),
        ["src", ..] if has("src/lib.rs") && has("src/main.rs") => {
            return vec![format!("--package={name}"), "--lib".into(), "--bins".into()];
        }
        ["src", ..] if has("src/lib.rs") => "--lib".into(),
        ["src", ..] if has("src/main.rs") && literal(manifest, Slot::LibraryPath).is_none() => {
            "--bins".into()
        }
        _ => "--tests".into(),
    };
    vec![format!("--package={name}"), target]
}

/// Gradle fails a task whose filter matches nothing, so each module's task gets its own classes.
fn gradle_tasks<'t>(files: &dyn ProjectFiles, tests: &[&'t Source]) -> Vec<String> {
    let nearest = |file: &'t str, stem: &str| {
        let has_script = |folder: &&str| {
            ["gradle", "gradle.kts"]
                .iter()
                .any(|end| files.source(&path::join(folder, &format!("{stem}.{end}"))).is_some())
        };
        path::ancestors(file).find(has_script)
    };
    let mut tasks = IndexMap::<_, Vec<_>>::new();
    for test in tests {
        let file = &*test.path;
        let sources = path::ancestors(file).filter(|folder| path::file_name(folder) == "src").last();
        let module = sources.map(path::parent).or(nearest(file, "build")).unwrap_or_default();
        let top = nearest(file, "settings").filter(|top| path::is_within(module, top)).unwrap_or(module);
        let source_set = sources.and_then(|sources| file[sources.len() + 1..].split('/').next());
        let task = match source_set {
            Some("commonTest") => "jvmTest",
            Some(name) if name.ends_with("Test") => name,
            _ => "test",
        };
        let projects = module[top.len()..].split('/').filter(|part| !part.is_empty());
        let task: String = projects.chain([task]).flat_map(|part| [":", part]).collect();
        tasks
            .entry(task)
            .or_default()
            .extend(classes(test).into_iter().map(|class| format!("--tests={class}")));
    }
    tasks.into_iter().flat_map(|(task, filters)| std::iter::once(task).chain(filters)).collect()
}

/// The full names of the file's outermost classes, or else the name that its path suggests.
fn classes(test: &Source) -> Vec<String> {
    let facts = &test.facts;
    let package = literal(test, Slot::Package).unwrap_or_default().trim_matches('.');
    let outermost = facts
        .symbols()
        .iter()
        .filter(|symbol| symbol.node_type == NodeType::Class && symbol.parent.is_none());
    let mut names: Vec<_> = outermost.map(|class| facts.text(class.name)).collect();
    if names.is_empty() {
        names.push(path::stem_and_extension(&test.path).0);
    }
    // A C# file may have several namespaces, and its filter matches any part of a name.
    let is_qualified = !package.is_empty() && test.class.language != "csharp";
    names
        .into_iter()
        .map(|name| if is_qualified { format!("{package}.{name}") } else { name.to_owned() })
        .collect()
}

fn literal(source: &Source, slot: Slot) -> Option<&str> {
    match source.facts.expr(source.facts.binding(None, slot)?) {
        Expr::Literal(text) => Some(source.facts.text(text)),
        _ => None,
    }
}
