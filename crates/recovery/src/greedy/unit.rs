//! A dictionary seen with atoms of length 1, without a copy.

use rankwise_linalg::{Mat, MatRef, Matrix};

use crate::Dictionary;

/// An atom and its weight.
pub(super) type Term = (usize, f64);

pub(super) struct UnitAtoms<'a> {
    pub dictionary: &'a Dictionary<'a>,
    /// What brings each atom to length 1; 0 for a zero atom, which is then never chosen.
    pub factors: Vec<f64>,
}

impl<'a> UnitAtoms<'a> {
    pub fn new(dictionary: &'a Dictionary<'a>) -> Self {
        let factor = |length: &f64| if length.is_normal() { length.recip() } else { 0.0 };
        Self { dictionary, factors: dictionary.lengths().iter().map(factor).collect() }
    }

    pub fn is_dense(&self) -> bool {
        matches!(self.dictionary.matrix(), Some(Matrix::Dense(_)))
    }

    pub fn write(&self, atom: usize, entries: &mut [f64]) {
        self.dictionary.write_atom(atom, entries);
        entries.iter_mut().for_each(|entry| *entry *= self.factors[atom]);
    }

    /// The inner products with signals that are columns: a column for each.
    pub fn correlate(&self, signals: MatRef<'_, f64>) -> Mat<f64> {
        let mut products = self.dictionary.correlate(signals);
        for signal in 0..signals.ncols() {
            let column = products.col_as_slice_mut(signal);
            column.iter_mut().zip(&self.factors).for_each(|(product, factor)| *product *= factor);
        }
        products
    }

    /// The inner products of a few atoms with one signal, a column.
    pub fn correlate_some(&self, atoms: &[usize], signal: MatRef<'_, f64>) -> Vec<f64> {
        let Some(matrix) = self.dictionary.matrix() else {
            let all = self.dictionary.correlate(signal);
            return atoms.iter().map(|&atom| all[(atom, 0)] * self.factors[atom]).collect();
        };
        let product = |atom| matrix.row(atom).map(|(i, value)| value * signal[(i, 0)]).sum::<f64>();
        atoms.iter().map(|&atom| product(atom) * self.factors[atom]).collect()
    }

    /// The sum of the terms, as a column.
    pub fn combine(&self, terms: &[Term]) -> Mat<f64> {
        self.dictionary.sum(terms.iter().map(|&(atom, weight)| (atom, weight * self.factors[atom])))
    }
}
