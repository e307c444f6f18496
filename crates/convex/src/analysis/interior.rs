//! The interior of a domain, as a cell.
//!
//! A function that is continuous on a convex set is convex if it is so on the set's relative interior. Linear
//! equalities remove variables. Inequalities are then strict inside, provided that some point meets them all strictly.

use num_traits::FromPrimitive;

use super::algebra::rational::{Rational, short_near};
use super::algebra::{Algebra, Cell, Monomial, Poly, Sign, Span, Symbol};
use super::definite::semidefinite;
use super::sign::Claim;
use super::translate::Source;
use crate::graph::{Entries, Graph, Id};
use crate::{Interval, Relation, Shape, Step, Variables};

/// The nodes of a constraint's slack, and how they compare with zero.
pub type Condition = (Entries, Relation);

/// How often the conditions are read, as one may only make sense once another is known.
const PASSES: usize = 3;

impl Algebra {
    /// A symbol for each coordinate.
    pub fn coordinates(&mut self, variables: &Variables) -> Option<Vec<Symbol>> {
        self.spend(variables.dimension().saturating_mul(100))?;
        let mut symbols = Vec::new();
        for variable in variables.list() {
            let (name, Shape { rows, columns }) = (&variable.name, variable.expr.shape());
            let places = (0..rows).flat_map(|i| (0..columns.min(i + 1)).map(move |j| (i, j)));
            symbols.extend(places.map(|(i, j)| {
                self.variable(match (rows, columns) {
                    (1, 1) => name.to_string(),
                    (_, 1) => format!("{name}[{i}]"),
                    _ => format!("{name}[{i}, {j}]"),
                })
            }));
        }
        Some(symbols)
    }

    /// A cell that holds the relative interior of the points in a `region` that meet some conditions.
    pub fn interior<'a>(
        &mut self,
        graph: &'a Graph,
        symbols: &[Symbol],
        region: &[Interval],
        conditions: &[Condition],
    ) -> Option<(Source<'a>, Cell, Vec<Step>)> {
        let mut source = Source { graph, coordinates: symbols.iter().map(|&x| x.into()).collect() };
        let entries = |wanted: &[Relation]| {
            let chosen = conditions.iter().filter(|condition| wanted.contains(&condition.1));
            Vec::from_iter(
                chosen.flat_map(|(slack, relation)| slack.ids.iter().map(|&id| (id, *relation))),
            )
        };
        let (mut steps, mut is_flat) = (Vec::new(), false);
        let mut everywhere = Cell::new(symbols.iter().map(|&x| (x, Span::default())));
        for (id, _) in entries(&[Relation::Equal]) {
            let slack = self.translate(&source, id, &mut everywhere).ok();
            match slack.filter(|slack| self.is_affine(slack)) {
                Some(slack) => steps.extend(self.solve(&slack, &mut source)?),
                None => is_flat = true,
            }
        }
        let is_free = |index: &usize| source.coordinates[*index] == symbols[*index].into();
        let free = Vec::from_iter((0..symbols.len()).filter(is_free));
        let mut cell =
            Cell::new(free.iter().map(|&index| (symbols[index], exact_span(region[index]))));
        let inequalities = entries(&[Relation::AtLeast, Relation::Above]);
        let is_plain = self.impose(&source, &inequalities, &mut cell)?;
        self.trim(&source, &inequalities, &mut cell);
        let is_plain = is_plain && entries(&[Relation::Semidefinite]).is_empty();
        let is_solid = !is_flat
            && cell.spans().all(|(_, span)| !span.is_empty())
            && (is_plain || self.has_inner_point(&source, conditions, &cell));
        if !is_solid {
            cell = Cell::new(free.iter().map(|&index| (symbols[index], Span::default())));
            self.impose(&source, &entries(&[Relation::Above]), &mut cell)?;
        }
        self.tighten(&mut cell);
        Some((source, cell, steps))
    }

    /// Removes the last variable of an affine formula that is zero.
    fn solve(&mut self, slack: &Poly, source: &mut Source) -> Option<Option<Step>> {
        let Some(&x) = slack.symbols().last() else { return Some(None) };
        let slope = slack.coefficient(&Monomial::of(x, 1.into()));
        let value = Poly::from(x) - slack.scaled(&slope.recip());
        self.spend(source.coordinates.len())?;
        for coordinate in source.coordinates.iter_mut().filter(|it| it.degree(x) > 0.into()) {
            *coordinate = self.compose(coordinate, x, &value, &1.into())?;
        }
        let claim = format!("{} = {}", self.show_symbol(x), self.show(&value));
        Some(Some(Step {
            claim,
            reason: "an equality says so, which leaves one variable fewer".into(),
        }))
    }

    /// Cuts a cell down by the inequalities that it can use. Tells whether all that allow equality are mere bounds.
    fn impose(&mut self, source: &Source, all: &[(Id, Relation)], cell: &mut Cell) -> Option<bool> {
        let (mut pending, mut is_plain) = (all.to_vec(), true);
        for pass in 0..PASSES {
            let mut left = Vec::new();
            for (id, relation) in pending {
                // Bounds come first, and reading them needs to know nothing.
                let slack = self.lend(1, |it| it.translate(source, id, cell).ok());
                let is_implied = |slack: &Poly| {
                    let attempt = |it: &mut Self| it.prove(slack, cell, Claim::Positive);
                    pass > 0 && relation == Relation::Above && self.lend(1, attempt).is_some()
                };
                if slack.as_ref().is_some_and(is_implied) {
                    continue;
                }
                match slack.filter(|slack| pass > 0 || self.is_affine(slack)) {
                    Some(slack)
                        if relation == Relation::Above || self.is_strict_inside(&slack, cell) =>
                    {
                        is_plain &= relation == Relation::Above
                            || self.is_affine(&slack) && slack.symbols().len() < 2;
                        self.assume(&slack, cell).then_some(())?;
                    }
                    _ => left.push((id, relation)),
                }
            }
            pending = left;
        }
        Some(is_plain && pending.iter().all(|condition| condition.1 == Relation::Above))
    }

    /// Whether a formula that is not negative on an open set is positive there. At a zero its gradient would vanish.
    fn is_strict_inside(&mut self, slack: &Poly, cell: &mut Cell) -> bool {
        let attempt = |algebra: &mut Self| {
            let core = algebra.unsigned_part(slack, cell, Claim::Nonnegative)?;
            if algebra.is_square_free(&core) == Some(true) {
                return Some(());
            }
            let slopes = Vec::from_iter(algebra.gradient(&core)?.into_values());
            if slopes.iter().any(|slope| algebra.sign(slope, cell, Claim::Positive).is_some()) {
                return Some(());
            }
            // A concave formula with a least point inside is constant.
            let mut samples = algebra.samples(cell).iter_mut();
            samples.any(|site| algebra.is_positive_at(&core, site)).then_some(())?;
            algebra.bends(&core, cell, Sign::Minus).map(drop)
        };
        self.is_affine(slack) || self.lend(1, attempt).is_some()
    }

    /// Moves each end that rounding has pushed just past a short fraction back to it, if an inequality allows that.
    fn trim(&mut self, source: &Source, all: &[(Id, Relation)], cell: &mut Cell) {
        for (x, span) in Vec::from_iter(cell.spans()) {
            for inward in Sign::BOTH {
                let end = inward.of(inward.of(span.enclosure()).low);
                let Some(end) = short_near(end).filter(|end| span.contains(end)) else { continue };
                let mut sliver = cell.beyond(x, &end, inward.opposite());
                let mut is_broken = |&(id, _): &(Id, Relation)| {
                    self.lend(1, |algebra| {
                        let slack = algebra.translate(source, id, &mut sliver).ok()?;
                        (algebra.variables(&slack) == [x]).then_some(())?;
                        algebra.prove(&-slack, &mut sliver, Claim::Positive)
                    })
                };
                if all.iter().any(|condition| is_broken(condition).is_some()) {
                    cell.narrow(x, cell.span(x).beyond(&end, inward));
                }
            }
        }
    }

    fn has_inner_point(&mut self, source: &Source, conditions: &[Condition], cell: &Cell) -> bool {
        let unequal = || conditions.iter().filter(|condition| condition.1 != Relation::Equal);
        let roots = Vec::from_iter(unequal().flat_map(|condition| condition.0.ids.iter().copied()));
        let (nodes, mut values) = (source.graph.needed(&roots), Vec::new());
        self.draws(cell, |algebra, mut site| {
            let point =
                Vec::from_iter(source.coordinates.iter().map(|x| algebra.enclose(x, &mut site)));
            algebra.spend(source.graph.work()).is_some()
                && source.graph.enclose(&nodes, &point, &mut values)
                && unequal().all(|(slack, relation)| {
                    let mut held = slack.ids.iter().map(|id| values[id.index()]);
                    if matches!(relation, Relation::AtLeast | Relation::Above) {
                        return held.all(|value| value.low > 0.0);
                    }
                    let size = slack.shape.rows;
                    let mut rows =
                        Vec::from_iter((0..size).map(|_| Vec::from_iter(held.by_ref().take(size))));
                    (0..size)
                        .for_each(|i| rows[i][i] = rows[i][i] - Interval::point(f64::MIN_POSITIVE));
                    semidefinite(&rows).is_some()
                })
        })
    }
}

/// The interior of a closed range.
pub fn exact_span(range: Interval) -> Span {
    // An end such as 1e-308 is zero rounded outwards or a pole's stand-in, and would only make long numbers.
    let low = |x: f64| {
        if (1e-30..1e30).contains(&x.abs()) {
            Rational::from_f64(x)
        } else {
            Span::around(Interval::point(x)).low
        }
    };
    Span { low: low(range.low), high: low(-range.high).map(|end| -end) }
}
