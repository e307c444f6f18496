//! Aligned sequences, kept as their distinct columns.

use rand::RngExt;
use rankwise_core::{Error, Result, Stream};
use rankwise_linalg::simd::BATCH;
use rustc_hash::FxHashMap;
use statrs::function::gamma::gamma_ur;

use super::Alphabet;
use super::nodes::repeated;

/// Named sequences of one length. Gaps and ambiguity codes stand for any of the states that they allow.
#[derive(Clone, Debug, PartialEq)]
pub struct Alignment {
    names: Vec<String>,
    alphabet: Alphabet,
    /// Each sequence's code in each pattern, or distinct column. Unknown ones fill the last batch.
    rows: Vec<Vec<u8>>,
    /// The number of sites that show each pattern.
    weights: Vec<u32>,
    pattern_of_site: Vec<u32>,
}

impl Alignment {
    /// Takes letters in either case. Without an `alphabet`, they decide it.
    pub fn new(
        names: Vec<String>,
        sequences: &[impl AsRef<[u8]>],
        alphabet: Option<Alphabet>,
    ) -> Result<Self> {
        Self::encode(names, &Vec::from_iter(sequences.iter().map(AsRef::as_ref)), alphabet)
    }

    fn encode(names: Vec<String>, sequences: &[&[u8]], alphabet: Option<Alphabet>) -> Result<Self> {
        check_names(&names, sequences.len())?;
        let alphabet = alphabet.unwrap_or_else(|| Alphabet::recognise(sequences.iter().copied()));
        let codes = alphabet.codes();
        for (name, sequence) in names.iter().zip(sequences) {
            if let Some(site) = sequence.iter().position(|&it| codes[usize::from(it)].is_none()) {
                let letter = String::from_utf8_lossy(&sequence[site..]).chars().next();
                return Err(Error::Data(format!(
                    "{name:?} has {:?} at site {}, which is no {} letter, ambiguity code or gap",
                    letter.unwrap_or_default(),
                    site + 1,
                    alphabet.name()
                )));
            }
        }
        let sites = common_length(&names, sequences)?;
        let has_match_dots = has_match_dots(sequences);
        let mut columns = vec![0; sites * names.len()];
        for (site, column) in columns.chunks_mut(names.len()).enumerate() {
            for (code, sequence) in column.iter_mut().zip(sequences) {
                let source =
                    if has_match_dots && sequence[site] == b'.' { sequences[0] } else { sequence };
                *code = codes[usize::from(source[site])].unwrap_or_default();
            }
        }
        Ok(Self::from_columns(names, alphabet, &columns))
    }

    /// Takes codes, one site after another.
    pub(super) fn from_columns(names: Vec<String>, alphabet: Alphabet, columns: &[u8]) -> Self {
        let (mut places, mut patterns) = (FxHashMap::default(), Vec::new());
        let pattern_of_site = Vec::from_iter(columns.chunks(names.len()).map(|column| {
            *places.entry(column).or_insert_with(|| {
                patterns.push(column);
                patterns.len() as u32 - 1
            })
        }));
        let gaps = vec![alphabet.unknown(); names.len()];
        patterns.resize(patterns.len().next_multiple_of(BATCH), &gaps);
        let mut weights = vec![0; patterns.len()];
        pattern_of_site.iter().for_each(|&pattern| weights[pattern as usize] += 1);
        let row = |taxon: usize| patterns.iter().map(|column| column[taxon]).collect();
        Self {
            rows: (0..names.len()).map(row).collect(),
            names,
            alphabet,
            weights,
            pattern_of_site,
        }
    }

    /// The sequences' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What the sequences are made of.
    pub fn alphabet(&self) -> Alphabet {
        self.alphabet
    }

    /// The length of each sequence.
    pub fn sites(&self) -> usize {
        self.pattern_of_site.len()
    }

    /// The sequences in capitals, with `-` wherever nothing is known.
    pub fn sequences(&self) -> impl Iterator<Item = String> {
        let letters = self.alphabet.spelling();
        let letter = move |&code: &u8| char::from(letters[usize::from(code)]);
        self.rows.iter().map(move |row| self.by_site(row).map(&letter).collect())
    }

    /// The p-value of the χ² test that all sequences have one composition. Each is held against the columns
    /// where it is known, so gaps do not count. Related sequences are alike, which makes the test lenient.
    pub fn composition_test(&self) -> f64 {
        let k = self.alphabet.states();
        let mut profiles = vec![0.0; self.weights.len() * k];
        for (pattern, state) in self.rows.iter().flat_map(|row| self.known(row)) {
            profiles[pattern * k + state] += 1.0;
        }
        let mut whole = vec![0.0; k];
        for (profile, &weight) in profiles.chunks_mut(k).zip(&self.weights) {
            let factor = f64::from(weight) / profile.iter().sum::<f64>().max(1.0);
            profile.iter_mut().for_each(|count| *count *= factor);
            whole.iter_mut().zip(profile).for_each(|(sum, count)| *sum += *count);
        }
        let misfit = |row: &Vec<u8>| -> f64 {
            let mut expected = whole.clone();
            for (_, profile) in row.iter().zip(profiles.chunks(k)).filter(|it| *it.0 >= k as u8) {
                expected.iter_mut().zip(profile).for_each(|(sum, count)| *sum -= count);
            }
            let cells = self.composition(row).into_iter().zip(expected);
            cells.map(|(seen, expected)| (seen - expected).powi(2) / expected.max(1.0)).sum()
        };
        let statistic: f64 = self.rows.iter().map(misfit).sum();
        let freedom = ((self.rows.len() - 1) * (k - 1)) as f64;
        if statistic * freedom > 0.0 { gamma_ur(freedom / 2.0, statistic / 2.0) } else { 1.0 }
    }

    /// The share of each state, with one more of each so that none is impossible.
    pub(super) fn frequencies(&self) -> Vec<f64> {
        let mut counts = vec![1.0; self.alphabet.states()];
        for row in &self.rows {
            counts.iter_mut().zip(self.composition(row)).for_each(|(sum, count)| *sum += count);
        }
        let total: f64 = counts.iter().sum();
        counts.iter().map(|count| count / total).collect()
    }

    /// How often a row has each state.
    pub(super) fn composition(&self, row: &[u8]) -> Vec<f64> {
        let mut counts = [0u32; 256];
        row.iter().zip(&self.weights).for_each(|(&code, w)| counts[usize::from(code)] += w);
        counts[..self.alphabet.states()].iter().map(|&count| count.into()).collect()
    }

    /// The patterns in which a row has one state, with that state.
    fn known(&self, row: &[u8]) -> impl Iterator<Item = (usize, usize)> {
        let k = self.alphabet.states();
        row.iter().map(|&code| usize::from(code)).enumerate().filter(move |it| it.1 < k)
    }

    pub(super) fn rows(&self) -> &[Vec<u8>] {
        &self.rows
    }

    pub(super) fn weights(&self) -> &[u32] {
        &self.weights
    }

    /// Each site's value, given each pattern's.
    pub(super) fn by_site<'a, T>(&'a self, values: &'a [T]) -> impl Iterator<Item = &'a T> {
        self.pattern_of_site.iter().map(|&pattern| &values[pattern as usize])
    }

    /// The patterns of so many sites, drawn with replacement.
    pub(super) fn draw(&self, sites: usize, mut random: Stream) -> impl Iterator<Item = usize> {
        let all = self.sites() as u32;
        (0..sites).map(move |_| self.pattern_of_site[random.random_range(0..all) as usize] as usize)
    }

    /// An alignment of so many sites, drawn with replacement.
    pub(super) fn sample(&self, sites: usize, random: Stream) -> Self {
        let column = |pattern: usize| self.rows.iter().map(move |row| row[pattern]);
        let columns = Vec::from_iter(self.draw(sites, random).flat_map(column));
        Self::from_columns(self.names.clone(), self.alphabet, &columns)
    }
}

/// Whether a dot means "as in the first sequence", as MEGA and BioEdit write it, and not a gap. No other sequence
/// then spells a letter that the first has at that site.
fn has_match_dots(sequences: &[&[u8]]) -> bool {
    let repeats = |(own, first): (&u8, &u8)| {
        own.is_ascii_alphabetic() && own.eq_ignore_ascii_case(first) && !b"NnXx".contains(own)
    };
    let spells_a_match = |sequence: &&[u8]| sequence.iter().zip(sequences[0]).any(repeats);
    !sequences[0].contains(&b'.') && !sequences[1..].iter().any(spells_a_match)
}

fn check_names(names: &[String], sequences: usize) -> Result<()> {
    let fault = if sequences == 0 {
        "there are no sequences".into()
    } else if names.len() != sequences {
        format!("{sequences} sequences come with {} names", names.len())
    } else if let Some(place) = names.iter().position(String::is_empty) {
        format!("sequence {} has no name", place + 1)
    } else if let Some([first, second]) = repeated(names.iter().map(String::as_str)) {
        let (name, first, second) = (&names[first], first + 1, second + 1);
        format!("the name {name:?} is repeated, in sequences {first} and {second}; rename one")
    } else {
        return Ok(());
    };
    Err(Error::Data(fault))
}

fn common_length(names: &[String], sequences: &[&[u8]]) -> Result<usize> {
    let sites = sequences[0].len();
    if let Some(odd) = sequences.iter().position(|sequence| sequence.len() != sites) {
        return Err(Error::Data(format!(
            "the sequences are of unequal length: {:?} has {sites} sites and {:?} has {}; align them first",
            names[0],
            names[odd],
            sequences[odd].len()
        )));
    }
    check_sites(sites).map(|()| sites)
}

pub fn check_sites(sites: usize) -> Result<()> {
    match u32::try_from(sites) {
        Ok(1..) => Ok(()),
        _ => Err(Error::parameter("the number of sites", sites, "at least 1 and below 2^32")),
    }
}
