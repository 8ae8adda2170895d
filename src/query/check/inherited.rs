//! The lines that used an inherited member, on an object whose class has lost that base.

use rustc_hash::{FxHashMap, FxHashSet};

use super::contracts::uses_of_bases;
use crate::extract::{Expr, Reference};
use crate::languages::contracts::has_fixed_members;
use crate::link::{Def, Resolver};
use crate::model::EdgeType;
use crate::query::broken::Broken;
use crate::query::comparison::{Change, Comparison};

/// Those that are not among the `broken` ones yet, by place.
pub fn lost(comparison: &Comparison, broken: &[Broken]) -> Vec<Broken> {
    let (before, graph) = (&comparison.before, &comparison.after);
    let certain = broken.iter().filter(|broken| broken.is_certain);
    let gone: FxHashSet<_> = certain.map(|broken| (broken.user.file, broken.used)).collect();
    // Each class that lost a base, and whether it still names that base in vain.
    let (mut heirs, mut bases) = (FxHashMap::<_, bool>::default(), FxHashSet::default());
    for usage in comparison.uses(Change::Removed).filter(|usage| usage.edge_type == EdgeType::Inherits) {
        if graph.locate(usage.user).is_some() {
            *heirs.entry(usage.user).or_default() |= gone.contains(&(usage.owner, usage.used));
            if bases.insert(usage.used) {
                bases.extend(uses_of_bases(before, usage.used).iter().map(|usage| usage.used));
            }
        }
    }
    if heirs.is_empty() {
        return Vec::new();
    }
    let listed: FxHashSet<_> =
        broken.iter().map(|broken| (broken.user.file, broken.line, broken.used)).collect();
    let mut lines = comparison.lines_without(|usage| {
        usage.edge_type != EdgeType::MemberOf
            && before.container(usage.used).is_some_and(|it| bases.contains(&it))
    });
    lines.retain(|broken| !listed.contains(&(broken.user.file, broken.line, broken.used)));

    let mut lost = Vec::new();
    for lines in lines.chunk_by(|one, other| one.user.file == other.user.file) {
        let mut resolver = Resolver::new(&comparison.catalog, lines[0].user.file);
        let mut members = FxHashMap::<_, Vec<_>>::default();
        let facts = &resolver.source(resolver.linking()).facts;
        for reference in facts.references() {
            if let Some((name, _)) = reference.name {
                members.entry((reference.line, facts.text(name))).or_default().push(reference);
            }
        }
        for line in lines {
            let references = members.get(&(line.line, before.name(line.used))).into_iter().flatten();
            let classes: Vec<_> =
                references.filter_map(|it| class_without_member(&mut resolver, it)).collect();
            for class in classes {
                let ancestry = resolver.ancestry(class);
                if let Some(&is_stranded) =
                    ancestry.iter().filter_map(|&it| heirs.get(&resolver.node(it))).max()
                {
                    let is_certain = is_stranded
                        || (has_fixed_members(resolver.source(class.file))
                            && !resolver.has_outside_base(class));
                    lost.push(Broken { is_certain: is_certain && line.is_certain, ..*line });
                    break;
                }
            }
        }
    }
    lost
}

/// The class of the object whose member is used, if that is sure and has no such member.
fn class_without_member(resolver: &mut Resolver, reference: &Reference) -> Option<Def> {
    let file = resolver.linking();
    let facts = &resolver.source(file).facts;
    let object = match facts.expr(reference.target) {
        Expr::Member(object, _) => object,
        Expr::Within(scopes, _) => facts.leaves(scopes).next()?,
        _ => return None,
    };
    let (object, is_guess) = resolver.noting_guesses(|resolver| resolver.value(file, object));
    let is_found = resolver.evaluate(file, reference.target).is_some_and(|member| !member.is_outside());
    object?.definition().filter(|_| !is_guess && !is_found)
}
