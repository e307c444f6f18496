//! Data in which fewer than k lines dwarf the rest. Coordinate descent cannot move the other lines'
//! fit without disturbing theirs, so it gets a second start: a fit of the data with those few
//! scaled down.

use rankwise_core::{Csr, Result};
use rankwise_linalg::{Mat, Matrix};

use super::Problem;

/// How many times the k-th longest line's length the longest must have to count as dwarfing it.
const DWARFING: f64 = 30.0;

/// The most entries for which a second copy of the data is made.
const MOST_ENTRIES: usize = 1 << 20;

/// A copy of the data at unit scale, with its longest lines divided down.
pub(super) struct Tempered {
    copy: Values,
    /// The divisor of each row, then of each column.
    divisors: [Vec<f64>; 2],
}

enum Values {
    Dense(Mat<f64>),
    Sparse(Csr),
}

impl Tempered {
    /// `None` unless the data needs it.
    pub fn new(problem: &Problem<'_>, k: usize) -> Result<Option<Self>> {
        if problem.stored() > MOST_ENTRIES {
            return Ok(None);
        }
        let (n, d) = problem.data.shape();
        let mut squares = [vec![0.0; n], vec![0.0; d]];
        for i in 0..n {
            squares[0][i] = problem.data.row(i).fold(0.0, |sum, (j, value)| {
                let square = (value * problem.unit).max(0.0).powi(2);
                squares[1][j] += square;
                sum + square
            });
        }
        let divisors = squares.map(|squares| divisors(squares, k));
        if divisors.iter().flatten().all(|&divisor| divisor == 1.0) {
            return Ok(None);
        }
        let [rows, columns] = &divisors;
        let entry = |i: usize, j: usize, value| value * problem.unit / rows[i] / columns[j];
        let row = |i| problem.data.row(i).map(move |(j, value)| (j as u32, entry(i, j, value)));
        let copy = match problem.data {
            Matrix::Dense(dense) => {
                Values::Dense(Mat::from_fn(n, d, |i, j| entry(i, j, dense[(i, j)])))
            }
            Matrix::Sparse(_) => Values::Sparse(Csr::from_rows(d, (0..n).map(row))?),
        };
        Ok(Some(Self { copy, divisors }))
    }

    pub fn data(&self) -> Matrix<'_> {
        match &self.copy {
            Values::Dense(dense) => dense.into(),
            Values::Sparse(sparse) => sparse.into(),
        }
    }

    /// Turns factors of the copy times `unit` into factors of the data.
    pub fn restore(&self, factors: [Mat<f64>; 2], unit: f64) -> [Mat<f64>; 2] {
        [0, 1].map(|side| {
            let (factor, divisors) = (&factors[side], &self.divisors[side]);
            Mat::from_fn(factor.nrows(), factor.ncols(), |i, a| {
                factor[(i, a)] * divisors[i] / unit.sqrt()
            })
        })
    }
}

/// What brings each line down to the length of the k-th longest, if that is dwarfed; otherwise
/// ones.
fn divisors(squares: Vec<f64>, k: usize) -> Vec<f64> {
    let kth = *squares.clone().select_nth_unstable_by(k - 1, |a, b| b.total_cmp(a)).1;
    let dwarfed = kth > 0.0 && squares.iter().any(|&square| square > DWARFING * DWARFING * kth);
    let divisor = |square: f64| if dwarfed { (square.sqrt() / kth.sqrt()).max(1.0) } else { 1.0 };
    squares.into_iter().map(divisor).collect()
}
