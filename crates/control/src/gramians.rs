//! The Gramians of a stable system, and the singular value decomposition of its Hankel operator.

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::Mat;

use crate::StateSpace;
use crate::hammarling::with_gramians;
use crate::square_root::SquareRoot;
use crate::stability::Region;
use crate::triangular::Triangular;

/// The Gramians, each as an n × n factor F of FFᵀ. A factor holds twice the range of its Gramian.
#[derive(Clone, Debug, PartialEq)]
pub struct Gramians {
    /// S, where P = SSᵀ solves AP + PAᵀ + BBᵀ = 0, or APAᵀ − P + BBᵀ = 0 in discrete time.
    pub controllability: Mat<f64>,
    /// R, where Q = RRᵀ solves AᵀQ + QA + CᵀC = 0, or AᵀQA − Q + CᵀC = 0 in discrete time.
    pub observability: Mat<f64>,
}

/// A singular triplet of the Hankel operator, which maps past inputs to future outputs: `input` leads
/// to `value` times `output`. Over all time, both signals have unit energy.
#[derive(Clone, Debug, PartialEq)]
pub struct SchmidtPair {
    /// The Hankel singular value.
    pub value: f64,
    /// One row per sample, going back from time 0, or from sample −1 in discrete time.
    pub input: Mat<f64>,
    /// One row per sample, going on from time 0.
    pub output: Mat<f64>,
}

/// These need a stable system, and cost O(n³). [`split`](Self::split) gives the stable part of any other.
impl StateSpace {
    /// The controllability and observability Gramians, by Hammarling's method.
    pub fn gramians(&self) -> Result<Gramians> {
        let form = self.stable_form("Gramians")?;
        with_gramians(&form.system, |factored| {
            Ok(Gramians {
                controllability: form.original_states(factored.s),
                observability: form.original_functionals(factored.r),
            })
        })
    }

    /// The n Hankel singular values, falling. Those below 10⁻¹⁸ of the largest are given as 0.
    pub fn hankel_singular_values(&self) -> Result<Vec<f64>> {
        self.with_square_root("Hankel singular values", |root| Ok(root.values().to_vec()))
    }

    /// The same system in coordinates where both Gramians are the diagonal matrix of its Hankel singular
    /// values. It is minimal: states whose value is below nε of the largest are left out.
    pub fn balanced(&self) -> Result<Self> {
        self.with_square_root("balanced realisation", |root| root.truncate(root.minimal_order()))
    }

    /// The first `count` Schmidt pairs, with so many `samples` of each signal. A continuous system needs
    /// the `interval` between samples.
    pub fn schmidt_pairs(
        &self,
        count: usize,
        samples: usize,
        interval: Option<f64>,
    ) -> Result<Vec<SchmidtPair>> {
        let (balanced, values) = self.with_square_root("Schmidt pairs", |root| {
            Ok((root.truncate(root.minimal_order())?, root.values().to_vec()))
        })?;
        let order = balanced.states();
        if count > order {
            let needed = format!("at most {order}, the order of a minimal realisation");
            return Err(Error::parameter("the number of Schmidt pairs", count, needed));
        }
        check_memory("the Schmidt pairs", samples, (count + 1) * (self.inputs() + self.outputs()))?;
        // Each signal is the free response of the balanced system, or of its dual, from one state.
        let forward = Self { b: balanced.b.clone(), ..balanced.sampled(interval)?.into_owned() };
        let backward = forward.dual();
        let free = |system: &Self, state: usize, value: f64| {
            let mut initial = vec![0.0; order];
            initial[state] = 1.0 / value.sqrt();
            system.simulate_from(&initial, Mat::zeros(samples, system.inputs()).as_ref(), None)
        };
        let pair = |(i, &value): (usize, &f64)| {
            let input = free(&backward, order - 1 - i, value)?;
            Ok(SchmidtPair { value, input, output: free(&forward, i, value)? })
        };
        values[..count].iter().enumerate().map(pair).collect()
    }

    /// The Schur form of a system that must be stable to have the `subject`.
    pub(crate) fn stable_form(&self, subject: &str) -> Result<Triangular> {
        let form = Triangular::new(self)?;
        form.refuse(&[Region::Boundary, Region::Unstable], subject)?;
        Ok(form)
    }

    pub(crate) fn with_square_root<T>(
        &self,
        subject: &str,
        work: impl FnOnce(&SquareRoot<'_>) -> Result<T>,
    ) -> Result<T> {
        let form = self.stable_form(subject)?;
        with_gramians(&form.system, |factored| work(&SquareRoot::new(factored)?))
    }
}
