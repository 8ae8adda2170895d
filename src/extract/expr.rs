//! Expressions, which say how to find what a piece of source means.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{SymbolId, Text};

/// The largest file has far fewer expressions, strings or symbols than these bits can count.
const OPERAND_BITS: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct ExprId(pub u32);

impl ExprId {
    pub const UNKNOWN: Self = Self(0);

    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }
}

/// A recipe for finding what a piece of source means. Operands precede their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// Something that cannot be followed. Bound to a name, it hides outer namesakes.
    Unknown,
    /// A value that is surely of no type of the project, so that its members are not the project's.
    Outside,
    /// The operand, where the code may also give something else. See [`super::Builder::join`].
    Guess(ExprId),
    /// A name that no local scope binds.
    Name(Text),
    /// A name as seen from inside classes or namespaces: a member of the first of them that has
    /// it, else a plain [`Self::Name`]. The operand is one of them, or nested `AnyOf`s of them.
    Within(ExprId, Text),
    /// A module, in the language's own spelling.
    Module(Text),
    /// A plain string, such as a package name or a manifest's entry.
    Literal(Text),
    Symbol(SymbolId),
    Member(ExprId, Text),
    /// What calling the operand gives.
    Call(ExprId),
    /// An object of the operand's type.
    Instance(ExprId),
    /// An object seen as its class's bases.
    Super(ExprId),
    /// The object that a method was called on; elsewhere, an instance of the operand.
    Receiver(ExprId),
    /// What the operand holds, so that it no longer names a variable, field or property.
    Held(ExprId),
    /// What the second operand holds, but only if the first resolves within the project.
    Provided(ExprId, ExprId),
    /// A collection of the operand.
    Many(ExprId),
    /// One item of a collection.
    Element(ExprId),
    /// An object of a type that has no node, such as a mapping or a pointer. The operand is the
    /// one [`Self::Field`] that is known of it, or nested `AnyOf`s of them.
    Record(ExprId),
    /// The operand, as a record's member of this name.
    Field(ExprId, Text),
    /// An object whose type is the operand's type parameter at this position.
    TypeParameter(ExprId, u32),
    /// A [`Self::TypeParameter`], and what it is where no argument is known for it.
    Bounded(ExprId, ExprId),
    /// The first operand, given one more type argument, which may be unknown.
    TypeArgument(ExprId, ExprId),
    /// The first operand, given one more of a call's values, which may be unknown.
    Argument(ExprId, ExprId),
    /// The first of [`super::Facts::alternatives`] that resolves within the project.
    AnyOf {
        start: u32,
        len: u32,
    },
}

impl Expr {
    pub(super) fn operand_mut(&mut self) -> Option<&mut ExprId> {
        match self {
            Self::Member(operand, _)
            | Self::Within(operand, _)
            | Self::Call(operand)
            | Self::Guess(operand)
            | Self::Instance(operand)
            | Self::Super(operand)
            | Self::Receiver(operand)
            | Self::Held(operand)
            | Self::Provided(operand, _)
            | Self::Many(operand)
            | Self::Record(operand)
            | Self::Field(operand, _)
            | Self::TypeParameter(operand, _)
            | Self::Bounded(operand, _)
            | Self::TypeArgument(operand, _)
            | Self::Argument(operand, _)
            | Self::Element(operand) => Some(operand),
            _ => None,
        }
    }

    /// Unlike the first, it may be unknown.
    pub(super) fn second_operand_mut(&mut self) -> Option<&mut ExprId> {
        match self {
            Self::Bounded(_, operand)
            | Self::Provided(_, operand)
            | Self::TypeArgument(_, operand)
            | Self::Argument(_, operand) => Some(operand),
            _ => None,
        }
    }
}

/// An [`Expr`] as facts hold it: a tag and two operands.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct PackedExpr(u64);

impl PackedExpr {
    pub fn new(expr: Expr) -> Self {
        let (tag, one, other) = match expr {
            Expr::Unknown => (0, 0, 0),
            Expr::Outside => (1, 0, 0),
            Expr::Guess(ExprId(one)) => (2, one, 0),
            Expr::Name(Text(one)) => (3, one, 0),
            Expr::Within(ExprId(one), Text(other)) => (4, one, other),
            Expr::Module(Text(one)) => (5, one, 0),
            Expr::Literal(Text(one)) => (6, one, 0),
            Expr::Symbol(id) => (7, id.index() as u32, 0),
            Expr::Member(ExprId(one), Text(other)) => (8, one, other),
            Expr::Call(ExprId(one)) => (9, one, 0),
            Expr::Instance(ExprId(one)) => (10, one, 0),
            Expr::Super(ExprId(one)) => (11, one, 0),
            Expr::Receiver(ExprId(one)) => (12, one, 0),
            Expr::Held(ExprId(one)) => (13, one, 0),
            Expr::Provided(ExprId(one), ExprId(other)) => (14, one, other),
            Expr::Many(ExprId(one)) => (15, one, 0),
            Expr::Element(ExprId(one)) => (16, one, 0),
            Expr::Record(ExprId(one)) => (17, one, 0),
            Expr::Field(ExprId(one), Text(other)) => (18, one, other),
            Expr::TypeParameter(ExprId(one), other) => (19, one, other),
            Expr::Bounded(ExprId(one), ExprId(other)) => (20, one, other),
            Expr::TypeArgument(ExprId(one), ExprId(other)) => (21, one, other),
            Expr::Argument(ExprId(one), ExprId(other)) => (22, one, other),
            Expr::AnyOf { start, len } => (23, start, len),
        };
        assert!((one | other) >> OPERAND_BITS == 0, "an operand outgrew its bits");
        Self((tag << OPERAND_BITS | u64::from(one)) << OPERAND_BITS | u64::from(other))
    }

    #[inline]
    pub fn unpack(self) -> Expr {
        let operand = |bits: u64| bits as u32 % (1 << OPERAND_BITS);
        let (one, other) = (operand(self.0 >> OPERAND_BITS), operand(self.0));
        match self.0 >> (2 * OPERAND_BITS) {
            1 => Expr::Outside,
            2 => Expr::Guess(ExprId(one)),
            3 => Expr::Name(Text(one)),
            4 => Expr::Within(ExprId(one), Text(other)),
            5 => Expr::Module(Text(one)),
            6 => Expr::Literal(Text(one)),
            7 => Expr::Symbol(SymbolId::new(one as usize)),
            8 => Expr::Member(ExprId(one), Text(other)),
            9 => Expr::Call(ExprId(one)),
            10 => Expr::Instance(ExprId(one)),
            11 => Expr::Super(ExprId(one)),
            12 => Expr::Receiver(ExprId(one)),
            13 => Expr::Held(ExprId(one)),
            14 => Expr::Provided(ExprId(one), ExprId(other)),
            15 => Expr::Many(ExprId(one)),
            16 => Expr::Element(ExprId(one)),
            17 => Expr::Record(ExprId(one)),
            18 => Expr::Field(ExprId(one), Text(other)),
            19 => Expr::TypeParameter(ExprId(one), other),
            20 => Expr::Bounded(ExprId(one), ExprId(other)),
            21 => Expr::TypeArgument(ExprId(one), ExprId(other)),
            22 => Expr::Argument(ExprId(one), ExprId(other)),
            23 => Expr::AnyOf { start: one, len: other },
            _ => Expr::Unknown,
        }
    }
}
