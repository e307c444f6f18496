//! A formula that is not negative on a wall of its cell, and rises away from it.

use num_traits::Signed;

use super::{Claim, Reason};
use crate::analysis::algebra::{Algebra, Cell, Poly, Sign, Symbol};

/// The most variables of a formula that is followed to a wall.
const MAX_VARIABLES: usize = 4;

impl Algebra {
    /// Repeated at a zero, this is Taylor's theorem.
    pub(super) fn by_monotonicity(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let gradient = (self.variables(p).len() <= MAX_VARIABLES).then(|| self.gradient(p))??;
        for (x, slope) in gradient {
            for direction in Sign::BOTH {
                let walls = self.walls_behind(x, direction, cell);
                if walls.is_empty() || self.dips(&direction.of(slope.clone()), cell) {
                    continue;
                }
                for wall in walls {
                    let found =
                        self.lend(3, |it| it.rises_from(p, x, direction, &wall, cell, claim));
                    if found.is_some() {
                        return found;
                    }
                }
            }
        }
        None
    }

    /// The formulas in the other variables from which `x` lies in this direction.
    pub(super) fn walls_behind(&self, x: Symbol, direction: Sign, cell: &Cell) -> Vec<Poly> {
        let solved = cell.facts().iter().filter_map(|fact| {
            let mut parts = fact.by_powers(x);
            let slope = parts.remove(&1.into())?.as_number()?;
            let rest = parts.remove(&0.into()).unwrap_or_default();
            let is_wall = parts.is_empty() && !self.variables(&rest).contains(&x);
            (is_wall && direction.of(slope.clone()).is_positive())
                .then(|| rest.scaled(&-slope.recip()))
        });
        solved.chain(cell.span(x).start(direction).cloned().map(Poly::from)).collect()
    }

    /// Gives a `target` the facts of a cell that do not depend on a variable.
    pub(super) fn keep_facts_without(&self, x: Symbol, cell: &Cell, target: &mut Cell) {
        let kept = cell.facts().iter().filter(|fact| !self.variables(fact).contains(&x));
        kept.for_each(|fact| target.add_fact(fact.clone()));
    }

    fn rises_from(
        &mut self,
        p: &Poly,
        x: Symbol,
        direction: Sign,
        wall: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        // The way to the wall may break the other conditions on x, so the slope is proved without them.
        let mut span = cell.span(x);
        *direction.pick(&mut span.low, &mut span.high) = wall.as_number();
        let mut face = Cell::new(cell.spans().filter(|it| it.0 != x));
        let mut way = Cell::new(cell.spans().chain([(x, span)]));
        self.keep_facts_without(x, cell, &mut face);
        self.keep_facts_without(x, cell, &mut way);
        let wall = self.substitute(wall, &[], &mut face)?;
        if wall.as_number().is_none() {
            way.add_fact(direction.of(Poly::from(x) - wall.clone()));
        }
        let start = self.substitute(p, &[(x, wall.clone())], &mut face)?;
        let same = self.substitute(p, &[], &mut way)?;
        let slope = self.derivative(&same, x)?;
        let slope = self.simplified(&slope, &mut way);
        let rise = direction.of(slope.clone());
        // In one variable, an analytic slope that is positive somewhere is zero only at lone points.
        let is_strict = self.variables(p) == [x]
            && way.facts().is_empty()
            && self.samples(&mut way).iter_mut().any(|site| self.is_positive_at(&rise, site));
        let [first, second] = match claim {
            Claim::Positive if is_strict => [Claim::Nonnegative; 2],
            Claim::Positive if self.prove(&start, &mut face, claim).is_some() => {
                [claim, Claim::Nonnegative]
            }
            _ => [Claim::Nonnegative, claim],
        };
        let mut steps = self.prove_apart(&start, face, first)?;
        steps.extend(self.prove_apart(&rise, way, second)?);
        let [wall, start, slope] = [wall, start, slope].map(|it| self.show(&it));
        let (name, side) = (self.show_symbol(x), direction.pick("negative", "positive"));
        let text =
            format!("it is {start} at {name} = {wall}, and its slope {slope} is never {side}");
        Some(Reason(text, steps))
    }
}
