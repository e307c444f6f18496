//! Householder reflectors, one at a time and in blocks whose work is in matrix products.

use faer::linalg::matmul::dot::inner_prod;
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::{Accum, ColMut, Conj, Mat, MatMut, MatRef, Par};

use crate::{multiply, product, unit_scale};

/// The number of reflectors in a block.
pub(crate) const PANEL: usize = 32;

/// Turns `x` into the vector v, with first entry 1, of the reflector I − τvvᵀ that sends it to βe₁.
/// Gives τ and β.
pub(crate) fn reflector(mut x: ColMut<'_, f64>) -> (f64, f64) {
    let (head, tail) = (x[0], x.as_ref().get(1..));
    // The plain sum of squares is several times quicker, and safe unless it nears the ends of the range.
    let squares = inner_prod(tail.transpose(), Conj::No, tail, Conj::No);
    let tail = if (1e-200..1e200).contains(&squares) { squares.sqrt() } else { tail.norm_l2() };
    x[0] = 1.0;
    if tail == 0.0 {
        return (0.0, head);
    }
    let length = head.hypot(tail);
    if length < f64::MIN_POSITIVE / f64::EPSILON {
        // Subnormal numbers have too few digits to give an orthogonal reflector.
        let scale = unit_scale(length);
        x[0] = head;
        x *= scale;
        let (tau, beta) = reflector(x);
        return (tau, beta / scale);
    }
    let beta = -length.copysign(head);
    let mut tail = x.get_mut(1..);
    tail *= 1.0 / (head - beta);
    ((beta - head) / beta, beta)
}

/// The product I − VTVᵀ of several reflectors, which acts on the last rows of a matrix.
#[derive(Clone, Debug)]
pub(crate) struct Reflectors {
    pub v: Mat<f64>,
    pub t: Mat<f64>,
}

impl Reflectors {
    /// Room for `count` reflectors of this length.
    pub fn zeros(length: usize, count: usize) -> Self {
        Self { v: Mat::zeros(length, count), t: Mat::zeros(count, count) }
    }

    /// From the reflectors I − τvvᵀ, one for each column of `vectors`.
    pub fn gather(vectors: MatRef<'_, f64>, taus: &[f64]) -> Self {
        let mut factor = product(vectors.transpose(), vectors);
        taus.iter().enumerate().for_each(|(i, tau)| factor[(i, i)] = 1.0 / tau);
        Self::from_inverse(vectors.to_owned(), factor.as_ref())
    }

    /// The blocks of a sequence in faer's form: each V below the diagonal of `vectors`, and each T⁻¹
    /// side by side in `factors`.
    pub fn unpack(vectors: MatRef<'_, f64>, factors: MatRef<'_, f64>) -> Vec<Self> {
        let block = |j: usize| {
            let width = factors.nrows().min(factors.ncols() - j);
            let mut v = Mat::identity(vectors.nrows() - j, width);
            v.copy_from_strict_triangular_lower(vectors.get(j.., j..j + width));
            Self::from_inverse(v, factors.get(..width, j..j + width))
        };
        (0..factors.ncols()).step_by(factors.nrows()).map(block).collect()
    }

    fn from_inverse(v: Mat<f64>, upper: MatRef<'_, f64>) -> Self {
        let mut t = Mat::zeros(v.ncols(), v.ncols());
        invert_upper_triangular(t.as_mut(), upper, Par::Seq);
        Self { v, t }
    }

    /// Multiplies `target` on the left by the product of `blocks`.
    pub fn apply(blocks: &[Self], mut target: MatMut<'_, f64>) {
        for Self { v, t } in blocks.iter().rev() {
            let start = target.nrows() - v.nrows();
            reflect(target.as_mut().get_mut(start.., ..), v.as_ref(), t.as_ref());
        }
    }

    /// The first `columns` columns of the product of `blocks`, each shorter than the one before.
    pub fn form(blocks: &[Self], rows: usize, columns: usize) -> Mat<f64> {
        let mut q = Mat::identity(rows, columns);
        for Self { v, t } in blocks.iter().rev() {
            let start = rows - v.nrows();
            reflect(q.get_mut(start.., start..), v.as_ref(), t.as_ref());
        }
        q
    }
}

/// Multiplies `target` on the left by I − VTVᵀ.
pub(crate) fn reflect(target: MatMut<'_, f64>, v: MatRef<'_, f64>, t: MatRef<'_, f64>) {
    let weights = product(t, product(v.transpose(), target.as_ref()).as_ref());
    multiply(target, Accum::Add, v, weights.as_ref(), -1.0);
}
