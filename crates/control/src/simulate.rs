//! Responses in time.

use std::borrow::Cow;

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{Accum, Mat, MatRef, multiply, multiply_serial, product};

use crate::system::check_finite;
use crate::{Discretization, StateSpace, Time};

/// The samples whose states are held at once.
const CHUNK: usize = 256;

impl StateSpace {
    /// The outputs, one row per sample, for `inputs` laid out likewise, from a state of rest.
    ///
    /// A continuous system needs the `interval` between samples, and each input is held that long. A
    /// discrete system takes `None`. The output of an unstable system may overflow.
    pub fn simulate(&self, inputs: MatRef<'_, f64>, interval: Option<f64>) -> Result<Mat<f64>> {
        self.simulate_from(&vec![0.0; self.states()], inputs, interval)
    }

    /// As [`simulate`](Self::simulate), from an `initial` state.
    pub fn simulate_from(
        &self,
        initial: &[f64],
        inputs: MatRef<'_, f64>,
        interval: Option<f64>,
    ) -> Result<Mat<f64>> {
        let (n, m) = self.b.shape();
        if inputs.ncols() != m {
            return Err(Error::parameter("the number of input columns", inputs.ncols(), m));
        }
        if initial.len() != n {
            return Err(Error::parameter("the length of the initial state", initial.len(), n));
        }
        let initial = MatRef::from_column_major_slice(initial, n, 1);
        check_finite("the inputs", inputs)?;
        check_finite("the initial state", initial)?;
        let sampled = self.sampled(interval)?;
        let mut outputs = product(inputs, self.d.transpose());
        let mut states = Mat::zeros(n, CHUNK + 1);
        states.subcols_mut(0, 1).copy_from(initial);
        for start in (0..inputs.nrows()).step_by(CHUNK) {
            let count = CHUNK.min(inputs.nrows() - start);
            let driving = inputs.subrows(start, count).transpose();
            multiply(states.subcols_mut(1, count), Accum::Replace, sampled.b(), driving, 1.0);
            for k in 0..count {
                let (now, next) = states.subcols_mut(k, 2).split_at_col_mut(1);
                multiply_serial(next, Accum::Add, sampled.a(), now.as_ref(), 1.0);
            }
            let (out, visited) = (outputs.subrows_mut(start, count), states.subcols(0, count));
            multiply(out, Accum::Add, visited.transpose(), self.c.transpose(), 1.0);
            let (first, rest) = states.split_at_col_mut(1);
            first.col_mut(0).copy_from(rest.col(count - 1));
        }
        Ok(outputs)
    }

    /// The first `count` samples, each outputs × inputs, of the response to a unit impulse at time 0.
    ///
    /// In discrete time they are D, CB, CAB and so on. In continuous time they are C·exp(At)·B at
    /// multiples of `interval`, without the impulse that D passes on.
    pub fn impulse_response(&self, count: usize, interval: Option<f64>) -> Result<Vec<Mat<f64>>> {
        let sampled = self.sampled(interval)?;
        let first = self.time.sample_time().map(|_| self.d.clone());
        self.collect(first.into_iter().chain(self.free_response(sampled.a())), count)
    }

    /// The first `count` samples, each outputs × inputs, of the response to a unit step at time 0. They
    /// are exact in continuous time too, where they are `interval` apart.
    pub fn step_response(&self, count: usize, interval: Option<f64>) -> Result<Vec<Mat<f64>>> {
        let mut samples = self.sampled(interval)?.impulse_response(count, None)?;
        for k in 1..count {
            samples[k] = &samples[k] + &samples[k - 1];
        }
        Ok(samples)
    }

    /// CB, CTB, CT²B and so on, for a `transition` matrix T.
    fn free_response(&self, transition: MatRef<'_, f64>) -> impl Iterator<Item = Mat<f64>> {
        std::iter::successors(Some(self.b.clone()), move |x| Some(product(transition, x.as_ref())))
            .map(|x| product(self.c(), x.as_ref()))
    }

    fn collect(&self, all: impl Iterator<Item = Mat<f64>>, count: usize) -> Result<Vec<Mat<f64>>> {
        check_memory("the response", count, self.outputs().next_multiple_of(8) * self.inputs())?;
        Ok(all.take(count).collect())
    }

    /// The discrete system that gives this one's samples.
    pub(crate) fn sampled(&self, interval: Option<f64>) -> Result<Cow<'_, Self>> {
        match (self.time, interval) {
            (Time::Continuous, Some(interval)) => {
                self.discretize(interval, Discretization::ZeroOrderHold).map(Cow::Owned)
            }
            (Time::Continuous, None) => {
                Err(Error::Data("a continuous system needs an interval between its samples".into()))
            }
            (Time::Discrete(dt), Some(interval)) if interval != dt => {
                Err(Error::parameter("the interval", interval, format!("the sample time, {dt}")))
            }
            (Time::Discrete(_), _) => Ok(Cow::Borrowed(self)),
        }
    }
}
