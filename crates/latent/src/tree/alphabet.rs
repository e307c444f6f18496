//! The letters of sequences, and what each stands for.

/// IUPAC's codes for several states. The last is a site of which nothing is known.
const AMBIGUOUS_BASES: &[(u8, &str)] = &[
    (b'R', "AG"),
    (b'Y', "CT"),
    (b'S', "CG"),
    (b'W', "AT"),
    (b'K', "GT"),
    (b'M', "AC"),
    (b'B', "CGT"),
    (b'D', "AGT"),
    (b'H', "ACT"),
    (b'V', "ACG"),
    (b'-', "ACGT"),
];
const AMBIGUOUS_ACIDS: &[(u8, &str)] =
    &[(b'B', "DN"), (b'Z', "EQ"), (b'J', "IL"), (b'-', AMINO_ACIDS)];
const AMINO_ACIDS: &str = "ACDEFGHIKLMNPQRSTVWY";

/// Letters that are at least this share plain bases are nucleotides, and any other among them is a slip.
const PLAIN_BASES: f64 = 0.9;

/// What sequences are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// A, C, G and T; U is read as T.
    Dna,
    /// A, C, G and U; T is read as U.
    Rna,
    /// The twenty amino acids.
    Protein,
}

impl Alphabet {
    /// Its usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dna => "DNA",
            Self::Rna => "RNA",
            Self::Protein => "protein",
        }
    }

    /// The letter of each state, in the order of a transition matrix.
    pub fn letters(self) -> &'static str {
        match self {
            Self::Dna => "ACGT",
            Self::Rna => "ACGU",
            Self::Protein => AMINO_ACIDS,
        }
    }

    /// The number of states.
    pub fn states(self) -> usize {
        self.letters().len()
    }

    pub(super) fn recognise<'a>(sequences: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut tally = [0usize; 256];
        sequences.flatten().for_each(|&letter| tally[usize::from(letter)] += 1);
        let count = |letters: &str| -> usize {
            let cases = letters.bytes().flat_map(|upper| [upper, upper.to_ascii_lowercase()]);
            cases.map(|letter| tally[usize::from(letter)]).sum()
        };
        let (plain, ambiguous, foreign) = (count("ACGTU"), count("RYSWKMBDHV"), count("EFIJLOPQZ"));
        if foreign > 0 && (plain as f64) < PLAIN_BASES * (plain + ambiguous + foreign) as f64 {
            Self::Protein
        } else if count("U") > count("T") {
            Self::Rna
        } else {
            Self::Dna
        }
    }

    fn ambiguous(self) -> &'static [(u8, &'static str)] {
        if self == Self::Protein { AMBIGUOUS_ACIDS } else { AMBIGUOUS_BASES }
    }

    /// The letter of each code. The states come first, then the sets of them.
    pub(super) fn spelling(self) -> Vec<u8> {
        self.letters().bytes().chain(self.ambiguous().iter().map(|code| code.0)).collect()
    }

    /// The code of a gap.
    pub(super) fn unknown(self) -> u8 {
        (self.states() + self.ambiguous().len() - 1) as u8
    }

    /// The code of each byte that has one.
    pub(super) fn codes(self) -> [Option<u8>; 256] {
        let mut codes = [None; 256];
        let (unknown, thymine) =
            if self == Self::Protein { ("X?.~*UO", "") } else { ("NX?.~", "TU") };
        let synonyms = unknown.bytes().map(|letter| (letter, self.unknown()));
        let synonyms = synonyms.chain(thymine.bytes().map(|letter| (letter, 3)));
        for (letter, code) in self.spelling().into_iter().zip(0..).chain(synonyms) {
            codes[usize::from(letter)] = Some(code);
            codes[usize::from(letter.to_ascii_lowercase())] = Some(code);
        }
        codes
    }

    /// For each code, a bit for each state that it allows.
    pub(super) fn masks(self) -> [u32; 256] {
        let (codes, mut masks) = (self.codes(), [0; 256]);
        let states =
            |letters: &'static str| letters.bytes().filter_map(|it| codes[usize::from(it)]);
        let sets = self.ambiguous().iter().map(|code| states(code.1).map(|state| 1 << state).sum());
        let all = (0..self.states()).map(|state| 1 << state).chain(sets);
        masks.iter_mut().zip(all).for_each(|(slot, mask)| *slot = mask);
        masks
    }
}
