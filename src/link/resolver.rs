//! Reads other files on behalf of one file, records what it read, and keeps its answers.

use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::generics::{Application, Arguments};
use super::{Catalog, Contents, Def, Key, LIBRARY, Source, Value};
use crate::extract::{ExprId, Scope, Symbol};
use crate::model::{FileId, NodeRef};

/// How many steps through aliases, results and bases one answer may take.
const MAX_DEPTH: u32 = 200;
const MAX_ANCESTORS: usize = 100;

/// The answer to each question so far. One that reads no type argument is kept under none.
pub(super) type Memo<K, V> = FxHashMap<(K, Arguments), Answer<V>>;

#[derive(Clone)]
pub(super) struct Answer<V> {
    value: Option<V>,
    is_guess: bool,
    reads_arguments: bool,
}

/// Resolves names for one file. Its answers are kept only that long: a shared memo would hide lookups.
pub struct Resolver<'c> {
    pub(super) catalog: &'c Catalog,
    linking: FileId,
    /// Whether the answers go into an index of wildcards, which must not wait for another.
    pub(super) builds_index: bool,
    /// The indexed lists of which an entry is being resolved.
    pub(super) resolving_lists: Vec<Key>,
    lookups: Vec<u32>,
    depth: u32,
    /// Whether the answer being worked out has passed a guess.
    pub(super) is_guess: bool,
    /// The type arguments in force, and whether the answer being worked out depends on them.
    pub(super) arguments: Arguments,
    pub(super) reads_arguments: bool,
    pub(super) applications: IndexSet<Application, FxBuildHasher>,
    pub(super) holdings: Memo<Def, Value>,
    pub(super) values: Memo<(FileId, ExprId), Value>,
    pub(super) members: Memo<(Value, Key), Value>,
    modules: Memo<(FileId, Key), Value>,
    ancestries: Memo<Def, Rc<[Def]>>,
    lists: Memo<Key, Rc<[Value]>>,
}

impl<'c> Resolver<'c> {
    pub fn new(catalog: &'c Catalog, linking: FileId) -> Self {
        Self {
            catalog,
            linking,
            builds_index: false,
            resolving_lists: Vec::new(),
            lookups: Vec::new(),
            depth: 0,
            is_guess: false,
            arguments: Arguments::NONE,
            reads_arguments: false,
            applications: IndexSet::default(),
            holdings: FxHashMap::default(),
            values: FxHashMap::default(),
            members: FxHashMap::default(),
            modules: FxHashMap::default(),
            ancestries: FxHashMap::default(),
            lists: FxHashMap::default(),
        }
    }

    pub(super) fn for_index(catalog: &'c Catalog, file: FileId) -> Self {
        Self { builds_index: true, ..Self::new(catalog, file) }
    }

    /// Notes that the result depends on the answer to this lookup.
    pub(super) fn record(&mut self, key: Key) {
        self.lookups.push(key.short());
    }

    pub(super) fn into_lookups(mut self) -> Box<[u32]> {
        self.lookups.sort_unstable();
        self.lookups.dedup();
        self.lookups[..].into()
    }

    /// The file whose edges are being worked out.
    pub fn linking(&self) -> FileId {
        self.linking
    }

    pub fn source(&self, file: FileId) -> &'c Source {
        if file == LIBRARY
            && let Some(library) = self.catalog.source(self.linking).rules.library()
        {
            return library;
        }
        self.catalog.source(file)
    }

    pub fn symbol(&self, def: Def) -> &'c Symbol {
        self.source(def.file).facts.symbol(def.symbol)
    }

    pub fn node(&self, def: Def) -> NodeRef {
        NodeRef { file: def.file, symbol: self.symbol(def).key }
    }

    /// The symbol behind a node that this resolver found.
    pub fn definition(&self, node: NodeRef) -> Option<Def> {
        Some(Def { file: node.file, symbol: self.source(node.file).facts.find_symbol(node.symbol)? })
    }

    pub fn file(&mut self, path: &str) -> Option<FileId> {
        self.providers(Key::file(path)).first().copied()
    }

    pub fn has_folder(&mut self, path: &str) -> bool {
        self.is_marked(Key::folder(path))
    }

    /// The files in `folder` at any depth, in path order. It looks at every path, so it is for globs alone.
    pub fn files_in(&mut self, folder: &str) -> Vec<FileId> {
        self.record(Key::listing(folder));
        self.catalog.files_in(folder)
    }

    /// Whether any file sets this mark.
    pub fn is_marked(&mut self, key: Key) -> bool {
        self.record(key);
        self.catalog.is_marked(key)
    }

    /// The files that export `key`, in path order.
    pub fn providers(&mut self, key: Key) -> &'c [FileId] {
        self.record(key);
        self.catalog.providers(key)
    }

    /// The name of the project's own folder.
    pub fn folder_name(&mut self) -> &'c str {
        self.record(Key::PROJECT_NAME);
        &self.catalog.context().folder_name
    }

    /// This asks less than [`Self::folder_name`], so a worktree of another name links fewer files anew.
    pub fn is_folder_named(&mut self, name: &str) -> bool {
        self.record(Key::project_named(name));
        self.catalog.context().folder_name == name
    }

    pub fn import_roots(&mut self) -> &'c [String] {
        self.record(Key::IMPORT_ROOTS);
        &self.catalog.context().import_roots
    }

    pub fn binding(&mut self, file: FileId, scope: Scope, name: impl AsRef<str>) -> Option<ExprId> {
        let (source, name) = (self.source(file), name.as_ref());
        // A file is linked again whenever it changes, so its own bindings need no record.
        if (file != self.linking || self.builds_index) && file != LIBRARY {
            self.record(source.binding_key(scope, name));
        }
        source.facts.binding(scope, name)
    }

    /// The names that one scope of `file` binds.
    pub fn names_in(&mut self, file: FileId, scope: Scope) -> impl Iterator<Item = &'c str> + use<'c> {
        let source = self.source(file);
        self.record(source.key.names_in(source.facts.scope_key(scope)));
        source.names_in(scope)
    }

    /// What a wildcard may bring in from `namespace`, or `None` if that cannot be listed.
    pub(super) fn contents(&mut self, namespace: &Value) -> Option<Contents> {
        match *namespace {
            Value::Module(file) | Value::Space(file, _) | Value::Symbol(Def { file, .. }) => {
                self.source(file).rules.contents(self, namespace)
            }
            Value::Literal(_) => Some(Contents::default()),
            _ => None,
        }
    }

    /// The [`Self::value`] of every alternative of a binding that has one within the project.
    pub fn values(&mut self, file: FileId, scope: Scope, name: impl AsRef<str>) -> Vec<Value> {
        let Some(bound) = self.binding(file, scope, name) else { return Vec::new() };
        self.source(file)
            .facts
            .alternatives(bound)
            .filter_map(|option| self.own_value(file, option))
            .collect()
    }

    /// The plain [`Self::value`] of an expression, unless that is outside the project. A search
    /// through containers needs this, since a library seems to have every member.
    pub fn own_value(&mut self, file: FileId, expr: ExprId) -> Option<Value> {
        self.value(file, expr).filter(|value| !value.is_outside()).map(Value::plain)
    }

    /// Keeps a list that a language would otherwise work out for each name, such as its roots.
    pub fn remember(&mut self, key: Key, compute: impl FnOnce(&mut Self) -> Vec<Value>) -> Rc<[Value]> {
        self.once_for_all(|resolver| &mut resolver.lists, key, |resolver| Some(compute(resolver).into()))
            .unwrap_or_default()
    }

    pub fn module(&mut self, from: FileId, specifier: &str) -> Option<Value> {
        let rules = self.source(from).rules;
        self.once_for_all(
            |resolver| &mut resolver.modules,
            (from, Key::of(&[specifier])),
            |resolver| rules.module(resolver, from, specifier),
        )
    }

    /// Notes that the code could also mean something else than the answer being worked out.
    pub fn note_guess(&mut self) {
        self.is_guess = true;
    }

    /// Gives an answer, and whether the code could also mean something else.
    pub fn noting_guesses<T>(&mut self, answer: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::take(&mut self.is_guess);
        let answer = answer(self);
        (answer, std::mem::replace(&mut self.is_guess, outer))
    }

    /// A class and then its ancestors, in C3 order as far as one exists.
    pub fn ancestry(&mut self, class: Def) -> Rc<[Def]> {
        let compute = |resolver: &mut Self| {
            let bases = resolver.source(class.file).rules.bases(resolver, class);
            let bases = bases.into_iter().take(MAX_ANCESTORS).filter_map(|base| match base.plain() {
                Value::Symbol(base) if base != class => Some(resolver.ancestry(base)),
                _ => None,
            });
            Some(linearise(class, &bases.collect::<Vec<_>>()).into())
        };
        self.once_for_all(|resolver| &mut resolver.ancestries, class, compute)
            .unwrap_or_else(|| Rc::new([class]))
    }

    /// Computes each answer once. A question that leads back to itself, or too far, has none.
    pub(super) fn once<K: Hash + Eq + Clone, V: Clone>(
        &mut self,
        memo: impl Fn(&mut Self) -> &mut Memo<K, V>,
        question: K,
        compute: impl FnOnce(&mut Self) -> Option<V>,
    ) -> Option<V> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        let arguments = self.arguments;
        if arguments != Arguments::NONE
            && let Some(known) = memo(self).get(&(question.clone(), Arguments::NONE)).cloned()
            && !known.reads_arguments
        {
            return self.take(known);
        }
        match memo(self).entry((question.clone(), arguments)) {
            Entry::Occupied(known) => {
                let known = known.get().clone();
                return self.take(known);
            }
            // Until it is answered, nothing shows that it is the same under other arguments.
            Entry::Vacant(unknown) => {
                unknown.insert(Answer { value: None, is_guess: false, reads_arguments: true })
            }
        };
        self.depth += 1;
        let outer = std::mem::take(&mut self.reads_arguments);
        let (value, is_guess) = self.noting_guesses(compute);
        let answer =
            Answer { value, is_guess, reads_arguments: std::mem::replace(&mut self.reads_arguments, outer) };
        self.depth -= 1;
        if arguments != Arguments::NONE && !answer.reads_arguments {
            memo(self).insert((question.clone(), Arguments::NONE), answer.clone());
        }
        memo(self).insert((question, arguments), answer.clone());
        self.take(answer)
    }

    /// As [`Self::once`], for a question that no type argument bears on.
    fn once_for_all<K: Hash + Eq + Clone, V: Clone>(
        &mut self,
        memo: impl Fn(&mut Self) -> &mut Memo<K, V>,
        question: K,
        compute: impl FnOnce(&mut Self) -> Option<V>,
    ) -> Option<V> {
        self.under(Arguments::NONE, |resolver| resolver.once(memo, question, compute))
    }

    fn take<V>(&mut self, answer: Answer<V>) -> Option<V> {
        self.is_guess |= answer.is_guess;
        self.reads_arguments |= answer.reads_arguments;
        answer.value
    }
}

fn linearise(class: Def, lineages: &[Rc<[Def]>]) -> Vec<Def> {
    let mut order = vec![class];
    if let [only] = lineages {
        order.extend(only.iter().take(MAX_ANCESTORS));
        return order;
    }
    let mut placed = FxHashSet::from_iter([class]);
    let mut rests: Vec<&[Def]> = lineages.iter().map(|lineage| &lineage[..]).collect();
    while order.len() < MAX_ANCESTORS {
        for rest in &mut rests {
            *rest = &rest[rest.iter().take_while(|def| placed.contains(def)).count()..];
        }
        rests.retain(|rest| !rest.is_empty());
        let Some(first) = rests.first().map(|rest| rest[0]) else { break };
        let is_free = |head: &Def| rests.iter().all(|rest| !rest[1..].contains(head));
        let next = rests.iter().map(|rest| rest[0]).find(is_free).unwrap_or(first);
        order.push(next);
        placed.insert(next);
    }
    order
}
