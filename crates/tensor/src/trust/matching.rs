use rankwise_core::{Error, Result};
use rankwise_linalg::product;

use crate::CpModel;

/// How alike two models are, from 0 to 1, whatever the order, signs and scaling of their factors.
///
/// A pair of components scores the product of its cosines in every mode, times the smaller weight over the larger.
/// The result is the mean over the best pairing of the components of the model that has fewer.
pub fn factor_match_score(a: &CpModel, b: &CpModel) -> Result<f64> {
    if a.shape() != b.shape() {
        return Err(Error::Data(format!(
            "one model has the shape {:?}, the other {:?}",
            a.shape(),
            b.shape()
        )));
    }
    let cosines = Vec::from_iter(
        a.factors().iter().zip(b.factors()).map(|(x, y)| product(x.transpose(), y.as_ref())),
    );
    let (rows, columns) = (a.weights().len(), b.weights().len());
    let score = |place: usize| {
        let (r, s) = (place / columns, place % columns);
        let (x, y) = (a.weights()[r], b.weights()[s]);
        let alike: f64 = cosines.iter().map(|cosines| cosines[(r, s)]).product();
        if x.max(y) == 0.0 { 1.0 } else { alike.clamp(0.0, 1.0) * x.min(y) / x.max(y) }
    };
    let scores = Vec::from_iter((0..rows * columns).map(score));
    let (left, right) = lsap::solve(rows, columns, &scores, true)
        .map_err(|_| Error::Numerical("the components could not be paired".into()))?;
    Ok(left.iter().zip(&right).map(|(r, s)| scores[r * columns + s]).sum::<f64>()
        / left.len() as f64)
}
