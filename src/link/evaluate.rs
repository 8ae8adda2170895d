//! Works out what an expression names and holds.

use std::rc::Rc;

use super::{Def, Key, Resolver, Value};
use crate::extract::{BindingKey, Expr, ExprId, Slot};
use crate::model::{FileId, NodeType};

/// How many types of a union are asked for a member.
const MAX_VARIANTS: usize = 256;

impl Resolver<'_> {
    /// What an expression holds: as [`Self::evaluate`], but on through variables and properties.
    pub fn value(&mut self, file: FileId, expr: ExprId) -> Option<Value> {
        let named = self.evaluate(file, expr)?;
        self.held(named)
    }

    /// What a constant, variable, field, property or alias holds. Anything else stands for itself.
    pub fn held(&mut self, named: Value) -> Option<Value> {
        let Some((def, slot)) = self.holder(&named) else { return Some(named) };
        self.inside(named, |resolver, _| {
            resolver.once(
                |resolver| &mut resolver.holdings,
                def,
                |resolver| {
                    let bound = resolver.binding(def.file, Some(def.symbol), slot)?;
                    resolver.value(def.file, bound)
                },
            )
        })
    }

    /// The symbol that `named` is and the slot with its value, if it stands for something else.
    fn holder(&self, named: &Value) -> Option<(Def, Slot)> {
        match *named {
            Value::Symbol(def) if self.symbol(def).is_variable() || self.symbol(def).is_alias => {
                Some((def, Slot::Value))
            }
            Value::Symbol(def) if self.symbol(def).is_property => Some((def, Slot::Result)),
            Value::Applied(ref named, _) => self.holder(named),
            _ => None,
        }
    }

    /// What an expression names. A constant, variable, field, property or alias is its own symbol.
    pub fn evaluate(&mut self, file: FileId, expr: ExprId) -> Option<Value> {
        match self.source(file).facts.expr(expr) {
            Expr::Unknown => None,
            Expr::Outside => Some(Value::Outside),
            Expr::Symbol(symbol) => Some(Value::Symbol(Def { file, symbol })),
            _ => self.once(
                |resolver| &mut resolver.values,
                (file, expr),
                |resolver| match resolver.compute(file, expr) {
                    Some(value) if !value.is_outside() => Some(value),
                    open => resolver.source(file).conventions.evaluate(resolver, file, expr).or(open),
                },
            ),
        }
    }

    fn compute(&mut self, file: FileId, expr: ExprId) -> Option<Value> {
        let source = self.source(file);
        let facts = &source.facts;
        match facts.expr(expr) {
            Expr::Unknown | Expr::Outside | Expr::Symbol(_) => None,
            Expr::Guess(likeliest) => {
                self.is_guess = true;
                self.evaluate(file, likeliest)
            }
            Expr::Name(name) => source.rules.name(self, file, facts.text(name)),
            Expr::Within(scopes, name) => self.within(file, scopes, facts.text(name)),
            Expr::Module(specifier) => self.module(file, facts.text(specifier)),
            Expr::Literal(text) => Some(Value::Literal(facts.text(text).into())),
            Expr::Member(object, name) => {
                let object = self.value(file, object)?;
                self.member(&object, facts.text(name))
            }
            Expr::Call(callee) => self.call(file, callee),
            Expr::Instance(class) | Expr::Receiver(class) => {
                let named = self.evaluate(file, class)?;
                let is_alias = named.definition().is_some_and(|def| self.symbol(def).is_alias);
                let class = self.held(named)?;
                // An alias may stand for an object already, as one of a type parameter does.
                self.instance(class.clone()).or(is_alias.then_some(class))
            }
            Expr::Super(object) => {
                let object = self.value(file, object)?;
                self.inside(object, |_, object| match object {
                    Value::Symbol(class) | Value::Instance(class) => Some(Value::Super(class)),
                    _ => None,
                })
            }
            Expr::Held(named) => self.value(file, named),
            Expr::Provided(condition, value) => {
                self.evaluate(file, condition).filter(|condition| !condition.is_outside())?;
                self.value(file, value)
            }
            Expr::Many(item) => Some(Value::Many(Rc::new(self.value(file, item)?))),
            Expr::Element(collection) => {
                let collection = self.value(file, collection)?;
                self.inside(collection, |resolver, collection| match collection {
                    Value::Many(item) => Some(Rc::unwrap_or_clone(item)),
                    object @ (Value::Record(..) | Value::Instance(_) | Value::Generated(..)) => {
                        resolver.member(&object, Slot::Element)
                    }
                    _ => None,
                })
            }
            // A record with no known field must not hide the alternatives to it.
            Expr::Record(fields) => {
                let is_known = |resolver: &mut Self| {
                    facts.leaves(fields).any(|field| resolver.evaluate(file, field).is_some())
                };
                self.noting_guesses(is_known).0.then_some(Value::Record(file, fields))
            }
            Expr::Field(value, _) => self.evaluate(file, value),
            Expr::AnyOf { .. } => self.first_of(file, expr),
            Expr::TypeParameter(owner, position) => self.type_parameter(file, owner, position),
            Expr::Bounded(parameter, bound) => match self.evaluate(file, parameter) {
                // Where the argument is a library's type, the project can only use what the bound has.
                Some(Value::Outside) => self.value(file, bound).or(Some(Value::Outside)),
                // An unknown argument may be the project's type, though the bound is a library's.
                argument => argument.or_else(|| self.value(file, bound).filter(|bound| !bound.is_outside())),
            },
            Expr::TypeArgument(..) | Expr::Argument(..) => self.application(file, expr),
        }
    }

    /// The first alternative that holds something of the project. Failing that, the first variable,
    /// and then what is outside, which is only a guess if an earlier alternative is unknown.
    fn first_of(&mut self, file: FileId, list: ExprId) -> Option<Value> {
        let (mut variable, mut outside, mut follows_unknown) = (None, None, false);
        for option in self.source(file).facts.alternatives(list) {
            match self.evaluate(file, option) {
                None => follows_unknown |= outside.is_none(),
                Some(named) if named.is_outside() => outside = outside.or(Some(named)),
                Some(named) if self.held(named.clone()).is_some_and(|held| !held.is_outside()) => {
                    return Some(named);
                }
                Some(named) => variable = variable.or(Some(named)),
            }
        }
        self.is_guess |= follows_unknown && (variable.is_some() || outside.is_some());
        variable.or(outside)
    }

    /// What the member `name` of `object` names, as [`Self::evaluate`] would give it.
    pub fn member(&mut self, object: &Value, name: impl AsRef<str>) -> Option<Value> {
        let name = name.as_ref();
        self.inside(object.clone(), |resolver, object| {
            resolver.once(
                |resolver| &mut resolver.members,
                (object.clone(), Key::of(&[name])),
                |resolver| resolver.find_member(&object, name),
            )
        })
    }

    /// What the member `name` of `object` holds.
    pub fn held_member(&mut self, object: &Value, name: impl AsRef<str>) -> Option<Value> {
        let member = self.member(object, name)?;
        self.held(member)
    }

    fn find_member(&mut self, object: &Value, name: &str) -> Option<Value> {
        match object {
            Value::Module(file) => self.source(*file).rules.module_member(self, *file, name),
            Value::Space(origin, space) => {
                self.source(*origin).rules.space_member(self, *origin, space, name)
            }
            Value::Symbol(def) if self.symbol(*def).is_variable() || self.symbol(*def).is_alias => {
                let held = self.held(object.clone())?;
                self.member(&held, name)
            }
            Value::Library => Some(Value::Outside),
            Value::Generated(kind, def) => (kind.member)(self, *def, name),
            Value::Symbol(class) | Value::Instance(class) | Value::Super(class) => {
                self.inherited_member(*class, usize::from(matches!(object, Value::Super(_))), name)
            }
            Value::Record(file, fields) => self.field(*file, *fields, name),
            Value::Many(item)
                if name == Slot::Element || name == Slot::Each || name.parse::<u8>().is_ok() =>
            {
                Some(Value::clone(item))
            }
            Value::Literal(_) | Value::Many(_) | Value::Outside | Value::Applied(..) | Value::Wanted => None,
        }
    }

    /// The member `name` of the nearest class that has one, after the first `skipped` of the ancestry.
    fn inherited_member(&mut self, class: Def, skipped: usize, name: &str) -> Option<Value> {
        // Every language keeps the types of parameters in the same way.
        let is_parameter = name == Slot::ReceiverType || BindingKey::is_parameter(name);
        let own_member = |resolver: &mut Self, owner: Def| {
            if is_parameter && let Some(declared) = resolver.binding(owner.file, Some(owner.symbol), name) {
                return Some(resolver.evaluate(owner.file, declared));
            }
            resolver.source(owner.file).rules.own_member(resolver, owner, name)
        };
        for &owner in self.ancestry(class).iter().skip(skipped) {
            let Some(member) = own_member(self, owner) else { continue };
            return match self.inherited_arguments(class, owner) {
                Some(arguments) => self.value_under(arguments, |resolver| own_member(resolver, owner)?),
                None => member,
            };
        }
        self.source(class.file).rules.fallback_member(self, class, name)
    }

    fn field(&mut self, file: FileId, fields: ExprId, name: &str) -> Option<Value> {
        let facts = &self.source(file).facts;
        let named = |name| {
            let fields = facts.leaves(fields);
            fields.filter(
                move |&field| matches!(facts.expr(field), Expr::Field(_, own) if facts.text(own) == name),
            )
        };
        if let Some(field) = named(BindingKey::split_overload(name).0).next() {
            return self.evaluate(file, field);
        }
        let lent = named(Slot::Wildcards.spelling()).find_map(|lender| {
            let lender = self.value(file, lender)?;
            self.member(&lender, name)
        });
        lent.or_else(|| self.member_of_union(file, named(Slot::Variant.spelling()), name))
    }

    fn member_of_union(
        &mut self,
        file: FileId,
        mut variants: impl Iterator<Item = ExprId>,
        name: &str,
    ) -> Option<Value> {
        let mut first: Option<Value> = None;
        for variant in variants.by_ref().take(MAX_VARIANTS) {
            let Some(variant) = self.value(file, variant) else {
                self.is_guess = true;
                continue;
            };
            let Some(member) = self.member(&variant, name) else { continue };
            match first.as_ref().filter(|first| !first.is_outside()) {
                Some(first) => self.is_guess |= first.clone().plain() != member.plain(),
                None => first = Some(member),
            }
        }
        self.is_guess |= variants.next().is_some();
        first
    }

    fn within(&mut self, file: FileId, scopes: ExprId, name: &str) -> Option<Value> {
        let source = self.source(file);
        let found = source.facts.leaves(scopes).find_map(|scope| {
            let scope = self.value(file, scope)?;
            self.member(&scope, name)
        });
        found.or_else(|| source.rules.name(self, file, name))
    }

    fn instance(&mut self, class: Value) -> Option<Value> {
        self.inside(class, |resolver, class| match class {
            Value::Symbol(def) if resolver.symbol(def).node_type != NodeType::Function => {
                Some(Value::Instance(def))
            }
            Value::Space(..) | Value::Record(..) | Value::Outside | Value::Wanted => Some(class),
            // A list of a type parameter holds objects already.
            Value::Many(item) => {
                Some(Value::Many(resolver.instance(Value::clone(&item)).map_or(item, Rc::new)))
            }
            _ => None,
        })
    }

    /// What calling a function, a class or a callable object gives.
    pub fn result_of(&mut self, callee: Value) -> Option<Value> {
        self.inside(callee, |resolver, callee| match callee {
            Value::Symbol(def) if resolver.symbol(def).node_type == NodeType::Class => {
                Some(Value::Instance(def))
            }
            Value::Symbol(def) => {
                let result = resolver.binding(def.file, Some(def.symbol), Slot::Result)?;
                resolver.value(def.file, result)
            }
            other => resolver.member(&other, Slot::Result).or_else(|| {
                let method = resolver.call_operator(&other)?;
                resolver.result_of(method)
            }),
        })
    }

    /// The method that runs when `object` is called.
    pub(super) fn call_operator(&mut self, object: &Value) -> Option<Value> {
        let is_object = matches!(object.clone().plain(), Value::Instance(_));
        is_object.then(|| self.member(object, Slot::CallOperator))?
    }

    /// As [`Self::result_of`], where the result may also depend on the object that has the method.
    fn call(&mut self, file: FileId, written: ExprId) -> Option<Value> {
        let facts = &self.source(file).facts;
        let named = facts.without_arguments(written);
        // A field may have an accessor of its own name, as a record's component does.
        if let Some(field) = self.evaluate(file, named)
            && let Some((def, Slot::Value)) = self.holder(&field)
            && let Some(result) = self.binding(def.file, Some(def.symbol), Slot::Result)
        {
            return self.inside(field, |resolver, _| resolver.value(def.file, result));
        }
        let callee = self.value(file, written)?;
        let Value::Symbol(def) = callee.clone().plain() else { return self.result_of(callee) };
        if self.symbol(def).node_type == NodeType::Class {
            return self.result_of(callee);
        }
        let mut result = self.binding(def.file, Some(def.symbol), Slot::Result)?;
        // Overloads with different results leave it to the count of arguments, or to the object.
        if !result.is_known()
            && let last @ (Expr::Member(object, name) | Expr::Within(object, name)) =
                facts.expr(facts.leaves(named).next()?)
        {
            let (name, count) = BindingKey::split_overload(facts.text(name));
            let key = count.map(|count| BindingKey::Overload(Slot::Result.spelling(), count).spelling());
            match key.and_then(|key| self.binding(def.file, Some(def.symbol), key)) {
                Some(exact) => result = exact,
                None if matches!(last, Expr::Within(..)) => return None,
                None => {
                    let object = self.value(file, object)?;
                    return self.member(&object, BindingKey::ResultOf(name).spelling());
                }
            }
        }
        let returned = match self.source(def.file).facts.expr(result) {
            Expr::Guess(likeliest) => {
                self.is_guess = true;
                self.source(def.file).facts.expr(likeliest)
            }
            returned => returned,
        };
        if let Expr::Receiver(_) = returned
            && let Expr::Member(object, _) = facts.expr(named)
            && let Some(object) = self.value(file, object)
            && let Some(class) = object.definition()
        {
            return self.inside(object, |_, _| Some(Value::Instance(class)));
        }
        self.inside(callee, |resolver, _| resolver.value(def.file, result))
    }
}
