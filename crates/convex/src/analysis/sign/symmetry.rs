//! Symmetries, each of which removes a variable or bounds one.
//!
//! A relation between derivatives only suggests a change of variables. The proof is that the change does remove one.

use num_traits::{Signed, Zero};

use super::{Claim, Reason};
use crate::analysis::algebra::rational::{Rational, common_measure, narrow, whole};
use crate::analysis::algebra::{Algebra, Cell, Kernel, Monomial, Poly, Span, Symbol};

/// The most variables among which a symmetry is sought.
const MAX_VARIABLES: usize = 8;

impl Algebra {
    /// Finds that a formula depends on fewer linear forms than it has variables.
    pub(super) fn by_translation(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (variables, slopes) = self.several_slopes(p)?;
        let weights = self.dependence(&slopes, cell)?;
        let last = weights.iter().rposition(|weight| !weight.is_zero())?;
        let mut changes = Vec::new();
        for (&x, weight) in variables.iter().zip(&weights[..last]).filter(|it| !it.1.is_zero()) {
            let t = self.next_fresh(&variables, &changes);
            let shift = Poly::from(variables[last]).scaled(&(weight / &weights[last]));
            changes.push(Change {
                x,
                t,
                old: Poly::from(t) + shift.clone(),
                new: Poly::from(x) - shift,
            });
        }
        self.by_change(p, cell, claim, changes)
    }

    /// Finds that a formula is homogeneous, for some weights of its variables.
    pub(super) fn by_homogeneity(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (variables, slopes) = self.several_slopes(p)?;
        let mut columns = vec![p.clone()];
        for (&x, slope) in variables.iter().zip(&slopes) {
            columns.push(slope.shifted(&Monomial::of(x, 1.into()))?);
        }
        let weights = self.dependence(&columns, cell)?.split_off(1);
        let scaled =
            Vec::from_iter(variables.iter().copied().zip(weights).filter(|it| !it.1.is_zero()));
        let signed = scaled
            .iter()
            .rev()
            .find_map(|(x, weight)| Some((*x, weight, self.sign_of(*x, cell, Claim::Positive)?)));
        let Some((pivot, unit, sign)) = signed else {
            claim.allows_zero()?;
            return self.prove_halves(p, cell, scaled.last()?.0, &whole(0));
        };
        let mut changes = Vec::new();
        for (x, weight) in scaled.iter().filter(|it| it.0 != pivot) {
            let (t, exponent) = (self.next_fresh(&variables, &changes), narrow(&(weight / unit))?);
            let [old, new] = [(t, exponent), (*x, -exponent)].map(|(factor, exponent)| {
                let scale = self.power(&sign.of(pivot.into()), exponent, cell)?;
                scale.shifted(&Monomial::of(factor, 1.into()))
            });
            changes.push(Change { x: *x, t, old: old?, new: new? });
        }
        self.by_change(p, cell, claim, changes)
    }

    /// Keeps a variable that only turns sines and cosines within one period.
    pub(super) fn by_periodicity(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        self.variables(p).into_iter().find_map(|x| {
            let frequency =
                self.frequencies(p, x)?.into_iter().reduce(|a, b| common_measure(&a, &b))?;
            // A little more than half of the period.
            let (reach, span) = (whole(13) / whole(4) / frequency.abs(), cell.span(x));
            if span.low.zip(span.high).is_some_and(|(low, high)| high - low <= &reach * whole(2)) {
                return None;
            }
            let period = Span { low: Some(-reach.clone()), high: Some(reach) };
            let mut shorter = Cell::new(cell.spans().chain([(x, period)]));
            let same = self.substitute(p, &[], &mut shorter)?;
            let steps = self.prove_apart(&same, shorter, claim)?;
            Some(Reason(format!("it is periodic in {}", self.show_symbol(x)), steps))
        })
    }

    /// How fast a variable turns each angle, if it does nothing else.
    fn frequencies(&mut self, p: &Poly, x: Symbol) -> Option<Vec<Rational>> {
        let mut found = Vec::new();
        for symbol in p.symbols() {
            let argument = self.argument(symbol);
            self.spend(20 * argument.len())?;
            let frequency = match self.kernel(symbol) {
                _ if symbol == x => return None,
                Kernel::Sin | Kernel::Cos => self.derivative(&argument, x)?.as_number(),
                _ => None,
            };
            match frequency {
                Some(frequency) => found.push(frequency),
                None => found.extend(self.frequencies(&argument, x)?),
            }
        }
        found.retain(|frequency| !frequency.is_zero());
        Some(found)
    }

    fn several_slopes(&mut self, p: &Poly) -> Option<(Vec<Symbol>, Vec<Poly>)> {
        let is_wanted = (2..=MAX_VARIABLES).contains(&self.variables(p).len());
        Some(is_wanted.then(|| self.gradient(p))??.into_iter().unzip())
    }

    fn next_fresh(&mut self, variables: &[Symbol], changes: &[Change]) -> Symbol {
        self.fresh(&Vec::from_iter(changes.iter().map(|it| it.t).chain(variables.iter().copied())))
    }

    /// Weights, not all zero, under which some formulas add up to zero.
    fn dependence(&mut self, columns: &[Poly], cell: &mut Cell) -> Option<Vec<Rational>> {
        // With a mark on each, one simplification puts them all over the same denominator.
        let marks = Vec::from_iter(columns.iter().map(|_| self.fresh(&[])));
        let mut marked = Poly::default();
        for (column, &mark) in columns.iter().zip(&marks) {
            marked = marked + column.shifted(&Monomial::of(mark, 1.into()))?;
        }
        let marked = self.factor(&marked, cell)?.rest;
        let mut reduced = Vec::<(Poly, Poly)>::new();
        for &mark in &marks {
            let mut column = marked.by_powers(mark).remove(&1.into()).unwrap_or_default();
            let mut weights = Poly::from(mark);
            for (earlier, its_weights) in &reduced {
                let (lead, pivot) = earlier.leading()?;
                let term = (&Monomial::default(), &(-column.coefficient(lead) / pivot));
                self.accumulate(&mut column, earlier, term)?;
                self.accumulate(&mut weights, its_weights, term)?;
            }
            if column.is_zero() {
                let weight = |&mark| weights.coefficient(&Monomial::of(mark, 1.into()));
                return Some(marks.iter().map(weight).collect());
            }
            reduced.push((column, weights));
        }
        None
    }

    fn by_change(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
        changes: Vec<Change>,
    ) -> Option<Reason> {
        let mut spans =
            Vec::from_iter(cell.spans().filter(|it| changes.iter().all(|c| c.x != it.0)));
        for change in &changes {
            spans.push((change.t, Span::around(self.range(&change.new, cell))));
        }
        let mut target = Cell::new(spans);
        let (mut replacements, mut meanings) = (Vec::new(), Vec::new());
        for Change { x, t, old, new } in changes {
            replacements.push((x, self.substitute(&old, &[], &mut target)?));
            meanings.push((t, new));
        }
        self.carry(cell, &replacements, &mut target).then_some(())?;
        let changed = self.substitute(p, &replacements, &mut target)?;
        let core = self.unsigned_part(&changed, &mut target, claim)?;
        if self.variables(&core).len() >= self.variables(p).len() {
            return None;
        }
        let steps = self.prove_apart(&core, target, claim)?;
        Some(self.substitution(&meanings, steps))
    }
}

/// A variable `x` gives way to `t`. Then x is `old`, and t is `new`.
struct Change {
    x: Symbol,
    t: Symbol,
    old: Poly,
    new: Poly,
}
