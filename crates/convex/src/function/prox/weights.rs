//! How the weights of an expression's entries pass down through a linear operation.

use crate::{Array, Expr, Kind, Shape};

/// Each operand that varies, with weights that give the same weighted sum, if the operation is linear.
///
/// A scalar that is repeated gets one weight for each place.
pub(super) fn passed_down<'a>(
    part: &'a Expr,
    weights: &[f64],
) -> Option<Vec<(&'a Expr, Vec<f64>)>> {
    let scaled = |operand: &'a Expr, constant: &Expr, operation: fn(f64, f64) -> f64| {
        let constant = constant.constant_value()?;
        let pairs = weights.iter().zip(constant.values().iter().cycle());
        Some(vec![(operand, pairs.map(|(&weight, &it)| operation(weight, it)).collect())])
    };
    match part.kind() {
        Kind::Sum(terms) => Some(terms.iter().map(|term| (term, weights.to_vec())).collect()),
        Kind::Negation([x]) => scaled(x, &(-1.0).into(), |weight, it| weight * it),
        Kind::Product([a, b]) => {
            let (x, factor) = if a.is_constant() { (b, a) } else { (a, b) };
            scaled(x, factor, |weight, it| weight * it)
        }
        Kind::Quotient([x, divisor]) => scaled(x, divisor, |weight, it| weight / it),
        Kind::MatrixProduct([left, right]) => {
            let weights = Expr::from(Array::new(part.shape(), weights.to_vec()).ok()?);
            let (x, passed) = match left.is_constant() {
                true => (right, product(left.transpose(), weights)),
                false => (left, product(weights, right.transpose())),
            };
            Some(vec![(x, passed.constant_value()?.values().to_vec())])
        }
        Kind::Gather(sources, places) => {
            let mut all = vec![0.0; sources.iter().map(|source| source.shape().size()).sum()];
            places.iter().zip(weights).for_each(|(&place, weight)| all[place] += weight);
            let mut all = all.into_iter();
            Some(
                sources
                    .iter()
                    .map(|it| (it, all.by_ref().take(it.shape().size()).collect()))
                    .collect(),
            )
        }
        Kind::Apply(atom, terms) if atom.name() == "sum" => {
            Some(terms.iter().map(|term| (term, vec![weights[0]; term.shape().size()])).collect())
        }
        _ => None,
    }
}

/// The matrix product, in which no vector is turned into a row.
fn product(left: Expr, right: Expr) -> Expr {
    let shape = Shape { rows: left.shape().rows, columns: right.shape().columns };
    Expr::new(Kind::MatrixProduct([left, right]), Ok(shape))
}
