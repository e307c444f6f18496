use rankwise_linalg::MatRef;

/// The lags of y(t) + a₁y(t−1) + … + a_na y(t−na) = b₁u(t−nk) + … + b_nb u(t−nk−nb+1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders {
    /// The number of past outputs; 0 for a finite impulse response.
    pub na: usize,
    /// The number of lags of the inputs, at least 1.
    pub nb: usize,
    /// The delay, in samples.
    pub nk: usize,
}

impl Orders {
    /// The longest lag.
    pub(super) fn reach(self) -> usize {
        self.na.max(self.nk.saturating_add(self.nb.saturating_sub(1)))
    }

    pub(super) fn terms(self, inputs: usize, outputs: usize) -> usize {
        self.na.saturating_mul(outputs).saturating_add(self.nb.saturating_mul(inputs))
    }

    /// Regressor `j` at time `t`: negated past outputs, then inputs, by lag. Signals start from rest.
    pub(super) fn regressor(
        self,
        u: MatRef<'_, f64>,
        y: MatRef<'_, f64>,
        t: usize,
        j: usize,
    ) -> f64 {
        let (m, p) = (u.ncols(), y.ncols());
        match j.checked_sub(self.na * p) {
            None => t.checked_sub(1 + j / p).map_or(0.0, |t| -y[(t, j % p)]),
            Some(j) => t.checked_sub(self.nk + j / m).map_or(0.0, |t| u[(t, j % m)]),
        }
    }
}
