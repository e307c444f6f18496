//! A convex quadratic as a sum of squares of independent linear functions.

use super::dual::MOST_TIED;
use crate::function::Forms;
use crate::graph::Id;
use crate::minimize::algebra::{Row, add_cross_terms};
use crate::minimize::flat::eliminate;

/// A pivot that has shrunk to this part of its first size may be rounding, which would make a singular form definite.
const DOUBTFUL: f64 = 1e-8;

pub(super) struct Squares {
    /// The weight of the square of each coordinate that is in no product with another.
    pub own: Vec<f64>,
    /// The other squares, with their weights.
    pub mixed: Vec<(f64, Row)>,
    pub slopes: Vec<f64>,
    pub constant: f64,
}

impl Squares {
    /// Those of a weighted sum of nodes in so many coordinates.
    pub fn of(forms: &Forms<'_>, terms: &[(f64, Id)], n: usize) -> Option<Self> {
        let (affine, curved) = forms.spread(terms.iter().copied());
        let (mut slopes, mut constant, mut own) = (affine.dense(n), affine.offset, vec![0.0; n]);
        let (mut products, mut tied) = (Vec::new(), Vec::new());
        for (weight, id) in curved {
            let (a, b) = forms.factors(id)?;
            let b = b.unwrap_or_else(|| a.clone());
            constant += add_cross_terms(&mut slopes, weight, &a, &b);
            match (&a.slopes[..], &b.slopes[..]) {
                (&[(i, left)], &[(j, right)]) if i == j => own[i] += weight * left * right,
                _ => {
                    tied.extend(a.slopes.iter().chain(&b.slopes).map(|slope| slope.0));
                    products.push((weight, a, b));
                }
            }
        }
        tied.sort_unstable();
        tied.dedup();
        let count = Some(tied.len()).filter(|&count| count <= MOST_TIED)?;
        let (mut form, mut places) = (vec![vec![0.0; count]; count], vec![0; n]);
        for (place, &at) in tied.iter().enumerate() {
            (places[at], form[place][place]) = (place, std::mem::take(&mut own[at]));
        }
        for (weight, a, b) in &products {
            for (&(i, left), &(j, right)) in
                a.slopes.iter().flat_map(|a| b.slopes.iter().map(move |b| (a, b)))
            {
                let half = weight * left * right / 2.0;
                form[places[i]][places[j]] += half;
                form[places[j]][places[i]] += half;
            }
        }
        Some(Self { own, mixed: completed(form, &tied)?, slopes, constant })
    }
}

/// Completes the squares of a form in these coordinates, unless it is not plainly semidefinite.
fn completed(mut form: Vec<Vec<f64>>, coordinates: &[usize]) -> Option<Vec<(f64, Row)>> {
    let diagonal = Vec::from_iter(form.iter().enumerate().map(|(at, row)| row[at].abs()));
    let mut squares = Vec::new();
    for at in 0..form.len() {
        let pivot = form[at][at];
        if form[at].iter().all(|&entry| entry == 0.0) {
            continue;
        } else if pivot <= DOUBTFUL * diagonal[at] {
            return None;
        }
        let unit = Vec::from_iter(form[at].iter().map(|entry| entry / pivot));
        form[at + 1..].iter_mut().for_each(|row| eliminate(row, at, &unit, 8.0 * f64::EPSILON));
        squares.push((pivot, Row::sparse(coordinates, &unit, 0.0)));
    }
    Some(squares)
}
