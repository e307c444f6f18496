//! Methods that trade a claim for simpler ones.

use num_traits::Zero;

use super::polynomial::from_walls;
use super::{Claim, Reason};
use crate::analysis::algebra::rational::{short_below, whole};
use crate::analysis::algebra::{Algebra, Cell, Kernel, Monomial, Poly, Sign, Span};

/// The highest root that is removed by taking powers.
const MAX_ROOT: i64 = 4;

/// The most variables of a formula whose cell is cut into orthants.
const MAX_ORTHANT_VARIABLES: usize = 3;

impl Algebra {
    /// Divides by a fact of the cell, and proves the quotient and the remainder.
    pub(super) fn by_facts(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Reason> {
        let mut divisions = Vec::new();
        for fact in cell.facts().to_vec() {
            for (lead, _) in fact.terms().rev() {
                self.spend(10 * p.len())?;
                if p.terms().any(|term| lead.divides(term.0))
                    && !self.variables(&lead.clone().into()).is_empty()
                    && let Some((quotient, remainder)) = self.divide(p, &fact, lead)
                    && !self.dips(&remainder, cell)
                    && !self.dips(&quotient, cell)
                {
                    divisions.push((fact.clone(), quotient, remainder));
                }
            }
        }
        divisions.sort_by_key(|division| division.2.len());
        divisions.into_iter().find_map(|(fact, quotient, remainder)| {
            // Dividing by the same fact could undo this division.
            let mut others = Cell::new(cell.spans());
            cell.facts()
                .iter()
                .filter(|it| **it != fact)
                .for_each(|it| others.add_fact(it.clone()));
            let steps = self.lend(2, |algebra| {
                let first = algebra.prove(&quotient, cell, claim)?;
                let rest = algebra.substitute(&remainder, &[], &mut others);
                let second = match rest.filter(|rest| !algebra.dips(rest, &mut others)) {
                    Some(rest) => algebra.prove_apart(&rest, others, Claim::Nonnegative)?,
                    None => algebra.prove(&remainder, cell, Claim::Nonnegative)?,
                };
                Some([first, second].concat())
            })?;
            let [fact, quotient, remainder] = [fact, quotient, remainder].map(|it| self.show(&it));
            Some(Reason(format!("it is ({quotient})*({fact}) + ({remainder})"), steps))
        })
    }

    /// Measures a variable of a polynomial from a wall that depends on the others, which straightens that wall.
    pub(super) fn by_slanted_wall(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (x, [low, high]) =
            self.is_polynomial(p).then(|| p.symbols())?.into_iter().rev().find_map(|x| {
                let walls = Sign::BOTH.map(|direction| {
                    self.walls_behind(x, direction, cell)
                        .into_iter()
                        .find(|it| self.is_polynomial(it))
                });
                walls.iter().flatten().any(|wall| wall.as_number().is_none()).then_some((x, walls))
            })?;
        let t = self.fresh(&Vec::from_iter(cell.spans().map(|it| it.0)));
        let (top, bottom) = from_walls(t, low, high)?;
        let half_line = (t, Span::default().beyond(&whole(0), Sign::Plus));
        let mut straight =
            Cell::new(cell.spans().filter(|it| it.0 != x).chain([half_line.clone()]));
        self.keep_facts_without(x, cell, &mut straight);
        let moved = self.compose(p, x, &top, &bottom)?;
        let steps = self.prove_apart(&moved, straight, claim)?;
        let value = self.power(&bottom, (-1).into(), &mut Cell::new([half_line]))?;
        let value = self.multiply(&top, &value)?;
        Some(self.substitution(&[(x, value)], steps))
    }

    /// Removes a root or a cosine: a + b is not negative if a is not, and aⁿ outweighs bⁿ.
    pub(super) fn by_squaring(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (symbol, order, parts) = p.symbols().into_iter().rev().find_map(|symbol| {
            let parts = Vec::from_iter(p.by_powers(symbol));
            let order = match (self.kernel(symbol), &parts[..]) {
                (Kernel::Group, [_, (exponent, _)]) => *exponent.denom(),
                (Kernel::Cos, [_, _]) => 2,
                _ => return None,
            };
            let is_wanted = (2..=MAX_ROOT).contains(&order) && parts[0].0.is_zero();
            is_wanted.then_some((symbol, order, parts))
        })?;
        let (a, b) = (&parts[0].1, &parts[1].1.shifted(&Monomial::of(symbol, parts[1].0))?);
        [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
            let excess = self.raise(a, order)? - self.raise(&-b.clone(), order)?;
            let mut steps = match order % 2 {
                0 if self.dips(&excess, cell) => return None,
                0 => self.prove(a, cell, Claim::Nonnegative)?,
                _ => Vec::new(),
            };
            steps.extend(self.prove(&excess, cell, claim)?);
            let (a, b) = (self.show(a), self.show(b));
            Some(Reason(format!("{a} outweighs {b}, as their powers of {order} show"), steps))
        })
    }

    /// Proves the two signs of a variable apart.
    pub(super) fn by_orthants(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let variables = self.variables(p);
        claim.allows_zero().filter(|()| (2..=MAX_ORTHANT_VARIABLES).contains(&variables.len()))?;
        let x = variables.into_iter().find(|&x| cell.span(x).contains(&whole(0)))?;
        self.prove_halves(p, cell, x, &whole(0))
    }

    /// Proves that a formula is positive by keeping it above a number that is.
    pub(super) fn by_margin(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Reason> {
        let samples = (claim == Claim::Positive).then(|| self.samples(cell))?;
        let least = samples.iter_mut().map(|site| self.enclose(p, site).low).reduce(f64::min)?;
        let margin = short_below(libm::exp2(libm::log2(least).floor() - 10.0))?;
        let lowered = (margin > whole(0)).then(|| p.clone() - margin.into())?;
        let steps = self.prove(&lowered, cell, Claim::Nonnegative)?;
        Some(Reason("it stays above a positive number".into(), steps))
    }
}
