//! The unknowns of a completion, and the changes to them that leave every prediction as it is.

use rankwise_core::{Result, check_memory};
use rankwise_linalg::simd::Rows;
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, gram, multiply, product, svd};

/// The slots before the first component. Side `s` has its bias in slot `s` and 1 in the other, so
/// that one dot product gives a whole prediction.
pub(super) const BIASES: usize = 2;

/// A component this far below the largest is rounding error.
const NEGLIGIBLE: f64 = 1e-13;

/// The mean, and the biases and factors of the rows (side 0) and of the columns (side 1).
#[derive(Clone)]
pub(super) struct Factors {
    pub mean: f64,
    pub sides: [Rows<f64>; 2],
    /// The singular values, as of the last [`balance`](Self::balance).
    pub values: Vec<f64>,
}

/// A table of zeros with room for `rank` components, in whole vectors.
pub(super) fn table(lines: usize, rank: usize) -> Result<Rows<f64>> {
    let stride = (BIASES + rank).next_multiple_of(8);
    check_memory("the factors", lines, stride)?;
    Ok(Rows::zeros(lines, stride))
}

pub(super) fn slots(table: &Rows<f64>) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(table.flat(), table.nrows(), table.stride())
}

pub(super) fn slots_mut(table: &mut Rows<f64>) -> MatMut<'_, f64> {
    let (lines, stride) = (table.nrows(), table.stride());
    MatMut::from_row_major_slice_mut(table.flat_mut(), lines, stride)
}

fn lines_mut(table: &mut Rows<f64>) -> impl Iterator<Item = &mut [f64]> {
    let stride = table.stride();
    table.flat_mut().chunks_exact_mut(stride)
}

/// The sum of a table's rows, each times its number in `slot`.
fn weighted_sum(table: &Rows<f64>, slot: usize) -> Mat<f64> {
    product(slots(table).transpose(), slots(table).subcols(slot, 1).to_owned().as_ref())
}

impl Factors {
    /// Biases with no component.
    pub fn new(mean: f64, biases: [&[f64]; 2]) -> Result<Self> {
        let mut sides = [table(biases[0].len(), 0)?, table(biases[1].len(), 0)?];
        for (side, table) in sides.iter_mut().enumerate() {
            for (line, &bias) in lines_mut(table).zip(biases[side]) {
                (line[side], line[1 - side]) = (bias, 1.0);
            }
        }
        Ok(Self { mean, sides, values: Vec::new() })
    }

    pub fn rank(&self) -> usize {
        self.values.len()
    }

    pub fn components(&self, side: usize) -> MatRef<'_, f64> {
        slots(&self.sides[side]).subcols(BIASES, self.rank())
    }

    pub fn biases(&self, side: usize) -> impl Iterator<Item = f64> {
        slots(&self.sides[side]).col(side).iter().copied()
    }

    pub fn predict(&self, row: usize, column: usize) -> f64 {
        let used = BIASES + self.rank();
        self.mean + unordered_dot(&self.sides[0].row(row)[..used], self.sides[1].row(column))
    }

    /// The same biases, with components of these `values` that `write` fills in for each side.
    pub fn rebuilt(
        &self,
        values: Vec<f64>,
        write: impl Fn(usize, MatMut<'_, f64>),
    ) -> Result<Self> {
        let rank = values.len();
        let mut sides = [table(self.sides[0].nrows(), rank)?, table(self.sides[1].nrows(), rank)?];
        for (side, table) in sides.iter_mut().enumerate() {
            let (mut biases, rest) = slots_mut(table).split_at_col_mut(BIASES);
            biases.copy_from(slots(&self.sides[side]).subcols(0, BIASES));
            write(side, rest.subcols_mut(0, rank));
        }
        Ok(Self { mean: self.mean, sides, values })
    }

    /// The same biases with other components, given as orthonormal vectors.
    pub fn with_directions(&self, vectors: [MatRef<'_, f64>; 2]) -> Result<Self> {
        self.rebuilt(vec![1.0; vectors[0].ncols()], |side, mut out| out.copy_from(vectors[side]))
    }

    /// The components that `keep` accepts, by number.
    pub fn retain(&self, keep: impl Fn(usize) -> bool) -> Result<Self> {
        let kept: Vec<usize> = (0..self.rank()).filter(|&c| keep(c)).collect();
        self.rebuilt(kept.iter().map(|&c| self.values[c]).collect(), |side, mut out| {
            for line in 0..out.nrows() {
                let old = &self.sides[side].row(line)[BIASES..];
                kept.iter().enumerate().for_each(|(new, &c)| out[(line, new)] = old[c]);
            }
        })
    }

    /// These components, then the first `values.len()` of `directions`, of those sizes.
    pub fn extended(&self, directions: &Self, values: &[f64]) -> Result<Self> {
        let roots: Vec<f64> = values.iter().map(|value| value.sqrt()).collect();
        self.rebuilt([&self.values, values].concat(), |side, out| {
            let (mut old, mut new) = out.split_at_col_mut(self.rank());
            old.copy_from(self.components(side));
            for line in 0..new.nrows() {
                let unit = &directions.sides[side].row(line)[BIASES..];
                roots.iter().enumerate().for_each(|(c, root)| new[(line, c)] = root * unit[c]);
            }
        })
    }

    /// Rewrites the factors as P√Σ and Q√Σ, the singular vectors of their product. No other pair has
    /// a smaller penalty, and alternating steps alone take very long to find it.
    pub fn balance(&mut self) -> Result<()> {
        if self.rank() == 0 {
            return Ok(());
        }
        let roots = [0, 1].map(|side| cholesky(gram(self.components(side))));
        let core = svd(product(roots[0].transpose(), roots[1].as_ref()).as_ref())?;
        let values = Vec::from_iter(core.s.iter().copied().filter(|&s| s > NEGLIGIBLE * core.s[0]));
        let turns = [(&roots[1], &core.v), (&roots[0], &core.u)].map(|(root, vectors)| {
            let scaled = |i, c: usize| vectors[(i, c)] / values[c].sqrt();
            product(root.as_ref(), Mat::from_fn(self.rank(), values.len(), scaled).as_ref())
        });
        *self = self.rebuilt(values, |side, out| {
            multiply(out, Accum::Add, self.components(side), turns[side].as_ref(), 1.0);
        })?;
        Ok(())
    }

    /// Trades between balanced factors, biases and mean, to lower the penalty. A vector added to
    /// every factor of one side is undone by the other side's biases.
    pub fn recentre(&mut self, penalty: f64, bias_penalties: [f64; 2]) {
        for side in 0..2 {
            let (other, lines) = (1 - side, self.sides[side].nrows() as f64);
            let sums = weighted_sum(&self.sides[side], other);
            let overlaps = weighted_sum(&self.sides[other], other);
            let (sums, overlaps) = (sums.col_as_slice(0), overlaps.col_as_slice(0));
            let mut shift = vec![0.0; sums.len()];
            shift[side] = -sums[side] / lines;
            for (slot, value) in (BIASES..).zip(&self.values) {
                let slope = bias_penalties[other] * overlaps[slot] - penalty * sums[slot];
                let curvature = penalty * lines + bias_penalties[other] * value;
                shift[slot] = slope / curvature.max(f64::MIN_POSITIVE);
            }
            for line in lines_mut(&mut self.sides[side]) {
                line.iter_mut().zip(&shift).for_each(|(value, shift)| *value += shift);
            }
            self.mean -= std::mem::take(&mut shift[side]);
            for line in lines_mut(&mut self.sides[other]) {
                line[other] -= unordered_dot(line, &shift);
            }
        }
    }
}

/// The dot product over the length of `left`, summed in an order that vectorises.
pub(super) fn unordered_dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<4>(), right[..left.len()].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let rest: f64 = left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// The lower triangular L with LLᵀ = `gram`, which may be singular.
fn cholesky(mut gram: Mat<f64>) -> Mat<f64> {
    let size = gram.nrows();
    let mut lower = Mat::zeros(size, size);
    for j in 0..size {
        let diagonal = gram[(j, j)];
        let column = &mut gram.col_as_slice_mut(j)[j..];
        for earlier in (0..j).map(|c| &lower.col_as_slice(c)[j..]) {
            column.iter_mut().zip(earlier).for_each(|(x, l): (_, &f64)| *x -= l * earlier[0]);
        }
        if column[0] > NEGLIGIBLE * diagonal {
            let root = column[0].sqrt();
            lower.col_as_slice_mut(j)[j..].iter_mut().zip(column).for_each(|(l, x)| *l = *x / root);
        }
    }
    lower
}
