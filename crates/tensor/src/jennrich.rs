//! Jennrich's simultaneous diagonalisation.

use rand::RngExt;
use rankwise_core::{Error, Fit, Report, Result, Stream, stream};
use rankwise_linalg::{Mat, MatRef, condition_number, product, pseudo_inverse};

use crate::Dense;
use crate::cp::{CpModel, dense_error, expand};
use crate::survey::Surveyed;
use crate::tucker::Compression;
use rankwise_linalg::{GeneralEigen, general_eigen};

/// The pairs of random contractions from which the best separated is taken.
pub(crate) const TRIALS: usize = 8;

/// Rounding alone splits a double eigenvalue by about 1e-8. A gap below this is none, eigenvectors with a condition
/// number above its inverse are dependent, and a relative error below it is exact.
const UNRESOLVED: f64 = 1e-6;

/// An error this many times that of the compression comes from the diagonalisation, not from noise.
const AMPLIFIED: f64 = 2.0;

/// The CP decomposition by linear algebra alone (Harshman, 1970; Leurgans, Ross and Abel, 1993).
///
/// Two random sums of slices are A D₁ Bᵀ and A D₂ Bᵀ, so the eigenvectors of one over the other are the columns
/// of A. The answer is exact for a tensor of rank k whose two longest modes have factors of full column rank,
/// if no two components are parallel in all other modes. Noise is amplified where eigenvalues lie close, so
/// [`Cp`](crate::Cp), which starts here and then iterates, fits noisy data better.
#[derive(Clone, Copy, Debug)]
pub struct Jennrich {
    k: usize,
    seed: u64,
}

impl Jennrich {
    /// Asks for `k` components.
    pub fn new(k: usize) -> Self {
        Self { k, seed: 0 }
    }

    /// The seed of the contractions; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Decomposes a tensor that has no missing value. It costs one higher-order SVD and O(k³).
    ///
    /// The report warns of complex or coinciding eigenvalues, of dependent eigenvectors, and of amplified noise.
    pub fn fit(&self, input: &Dense<'_>) -> Result<Fit<CpModel>> {
        let most = longest_two(input.shape()).map_or(0, |[_, second]| input.shape()[second]);
        if !(1..=most).contains(&self.k) {
            let range = format!(
                "from 1 to {most}, the length of the second longest mode, for Jennrich's method"
            );
            return Err(Error::parameter("k", self.k, range));
        }
        let Surveyed { tensor, unit, squares, .. } =
            Surveyed::complete(input, "Jennrich's method")?;
        let ranks = Vec::from_iter(tensor.shape().iter().map(|&length| length.min(self.k)));
        let Compression { core, bases } = Compression::to_ranks(&tensor, &ranks, self.seed)?;
        let (factors, pencil) = diagonalize(&core, self.k, &mut stream(self.seed, 0))?;
        let factors = expand(&bases, &factors);
        let error = dense_error(&tensor, squares, &factors);
        let model = CpModel::from_fit(factors, unit, error, false)?.without_rounding(squares, unit);
        let mut report = Report::direct();
        // An exact fit with components to spare leaves their eigenvalues at zero, which does no harm.
        if error > UNRESOLVED || model.weights()[self.k - 1] > 0.0 {
            let discarded = (1.0 - core.sum_of_squares() / squares).max(0.0).sqrt();
            report.warnings.extend(flaw(&pencil, error, discarded)?);
        }
        report.warnings.extend(model.warning());
        Ok(Fit { model, report })
    }
}

/// What is wrong with an answer from this `pencil`, given its relative `error` and what compression `discarded`.
fn flaw(pencil: &GeneralEigen, error: f64, discarded: f64) -> Result<Option<String>> {
    let ((real, gap), k) = (separation(&pencil.values), pencil.vectors.ncols());
    let complex = pencil.values.len() - real;
    let cause = if condition_number(pencil.vectors.as_ref())? > UNRESOLVED.recip() {
        "the eigenvectors are dependent, so the components mean nothing, and no best fit of this rank may exist"
    } else if complex > 0 {
        return Ok(Some(format!(
            "{complex} of the eigenvalues are complex, so noise has mixed those components, or the rank is not {k}"
        )));
    } else if gap < UNRESOLVED {
        "the gap between two eigenvalues vanishes, so their components cannot be told apart"
    } else if error > AMPLIFIED * discarded + UNRESOLVED {
        "the error is far above that of a Tucker model of this rank, so noise was amplified, or the rank is higher"
    } else {
        return Ok(None);
    };
    Ok(Some(format!("{cause}; try the default method, or another k")))
}

/// The two longest modes, the longer first.
pub(crate) fn longest_two(shape: &[usize]) -> Option<[usize; 2]> {
    let mut modes = Vec::from_iter(0..shape.len());
    modes.sort_by_key(|&mode| std::cmp::Reverse(shape[mode]));
    modes.first_chunk().copied()
}

/// The factors of a `core` whose two longest modes have length `k`, and the eigenpairs that gave them.
pub(crate) fn diagonalize(
    core: &Dense<'_>,
    k: usize,
    random: &mut Stream,
) -> Result<(Vec<Mat<f64>>, GeneralEigen)> {
    let mut order = longest_two(core.shape()).expect("two modes").to_vec();
    order.extend(
        (0..core.shape().len()).filter(|mode| !order[..2].contains(mode)).collect::<Vec<_>>(),
    );
    let core = core.permuted(&order);
    let slices = core.split(2);
    let mut best = GeneralEigen { values: Vec::new(), vectors: Mat::identity(k, k) };
    // With one slice, any basis gives an exact answer.
    for _ in 0..if slices.ncols() > 1 { TRIALS } else { 0 } {
        let sums = product(
            slices,
            Mat::from_fn(slices.ncols(), 2, |_, _| random.random_range(-1.0..1.0)).as_ref(),
        );
        let [above, below] =
            [0, 1].map(|j| MatRef::from_row_major_slice(sums.col_as_slice(j), k, k));
        let pencil = general_eigen(product(above, pseudo_inverse(below)?.as_ref()).as_ref());
        let better = |pencil: &GeneralEigen| {
            best.values.is_empty() || separation(&pencil.values) > separation(&best.values)
        };
        best = pencil
            .ok()
            .filter(|pencil| pencil.vectors.is_all_finite() && better(pencil))
            .unwrap_or(best);
    }
    // The real and imaginary parts of a complex pair span the plane of its two components.
    let rest = core.project(0, pseudo_inverse(best.vectors.as_ref())?.transpose());
    let mut factors = Vec::from_iter(core.shape().iter().map(|&length| Mat::zeros(length, k)));
    factors[0] = best.vectors.clone();
    for (r, values) in rest.values().chunks_exact(rest.around(0).2).enumerate() {
        let component = Dense::new(&core.shape()[1..], values)?;
        let Compression { core: weight, bases } =
            Compression::to_ranks(&component, &vec![1; order.len() - 1], 0)?;
        factors[1..]
            .iter_mut()
            .zip(bases)
            .for_each(|(factor, basis)| factor.subcols_mut(r, 1).copy_from(basis));
        factors[0].col_as_slice_mut(r).iter_mut().for_each(|x| *x *= weight.values()[0]);
    }
    let mut placed = vec![Mat::new(); order.len()];
    order.into_iter().zip(factors).for_each(|(mode, factor)| placed[mode] = factor);
    Ok((placed, best))
}

/// Orders sets of eigenvalues: the fewer complex ones the better, and then the wider the least gap.
fn separation(values: &[[f64; 2]]) -> (usize, f64) {
    let real = Vec::from_iter(values.iter().filter(|value| value[1] == 0.0).map(|value| value[0]));
    (real.len(), least_gap(&real))
}

/// The least angle between eigenvalues, each taken as the slope of a line. Unlike their difference, it does not
/// depend on which sum of slices is the divisor.
pub(crate) fn least_gap(values: &[f64]) -> f64 {
    let mut angles = Vec::from_iter(values.iter().map(|value| value.atan()));
    angles.sort_by(f64::total_cmp);
    angles.extend(angles.first().map(|first| first + std::f64::consts::PI));
    angles.windows(2).map(|pair| pair[1] - pair[0]).fold(std::f64::consts::FRAC_PI_2, f64::min)
}
