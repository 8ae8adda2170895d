//! Finds the interfaces that a type satisfies without saying so.
//!
//! Each interface is exported under the name of one of its methods, so a type is compared only
//! with the interfaces that it may satisfy.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::smallvec;

use super::modules::is_test;
use super::standard;
use crate::extract::{BindingKey, Expr, ExprId, Slot, SymbolId};
use crate::languages::code::scoping::{name_of, read_list, top_level_bindings};
use crate::link::{Def, Key, Resolver, Source, Value};
use crate::model::{Edge, EdgeType, FileId, NodeType, path};

/// How many methods and candidates linking one file may look at, which ends quadratic work.
const MAX_STEPS: usize = 2_000_000;

type Defs = IndexSet<Def, FxBuildHasher>;

#[derive(Default)]
struct MethodSet<'c> {
    /// Each with its definition, unless that is in the standard library.
    methods: FxHashMap<&'c str, Option<Def>>,
    /// Whether it embeds a library's type whose methods are unknown.
    is_open: bool,
}

/// The key of the files that have this entry. A type's own entries are kept apart by folder.
fn entry_key(file: &str, slot: Slot, name: &str) -> Key {
    let folder = if matches!(slot, Slot::Methods | Slot::Interfaces) { path::parent(file) } else { "" };
    Key::of(&["go", slot.spelling(), folder, name])
}

pub fn export(source: &Source, export: &mut dyn FnMut(Key)) {
    for (name, _) in top_level_bindings(source) {
        if let Some(BindingKey::Entry(slot, name)) = BindingKey::parse(name) {
            export(entry_key(&source.path, slot, name));
        }
    }
}

/// Adds `implements` for the file's types and `overrides` for its methods. `edges` must tell which
/// types of other files it has methods for.
pub fn add_edges(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {
    let symbols = resolver.source(file).facts.symbols().iter().enumerate();
    let declared = symbols.filter(|(_, symbol)| symbol.node_type == NodeType::Class);
    let mut types: Defs = declared.map(|(index, _)| Def { file, symbol: SymbolId::new(index) }).collect();
    let memberships = edges.iter().filter(|edge| edge.edge_type == EdgeType::MemberOf);
    types.extend(memberships.filter_map(|edge| resolver.definition(edge.target)));
    types.retain(|&class| !is_interface(resolver, class));

    let mut search = Search::new(resolver);
    // A method that an outer type gets by embedding implements that type's interfaces too.
    let mut next = 0;
    while let Some(&class) = types.get_index(next) {
        next += 1;
        let methods = &search.method_set(class).methods;
        if methods.values().flatten().any(|method| method.file == file) {
            types.extend(search.embedders(class));
        } else if class.file != file {
            continue;
        }
        for interface in search.interfaces(class) {
            let wanted = search.method_set(interface);
            let resolver = &*search.resolver;
            if class.file == file {
                edges.push(Edge::new(resolver.node(class), EdgeType::Implements, resolver.node(interface)));
            }
            for (name, &required) in &wanted.methods {
                if let (Some(&Some(method)), Some(required)) = (methods.get(name), required)
                    && method.file == file
                    && !is_abstract(resolver, method)
                {
                    let edge = Edge::new(resolver.node(method), EdgeType::Overrides, resolver.node(required));
                    edges.push(Edge { lines: smallvec![resolver.symbol(method).name_line], ..edge });
                }
            }
        }
    }
}

pub fn is_interface(resolver: &Resolver, def: Def) -> bool {
    resolver.source(def.file).facts.text(resolver.symbol(def).label) == "interface"
}

fn is_abstract(resolver: &Resolver, method: Def) -> bool {
    resolver.symbol(method).parent.is_some_and(|symbol| is_interface(resolver, Def { symbol, ..method }))
}

/// Why a type does not satisfy an interface.
pub struct Gap {
    /// The names of the methods that it lacks, sorted. With none, a signature differs.
    pub lacked: Vec<String>,
    /// Whether it may have methods that we do not know of.
    pub is_open: bool,
}

pub struct Search<'r, 'c> {
    resolver: &'r mut Resolver<'c>,
    method_sets: FxHashMap<Def, Rc<MethodSet<'c>>>,
    steps: usize,
}

impl<'r, 'c> Search<'r, 'c> {
    pub fn new(resolver: &'r mut Resolver<'c>) -> Self {
        Self { resolver, method_sets: FxHashMap::default(), steps: 0 }
    }

    /// Without a definition, the interface is the standard library's that is `written` so.
    pub fn gap(&mut self, class: Def, interface: Option<Def>, written: &str) -> Option<Gap> {
        let own = self.method_set(class);
        let mut lacked: Vec<_> = match interface {
            Some(interface) if self.satisfies(&own, interface) => return None,
            Some(interface) => self.method_set(interface).methods.keys().copied().collect(),
            None => standard::methods(written)?.collect(),
        };
        lacked.retain(|name| !own.methods.contains_key(name));
        lacked.sort_unstable();
        let is_open = own.is_open || self.steps >= MAX_STEPS;
        Some(Gap { lacked: lacked.into_iter().map(str::to_owned).collect(), is_open })
    }

    /// The files that have the entry `name` of `slot`, as seen from `near`.
    fn files(&mut self, near: Def, slot: Slot, name: &str) -> &'c [FileId] {
        if self.steps >= MAX_STEPS {
            return &[];
        }
        self.resolver.providers(entry_key(&self.resolver.source(near.file).path, slot, name))
    }

    /// The definitions that those entries list.
    fn listed(&mut self, near: Def, slot: Slot, name: &str) -> Vec<Def> {
        let mut listed = Vec::new();
        for &file in self.files(near, slot, name) {
            let values = self.resolver.values(file, None, BindingKey::Entry(slot, name).spelling());
            listed.extend(values.iter().filter_map(Value::definition));
        }
        self.steps += listed.len();
        listed
    }

    /// A type's methods, with those that it gets by embedding.
    fn method_set(&mut self, class: Def) -> Rc<MethodSet<'c>> {
        if let Some(known) = self.method_sets.get(&class) {
            return known.clone();
        }
        let mut set = MethodSet::default();
        for &owner in self.resolver.ancestry(class).iter() {
            let owner_name = name_of(self.resolver, owner);
            for &file in self.files(owner, Slot::Methods, owner_name) {
                for name in
                    read_list(self.resolver, file, BindingKey::Entry(Slot::Methods, owner_name).spelling())
                {
                    self.steps += 1;
                    if let Some(Value::Symbol(method)) =
                        self.resolver.member(&Value::Instance(class), name).map(Value::plain)
                        && self.resolver.symbol(method).node_type == NodeType::Function
                    {
                        set.methods.insert(name, Some(method));
                    }
                }
            }
            self.add_library_methods(owner, &mut set);
        }
        self.method_sets.entry(class).or_insert(Rc::new(set)).clone()
    }

    fn add_library_methods(&mut self, class: Def, set: &mut MethodSet<'c>) {
        for (written, embedded) in self.fields(class, Slot::Embedded) {
            if !self.resolver.value(class.file, embedded).is_some_and(|value| value.is_outside()) {
                continue;
            }
            let names = standard::methods(written);
            set.is_open |= names.is_none();
            for name in names.into_iter().flatten() {
                set.methods.entry(name).or_insert(None);
            }
        }
    }

    /// The names and values of the fields that a definition lists in `slot`.
    fn fields(&mut self, def: Def, slot: Slot) -> Vec<(&'c str, ExprId)> {
        let facts = &self.resolver.source(def.file).facts;
        let list = self.resolver.binding(def.file, Some(def.symbol), slot);
        let field = |field| match facts.expr(field) {
            Expr::Field(value, name) => Some((facts.text(name), value)),
            _ => None,
        };
        list.into_iter().flat_map(|list| facts.alternatives(list)).filter_map(field).collect()
    }

    /// The types of the same kind that embed `class`.
    fn embedders(&mut self, class: Def) -> Vec<Def> {
        let mut outers = self.listed(class, Slot::Embedders, name_of(self.resolver, class));
        outers.retain(|&outer| {
            is_interface(self.resolver, outer) == is_interface(self.resolver, class)
                && self.resolver.ancestry(outer).contains(&class)
        });
        outers
    }

    fn interfaces(&mut self, class: Def) -> Vec<Def> {
        let methods = self.method_set(class);
        let mut stated = self.listed(class, Slot::Interfaces, name_of(self.resolver, class));
        stated.retain(|&interface| is_interface(self.resolver, interface));
        let mut candidates: Defs = stated.iter().copied().collect();
        for name in methods.methods.keys() {
            candidates.extend(self.listed(class, Slot::InterfacesByMethod, name));
        }
        let (mut satisfied, mut next) = (Vec::new(), 0);
        while let Some(&interface) = candidates.get_index(next) {
            next += 1;
            if self.can_meet(class, interface)
                && (stated.contains(&interface) || self.satisfies(&methods, interface))
            {
                satisfied.push(interface);
                candidates.extend(self.embedders(interface));
            }
        }
        satisfied
    }

    /// Only the tests of its own folder see an interface that a test declares.
    fn can_meet(&self, class: Def, interface: Def) -> bool {
        let [class, interface] = [class, interface].map(|def| &*self.resolver.source(def.file).path);
        !is_test(interface) || path::parent(class) == path::parent(interface)
    }

    fn satisfies(&mut self, own: &MethodSet, interface: Def) -> bool {
        let wanted = &self.method_set(interface).methods;
        // Names are compared first, so that the signatures of a stranger are never looked up.
        let missing = wanted.keys().filter(|name| !own.methods.contains_key(*name)).count();
        // A library's type is taken to supply the rest, where the project writes most of them.
        let allowed = if own.is_open { wanted.len() / 2 } else { 0 };
        !wanted.is_empty()
            && missing <= allowed
            && wanted.iter().all(|(name, &required)| {
                own.methods.get(name).is_none_or(|&method| self.matches(name, method, required))
            })
    }

    fn matches(&mut self, name: &str, method: Option<Def>, required: Option<Def>) -> bool {
        self.steps += 1;
        let (method, required) = match (method, required) {
            (Some(method), Some(required)) => (method, required),
            (Some(only), None) | (None, Some(only)) => {
                let written = self.fields(only, Slot::Signature).into_iter().map(|(text, _)| text);
                return standard::signature(name).is_none_or(|standard| written.eq(standard.iter().copied()));
            }
            (None, None) => return true,
        };
        let [folder, other_folder] =
            [method, required].map(|def| path::parent(&self.resolver.source(def.file).path));
        if !name.starts_with(char::is_uppercase) && folder != other_folder {
            return false;
        }
        let [own, wanted] = [method, required].map(|def| self.signature(def));
        own.len() == wanted.len()
            && own.into_iter().zip(wanted).all(|(own, wanted)| self.is_same_type(own, wanted))
    }

    fn signature(&mut self, method: Def) -> Vec<WrittenType<'c>> {
        let written = |(text, named): (&'c str, ExprId)| {
            let (position, spelling) = text.split_once(' ')?;
            Some(WrittenType { position, spelling, file: method.file, named })
        };
        self.fields(method, Slot::Signature).into_iter().filter_map(written).collect()
    }

    fn is_same_type(&mut self, one: WrittenType, other: WrittenType) -> bool {
        if one.position != other.position {
            return false;
        }
        if one.spelling.contains('?') || other.spelling.contains('?') {
            return true;
        }
        let named = [one, other].map(|written| self.resolver.evaluate(written.file, written.named));
        let has_alias = named
            .iter()
            .flatten()
            .filter_map(Value::definition)
            .any(|def| self.resolver.symbol(def).is_variable());
        let held = named.map(|named| self.resolver.held(named?).map(Value::plain));
        let is_same_origin = match held {
            [Some(Value::Symbol(one)), Some(other)] | [Some(other), Some(Value::Symbol(one))] => {
                other.definition() == Some(one) || has_alias && matches!(other, Value::Record(..))
            }
            _ => true,
        };
        is_same_origin && (has_alias || one.spelling == other.spelling)
    }
}

/// The type of a parameter or a result, with the first type in it that is not built in.
#[derive(Clone, Copy)]
struct WrittenType<'c> {
    position: &'c str,
    spelling: &'c str,
    file: FileId,
    named: ExprId,
}
