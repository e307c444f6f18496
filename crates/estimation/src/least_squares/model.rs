use rankwise_core::{Error, Fit, Report, Result};
use rankwise_linalg::double::Double;
use rankwise_linalg::{Mat, MatRef, condition_number, singular_values};

use super::Terms;
use super::basis::{Axis, out_of_range};
use super::spread::Spread;

/// A fitted linear model of one or several responses.
///
/// Its statistics follow R's `lm`. Under a ridge penalty they follow the Bayesian reading of it, as `mgcv` does:
/// the covariance is σ² (ZᵀWZ + λI)⁻¹, and the trace of the hat matrix counts the parameters.
///
/// A statistic is `None` where the fit's route does not give it, or no degree of freedom is left for it. A method
/// that takes a `response`, from 0, panics if there is no such response.
#[derive(Clone, Debug)]
pub struct LinearModel {
    pub(super) terms: Terms,
    pub(super) coefficients: Mat<f64>,
    /// The working basis and its coefficients. Predictions made there do not cancel.
    pub(super) axes: Vec<Axis>,
    pub(super) working: Mat<f64>,
    pub(super) penalty: f64,
    pub(super) rows: usize,
    pub(super) rank: Option<usize>,
    /// The trace of the hat matrix.
    pub(super) parameters: Option<f64>,
    pub(super) log_weights: f64,
    pub(super) lengths: Vec<Lengths>,
    pub(super) spread: Option<Spread>,
}

/// The square roots of a response's weighted sums of squares, which themselves might overflow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lengths {
    pub explained: f64,
    pub residual: f64,
}

impl Lengths {
    /// From the sums of squares of a response that was multiplied by these `scales`.
    pub fn from_squares(total: Double, residual: Double, scales: [f64; 2]) -> Self {
        let length = |squares: Double| squares.sqrt().high / scales[0] / scales[1];
        Self { explained: length(total - residual), residual: length(residual) }
    }

    pub fn total(self) -> f64 {
        self.explained.hypot(self.residual)
    }
}

impl LinearModel {
    /// Refuses figures that overflowed, and adds the warnings that every route shares.
    pub(super) fn finish(self, mut report: Report) -> Result<Fit<Self>> {
        let in_range = |term: usize| {
            self.coefficients.row(term).is_all_finite()
                && self.spread.as_ref().is_none_or(|spread| spread.is_finite(term))
        };
        if let Some(term) = (0..self.coefficients.nrows()).find(|&term| !in_range(term)) {
            return Err(out_of_range(&self.terms, term));
        }
        if !self.lengths.iter().all(|lengths| lengths.total().is_finite()) {
            return Err(Error::Data(
                "the length of the weighted response overflows; change its units or the weights"
                    .into(),
            ));
        }
        report.warnings.extend(self.inference_warning().map(String::from));
        Ok(Fit { model: self, report })
    }

    /// Why an exact fit's errors and tests mean nothing, though its coefficients are sound. The fit's report says so too.
    pub fn inference_warning(&self) -> Option<&'static str> {
        if self.degrees_of_freedom() == Some(0.0) {
            return Some(
                "no degrees of freedom are left, so the fit passes through every row and its uncertainty is unknown",
            );
        }
        (self.spread.is_some() && self.lengths.iter().any(|lengths| lengths.residual == 0.0)).then_some(
            "the fit is exact to rounding, so its standard errors are zero and its tests mean nothing",
        )
    }

    /// A row for each term and a column for each response.
    pub fn coefficients(&self) -> MatRef<'_, f64> {
        self.coefficients.as_ref()
    }

    /// The name of each term.
    pub fn terms(&self) -> Vec<String> {
        self.terms.names()
    }

    /// Whether the first term is an intercept.
    pub fn has_intercept(&self) -> bool {
        self.terms.intercept
    }

    /// The number of columns that it predicts from.
    pub fn columns(&self) -> usize {
        self.terms.columns()
    }

    /// The highest power of any column.
    pub fn degree(&self) -> usize {
        self.terms.degrees.iter().copied().max().unwrap_or(1)
    }

    /// The ridge penalty.
    pub fn penalty(&self) -> f64 {
        self.penalty
    }

    /// The number of responses.
    pub fn responses(&self) -> usize {
        self.coefficients.ncols()
    }

    /// The number of rows of positive weight that it was fitted to.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of independent terms, the intercept among them. A ridge penalty makes all of them independent.
    pub fn rank(&self) -> Option<usize> {
        self.rank
    }

    /// The residual degrees of freedom: the rows less the rank, or less the trace of the hat matrix.
    pub fn degrees_of_freedom(&self) -> Option<f64> {
        Some((self.rows as f64 - self.parameters?).max(0.0))
    }

    /// The singular values, falling, of the weighted terms other than the intercept, centred if there is one.
    /// There are none under a ridge penalty. They come from the covariance, so it is the small ones that have
    /// every digit; if the intercept is among dependent terms, they hold only for a fit with a
    /// [`free_intercept`](super::LeastSquares::free_intercept). Each call takes an SVD, in O(d³) time.
    ///
    /// ```
    /// use rankwise_estimation::{LeastSquares, mat};
    ///
    /// let (x, y) = (mat![[3.0, 0.0], [0.0, 4.0], [0.0, 0.0]], mat![[1.0], [2.0], [5.0]]);
    /// let values = LeastSquares::new().intercept(false).fit(&x, y.as_ref())?.model.singular_values();
    /// assert!(values.is_some_and(|values| (values[0] - 4.0).hypot(values[1] - 3.0) < 1e-12));
    /// # Ok::<(), rankwise_estimation::Error>(())
    /// ```
    pub fn singular_values(&self) -> Option<Vec<f64>> {
        let spread = self.spread.as_ref().filter(|_| self.penalty == 0.0)?;
        let (own, units) = (&spread.factors().own, &spread.units);
        let (first, count) = (self.terms.first(), self.terms.count() - self.terms.first());
        let factor =
            Mat::from_fn(count, own.ncols(), |j, k| own[(first + j, k)] * units[first + j]);
        let mut inverses = singular_values(factor.as_ref()).ok()?;
        inverses.truncate(self.rank?.saturating_sub(first));
        let mut values = Vec::from_iter(inverses.iter().rev().map(|inverse| inverse.recip()));
        values.resize(count.min(self.rows), 0.0);
        Some(values)
    }

    /// The condition number of the weighted terms, each scaled to unit length but not centred, with the ridge
    /// penalty if there is one. It is infinite if they are dependent, and beyond 10¹⁵ is only a sign that it is
    /// that large. Each call takes O(d³) time.
    pub fn condition_number(&self) -> Option<f64> {
        if self.rank? < self.terms.count() {
            return Some(f64::INFINITY);
        }
        condition_number(self.spread.as_ref()?.factors().own.as_ref()).ok()
    }
}
