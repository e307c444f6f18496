//! From continuous to discrete time, and back.

use rankwise_core::{Error, Result};
use rankwise_linalg::{Accum, Lu, Mat, multiply, product};

use crate::exponential::exponential;
use crate::{StateSpace, Time};

/// A way to turn a continuous system into a discrete one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Discretization {
    /// Exact at the samples if the input is constant between them.
    #[default]
    ZeroOrderHold,
    /// The bilinear map s = (2/dt)(z − 1)/(z + 1). It keeps stability, the H∞ norm and the Hankel
    /// singular values.
    Tustin,
}

impl StateSpace {
    /// The discrete system that stands for this continuous one at a sample time. It costs O(n³).
    pub fn discretize(&self, sample_time: f64, method: Discretization) -> Result<Self> {
        let time = Time::Discrete(sample_time);
        time.check()?;
        if self.time != Time::Continuous {
            return Err(Error::Data("the system is already discrete".into()));
        }
        let refuse = |needed| Error::parameter("the sample time", sample_time, needed);
        match method {
            Discretization::ZeroOrderHold => self
                .hold(sample_time)
                .map_err(|_| refuse("short enough for exp(A·dt) to be finite")),
            Discretization::Tustin => self
                .substitute([[2.0, -2.0], [sample_time, sample_time]], time)
                .map_err(|_| refuse("such that 2/dt is not a pole")),
        }
    }

    /// A and B are the top blocks of exp(dt·[A B; 0 0]).
    fn hold(&self, dt: f64) -> Result<Self> {
        let (n, m) = self.b.shape();
        // A large B would call for squarings that A does not need, and cost it digits.
        let scale = rankwise_linalg::unit_scale(self.b.norm_max() * dt);
        let mut joint = Mat::zeros(n + m, n + m);
        joint.get_mut(..n, ..n).copy_from(&self.a * dt);
        joint.get_mut(..n, n..).copy_from(&self.b * (dt * scale));
        let joint = exponential(joint.as_ref())?;
        let (a, b) = (joint.get(..n, ..n).to_owned(), joint.get(..n, n..) / scale);
        Self::new(a, b, self.c.clone(), self.d.clone(), Time::Discrete(dt))
    }

    /// The system whose transfer function at z is this one's at (αz + β)/(γz + δ). It fails if α/γ is
    /// a pole. B and C share the scaling, so that a balanced system stays balanced.
    pub(crate) fn substitute(&self, map: [[f64; 2]; 2], time: Time) -> Result<Self> {
        let [[alpha, beta], [gamma, delta]] = map;
        let identity = Mat::<f64>::identity(self.states(), self.states());
        let inverse = Lu::new((&identity * alpha - &self.a * gamma).as_ref())?.inverse();
        let a = product(inverse.as_ref(), (&self.a * delta - identity * beta).as_ref());
        let (b, c) = (product(inverse.as_ref(), self.b()), product(self.c(), inverse.as_ref()));
        let mut d = self.d.clone();
        multiply(d.as_mut(), Accum::Add, self.c(), b.as_ref(), gamma);
        let determinant = alpha * delta - beta * gamma;
        let root = determinant.abs().sqrt();
        Self::new(a, b * root, c * root.copysign(determinant), d, time)
    }
}
