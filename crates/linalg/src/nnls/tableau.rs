//! The columns and the target, rotated together so that the columns in use make a triangle.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::simd::{Rows, Simd};

/// Rows are padded to a whole number of the widest vectors.
const BLOCK: usize = 8;

/// Basic column `i` is zero below row `i`. The rows below the triangle therefore hold what the basic
/// columns leave of each other column, and of the target.
///
/// No multiplication is fused with an addition, so every instruction set gives the same bits.
pub(super) struct Tableau<S> {
    simd: S,
    /// The target comes after the columns.
    cells: Rows<f64>,
    width: usize,
    target: usize,
    basic: Vec<usize>,
    /// Two rows of scratch space.
    sums: Rows<f64>,
}

/// The length of a row for this many columns.
pub(super) fn row_width(columns: usize) -> usize {
    (columns + 1).next_multiple_of(BLOCK)
}

impl<S: Simd> Tableau<S> {
    pub fn new(simd: S, rows: usize, columns: usize) -> Self {
        let width = row_width(columns);
        let (cells, sums) = (Rows::zeros(rows, width), Rows::zeros(2, width));
        Self { simd, cells, width, target: columns, basic: Vec::new(), sums }
    }

    /// Starts again from these rows, in which the `basic` columns make a triangle.
    #[inline(always)]
    pub fn reset(&mut self, rows: &[f64], target: &[f64], basic: std::ops::Range<usize>) {
        self.cells.flat_mut().copy_from_slice(rows);
        for (i, &value) in target.iter().enumerate() {
            self.cells.row_mut(i)[self.target] = value;
        }
        self.basic.clear();
        self.basic.extend(basic);
    }

    pub fn basic(&self) -> &[usize] {
        &self.basic
    }

    /// For each column, its remainder's product with the residual, and that remainder's squared length.
    #[inline(always)]
    pub fn remainders(&mut self) -> [&[f64]; 2] {
        let simd = self.simd;
        self.sums.flat_mut().fill(0.0);
        let (slopes, squares) = self.sums.flat_mut::<f64>().split_at_mut(self.width);
        for row in
            self.cells.flat::<f64>()[self.basic.len() * self.width..].chunks_exact(self.width)
        {
            let residual = simd.splat_f64s(row[self.target]);
            let sums = cast_slice_mut(slopes).iter_mut().zip(cast_slice_mut(squares));
            for ((slope, square), &cell) in sums.zip(cast_slice(row)) {
                *slope = simd.add_f64s(*slope, simd.mul_f64s(residual, cell));
                *square = simd.add_f64s(*square, simd.mul_f64s(cell, cell));
            }
        }
        [&slopes[..self.target], &squares[..self.target]]
    }

    /// Makes a column basic, by a Householder reflection. `height` is the length of its remainder.
    #[inline(always)]
    pub fn enter(&mut self, column: usize, height: f64) {
        let below = &mut self.cells.flat_mut::<f64>()[self.basic.len() * self.width..];
        let diagonal = -height.copysign(below[column]);
        // The column serves as the mirror's normal until its own row is reflected.
        below[column] -= diagonal;
        let (factor, products) = ((diagonal * below[column]).recip(), self.sums.row_mut(0));
        products.fill(0.0);
        for row in below.chunks_exact(self.width) {
            add(self.simd, products, factor * row[column], row);
        }
        for row in below.chunks_exact_mut(self.width) {
            add(self.simd, row, row[column], products);
            row[column] = 0.0;
        }
        below[column] = diagonal;
        self.basic.push(column);
    }

    /// Drops the basic column in this place, and restores the triangle by plane rotations.
    #[inline(always)]
    pub fn leave(&mut self, place: usize) {
        self.basic.remove(place);
        let (simd, cells) = (self.simd, self.cells.flat_mut::<f64>());
        for (i, &column) in self.basic.iter().enumerate().skip(place) {
            let (upper, lower) = cells[i * self.width..].split_at_mut(self.width);
            let (a, b) = (upper[column], lower[column]);
            let inverse = (a * a + b * b).sqrt().recip();
            let (cos, sin) = (simd.splat_f64s(a * inverse), simd.splat_f64s(b * inverse));
            for (upper, lower) in cast_slice_mut(upper).iter_mut().zip(cast_slice_mut(lower)) {
                let (x, y) = (*upper, *lower);
                *upper = simd.add_f64s(simd.mul_f64s(cos, x), simd.mul_f64s(sin, y));
                *lower = simd.sub_f64s(simd.mul_f64s(cos, y), simd.mul_f64s(sin, x));
            }
            lower[column] = 0.0;
        }
    }

    /// Measures every column and the target from this column. If any is basic, it must be the first.
    #[inline(always)]
    pub fn move_origin(&mut self, column: usize) {
        let rows = if self.basic.is_empty() { usize::MAX } else { 1 };
        for row in self.cells.flat_mut::<f64>().chunks_exact_mut(self.width).take(rows) {
            let shift = row[column];
            row[..=self.target].iter_mut().for_each(|cell| *cell -= shift);
        }
    }

    /// Appends the weights, of any sign, with which the basic columns come nearest to the target.
    #[inline(always)]
    pub fn solve(&self, weights: &mut Vec<f64>) {
        let (start, cells) = (weights.len(), self.cells.flat::<f64>());
        weights.extend((0..self.basic.len()).map(|i| cells[i * self.width + self.target]));
        let weights = &mut weights[start..];
        for (i, &column) in self.basic.iter().enumerate().rev() {
            let weight = weights[i] / cells[i * self.width + column];
            weights[i] = weight;
            for (above, rest) in weights[..i].iter_mut().enumerate() {
                *rest -= weight * cells[above * self.width + column];
            }
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, sums: &mut [f64], factor: f64, terms: &[f64]) {
    let factor = simd.splat_f64s(factor);
    for (sum, &term) in cast_slice_mut(sums).iter_mut().zip(cast_slice(terms)) {
        *sum = simd.add_f64s(*sum, simd.mul_f64s(factor, term));
    }
}
