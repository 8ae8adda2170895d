//! The one way that extractors record what they find.

mod finish;

use std::borrow::Cow;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::facts::Decorator;
use super::fingerprint::Part;
use super::recovery::Repair;
use super::{
    Dispatch, Expr, ExprId, Reference, Role, Scope, Slot, Symbol, SymbolId, Text, doc, fingerprint, shortened,
};
use crate::model::{NodeType, Problem, SymbolKey};

pub struct Definition<'s> {
    pub node_type: NodeType,
    pub label: &'static str,
    pub parent: Scope,
    pub name: Cow<'s, str>,
    /// Its bytes in the text, with decorators and attributes.
    pub span: Range<usize>,
    /// As written; it is put on one line here.
    pub signature: &'s str,
    /// The doc comment without its markers; its first sentence is kept.
    pub doc: Cow<'s, str>,
    pub exported: bool,
}

/// A point in a walk; see [`Builder::treat_as_text_since`].
#[derive(Clone, Copy)]
pub struct PartMark(usize);

pub struct Builder<'s> {
    source: &'s str,
    pub(super) line_starts: Vec<u32>,
    /// For each line, how many before it are not blank; one more entry closes the last.
    filled_before: Vec<u32>,
    texts: IndexSet<Cow<'s, str>, FxBuildHasher>,
    exprs: IndexSet<Expr, FxBuildHasher>,
    alternatives: Vec<ExprId>,
    /// So that the commonest lists are equal expressions when they have equal items.
    pairs: FxHashMap<[ExprId; 2], ExprId>,
    symbols: IndexMap<SymbolKey, Symbol, FxBuildHasher>,
    bindings: FxHashMap<(Scope, Text), ExprId>,
    pub(super) references: Vec<Reference>,
    pub wiring: super::Wiring,
    /// The position of the newest symbol that is no variable.
    last_definition: usize,
    /// The symbol that the newest definition was added to, if it was not the first of its name.
    last_overload: Scope,
    parts: Vec<Part>,
    decorators: Vec<Decorator>,
    summary: Text,
    role: Option<Role>,
    problem: Option<Problem>,
    /// The first reading of a file with a syntax error may find a repair, which the second is given.
    pub(super) found_repair: Option<Repair>,
    pub(super) given_repair: Option<Repair>,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        let mut line_starts = vec![0];
        let mut filled_before = vec![0];
        let (mut start, mut filled) = (0, 0);
        for end in memchr::memchr_iter(b'\n', source.as_bytes()).chain([source.len()]) {
            // From the end, since indentation makes the start of a line slow to judge.
            filled +=
                u32::from(source.as_bytes()[start..end].iter().rev().any(|byte| !byte.is_ascii_whitespace()));
            filled_before.push(filled);
            start = end + 1;
            line_starts.push(start as u32);
        }
        line_starts.pop();
        Self {
            source,
            line_starts,
            filled_before,
            texts: seeded(Cow::Borrowed(""), filled as usize),
            exprs: seeded(Expr::Unknown, filled as usize),
            alternatives: Vec::new(),
            pairs: FxHashMap::default(),
            symbols: IndexMap::default(),
            bindings: FxHashMap::default(),
            references: Vec::new(),
            wiring: super::Wiring::default(),
            last_definition: 0,
            last_overload: None,
            parts: Vec::new(),
            decorators: Vec::new(),
            summary: Text::default(),
            role: None,
            problem: None,
            found_repair: None,
            given_repair: None,
        }
    }

    pub fn source(&self) -> &'s str {
        self.source
    }

    /// The 1-based line of a byte offset.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= offset) as u32
    }

    pub fn intern(&mut self, text: impl Into<Cow<'s, str>>) -> Text {
        Text(self.texts.insert_full(text.into()).0 as u32)
    }

    pub fn text(&self, text: Text) -> &str {
        &self.texts[text.0 as usize]
    }

    pub fn describe(&mut self, doc: &str) {
        self.summary = self.intern(doc::first_sentence(doc));
    }

    pub fn set_role(&mut self, role: Role) {
        self.role = Some(role);
    }

    /// Notes that the file was read only in part. The first report stands.
    pub fn report(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    /// Adds a symbol, without binding its name. Overloads of one name share the symbol.
    pub fn define(&mut self, definition: Definition<'s>) -> SymbolId {
        self.define_under("", definition)
    }

    /// As [`Self::define`], where a container that is no symbol of this file qualifies the name.
    pub fn define_under(&mut self, container: &str, definition: Definition<'s>) -> SymbolId {
        let name = self.intern(definition.name);
        let container =
            definition.parent.map_or(container, |parent| self.text(self.symbol(parent).qualified_name));
        let qualified_name = match container {
            "" => name,
            _ => {
                let container = shortened(container);
                self.intern([container, ".", self.text(name)].concat())
            }
        };
        let span = definition.span;
        let lines = [self.line_of(span.start), self.line_of(span.end.saturating_sub(1).max(span.start))];
        let symbol = Symbol {
            key: SymbolKey::new(definition.node_type, self.text(qualified_name)),
            node_type: definition.node_type,
            parent: definition.parent,
            name,
            qualified_name,
            label: self.intern(definition.label),
            signature: self.intern(doc::one_line(definition.signature)),
            summary: self.intern(doc::first_sentence(&definition.doc)),
            lines,
            name_line: lines[0],
            filled_lines: self.filled_before[lines[1] as usize] - self.filled_before[lines[0] as usize - 1],
            exported: definition.exported,
            dispatch: if definition.node_type == NodeType::Function {
                Dispatch::Virtual
            } else {
                Dispatch::Static
            },
            is_property: false,
            is_alias: false,
            is_generic: false,
            source_hash: xxh3_64(&self.source.as_bytes()[span.clone()]),
            own_lines: 0,
            fingerprint: 0,
            padding: [0; 6],
        };
        if matches!(symbol.node_type, NodeType::Function | NodeType::Class) {
            let names = super::decorators::leading_names(self.source.get(span.clone()).unwrap_or_default());
            if !names.is_empty() {
                let names = self.intern(names);
                self.decorators.push(Decorator { of: symbol.key, names });
            }
        }
        let (count, signature, is_variable) = (self.symbols.len(), symbol.signature, symbol.is_variable());
        let entry = self.symbols.entry(symbol.key);
        let index = entry.index();
        self.last_overload = (index < count).then_some(SymbolId::new(index));
        if index == count && !is_variable {
            self.last_definition = index;
        }
        entry
            .and_modify(|first| first.add_overload(&symbol, index == self.last_definition))
            .or_insert(symbol);
        let symbol = SymbolId::new(index);
        if fingerprint::is_part_type(definition.node_type) {
            self.parts.push(Part { symbol, name, span, signature });
        }
        symbol
    }

    /// As [`Self::define_under`], for a definition that its containers' fingerprints take as plain
    /// text. Every function or class that format 1 of the annotations did not know must be one.
    pub fn define_as_text(&mut self, container: &str, definition: Definition<'s>) -> SymbolId {
        let mark = self.part_mark();
        let symbol = self.define_under(container, definition);
        self.treat_as_text_since(mark);
        symbol
    }

    pub fn part_mark(&self) -> PartMark {
        PartMark(self.parts.len())
    }

    /// Makes all that was defined since `mark` as if by [`Self::define_as_text`].
    pub fn treat_as_text_since(&mut self, PartMark(count): PartMark) {
        self.parts.truncate(count);
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }

    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len()).map(SymbolId::new)
    }

    pub fn set_exported(&mut self, id: SymbolId, exported: bool) {
        self.symbols[id.index()].exported = exported;
    }

    pub fn set_dispatch(&mut self, id: SymbolId, dispatch: Dispatch) {
        self.symbols[id.index()].dispatch = dispatch;
    }

    /// Makes a function a property: reading it calls it, and gives its [`Slot::Result`].
    pub fn set_property(&mut self, id: SymbolId) {
        self.symbols[id.index()].is_property = true;
    }

    /// Makes a type an alias: its name is a use of it, and evaluation goes on to `target`, which
    /// is a class or an object of one.
    pub fn set_alias(&mut self, id: SymbolId, target: ExprId) {
        self.symbols[id.index()].is_alias = true;
        self.set_value(id, target);
    }

    pub(super) fn set_generic(&mut self, id: SymbolId) {
        self.symbols[id.index()].is_generic = true;
    }

    /// Gives a symbol the name that code uses it by, where its id has a longer one.
    pub fn set_name(&mut self, id: SymbolId, name: impl Into<Cow<'s, str>>) {
        self.symbols[id.index()].name = self.intern(name);
    }

    /// Says where the name is in a definition that starts before it. The first overload's stands.
    pub fn set_name_offset(&mut self, id: SymbolId, offset: usize) {
        let line = self.line_of(offset);
        let symbol = &mut self.symbols[id.index()];
        if self.last_overload != Some(id) {
            symbol.name_line = line;
        }
    }

    /// Whatever is built on an unknown operand is unknown too.
    pub fn add(&mut self, mut expr: Expr) -> ExprId {
        if expr.operand_mut().is_some_and(|operand| !operand.is_known()) {
            return ExprId::UNKNOWN;
        }
        // A type parameter serves as a type and as an object of it.
        if let Expr::Instance(class) = expr
            && matches!(self.expr(class), Expr::TypeParameter(..) | Expr::Bounded(..))
        {
            return class;
        }
        ExprId(self.exprs.insert_full(expr).0 as u32)
    }

    pub fn expr(&self, id: ExprId) -> Expr {
        self.exprs[id.0 as usize]
    }

    pub fn name(&mut self, name: impl Into<Cow<'s, str>>) -> ExprId {
        let name = self.intern(name);
        self.add(Expr::Name(name))
    }

    pub fn module(&mut self, specifier: impl Into<Cow<'s, str>>) -> ExprId {
        let specifier = self.intern(specifier);
        self.add(Expr::Module(specifier))
    }

    pub fn literal(&mut self, value: impl Into<Cow<'s, str>>) -> ExprId {
        let value = self.intern(value);
        self.add(Expr::Literal(value))
    }

    pub fn member(&mut self, object: ExprId, name: impl Into<Cow<'s, str>>) -> ExprId {
        if !object.is_known() {
            return object;
        }
        let name = self.intern(name);
        self.add(Expr::Member(object, name))
    }

    pub fn any_of(&mut self, options: impl IntoIterator<Item = ExprId>) -> ExprId {
        let start = self.alternatives.len();
        for option in options {
            if option.is_known() && self.alternatives[start..].last() != Some(&option) {
                self.alternatives.push(option);
            }
        }
        match self.alternatives.len() - start {
            0 | 1 => self.alternatives.drain(start..).next().unwrap_or(ExprId::UNKNOWN),
            len => self.add(Expr::AnyOf { start: start as u32, len: len as u32 }),
        }
    }

    /// An [`Self::any_of`] of two that takes no more room when it is asked for again.
    pub fn either(&mut self, first: ExprId, second: ExprId) -> ExprId {
        if let Some(&known) = self.pairs.get(&[first, second]) {
            return known;
        }
        let pair = self.any_of([first, second]);
        self.pairs.insert([first, second], pair);
        pair
    }

    /// The class that `object` is written as an instance of, whatever else it may be.
    pub fn class_of(&self, object: ExprId) -> ExprId {
        let options = match self.expr(object) {
            Expr::AnyOf { start, len } => &self.alternatives[start as usize..][..len as usize],
            _ => &[object],
        };
        let class = |&option| if let Expr::Instance(class) = self.expr(option) { Some(class) } else { None };
        options.iter().find_map(class).unwrap_or(ExprId::UNKNOWN)
    }

    /// An object with just these members; unknown if none of them is known.
    pub fn record<N: Into<Cow<'s, str>>>(
        &mut self,
        members: impl IntoIterator<Item = (N, ExprId)>,
    ) -> ExprId {
        let mut fields = ExprId::UNKNOWN;
        for (name, value) in members.into_iter().filter(|(_, value)| value.is_known()) {
            let name = self.intern(name);
            let field = self.add(Expr::Field(value, name));
            fields = self.either(field, fields);
        }
        self.add(Expr::Record(fields))
    }

    /// A function that has no node.
    pub fn returning(&mut self, result: ExprId) -> ExprId {
        self.record([(Slot::Result, result)])
    }

    /// Binds `name`, in place of any earlier binding.
    pub fn bind(&mut self, scope: Scope, name: impl Into<Cow<'s, str>>, value: ExprId) {
        let name = self.intern(name);
        self.bindings.insert((scope, name), value);
    }

    /// Binds `name`, unless an earlier binding resolves.
    pub fn bind_fallback(&mut self, scope: Scope, name: impl Into<Cow<'s, str>>, value: ExprId) {
        let name = name.into();
        let earlier = self.bound(scope, &name);
        let value = self.any_of(earlier.into_iter().chain([value]));
        self.bind(scope, name, value);
    }

    pub fn bound(&self, scope: Scope, name: impl AsRef<str>) -> Option<ExprId> {
        let name = Text(self.texts.get_index_of(name.as_ref())? as u32);
        self.bindings.get(&(scope, name)).copied()
    }
}

/// Code has about one new name and one new expression a line, and growing a set rehashes it.
fn seeded<T: std::hash::Hash + Eq>(first: T, lines: usize) -> IndexSet<T, FxBuildHasher> {
    let mut set = IndexSet::with_capacity_and_hasher(lines.min(4096), FxBuildHasher);
    set.insert(first);
    set
}

impl Symbol {
    /// Neighbouring overloads span one range. Of distant ones, the longest gives the range.
    fn add_overload(&mut self, overload: &Self, is_neighbour: bool) {
        let is_longer = overload.filled_lines > self.filled_lines;
        if is_neighbour {
            self.lines = [self.lines[0].min(overload.lines[0]), self.lines[1].max(overload.lines[1])];
            self.filled_lines += overload.filled_lines;
        } else if is_longer {
            (self.lines, self.filled_lines) = (overload.lines, overload.filled_lines);
        }
        if is_longer {
            self.signature = overload.signature;
        }
        if self.summary == Text::default() {
            self.summary = overload.summary;
        }
        self.exported |= overload.exported;
        self.source_hash = xxh3_64_with_seed(&overload.source_hash.to_le_bytes(), self.source_hash);
    }
}
