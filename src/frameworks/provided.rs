//! Names that one file provides to the whole project, and that others use with no import.
//!
//! Each starts with its kind, as `fixture:client` does, so no identifier is spelled like one.

use std::cmp::Reverse;

use crate::extract::{BindingKey, Builder, ExprId, Slot};
use crate::link::{Key, Resolver, Source, Value};
use crate::model::{FileId, path};

pub fn binding(name: &str) -> String {
    BindingKey::Entry(Slot::Provided, name).spelling()
}

pub fn key(name: &str) -> Key {
    Key::of(&["provided", name])
}

pub fn provide(out: &mut Builder, name: &str, value: ExprId) {
    out.bind(None, binding(name), value);
}

pub fn export(source: &Source, export: &mut dyn FnMut(Key)) {
    let (facts, start) = (&source.facts, Slot::Provided.spelling());
    let first =
        facts.bindings().partition_point(|bound| bound.scope.is_none() && facts.text(bound.name) < start);
    for bound in facts.bindings()[first..].iter().take_while(|bound| bound.scope.is_none()) {
        let Some(BindingKey::Entry(Slot::Provided, name)) = BindingKey::parse(facts.text(bound.name)) else {
            break;
        };
        export(key(name));
    }
}

/// What `provider` has under a name.
pub fn value(resolver: &mut Resolver, provider: FileId, name: &str) -> Option<Value> {
    let bound = resolver.binding(provider, None, binding(name))?;
    resolver.evaluate(provider, bound)
}

/// The files that provide a name, the nearest to `file` first.
pub fn providers(resolver: &mut Resolver, file: FileId, name: &str) -> Vec<FileId> {
    let (mut providers, own) = (resolver.providers(key(name)).to_vec(), &resolver.source(file).path);
    providers.sort_by_key(|&provider| {
        let other = &resolver.source(provider).path;
        (provider != file, Reverse(path::shared_folders(own, other)), other.matches('/').count())
    });
    providers
}

/// What the nearest provider of a name has under it.
pub fn nearest(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    let provider = *providers(resolver, file, name).first()?;
    value(resolver, provider, name)
}
