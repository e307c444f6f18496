//! Shifts for ADI, from the poles that still dominate its residuals.

use rankwise_core::Result;
use rankwise_linalg::{Lu, Mat, MatRef, c64, general_eigen, orthonormal_basis, product};

use super::pencil::{Pencil, times};

/// A pole whose imaginary part is under this share of its real part gives a real shift, which costs half as much.
const NEARLY_REAL: f64 = 0.1;

/// An estimate of a real pole or of a conjugate pair.
pub(super) struct Mode {
    /// Mirrored into the upper left quadrant.
    pole: c64,
    /// The size of the residual's part along it, and the Hankel singular value that this part alone would give.
    weights: [f64; 2],
}

/// One Lyapunov equation, part solved.
pub(super) struct Unsolved<'a> {
    pub transposed: bool,
    pub residual: MatRef<'a, f64>,
    /// The norm that the residual had at first.
    pub start: f64,
    /// Vectors that are rich in the poles that remain.
    pub recent: MatRef<'a, f64>,
    /// C, or Bᵀ for the transposed equation.
    pub output: MatRef<'a, f64>,
}

impl Unsolved<'_> {
    /// The Ritz values of the pencil on the span of the residual and the recent vectors.
    pub fn modes(&self, pencil: &Pencil) -> Result<Vec<Mode>> {
        let Self { transposed, residual, start, recent, output } = *self;
        let mut columns = Mat::zeros(residual.nrows(), residual.ncols() + recent.ncols());
        for (mut to, from) in
            columns.col_iter_mut().zip(residual.col_iter().chain(recent.col_iter()))
        {
            to.copy_from(from / from.norm_max().max(f64::MIN_POSITIVE));
        }
        let basis = orthonormal_basis(columns.as_ref());
        let project = |block: MatRef<'_, f64>| product(basis.transpose(), block);
        let [a, e] = [&pencil.a, &pencil.e]
            .map(|matrix| project(times(matrix, basis.as_ref(), transposed).as_ref()));
        let eigen = general_eigen(Lu::new(e.as_ref())?.solve(a.as_ref()).as_ref())?;
        let directions = product(e.as_ref(), eigen.vectors.as_ref());
        let parts = Lu::new(directions.as_ref())?.solve(project(residual).as_ref());
        let seen = product(product(output, basis.as_ref()).as_ref(), eigen.vectors.as_ref());

        let (mut modes, mut next) = (Vec::new(), 0);
        while let Some(&[re, im]) = eigen.values.get(next) {
            let own = next..eigen.values.len().min(next + if im == 0.0 { 1 } else { 2 });
            let part = parts.get(own.clone(), ..).norm_l2();
            let [size, gain] =
                [&directions, &seen].map(|m| part * m.get(.., own.clone()).norm_l2());
            let weights = [size / start, gain / re.abs()];
            if weights.iter().all(|weight| weight.is_finite()) {
                modes.push(Mode { pole: c64::new(-re.abs(), im.abs()), weights });
            }
            next = own.end;
        }
        Ok(modes)
    }
}

/// A shift for each kind of weight: the pole that leaves the least of it when used `uses` times. A complex shift
/// stands for its conjugate too.
///
/// The first makes the iteration converge. The second takes the strongest resonances early, for a system that has
/// more of them than the iteration has steps.
pub(super) fn choose(mut modes: Vec<Mode>, uses: usize) -> Vec<c64> {
    let kept = |mode: &Mode, shift: c64| damping(mode.pole, shift).powi(uses as i32);
    let best = |kind: usize| {
        let largest = modes.iter().map(|mode| mode.weights[kind]).fold(f64::MIN_POSITIVE, f64::max);
        let left = |shift| -> f64 {
            modes
                .iter()
                .map(|mode| (mode.weights[kind] / largest * kept(mode, shift)).powi(2))
                .sum()
        };
        let candidates = modes.iter().map(|&Mode { pole, .. }| {
            if pole.im < NEARLY_REAL * -pole.re { c64::from(-pole.norm()) } else { pole }
        });
        let (shift, _) = candidates.map(|p| (p, left(p))).min_by(|x, y| x.1.total_cmp(&y.1))?;
        modes
            .iter_mut()
            .for_each(|mode| mode.weights = mode.weights.map(|w| w * kept(mode, shift)));
        Some(shift)
    };
    (0..2).filter_map(best).collect()
}

/// The factor by which one step shrinks the residual along a pole.
fn damping(pole: c64, shift: c64) -> f64 {
    let once = |shift: c64| (pole - shift).norm() / (pole + shift.conj()).norm();
    if shift.im == 0.0 { once(shift) } else { once(shift) * once(shift.conj()) }
}
