//! Turns one file's bytes into [`Facts`], as a pure function of those bytes and the language.
//!
//! No I/O happens here, and no extractor sees the file's path or any other file.

mod builder;
mod collections;
mod decorators;
pub mod doc;
mod expr;
mod facts;
mod fingerprint;
mod generics;
mod keys;
mod own_lines;
mod parse;
mod recovery;
mod scopes;
mod spelling;
mod terms;
mod uses;
mod wiring;

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use sha1::{Digest, Sha1};

pub use builder::{Builder, Definition, PartMark};
pub use collections::{Collections, PAIR, Shape};
pub use expr::{Expr, ExprId};
pub use facts::{Binding, Dispatch, Facts, Reference, Role, Scope, Symbol, SymbolId, Text};
pub use fingerprint::is_part_type;
pub use keys::{BindingKey, Slot, shortened};
pub use parse::{Kinds, ParseCache, parse_part};
pub use recovery::{Edit, SyntaxErrors, describe_edits, syntax_problem};
pub use scopes::Locals;
pub use terms::{Form, Term, Terms};
pub use uses::{Spelling, Use};
pub use wiring::{
    AddressFact, FrameworkSet, ImpliedUse, MountFact, RequestFact, RouteFact, Router, Target, Wiring,
};

use crate::model::{Problem, ProblemKind};

/// A larger file keeps its node, but is not read.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// How much of its containers' names a qualified name keeps.
const MAX_CONTAINER_BYTES: usize = 1024;

/// Walkers recurse, within [`parse::check_depth`], so their threads need this much stack.
pub const STACK_BYTES: usize = 64 << 20;

/// Reads the builder's text into it. An `Err` discards all that was built but the line counts.
pub type Extractor = for<'s> fn(&mut Builder<'s>, &mut ParseCache) -> Result<(), Problem>;

/// Git's test, but for UTF-16 with a byte order mark, which is text.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(8000)];
    encoding_rs::Encoding::for_bom(start).is_none() && start.contains(&0)
}

/// A file's text as every stage sees it: no byte order mark, and `\n` to end each line.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        Cow::Owned(text.replace(if text.contains('\n') { "\r\n" } else { "\r" }, "\n"))
    } else {
        text
    }
}

pub fn extract(bytes: &[u8], extractor: Option<Extractor>, cache: &mut ParseCache) -> Facts {
    let (text, blob_id) = (decode(bytes), blob_id(bytes));
    let attempt = catch_unwind(AssertUnwindSafe(|| {
        let mut builder = Builder::new(&text);
        let Some(extractor) = extractor else { return Ok(builder.finish(blob_id)) };
        extractor(&mut builder, cache)?;
        let Some(repair) = builder.found_repair.take() else { return Ok(builder.finish(blob_id)) };
        let mut repaired = Builder::new(&text);
        repaired.given_repair = Some(repair);
        extractor(&mut repaired, cache)?;
        Ok(recovery::better_of(builder.finish(blob_id), repaired.finish(blob_id)))
    }));
    let fault = || Problem::new(ProblemKind::Internal, "the extractor failed on this file; please report it");
    attempt.unwrap_or_else(|_| Err(fault())).unwrap_or_else(|problem| {
        *cache = ParseCache::default();
        let mut builder = Builder::new(&text);
        builder.report(problem);
        builder.finish(blob_id)
    })
}

/// Not through git2, whose SHA-1 also spends time looking for forged collisions.
fn blob_id(bytes: &[u8]) -> [u8; 8] {
    let id = Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
    std::array::from_fn(|index| id[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_an_extractor_costs_only_that_files_symbols() {
        let facts = extract(b"one\ntwo\n", Some(|_, _| panic!("on purpose")), &mut ParseCache::default());
        assert_eq!(facts.problem().map(|problem| problem.kind), Some(ProblemKind::Internal));
        assert_eq!(facts.file().lines, 2);
    }
}
