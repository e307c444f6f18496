//! Sparse direct solves with A + pE, for many shifts p and one analysis of the pattern.

use std::sync::OnceLock;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::linalg::lu::{
    LuRef, LuSymbolicParams, NumericLu, SymbolicLu, factorize_symbolic_lu,
};
use faer::sparse::linalg::{LuError, SupernodalThreshold};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::traits::ComplexField;
use faer::{Conj, Mat, MatRef, Par, Side, c64};
use rankwise_core::{CsrView, Error, Result, check_memory};

/// The sparse matrices A + pE, for real or complex p.
///
/// Each factorisation runs on the calling thread, and several may run at once.
pub struct SparsePencil {
    starts: Vec<usize>,
    rows: Vec<usize>,
    /// The entries of A and of E, by columns, on a symmetric pattern that holds both.
    entries: Vec<[f64; 2]>,
    symmetric: bool,
    cholesky: SymbolicCholesky<usize>,
    lu: OnceLock<Result<SymbolicLu<usize>>>,
}

/// One matrix of a [`SparsePencil`], ready for solves.
pub struct SparseFactors<'a>(Factors<'a>);

enum Factors<'a> {
    /// Of the negated matrix.
    Cholesky(&'a SymbolicCholesky<usize>, Vec<f64>),
    Real(&'a SymbolicLu<usize>, NumericLu<usize, f64>),
    Complex(&'a SymbolicLu<usize>, NumericLu<usize, c64>),
}

impl SparsePencil {
    /// Orders the unknowns to keep the factors sparse. The two matrices are square and of one size.
    pub fn new(a: CsrView<'_>, e: CsrView<'_>) -> Result<Self> {
        let n = a.nrows();
        if [a.ncols(), e.nrows(), e.ncols()] != [n; 3] {
            return Err(Error::Data("a pencil takes two square matrices of one size".into()));
        }
        let transposes = [a.transpose()?, e.transpose()?];
        let sources = [transposes[0].view(), transposes[1].view(), a, e];
        let (mut starts, mut rows, mut entries) = (vec![0], Vec::new(), Vec::new());
        let (mut symmetric, mut column) = (true, Vec::new());
        for j in 0..n {
            column.clear();
            for (source, matrix) in sources.iter().enumerate() {
                let (indices, values) = matrix.row(j);
                column.extend(indices.iter().zip(values).map(|(&i, &value)| (i, source, value)));
            }
            column.sort_unstable_by_key(|&(i, ..)| i);
            for place in column.chunk_by(|x, y| x.0 == y.0) {
                let mut values = [0.0; 4];
                place.iter().for_each(|&(_, source, value)| values[source] = value);
                let [a, e, mirrored_a, mirrored_e] = values;
                symmetric &= equal_to_rounding(a, mirrored_a) && equal_to_rounding(e, mirrored_e);
                rows.push(place[0].0 as usize);
                entries.push([a, e]);
            }
            starts.push(rows.len());
        }
        let pattern = SymbolicSparseColMatRef::new_checked(n, n, &starts, None, &rows);
        let ordering = SymmetricOrdering::Amd;
        let cholesky =
            factorize_symbolic_cholesky(pattern, Side::Lower, ordering, Default::default())
                .map_err(too_large)?;
        Ok(Self { starts, rows, entries, symmetric, cholesky, lu: OnceLock::new() })
    }

    /// Whether both matrices are symmetric, to rounding.
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// The number of entries in a Cholesky factor. An LU factorisation has at least twice as many.
    pub fn factor_entries(&self) -> usize {
        self.cholesky.len_val()
    }

    /// Factorises A + pE: by Cholesky's method if it is symmetric and negative definite, and otherwise by LU
    /// with partial pivoting.
    ///
    /// A singular matrix gives `None`, or solutions that are huge or not finite.
    pub fn factor(&self, p: c64) -> Result<Option<SparseFactors<'_>>> {
        check_memory("the sparse factors", self.factor_entries(), 2)?;
        let shifted = self.entries.iter().map(|[a, e]| a + p.re * e);
        let factors = if p.im != 0.0 {
            let values = shifted.zip(&self.entries).map(|(re, [_, e])| c64::new(re, p.im * e));
            self.lu(&Vec::from_iter(values))?.map(|(pattern, lu)| Factors::Complex(pattern, lu))
        } else if self.symmetric
            && let Some(lower) = self.cholesky(&Vec::from_iter(shifted.clone().map(|x| -x)))
        {
            Some(Factors::Cholesky(&self.cholesky, lower))
        } else {
            self.lu(&Vec::from_iter(shifted))?.map(|(pattern, lu)| Factors::Real(pattern, lu))
        };
        Ok(factors.map(SparseFactors))
    }

    fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        let n = self.starts.len() - 1;
        SymbolicSparseColMatRef::new_checked(n, n, &self.starts, None, &self.rows)
    }

    fn cholesky(&self, values: &[f64]) -> Option<Vec<f64>> {
        let mut lower = vec![0.0; self.factor_entries()];
        let scratch =
            self.cholesky.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default());
        self.cholesky
            .factorize_numeric_llt(
                &mut lower,
                SparseColMatRef::new(self.pattern(), values),
                Side::Lower,
                Default::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::new(scratch)),
                Default::default(),
            )
            .ok()?;
        Some(lower)
    }

    fn analyse_lu(&self) -> Result<SymbolicLu<usize>> {
        let mut parameters = LuSymbolicParams::default();
        // The supernodal method makes room for the pattern of AᵀA, which one dense row fills.
        let longest = self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        if longest.saturating_mul(longest) > 4 * self.factor_entries() {
            parameters.supernodal_flop_ratio_threshold = SupernodalThreshold::FORCE_SIMPLICIAL;
        }
        factorize_symbolic_lu(self.pattern(), parameters).map_err(too_large)
    }

    fn lu<T: ComplexField>(&self, values: &[T]) -> Result<Option<Lu<'_, T>>> {
        let symbolic = self.lu.get_or_init(|| self.analyse_lu());
        let (symbolic, mut numeric) = (symbolic.as_ref().map_err(Error::clone)?, NumericLu::new());
        let scratch = symbolic.factorize_numeric_lu_scratch::<T>(Par::Seq, Default::default());
        match symbolic.factorize_numeric_lu(
            &mut numeric,
            SparseColMatRef::new(self.pattern(), values),
            Par::Seq,
            MemStack::new(&mut MemBuffer::try_new(scratch).map_err(too_large)?),
            Default::default(),
        ) {
            Ok(_) => Ok(Some((symbolic, numeric))),
            Err(LuError::SymbolicSingular { .. }) => Ok(None),
            Err(LuError::Generic(error)) => Err(too_large(error)),
        }
    }
}

type Lu<'a, T> = (&'a SymbolicLu<usize>, NumericLu<usize, T>);

impl SparseFactors<'_> {
    /// Whether the matrix proved to be symmetric and negative definite.
    pub fn is_negative_definite(&self) -> bool {
        matches!(self.0, Factors::Cholesky(..))
    }

    /// Solves with the matrix, or with its plain transpose. For a complex shift the result has twice the
    /// columns: the real parts, and then the imaginary parts.
    ///
    /// # Panics
    /// If `right` has another number of rows than the matrix.
    pub fn solve(&self, right: MatRef<'_, f64>, transposed: bool) -> Mat<f64> {
        let (n, width) = right.shape();
        match &self.0 {
            Factors::Cholesky(symbolic, lower) => {
                let mut x = -right;
                let scratch = symbolic.solve_in_place_scratch::<f64>(width, Par::Seq);
                LltRef::new(symbolic, lower).solve_in_place_with_conj(
                    Conj::No,
                    x.as_mut(),
                    Par::Seq,
                    MemStack::new(&mut MemBuffer::new(scratch)),
                );
                x
            }
            Factors::Real(symbolic, lu) => solve_lu(symbolic, lu, right.to_owned(), transposed),
            Factors::Complex(symbolic, lu) => {
                let right = Mat::from_fn(n, width, |i, j| c64::from(right[(i, j)]));
                let x = solve_lu(symbolic, lu, right, transposed);
                let part = |i, j| if j < width { x[(i, j)].re } else { x[(i, j - width)].im };
                Mat::from_fn(n, 2 * width, part)
            }
        }
    }
}

fn solve_lu<T: ComplexField>(
    symbolic: &SymbolicLu<usize>,
    numeric: &NumericLu<usize, T>,
    mut x: Mat<T>,
    transposed: bool,
) -> Mat<T> {
    let mut scratch = MemBuffer::new(symbolic.solve_in_place_scratch::<T>(x.ncols(), Par::Seq));
    let (lu, stack) = (LuRef::new_unchecked(symbolic, numeric), MemStack::new(&mut scratch));
    if transposed {
        lu.solve_transpose_in_place_with_conj(Conj::No, x.as_mut(), Par::Seq, stack);
    } else {
        lu.solve_in_place_with_conj(Conj::No, x.as_mut(), Par::Seq, stack);
    }
    x
}

/// Finite-element assembly sums the two copies of an entry in different orders.
fn equal_to_rounding(x: f64, y: f64) -> bool {
    (x - y).abs() <= 8.0 * f64::EPSILON * x.abs()
}

fn too_large<T>(_: T) -> Error {
    Error::Data("the sparse factors cannot fit in memory".into())
}
