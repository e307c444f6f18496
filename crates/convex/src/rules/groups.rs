//! The terms of a sum in groups, each of which is settled by itself.

use rustc_hash::FxHashMap;

use super::algebra::TERM_COST;
use super::fact::{Fact, Trend};
use super::proof::Reason;
use super::{Links, Prover, applied, as_power};
use crate::{Curvature, Expr, Interval, Kind};

/// Atoms that have a kink.
const KINKED: [&str; 12] = [
    "abs",
    "huber",
    "max",
    "maximum",
    "min",
    "minimum",
    "neg",
    "norm1",
    "norm2",
    "norm_inf",
    "pos",
    "sum_largest",
];

/// The place of a term's group, or `None` for a term that stays alone.
type Labels = Vec<Option<usize>>;

impl Prover<'_, '_> {
    /// The terms of a sum in groups that share no variable, if there are several. No other grouping can say more.
    pub(super) fn independent_groups(&mut self, expr: &Expr) -> Option<Vec<Expr>> {
        let Kind::Sum(terms) = expr.kind() else { return None };
        self.budget.spend(TERM_COST * terms.len()).then_some(())?;
        let mut links = Links::new(self.domain.variables, &mut self.budget);
        let firsts = Vec::from_iter(terms.iter().map(|term| links.join(term)));
        let connected = Labels::from_iter(firsts.into_iter().map(|it| Some(links.root(it?))));
        grouped(terms, &connected)
    }

    /// The fact of a sum from those that `settle` gives of its groups, for the first way to group it that works: by
    /// their one variable, with the quadratic terms together, with the polynomial ones, or with the smooth ones.
    pub(super) fn by_groups(
        &mut self,
        expr: &Expr,
        settle: fn(&mut Self, &Expr) -> Fact,
    ) -> Option<Fact> {
        let Kind::Sum(terms) = expr.kind() else { return None };
        self.budget.spend(4 * TERM_COST * terms.len()).then_some(())?;
        let along =
            |trend| if let Trend::Along(coordinate, _) = trend { Some(coordinate) } else { None };
        let degrees = Vec::from_iter(terms.iter().map(|term| self.degree(term)));
        let up_to =
            |most| degrees.iter().map(|it| it.filter(|&it| it <= most).map(|_| 0)).collect();

        let smooth = |term| {
            self.budget.spend(1).then_some(())?;
            let mut has_kink = false;
            Expr::walk([term], |part| {
                self.budget.owe(2);
                has_kink |= is_kinked(part);
            });
            (!has_kink).then_some(0)
        };
        let smooth = terms.iter().map(smooth).collect();
        let ways: [Labels; 4] = [
            terms.iter().map(|term| along(self.fact(term).trend)).collect(),
            up_to(2),
            up_to(usize::MAX),
            smooth,
        ];
        ways.iter().enumerate().filter(|(at, labels)| !ways[..*at].contains(labels)).find_map(
            |(_, labels)| {
                let groups = grouped(terms, labels).filter(|groups| groups.len() < terms.len())?;
                self.settle_all(expr, &groups, settle)
            },
        )
    }

    /// Whether all that it has seen is affine but for kinks, which a closer look may find to lie outside the domain.
    pub fn is_piecewise_affine(&self) -> bool {
        self.facts.iter().all(|(expr, fact)| match expr.kind() {
            Kind::Apply(..) | Kind::Power(_) => {
                fact.curvature == Curvature::Affine || is_kinked(expr)
            }
            _ => true,
        })
    }

    /// The fact of a sum of these groups, if `settle` finds a curvature that they share.
    pub(super) fn settle_all(
        &mut self,
        expr: &Expr,
        groups: &[Expr],
        settle: fn(&mut Self, &Expr) -> Fact,
    ) -> Option<Fact> {
        let (mut curvature, mut range, mut lines) =
            (Curvature::Affine, Interval::point(0.0), Vec::new());
        for group in groups {
            let fact = settle(self, group);
            curvature =
                Some(curvature.plus(fact.curvature)).filter(|it| *it != Curvature::Unknown)?;
            range = range + fact.range;
            lines.extend(fact.line);
        }
        let fact = self.fact(expr);
        let line = self.state(expr, curvature, Reason::Sum, lines);
        Some(Fact { curvature, range: range.meet(fact.range), line, ..fact })
    }

    /// The degree of a polynomial in affine parts.
    fn degree(&mut self, expr: &Expr) -> Option<usize> {
        self.budget.spend(1).then_some(())?;
        if self.fact(expr).curvature == Curvature::Affine {
            return Some(usize::from(!expr.is_constant()));
        }
        if let Some((base, exponent)) = as_power(expr) {
            let whole =
                exponent.is_integer().then(|| usize::try_from(*exponent.numer()).ok())??;
            return self.degree(base)?.checked_mul(whole);
        }
        match expr.kind() {
            Kind::Sum(parts) | Kind::Gather(parts, _) => {
                parts.iter().try_fold(0, |most, part| Some(self.degree(part)?.max(most)))
            }
            Kind::Product([a, b]) | Kind::MatrixProduct([a, b]) => {
                self.degree(a)?.checked_add(self.degree(b)?)
            }
            Kind::Negation([x]) => self.degree(x),
            Kind::Quotient([x, divisor]) if divisor.is_constant() => self.degree(x),
            _ => match applied(expr)? {
                ("sum", [x]) => self.degree(x),
                ("sum_squares" | "quad_form", [x, ..]) => self.degree(x)?.checked_mul(2),
                _ => None,
            },
        }
    }
}

fn is_kinked(expr: &Expr) -> bool {
    applied(expr).is_some_and(|(name, _)| KINKED.contains(&name))
}

/// The sum of each group of terms, in the order of their first ones, if more than one varies.
fn grouped(terms: &[Expr], labels: &Labels) -> Option<Vec<Expr>> {
    let (mut groups, mut places) = (Vec::<Vec<Expr>>::new(), FxHashMap::default());
    for (term, label) in terms.iter().zip(labels) {
        let place =
            label.map_or(groups.len(), |label| *places.entry(label).or_insert(groups.len()));
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(term.clone());
    }
    let sums = Vec::<Expr>::from_iter(groups.into_iter().map(|terms| terms.into_iter().sum()));
    (sums.iter().filter(|sum| !sum.is_constant()).count() > 1).then_some(sums)
}
