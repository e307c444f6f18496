//! Lower bounds from the places of the zeros.

use rand::RngExt;
use rankwise_core::Stream;
use rankwise_linalg::Matrix;

use super::RankWitness;

/// The entries looked at, over all attempts at a fooling set.
const FOOLING_WORK: usize = 20_000;

/// The positive entries of one row or column, as bits.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Support(Vec<u64>);

impl Support {
    pub fn has(&self, place: usize) -> bool {
        self.0[place / 64] >> (place % 64) & 1 == 1
    }

    fn size(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    fn holds(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(ours, theirs)| theirs & !ours == 0)
    }
}

/// The distinct supports that are not empty, each with the first row or column to have it.
pub(super) struct Pattern {
    pub rows: Vec<(Support, usize)>,
    pub columns: Vec<(Support, usize)>,
}

impl Pattern {
    pub fn new(data: Matrix<'_>) -> Self {
        let (n, d) = data.shape();
        let empty = |length: usize| Support(vec![0; length.div_ceil(64)]);
        let (mut rows, mut columns) = (vec![empty(d); n], vec![empty(n); d]);
        for (i, j, _) in data.entries().filter(|entry| entry.2 > 0.0) {
            rows[i].0[j / 64] |= 1 << (j % 64);
            columns[j].0[i / 64] |= 1 << (i % 64);
        }
        let [rows, columns] = [rows, columns].map(|supports| {
            let mut lines =
                Vec::from_iter(supports.into_iter().zip(0..).filter(|l| l.0.size() > 0));
            lines.sort_unstable();
            lines.dedup_by(|later, first| later.0 == first.0);
            lines
        });
        Self { rows, columns }
    }

    /// A fooling set and the antichains, where they say anything. They are greedy, not the largest.
    pub fn witnesses(&self, random: &mut Stream) -> impl Iterator<Item = RankWitness> {
        let witnesses = [
            RankWitness::FoolingSet(self.fooling_set(random)),
            RankWitness::RowAntichain(antichain(&self.rows)),
            RankWitness::ColumnAntichain(antichain(&self.columns)),
        ];
        witnesses.into_iter().filter(|witness| witness.bound() > 1)
    }

    fn fooling_set(&self, random: &mut Stream) -> Vec<(usize, usize)> {
        let mut entries = Vec::new();
        for row in &self.rows {
            let size = row.0.size();
            for (column, j) in self.columns.iter().filter(|column| row.0.has(column.1)) {
                entries.push(((size * column.size()) as f32, row, *j));
            }
        }
        let mut best = Vec::new();
        for attempt in 0..FOOLING_WORK.div_ceil(entries.len()).min(entries.len() * 4) {
            // An entry in a sparse row and column rules out few others, so those go first.
            let mut jitter = || if attempt == 0 { 1.0 } else { random.random_range(1.0..3.0f32) };
            entries.sort_by_cached_key(|entry| (entry.0 * jitter()).to_bits());
            let mut chosen: Vec<(&(Support, usize), usize)> = Vec::new();
            for &(_, row, j) in &entries {
                if chosen.iter().all(|(other, l)| !(row.0.has(*l) && other.0.has(j))) {
                    chosen.push((row, j));
                }
            }
            if chosen.len() > best.len() {
                best = chosen.into_iter().map(|(row, j)| (row.1, j)).collect();
            }
        }
        best.sort_unstable();
        best
    }
}

/// Distinct supports of one size never hold each other, so the commonest size goes first.
fn antichain(lines: &[(Support, usize)]) -> Vec<usize> {
    let mut order = Vec::from_iter(lines.iter().map(|line| (line.0.size(), line)));
    order.sort_by_key(|&(size, _)| size);
    let mut levels = Vec::from_iter(order.chunk_by(|a, b| a.0 == b.0));
    levels.sort_by_key(|level| std::cmp::Reverse(level.len()));
    let mut chosen: Vec<&(Support, usize)> = Vec::new();
    for &(_, line) in levels.into_iter().flatten() {
        if chosen.iter().all(|other| !other.0.holds(&line.0) && !line.0.holds(&other.0)) {
            chosen.push(line);
        }
    }
    let mut indices = Vec::from_iter(chosen.into_iter().map(|line| line.1));
    indices.sort_unstable();
    indices
}
