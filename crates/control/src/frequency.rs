//! Responses in frequency.

use rankwise_core::Result;
use rankwise_linalg::{Lu, Mat, c64, product};

use crate::StateSpace;

/// A system, dense or not, whose transfer function can be evaluated.
pub trait FrequencyResponse: Sync {
    /// The transfer matrix, outputs × inputs, at each angular frequency, in radians per unit of time.
    fn frequency_response(&self, frequencies: &[f64]) -> Result<Vec<Mat<c64>>>;
}

impl FrequencyResponse for StateSpace {
    fn frequency_response(&self, frequencies: &[f64]) -> Result<Vec<Mat<c64>>> {
        StateSpace::frequency_response(self, frequencies)
    }
}

impl StateSpace {
    /// The transfer matrix C(sI − A)⁻¹B + D at each angular frequency ω.
    pub fn frequency_response(&self, frequencies: &[f64]) -> Result<Vec<Mat<c64>>> {
        let (n, m) = self.b.shape();
        let at = |&frequency: &f64| {
            let s = self.time.point(frequency);
            let (mut joint, mut right) = (Mat::zeros(2 * n, 2 * n), Mat::zeros(2 * n, m));
            let identity = Mat::<f64>::identity(n, n);
            joint.get_mut(..n, ..n).copy_from(&identity * s.re - &self.a);
            joint.get_mut(n.., n..).copy_from(&identity * s.re - &self.a);
            joint.get_mut(..n, n..).copy_from(&identity * -s.im);
            joint.get_mut(n.., ..n).copy_from(&identity * s.im);
            right.get_mut(..n, ..).copy_from(&self.b);
            let x = Lu::new(joint.as_ref())?.solve(right.as_ref());
            let re = product(self.c(), x.get(..n, ..)) + &self.d;
            let im = product(self.c(), x.get(n.., ..));
            Ok(Mat::from_fn(self.outputs(), m, |i, j| c64::new(re[(i, j)], im[(i, j)])))
        };
        frequencies.iter().map(at).collect()
    }
}
