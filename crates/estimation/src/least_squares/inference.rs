//! What a model says of its own uncertainty, if errors are independent and normal.

use std::f64::consts::TAU;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef, gram, row_lengths};
use statrs::function::beta::checked_beta_reg;

use super::LinearModel;

/// Bounds that hold a quantity with a given probability, with a column for each response.
#[derive(Clone, Debug, PartialEq)]
pub struct Intervals {
    /// The lower bounds.
    pub lower: Mat<f64>,
    /// The upper bounds.
    pub upper: Mat<f64>,
}

impl Intervals {
    pub(super) fn around(centres: MatRef<'_, f64>, reach: impl Fn(usize, usize) -> f64) -> Self {
        let bounds = |sign: f64| {
            Mat::from_fn(centres.nrows(), centres.ncols(), |i, k| {
                centres[(i, k)] + sign * reach(i, k)
            })
        };
        Self { lower: bounds(-1.0), upper: bounds(1.0) }
    }
}

/// The test that every coefficient but the intercept is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FTest {
    /// The explained mean square over the residual mean square.
    pub statistic: f64,
    /// The degrees of freedom of the two.
    pub degrees_of_freedom: [f64; 2],
    /// The chance of so large a statistic if those coefficients are zero.
    pub p_value: f64,
}

impl LinearModel {
    /// The estimate σ of the standard deviation of the error in a row of weight 1.
    pub fn residual_sd(&self, response: usize) -> Option<f64> {
        Some(self.residual_norm(response) / self.spare()?.sqrt())
    }

    /// The square root of the weighted sum of squared residuals.
    pub fn residual_norm(&self, response: usize) -> f64 {
        self.lengths[response].residual
    }

    /// The share of the weighted sum of squares that is explained: about the mean if there is an intercept, and
    /// about zero if not. It is `None` if that sum is zero.
    pub fn r_squared(&self, response: usize) -> Option<f64> {
        let lengths = self.lengths[response];
        (lengths.total() > 0.0).then(|| (lengths.explained / lengths.total()).powi(2))
    }

    /// R², with each sum of squares divided by its degrees of freedom.
    pub fn adjusted_r_squared(&self, response: usize) -> Option<f64> {
        let ratio = (self.rows - self.terms.first()) as f64 / self.spare()?;
        Some(1.0 - (1.0 - self.r_squared(response)?) * ratio)
    }

    /// The F test of the whole model. There is none under a ridge penalty.
    pub fn f_test(&self, response: usize) -> Option<FTest> {
        let (tested, spare) = (self.parameters? - self.terms.first() as f64, self.spare()?);
        let lengths = self.lengths[response];
        (self.penalty == 0.0 && tested > 0.0 && lengths.total() > 0.0).then(|| {
            let statistic = (lengths.explained / lengths.residual).powi(2) * spare / tested;
            FTest {
                statistic,
                degrees_of_freedom: [tested, spare],
                p_value: f_tail(statistic, tested, spare),
            }
        })
    }

    /// The normal log-likelihood at its maximum over σ; infinite for an exact fit.
    pub fn log_likelihood(&self, response: usize) -> f64 {
        let n = self.rows as f64;
        0.5 * (self.log_weights - n * (1.0 + (TAU / n).ln()))
            - n * self.residual_norm(response).ln()
    }

    /// Akaike's criterion. It counts σ as a parameter, as R does; statsmodels does not, and gives 2 less.
    pub fn aic(&self, response: usize) -> Option<f64> {
        self.criterion(response, 2.0)
    }

    /// The Bayesian criterion, which also counts σ.
    pub fn bic(&self, response: usize) -> Option<f64> {
        self.criterion(response, (self.rows as f64).ln())
    }

    /// The covariance of one response's coefficients. With dependent terms it is that of the least-norm answer.
    pub fn covariance(&self, response: usize) -> Option<Mat<f64>> {
        let (spread, sd) = (self.spread.as_ref()?, self.residual_sd(response)?);
        let own = &spread.factors().own;
        Some(gram(
            Mat::from_fn(own.ncols(), own.nrows(), |k, j| own[(j, k)] * (spread.units[j] * sd))
                .as_ref(),
        ))
    }

    /// The standard error of each coefficient.
    pub fn standard_errors(&self) -> Option<Mat<f64>> {
        let (spread, sds) = (self.spread.as_ref()?, self.residual_sds()?);
        let norms = row_lengths(spread.factors().own.as_ref());
        Some(Mat::from_fn(norms.len(), sds.len(), |j, k| norms[j] * (spread.units[j] * sds[k])))
    }

    /// Each coefficient over its standard error; NaN where both are zero.
    pub fn t_values(&self) -> Option<Mat<f64>> {
        let errors = self.standard_errors()?;
        Some(Mat::from_fn(errors.nrows(), errors.ncols(), |j, k| {
            self.coefficients[(j, k)] / errors[(j, k)]
        }))
    }

    /// For each coefficient, the two-sided chance of so large a t value if it is zero.
    pub fn p_values(&self) -> Option<Mat<f64>> {
        let (t, spare) = (self.t_values()?, self.spare()?);
        Some(Mat::from_fn(t.nrows(), t.ncols(), |j, k| f_tail(t[(j, k)].powi(2), 1.0, spare)))
    }

    /// Confidence intervals of the coefficients, at a level such as 0.95.
    pub fn intervals(&self, level: f64) -> Result<Intervals> {
        let (quantile, errors) =
            (self.quantile(level)?, self.standard_errors().ok_or_else(no_errors)?);
        Ok(Intervals::around(self.coefficients(), |j, k| quantile * errors[(j, k)]))
    }

    pub(super) fn residual_sds(&self) -> Option<Vec<f64>> {
        (0..self.responses()).map(|response| self.residual_sd(response)).collect()
    }

    /// The t with P(|T| ≤ t) = `level`.
    pub(super) fn quantile(&self, level: f64) -> Result<f64> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::parameter("the level", level, "between 0 and 1, such as 0.95"));
        }
        let spare = self.spare().ok_or_else(no_errors)?;
        // Positive numbers are ordered as their bits are, so this bisection ends at adjacent ones.
        let (mut below, mut above) = (0, f64::INFINITY.to_bits());
        while above - below > 1 {
            let middle = below.midpoint(above);
            let short = f_tail(f64::from_bits(middle).powi(2), 1.0, spare) > 1.0 - level;
            *(if short { &mut below } else { &mut above }) = middle;
        }
        Ok(f64::from_bits(above))
    }

    fn spare(&self) -> Option<f64> {
        self.degrees_of_freedom().filter(|&spare| spare > 0.0)
    }

    fn criterion(&self, response: usize, price: f64) -> Option<f64> {
        Some(price * (self.parameters? + 1.0) - 2.0 * self.log_likelihood(response))
    }
}

pub(super) fn no_errors() -> Error {
    Error::Data("there are no intervals without standard errors, which need a direct fit with more rows than terms".into())
}

/// The chance that an F variable with these degrees of freedom exceeds `statistic`.
fn f_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
    let (a, b, odds) = (denominator / 2.0, numerator / 2.0, numerator * statistic / denominator);
    // With many rows, a small statistic would be lost in an argument next to 1.
    let tail = if statistic < 1.0 {
        checked_beta_reg(b, a, odds / (1.0 + odds)).map(|below| 1.0 - below)
    } else {
        checked_beta_reg(a, b, 1.0 / (1.0 + odds))
    };
    tail.unwrap_or(f64::NAN)
}
