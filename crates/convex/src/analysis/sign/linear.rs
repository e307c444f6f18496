//! Exact bounds of an affine formula on the polyhedron of a cell's affine facts, by Fourier–Motzkin elimination.

use std::collections::BTreeMap;

use num_traits::{Signed, Zero};

use super::{Claim, Reason};
use crate::analysis::algebra::{Algebra, Cell, Monomial, Poly, Sign, Span, Symbol};

/// The most inequalities at any stage.
const MOST_ROWS: usize = 200;

/// The most variables whose spans are tightened.
const MAX_VARIABLES: usize = 8;

impl Algebra {
    pub(super) fn by_linear_facts(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        _: Claim,
    ) -> Option<Reason> {
        // An affine formula that varies has no least point in an open set, so it stays above its bound.
        (self.is_affine(p) && p.as_number().is_none()).then_some(())?;
        let least = self.affine_span(p, cell)?.low?;
        (!least.is_negative()).then(|| "the linear conditions add up to that".into())
    }

    /// Gives each variable the span that the affine facts leave it.
    pub fn tighten(&mut self, cell: &mut Cell) {
        let affine = cell.facts().iter().filter(|fact| self.is_affine(fact));
        let mut variables = Vec::from_iter(affine.flat_map(Poly::symbols));
        variables.sort();
        variables.dedup();
        for &x in variables.iter().filter(|_| variables.len() <= MAX_VARIABLES) {
            let span = self.lend(1, |it| it.affine_span(&x.into(), cell));
            if let Some(span) = span.map(|span| span.meet(&cell.span(x)))
                && span != cell.span(x)
            {
                cell.narrow(x, span);
            }
        }
    }

    /// Holds the values of an affine formula that varies.
    fn affine_span(&mut self, p: &Poly, cell: &Cell) -> Option<Span> {
        let affine = cell.facts().iter().filter(|fact| self.is_affine(fact));
        let mut rows = Some(Vec::from_iter(affine.cloned())).filter(|rows| !rows.is_empty())?;
        let mut variables = Vec::from_iter(rows.iter().chain([p]).flat_map(Poly::symbols));
        variables.sort();
        variables.dedup();
        rows.extend(variables.iter().flat_map(|&x| {
            let wall = move |inward: Sign| {
                Some(inward.of(Poly::from(x) - cell.span(x).start(inward)?.clone().into()))
            };
            Sign::BOTH.into_iter().filter_map(wall)
        }));
        let t = self.fresh(&variables);
        rows.extend(Sign::BOTH.map(|sign| sign.of(Poly::from(t) - p.clone())));
        for x in variables {
            rows = self.without_variable(rows, x)?;
        }
        Some(rows.iter().fold(Span::default(), |span, row| {
            let slope = row.coefficient(&Monomial::of(t, 1.into()));
            if slope.is_zero() {
                return span;
            }
            let inward = if slope.is_positive() { Sign::Plus } else { Sign::Minus };
            span.beyond(&(-row.coefficient(&Monomial::default()) / slope), inward)
        }))
    }

    /// Formulas without a variable that are not negative wherever none of these is.
    fn without_variable(&mut self, rows: Vec<Poly>, x: Symbol) -> Option<Vec<Poly>> {
        self.spend(40 * rows.len())?;
        let (mut lower, mut upper, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows {
            match row.coefficient(&Monomial::of(x, 1.into())) {
                slope if slope.is_zero() => rest.push(row),
                slope => {
                    let scaled = self.multiply(&row, &slope.abs().recip().into())?;
                    if slope.is_positive() { &mut lower } else { &mut upper }.push(scaled);
                }
            }
        }
        (rest.len() + lower.len() * upper.len() <= MOST_ROWS).then_some(())?;
        for (a, b) in lower.iter().flat_map(|a| upper.iter().map(move |b| (a, b))) {
            self.spend(40 * (a.len() + b.len()))?;
            rest.push(a.clone() + b.clone());
        }
        // Of parallel rows, only the tightest says anything.
        let mut tightest = BTreeMap::new();
        for row in rest.iter().filter(|row| row.as_number().is_none()) {
            let row = self.multiply(row, &row.leading()?.1.abs().recip().into())?;
            let offset = row.coefficient(&Monomial::default());
            let least = tightest.entry(row - offset.clone().into()).or_insert(offset.clone());
            *least = offset.min(least.clone());
        }
        Some(tightest.into_iter().map(|(row, offset)| row + offset.into()).collect())
    }
}
