//! Products of a sparse matrix with dense blocks.
//!
//! A block is taken a panel of up to eight columns at a time, laid out by rows so that a stored entry
//! touches one cache line. Products with the transpose scatter their terms, so no transposed copy is made.

use std::ops::Range;

use faer::{Mat, MatMut, MatRef};
use rankwise_core::{CsrView, Result};
use rayon::prelude::*;

use crate::dense::zeros;
use crate::eigen::check_square;
use crate::simd::{Isa, Kernel, Lanes, Rows};
use crate::{Operator, SymmetricOperator};

/// Fewer entries than this are not worth handing to another thread.
const SHARE_ENTRIES: usize = 1 << 14;

/// The rows of a panel that one task lays out anew.
const TILE: usize = 1 << 14;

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

/// Which product of the matrix A with a block is wanted.
#[derive(Clone, Copy)]
enum Form {
    Plain,
    Transposed,
    /// Aᵀ · (weight · A · block).
    Normal(f64),
}

impl<'a> SparseOperator<'a> {
    /// Borrows the matrix.
    pub fn new(matrix: impl Into<CsrView<'a>>) -> Self {
        let matrix = matrix.into();
        let most = (matrix.nnz() / SHARE_ENTRIES).clamp(1, 64);
        let per_column = matrix.nnz() / matrix.ncols().max(1);
        let scattering = (per_column / 24).clamp(2, 16).min(most);
        Self { matrix, gathering: shares(matrix, most), scattering: shares(matrix, scattering) }
    }

    fn multiply(&self, form: Form, block: MatRef<'_, f64>) -> Mat<f64> {
        let (rows, columns) = self.shape();
        let (takes, gives) = match form {
            Form::Plain => (columns, rows),
            Form::Transposed => (rows, columns),
            Form::Normal(_) => (columns, columns),
        };
        assert_eq!(block.nrows(), takes, "the block's rows must match the operator");
        let mut out = zeros(gives, block.ncols());
        let panels = block.par_col_chunks(8).zip(out.par_col_chunks_mut(8));
        // A small matrix stays on one thread.
        let least = if self.gathering.len() > 1 { 1 } else { usize::MAX };
        panels.with_min_len(least).for_each(|(block, out)| match block.ncols() {
            ..=2 => self.multiply_panel::<2>(form, block, out),
            3..=4 => self.multiply_panel::<4>(form, block, out),
            _ => self.multiply_panel::<8>(form, block, out),
        });
        out
    }

    fn multiply_panel<const W: usize>(
        &self,
        form: Form,
        block: MatRef<'_, f64>,
        out: MatMut<'_, f64>,
    ) {
        let mut panel = Panel::<W>::zeros(block.nrows());
        let tiles = panel.lines_mut().par_chunks_mut(TILE).zip(block.par_row_chunks(TILE));
        tiles.for_each(|(lines, tile)| by_rows(lines).get_mut(.., ..tile.ncols()).copy_from(tile));
        let mut panel = match form {
            Form::Plain => self.gather(&panel),
            Form::Transposed => self.scatter(&panel, None),
            Form::Normal(weight) => self.scatter(&panel, Some(weight)),
        };
        let tiles = panel.lines_mut().par_chunks_mut(TILE).zip(out.par_row_chunks_mut(TILE));
        tiles.for_each(|(lines, mut tile)| tile.copy_from(by_rows(lines).get(.., ..tile.ncols())));
    }

    /// A · panel.
    fn gather<const W: usize>(&self, panel: &Panel<W>) -> Panel<W> {
        let mut out = Panel::zeros(self.matrix.nrows());
        let (mut rest, mut tasks) = (out.lines_mut(), Vec::new());
        for rows in &self.gathering {
            let out;
            (out, rest) = rest.split_at_mut(rows.len());
            let rows = self.matrix.slice_rows(rows.clone());
            tasks.push(Gather { rows, lines: panel.lines(), out });
        }
        tasks.into_par_iter().for_each(|task| Isa::best().run(task));
        out
    }

    /// Aᵀ · panel or, with a weight, Aᵀ · (weight · A · panel).
    fn scatter<const W: usize>(&self, panel: &Panel<W>, weight: Option<f64>) -> Panel<W> {
        let sum_share = |share: &Range<usize>| {
            let mut sums = Panel::zeros(self.matrix.ncols());
            let rows = self.matrix.slice_rows(share.clone());
            let lines =
                if weight.is_some() { panel.lines() } else { &panel.lines()[share.clone()] };
            Isa::best().run(Scatter { rows, lines, weight, sums: sums.lines_mut() });
            sums
        };
        let mut sums: Vec<_> = self.scattering.par_iter().map(sum_share).collect();
        let mut total = sums.swap_remove(0);
        total.lines_mut().par_chunks_mut(TILE).enumerate().for_each(|(tile, totals)| {
            for share in &sums {
                let lines = &share.lines()[tile * TILE..];
                totals.iter_mut().zip(lines).for_each(|(total, line)| add(total, 1.0, line));
            }
        });
        total
    }
}

impl Operator for SparseOperator<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.matrix.nrows(), self.matrix.ncols())
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(Form::Plain, block)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(Form::Transposed, block)
    }

    fn apply_normal(&self, block: MatRef<'_, f64>, weight: f64) -> Mat<f64> {
        self.multiply(Form::Normal(weight), block)
    }
}

impl SymmetricOperator for SparseOperator<'_> {
    fn dimension(&self) -> usize {
        self.matrix.nrows()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(Form::Plain, block)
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

/// `W` columns of a block, row after row.
struct Panel<const W: usize>(Rows<f64>);

impl<const W: usize> Panel<W> {
    fn zeros(rows: usize) -> Self {
        Self(Rows::zeros(rows, W))
    }

    fn lines(&self) -> &[[f64; W]] {
        self.0.flat::<f64>().as_chunks().0
    }

    fn lines_mut(&mut self) -> &mut [[f64; W]] {
        self.0.flat_mut::<f64>().as_chunks_mut().0
    }
}

fn by_rows<const W: usize>(lines: &mut [[f64; W]]) -> MatMut<'_, f64> {
    let rows = lines.len();
    MatMut::from_row_major_slice_mut(lines.as_flattened_mut(), rows, W)
}

struct Gather<'a, const W: usize> {
    rows: CsrView<'a>,
    lines: &'a [[f64; W]],
    out: &'a mut [[f64; W]],
}

impl<const W: usize> Kernel for Gather<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        for (row, out) in self.out.iter_mut().enumerate() {
            *out = row_product(self.rows.row(row), self.lines);
        }
    }
}

struct Scatter<'a, const W: usize> {
    rows: CsrView<'a>,
    lines: &'a [[f64; W]],
    weight: Option<f64>,
    sums: &'a mut [[f64; W]],
}

impl<const W: usize> Kernel for Scatter<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        for row in 0..self.rows.nrows() {
            let (columns, values) = self.rows.row(row);
            let mut term = [0.0; W];
            match self.weight {
                Some(weight) => add(&mut term, weight, &row_product((columns, values), self.lines)),
                None => term = self.lines[row],
            }
            for (&column, &value) in columns.iter().zip(values) {
                add(&mut self.sums[column as usize], value, &term);
            }
        }
    }
}

#[inline(always)]
fn row_product<const W: usize>(
    (columns, values): (&[u32], &[f64]),
    lines: &[[f64; W]],
) -> [f64; W] {
    // Two sums hide the latency of one.
    let (mut even, mut odd) = ([0.0; W], [0.0; W]);
    let ((columns, last_column), (values, last_value)) = (columns.as_chunks(), values.as_chunks());
    for (&[a, b], &[x, y]) in columns.iter().zip(values) {
        add(&mut even, x, &lines[a as usize]);
        add(&mut odd, y, &lines[b as usize]);
    }
    if let (&[a], &[x]) = (last_column, last_value) {
        add(&mut even, x, &lines[a as usize]);
    }
    add(&mut even, 1.0, &odd);
    even
}

/// `sum += weight · line`.
#[inline(always)]
fn add<const W: usize>(sum: &mut [f64; W], weight: f64, line: &[f64; W]) {
    let (mut total, line) = (*sum, *line);
    for lane in 0..W {
        total[lane] += weight * line[lane];
    }
    *sum = total;
}
