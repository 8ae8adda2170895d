//! Hashes the lines of each container that belong to none of its members. That tells a change to a
//! class or file itself from a change to something inside it.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Symbol;

/// Sets the hash of each symbol that has members, and gives the file's. Blank lines do not count.
pub fn assign(source: &str, line_starts: &[u32], symbols: &mut [Symbol]) -> u32 {
    let file = symbols.len();
    let (mut owners, mut hashes) = (vec![file as u32; line_starts.len()], vec![None; file + 1]);
    hashes[file] = Some(0);
    for (index, symbol) in (0..).zip(&*symbols) {
        // A field is part of what its class is, so its lines are the class's own too.
        if !symbol.is_variable() || symbol.parent.is_none() {
            owners[symbol.lines[0] as usize - 1..symbol.lines[1] as usize].fill(index);
        }
        hashes[symbol.parent.map_or(file, |parent| parent.index())] = Some(0);
    }
    for (line, (&start, owner)) in line_starts.iter().zip(owners).enumerate() {
        let Some(hash) = &mut hashes[owner as usize] else { continue };
        let end = line_starts.get(line + 1).map_or(source.len(), |&next| next as usize);
        let text = source.as_bytes()[start as usize..end].trim_ascii_end();
        if !text.is_empty() {
            *hash = xxh3_64_with_seed(text, *hash);
        }
    }
    for (symbol, hash) in symbols.iter_mut().zip(&hashes) {
        symbol.own_lines = hash.unwrap_or(0) as u32;
    }
    hashes[file].unwrap_or(0) as u32
}
