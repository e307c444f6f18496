//! The passes in which a completion spends its time.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use rankwise_core::CsrView;
use rankwise_linalg::simd::{Isa, Kernel, Lanes, Rows};
use rayon::prelude::*;

use super::entries::Lines;

/// About this many multiplications make a share of a pass that is worth a thread.
const SHARE_WORK: usize = 1 << 17;

/// Rows in one share of a pass. It depends on sizes alone, so sums do not depend on the threads.
fn share(entries: Lines<'_>, stride: usize) -> usize {
    let work = (entries.observed + entries.count()) * stride;
    entries.count().div_ceil(work.div_ceil(SHARE_WORK)).max(1)
}

/// One ridge regression for each row of `entries`, on the rows of `design` that it names.
#[derive(Clone, Copy)]
pub(super) struct Ridge<'a> {
    pub entries: Lines<'a>,
    /// Subtracted from every entry.
    pub mean: f64,
    pub design: &'a Rows<f64>,
    /// Each unknown's penalty, or `None` to hold it fixed.
    pub penalties: &'a [Option<f64>],
    /// The mean square of each column of `design`, for the preconditioner.
    pub squares: &'a [f64],
    /// A row is done when its squared gradient has shrunk by this factor.
    pub reduction: f64,
    /// Each row moves this multiple of the way to its solution. Any below 2 is a descent.
    pub relaxation: f64,
}

impl Ridge<'_> {
    /// Improves `unknowns` by conjugate gradients, whose steps cost O(k) an entry where the normal
    /// equations would cost O(k²). Returns the fall in squared error plus penalty, before relaxation.
    pub fn solve(self, unknowns: &mut Rows<f64>) -> f64 {
        let stride = unknowns.stride();
        let rows = share(self.entries, stride);
        let shares = unknowns.flat_mut::<f64>().par_chunks_mut(rows * stride).enumerate();
        let falls = shares.map(|(index, unknowns)| {
            let first = index * rows;
            self.entries.with_range(first..first + unknowns.len() / stride, |entries| {
                Isa::best().run(Solve(self, entries, unknowns))
            })
        });
        falls.collect::<Vec<_>>().iter().sum()
    }
}

struct Solve<'a>(Ridge<'a>, CsrView<'a>, &'a mut [f64]);

impl Kernel for Solve<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let Self(ridge, entries, unknowns) = self;
        let stride = ridge.design.stride();
        let mut scratch = Rows::<f64>::zeros(7, stride);
        for (slot, penalty) in ridge.penalties.iter().enumerate() {
            scratch.row_mut(0)[slot] = penalty.unwrap_or(0.0);
            scratch.row_mut(1)[slot] = penalty.map_or(f64::INFINITY, |p| p.max(f64::MIN_POSITIVE));
            scratch.row_mut(2)[slot] = ridge.squares[slot];
        }
        scratch.row_mut(1)[ridge.penalties.len()..].fill(f64::INFINITY);
        let (design, width) = (ridge.design.flat::<S::f64s>(), stride / S::F64_LANES);
        let mut lines = scratch.flat_mut::<S::f64s>().chunks_exact_mut(width);
        let [penalty, floor, squares, inverse, slope, direction, bend] =
            std::array::from_fn(|_| &mut lines.next().expect("seven lines")[..width]);

        let mut fall = 0.0;
        let unknowns = cast_slice_mut::<_, S::f64s>(unknowns).chunks_exact_mut(width);
        for (unknown, (columns, values)) in unknowns.zip(entries.rows()) {
            let count = simd.splat_f64s(columns.len() as f64);
            for w in 0..width {
                let diagonal = simd.mul_add_e_f64s(count, squares[w], floor[w]);
                inverse[w] = simd.div_f64s(simd.splat_f64s(1.0), diagonal);
                slope[w] = simd.neg_f64s(simd.mul_f64s(penalty[w], unknown[w]));
                direction[w] = Zeroable::zeroed();
            }
            pull(
                simd,
                design,
                columns,
                |entry| values[entry] * ridge.entries.unit - ridge.mean,
                unknown,
                slope,
            );
            let (mut last, mut enough) = (f64::INFINITY, 0.0);
            // Rounding can delay conjugate gradients past the number of unknowns.
            for step in 0..8 * ridge.penalties.len() {
                let mut size = simd.splat_f64s(0.0);
                for w in 0..width {
                    size = simd.mul_add_e_f64s(simd.mul_f64s(inverse[w], slope[w]), slope[w], size);
                }
                let size = simd.reduce_sum_f64s(size);
                if size <= enough {
                    break;
                }
                if step == 0 {
                    enough = size * ridge.reduction;
                }
                let kept = simd.splat_f64s(size / std::mem::replace(&mut last, size));
                for w in 0..width {
                    let steepest = simd.mul_f64s(inverse[w], slope[w]);
                    direction[w] = simd.mul_add_e_f64s(kept, direction[w], steepest);
                    bend[w] = simd.neg_f64s(simd.mul_f64s(penalty[w], direction[w]));
                }
                pull(simd, design, columns, |_| 0.0, direction, bend);
                let length = -size / dot(simd, direction, bend);
                // A direction that the entries barely see is rounding error.
                if !(length > 0.0 && length < 1e12) {
                    break;
                }
                fall += length * size;
                let moved = simd.splat_f64s(length * ridge.relaxation);
                for w in 0..width {
                    unknown[w] = simd.mul_add_e_f64s(moved, direction[w], unknown[w]);
                    slope[w] = simd.mul_add_e_f64s(simd.splat_f64s(length), bend[w], slope[w]);
                }
            }
        }
        fall
    }
}

#[inline(always)]
fn dot<S: Lanes>(simd: S, left: &[S::f64s], right: &[S::f64s]) -> f64 {
    let mut sum = simd.splat_f64s(0.0);
    for (&a, &b) in left.iter().zip(right) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    simd.reduce_sum_f64s(sum)
}

/// Adds (target − v · `point`) v to `sum`, for each row v of `design` that `columns` names.
#[inline(always)]
fn pull<S: Lanes>(
    simd: S,
    design: &[S::f64s],
    columns: &[u32],
    target: impl Fn(usize) -> f64,
    point: &[S::f64s],
    sum: &mut [S::f64s],
) {
    let (fours, rest) = columns.as_chunks::<4>();
    for (index, four) in fours.iter().enumerate() {
        pull_group(simd, design, four, |n| target(4 * index + n), point, sum);
    }
    for (index, &one) in rest.iter().enumerate() {
        pull_group(simd, design, &[one], |_| target(4 * fours.len() + index), point, sum);
    }
}

/// Entries taken together hide each other's latency, and share the loads and stores of `sum`.
#[inline(always)]
fn pull_group<S: Lanes, const N: usize>(
    simd: S,
    design: &[S::f64s],
    columns: &[u32; N],
    target: impl Fn(usize) -> f64,
    point: &[S::f64s],
    sum: &mut [S::f64s],
) {
    let width = point.len();
    let mut rows = [point; N];
    for n in 0..N {
        rows[n] = &design[columns[n] as usize * width..][..width];
    }
    let mut errors = [simd.splat_f64s(0.0); N];
    for (w, &coordinate) in point.iter().enumerate() {
        for n in 0..N {
            errors[n] = simd.mul_add_e_f64s(rows[n][w], coordinate, errors[n]);
        }
    }
    for (n, error) in errors.iter_mut().enumerate() {
        *error = simd.splat_f64s(target(n) - simd.reduce_sum_f64s(*error));
    }
    for (w, total) in sum[..width].iter_mut().enumerate() {
        for n in 0..N {
            *total = simd.mul_add_e_f64s(errors[n], rows[n][w], *total);
        }
    }
}

/// The mean square of each slot, with each row of `table` counted as often as `counts` says.
pub(super) fn mean_squares(table: &Rows<f64>, counts: impl Iterator<Item = usize>) -> Vec<f64> {
    Isa::best().run(MeanSquares(table, counts))
}

struct MeanSquares<'a, Counts>(&'a Rows<f64>, Counts);

impl<Counts: Iterator<Item = usize>> Kernel for MeanSquares<'_, Counts> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Vec<f64> {
        let Self(table, counts) = self;
        let (mut sums, mut total) = (Rows::<f64>::zeros(1, table.stride()), 0);
        let vectors = sums.flat_mut::<S::f64s>();
        for (line, count) in table.flat::<S::f64s>().chunks_exact(vectors.len()).zip(counts) {
            total += count;
            for (sum, &x) in vectors.iter_mut().zip(line) {
                *sum =
                    simd.mul_add_e_f64s(simd.mul_f64s(simd.splat_f64s(count as f64), x), x, *sum);
            }
        }
        sums.row(0).iter().map(|sum| sum / total as f64).collect()
    }
}

/// How well the products of two tables' rows fit the entries, and what each slot does for the fit.
pub(super) struct Audit {
    pub squared_error: f64,
    /// For each slot, the sum over entries of its term times the residual.
    pub gains: Vec<f64>,
    /// For each slot, the sum over entries of its term squared.
    pub masses: Vec<f64>,
}

impl Audit {
    pub fn new(lines: Lines<'_>, mean: f64, rows: &Rows<f64>, columns: &Rows<f64>) -> Self {
        let stride = rows.stride();
        let (count, unit) = (share(lines, stride), lines.unit);
        let shares = rows.flat::<f64>().par_chunks(count * stride).enumerate();
        let audits = shares.map(|(index, rows)| {
            lines.with_range(index * count..index * count + rows.len() / stride, |entries| {
                Isa::best().run(AuditShare { entries, unit, mean, rows, columns })
            })
        });
        let mut all =
            Self { squared_error: 0.0, gains: vec![0.0; stride], masses: vec![0.0; stride] };
        for (squared_error, sums) in audits.collect::<Vec<_>>() {
            all.squared_error += squared_error;
            let totals = all.gains.iter_mut().chain(&mut all.masses);
            totals.zip(sums.flat::<f64>()).for_each(|(total, sum)| *total += sum);
        }
        all
    }
}

struct AuditShare<'a> {
    entries: CsrView<'a>,
    unit: f64,
    mean: f64,
    rows: &'a [f64],
    columns: &'a Rows<f64>,
}

impl Kernel for AuditShare<'_> {
    type Output = (f64, Rows<f64>);

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Self::Output {
        let width = self.columns.stride() / S::F64_LANES;
        let design = self.columns.flat::<S::f64s>();
        let mut sums = Rows::<f64>::zeros(2, self.columns.stride());
        let (gains, masses) = sums.flat_mut::<S::f64s>().split_at_mut(width);
        let masses = &mut masses[..width];
        let mut squared_error = 0.0;
        let rows = cast_slice::<_, S::f64s>(self.rows).chunks_exact(width);
        for (row, (columns, values)) in rows.zip(self.entries.rows()) {
            for (&column, &value) in columns.iter().zip(values) {
                let column = &design[column as usize * width..][..width];
                let error = value * self.unit - self.mean - dot(simd, row, column);
                squared_error += error * error;
                for w in 0..width {
                    let term = simd.mul_f64s(row[w], column[w]);
                    gains[w] = simd.mul_add_e_f64s(simd.splat_f64s(error), term, gains[w]);
                    masses[w] = simd.mul_add_e_f64s(term, term, masses[w]);
                }
            }
        }
        (squared_error, sums)
    }
}
