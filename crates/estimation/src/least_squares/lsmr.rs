//! LSMR (Fong and Saunders, 2011): MINRES on the normal equations, through Golub-Kahan bidiagonalisation.

use rankwise_core::{Error, Observer, Report, Result, Status, StopRule};

/// A matrix A of about unit norm.
pub(super) trait System {
    /// A · v.
    fn forward(&self, v: &[f64]) -> Vec<f64>;

    /// Aᵀ · u.
    fn backward(&self, u: &[f64]) -> Vec<f64>;
}

/// The x of least norm that minimises ‖b − Ax‖.
pub(super) fn solve(
    a: &dyn System,
    b: &[f64],
    stop: StopRule,
    observer: &dyn Observer,
) -> Result<(Vec<f64>, Report)> {
    let mut u = b.to_vec();
    let b_norm = normalize(&mut u)?;
    let mut v = a.backward(&u);
    let mut alpha = normalize(&mut v)?;
    let mut report = Report { status: Status::Converged, ..Report::direct() };
    let (mut x, mut h, mut h_bar) = (vec![0.0; v.len()], v.clone(), vec![0.0; v.len()]);
    if alpha == 0.0 {
        return Ok((x, report));
    }
    // The names are the paper's.
    let (mut alpha_bar, mut zeta_bar, mut a_norm) = (alpha, alpha * b_norm, alpha);
    let (mut rho, mut rho_bar, mut c_bar, mut s_bar) = (1.0, 1.0, 1.0, 0.0);
    let mut residual = ResidualNorm { beta_dd: b_norm, rho_d: 1.0, ..ResidualNorm::default() };
    loop {
        let beta = advance(&mut u, alpha, a.forward(&v))?;
        a_norm = a_norm.max(alpha.hypot(beta));
        alpha = advance(&mut v, beta, a.backward(&u))?;

        let (rho_old, rho_bar_old, c, s);
        (rho_old, (c, s, rho)) = (rho, rotation(alpha_bar, beta));
        let (theta, theta_bar) = (s * alpha, s_bar * rho);
        alpha_bar = c * alpha;
        (rho_bar_old, (c_bar, s_bar, rho_bar)) = (rho_bar, rotation(c_bar * rho, theta));
        let zeta = c_bar * zeta_bar;
        zeta_bar *= -s_bar;

        let (back, step) = (theta_bar * rho / (rho_old * rho_bar_old), zeta / (rho * rho_bar));
        for (((x, h), h_bar), v) in x.iter_mut().zip(&mut h).zip(&mut h_bar).zip(&v) {
            *h_bar = *h - back * *h_bar;
            *x += step * *h_bar;
            *h = v - theta / rho * *h;
        }
        let r_norm = residual.update((c, s), theta_bar, rho_bar, zeta);
        let measure = (zeta_bar.abs() / (a_norm * r_norm)).min(r_norm / b_norm);
        report.iterations += 1;
        report.objective.push(measure);
        // Steps taken below the rounding of the products only amplify it.
        let stalled = (measure <= f64::EPSILON).then_some(Status::Stalled);
        if let Some(status) = stop.status(report.iterations, measure).or(stalled) {
            return Ok((x, Report { status, ..report }));
        }
        observer.step("solving", report.iterations, stop.max_iterations)?;
    }
}

/// The recurrence for ‖b − Ax‖.
#[derive(Default)]
struct ResidualNorm {
    beta_dd: f64,
    beta_d: f64,
    rho_d: f64,
    tau_tilde: f64,
    theta_tilde: f64,
    zeta: f64,
}

impl ResidualNorm {
    fn update(&mut self, (c, s): (f64, f64), theta_bar: f64, rho_bar: f64, zeta: f64) -> f64 {
        let (c_tilde, s_tilde, rho_tilde) = rotation(self.rho_d, theta_bar);
        *self = Self {
            beta_dd: -s * self.beta_dd,
            beta_d: c_tilde * c * self.beta_dd - s_tilde * self.beta_d,
            rho_d: c_tilde * rho_bar,
            tau_tilde: (self.zeta - self.theta_tilde * self.tau_tilde) / rho_tilde,
            theta_tilde: s_tilde * rho_bar,
            zeta,
        };
        let tau_d = (zeta - self.theta_tilde * self.tau_tilde) / self.rho_d;
        (self.beta_d - tau_d).hypot(self.beta_dd)
    }
}

/// The cosine, sine and length of (a, b).
fn rotation(a: f64, b: f64) -> (f64, f64, f64) {
    let length = a.hypot(b);
    (a / length, b / length, length)
}

/// Replaces `vector` by the direction of `image` − `overlap` · `vector`, and gives its length.
fn advance(vector: &mut [f64], overlap: f64, image: Vec<f64>) -> Result<f64> {
    vector.iter_mut().zip(image).for_each(|(x, image)| *x = image - overlap * *x);
    normalize(vector)
}

fn normalize(vector: &mut [f64]) -> Result<f64> {
    let length = norm(vector);
    if !length.is_finite() {
        return Err(Error::Data("a product with the matrix is not finite".into()));
    }
    let reciprocal = length.max(f64::MIN_POSITIVE).recip();
    vector.iter_mut().for_each(|x| *x *= reciprocal);
    Ok(length)
}

pub(super) fn norm(vector: &[f64]) -> f64 {
    rankwise_linalg::RowRef::from_slice(vector).norm_l2()
}
