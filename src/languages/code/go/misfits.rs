//! Finds the conversions of a type to an interface that it does not satisfy.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conversions::{self, Conversion};
use super::interfaces::{Search, is_interface};
use super::standard;
use crate::extract::{ParseCache, extract};
use crate::languages::code::scoping::name_of;
use crate::link::{Def, Resolver, Source, Value};
use crate::model::NodeRef;

pub struct Misfit {
    pub user: NodeRef,
    pub line: u32,
    pub class: NodeRef,
    /// `None` for one of the standard library.
    pub interface: Option<NodeRef>,
    pub interface_name: String,
    /// The names of the methods that the type lacks, sorted. With none, a signature differs.
    pub lacked: Vec<String>,
    /// Whether the value may be of another type, or a library's type may supply the methods.
    pub is_guess: bool,
}

/// Whether the file's types satisfy interfaces without saying so.
pub fn has_implicit_interfaces(source: &Source) -> bool {
    source.class.language == "go"
}

/// Whether a well-known interface of the standard library requires a method of this name.
pub fn is_standard_method(name: &str) -> bool {
    standard::has_method(name)
}

/// The version of the file that [`givers`] and [`misfits`] need, also of the files that it calls.
pub fn with_conversions(source: &Source, text: &str) -> Arc<Source> {
    let facts = extract(text.as_bytes(), Some(conversions::extract), &mut ParseCache::default());
    crate::languages::source(source.path.clone(), source.content, facts)
}

/// The definitions in the resolver's file that give a value of one of the types to anything.
pub fn givers(resolver: &mut Resolver, types: &FxHashSet<NodeRef>) -> Vec<NodeRef> {
    let given = conversions_of(resolver, types);
    given.iter().map(|(conversion, ..)| user(resolver, conversion)).collect()
}

/// The misfits of these types in the resolver's file.
pub fn misfits(resolver: &mut Resolver, types: &FxHashSet<NodeRef>) -> Vec<Misfit> {
    let (file, mut pairs) = (resolver.linking(), Vec::new());
    for (conversion, class, is_guess) in conversions_of(resolver, types) {
        let (wanted, is_wanted_guess) = resolver.noting_guesses(|it| it.value(file, conversion.wanted));
        let (interface, interface_name) = match wanted.map(Value::plain) {
            Some(Value::Literal(name)) => (None, name.to_string()),
            Some(Value::Instance(def) | Value::Symbol(def))
                if def != class && is_interface(resolver, def) =>
            {
                (Some(def), name_of(resolver, def).to_owned())
            }
            _ => continue,
        };
        let misfit = Misfit {
            user: user(resolver, &conversion),
            line: conversion.line,
            class: resolver.node(class),
            interface: interface.map(|interface| resolver.node(interface)),
            interface_name,
            lacked: Vec::new(),
            is_guess: is_guess || is_wanted_guess,
        };
        pairs.push((class, interface, misfit));
    }
    let (mut search, mut known, mut misfits) = (Search::new(resolver), FxHashMap::default(), Vec::new());
    for (class, interface, misfit) in pairs {
        let gap = known
            .entry((class, interface, misfit.interface_name.clone()))
            .or_insert_with(|| search.gap(class, interface, &misfit.interface_name));
        if let Some(gap) = gap {
            misfits.push(Misfit {
                lacked: gap.lacked.clone(),
                is_guess: misfit.is_guess || gap.is_open,
                ..misfit
            });
        }
    }
    misfits
}

/// Each conversion of a value of one of the types, with that type and whether it is a guess.
fn conversions_of(resolver: &mut Resolver, types: &FxHashSet<NodeRef>) -> Vec<(Conversion, Def, bool)> {
    let (file, mut found) = (resolver.linking(), Vec::new());
    for conversion in conversions::listed(&resolver.source(file).facts) {
        let (value, is_guess) = resolver.noting_guesses(|resolver| resolver.value(file, conversion.value));
        if let Some(Value::Instance(class)) = value.map(Value::plain)
            && types.contains(&resolver.node(class))
            && !(conversion.is_test && is_interface(resolver, class))
        {
            found.push((conversion, class, is_guess));
        }
    }
    found
}

fn user(resolver: &Resolver, conversion: &Conversion) -> NodeRef {
    let file = resolver.linking();
    NodeRef { file, symbol: resolver.source(file).facts.scope_key(conversion.from) }
}
