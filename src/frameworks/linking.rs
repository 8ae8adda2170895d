//! Applies the tables at link time, where the project uses their frameworks.

use smallvec::smallvec;
use xxhash_rust::xxh3::xxh3_64;

use super::family::Family;
use super::generated::{class_of, last_name};
use super::table::Framework;
use super::words::{leading_name, matches_any};
use super::{full_names, members_of, provided, routing};
use crate::extract::{Expr, ExprId, FrameworkSet, ImpliedUse, Slot, Target};
use crate::link::routing::Declared;
use crate::link::{Conventions, Key, Resolver, Source, Value};
use crate::model::{Edge, EdgeType, FileId, NodeRef, path};

fn use_key(framework: &str) -> Key {
    Key::of(&["framework", framework])
}

/// Whether some file imports the framework, or some manifest depends on it.
fn is_used(resolver: &mut Resolver, framework: &Framework) -> bool {
    framework.name.is_empty() || resolver.is_marked(use_key(framework.name))
}

pub fn is_any_used(resolver: &mut Resolver, set: FrameworkSet) -> bool {
    set == FrameworkSet::default() || members_of(set).any(|framework| is_used(resolver, framework))
}

/// Whether this very file imports the framework.
pub fn is_imported_in(resolver: &mut Resolver, file: FileId, framework: &Framework) -> bool {
    resolver.binding(file, None, Slot::Frameworks).is_some()
        && literals(resolver.source(file), Slot::Frameworks).any(|name| name == framework.name)
}

fn literals(source: &Source, slot: Slot) -> impl Iterator<Item = &str> {
    let facts = &source.facts;
    let items = facts.binding(None, slot).into_iter().flat_map(|list| facts.alternatives(list));
    items.filter_map(
        |item| if let Expr::Literal(text) = facts.expr(item) { Some(facts.text(text)) } else { None },
    )
}

impl Conventions for Family {
    fn exports(&self, source: &Source, export: &mut dyn FnMut(Key)) {
        full_names::export(source, export);
        provided::export(source, export);
        for provides in self.frameworks.iter().filter_map(|framework| framework.provides) {
            provides(source, &mut |name| export(provided::key(name)));
        }
    }

    fn marks(&self, source: &Source, mark: &mut dyn FnMut(Key)) {
        for name in literals(source, Slot::Frameworks) {
            mark(use_key(name));
        }
        for package in literals(source, Slot::Dependencies).map(str::to_ascii_lowercase) {
            for framework in super::all().filter(|framework| matches_any(framework.packages, &package)) {
                mark(use_key(framework.name));
            }
        }
    }

    fn evaluate(&self, resolver: &mut Resolver, file: FileId, expr: ExprId) -> Option<Value> {
        let facts = &resolver.source(file).facts;
        match facts.expr(expr) {
            Expr::Name(name) => self.name(resolver, file, facts.text(name)),
            Expr::Member(object, name) | Expr::Within(object, name) => {
                self.member(resolver, file, object, leading_name(facts.text(name)))
            }
            Expr::Call(callee) => self.instance(resolver, file, callee),
            _ => None,
        }
    }

    fn complete(&self, resolver: &mut Resolver, edges: &mut Vec<Edge>) -> Option<Declared> {
        let wiring = &resolver.source(resolver.linking()).facts.wiring()?;
        for usage in &wiring.uses {
            edges.extend(implied_edge(resolver, usage));
        }
        Some(routing::declare(resolver, self, wiring, edges))
            .filter(|declared| *declared != Declared::default())
    }
}

impl Family {
    fn name(&self, resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        self.frameworks.iter().find_map(|framework| {
            let (_, hook) = framework.names.iter().find(|(start, _)| name.starts_with(start))?;
            is_used(resolver, framework).then(|| hook(resolver, file, name))?
        })
    }

    fn member(&self, resolver: &mut Resolver, file: FileId, object: ExprId, name: &str) -> Option<Value> {
        let index = self.index();
        let by_prefix = index.member_prefixes.iter().filter(|(start, _)| name.starts_with(start));
        let mut hooks = index.members.get(name.as_bytes()).iter().chain(by_prefix.map(|(_, hook)| hook));
        hooks.find_map(|(framework, hook)| {
            is_used(resolver, framework).then(|| hook(resolver, file, object, name))?
        })
    }

    /// What a call gives, if it is one that makes an instance of its first argument.
    fn instance(&self, resolver: &mut Resolver, file: FileId, mut callee: ExprId) -> Option<Value> {
        let (facts, mut first) = (&resolver.source(file).facts, None);
        while let Expr::Argument(inner, argument) = facts.expr(callee) {
            (callee, first) = (inner, Some(argument));
        }
        let (first, frameworks) = (first?, self.index().instances.get(last_name(facts, callee).as_bytes()));
        if !frameworks.iter().any(|framework| is_used(resolver, framework)) {
            return None;
        }
        class_of(resolver, file, first).map(Value::Instance)
    }
}

fn implied_edge(resolver: &mut Resolver, usage: &ImpliedUse) -> Option<Edge> {
    if !is_any_used(resolver, usage.frameworks) {
        return None;
    }
    let file = resolver.linking();
    let value = resolve(resolver, &usage.target)?;
    let target = node_of(resolver, value)?;
    let source = NodeRef { file, symbol: resolver.source(file).facts.scope_key(usage.from) };
    let edge_type = if target.is_file() && usage.edge_type == EdgeType::References {
        EdgeType::DependsOn
    } else {
        usage.edge_type
    };
    (source != target && target != NodeRef::file(file))
        .then(|| Edge { lines: smallvec![usage.line], ..Edge::new(source, edge_type, target) })
}

/// What a target in the file being linked names.
pub fn resolve(resolver: &mut Resolver, target: &Target) -> Option<Value> {
    let file = resolver.linking();
    match target {
        Target::Expr(expr) => resolver.evaluate(file, *expr).map(Value::plain),
        Target::FullName(hashes) => full_names::resolve(resolver, hashes),
        Target::Path(relative) if relative.is_empty() => Some(Value::Module(file)),
        Target::Path(relative) => {
            let mut paths = path::ancestors(&resolver.source(file).path)
                .filter_map(|folder| path::resolve(folder, relative));
            paths.find_map(|path| resolver.file(&path)).map(Value::Module)
        }
    }
}

pub fn node_of(resolver: &Resolver, value: Value) -> Option<NodeRef> {
    match value.plain() {
        Value::Symbol(def) => Some(resolver.node(def)),
        Value::Module(file) => Some(NodeRef::file(file)),
        _ => None,
    }
}

pub fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
