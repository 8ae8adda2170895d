//! All that linking can look up in the project.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::wildcards::IndexCache;
use super::{Key, Providers, Source};
use crate::model::{Context, FileId, FileMap, Postings, path, symmetric_difference};

const FILES_RESTORED_TOGETHER: usize = 256;

/// A copy shares its tables, so that linking against a revision costs only what differs.
#[derive(Clone, Default)]
pub struct Catalog {
    sources: FileMap<Arc<Source>>,
    providers: Providers,
    context: Context,
    pub(super) indexes: IndexCache,
    /// The lookups whose answers changed since the last [`Self::take_affected`].
    changed: Vec<Key>,
}

impl Catalog {
    /// Takes files that are already linked. `dependents` lists them by the lookups that they made.
    pub fn new<'a>(
        context: Context,
        linked: impl Iterator<Item = (FileId, &'a Arc<Source>)>,
        providers: Providers,
        dependents: &Postings,
    ) -> Self {
        let (mut catalog, mut files) = (Self { context, providers, ..Self::default() }, Vec::new());
        for (file, source) in linked {
            catalog.sources.replace(file, Some(source.clone()));
            files.push(file);
        }
        files
            .into_par_iter()
            .with_min_len(FILES_RESTORED_TOGETHER)
            .for_each(|file| catalog.indexes.restore(&catalog, file, dependents));
        catalog
    }

    pub fn source(&self, file: FileId) -> &Arc<Source> {
        self.sources.get(file).expect("a file id outlived its file")
    }

    pub fn all_providers(&self) -> &Providers {
        &self.providers
    }

    pub(super) fn has_file(&self, file: FileId) -> bool {
        self.sources.get(file).is_some()
    }

    pub(super) fn providers(&self, key: Key) -> &[FileId] {
        self.providers.of(key)
    }

    pub(super) fn files_in(&self, folder: &str) -> Vec<FileId> {
        let inside = self.sources.iter().filter(|(_, source)| path::is_within(&source.path, folder));
        let mut files: Vec<_> = inside.map(|(file, _)| file).collect();
        files.sort_unstable_by_key(|&file| &self.source(file).path);
        files
    }

    pub(super) fn is_marked(&self, key: Key) -> bool {
        self.providers.is_marked(key)
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    pub fn set_context(&mut self, context: &Context) {
        let names = [&context.folder_name, &self.context.folder_name];
        if names[0] != names[1] {
            self.changed.extend(names.map(|name| Key::project_named(name)));
            self.changed.push(Key::PROJECT_NAME);
        }
        if context.import_roots != self.context.import_roots {
            self.changed.push(Key::IMPORT_ROOTS);
        }
        self.context.clone_from(context);
    }

    /// Adds, edits or removes a file. A file id keeps its path for as long as it is in use.
    pub fn replace(&mut self, file: FileId, new: Option<Arc<Source>>) {
        let old = self.sources.replace(file, new.clone());
        let path_of = |file| self.sources.get(file).map_or("", |source| &*source.path);
        self.providers.replace(file, [old.as_deref(), new.as_deref()], path_of, &mut self.changed);
        match (old, new) {
            (Some(old), Some(new)) => {
                let (old, new) = (old.interface(), new.interface());
                self.changed
                    .extend(symmetric_difference(old.into_iter(), new.into_iter()).map(|(key, _)| key));
            }
            // Whoever read a file's bindings first found the file, so its path and exports do.
            (Some(only), None) | (None, Some(only)) => {
                self.changed.extend(path::ancestors(&only.path).map(Key::listing));
            }
            (None, None) => {}
        }
    }

    /// The files that made a lookup whose answer has changed.
    pub fn take_affected(&mut self, dependents: &Postings) -> FxHashSet<FileId> {
        let mut changed: Vec<_> = std::mem::take(&mut self.changed).into_iter().map(Key::short).collect();
        changed.sort_unstable();
        changed.dedup();
        let in_indexes = self.indexes.refresh(self, &changed, dependents);
        changed.extend(in_indexes.into_iter().map(Key::short));
        let affected = changed.into_iter().flat_map(|key| dependents.files(key));
        affected.filter(|&file| self.has_file(file)).collect()
    }
}
