//! The second pass over the data: the inner products of all terms and responses.

use std::borrow::Cow;
use std::ops::Range;

use rankwise_core::{Error, Fit, Result, check_memory};
use rankwise_linalg::double::{Double, Gram};
use rankwise_linalg::simd::{Isa, Kernel, Lanes, vectorized};
use rankwise_linalg::{MatRef, Matrix};

use super::basis::{Axis, Basis, Change};
use super::data::{Data, blocks, copy_rows};
use super::extent::Extent;
use super::{LinearModel, Terms, normal};

/// All that least squares needs of some rows, in O(d²) numbers. [`LeastSquares::fit`](super::LeastSquares::fit)
/// itself goes through it, so shards merged in any order are as accurate as the whole.
///
/// ```
/// use rankwise_estimation::{LeastSquares, mat};
///
/// let settings = LeastSquares::new();
/// let mut moments = settings.summarize(&mat![[0.0], [1.0]], mat![[1.0], [3.0]].as_ref())?;
/// moments.merge(&settings.summarize(&mat![[5.0]], mat![[11.0]].as_ref())?)?;
/// assert_eq!(moments.solve()?.model.coefficients(), mat![[1.0], [2.0]]);
/// # Ok::<(), rankwise_estimation::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Moments {
    pub(super) terms: Terms,
    pub(super) penalty: f64,
    pub(super) extent: Extent,
    pub(super) basis: Basis,
    /// Of the terms and then the responses, in that basis.
    pub(super) gram: Gram,
}

impl Moments {
    pub(super) fn new(terms: Terms, penalty: f64, data: Data<'_>) -> Result<Self> {
        let layout = terms.with_responses(data.observations.y.ncols());
        let size = layout.count();
        check_memory("the normal equations", size, 8 * size)?;
        let extent = Extent::of(data, &terms)?;
        let basis = Basis::centred(&extent, &terms, penalty);
        let design = Design { layout: &layout, basis: &basis, data };
        let sum = |rows| match data.x {
            Matrix::Dense(x) => design.dense_gram(x, rows),
            Matrix::Sparse(_) => design.sparse_gram(rows),
        };
        let mut shares = if size < Gram::PARALLEL_SIZE {
            let per_row = match data.x {
                Matrix::Dense(_) => size * (8 + size / 16),
                Matrix::Sparse(x) => 4 * (2 + x.nnz() / x.nrows().max(1)).pow(2),
            };
            data.in_shares(per_row, 16 * size * size, sum)
        } else {
            vec![sum(0..data.x.shape().0)]
        };
        let mut gram = shares.remove(0);
        shares.iter().for_each(|share| gram.merge(share));
        Ok(Self { terms, penalty, extent, basis, gram })
    }

    /// The number of rows of positive weight.
    pub fn rows(&self) -> usize {
        self.extent.rows
    }

    /// Takes in the rows of another shard, in O(d²) time.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if (&self.terms, self.penalty, self.gram.size())
            != (&other.terms, other.penalty, other.gram.size())
        {
            return Err(Error::Data(
                "the shards differ in their columns, responses or settings".into(),
            ));
        }
        self.extent.merge(&other.extent);
        let basis = Basis::centred(&self.extent, &self.terms, self.penalty);
        if let Cow::Owned(gram) = self.gram_in(&basis) {
            self.gram = gram;
        }
        self.gram.merge(&other.gram_in(&basis));
        self.basis = basis;
        Ok(())
    }

    /// The fit to all the rows so far, in O(d³) time.
    pub fn solve(&self) -> Result<Fit<LinearModel>> {
        normal::solve(Cow::Borrowed(self), false)
    }

    pub(super) fn responses(&self) -> usize {
        self.basis.axes.len() - self.terms.columns()
    }

    fn gram_in(&self, basis: &Basis) -> Cow<'_, Gram> {
        if *basis == self.basis {
            return Cow::Borrowed(&self.gram);
        }
        let change = Change::new(&self.terms.with_responses(self.responses()), &self.basis, basis);
        let root = basis.root_scale / self.basis.root_scale;
        let mut gram = Gram::zeros(self.gram.size());
        for i in 0..gram.size() {
            for j in 0..=i {
                gram.add(i, j, change.product(i, j, |a, b| self.gram.get(a, b)) * root * root);
            }
        }
        Cow::Owned(gram)
    }
}

/// The weighted terms and responses in a basis, formed a few rows at a time.
struct Design<'a> {
    layout: &'a Terms,
    basis: &'a Basis,
    data: Data<'a>,
}

impl Design<'_> {
    #[inline(always)]
    fn root_weight(&self, row: usize) -> Double {
        Double::from(self.data.observations.weight(row)).sqrt() * self.basis.root_scale
    }

    fn dense_gram(&self, x: MatRef<'_, f64>, rows: Range<usize>) -> Gram {
        let (first, observations) = (self.layout.first(), self.data.observations);
        let (width, stride) =
            (Gram::stride(first + self.layout.columns()), Gram::stride(self.layout.count()));
        // Each row of `values` is the intercept's 1, the columns, the responses, and padding that is scaled to zero.
        let (mut origins, mut scales) = (vec![0.0; width], vec![0.0; width]);
        scales[0] = 1.0;
        for (place, &Axis { origin, scale }) in (first..).zip(&self.basis.axes) {
            (origins[place], scales[place]) = (origin, scale);
        }
        let height = rows.len().min(Gram::BLOCK);
        let mut values = vec![1.0; height * width];
        let exact = !self.layout.has_powers() && observations.weights.is_none();
        let mut high = vec![0.0; if exact { 0 } else { height * stride }];
        let (mut low, mut gram) = (high.clone(), Gram::zeros(self.layout.count()));
        for block in blocks(rows) {
            let values = &mut values[..block.len() * width];
            copy_rows(x.get(block.clone(), ..), &mut values[first..], width);
            copy_rows(
                observations.y.get(block.clone(), ..),
                &mut values[first + x.ncols()..],
                width,
            );
            Isa::best().run(Place { rows: values, origins: &origins, scales: &scales });
            if exact {
                gram.add_rows(values, &[]);
                continue;
            }
            let length = block.len() * stride;
            let outputs = high.chunks_exact_mut(stride).zip(low.chunks_exact_mut(stride));
            vectorized(
                #[inline(always)]
                || {
                    for ((row, values), (high, low)) in
                        block.zip(values.chunks_exact(width)).zip(outputs)
                    {
                        self.expand(self.root_weight(row), values, high, low);
                    }
                },
            );
            gram.add_rows(&high[..length], &low[..length]);
        }
        gram
    }

    /// Takes the powers of a row's placed values, times the root of its weight.
    #[inline(always)]
    fn expand(&self, root: Double, values: &[f64], high: &mut [f64], low: &mut [f64]) {
        let (first, columns) = (self.layout.first(), self.layout.columns());
        if root == Double::ZERO {
            // Such a row may lie far outside the spans.
            high.fill(0.0);
            low.fill(0.0);
        } else if !self.layout.has_powers() {
            for ((&value, high), low) in values.iter().zip(high).zip(low) {
                Double { high: *high, low: *low } = root * value;
            }
        } else {
            (high[0], low[0]) = (root.high, root.low);
            let mut place = first;
            for (&value, &degree) in values[first..][..columns].iter().zip(&self.layout.degrees) {
                let mut power = root;
                for _ in 0..degree {
                    power = power * value;
                    (high[place], low[place]) = (power.high, power.low);
                    place += 1;
                }
            }
        }
    }

    /// A column with a zero in it is never moved, so the rows stay sparse.
    fn sparse_gram(&self, rows: Range<usize>) -> Gram {
        let (starts, y) = (self.layout.starts(), self.data.observations.y);
        let (mut gram, mut entries) = (Gram::zeros(self.layout.count()), Vec::new());
        for row in rows.filter(|&row| self.data.observations.weight(row) > 0.0) {
            let root = self.root_weight(row);
            entries.clear();
            entries.extend(self.layout.intercept.then_some((0, root)));
            let responses = (self.data.x.shape().1..).zip(y.row(row).iter().copied());
            for (column, value) in self.data.x.row(row).chain(responses) {
                let (value, mut power) = (self.basis.axes[column].place(value), root);
                entries.extend((starts[column]..).take(self.layout.degrees[column]).map(|place| {
                    power = power * value;
                    (place, power)
                }));
            }
            gram.add_sparse_row(&entries);
        }
        gram
    }
}

/// Applies [`Axis::place`] to rows of whole vectors.
struct Place<'a> {
    rows: &'a mut [f64],
    origins: &'a [f64],
    scales: &'a [f64],
}

impl Kernel for Place<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let (origins, scales) = (S::as_simd_f64s(self.origins).0, S::as_simd_f64s(self.scales).0);
        for row in S::as_mut_simd_f64s(self.rows).0.chunks_exact_mut(origins.len()) {
            for ((values, &origin), &scale) in row.iter_mut().zip(origins).zip(scales) {
                *values = simd.mul_f64s(simd.sub_f64s(*values, origin), scale);
            }
        }
    }
}
