//! How often each pair of states occurs in two sequences.

use rankwise_linalg::simd::{Isa, Kernel, Lanes};

use super::Alignment;

const BASES: usize = 4;
const WORD: usize = u64::BITS as usize;

/// An alignment with weights on its patterns, laid out for counting. Ambiguous sites are left out.
pub enum Counter {
    /// A bit for each pattern and base, so that 64 patterns are counted at once. A pattern is there once for
    /// each binary digit of its weight, and all in one word have the same digit, which is its shift.
    Bits { rows: Vec<Vec<[u64; BASES]>>, shifts: Vec<u64> },
    /// A byte for each pattern, which is quicker with many states.
    Bytes { rows: Vec<Vec<u8>>, weights: Vec<u32>, states: usize },
}

impl Counter {
    pub fn new(alignment: &Alignment, weights: &[u32]) -> Self {
        let (rows, states) = (alignment.rows().iter(), alignment.alphabet().states());
        let with =
            |digits: u32| Vec::from_iter((0..weights.len()).filter(|&p| weights[p] & digits != 0));
        if states != BASES {
            let used = with(u32::MAX);
            let rows = rows.map(|row| used.iter().map(|&pattern| row[pattern]).collect()).collect();
            return Self::Bytes {
                rows,
                weights: used.iter().map(|&p| weights[p]).collect(),
                states,
            };
        }
        let digits = u32::BITS - weights.iter().fold(0, |all, weight| all | weight).leading_zeros();
        let layers = Vec::from_iter((0..digits).map(|digit| with(1 << digit)));
        let words =
            (0..).zip(&layers).flat_map(|(shift, all)| all.chunks(WORD).map(move |it| (shift, it)));
        let (shifts, words): (Vec<u64>, Vec<&[usize]>) = words.unzip();
        let rows = rows.map(|row| words.iter().map(|patterns| pack(row, patterns)).collect());
        Self::Bits { rows: rows.collect(), shifts }
    }

    /// Fills a table with a row for each state of the first sequence.
    pub fn count(&self, first: usize, second: usize, table: &mut [f64]) {
        match self {
            Self::Bits { rows, shifts } => {
                let counts = Isa::best().run(Overlaps(&rows[first], &rows[second], shifts));
                table.iter_mut().zip(counts.as_flattened()).for_each(|(cell, &n)| *cell = n as f64);
            }
            Self::Bytes { rows, weights, states } => {
                const CODES: usize = 32;
                let mut counts = [[0u32; CODES]; CODES];
                for ((&a, &b), weight) in rows[first].iter().zip(&rows[second]).zip(weights) {
                    counts[usize::from(a) % CODES][usize::from(b) % CODES] += weight;
                }
                for (cells, counts) in table.chunks_mut(*states).zip(&counts) {
                    cells.iter_mut().zip(counts).for_each(|(cell, &count)| *cell = count.into());
                }
            }
        }
    }
}

fn pack(row: &[u8], patterns: &[usize]) -> [u64; BASES] {
    let mut bits = [0; BASES];
    for &pattern in patterns {
        let code = usize::from(row[pattern]);
        bits = std::array::from_fn(|base| bits[base] << 1 | u64::from(code == base));
    }
    bits
}

struct Overlaps<'a>(&'a [[u64; BASES]], &'a [[u64; BASES]], &'a [u64]);

impl Kernel for Overlaps<'_> {
    type Output = [[u64; BASES]; BASES];

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) -> Self::Output {
        let mut counts = [[0; BASES]; BASES];
        for ((first, second), shift) in self.0.iter().zip(self.1).zip(self.2) {
            for (counts, a) in counts.iter_mut().zip(first) {
                for (count, b) in counts.iter_mut().zip(second) {
                    *count += u64::from((a & b).count_ones()) << shift;
                }
            }
        }
        counts
    }
}
