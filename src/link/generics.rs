//! Finds the argument for a type parameter: as it is written, or from the values of a call.
//!
//! Nothing is substituted ahead of need. `Box<Cart>` is the class with a note of where its
//! arguments are written, and its members are evaluated under that note. Only a type parameter
//! that is reached reads it, so code without generics makes no further lookups.

use std::rc::Rc;

use smallvec::SmallVec;

use super::{Def, Resolver, Value};
use crate::extract::{BindingKey, Expr, ExprId, Slot};
use crate::model::{FileId, NodeType};

/// How many applications may lie inside one another, which ends a type that grows forever.
const MAX_NESTING: u32 = 64;
/// How many applications linking one file may make, besides those that the file itself has.
const MAX_NESTED_APPLICATIONS: usize = 100_000;
/// How deep a type parameter is looked for inside a parameter's type.
const MAX_TYPE_DEPTH: u32 = 5;
/// How many of a class's type arguments may hold the parameter that is inferred.
const MAX_TYPE_ARGUMENTS: u32 = 6;

/// The type arguments that are in force: a chain of [`Application`]s, innermost first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments(Option<u32>);

impl Arguments {
    pub(super) const NONE: Self = Self(None);
}

/// One generic definition with the arguments that some place gives it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Application {
    generic: Value,
    given: Given,
    /// The arguments of the definitions around it, such as a method's class.
    outer: Arguments,
    nesting: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Given {
    /// The expression that has them, and the type arguments in force where it stands.
    Written(FileId, ExprId, Arguments),
    /// The parameter at this position is [`Value::Wanted`], and the others have no argument.
    Wanted(u32),
}

/// The parts of an expression that applies something to arguments.
struct Written {
    target: ExprId,
    types: SmallVec<[ExprId; 4]>,
    values: SmallVec<[ExprId; 4]>,
}

impl Resolver<'_> {
    /// Evaluates an [`Expr::TypeArgument`] or [`Expr::Argument`].
    pub(super) fn application(&mut self, file: FileId, expr: ExprId) -> Option<Value> {
        let mut target = self.evaluate(file, self.source(file).facts.without_arguments(expr))?;
        if self.is_ordinary(&target) {
            target = self.held(target)?;
        }
        if self.is_ordinary(&target) {
            return Some(target);
        }
        let (generic, outer) = match target {
            Value::Applied(generic, outer) => (Rc::unwrap_or_clone(generic), outer),
            Value::Symbol(_) | Value::Instance(_) | Value::Space(..) | Value::Record(..) => {
                (target, self.arguments)
            }
            _ => return Some(target),
        };
        self.reads_arguments = true;
        let arguments = self.apply(generic.clone(), Given::Written(file, expr, self.arguments), outer);
        Some(self.with_arguments(generic, arguments))
    }

    /// Whether it is a definition that has no type parameters of its own.
    fn is_ordinary(&self, value: &Value) -> bool {
        value.definition().is_some_and(|def| !self.symbol(def).is_generic)
    }

    /// Evaluates an [`Expr::TypeParameter`].
    pub(super) fn type_parameter(&mut self, file: FileId, owner: ExprId, position: u32) -> Option<Value> {
        self.reads_arguments = true;
        if self.arguments == Arguments::NONE {
            return None;
        }
        let owner = self.under(Arguments::NONE, |resolver| resolver.evaluate(file, owner))?;
        self.type_argument(self.arguments, &owner.plain(), position)
    }

    /// Runs `answer` on a value without its type arguments and with them in force.
    pub(super) fn inside(
        &mut self,
        value: Value,
        answer: impl FnOnce(&mut Self, Value) -> Option<Value>,
    ) -> Option<Value> {
        match value {
            Value::Applied(value, arguments) => {
                self.value_under(arguments, |resolver| answer(resolver, Rc::unwrap_or_clone(value)))
            }
            value => answer(self, value),
        }
    }

    /// As [`Self::under`], for a value that keeps those arguments.
    pub(super) fn value_under(
        &mut self,
        arguments: Arguments,
        answer: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        let value = self.under(arguments, answer)?;
        Some(self.with_arguments(value, arguments))
    }

    /// Runs `answer` with other type arguments in force.
    pub(super) fn under<T>(&mut self, arguments: Arguments, answer: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.arguments, arguments), self.reads_arguments);
        let answer = answer(self);
        (self.arguments, self.reads_arguments) = outer;
        answer
    }

    /// The type arguments that `class` passes up to `ancestor`, if it writes any on the way.
    pub(super) fn inherited_arguments(&mut self, class: Def, ancestor: Def) -> Option<Arguments> {
        let (mut class, mut inherited) = (class, None);
        for _ in 0..MAX_NESTING {
            if class == ancestor || !self.symbol(ancestor).is_generic {
                break;
            }
            let base = match inherited {
                Some(arguments) => self.under(arguments, |resolver| resolver.base_toward(class, ancestor)),
                None => self.base_toward(class, ancestor),
            };
            let Some((base, arguments)) = base else { break };
            (class, inherited) = (base, arguments.or(inherited));
        }
        inherited
    }

    fn base_toward(&mut self, class: Def, ancestor: Def) -> Option<(Def, Option<Arguments>)> {
        let facts = &self.source(class.file).facts;
        for slot in [Slot::Bases, Slot::Interfaces] {
            let Some(list) = self.binding(class.file, Some(class.symbol), slot) else { continue };
            for base in facts.alternatives(list) {
                let Some(base) = self.value(class.file, base) else { continue };
                if let Some(def) = base.definition().filter(|&def| def != class)
                    && self.ancestry(def).contains(&ancestor)
                {
                    return Some((def, arguments_of(&base)));
                }
            }
        }
        None
    }

    fn with_arguments(&self, value: Value, mut arguments: Arguments) -> Value {
        match value {
            // An object outlives the call that gave it, so a long chain of calls stays shallow.
            Value::Instance(_) => {
                while let Some(innermost) = self.innermost(arguments)
                    && let Value::Symbol(def) = innermost.generic
                    && self.symbol(def).node_type == NodeType::Function
                {
                    arguments = innermost.outer;
                }
            }
            // Nothing in such a class can depend on them.
            Value::Symbol(def) if self.is_plain_class(def) => return value,
            Value::Symbol(_) | Value::Super(_) | Value::Space(..) | Value::Record(..) | Value::Many(_) => {}
            _ => return value,
        }
        if arguments == Arguments::NONE { value } else { Value::Applied(Rc::new(value), arguments) }
    }

    fn is_plain_class(&self, def: Def) -> bool {
        let symbol = self.symbol(def);
        symbol.node_type == NodeType::Class && !symbol.is_generic && symbol.parent.is_none()
    }

    fn innermost(&self, Arguments(index): Arguments) -> Option<&Application> {
        self.applications.get_index(index? as usize)
    }

    /// Past the limits it gives no arguments, so that type parameters fall back on their bounds.
    fn apply(&mut self, generic: Value, given: Given, outer: Arguments) -> Arguments {
        let nesting_of = |arguments| self.innermost(arguments).map_or(0, |innermost| innermost.nesting);
        let around = if let Given::Written(_, _, around) = given { around } else { Arguments::NONE };
        let nesting = 1 + nesting_of(outer).max(nesting_of(around));
        let limit = MAX_NESTED_APPLICATIONS + self.source(self.linking()).facts.exprs().len();
        if nesting > MAX_NESTING || self.applications.len() >= limit || self.is_recursive(&generic, around) {
            return Arguments::NONE;
        }
        let (index, _) = self.applications.insert_full(Application { generic, given, outer, nesting });
        Arguments(Some(index as u32))
    }

    /// Whether `generic` is a function whose own result is being worked out under `around`.
    fn is_recursive(&self, generic: &Value, mut around: Arguments) -> bool {
        if !matches!(*generic, Value::Symbol(def) if self.symbol(def).node_type == NodeType::Function) {
            return false;
        }
        while let Some(Application { generic: caller, given: Given::Written(_, _, next), .. }) =
            self.innermost(around)
        {
            if caller == generic {
                return true;
            }
            around = *next;
        }
        false
    }

    /// The argument that the nearest application of `owner` has for its parameter at `position`.
    fn type_argument(&mut self, mut arguments: Arguments, owner: &Value, position: u32) -> Option<Value> {
        let application = loop {
            let application = self.innermost(arguments)?.clone();
            let applied = &application.generic;
            if applied == owner || applied.definition().is_some_and(|def| owner.definition() == Some(def)) {
                break application;
            }
            arguments = application.outer;
        };
        let (file, expr, around) = match application.given {
            Given::Wanted(wanted) => return (wanted == position).then_some(Value::Wanted),
            Given::Written(file, expr, around) => (file, expr, around),
        };
        let written = self.written(file, expr);
        match written.types.get(position as usize).filter(|argument| argument.is_known()) {
            Some(&argument) => self.value_under(around, |resolver| resolver.value(file, argument)),
            None => {
                let pattern = self.apply(owner.clone(), Given::Wanted(position), application.outer);
                self.infer(owner, pattern, (file, &written, around))
            }
        }
    }

    fn written(&self, file: FileId, mut target: ExprId) -> Written {
        let (mut types, mut values) = (SmallVec::new(), SmallVec::new());
        loop {
            target = match self.source(file).facts.expr(target) {
                Expr::TypeArgument(rest, argument) => {
                    types.insert(0, argument);
                    rest
                }
                Expr::Argument(rest, argument) => {
                    values.insert(0, argument);
                    rest
                }
                _ => return Written { target, types, values },
            };
        }
    }

    /// Matches the declared types of `callee`'s parameters, under `pattern`, with a call's values.
    fn infer(
        &mut self,
        callee: &Value,
        pattern: Arguments,
        (file, written, around): (FileId, &Written, Arguments),
    ) -> Option<Value> {
        let facts = &self.source(file).facts;
        let receiver = match facts.leaves(written.target).next().map(|target| facts.expr(target)) {
            Some(Expr::Member(object, _)) => object,
            _ => ExprId::UNKNOWN,
        };
        let values = written.values.iter().enumerate();
        let values = values.map(|(position, &value)| (BindingKey::Parameter(position).spelling(), value));
        let mut inferred: Option<Value> = None;
        for (key, value) in
            std::iter::once((Slot::ReceiverType.spelling().to_owned(), receiver)).chain(values)
        {
            if !value.is_known() {
                continue;
            }
            let (found, is_guess) = self.noting_guesses(|resolver| {
                let declared =
                    resolver.value_under(pattern, |resolver| resolver.held_member(callee, &key))?;
                if !resolver.may_have_wanted(&declared, MAX_TYPE_DEPTH) {
                    return None;
                }
                let actual = resolver.value_under(around, |resolver| resolver.value(file, value))?;
                resolver.under(Arguments::NONE, |resolver| resolver.unify(declared, actual, MAX_TYPE_DEPTH))
            });
            let Some(found) = found else { continue };
            // Arguments of different classes have some common type, which may be neither.
            self.is_guess |=
                is_guess || inferred.as_ref().is_some_and(|first| first.definition() != found.definition());
            inferred.get_or_insert(found);
        }
        inferred
    }

    /// Whether a declared type has [`Value::Wanted`] in it. Asking first spares evaluating the
    /// values of the other parameters, which may themselves wait for this answer.
    fn may_have_wanted(&mut self, declared: &Value, depth: u32) -> bool {
        if *declared == Value::Wanted {
            return true;
        }
        let Some(depth) = depth.checked_sub(1) else { return false };
        self.steps_into(declared).into_iter().any(|step| {
            self.take_step(declared, &step).is_some_and(|part| self.may_have_wanted(&part, depth))
        })
    }

    /// The part of `actual` that stands where `declared` has [`Value::Wanted`].
    fn unify(&mut self, declared: Value, actual: Value, depth: u32) -> Option<Value> {
        if declared == Value::Wanted {
            return Some(actual);
        }
        let depth = depth.checked_sub(1)?;
        self.steps_into(&declared).into_iter().find_map(|step| {
            let declared =
                self.take_step(&declared, &step).filter(|part| self.may_have_wanted(part, depth))?;
            let actual = self.take_step(&actual, &step)?;
            self.unify(declared, actual, depth)
        })
    }

    fn steps_into(&mut self, declared: &Value) -> Vec<Step> {
        let slot = |slot: Slot| Step::Member(slot.spelling().to_owned());
        match declared.clone().plain() {
            Value::Many(_) => vec![slot(Slot::Element)],
            // Where a type and an object of it have the same members, the class stands for both.
            Value::Instance(class) | Value::Symbol(class)
                if arguments_of(declared).is_some() && self.symbol(class).node_type != NodeType::Function =>
            {
                (0..MAX_TYPE_ARGUMENTS).map(|position| Step::TypeArgument(class, position)).collect()
            }
            Value::Record(file, fields) => {
                let facts = &self.source(file).facts;
                let step = |field| match facts.expr(field) {
                    Expr::Field(_, name) if facts.text(name) == Slot::Result => Some(Step::Result),
                    Expr::Field(_, name) => Some(Step::Member(facts.text(name).to_owned())),
                    _ => None,
                };
                facts.leaves(fields).filter_map(step).collect()
            }
            // The members of a namespace cannot be listed, so these stand for them.
            Value::Space(..) => vec![Step::Result, slot(Slot::Content), slot(Slot::Element)],
            _ => Vec::new(),
        }
    }

    fn take_step(&mut self, value: &Value, step: &Step) -> Option<Value> {
        match step {
            Step::Member(name) => self.held_member(value, name),
            Step::Result => self.result_of(value.clone()),
            &Step::TypeArgument(class, position) => {
                let own = arguments_of(value).unwrap_or_default();
                let object = value.definition()?;
                let inherited = self.under(own, |resolver| resolver.inherited_arguments(object, class));
                self.type_argument(inherited.unwrap_or(own), &Value::Symbol(class), position)
            }
        }
    }
}

/// A way from a type to one inside it.
enum Step {
    Member(String),
    Result,
    TypeArgument(Def, u32),
}

fn arguments_of(value: &Value) -> Option<Arguments> {
    match value {
        Value::Applied(_, arguments) => Some(*arguments),
        _ => None,
    }
}
