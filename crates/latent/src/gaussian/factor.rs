//! The inverse Cholesky factors of covariance matrices.

use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rayon::prelude::*;

/// From this size on, a matrix is worth a task of its own.
const LARGE: usize = 48;

/// For each `d` × `d` matrix Σ, the lower triangular W with WΣWᵀ = I; `None` unless all are positive definite.
pub fn whiteners(matrices: &[f64], d: usize) -> Option<Vec<f64>> {
    let mut factors = matrices.to_vec();
    let invert = |matrix| Isa::best().run(Elimination { matrix, d });
    let definite = match d {
        ..LARGE => factors.chunks_mut(d * d).all(invert),
        _ => factors.par_chunks_mut(d * d).all(invert),
    };
    definite.then_some(factors)
}

/// Reduces \[Σ | I\] to \[Lᵀ | W\] a row at a time. Lᵀ is kept above the diagonal, and W in the rest.
struct Elimination<'a> {
    matrix: &'a mut [f64],
    d: usize,
}

impl Kernel for Elimination<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) -> bool {
        let Self { matrix, d } = self;
        for i in 0..d {
            let (done, rest) = matrix.split_at_mut(i * d);
            let row = &mut rest[..d];
            for (j, above) in done.chunks(d).enumerate() {
                let multiple = above[i];
                // The entry that this step eliminates gives its place to W's.
                row[j] = 0.0;
                row.iter_mut().zip(above).for_each(|(entry, above)| *entry -= multiple * above);
            }
            if !(row[i] > 0.0 && row[i].is_normal()) {
                return false;
            }
            let scale = std::mem::replace(&mut row[i], 1.0).sqrt().recip();
            row.iter_mut().for_each(|entry| *entry *= scale);
        }
        matrix.chunks_mut(d).enumerate().for_each(|(i, row)| row[i + 1..].fill(0.0));
        true
    }
}
