//! All that linking can look up in the project.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::wildcards::IndexCache;
use super::{Key, Source};
use crate::model::{Context, FileId, FileMap, Postings, ShardedMap, difference, path};

/// A copy shares its tables, so that linking against a revision costs only what differs.
#[derive(Clone, Default)]
pub struct Catalog {
    sources: FileMap<Arc<Source>>,
    /// Files by their path's key and by their exports.
    providers: ShardedMap<Key, SmallVec<[FileId; 2]>>,
    /// How many files set each mark. A file marks the folders around it.
    marks: ShardedMap<Key, u32>,
    context: Context,
    pub(super) indexes: IndexCache,
    /// The lookups whose answers changed since the last [`Self::take_affected`].
    changed: Vec<Key>,
}

impl Catalog {
    /// Takes files that are already linked. `dependents` lists them by the lookups that they made.
    pub fn new<'a>(
        context: Context,
        linked: impl Iterator<Item = (FileId, &'a Arc<Source>)> + Clone,
        dependents: &Postings,
    ) -> Self {
        let mut catalog = Self { context, ..Self::default() };
        for (file, source) in linked.clone() {
            catalog.replace(file, Some(source.clone()));
            catalog.changed.clear();
        }
        for (file, _) in linked {
            catalog.indexes.restore(&catalog, file, dependents);
        }
        catalog
    }

    pub fn source(&self, file: FileId) -> &Arc<Source> {
        self.sources.get(file).expect("a file id outlived its file")
    }

    pub(super) fn has_file(&self, file: FileId) -> bool {
        self.sources.get(file).is_some()
    }

    pub(super) fn providers(&self, key: Key) -> &[FileId] {
        self.providers.get(&key).map_or(&[], |files| files)
    }

    pub(super) fn files_in(&self, folder: &str) -> Vec<FileId> {
        let inside = self.sources.iter().filter(|(_, source)| path::is_within(&source.path, folder));
        let mut files: Vec<_> = inside.map(|(file, _)| file).collect();
        files.sort_unstable_by_key(|&file| &self.source(file).path);
        files
    }

    pub(super) fn is_marked(&self, key: Key) -> bool {
        self.marks.get(&key).is_some()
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
        let [old_exports, new_exports] =
            [&old, &new].map(|source| source.as_ref().map(|source| source.exports()).unwrap_or_default());
        for key in difference(&old_exports, &new_exports) {
            self.withdraw(key, file);
        }
        for key in difference(&new_exports, &old_exports) {
            self.provide(key, file);
        }
        let [old_marks, new_marks] =
            [&old, &new].map(|source| source.as_ref().map(|source| source.marks()).unwrap_or_default());
        for key in difference(&old_marks, &new_marks) {
            self.count_mark(key, -1);
        }
        for key in difference(&new_marks, &old_marks) {
            self.count_mark(key, 1);
        }
        if let (Some(only), None) | (None, Some(only)) = (&old, &new) {
            self.changed.extend(path::ancestors(&only.path).map(Key::listing));
        }
        match (old, new) {
            (Some(old), Some(new)) => {
                let (old, new) = (old.interface(), new.interface());
                self.changed.extend(difference(&old, &new).chain(difference(&new, &old)).map(|(key, _)| key));
            }
            // Whoever read a file's bindings first found the file, so its path and exports do.
            (Some(old), None) => self.withdraw(old.key, file),
            (None, Some(new)) => self.provide(new.key, file),
            (None, None) => {}
        }
    }

    /// Takes another copy of the version that it has.
    pub fn exchange(&mut self, file: FileId, source: Arc<Source>) {
        self.sources.replace(file, Some(source));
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

    /// Providers stay in path order, so that no answer depends on history.
    fn provide(&mut self, key: Key, file: FileId) {
        let path_of = |file: FileId| self.sources.get(file).map(|source| &source.path);
        let providers = self.providers.shard_mut(&key).entry(key).or_default();
        providers.insert(providers.partition_point(|&other| path_of(other) < path_of(file)), file);
        self.changed.push(key);
    }

    fn withdraw(&mut self, key: Key, file: FileId) {
        if let Some(providers) = self.providers.shard_mut(&key).get_mut(&key) {
            providers.retain(|other| *other != file);
            if providers.is_empty() {
                self.providers.shard_mut(&key).remove(&key);
            }
        }
        self.changed.push(key);
    }

    fn count_mark(&mut self, key: Key, change: i32) {
        let count = self.marks.shard_mut(&key).entry(key).or_default();
        let before = std::mem::replace(count, count.saturating_add_signed(change));
        if before == 0 || *count == 0 {
            self.changed.push(key);
        }
        if *count == 0 {
            self.marks.shard_mut(&key).remove(&key);
        }
    }
}
