//! Least squares for models that are linear in their parameters.

mod basis;
mod bounds;
mod data;
mod dependence;
mod describe;
mod equations;
mod extent;
mod factor;
mod inference;
mod iterative;
mod lsmr;
mod message;
mod model;
mod moments;
mod normal;
mod predict;
mod spread;
mod stored;
mod terms;
mod wide;

use std::borrow::Cow;

use rankwise_core::{Error, Fit, Observer, Result, Silent, StopRule};
use rankwise_linalg::{MatRef, Matrix, Operator};

pub(crate) use data::fault;
use data::{Data, Observations};
pub use describe::Description;
pub use inference::{FTest, Intervals};
pub use model::LinearModel;
pub use moments::Moments;
pub use terms::Terms;

/// Up to this many terms, the normal equations are cheap however few the rows.
const FEW_TERMS: usize = 256;

/// Up to this many terms, a sparse matrix is solved directly.
const SPARSE_DIRECT_TERMS: usize = 2000;

/// Minimises Σ wᵢ (yᵢ − zᵢ·β)² + λ ‖β‖² for each response y, where zᵢ holds the [`Terms`] of row i.
///
/// The normal equations are formed and solved in double-double arithmetic, in O(nd²) time and O(d²) memory for n
/// rows and d terms. The data is not copied. With a condition number κ, the relative error is about 10⁻³⁰ κ² on top of
/// the last rounding; a column far from the origin is first moved there, exactly, and so does not add to κ. More than 64
/// terms that are far from dependent are factorised in `f64`. Refinement then makes the coefficients as accurate, and
/// the standard errors keep at least ten digits; they are worked out when first asked for.
///
/// A term is dependent if the others reproduce it to within 10⁻¹³ of its own length. The answer is then the one
/// of least ‖β‖, and a warning names the terms. Terms that are nearly dependent get a warning if fewer than
/// eight digits may be left.
///
/// Two shapes take other routes, which give no standard errors. A dense matrix with more than 256 terms, and
/// more than twice as many terms as rows, is solved through the n × n dual equations. A sparse matrix of that
/// shape, or with more than 2,000 terms, goes to [`fit_operator`](Self::fit_operator).
///
/// ```
/// use rankwise_estimation::{LeastSquares, mat};
///
/// let (x, y) = (mat![[0.0], [1.0], [2.0], [3.0]], mat![[1.0], [2.0], [5.0], [10.0]]);
/// let model = LeastSquares::new().degree(2).fit(&x, y.as_ref())?.model;
/// assert_eq!(model.terms(), ["intercept", "x1", "x1^2"]);
/// assert_eq!(model.predict(&mat![[4.0]])?[(0, 0)], 17.0);
/// # Ok::<(), rankwise_estimation::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct LeastSquares<'a> {
    intercept: bool,
    free_intercept: bool,
    degree: usize,
    penalty: f64,
    weights: Option<&'a [f64]>,
    names: Option<&'a [String]>,
    indicators: &'a [usize],
    stop: StopRule,
    observer: &'a dyn Observer,
}

impl Default for LeastSquares<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> LeastSquares<'a> {
    /// Ordinary least squares with an intercept.
    pub fn new() -> Self {
        Self {
            intercept: true,
            free_intercept: false,
            degree: 1,
            penalty: 0.0,
            weights: None,
            names: None,
            indicators: &[],
            stop: StopRule { max_iterations: 10_000, tolerance: 1e-12 },
            observer: &Silent,
        }
    }

    /// Whether there is a constant term; there is by default.
    pub fn intercept(self, intercept: bool) -> Self {
        Self { intercept, ..self }
    }

    /// Whether the answer of least norm leaves the intercept out of that norm, as a vanishing ridge penalty does.
    /// A shift of the response then moves the intercept alone. By default it counts, as in a pseudo-inverse.
    pub fn free_intercept(self, free_intercept: bool) -> Self {
        Self { free_intercept, ..self }
    }

    /// The highest power of each column, from 1 (the default) to 100. A column with only two values, whose
    /// powers would add nothing, gets none.
    pub fn degree(self, degree: usize) -> Self {
        Self { degree, ..self }
    }

    /// The columns, from 0, of which no powers are taken.
    pub fn indicators(self, indicators: &'a [usize]) -> Self {
        Self { indicators, ..self }
    }

    /// The penalty λ; 0 by default. It falls on the coefficients in the columns' own units, and not on the
    /// intercept.
    pub fn ridge(self, penalty: f64) -> Self {
        Self { penalty, ..self }
    }

    /// A weight for each row, inversely proportional to its variance. A row of weight zero counts for nothing,
    /// not even a degree of freedom.
    pub fn weights(self, weights: &'a [f64]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// A name for each column; `x1`, `x2` and so on by default.
    pub fn names(self, names: &'a [String]) -> Self {
        Self { names: Some(names), ..self }
    }

    /// The iterative solver stops once ‖Aᵀr‖ ≤ tolerance · ‖A‖ ‖r‖ or ‖r‖ ≤ tolerance · ‖y‖; 10⁻¹² by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// The most steps of the iterative solver for each response; 10,000 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// Hears of each step of the iterative solver.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// The terms that these settings make of so many columns, before any data is seen.
    pub fn terms(&self, columns: usize) -> Result<Terms> {
        if !(self.penalty >= 0.0 && self.penalty.is_finite()) {
            return Err(Error::parameter(
                "the ridge penalty",
                self.penalty,
                "finite and at least 0",
            ));
        }
        self.stop.check()?;
        Terms::new(columns, self.intercept, self.degree, self.indicators, self.names)
    }

    /// Fits each column of `y` to the rows of `x`.
    pub fn fit<'x>(
        &self,
        x: impl Into<Matrix<'x>>,
        y: MatRef<'_, f64>,
    ) -> Result<Fit<LinearModel>> {
        self.fit_matrix(x.into(), y)
    }

    /// Fits a matrix known by its products, with LSMR (Fong and Saunders, 2011) on centred and scaled columns.
    /// The report's objective is the measure held against the [`tolerance`](Self::tolerance).
    ///
    /// It finds neither the rank nor standard errors. With fewer rows than terms, the answer is the one of least
    /// norm; with dependent columns otherwise, of least norm after the scaling.
    pub fn fit_operator(&self, x: &dyn Operator, y: MatRef<'_, f64>) -> Result<Fit<LinearModel>> {
        if self.degree != 1 {
            return Err(Error::parameter("the degree", self.degree, "1 for an implicit matrix"));
        }
        let (rows, columns) = x.shape();
        iterative::fit_implicit(
            self,
            self.terms(columns)?,
            x,
            Observations::new(rows, y, self.weights)?,
        )
    }

    /// Reduces a shard of the rows, which may be empty, to its [`Moments`]. The weights are those of the shard.
    pub fn summarize<'x>(&self, x: impl Into<Matrix<'x>>, y: MatRef<'_, f64>) -> Result<Moments> {
        let x = x.into();
        Moments::new(self.terms(x.shape().1)?, self.penalty, Data::new(x, y, self.weights)?)
    }

    /// As [`Moments::solve`], but with this [`free_intercept`](Self::free_intercept).
    pub fn solve(&self, moments: &Moments) -> Result<Fit<LinearModel>> {
        normal::solve(Cow::Borrowed(moments), self.free_intercept)
    }

    fn fit_matrix(&self, x: Matrix<'_>, y: MatRef<'_, f64>) -> Result<Fit<LinearModel>> {
        let (terms, data) = (self.terms(x.shape().1)?, Data::new(x, y, self.weights)?);
        let rows = data.observations.count;
        data::check_rows(rows)?;
        let wide = terms.count() > FEW_TERMS.max(2 * rows);
        match x {
            Matrix::Dense(dense) if wide => wide::fit(self, terms, dense, data),
            Matrix::Sparse(sparse) if wide || terms.count() > SPARSE_DIRECT_TERMS => {
                iterative::fit_sparse(self, terms, sparse, data)
            }
            _ => normal::solve(
                Cow::Owned(Moments::new(terms, self.penalty, data)?),
                self.free_intercept,
            ),
        }
    }
}
