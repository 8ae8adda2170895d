//! How a walker records the names that code uses, and the constants, variables and fields.
//!
//! Each name that is not a local variable gets one [`Use`]. The linker then finds it resolved,
//! outside the project or undecided, so a use is recorded even when its meaning is unknown.

use std::borrow::Cow;

use bytemuck::{CheckedBitPattern, NoUninit};
use serde::{Deserialize, Serialize};

use super::{Builder, Expr, ExprId, Reference, Scope, Slot, SymbolId};
use crate::model::EdgeType;

/// How a use spells its name, which limits what it can mean if it stays undecided.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, NoUninit, CheckedBitPattern, Serialize, Deserialize,
)]
#[repr(u8)]
pub enum Spelling {
    /// `thing.name`.
    Member,
    /// A bare name.
    Name,
    /// A string that stands for a name, as in `getattr(thing, "name")`.
    String,
}

/// One occurrence of a name in code.
pub struct Use<'s> {
    /// The definition that it stands in.
    pub from: Scope,
    /// What the code does with it. The linker adjusts this to what the name turns out to be: a
    /// function that is read is referred to, and a property that is read is called.
    pub edge_type: EdgeType,
    /// As a definition would have it, without the marks of a [`super::BindingKey`].
    pub name: Cow<'s, str>,
    pub spelling: Spelling,
    /// Where the name starts.
    pub offset: usize,
}

impl<'s> Use<'s> {
    pub fn name(from: Scope, edge_type: EdgeType, name: impl Into<Cow<'s, str>>, offset: usize) -> Self {
        Self { from, edge_type, name: name.into(), spelling: Spelling::Name, offset }
    }

    pub fn member(from: Scope, edge_type: EdgeType, name: impl Into<Cow<'s, str>>, offset: usize) -> Self {
        Self { spelling: Spelling::Member, ..Self::name(from, edge_type, name, offset) }
    }

    pub fn string(from: Scope, edge_type: EdgeType, name: impl Into<Cow<'s, str>>, offset: usize) -> Self {
        Self { spelling: Spelling::String, ..Self::name(from, edge_type, name, offset) }
    }
}

impl<'s> Builder<'s> {
    /// Records a use whose name means `target`, which may be unknown.
    pub fn add_use(&mut self, usage: Use<'s>, target: ExprId) {
        let Use { from, edge_type, name, spelling, offset } = usage;
        if !name.is_empty() && self.expr(target) != Expr::Outside {
            let name = Some((self.intern(name), spelling));
            let (line, offset) = (self.line_of(offset), offset as u32);
            self.references.push(Reference { from, edge_type, target, line, name, offset });
        }
    }

    /// Records a use of a member of `object`, which may be unknown, and gives that member.
    pub fn use_member(&mut self, usage: Use<'s>, object: ExprId) -> ExprId {
        if self.expr(object) == Expr::Outside {
            return ExprId::UNKNOWN;
        }
        let member = self.member(object, usage.name.clone());
        self.add_use(usage, member);
        member
    }

    /// Records an edge to what `target` stands for, where no name on this line says so: an import
    /// of a file, or a call of a local variable. Nothing is kept if it does not resolve.
    pub fn refer(&mut self, from: Scope, edge_type: EdgeType, target: ExprId, offset: usize) {
        if target.is_known() {
            let (line, offset) = (self.line_of(offset), offset as u32);
            self.references.push(Reference { from, edge_type, target, line, name: None, offset });
        }
    }

    /// A value that is surely of no type of the project, such as a string.
    pub fn outside(&mut self) -> ExprId {
        self.add(Expr::Outside)
    }

    /// A value that is any one of `options` at run time, as after branches or in a union type.
    ///
    /// Unlike [`Self::any_of`], it remembers that the others exist, even unknown ones. So a use
    /// of its members is undecided as well as an edge. Leave out null, which has no members.
    pub fn join(&mut self, options: impl IntoIterator<Item = ExprId>) -> ExprId {
        let options: smallvec::SmallVec<[_; 4]> = options.into_iter().collect();
        match options[..] {
            [] => ExprId::UNKNOWN,
            [first, ref rest @ ..] if rest.iter().all(|&other| other == first) => first,
            _ => {
                let likeliest = self.any_of(options);
                self.guess(likeliest)
            }
        }
    }

    /// A value that may be `likeliest`, or something else.
    pub fn guess(&mut self, likeliest: ExprId) -> ExprId {
        match self.expr(likeliest) {
            Expr::Guess(_) => likeliest,
            Expr::Outside => ExprId::UNKNOWN,
            _ => self.add(Expr::Guess(likeliest)),
        }
    }

    /// What `named` holds. Keep this in a record, so that using its member is no use of a variable.
    pub fn held(&mut self, named: ExprId) -> ExprId {
        match self.expr(named) {
            Expr::Outside | Expr::Held(_) | Expr::Instance(_) | Expr::Many(_) | Expr::Record(_) => named,
            _ => self.add(Expr::Held(named)),
        }
    }

    /// `value`, but only if `condition` turns out to be something of the project.
    pub fn provided(&mut self, condition: ExprId, value: ExprId) -> ExprId {
        if value.is_known() { self.add(Expr::Provided(condition, value)) } else { value }
    }

    /// The constant, variable or field of this file that `expr` is.
    pub fn variable_in(&self, expr: ExprId) -> Option<SymbolId> {
        match self.expr(expr) {
            Expr::Symbol(id) if self.symbol(id).is_variable() => Some(id),
            _ => None,
        }
    }

    /// Says what a constant, variable or field holds, which evaluation goes on through.
    pub fn set_value(&mut self, variable: SymbolId, value: ExprId) {
        if value.is_known() || self.value_of(variable).is_known() {
            self.bind(Some(variable), Slot::Value, value);
        }
    }

    pub fn set_abstract(&mut self, symbol: SymbolId) {
        let mark = self.outside();
        self.bind(Some(symbol), Slot::Abstract, mark);
    }

    pub fn value_of(&self, variable: SymbolId) -> ExprId {
        self.bound(Some(variable), Slot::Value).unwrap_or(ExprId::UNKNOWN)
    }
}
