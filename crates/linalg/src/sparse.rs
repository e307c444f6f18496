//! Products of a sparse matrix with dense blocks.
//!
//! A block is taken eight columns at a time, laid out so that a stored entry touches one cache line.
//! Products with the transpose scatter their terms, so no transposed copy is made.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use faer::{Mat, MatMut, MatRef};
use pulp::Simd;
use rankwise_core::{CsrView, Result};
use rayon::prelude::*;

use crate::eigen::check_square;
use crate::simd::{Isa, Kernel, Lanes};
use crate::{Operator, SymmetricOperator};

const WIDTH: usize = 8;

/// Fewer entries than this are not worth handing to another thread.
const SHARE_ENTRIES: usize = 1 << 14;

/// The rows of a block that one task lays out anew.
const TILE: usize = 4096;

/// One row of eight columns of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f64; WIDTH]);

/// A sparse matrix as an [`Operator`], and as a [`SymmetricOperator`] if both its triangles are stored.
/// Its products are parallel, cost O(stored entries) a column, and have the same bits at any thread
/// count.
#[derive(Clone, Debug)]
pub struct SparseOperator<'a> {
    matrix: CsrView<'a>,
    /// Ranges of rows with about equal numbers of entries.
    gathering: Vec<Range<usize>>,
    /// The same, but fewer, since each scatters into sums of its own.
    scattering: Vec<Range<usize>>,
}

impl<'a> SparseOperator<'a> {
    /// Borrows the matrix.
    pub fn new(matrix: impl Into<CsrView<'a>>) -> Self {
        let matrix = matrix.into();
        let most = (matrix.nnz() / SHARE_ENTRIES).clamp(1, 64);
        let per_column = matrix.nnz() / matrix.ncols().max(1);
        let scattering = (per_column / 16).clamp(2, 16).min(most);
        Self { matrix, gathering: shares(matrix, most), scattering: shares(matrix, scattering) }
    }

    /// The sum over shares of rows of what `terms` scatters.
    fn scatter<'t>(&self, terms: impl Fn(Range<usize>) -> Terms<'t> + Sync, out: MatMut<'_, f64>) {
        let sum_share = |rows: &Range<usize>| {
            let mut sums = vec![Line::zeroed(); self.matrix.ncols()];
            let (terms, rows) = (terms(rows.clone()), self.matrix.slice_rows(rows.clone()));
            Isa::best().run(Scatter { rows, terms, sums: &mut sums });
            sums
        };
        let sums: Vec<_> = self.scattering.par_iter().map(sum_share).collect();
        out.par_row_chunks_mut(TILE).enumerate().for_each(|(tile, out)| {
            let total = |row: usize| {
                let lines = sums.iter().map(|sums| sums[tile * TILE + row]);
                lines.fold(Line::zeroed(), |a, b| Line(std::array::from_fn(|i| a.0[i] + b.0[i])))
            };
            unpack(out, total);
        });
    }
}

impl Operator for SparseOperator<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.matrix.nrows(), self.matrix.ncols())
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        by_panels(block, self.shape(), |lines, mut out| {
            let mut tasks = Vec::new();
            for rows in &self.gathering {
                let share;
                (share, out) = out.split_at_row_mut(rows.len());
                tasks.push(Gather {
                    rows: self.matrix.slice_rows(rows.clone()),
                    lines,
                    out: share,
                });
            }
            tasks.into_par_iter().for_each(|task| Isa::best().run(task));
        })
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let (rows, columns) = self.shape();
        by_panels(block, (columns, rows), |lines, out| {
            self.scatter(|rows| Terms::Given(&lines[rows]), out);
        })
    }

    fn apply_normal(&self, block: MatRef<'_, f64>, weight: f64) -> Mat<f64> {
        let columns = self.matrix.ncols();
        by_panels(block, (columns, columns), |lines, out| {
            self.scatter(|_| Terms::Gathered { lines, weight }, out);
        })
    }
}

impl SymmetricOperator for SparseOperator<'_> {
    fn dimension(&self) -> usize {
        self.matrix.nrows()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        Operator::apply(self, block)
    }

    fn check(&self) -> Result<()> {
        check_square(self.shape())
    }
}

/// Cuts the rows into a power of two of ranges, at most `most`.
fn shares(matrix: CsrView<'_>, most: usize) -> Vec<Range<usize>> {
    let count = 1 << most.ilog2();
    let (mut shares, mut start, mut seen) = (Vec::new(), 0, 0);
    for (row, (columns, _)) in matrix.rows().enumerate() {
        seen += columns.len();
        if shares.len() + 1 < count && seen * count >= (shares.len() + 1) * matrix.nnz() {
            shares.push(std::mem::replace(&mut start, row + 1)..row + 1);
        }
    }
    shares.push(start..matrix.nrows());
    shares
}

/// The product of a matrix of this shape with `block`, given how to take it with eight columns.
fn by_panels(
    block: MatRef<'_, f64>,
    (rows, columns): (usize, usize),
    multiply: impl Fn(&[Line], MatMut<'_, f64>),
) -> Mat<f64> {
    assert_eq!(block.nrows(), columns, "the block's rows must match the operator");
    let mut out = Mat::zeros(rows, block.ncols());
    let mut lines = vec![Line::zeroed(); columns];
    for start in (0..block.ncols()).step_by(WIDTH) {
        let panel = start..block.ncols().min(start + WIDTH);
        let tiles = block.get(.., panel.clone()).par_row_chunks(TILE);
        lines.par_chunks_mut(TILE).zip(tiles).for_each(|(lines, tile)| {
            for (lane, column) in tile.col_iter().enumerate() {
                lines.iter_mut().zip(column.iter()).for_each(|(line, &value)| line.0[lane] = value);
            }
        });
        multiply(&lines, out.get_mut(.., panel));
    }
    out
}

#[inline(always)]
fn unpack(mut out: MatMut<'_, f64>, mut line: impl FnMut(usize) -> Line) {
    for row in 0..out.nrows() {
        out.as_mut()
            .row_mut(row)
            .iter_mut()
            .zip(line(row).0)
            .for_each(|(slot, value)| *slot = value);
    }
}

struct Gather<'a> {
    rows: CsrView<'a>,
    lines: &'a [Line],
    out: MatMut<'a, f64>,
}

impl Kernel for Gather<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        unpack(
            self.out,
            #[inline(always)]
            |row| gather(simd, self.rows.row(row), self.lines),
        );
    }
}

/// The line that each row spreads over its columns.
enum Terms<'a> {
    Given(&'a [Line]),
    Gathered { lines: &'a [Line], weight: f64 },
}

struct Scatter<'a> {
    rows: CsrView<'a>,
    terms: Terms<'a>,
    sums: &'a mut [Line],
}

impl Kernel for Scatter<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for row in 0..self.rows.nrows() {
            let (columns, values) = self.rows.row(row);
            let mut term = Line::zeroed();
            match self.terms {
                Terms::Given(lines) => term = lines[row],
                Terms::Gathered { lines, weight } => {
                    add(simd, &mut term, weight, &gather(simd, (columns, values), lines));
                }
            }
            for (&column, &value) in columns.iter().zip(values) {
                add(simd, &mut self.sums[column as usize], value, &term);
            }
        }
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, (columns, values): (&[u32], &[f64]), lines: &[Line]) -> Line {
    // Four sums hide the latency of one.
    let mut sums = [Line::zeroed(); 4];
    let ((columns, last_columns), (values, last_values)) =
        (columns.as_chunks::<4>(), values.as_chunks::<4>());
    for (columns, values) in columns.iter().zip(values) {
        for i in 0..4 {
            add(simd, &mut sums[i], values[i], &lines[columns[i] as usize]);
        }
    }
    let [mut a, b, mut c, d] = sums;
    for (&column, &value) in last_columns.iter().zip(last_values) {
        add(simd, &mut a, value, &lines[column as usize]);
    }
    add(simd, &mut c, 1.0, &d);
    add(simd, &mut c, 1.0, &b);
    add(simd, &mut a, 1.0, &c);
    a
}

/// `sum += weight · line`.
#[inline(always)]
fn add<S: Simd>(simd: S, sum: &mut Line, weight: f64, line: &Line) {
    let weight = simd.splat_f64s(weight);
    let sums: &mut [S::f64s] = cast_slice_mut(&mut sum.0);
    for (sum, &vector) in sums.iter_mut().zip(cast_slice(&line.0)) {
        *sum = simd.mul_add_e_f64s(weight, vector, *sum);
    }
}
