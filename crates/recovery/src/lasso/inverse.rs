//! The inverse of a Gram matrix whose atoms come and go.

use rankwise_linalg::simd::{Rows, Simd};

/// The most `f64` in a vector.
const LANES: usize = 8;

/// The inverse as Σ qqᵀ, where each q holds the weights that make one vector of an orthonormal basis of the atoms'
/// span. Unlike a Cholesky factor, it is applied without a chain of dependent steps.
#[derive(Default)]
pub(super) struct Inverse {
    size: usize,
    /// Each q is a row, zero beyond `size`.
    basis: Rows<f64>,
    /// The vector last given to `apply`, and its image.
    input: Rows<f64>,
    image: Rows<f64>,
}

impl Inverse {
    pub fn clear(&mut self) {
        self.size = 0;
    }

    /// Multiplies a vector by the inverse, and gives its inner product with the [`image`](Self::image).
    #[inline(always)]
    pub fn apply<S: Simd>(&mut self, simd: S, vector: impl Iterator<Item = f64>) -> f64 {
        if self.size == self.basis.nrows() {
            self.grow();
        }
        let (width, stride) = self.widths::<S>();
        self.input.flat_mut()[..width].fill(simd.splat_f64s(0.0));
        self.input.row_mut(0).iter_mut().zip(vector).for_each(|(entry, value)| *entry = value);
        let input = &self.input.flat::<S::f64s>()[..width];
        let image = &mut self.image.flat_mut::<S::f64s>()[..width];
        image.fill(simd.splat_f64s(0.0));
        let mut square = 0.0;
        for row in self.basis.flat::<S::f64s>().chunks_exact(stride).take(self.size) {
            let mut sum = simd.splat_f64s(0.0);
            for (&a, &b) in row.iter().zip(input) {
                sum = simd.mul_add_e_f64s(a, b, sum);
            }
            let coordinate = simd.reduce_sum_f64s(sum);
            square += coordinate * coordinate;
            add_multiple(simd, image, coordinate, row);
        }
        square
    }

    #[inline(always)]
    pub fn image(&self) -> &[f64] {
        &self.image.row(0)[..self.size]
    }

    /// Adds the atom whose inner products were last applied, and which lies at this distance from the span.
    #[inline(always)]
    pub fn push(&mut self, distance: f64) {
        let (size, scale) = (self.size, distance.recip());
        let row = self.basis.row_mut(size);
        row.fill(0.0);
        for (entry, value) in row.iter_mut().zip(&self.image.row(0)[..size]) {
            *entry = -scale * value;
        }
        row[size] = scale;
        self.size += 1;
    }

    /// Removes an atom, whose place the last one takes. A reflection of the basis leaves only its last vector using
    /// that atom, and that vector is dropped.
    #[inline(always)]
    pub fn swap_remove<S: Simd>(&mut self, simd: S, place: usize) {
        let ((width, stride), last) = (self.widths::<S>(), self.size - 1);
        let normal = &mut self.input.row_mut(0)[..=last];
        let mut square = 0.0;
        for (row, entry) in normal.iter_mut().enumerate() {
            *entry = self.basis.row(row)[place];
            square += *entry * *entry;
        }
        let length = square.sqrt().copysign(normal[last]);
        normal[last] += length;
        let scale = -1.0 / (length * normal[last]);
        let sum = &mut self.image.flat_mut::<S::f64s>()[..width];
        sum.fill(simd.splat_f64s(0.0));
        for (row, &entry) in self.basis.flat().chunks_exact(stride).zip(&*normal) {
            add_multiple(simd, sum, entry, row);
        }
        for (row, &entry) in self.basis.flat_mut().chunks_exact_mut(stride).zip(&normal[..last]) {
            add_multiple(simd, row, scale * entry, sum);
            let row: &mut [f64] = bytemuck::cast_slice_mut(row);
            row[place] = row[last];
            row[last] = 0.0;
        }
        self.size = last;
    }

    /// The vectors in use in a row, and the vectors in all of it.
    #[inline(always)]
    fn widths<S: Simd>(&self) -> (usize, usize) {
        (self.size.div_ceil(S::F64_LANES), self.basis.stride() / S::F64_LANES)
    }

    #[cold]
    fn grow(&mut self) {
        let room = (self.size + self.size / 2).next_multiple_of(LANES).max(4 * LANES);
        let mut basis = Rows::zeros(room, room);
        for row in 0..self.size {
            basis.row_mut(row)[..self.size].copy_from_slice(self.basis.row(row));
        }
        (self.basis, self.input, self.image) = (basis, Rows::zeros(1, room), Rows::zeros(1, room));
    }
}

#[inline(always)]
pub(super) fn add_multiple<S: Simd>(simd: S, sum: &mut [S::f64s], factor: f64, term: &[S::f64s]) {
    let factor = simd.splat_f64s(factor);
    for (sum, &term) in sum.iter_mut().zip(term) {
        *sum = simd.mul_add_e_f64s(factor, term, *sum);
    }
}
