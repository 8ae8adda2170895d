//! The nodes of one version of a file, which a writer's nodes are matched against.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, NodeAddress};
use crate::extract::Facts;

/// The nodes of one version of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub fingerprint: Fingerprint,
    pub symbols: Vec<Outlined>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outlined {
    /// As in a [`NodeAddress`].
    pub symbol: Box<str>,
    pub lines: [u32; 2],
    pub fingerprint: Fingerprint,
}

impl Outline {
    pub fn new(facts: &Facts) -> Self {
        let outlined = |symbol| Outlined {
            symbol: NodeAddress::symbol_of(facts, symbol),
            lines: symbol.lines,
            fingerprint: Fingerprint(symbol.fingerprint),
        };
        Self {
            fingerprint: Fingerprint(facts.file().fingerprint),
            symbols: facts.major_symbols().map(outlined).collect(),
        }
    }
}
