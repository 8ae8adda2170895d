//! pytest's fixtures.

use crate::extract::{Builder, Expr, ExprId, Scope, Slot, SymbolId, Term};
use crate::frameworks::provided;
use crate::frameworks::read::Reader;
use crate::frameworks::table::{Framework, Rule};
use crate::link::{Resolver, Value};
use crate::model::{EdgeType, FileId, path};

const FIXTURE: &str = "fixture:";
/// Starts the name that a fixture takes when it overrides that one.
const OUTER: &str = "outer-";

pub static PYTEST: Framework = Framework {
    name: "pytest",
    packages: "pytest*",
    imports: &["import pytest", "from pytest"],
    calls: &[("fixture", Rule::Call(define)), ("usefixtures getfixturevalue", Rule::Call(use_by_name))],
    names: &[(FIXTURE, find), (OUTER, find)],
    parameter: Some(argument),
    ..Framework::NONE
};

fn define<'t>(reader: &mut Reader<'t, '_, '_>, decorator: Term<'t>) -> bool {
    let Some(definition) = decorator.decorated() else { return false };
    let Some(function) = reader.symbol(definition) else { return false };
    let name = [FIXTURE, decorator.option("name").unwrap_or(definition.name())].concat();
    let (class, out) = (reader.out.symbol(function).parent, &mut *reader.out);
    let fixture = out.add(Expr::Symbol(function));
    let result = out.add(Expr::Call(fixture));
    let yields = definition.text().lines().any(|line| line.trim_start().starts_with("yield"));
    let value = if yields { out.add(Expr::Element(result)) } else { result };
    out.bind(Some(function), Slot::Content, value);
    out.bind(class, provided::binding(&name), fixture);
    if decorator.argument("autouse").is_some_and(|option| option.text() == "True") {
        out.refer(class, EdgeType::Calls, fixture, decorator.span().start);
    }
    true
}

fn use_by_name<'t>(reader: &mut Reader<'t, '_, '_>, call: Term<'t>) -> bool {
    let user = call.decorated().map_or_else(|| reader.owner(call.span().start), |test| reader.symbol(test));
    for name in call.positional().filter_map(Term::literal) {
        request(reader.out, user, &[FIXTURE, name].concat(), call.span().start);
    }
    true
}

/// Records that `user` has a fixture run, and gives that fixture.
fn request(out: &mut Builder, user: Scope, name: &str, offset: usize) -> ExprId {
    let class = user
        .and_then(|user| out.symbol(user).parent)
        .map_or(ExprId::UNKNOWN, |class| out.add(Expr::Symbol(class)));
    let (in_class, outside_class) = (out.member(class, provided::binding(name)), out.name(name.to_owned()));
    let fixture = out.either(in_class, outside_class);
    out.refer(user, EdgeType::Calls, fixture, offset);
    fixture
}

fn argument(out: &mut Builder, function: SymbolId, name: &str, offset: usize) -> ExprId {
    let symbol = out.symbol(function);
    let own_name = out.text(symbol.name);
    let decorators = &out.source()[out.span_of_lines([symbol.lines[0], symbol.name_line - 1])];
    if matches!(name, "self" | "cls" | "request")
        || !(own_name.starts_with("test") || decorators.contains("fixture"))
    {
        return ExprId::UNKNOWN;
    }
    let mut given = decorators.split("parametrize(").skip(1).flat_map(parameter_names);
    if !decorators.contains("indirect") && given.any(|other| other == name) {
        return ExprId::UNKNOWN;
    }
    let name = [if own_name == name { OUTER } else { "" }, FIXTURE, name].concat();
    let fixture = request(out, Some(function), &name, offset);
    out.member(fixture, Slot::Content)
}

/// The names in the first of `parametrize`'s arguments, which is one string or a list of them.
fn parameter_names(arguments: &str) -> impl Iterator<Item = &str> {
    let before_quote = arguments.split(['"', '\'']).next().unwrap_or_default();
    let (list, strings) = match before_quote.contains(['[', '(']) {
        true => (arguments.split([']', ')']).next().unwrap_or_default(), usize::MAX),
        false => (arguments, 1),
    };
    list.split(['"', '\'']).skip(1).step_by(2).take(strings).flat_map(|names| names.split(',')).map(str::trim)
}

/// A file sees its own fixtures, those of each `conftest.py` above it, and those of plugins.
fn find(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    let (skips_own, name) = name.strip_prefix(OUTER).map_or((false, name), |name| (true, name));
    let own_path = &resolver.source(file).path;
    let ranked = provided::providers(resolver, file, name).into_iter().filter_map(|provider| {
        let other = &resolver.source(provider).path;
        let rank = match path::file_name(other) {
            _ if provider == file => (!skips_own).then_some(0),
            "conftest.py" => path::is_within(own_path, path::parent(other)).then_some(1),
            name => (!name.starts_with("test_") && !name.ends_with("_test.py")).then_some(2),
        };
        Some((rank?, provider))
    });
    let (_, provider) = ranked.min_by_key(|&(rank, _)| rank)?;
    provided::value(resolver, provider, name)
}
