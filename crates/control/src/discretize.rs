//! From continuous to discrete time, and back.

use std::borrow::Cow;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Accum, Lu, Mat, multiply, product, unit_scale};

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
        let (scaled, units) = self.rescaled();
        // A large B would call for squarings that A does not need, and cost it digits.
        let scale = unit_scale(scaled.b.norm_max() * dt);
        let mut joint = Mat::zeros(n + m, n + m);
        joint.get_mut(..n, ..n).copy_from(&scaled.a * dt);
        joint.get_mut(..n, n..).copy_from(&scaled.b * (dt * scale));
        let joint = exponential(joint.as_ref())?;
        let a = Mat::from_fn(n, n, |i, j| joint[(i, j)] * (units[i] / units[j]));
        let b = Mat::from_fn(n, m, |i, j| joint[(i, n + j)] * units[i] / scale);
        Self::new(a, b, self.c.clone(), self.d.clone(), Time::Discrete(dt))
    }

    /// A continuous system with the same Gramians and range of gains: this one, or for a discrete one
    /// its image under z = (1 + s)/(1 − s). A quasi-triangular A stays so.
    pub(crate) fn continuous_twin(&self) -> Result<Cow<'_, Self>> {
        Ok(match self.time {
            Time::Continuous => Cow::Borrowed(self),
            _ => Cow::Owned(self.substitute([[1.0, 1.0], [-1.0, 1.0]], Time::Continuous)?),
        })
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
