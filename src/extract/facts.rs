//! What one file says, in a form that is the same for every language.
//!
//! A file *defines* symbols, *binds* names to expressions in its own scope and its symbols'
//! scopes, and *refers* to expressions. Bindings are all that other files can see, which is
//! what lets the linker tell whom a change concerns. Local variables are substituted during
//! extraction and do not appear.

use std::num::NonZeroU32;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, PodInOption, Zeroable, ZeroableInOption};
use serde::{Deserialize, Serialize};

use super::expr::PackedExpr;
use super::{Expr, ExprId, Spelling, Wiring};
use crate::model::record::record;
use crate::model::{EdgeType, NodeType, Problem, SymbolKey};

/// A string in the file's own table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct Text(pub(super) u32);

/// A symbol's position in its file. It counts from one, so that a [`Scope`] is one plain number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(transparent)]
pub struct SymbolId(NonZeroU32);

// SAFETY: an option of a transparent `NonZeroU32` is laid out as a `u32`, with zero for `None`.
unsafe impl ZeroableInOption for SymbolId {}
// SAFETY: as above, so that every `u32` is such an option.
unsafe impl PodInOption for SymbolId {}

impl SymbolId {
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A symbol's scope, or with `None` the file's.
pub type Scope = Option<SymbolId>;

/// How a member takes part in overriding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum Dispatch {
    /// It overrides its namesakes in the bases, and may be overridden. Functions start as this.
    Virtual,
    /// It overrides or implements, but a namesake in a derived type only hides it, as in Go.
    Final,
    /// It does neither, as a constructor or a private method. All other symbols start as this.
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct Symbol {
    /// Of its source text alone, so that moving it changes nothing.
    pub source_hash: u64,
    /// What annotations are bound to; see [`super::fingerprint`].
    pub fingerprint: u64,
    pub key: SymbolKey,
    pub parent: Scope,
    pub name: Text,
    /// With its containers' names, as in its id.
    pub qualified_name: Text,
    /// The language's own word for it: "method", "struct", "job".
    pub label: Text,
    /// What follows the name: parameters and result, or bases.
    pub signature: Text,
    pub summary: Text,
    pub lines: [u32; 2],
    /// The line that has its name, which decorators and attributes may precede.
    pub name_line: u32,
    pub filled_lines: u32,
    /// A hash of its lines outside its members. Zero if it has no members.
    pub own_lines: u32,
    pub node_type: NodeType,
    pub exported: bool,
    pub dispatch: Dispatch,
    /// It is a function that runs when its name is read or written.
    pub is_property: bool,
    /// It is a type that stands for its [`super::Slot::Value`].
    pub is_alias: bool,
    /// It has type parameters.
    pub is_generic: bool,
    pub(super) padding: [u8; 6],
}

impl Symbol {
    /// Whether it is a constant, a variable or a field, whose value is its [`super::Slot::Value`].
    pub fn is_variable(&self) -> bool {
        matches!(self.node_type, NodeType::Constant | NodeType::Variable | NodeType::Field)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Binding {
    pub scope: Scope,
    pub name: Text,
    pub value: ExprId,
}

/// A use that becomes an edge if its target resolves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    pub from: Scope,
    pub edge_type: EdgeType,
    pub target: ExprId,
    pub line: u32,
    /// The name that the line has for the target. With one, a use that does not resolve is kept.
    pub name: Option<(Text, Spelling)>,
    /// Where it starts in the text. Only the builder has this.
    #[serde(skip)]
    pub(super) offset: u32,
}

/// The part that a file plays, where its content shows one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit, CheckedBitPattern)]
#[repr(u8)]
pub enum Role {
    EntryPoint,
    /// It only passes on what other files define.
    Barrel,
}

/// What holds for a file as a whole.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FileFacts {
    /// Of the decoded text, so that line ends and encoding do not count.
    pub source_hash: u64,
    /// As a symbol's. Zero for a file that was not read.
    pub fingerprint: u64,
    /// The start of git's SHA-1 id for these bytes, which tells a revision's copy without a read.
    pub blob_id: [u8; 8],
    /// The count of line feeds.
    pub lines: u32,
    pub filled_lines: u32,
    /// A hash of the lines outside all symbols.
    pub own_lines: u32,
    pub summary: Text,
}

/// The names of one decorator, with a space after each.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Decorator {
    pub of: SymbolKey,
    pub names: Text,
}

/// Most functions have none, since their fingerprint has not changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Version1Fingerprint {
    pub of: SymbolKey,
    pub hash: u64,
}

record! {
    /// A clone shares them.
    pub struct Facts from pub(super) Tables {
        /// It has one row.
        whole: [FileFacts],
        /// It has one row at most.
        roles: [Role],
        encoded_problem: [u8],
        /// In source order, containers first.
        pub symbols: [Symbol],
        /// Each symbol's [`SymbolKey::half`] and index, sorted, so that a search reads few cache lines.
        symbols_by_key: [[u32; 2]],
        text_ends: [u32],
        texts: str,
        /// Sorted by scope, then name.
        pub bindings: [Binding],
        packed_exprs: [PackedExpr],
        listed_exprs: [ExprId],
        /// Encoded, at a third of the size: they are the most numerous part, and only read in order.
        encoded_references: [u8],
        encoded_wiring: [u8],
        /// Sorted by key.
        pub(super) version1_fingerprints: [Version1Fingerprint],
        /// Sorted by key.
        all_decorators: [Decorator],
    }
}

/// Nothing is encoded as no bytes.
pub(super) fn encode(value: Option<&impl Serialize>) -> Vec<u8> {
    value.map(|value| postcard::to_stdvec(value).expect("plain data always encodes")).unwrap_or_default()
}

impl Facts {
    /// The facts of a file whose text is not used.
    pub fn unread(problem: Option<&Problem>) -> Self {
        Tables { whole: &[FileFacts::default()], encoded_problem: &encode(problem), ..Tables::default() }
            .into()
    }

    pub fn with_problem(&self, problem: &Problem) -> Self {
        Tables { encoded_problem: &encode(Some(problem)), ..self.into() }.into()
    }

    /// `symbols` must have the same keys, in the same order.
    pub fn with_symbols(&self, symbols: &[Symbol]) -> Self {
        Tables { symbols, ..self.into() }.into()
    }

    /// Makes the facts of the code inside a file stand for the `whole` file.
    pub fn as_part_of(&self, whole: &Self) -> Self {
        let mut version1_fingerprints = self.version1_fingerprints().to_vec();
        version1_fingerprints.retain(|fingerprint| fingerprint.of != SymbolKey::FILE);
        let FileFacts { source_hash, fingerprint, blob_id, lines, .. } = *whole.file();
        let lines = lines.max(self.file().lines);
        let whole = &[FileFacts { source_hash, fingerprint, blob_id, lines, ..*self.file() }];
        Tables { whole, version1_fingerprints: &version1_fingerprints, ..self.into() }.into()
    }

    pub fn file(&self) -> &FileFacts {
        &self.whole()[0]
    }

    pub fn role(&self) -> Option<Role> {
        self.roles().first().copied()
    }

    pub fn has_problem(&self) -> bool {
        !self.encoded_problem().is_empty()
    }

    pub fn problem(&self) -> Option<Problem> {
        postcard::from_bytes(self.encoded_problem()).ok()
    }

    pub fn wiring(&self) -> Option<Wiring> {
        postcard::from_bytes(self.encoded_wiring()).ok()
    }

    #[inline]
    pub fn text(&self, Text(index): Text) -> &str {
        let ends = self.text_ends();
        match index as usize {
            0 => "",
            index => &self.texts()[ends[index - 1] as usize..ends[index] as usize],
        }
    }

    #[inline]
    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols()[id.index()]
    }

    /// The symbols but for constants, variables and fields.
    pub fn major_symbols(&self) -> impl DoubleEndedIterator<Item = &Symbol> + Clone {
        self.symbols().iter().filter(|symbol| !symbol.is_variable())
    }

    /// The dotted names of a function's or a class's decorators, annotations and attributes.
    pub fn decorators(&self, symbol: &Symbol) -> impl Iterator<Item = &str> + use<'_> {
        let key = symbol.key;
        let all = self.all_decorators();
        let rest = &all[all.partition_point(|decorator| decorator.of < key)..];
        let own = rest.iter().take_while(move |decorator| decorator.of == key);
        own.flat_map(|decorator| self.text(decorator.names).split_terminator(' '))
    }

    pub fn find_symbol(&self, key: SymbolKey) -> Option<SymbolId> {
        let (by_key, half) = (self.symbols_by_key(), key.half());
        let rest = &by_key[by_key.partition_point(|&[other, _]| other < half)..];
        let alike = rest.iter().take_while(|&&[other, _]| other == half);
        alike.map(|&[_, index]| SymbolId::new(index as usize)).find(|&id| self.symbol(id).key == key)
    }

    pub fn scope_key(&self, scope: Scope) -> SymbolKey {
        scope.map_or(SymbolKey::FILE, |id| self.symbol(id).key)
    }

    pub fn references(&self) -> impl Iterator<Item = Reference> + '_ {
        let mut rest = self.encoded_references();
        std::iter::from_fn(move || {
            let reference;
            (reference, rest) = postcard::take_from_bytes(rest).ok()?;
            Some(reference)
        })
    }

    #[inline]
    pub fn expr(&self, id: ExprId) -> Expr {
        self.packed_exprs()[id.0 as usize].unpack()
    }

    /// Every expression, operands first.
    pub fn exprs(&self) -> impl ExactSizeIterator<Item = Expr> {
        self.packed_exprs().iter().map(|expr| expr.unpack())
    }

    /// What an expression applies to its type arguments and values, if it has any.
    pub fn without_arguments(&self, mut id: ExprId) -> ExprId {
        while let Expr::TypeArgument(target, _) | Expr::Argument(target, _) = self.expr(id) {
            id = target;
        }
        id
    }

    /// The items of an `AnyOf`; any other expression is its own only item.
    pub fn alternatives(&self, id: ExprId) -> impl DoubleEndedIterator<Item = ExprId> + '_ {
        let (list, single) = match self.expr(id) {
            Expr::AnyOf { start, len } => (&self.listed_exprs()[start as usize..][..len as usize], None),
            _ => (&[][..], Some(id)),
        };
        list.iter().copied().chain(single)
    }

    /// As [`Self::alternatives`], through nested lists too.
    pub fn leaves(&self, id: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        let mut rest = smallvec::SmallVec::<[ExprId; 8]>::from_elem(id, 1);
        std::iter::from_fn(move || {
            loop {
                let next = rest.pop()?;
                let Expr::AnyOf { .. } = self.expr(next) else { return Some(next) };
                rest.extend(self.alternatives(next).rev());
            }
        })
    }

    pub fn binding(&self, scope: Scope, name: impl AsRef<str>) -> Option<ExprId> {
        let name = name.as_ref();
        let order =
            |binding: &Binding| binding.scope.cmp(&scope).then_with(|| self.text(binding.name).cmp(name));
        let bindings = self.bindings();
        bindings.binary_search_by(order).ok().map(|position| bindings[position].value)
    }
}
