//! Finds the file that a specifier names and the value behind an export, with no node_modules.

mod aliases;
mod files;
mod globs;
mod members;
mod packages;
mod projects;
mod specifiers;
mod tsconfig;
mod twins;

pub use aliases::{export_aliases, mark_aliases};
pub use members::{is_default_export, is_global};
pub use packages::PackageRules;
pub use tsconfig::TsconfigRules;

use super::names;
use crate::extract::{BindingKey, Expr, Slot};
use crate::link::{Contents, Def, Key, Resolver, Rules, Value};
use crate::model::{FileId, path};

pub struct ScriptRules;

impl Rules for ScriptRules {
    fn exports(&self, source: &crate::link::Source, export: &mut dyn FnMut(Key)) {
        export_aliases(source, export);
        twins::export_platform_file(source, export);
        members::export_globals(source, export);
    }

    fn marks(&self, source: &crate::link::Source, mark: &mut dyn FnMut(Key)) {
        mark_aliases(source, mark);
        members::mark_extensions(source, mark);
    }

    fn imported_files(&self, resolver: &mut Resolver, from: FileId, specifier: &str) -> Vec<FileId> {
        let Some(Value::Module(file)) = resolver.module(from, specifier) else { return Vec::new() };
        twins::imported_with(resolver, file, specifier)
    }

    fn literal_targets(&self, resolver: &mut Resolver, from: FileId, literal: &str) -> Vec<Value> {
        globs::loaded_files(resolver, from, literal).into_iter().map(Value::Module).collect()
    }

    fn unresolved_import(
        &self,
        resolver: &mut Resolver,
        from: FileId,
        target: crate::extract::ExprId,
    ) -> Option<String> {
        let facts = &resolver.source(from).facts;
        let Expr::Module(specifier) = facts.expr(target) else { return None };
        let specifier = facts.text(specifier);
        specifiers::looks_own(resolver, from, specifier).then(|| specifier.to_owned())
    }

    fn complete(&self, resolver: &mut Resolver, _: FileId, edges: &mut Vec<crate::model::Edge>) {
        twins::add_uses(resolver, edges);
        members::add_declared_members(resolver, edges);
    }

    fn module(&self, resolver: &mut Resolver, from: FileId, specifier: &str) -> Option<Value> {
        if let Some(record) = specifier.strip_prefix(names::RECORD) {
            return Some(Value::Space(from, record.into()));
        }
        let file = specifiers::resolve(resolver, from, specifier).map(Value::Module);
        file.or_else(|| members::declared_module(resolver, specifier))
            .or_else(|| (!specifiers::looks_own(resolver, from, specifier)).then_some(Value::Library))
    }

    fn may_be_extension(&self, resolver: &mut Resolver, key: &str) -> bool {
        resolver.is_marked(members::shared_key(names::EXTENSIONS, key))
    }

    fn has_closed_collections(&self) -> bool {
        true
    }

    fn name(&self, resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        match resolver.binding(file, None, name) {
            Some(bound) => resolver.evaluate(file, bound),
            None => members::global(resolver, file, name),
        }
    }

    fn module_member(&self, resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        members::export(resolver, file, name)
    }

    fn contents(&self, resolver: &mut Resolver, namespace: &Value) -> Option<Contents> {
        let &Value::Module(file) = namespace else { return None };
        let prefix = names::in_record(names::EXPORTS, "");
        let mut exported = Vec::new();
        for name in resolver.names_in(file, None).filter_map(|name| name.strip_prefix(&prefix)) {
            if name == names::WHOLE_MODULE {
                return None;
            }
            exported.push(Key::name(name));
        }
        Some(Contents { names: exported, wildcards: vec![(file, Slot::Wildcards.spelling().into())] })
    }

    fn space_member(&self, resolver: &mut Resolver, file: FileId, record: &str, name: &str) -> Option<Value> {
        members::of_record(resolver, file, record, name)
    }

    fn own_member(&self, resolver: &mut Resolver, class: Def, name: &str) -> Option<Option<Value>> {
        members::of_symbol(resolver, class, name)
    }

    fn bases(&self, resolver: &mut Resolver, class: Def) -> Vec<Value> {
        members::supertypes(resolver, class, Slot::Bases)
    }

    fn interfaces(&self, resolver: &mut Resolver, class: Def) -> Vec<Value> {
        members::supertypes(resolver, class, Slot::Interfaces)
    }
}

fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The strings that a manifest binds to `name`; `None` if it does not bind it.
fn setting<'c>(resolver: &mut Resolver<'c>, manifest: FileId, name: impl AsRef<str>) -> Option<Vec<&'c str>> {
    let bound = resolver.binding(manifest, None, name)?;
    let facts = &resolver.source(manifest).facts;
    let literal = |option| match facts.expr(option) {
        Expr::Literal(text) => Some(facts.text(text)),
        _ => None,
    };
    Some(facts.alternatives(bound).filter_map(literal).collect())
}

/// A path that a table gives, with the conditions that it stands under.
struct Target<'c> {
    conditions: &'c str,
    path: String,
}

/// What a table maps `key` to: by its own entry, else by the pattern with the longest prefix.
fn mapped<'c>(
    resolver: &mut Resolver<'c>,
    manifest: FileId,
    table: Slot,
    key: &str,
) -> Option<Vec<Target<'c>>> {
    let (targets, rest) = match setting(resolver, manifest, BindingKey::Entry(table, key).spelling()) {
        Some(targets) => (targets, "*"),
        None => {
            let matches = setting(resolver, manifest, table)?.into_iter().filter_map(|pattern| {
                let (prefix, suffix) = pattern.split_once('*')?;
                Some(((prefix.len(), suffix.len()), pattern, key.strip_prefix(prefix)?.strip_suffix(suffix)?))
            });
            let (_, pattern, rest) = matches.max()?;
            (setting(resolver, manifest, BindingKey::Entry(table, pattern).spelling())?, rest)
        }
    };
    let targets = targets.into_iter().filter_map(|target| target.split_once('\t'));
    Some(targets.map(|(conditions, path)| Target { conditions, path: path.replace('*', rest) }).collect())
}

fn folder_of<'c>(resolver: &Resolver<'c>, file: FileId) -> &'c str {
    path::parent(&resolver.source(file).path)
}

/// The nearest file with one of these names in a folder around `file`.
fn nearest(resolver: &mut Resolver, file: &str, names: &[&str]) -> Option<FileId> {
    let key = Key::of(&["js-nearest", path::parent(file), names[0]]);
    let found = resolver.remember(key, |resolver| {
        let mut paths =
            path::ancestors(file).flat_map(|folder| names.iter().map(|name| path::join(folder, name)));
        paths.find_map(|path| resolver.file(&path)).map(Value::Module).into_iter().collect()
    });
    found.first()?.clone().into_file()
}
