//! Log-det distances between sequences.

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::MatRef;
use rayon::prelude::*;

use super::Alignment;
use super::counts::Counter;

/// The imagined sites, for each cell of a pair's table, that steady its determinant.
const PRIOR_SITES: f64 = 4.0;

/// Two sequences are compared if they overlap in more than this share of the shorter.
const LEAST_OVERLAP: f64 = 0.1;

/// Stand-ins for a distance that cannot be measured.
const SATURATED: f64 = f64::INFINITY;
const DISJOINT: f64 = f64::NAN;

/// The distance between each two sequences, in substitutions per site.
#[derive(Clone, Debug, PartialEq)]
pub struct Distances {
    taxa: usize,
    values: Vec<f64>,
    saturated: usize,
    disjoint: usize,
}

impl Distances {
    /// The most sequences that are compared.
    pub const MAX_TAXA: usize = 10_000;

    /// Log-det (paralinear) distances: −c ln(det F / √(Π rᵢ Π cⱼ)), for the table F of pairs of states with
    /// margins r and c. They add along a tree even if each branch has a process of its own.
    ///
    /// With k states of frequencies π, c is (1 − Σπ²)/(k − 1). A short alignment would leave F singular, so it
    /// gets 4k² imagined sites that differ as often as the real ones do, with states drawn from π. Gaps and
    /// ambiguity codes are skipped pair by pair. It takes O(n² sites) time and O(n²) memory.
    pub fn log_det(alignment: &Alignment) -> Result<Self> {
        Ok(LogDet::new(alignment)?.distances(alignment.weights()))
    }

    /// A row and a column for each sequence.
    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.taxa, self.taxa)
    }

    /// The pairs that are no more alike than chance. They get the largest distance that could be measured.
    pub fn saturated(&self) -> usize {
        self.saturated
    }

    /// The pairs that hardly overlap. They get the shortest way through a third sequence.
    pub fn disjoint(&self) -> usize {
        self.disjoint
    }

    pub(super) fn taxa(&self) -> usize {
        self.taxa
    }

    pub(super) fn row(&self, taxon: usize) -> &[f64] {
        &self.values[taxon * self.taxa..][..self.taxa]
    }

    /// Mirrors the lower triangle, and fills in what was not measured.
    fn complete(taxa: usize, mut values: Vec<f64>, ceiling: f64) -> Self {
        let ceiling = values.iter().copied().filter(|d| d.is_finite()).fold(ceiling, f64::max);
        let (mut saturated, mut disjoint) = (0, Vec::new());
        for (i, j) in (0..taxa).flat_map(|i| (0..i).map(move |j| (i, j))) {
            if values[i * taxa + j] == SATURATED {
                (values[i * taxa + j], saturated) = (ceiling, saturated + 1);
            } else if values[i * taxa + j].is_nan() {
                disjoint.push((i, j));
            }
            values[j * taxa + i] = values[i * taxa + j];
        }
        let mut all = Self { taxa, values, saturated, disjoint: disjoint.len() };
        let detour = |&(i, j): &(usize, usize)| {
            all.row(i).iter().zip(all.row(j)).map(|(a, b)| a + b).fold(ceiling, f64::min)
        };
        let detours: Vec<f64> = disjoint.par_iter().map(detour).collect();
        for ((i, j), distance) in disjoint.into_iter().zip(detours) {
            (all.values[i * taxa + j], all.values[j * taxa + i]) = (distance, distance);
        }
        all
    }
}

/// What the distances of an alignment share with those of its bootstrap replicates.
pub struct LogDet<'a> {
    alignment: &'a Alignment,
    pub frequencies: Vec<f64>,
    /// How often two unrelated sequences differ.
    diversity: f64,
    known_sites: Vec<f64>,
}

impl<'a> LogDet<'a> {
    pub fn new(alignment: &'a Alignment) -> Result<Self> {
        let (names, most) = (alignment.names(), Distances::MAX_TAXA);
        if names.len() > most {
            return Err(Error::parameter(
                "the number of sequences",
                names.len(),
                format!("at most {most}"),
            ));
        }
        check_memory("the distances", names.len(), 4 * names.len())?;
        let known = |row: &Vec<u8>| alignment.composition(row).iter().sum();
        let known_sites: Vec<f64> = alignment.rows().iter().map(known).collect();
        if let Some(empty) = known_sites.iter().position(|&sites| sites == 0.0) {
            let name = &names[empty];
            return Err(Error::Data(format!(
                "{name:?} has only gaps and ambiguity codes; remove it"
            )));
        }
        let frequencies = alignment.frequencies();
        Ok(Self { alignment, diversity: diversity(&frequencies), frequencies, known_sites })
    }

    /// The distances when each pattern occurs as often as `weights` says.
    pub fn distances(&self, weights: &[u32]) -> Distances {
        let (taxa, k) = (self.known_sites.len(), self.frequencies.len());
        let (counter, mut values) = (Counter::new(self.alignment, weights), vec![0.0; taxa * taxa]);
        values.par_chunks_mut(taxa).enumerate().with_min_len(8).for_each(|(i, row)| {
            let mut table = vec![0.0; k * k];
            for (j, distance) in row[..i].iter_mut().enumerate() {
                counter.count(i, j, &mut table);
                let least = LEAST_OVERLAP * self.known_sites[i].min(self.known_sites[j]);
                *distance = match k {
                    4 => self.distance::<4>(&table, least),
                    _ => self.distance::<20>(&table, least),
                };
            }
        });
        // A correlation below 1/√sites is lost in noise.
        let ceiling = self.diversity * (self.alignment.sites() as f64 + 1.0).sqrt().ln();
        Distances::complete(taxa, values, ceiling)
    }

    fn distance<const K: usize>(&self, counts: &[f64], least_overlap: f64) -> f64 {
        let (counts, frequencies) = (&counts.as_chunks::<K>().0[..K], &self.frequencies[..K]);
        let sites: f64 = counts.iter().map(|row| row.iter().sum::<f64>()).sum();
        if sites <= least_overlap {
            return DISJOINT;
        }
        let differing = sites - (0..K).map(|state| counts[state][state]).sum::<f64>();
        let redrawn = differing / sites / self.diversity;
        if redrawn >= 1.0 {
            return SATURATED;
        }
        let (mut table, mut columns) = ([[0.0; K]; K], [0.0; K]);
        for (i, row) in table.iter_mut().enumerate() {
            let imagined = PRIOR_SITES * (K * K) as f64 * frequencies[i];
            *row = std::array::from_fn(|j| counts[i][j] + imagined * redrawn * frequencies[j]);
            row[i] += imagined * (1.0 - redrawn);
            columns.iter_mut().zip(row).for_each(|(sum, count)| *sum += *count);
        }
        let rows: f64 = table.iter().map(|row| row.iter().sum::<f64>()).product();
        let margins = rows.sqrt() * columns.iter().product::<f64>().sqrt();
        match determinant(table) / margins {
            _ if differing == 0.0 => 0.0,
            ratio if ratio > 0.0 => -ratio.ln() * self.diversity / (K - 1) as f64,
            _ => SATURATED,
        }
    }
}

/// The chance that two states drawn from these frequencies differ.
pub fn diversity(frequencies: &[f64]) -> f64 {
    1.0 - frequencies.iter().map(|share| share * share).sum::<f64>()
}

/// By elimination on the stack: there is one for each pair of sequences.
fn determinant<const K: usize>(mut rows: [[f64; K]; K]) -> f64 {
    let mut product = 1.0;
    for column in 0..K {
        let size = |row: usize| rows[row][column].abs();
        let best =
            (column..K).fold(column, |best, row| if size(row) > size(best) { row } else { best });
        if best != column {
            rows.swap(best, column);
            product = -product;
        }
        let pivot = rows[column];
        product *= pivot[column];
        for row in &mut rows[column + 1..] {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    product
}
