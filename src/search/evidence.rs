//! Adds up what the terms of a text say for each unit and each file. Words count as in BM25F.

use super::block::{BLOCK_FILES, Block};
use super::clues::{Clues, Mention};
use super::terms::{Kind, Term};
use super::units::{Occurrence, Standing};

/// BM25's two parameters, for units and for files.
const SATURATION: f32 = 1.5;
const LENGTH_SHARE: f32 = 0.6;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct UnitEvidence {
    /// The words of the whole text, of its title and of its blocks of code.
    pub words: f32,
    pub title_words: f32,
    pub block_words: f32,
    /// The words that its containers' names have.
    pub container_words: f32,
    /// The stress on the words of its name, where the most stressed word has 1.
    pub name_words: f32,
    /// The text has its name, its container's, or both together. Namesakes share the credit.
    pub named: f32,
    pub container_named: f32,
    pub named_in_full: f32,
    pub phrases: f32,
}

#[derive(Clone, Copy, Default)]
pub struct FileEvidence {
    pub words: f32,
    /// The words that its definitions' names have, and that its path has.
    pub name_words: f32,
    pub path_words: f32,
    pub pairs: f32,
    pub phrases: f32,
    /// The highest of its units.
    pub named: f32,
}

pub struct BlockEvidence {
    pub units: Vec<UnitEvidence>,
    pub files: [FileEvidence; BLOCK_FILES],
}

/// A term of the text, with how many units and files have it.
pub struct QueryTerm {
    pub term: Term,
    kind: Kind,
    mention: Mention,
    units: u32,
    files: u32,
    paths: u32,
    /// The definitions outside tests that have it as their name.
    namesakes: u32,
}

/// The text's terms, looked up in every block.
pub struct Matches<'i> {
    blocks: Vec<(&'i Block, Vec<(usize, usize)>)>,
    pub terms: Vec<QueryTerm>,
    units: f32,
    files: f32,
    length: f32,
    highest_stress: f32,
}

impl<'i> Matches<'i> {
    pub fn of(blocks: impl Iterator<Item = &'i Block>, clues: &Clues) -> Self {
        let new = |(&(term, kind), &mention)| QueryTerm {
            term,
            kind,
            mention,
            units: 0,
            files: 0,
            paths: 0,
            namesakes: 0,
        };
        let mut terms: Vec<_> = clues.terms.iter().map(new).collect();
        let (mut matched, mut units, mut files, mut length) = (Vec::new(), 0, 0, 0);
        for block in blocks {
            let found: Vec<_> = block.positions(terms.iter().map(|query| query.term)).collect();
            for &(index, position) in &found {
                terms[index].count_holders(block, position);
            }
            matched.push((block, found));
            units += block.units.len();
            for file in block.files.iter().filter(|file| !file.units.is_empty()) {
                (files, length) = (files + 1, length + u64::from(file.length));
            }
        }
        let words = terms.iter().filter(|query| query.kind == Kind::Word && query.units > 0);
        let highest_stress = words.map(QueryTerm::stress).fold(f32::MIN_POSITIVE, f32::max);
        Self {
            blocks: matched,
            terms,
            units: units as f32,
            files: files as f32,
            length: length.max(1) as f32,
            highest_stress,
        }
    }

    /// What it says of a line that it has the term.
    pub fn worth(&self, query: &QueryTerm) -> f32 {
        query.stress() * rarity(query.units, self.units)
    }

    pub fn evidence(&self) -> Vec<BlockEvidence> {
        let weigh = |(block, found): &(&Block, Vec<(usize, usize)>)| {
            let units = vec![UnitEvidence::default(); block.units.len()];
            let mut evidence = BlockEvidence { units, files: [FileEvidence::default(); BLOCK_FILES] };
            for &(index, position) in found {
                match self.terms[index].kind {
                    Kind::Word => self.add_word(&self.terms[index], block, position, &mut evidence),
                    _ => self.add_other(&self.terms[index], block, position, &mut evidence),
                }
            }
            evidence
        };
        self.blocks.iter().map(weigh).collect()
    }

    fn add_word(&self, query: &QueryTerm, block: &Block, position: usize, evidence: &mut BlockEvidence) {
        let (stress, in_units) = (query.stress(), rarity(query.units, self.units));
        let in_title = f32::from(query.mention.in_title > 0);
        let in_blocks =
            if query.mention.in_block > 0 { 1.0 + (query.mention.in_block as f32).ln() } else { 0.0 };
        let (mut in_file, mut in_names, mut in_path) = ([0.0; BLOCK_FILES], [0.0; BLOCK_FILES], 0u64);
        let mut holders = 0u64;
        for (unit, occurrence) in block.postings(position) {
            let has = |field| f32::from(occurrence.is_in(field));
            let [in_name, in_container] = [Occurrence::NAME, Occurrence::CONTAINER].map(has);
            let in_heading = 3.0 * in_name + in_container + has(Occurrence::SUMMARY);
            let (count, slot) = (f32::from(occurrence.count()), usize::from(block.file_of_unit[unit]));
            let frequency = in_heading + count / self.bulk(block.units[unit].length, self.units);
            let (own, worth) = (&mut evidence.units[unit], in_units * saturated(frequency, SATURATION));
            own.words += stress * worth;
            own.title_words += in_title * worth;
            own.block_words += in_blocks * worth;
            holders |= 1 << slot;
            in_file[slot] += count;
            if block.units[unit].scope.is_some() {
                own.container_words += stress * in_units * in_container;
                own.name_words += stress / self.highest_stress * in_name;
                in_names[slot] += in_name;
            } else {
                in_file[slot] += 2.0 * in_heading * self.bulk(block.files[slot].length, self.files);
                in_path |= u64::from(occurrence.is_in(Occurrence::NAME | Occurrence::CONTAINER)) << slot;
            }
        }
        let worth = stress * rarity(query.files, self.files);
        while holders != 0 {
            let slot = holders.trailing_zeros() as usize;
            holders &= holders - 1;
            let frequency =
                (in_file[slot] + 2.0 * in_names[slot]) / self.bulk(block.files[slot].length, self.files);
            let file = &mut evidence.files[slot];
            file.words += worth * saturated(frequency, SATURATION);
            file.name_words += worth * saturated(in_names[slot], 1.0);
            if in_path >> slot & 1 == 1 {
                file.path_words += stress * rarity(query.paths, self.files);
            }
        }
    }

    fn add_other(&self, query: &QueryTerm, block: &Block, position: usize, evidence: &mut BlockEvidence) {
        let namesakes = query.namesakes.max(1) as f32;
        for (unit, occurrence) in block.postings(position) {
            let slot = usize::from(block.file_of_unit[unit]);
            let (own, file) = (&mut evidence.units[unit], &mut evidence.files[slot]);
            match query.kind {
                Kind::Name if occurrence.is_in(Occurrence::NAME) => {
                    own.named = namesakes.powf(-0.5);
                    file.named = file.named.max(own.named);
                }
                Kind::Name => own.container_named = query.prominence() / namesakes.sqrt(),
                Kind::QualifiedName => own.named_in_full = 1.0 / namesakes,
                Kind::Phrase => {
                    own.phrases += 1.0 / query.units as f32;
                    file.phrases += 1.0 / query.units as f32;
                }
                Kind::Pair => {
                    let bulk = (2.0 + self.bulk(block.files[slot].length, self.files)) / 3.0;
                    file.pairs += query.pair_stress() * rarity(query.files, self.files) / bulk;
                }
                Kind::Word => {}
            }
        }
    }

    /// How long one of `number` units or files is beside the others, as BM25 takes it.
    fn bulk(&self, length: u32, number: f32) -> f32 {
        1.0 - LENGTH_SHARE + LENGTH_SHARE * length as f32 * number / self.length
    }
}

impl QueryTerm {
    fn count_holders(&mut self, block: &Block, position: usize) {
        let mut files = 0u64;
        for (unit, occurrence) in block.postings(position) {
            let slot = block.file_of_unit[unit];
            self.units += 1;
            files |= 1 << slot;
            if occurrence.is_in(Occurrence::NAME | Occurrence::CONTAINER) {
                let unit = block.units[unit];
                self.paths += u32::from(unit.scope.is_none());
                self.namesakes +=
                    u32::from(occurrence.is_in(Occurrence::NAME) && unit.standing != Standing::Test);
            }
        }
        self.files += files.count_ones();
    }

    /// How much the text stresses a word.
    fn stress(&self) -> f32 {
        let Mention { in_title, in_prose, in_block, .. } = self.mention;
        let place = match (in_title, in_prose) {
            (0, 0) => 0.5,
            (0, _) => 1.0,
            _ => 3.0,
        };
        place * saturated((in_title + in_prose + in_block) as f32, 4.0)
    }

    fn pair_stress(&self) -> f32 {
        match (self.mention.in_title, self.mention.in_prose) {
            (0, 0) => 0.6,
            (0, _) => 1.0,
            _ => 3.0,
        }
    }

    /// How surely a name is meant as one, and is what the text is about.
    fn prominence(&self) -> f32 {
        match (self.mention.is_code, self.mention.in_title, self.mention.in_prose) {
            (true, 0, 0) => 0.4,
            (true, 0, _) => 0.6,
            (true, ..) => 1.0,
            (false, 0, _) => 0.3,
            (false, ..) => 0.5,
        }
    }
}

/// BM25's inverse document frequency.
fn rarity(holders: u32, all: f32) -> f32 {
    (1.0 + (all - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

/// Rises towards 1, and is one half at `half`.
pub fn saturated(value: f32, half: f32) -> f32 {
    value / (value + half)
}
