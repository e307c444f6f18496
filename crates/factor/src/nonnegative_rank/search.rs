//! A search for exact factors of one size: descents by extrapolated coordinate steps, each from the
//! best factors so far with a term or two drawn afresh.

use rand::RngExt;
use rankwise_core::{Observer, Result, Stream};
use rankwise_linalg::Mat;

use super::ExactFactors;
use super::balanced::Balanced;
use crate::nmf::improve_unpenalised;

/// The multiplications that count as one step of effort.
const STEP_WORK: usize = 10_000;

/// A descent ends when this many iterations have not cut the error to [`PROGRESS`] of what it was.
const WINDOW: usize = 40;
const PROGRESS: f64 = 0.9;

/// After this many descents without progress, every term is drawn afresh.
const PATIENCE: usize = 15;

/// `W` and `Hᵀ`: a column of each makes a term.
type Terms = [Mat<f64>; 2];

pub(super) fn factorise(
    matrix: &Balanced,
    size: usize,
    effort: usize,
    random: &mut Stream,
    observer: &dyn Observer,
) -> Result<Option<ExactFactors>> {
    let (n, d) = matrix.values.shape();
    let iterations = effort / (3 * size * (n * d + size * (n + d))).div_ceil(STEP_WORK);
    let mut search = Search { matrix, observer, done: 0, iterations };
    let (mut best, mut least) = ([Mat::zeros(n, size), Mat::zeros(d, size)], f64::INFINITY);
    let mut idle = PATIENCE;
    while search.done < iterations {
        let mut terms = best.clone();
        if idle == PATIENCE {
            (0..size).for_each(|term| redraw(&mut terms, term, random));
            least = f64::INFINITY;
        } else {
            (0..2).for_each(|_| redraw(&mut terms, random.random_range(0..size), random));
        }
        let error = search.descend(&mut terms)?;
        if error <= matrix.tolerance {
            return Ok(matrix.verified(terms[0].as_ref(), terms[1].transpose()));
        }
        idle = if error < PROGRESS * least { 0 } else { idle + 1 };
        if error < least {
            (best, least) = (terms, error);
        }
    }
    Ok(None)
}

/// Exact factors tend to be sparse, so half of a new term's entries are zero.
fn redraw(terms: &mut Terms, term: usize, random: &mut Stream) {
    let scale = 4.0 / ((terms[1].nrows() * terms[1].ncols()) as f64).sqrt();
    for factor in terms {
        factor
            .col_as_slice_mut(term)
            .fill_with(|| scale * random.random_range(-1.0..1.0f64).max(0.0));
    }
}

struct Search<'a> {
    matrix: &'a Balanced,
    observer: &'a dyn Observer,
    done: usize,
    iterations: usize,
}

impl Search<'_> {
    /// Improves the terms until they are exact or stall, and returns their error.
    fn descend(&mut self, terms: &mut Terms) -> Result<f64> {
        let values = self.matrix.values.as_ref();
        let mut plain = terms.clone();
        let (mut error, mut checkpoint, mut run) = (f64::INFINITY, f64::INFINITY, 0.0);
        for iteration in 1..=self.iterations - self.done {
            self.done += 1;
            // Nesterov's momentum, which starts again whenever the error rises.
            let momentum = run / (run + 3.0);
            for (side, data) in [(0, values), (1, values.transpose())] {
                let mut improved = terms[side].clone();
                improve_unpenalised(data, &terms[1 - side], 2, &mut improved);
                terms[side] = Mat::from_fn(improved.nrows(), improved.ncols(), |i, j| {
                    (improved[(i, j)] + momentum * (improved[(i, j)] - plain[side][(i, j)]))
                        .max(0.0)
                });
                plain[side] = improved;
            }
            let before = error;
            error = self.matrix.error(terms[0].as_ref(), terms[1].transpose());
            run = if error > before { 0.0 } else { run + 1.0 };
            if error <= self.matrix.tolerance {
                break;
            }
            if iteration % WINDOW == 0 {
                self.observer.step("searching", self.done, self.iterations)?;
                if error > PROGRESS * checkpoint {
                    break;
                }
                checkpoint = error;
            }
        }
        Ok(error)
    }
}
