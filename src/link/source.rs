use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed, xxh3_128_with_seed};

use super::{Conventions, Key, Rules};
use crate::extract::{Expr, ExprId, Facts, Scope};
use crate::model::{FileClass, path, test_names};

/// The hash of a file's bytes and its extractor's name: all that its facts depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentKey(pub [u8; 16]);

impl ContentKey {
    pub fn new(bytes: &[u8], extractor: &str) -> Self {
        Self(xxh3_128_with_seed(bytes, xxh3_64(extractor.as_bytes())).to_le_bytes())
    }
}

/// One version of one file, before linking.
pub struct Source {
    pub path: Arc<str>,
    pub class: FileClass,
    /// Kept, since every answer sorts by it.
    pub is_test_code: bool,
    pub content: ContentKey,
    pub facts: Facts,
    pub rules: &'static dyn Rules,
    pub conventions: &'static dyn Conventions,
    pub(super) key: Key,
}

impl Source {
    pub fn new(
        path: Arc<str>,
        class: FileClass,
        content: ContentKey,
        facts: Facts,
        rules: &'static dyn Rules,
        conventions: &'static dyn Conventions,
    ) -> Self {
        Self {
            key: Key::file(&path),
            is_test_code: test_names::is_test_code(&path),
            path,
            class,
            content,
            facts,
            rules,
            conventions,
        }
    }

    /// Whether both are the same version of the same file.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.content, &self.path) == (other.content, &other.path)
    }

    /// The project-wide lookups that find this file, sorted.
    pub(super) fn exports(&self) -> Vec<Key> {
        sorted_keys(|export| {
            export(self.key);
            self.rules.exports(self, export);
            self.conventions.exports(self, export);
        })
    }

    pub(super) fn marks(&self) -> Vec<Key> {
        sorted_keys(|mark| {
            for folder in path::ancestors(&self.path) {
                mark(Key::folder(folder));
            }
            self.rules.marks(self, mark);
            self.conventions.marks(self, mark);
        })
    }

    pub(super) fn binding_key(&self, scope: Scope, name: &str) -> Key {
        self.key.binding(self.facts.scope_key(scope), name)
    }

    /// The names that one scope binds.
    pub(super) fn names_in(&self, scope: Scope) -> impl Iterator<Item = &str> {
        let bindings = self.facts.bindings();
        let from_scope = &bindings[bindings.partition_point(|binding| binding.scope < scope)..];
        let own = from_scope.iter().take_while(move |binding| binding.scope == scope);
        own.map(|binding| self.facts.text(binding.name))
    }

    /// Each lookup that other files can make into this one, with a hash of its answer, sorted.
    pub(super) fn interface(&self) -> Vec<(Key, u64)> {
        let (facts, hashes) = (&self.facts, self.expr_hashes());
        let mut interface = Vec::new();
        for bindings in facts.bindings().chunk_by(|one, other| one.scope == other.scope) {
            let mut names_hash = 0;
            for binding in bindings {
                let name = facts.text(binding.name);
                interface.push((self.binding_key(binding.scope, name), hashes[binding.value.0 as usize]));
                names_hash = xxh3_64_with_seed(name.as_bytes(), names_hash);
            }
            interface.push((self.key.names_in(facts.scope_key(bindings[0].scope)), names_hash));
        }
        interface.sort_unstable();
        interface
    }

    /// A hash of each expression's meaning, which line numbers and other expressions do not enter.
    pub(super) fn expr_hashes(&self) -> Vec<u64> {
        let facts = &self.facts;
        let mut hashes: Vec<u64> = Vec::with_capacity(facts.exprs().len());
        for (id, expr) in (0..).map(ExprId).zip(facts.exprs()) {
            let of = |id: ExprId| hashes[id.0 as usize];
            let mix = |seed, value: u64| xxh3_64_with_seed(&value.to_le_bytes(), seed);
            let with_text = |seed, text| xxh3_64_with_seed(facts.text(text).as_bytes(), seed);
            hashes.push(match expr {
                Expr::Unknown => 0,
                Expr::Outside => 1,
                Expr::Guess(operand) => mix(14, of(operand)),
                Expr::Name(text) => with_text(1, text),
                Expr::Module(text) => with_text(2, text),
                Expr::Literal(text) => with_text(3, text),
                Expr::Symbol(id) => {
                    let symbol = facts.symbol(id);
                    let identity = mix(symbol.key.0, facts.scope_key(symbol.parent).0);
                    let traits = [
                        symbol.exported.into(),
                        symbol.is_property.into(),
                        symbol.is_alias.into(),
                        symbol.is_generic.into(),
                        symbol.dispatch as u8,
                    ];
                    with_text(xxh3_64_with_seed(&traits, identity), symbol.label)
                }
                Expr::Member(object, text) => with_text(of(object), text),
                Expr::Within(scopes, text) => with_text(mix(11, of(scopes)), text),
                Expr::Call(operand) => mix(4, of(operand)),
                Expr::Instance(operand) => mix(5, of(operand)),
                Expr::Super(operand) => mix(6, of(operand)),
                Expr::Receiver(operand) => mix(7, of(operand)),
                Expr::Held(operand) => mix(30, of(operand)),
                Expr::Provided(condition, value) => mix(mix(31, of(condition)), of(value)),
                Expr::Many(operand) => mix(8, of(operand)),
                Expr::Element(operand) => mix(9, of(operand)),
                Expr::Record(fields) => mix(12, of(fields)),
                Expr::Field(value, text) => with_text(mix(13, of(value)), text),
                Expr::TypeParameter(owner, position) => mix(mix(15, of(owner)), position.into()),
                Expr::Bounded(parameter, bound) => mix(mix(16, of(parameter)), of(bound)),
                Expr::TypeArgument(generic, argument) => mix(mix(17, of(generic)), of(argument)),
                Expr::Argument(callee, argument) => mix(mix(18, of(callee)), of(argument)),
                Expr::AnyOf { .. } => facts.alternatives(id).fold(10, |hash, option| mix(hash, of(option))),
            });
        }
        hashes
    }
}

fn sorted_keys(name_keys: impl FnOnce(&mut dyn FnMut(Key))) -> Vec<Key> {
    let mut keys = Vec::new();
    name_keys(&mut |key| keys.push(key));
    keys.sort_unstable();
    keys.dedup();
    keys
}
