//! Chooses the units and the form of a model, and with them its rank and penalty.

use rankwise_core::{Csr, CsrView, Result};
use rankwise_linalg::Matrix;

use super::entries::{ByRow, Lines};
use super::estimator::{Completion, NOISELESS};
use super::factors::Factors;
use super::gaussian::{self, Gaussian, Restraint};
use super::observed::{Standards, Supply, standard};
use super::search::{CompletionTrial, Room, Search};

/// The highest rank that is tried unasked.
const MOST_CHOSEN: usize = 256;

/// A dense matrix with up to this many entries, or with a quarter observed, is quicker to copy than to
/// read in place, and the copy is small.
const SMALL_COPY: usize = 1 << 20;

/// A rank and a penalty for the entries in one set of units, and the evidence for them.
pub(super) struct Choice {
    /// The units, if not the data's own.
    pub standards: Option<Standards>,
    pub rank: usize,
    pub penalty: f64,
    pub start: Start,
    /// Whether the components lowered the held-out error; `None` if nothing was held out.
    pub helps: Option<bool>,
    pub trials: Vec<CompletionTrial>,
    /// The column, value and prediction of each held-out entry, in the data's own units.
    pub held_out: Vec<(usize, f64, f64)>,
}

impl Choice {
    /// The `entries`, of this shape and number, in the chosen units. If they are only `data` times
    /// `unit`, then `data` is read in place.
    pub fn rows_to_fit<'d>(
        &self,
        data: Matrix<'d>,
        mut entries: Supply<'_>,
        (shape, observed): ((usize, usize), usize),
        unit: f64,
    ) -> Result<ByRow<'d>> {
        if let Some(standards) = &self.standards {
            return Ok(ByRow::Owned(standards.apply(entries.take()?.view())?));
        }
        let readable = match data {
            Matrix::Sparse(given) => given.nnz() == observed,
            Matrix::Dense(_) => observed > SMALL_COPY.max(shape.0 * shape.1 / 4),
        };
        Ok(match readable && shape == data.shape() && !self.is_gaussian() {
            true => ByRow::Borrowed(Lines { matrix: data, observed, unit }),
            false => ByRow::Owned(entries.take()?),
        })
    }

    pub fn is_gaussian(&self) -> bool {
        matches!(self.start, Start::Gaussian(..))
    }
}

/// What the final fit starts from.
pub(super) enum Start {
    Biases,
    Factors(Factors),
    Gaussian(Gaussian, Restraint),
}

impl Completion<'_> {
    /// A normal distribution of rows needs only so many of them, so a long table is first judged by
    /// a sample, which spares it the search by least squares.
    ///
    /// The search uses up the copy `held`, and `make` gives another.
    pub(super) fn choose_model<'s>(
        &self,
        held: Csr,
        make: &'s dyn Fn() -> Result<Csr>,
        unit: f64,
    ) -> Result<(Choice, Supply<'s>)> {
        let entries = held.view();
        let standards = self.standardize.unwrap_or(self.penalty.is_none());
        let standards = standards.then(|| Standards::new(entries, self.biases)).transpose()?;
        let standards =
            standards.filter(|standards| self.standardize.is_some() || standards.unlike());
        let full = entries.nrows().min(entries.ncols());
        let sample = self.allows_gaussian(entries).then(|| gaussian::sample(entries, self.seed));
        let mut entries = Supply { held: Some(held), make };
        if let Some(sample) = sample.flatten() {
            let full = sample.view().nrows().min(sample.view().ncols());
            let mut sample = Supply { held: None, make: &|| Ok(sample.clone()) };
            let choice = self.choose_units(&mut sample, full, standards.clone(), unit)?;
            if choice.is_gaussian() {
                return Ok((choice, entries));
            }
        }
        Ok((self.choose_units(&mut entries, full, standards, unit)?, entries))
    }

    fn allows_gaussian(&self, entries: CsrView<'_>) -> bool {
        // With so many entries for each factor, a row's factors are as good as known, and averaging gains nothing.
        const AMPLE: usize = 10;
        let is_ample =
            self.rank.is_some_and(|rank| entries.nnz() / entries.nrows().max(1) / AMPLE >= rank);
        self.penalty.is_none()
            && self.biases
            && !self.is_convex()
            && !is_ample
            && gaussian::suits(entries)
    }

    /// Chooses in the data's units, in `standards`, or in both to keep the better.
    fn choose_units(
        &self,
        entries: &mut Supply<'_>,
        full: usize,
        standards: Option<Standards>,
        unit: f64,
    ) -> Result<Choice> {
        let as_given = |entries: &mut Supply<'_>| {
            self.choose(|| entries.take(), full, self.penalty.map(|p| (p * unit).min(1e100)))
        };
        let Some(standards) = standards else {
            return as_given(entries);
        };
        let mut choice =
            self.choose(|| standards.apply(entries.take()?.view()), full, self.penalty)?;
        for (j, value, guess) in &mut choice.held_out {
            for x in [value, guess] {
                *x = standards.centres[*j] + standards.spreads[*j] * *x;
            }
        }
        if self.standardize.is_none() {
            // Every column has the same say, and no few entries of a long-tailed one decide.
            let error = |choice: &Choice| {
                let missed = |&(j, value, guess): &(usize, f64, f64)| {
                    standard(value - guess, standards.spreads[j]).abs()
                };
                choice
                    .held_out
                    .iter()
                    .map(missed)
                    .sum::<f64>()
                    .max(NOISELESS * choice.held_out.len() as f64)
            };
            let plain = as_given(entries)?;
            if error(&plain) <= error(&choice) {
                return Ok(plain);
            }
        }
        Ok(Choice { standards: Some(standards), ..choice })
    }

    /// `full` is the length of the shorter side of the `entries`.
    fn choose(
        &self,
        entries: impl FnOnce() -> Result<Csr>,
        full: usize,
        penalty: Option<f64>,
    ) -> Result<Choice> {
        let rank = self.rank.unwrap_or(full);
        let given = Choice {
            standards: None,
            rank,
            penalty: penalty.unwrap_or(1.0),
            start: Start::Biases,
            helps: None,
            trials: Vec::new(),
            held_out: Vec::new(),
        };
        if penalty.is_some() && (self.rank.is_some() || self.is_convex()) {
            return Ok(given);
        }
        let entries = entries()?;
        let open = self.allows_gaussian(entries.view());
        let Some(mut search) =
            Search::new(entries, penalty, self.biases, self.seed, self.observer)?
        else {
            return Ok(given);
        };
        let most = self.rank.unwrap_or(full.min(MOST_CHOSEN));
        let (mut best, rank) = if self.is_convex() {
            (search.choose_penalty(Room::Growing(most))?, rank)
        } else if self.rank.is_some() {
            (search.choose_penalty(Room::Fixed(most))?, rank)
        } else {
            let best = search.choose_rank(most)?;
            let rank = best.rank();
            (best, rank)
        };
        let rival = if open { search.choose_gaussian(self.rank, &best)? } else { None };
        let judged = rival.as_ref().map_or(&best, |rival| &rival.judged);
        let held_out = search.predictions(&judged.fits).collect();
        let (penalty, helps) = (judged.penalty, Some(search.beats_biases(judged)));
        let start = match rival {
            Some(mut rival) => Start::Gaussian(rival.fits.swap_remove(0), rival.restraint),
            None => Start::Factors(best.fits.swap_remove(0)),
        };
        Ok(Choice { rank, penalty, start, helps, trials: search.trials, held_out, ..given })
    }
}
