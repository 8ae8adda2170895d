//! The tree's own packages, found by the names in their manifests.

use super::files::Search;
use super::globs::{is_match, without_braces};
use super::{
    Target, export_aliases, folder_of, is_relative, mapped, mark_aliases, nearest, projects, setting, twins,
};
use crate::extract::{BindingKey, Expr, Slot};
use crate::link::{Key, Resolver, Rules, Source, Value};
use crate::model::{FileId, path};

/// The files that may list a workspace's packages.
const WORKSPACE_FILES: [&str; 3] = ["pnpm-workspace.yaml", "package.json", "lerna.json"];

/// The conditions that hold for any import. Bundlers add the last three, which lead to sources.
const COMMON_CONDITIONS: [&str; 6] = ["default", "node", "module-sync", "module", "source", "development"];

/// A package in one of these only shares its name with the one that others import.
const SAMPLE_FOLDERS: [&str; 10] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "__mocks__",
    "example",
    "examples",
    "templates",
];

/// Node's own modules come before any package.
const BUILT_IN: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram dns \
    domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring \
    readline repl stream string_decoder timers tls tty url util v8 vm worker_threads zlib";

pub struct PackageRules;

impl Rules for PackageRules {
    fn exports(&self, source: &Source, export: &mut dyn FnMut(Key)) {
        let facts = &source.facts;
        if let Some(Expr::Literal(name)) = facts.binding(None, Slot::PackageName).map(|name| facts.expr(name))
        {
            export(package_key(facts.text(name)));
        }
        for binding in facts.bindings() {
            if let Some(BindingKey::Entry(Slot::LinkedPackages, name)) =
                BindingKey::parse(facts.text(binding.name))
            {
                export(link_key(name));
            }
        }
        export_aliases(source, export);
    }

    fn marks(&self, source: &Source, mark: &mut dyn FnMut(Key)) {
        let facts = &source.facts;
        let mut dependencies =
            facts.binding(None, Slot::Dependencies).into_iter().flat_map(|list| facts.alternatives(list));
        if dependencies.any(|name| {
            matches!(facts.expr(name), Expr::Literal(name) if matches!(facts.text(name), "react-native" | "expo"))
        }) {
            mark(twins::react_native_key());
        }
        mark_aliases(source, mark);
    }

    fn module(&self, resolver: &mut Resolver, from: FileId, specifier: &str) -> Option<Value> {
        Search::JAVASCRIPT.in_package(resolver, folder_of(resolver, from), specifier).map(Value::Module)
    }
}

fn package_key(name: &str) -> Key {
    Key::of(&["npm-package", name])
}

/// The key of the manifests that link a dependency of this name to a folder or another package.
fn link_key(name: &str) -> Key {
    Key::of(&["npm-link", name])
}

pub fn is_built_in(specifier: &str) -> bool {
    let name = specifier.split('/').next().unwrap_or(specifier);
    BUILT_IN.split(' ').any(|module| module == name)
}

/// The file behind `#name`, `package` or `package/subpath`.
pub fn named(resolver: &mut Resolver, search: Search, from: FileId, specifier: &str) -> Option<FileId> {
    if !specifier.starts_with('#') {
        return exported(resolver, search, from, specifier);
    }
    let manifest = nearest(resolver, &resolver.source(from).path, &["package.json"])?;
    let (folder, targets) =
        (folder_of(resolver, manifest), mapped(resolver, manifest, Slot::ImportMap, specifier)?);
    by_conditions(resolver, from, specifier, targets).iter().find_map(|Target { path, .. }| {
        if is_relative(path) {
            search.in_package(resolver, folder, path)
        } else {
            exported(resolver, search, from, path)
        }
    })
}

fn exported(resolver: &mut Resolver, search: Search, from: FileId, specifier: &str) -> Option<FileId> {
    let (folder, subpath) = package_of(resolver, &resolver.source(from).path, specifier)?;
    let manifest = resolver.file(&path::join(&folder, "package.json"));
    let Some(manifest) =
        manifest.filter(|&manifest| resolver.binding(manifest, None, Slot::ExportMap).is_some())
    else {
        return by_layout(resolver, search, &folder, &subpath);
    };
    let targets = mapped(resolver, manifest, Slot::ExportMap, &subpath)?;
    let targets = by_conditions(resolver, from, specifier, targets);
    let found = targets.iter().find_map(|target| search.in_package(resolver, &folder, &target.path));
    // A bundle's name says nothing of its source.
    found.or_else(|| (!targets.is_empty()).then(|| by_layout(resolver, search, &folder, &subpath))?)
}

/// Puts the targets first whose conditions hold for this import. The others follow, since the
/// right one may be build output, and a declaration file is last of all.
fn by_conditions<'c>(
    resolver: &mut Resolver,
    from: FileId,
    specifier: &str,
    mut targets: Vec<Target<'c>>,
) -> Vec<Target<'c>> {
    if targets.len() < 2 {
        return targets;
    }
    let importer = &*resolver.source(from).path;
    let is_required = path::has_extension(importer, &["cts"])
        || resolver
            .binding(from, None, BindingKey::Entry(Slot::RequiredPackages, specifier).spelling())
            .is_some();
    let [kind, other_kind] = if is_required { ["require", "import"] } else { ["import", "require"] };
    let mut holding = projects::option_of(resolver, importer, "customConditions");
    holding
        .extend(COMMON_CONDITIONS.into_iter().filter(|&condition| !(is_required && condition == "module")));
    holding.push(kind);
    holding.extend(resolver.is_marked(twins::react_native_key()).then_some("react-native"));
    targets.sort_by_key(|target| {
        let conditions = || target.conditions.split_whitespace();
        let is_declaration = conditions().any(|condition| condition.starts_with("types"));
        let is_unmet = conditions().any(|condition| !holding.contains(&condition));
        let is_for_old_compilers = conditions().any(|condition| condition.starts_with("types@<"));
        (
            is_declaration,
            is_for_old_compilers,
            conditions().any(|condition| condition == other_kind),
            is_unmet,
        )
    });
    targets
}

/// Whether the specifier names one of the tree's packages, or an entry of the importer's `imports`.
pub fn is_own(resolver: &mut Resolver, importer: &str, specifier: &str) -> bool {
    if !specifier.starts_with('#') {
        return package_of(resolver, importer, specifier).is_some();
    }
    let manifest = nearest(resolver, importer, &["package.json"]);
    let targets = manifest.and_then(|manifest| mapped(resolver, manifest, Slot::ImportMap, specifier));
    targets.is_some_and(|targets| targets.iter().any(|target| is_relative(&target.path)))
}

/// Whether the specifier leads into one of Node's modules, or into a package that a manifest around the importer lists.
pub fn is_dependency(resolver: &mut Resolver, importer: &str, specifier: &str) -> bool {
    is_built_in(specifier)
        || path::ancestors(importer).any(|folder| {
            let manifest = resolver.file(&path::join(folder, "package.json"));
            let listed = manifest.and_then(|manifest| setting(resolver, manifest, Slot::Dependencies));
            listed.into_iter().flatten().any(|name| path::is_within(specifier, name))
        })
}

fn by_layout(resolver: &mut Resolver, search: Search, package: &str, subpath: &str) -> Option<FileId> {
    if subpath == "." {
        search.entry_point(resolver, package)
    } else {
        search.in_package(resolver, package, subpath)
    }
}

/// The folder of the package that a specifier names, and the rest as `.` or `./subpath`.
pub fn package_of(resolver: &mut Resolver, importer: &str, specifier: &str) -> Option<(String, String)> {
    let name_end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    let (mut name, rest) = specifier.split_at(name_end.map_or(specifier.len(), |(slash, _)| slash));
    let subpath = [".", rest].concat();
    let linking = resolver.providers(link_key(name)).iter().copied();
    let around = linking.filter(|&manifest| path::is_within(importer, folder_of(resolver, manifest)));
    if let Some(manifest) = around.max_by_key(|&manifest| folder_of(resolver, manifest).len()) {
        name =
            setting(resolver, manifest, BindingKey::Entry(Slot::LinkedPackages, name).spelling())?.pop()?;
        if is_relative(name) {
            return Some((path::resolve(folder_of(resolver, manifest), name)?, subpath));
        }
    }
    let manifest = package_named(resolver, importer, name)?;
    Some((folder_of(resolver, manifest).to_owned(), subpath))
}

fn package_named(resolver: &mut Resolver, importer: &str, name: &str) -> Option<FileId> {
    let providers = resolver.providers(package_key(name));
    if providers.is_empty() || is_built_in(name) {
        return None;
    }
    // The nearest namesake counts, unless another is as near.
    for shared in path::ancestors(importer) {
        let mut found = providers.iter().copied().filter(|&manifest| {
            let folder = folder_of(resolver, manifest);
            path::is_within(folder, shared) && (folder == shared || is_importable(resolver, folder, shared))
        });
        match (found.next(), found.next()) {
            (None, _) => {}
            (Some(only), None) => return Some(only),
            _ => return None,
        }
    }
    None
}

/// Whether a package is in the workspace, as seen from another that shares the folder `shared`.
fn is_importable(resolver: &mut Resolver, package: &str, shared: &str) -> bool {
    let below = |folder: &str| package[folder.len()..].trim_start_matches('/');
    let mut has_workspaces = false;
    for root in path::ancestors(package) {
        let listed = WORKSPACE_FILES.into_iter().find_map(|name| {
            let file = resolver.file(&path::join(root, name))?;
            setting(resolver, file, Slot::Workspaces)
        });
        let Some(patterns) = listed else { continue };
        has_workspaces = true;
        let matches = |pattern: &str| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            // A pattern such as `packages/**` takes a package by its manifest, so also one at its top.
            let manifest = path::join(below(root), "package.json");
            without_braces(pattern)
                .iter()
                .any(|pattern| is_match(&path::join(pattern, "package.json"), &manifest))
        };
        let is_excluded = patterns.iter().filter_map(|pattern| pattern.strip_prefix('!')).any(matches);
        if !is_excluded && patterns.into_iter().any(matches) {
            return true;
        }
    }
    !has_workspaces && !below(shared).split('/').any(|folder| SAMPLE_FOLDERS.contains(&folder))
}
