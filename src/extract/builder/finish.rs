//! Turns what a walker has built into facts.

use std::borrow::Cow;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use xxhash_rust::xxh3::xxh3_64;

use super::Builder;
use crate::extract::expr::PackedExpr;
use crate::extract::facts::{Decorator, FileFacts, Tables, encode};
use crate::extract::{Binding, Expr, ExprId, Facts, Symbol, Text, Wiring, fingerprint, own_lines};

impl Builder<'_> {
    /// Packs the facts, leaving out expressions and strings that nothing uses.
    pub(in crate::extract) fn finish(mut self, blob_id: [u8; 8]) -> Facts {
        let mut bindings: Vec<_> =
            self.bindings.iter().map(|(&(scope, name), &value)| Binding { scope, name, value }).collect();
        bindings.sort_unstable_by(|a, b| {
            a.scope.cmp(&b.scope).then_with(|| self.text(a.name).cmp(self.text(b.name)))
        });
        let mut wiring = std::mem::take(&mut self.wiring);
        let roots = bindings
            .iter()
            .map(|binding| binding.value)
            .chain(self.references.iter().map(|reference| reference.target));
        let used = self.reachable(roots.chain(wiring.exprs_mut().into_iter().map(|expr| *expr)));

        let mut table = TextTable::new(&self.texts);
        let mut renumbered = vec![ExprId::UNKNOWN; used.len()];
        let (mut exprs, mut alternatives) = (Vec::new(), Vec::new());
        for (index, mut expr) in self.exprs.iter().copied().enumerate().filter(|(index, _)| used[*index]) {
            if let Some(operand) = expr.operand_mut() {
                *operand = renumbered[operand.0 as usize];
            }
            if let Some(operand) = expr.second_operand_mut() {
                *operand = renumbered[operand.0 as usize];
            }
            match &mut expr {
                Expr::Name(text)
                | Expr::Within(_, text)
                | Expr::Module(text)
                | Expr::Literal(text)
                | Expr::Field(_, text)
                | Expr::Member(_, text) => table.keep(text),
                Expr::AnyOf { start, len } => {
                    let options = &self.alternatives[*start as usize..][..*len as usize];
                    *start = alternatives.len() as u32;
                    alternatives.extend(options.iter().map(|option| renumbered[option.0 as usize]));
                }
                _ => {}
            }
            renumbered[index] = ExprId(exprs.len() as u32);
            exprs.push(PackedExpr::new(expr));
        }
        for binding in &mut bindings {
            table.keep(&mut binding.name);
            binding.value = renumbered[binding.value.0 as usize];
        }
        for expr in wiring.exprs_mut() {
            *expr = renumbered[expr.0 as usize];
        }
        let mut references = Vec::new();
        for reference in &mut self.references {
            reference.target = renumbered[reference.target.0 as usize];
            if let Some((name, _)) = &mut reference.name {
                table.keep(name);
            }
            postcard::to_io(reference, &mut references).expect("numbers always encode");
        }
        let mut symbols: Vec<_> = self.symbols.into_values().collect();
        let mut symbols_by_key: Vec<_> =
            symbols.iter().zip(0..).map(|(symbol, index)| [symbol.key.half(), index]).collect();
        symbols_by_key.sort_unstable();
        let text_of = |text: Text| &*self.texts[text.0 as usize];
        let fingerprints = fingerprint::assign(self.source, self.parts, &mut symbols, text_of);
        for Symbol { name, qualified_name, label, signature, summary, .. } in &mut symbols {
            for text in [name, qualified_name, label, signature, summary] {
                table.keep(text);
            }
        }
        table.keep(&mut self.summary);
        self.decorators.sort_by_key(|decorator| decorator.of);
        for Decorator { names, .. } in &mut self.decorators {
            table.keep(names);
        }
        let file = FileFacts {
            own_lines: own_lines::assign(self.source, &self.line_starts, &mut symbols),
            lines: self.line_starts.len() as u32 - 1,
            filled_lines: self.filled_before[self.line_starts.len()],
            source_hash: xxh3_64(self.source.as_bytes()),
            blob_id,
            fingerprint: fingerprints.file,
            summary: self.summary,
        };
        Facts::from(Tables {
            whole: &[file],
            roles: self.role.as_slice(),
            encoded_problem: &encode(self.problem.as_ref()),
            symbols: &symbols,
            symbols_by_key: &symbols_by_key,
            text_ends: &table.ends,
            texts: &table.joined,
            bindings: &bindings,
            packed_exprs: &exprs,
            listed_exprs: &alternatives,
            encoded_references: &references,
            encoded_wiring: &encode((wiring != Wiring::default()).then_some(&wiring)),
            version1_fingerprints: &fingerprints.version1,
            all_decorators: &self.decorators,
        })
    }

    fn reachable(&self, roots: impl Iterator<Item = ExprId>) -> Vec<bool> {
        let mut used = vec![false; self.exprs.len()];
        for root in roots.chain([ExprId::UNKNOWN]) {
            used[root.0 as usize] = true;
        }
        for (index, mut expr) in self.exprs.iter().copied().enumerate().rev() {
            if !used[index] {
                continue;
            }
            if let Expr::AnyOf { start, len } = expr {
                for option in self.alternatives[start as usize..][..len as usize].iter() {
                    used[option.0 as usize] = true;
                }
            } else if let Some(operand) = expr.operand_mut() {
                used[operand.0 as usize] = true;
            }
            if let Some(operand) = expr.second_operand_mut() {
                used[operand.0 as usize] = true;
            }
        }
        used
    }
}

struct TextTable<'a, 's> {
    interned: &'a IndexSet<Cow<'s, str>, FxBuildHasher>,
    renumbered: Vec<Text>,
    joined: String,
    ends: Vec<u32>,
}

impl<'a, 's> TextTable<'a, 's> {
    fn new(interned: &'a IndexSet<Cow<'s, str>, FxBuildHasher>) -> Self {
        Self {
            interned,
            renumbered: vec![Text::default(); interned.len()],
            joined: String::new(),
            ends: vec![0],
        }
    }

    fn keep(&mut self, text: &mut Text) {
        let index = text.0 as usize;
        if index != 0 && self.renumbered[index] == Text::default() {
            self.renumbered[index] = Text(self.ends.len() as u32);
            self.joined.push_str(&self.interned[index]);
            self.ends.push(self.joined.len() as u32);
        }
        *text = self.renumbered[index];
    }
}
