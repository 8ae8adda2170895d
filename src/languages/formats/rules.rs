//! Looks up each kind of [`Target`].

use super::target::{IN_FOLDER, SHARED, Target};
use crate::extract::Slot;
use crate::languages::{javascript, python};
use crate::link::{Def, Key, Resolver, Rules, Source, Value};
use crate::model::{FileClass, FileId, path, test_names};

/// What a link may leave off the path of a page.
const PAGE_ENDINGS: [&str; 9] =
    ["", ".md", ".rst", ".txt", ".mdx", "/README.md", "/index.md", "/index.rst", "/index.txt"];
const TERRAFORM_FILES: &str = "*.tf";

pub struct FormatRules;

impl Rules for FormatRules {
    fn exports(&self, source: &Source, export: &mut dyn FnMut(Key)) {
        for binding in source.facts.bindings().iter().filter(|binding| binding.scope.is_none()) {
            let name = source.facts.text(binding.name);
            for folder in reach(&source.path, name) {
                export(key(folder, name));
            }
        }
        if source.class.language == "terraform" {
            export(key(path::parent(&source.path), TERRAFORM_FILES));
        }
        javascript::export_aliases(source, export);
        python::export_roots(source, export);
    }

    fn marks(&self, source: &Source, mark: &mut dyn FnMut(Key)) {
        javascript::mark_aliases(source, mark);
        python::mark_roots(source, mark);
    }

    fn name(&self, resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        let (target, text) = Target::parse(name)?;
        let own_path = &*resolver.source(file).path;
        let folder = path::parent(own_path);
        match target {
            Target::Itself => Some(Value::Module(file)),
            Target::Beside => file_at(resolver, folder, text),
            Target::Upward => path::ancestors(own_path).find_map(|folder| file_at(resolver, folder, text)),
            Target::FromRoot => file_at(resolver, "", text),
            Target::Copied => {
                let context = resolver.remember(Key::of(&[Slot::CopiedPaths.spelling()]), |resolver| {
                    build_context(resolver, file)
                });
                let Value::Literal(context) = context.first()? else { return None };
                file_at(resolver, context, text)
            }
            Target::Page => {
                // A leading slash means the project's root, or else that of its documentation.
                let folders =
                    if text.starts_with('/') { path::ancestors(own_path).collect() } else { vec![folder] };
                folders.into_iter().rev().find_map(|folder| {
                    PAGE_ENDINGS.iter().find_map(|ending| file_at(resolver, folder, &[text, ending].concat()))
                })
            }
            Target::Python => {
                python::LANGUAGE.rules.module(resolver, file, text)?.into_file().map(Value::Module)
            }
            Target::Own => resolver.member(&Value::Module(file), text),
            Target::Offered | Target::Table => {
                let owner = match &nearest_providers(resolver, file, text)[..] {
                    &[only] => only,
                    several if target == Target::Table => last_migration(resolver, own_path, several)?,
                    _ => return None,
                };
                resolver.member(&Value::Module(owner), text)
            }
            Target::ModuleFiles | Target::Selected => None,
        }
    }

    fn literal_targets(&self, resolver: &mut Resolver, from: FileId, literal: &str) -> Vec<Value> {
        match Target::parse(literal) {
            Some((Target::ModuleFiles, relative)) => {
                let folder = path::resolve(path::parent(&resolver.source(from).path), relative);
                let files = folder.map(|folder| resolver.providers(key(&folder, TERRAFORM_FILES)));
                files.unwrap_or_default().iter().copied().map(Value::Module).collect()
            }
            Some((Target::Selected, selector)) => selected(resolver, from, selector),
            _ => Vec::new(),
        }
    }
}

fn key(folder: &str, name: &str) -> Key {
    Key::of(&["format", folder, name])
}

/// The folders in which a name is exported and sought, nearest first.
fn reach<'p>(file: &'p str, name: &str) -> impl Iterator<Item = &'p str> + use<'p> {
    path::ancestors(file).take(match name.chars().next() {
        Some(SHARED) => usize::MAX,
        Some(IN_FOLDER) => 1,
        _ => 0,
    })
}

fn file_at(resolver: &mut Resolver, folder: &str, relative: &str) -> Option<Value> {
    resolver.file(&path::resolve(folder, relative)?).map(Value::Module)
}

/// The file itself if it binds `name`, else the files of the nearest folder that exports it.
/// What tests define is for tests alone.
fn nearest_providers(resolver: &mut Resolver, file: FileId, name: &str) -> Vec<FileId> {
    if resolver.binding(file, None, name).is_some() {
        return vec![file];
    }
    let own_path = &resolver.source(file).path;
    let is_test = test_names::is_test_code(own_path);
    let mut by_folder = reach(own_path, name).map(|folder| {
        let providers = resolver.providers(key(folder, name)).iter().copied();
        providers
            .filter(|&other| is_test || !test_names::is_test_code(&resolver.source(other).path))
            .collect()
    });
    by_folder.find(|providers: &Vec<_>| !providers.is_empty()).unwrap_or_default()
}

fn last_migration(resolver: &Resolver, asker: &str, providers: &[FileId]) -> Option<FileId> {
    let is_undo = |file: &str| path::file_name(file).split(['.', '_', '-']).any(|word| word == "down");
    let limit = FileClass::is_migration(asker).then(|| numeric_order(asker));
    let migrations = providers.iter().map(|&file| (&*resolver.source(file).path, file));
    migrations
        .filter(|(file, _)| FileClass::is_migration(file) && !is_undo(file))
        .map(|(migration, file)| (numeric_order(migration), file))
        .filter(|(order, _)| limit.as_ref().is_none_or(|limit| order < limit))
        .max_by(|a, b| a.0.cmp(&b.0))
        .map(|(_, file)| file)
}

/// Sorts `V2` before `V10`.
fn numeric_order(file: &str) -> Vec<(usize, &[u8])> {
    let runs = file.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run)).collect()
}

/// A Dockerfile does not state its context: it is the nearest folder with most of what is copied.
fn build_context(resolver: &mut Resolver, dockerfile: FileId) -> Vec<Value> {
    let copied = resolver.values(dockerfile, None, Slot::CopiedPaths);
    let context = path::ancestors(&resolver.source(dockerfile).path).min_by_key(|folder| {
        let places = copied.iter().filter_map(|value| match value {
            Value::Literal(relative) => path::resolve(folder, relative),
            _ => None,
        });
        std::cmp::Reverse(
            places.filter(|place| resolver.file(place).is_some() || resolver.has_folder(place)).count(),
        )
    });
    context.map(|folder| Value::Literal(folder.into())).into_iter().collect()
}

fn selected(resolver: &mut Resolver, from: FileId, selector: &str) -> Vec<Value> {
    let [namespace, labels @ ..] = &selector.split(' ').collect::<Vec<_>>()[..] else { return Vec::new() };
    let Some(first) = labels.first() else { return Vec::new() };
    let mut workloads = matching_workloads(resolver, &[from], namespace, labels);
    for folder in reach(&resolver.source(from).path, first) {
        if workloads.is_empty() {
            let by_label = labels.iter().map(|label| resolver.providers(key(folder, label)));
            let files = by_label.min_by_key(|files| files.len()).unwrap_or_default();
            workloads = matching_workloads(resolver, files, namespace, labels);
        }
    }
    // Of several copies of one workload, nothing says which is applied.
    let name = |workload: &Def| resolver.symbol(*workload).key;
    workloads.sort_by_key(name);
    let copies = workloads.chunk_by(|a, b| name(a) == name(b));
    copies.filter(|copies| copies.len() == 1).map(|only| Value::Symbol(only[0])).collect()
}

fn matching_workloads(
    resolver: &mut Resolver,
    files: &[FileId],
    namespace: &str,
    labels: &[&str],
) -> Vec<Def> {
    let labelled: Vec<_> = files.iter().flat_map(|&file| with_rarest_label(resolver, file, labels)).collect();
    let own_namespace = Value::Literal(namespace.into());
    let matching = |workload| {
        let Value::Symbol(def) = workload else { return None };
        let scope = Some(def.symbol);
        let matches = labels.iter().all(|label| resolver.binding(def.file, scope, label).is_some())
            && (namespace.is_empty()
                || resolver
                    .values(def.file, scope, Slot::Namespace)
                    .iter()
                    .all(|stated| *stated == own_namespace));
        matches.then_some(def)
    };
    labelled.into_iter().filter_map(matching).collect()
}

/// Most labels are on every workload of a release, so starting from one of those is quadratic.
fn with_rarest_label(resolver: &mut Resolver, file: FileId, labels: &[&str]) -> Vec<Value> {
    let facts = &resolver.source(file).facts;
    let rarest = labels.iter().min_by_key(|label| {
        resolver.binding(file, None, label).map_or(0, |workloads| facts.alternatives(workloads).count())
    });
    rarest.map(|label| resolver.values(file, None, label)).unwrap_or_default()
}
