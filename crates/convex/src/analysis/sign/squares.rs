//! Sums of squares. Floating point looks for a Gram matrix, and exact arithmetic checks it.

use std::collections::BTreeMap;

use num_traits::{FromPrimitive, Zero};

use super::{Claim, Reason};
use crate::analysis::algebra::rational::{Rational, enclosure, whole};
use crate::analysis::algebra::{Algebra, Cell, Exponent, Monomial, Poly};
use crate::analysis::definite::{Square, may_be_semidefinite, raise_eigenvalues};

/// The most monomials that are considered, and the most that may be left to be squared.
const MAX_CANDIDATES: usize = 400;
const MAX_BASIS: usize = 40;

/// The least eigenvalue that each stage of the search aims for, relative to the largest coefficient.
const MARGINS: [f64; 6] = [1e-2, 1e-3, 1e-5, 0.0, 0.0, 0.0];
const ITERATIONS: usize = 25;

/// The places of a Gram matrix that make up each monomial.
type Places = BTreeMap<Monomial, Vec<(usize, usize)>>;

impl Algebra {
    pub(super) fn by_squares(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Reason> {
        claim.allows_zero().filter(|()| self.is_polynomial(p) && p.symbols().len() > 1)?;
        if let Some(squares) = self.lend(2, |it| it.sum_of_squares(p)) {
            return Some(format!("it is {squares}").into());
        }
        let (mut moved, bounded) = self.on_orthant(p, cell).filter(|it| !it.1.is_empty())?;
        for x in bounded {
            moved = self.compose(&moved, x, &Monomial::of(x, 2.into()).into(), &1.into())?;
        }
        let moved = self.common_factors(&moved)?.rest;
        let squares = self.sum_of_squares(&moved)?;
        Some(
            format!(
                "with each variable a square away from its bounds, it has the sign of {squares}"
            )
            .into(),
        )
    }

    /// A polynomial written as a sum of squares.
    pub fn sum_of_squares(&mut self, p: &Poly) -> Option<String> {
        let (basis, places) = self.gram_basis(p)?;
        let size = basis.len();
        let targets = Vec::from_iter(places.keys().map(|it| enclosure(&p.coefficient(it)).low));
        let scale = targets.iter().fold(0.0, |most: f64, target| most.max(target.abs()));
        let fit = |mut gram: Square<f64>| {
            for (places, target) in places.values().zip(&targets) {
                let excess = places.iter().map(|&(i, j)| gram[i][j]).sum::<f64>() - target;
                places.iter().for_each(|&(i, j)| gram[i][j] -= excess / places.len() as f64);
            }
            gram
        };
        let combine = |a: &Square<f64>, b: &Square<f64>, rule: fn(f64, f64) -> f64| {
            let row = |(a, b): (&Vec<f64>, &Vec<f64>)| {
                a.iter().zip(b).map(|(a, b)| rule(*a, *b)).collect()
            };
            Square::from_iter(a.iter().zip(b).map(row))
        };
        // Douglas and Rachford's iteration between the matrices that give the polynomial and the semidefinite ones.
        let mut state = vec![vec![0.0; size]; size];
        for margin in MARGINS {
            for _ in 0..ITERATIONS {
                self.spend(100 + size.pow(3))?;
                let fitted = fit(state.clone());
                let reflected = combine(&fitted, &state, |fitted, state| 2.0 * fitted - state);
                let raised = raise_eigenvalues(reflected, margin * scale);
                state = combine(&combine(&state, &raised, |a, b| a + b), &fitted, |a, b| a - b);
            }
            // A singular Gram matrix must be hit exactly, which only coarse rounding does.
            for grid in [1.0, 12.0, 720.0, 1_048_576.0] {
                let gram = rounded(&fit(state.clone()), grid, p, &places)?;
                self.spend(200 * size * size)?;
                let held = gram.iter().map(|row| row.iter().map(enclosure).collect()).collect();
                if may_be_semidefinite(&held)
                    && let Some(rows) = self.eliminate(gram)
                {
                    return Some(self.show_squares(&rows, &basis));
                }
            }
        }
        None
    }

    /// The monomials that can occur in the squares.
    fn gram_basis(&mut self, p: &Poly) -> Option<(Vec<Monomial>, Places)> {
        let total = |monomial: &Monomial| monomial.powers().iter().map(|it| it.1).sum::<Exponent>();
        let degrees = || p.terms().map(|term| total(term.0));
        let (least, most) = (degrees().min()? / 2, degrees().max()? / 2);
        let mut basis = vec![Monomial::default()];
        for x in p.symbols() {
            let top = Some(p.degree(x).to_integer() / 2).filter(|&top| top <= MAX_BASIS as i64)?;
            let powers = |it: &Monomial| {
                Vec::from_iter(
                    (0..=top).filter_map(|power| it.times(&Monomial::of(x, power.into()))),
                )
            };
            basis = basis.iter().flat_map(powers).filter(|it| total(it) <= most).collect();
            (basis.len() <= MAX_CANDIDATES).then_some(())?;
        }
        basis.retain(|monomial| total(monomial) >= least);
        loop {
            self.spend(25 * basis.len() * basis.len())?;
            let mut places = Places::new();
            for (i, a) in basis.iter().enumerate() {
                for (j, b) in basis.iter().enumerate() {
                    places.entry(a.times(b)?).or_default().push((i, j));
                }
            }
            // A square that nothing else makes and that the polynomial lacks has no weight.
            let before = basis.len();
            basis.retain(|it| {
                it.times(it)
                    .is_some_and(|it| places[&it].len() > 1 || !p.coefficient(&it).is_zero())
            });
            if basis.len() == before {
                let is_enough = p.terms().all(|term| places.contains_key(term.0));
                return (is_enough && before <= MAX_BASIS).then_some((basis, places));
            }
        }
    }

    fn show_squares(&mut self, rows: &Square<Rational>, basis: &[Monomial]) -> String {
        let used = Vec::from_iter(rows.iter().enumerate().filter(|(i, row)| !row[*i].is_zero()));
        let squares = used.iter().take(4).map(|&(i, row)| {
            let inside =
                Poly::from_iter(basis.iter().cloned().zip(row.iter().map(|it| it / &row[i])));
            format!("{}*({})^2", self.show(&row[i].clone().into()), self.show(&inside))
        });
        let text = Vec::from_iter(squares).join(" + ");
        if used.len() > 4 || text.len() > 300 {
            format!("a sum of {} squares", used.len())
        } else {
            text
        }
    }
}

/// A matrix near `gram` that gives the polynomial exactly.
fn rounded(gram: &Square<f64>, grid: f64, p: &Poly, places: &Places) -> Option<Square<Rational>> {
    let mut exact = vec![vec![Rational::zero(); gram.len()]; gram.len()];
    for (monomial, places) in places {
        let mut lack = p.coefficient(monomial);
        for &(i, j) in places {
            exact[i][j] =
                Rational::from_f64((gram[i.min(j)][i.max(j)] * grid).round())? / whole(grid as i64);
            lack -= &exact[i][j];
        }
        let share = lack / whole(places.len() as i64);
        places.iter().for_each(|&(i, j)| exact[i][j] += &share);
    }
    Some(exact)
}
