//! The rules of composition: the fact of an expression from those of its operands.

use smallvec::SmallVec;

use super::Prover;
use super::fact::{Fact, Trend, chain, is_signed};
use super::power::{Exponent, exponential_rule};
use super::proof::{Inner, Reason};
use crate::atom::sloping;
use crate::{Argument, Atom, Curvature, Expr, Interval, Kind, Monotonicity, Rule};

impl Prover<'_, '_> {
    pub(super) fn compose(&mut self, expr: &Expr) -> Fact {
        let fact = match expr.kind() {
            Kind::Constant(array) => return constant(hull(array.values().iter().copied())),
            Kind::Variable(name) => self.coordinates(name, 0..expr.shape().size()),
            Kind::Sum(terms) => self.sum(expr, terms),
            Kind::Negation([operand]) => self.multiple(expr, Interval::point(-1.0), operand),
            Kind::Product([a, b]) if a == b && !a.is_constant() => self.power(expr, a, 2.into()),
            Kind::Product([a, b]) => self.product(expr, a, b),
            Kind::Quotient([a, b]) => self.quotient(expr, a, b),
            Kind::Power([base, exponent]) => self.any_power(expr, base, exponent),
            Kind::MatrixProduct([a, b]) => {
                let fact = self.matrix_product(expr, a, b);
                self.with_matrix_range(expr, fact)
            }
            Kind::Gather(sources, places) => self.gathered(expr, sources, places),
            Kind::Apply(atom, arguments) => {
                let fact = self.application(expr, &**atom, arguments);
                self.with_matrix_range(expr, fact)
            }
            Kind::Invalid(_) => return Fact::NONE,
        };
        if expr.is_constant() { constant(fact.range) } else { fact }
    }

    fn application(&mut self, expr: &Expr, atom: &dyn Atom, arguments: &[Expr]) -> Fact {
        let (mut facts, mut seen) = (SmallVec::<[_; 3]>::new(), SmallVec::<[_; 3]>::new());
        for expr in arguments {
            let fact = self.fact(expr);
            facts.push(fact);
            seen.push(Argument { expr, range: fact.range });
        }
        self.composition(expr, &atom.rule(&seen), &facts, 0)
    }

    /// The fact of an outer function, of which `rule` holds, of the operands from the `first` on.
    pub(super) fn composition(
        &mut self,
        expr: &Expr,
        rule: &Rule,
        inners: &[Fact],
        first: usize,
    ) -> Fact {
        let mut fact = composed(rule, inners);
        if fact.is_decided() && !expr.is_constant() {
            let each = inners.iter().zip(&rule.monotonicity).zip(first..);
            let mut inners = SmallVec::new();
            for ((&Fact { curvature, range, line, .. }, &monotonicity), operand) in each {
                inners.push(Inner { operand, curvature, range, line, monotonicity });
            }
            let reason = Reason::Composition(rule.curvature, inners);
            fact.line = self.state(expr, fact.curvature, reason, []);
        }
        fact
    }

    fn coordinates(&self, name: &str, places: impl Iterator<Item = usize>) -> Fact {
        let Ok(variable) = self.domain.variables.get(name) else { return Fact::NONE };
        let none = Fact::plain(Curvature::Affine, Interval::EMPTY, Trend::Constant);
        places.map(|place| variable.coordinate(place)).fold(none, |all, coordinate| Fact {
            range: all.range.hull(self.domain.region[coordinate]),
            trend: all.trend.plus(Trend::Along(coordinate, Monotonicity::Rising)),
            ..all
        })
    }

    fn sum(&mut self, expr: &Expr, terms: &[Expr]) -> Fact {
        self.joined(expr, terms.iter(), Interval::point(0.0), |a, b| a + b, Reason::Sum)
    }

    /// The fact of a sum or a list, which has the curvature that its parts share.
    fn joined<'e>(
        &mut self,
        expr: &Expr,
        parts: impl Iterator<Item = &'e Expr>,
        start: Interval,
        join: fn(Interval, Interval) -> Interval,
        reason: Reason,
    ) -> Fact {
        let (mut all, mut lines) = (constant(start), SmallVec::<[_; 8]>::new());
        for part in parts {
            let fact = self.fact(part);
            all.curvature = all.curvature.plus(fact.curvature);
            all.range = join(all.range, fact.range);
            all.trend = all.trend.plus(fact.trend);
            if let Some(line) = fact.line {
                lines.push(line);
            }
        }
        if !lines.is_empty() {
            all.line = self.state(expr, all.curvature, reason, lines);
        }
        all
    }

    fn gathered(&mut self, expr: &Expr, sources: &[Expr], places: &[usize]) -> Fact {
        match (sources[0].kind(), sources.len()) {
            (Kind::Variable(name), 1) => self.coordinates(name, places.iter().copied()),
            (Kind::Constant(array), 1) => {
                constant(hull(places.iter().map(|&at| array.values()[at])))
            }
            _ => {
                self.joined(expr, sources.iter(), Interval::EMPTY, Interval::hull, Reason::Entries)
            }
        }
    }

    /// The fact of `operand` times constants in this range.
    fn multiple(&mut self, expr: &Expr, factor: Interval, operand: &Expr) -> Fact {
        let inner = self.fact(operand);
        self.scaled(expr, factor, inner)
    }

    fn scaled(&mut self, expr: &Expr, factor: Interval, inner: Fact) -> Fact {
        let mut fact = times(factor, inner);
        if inner.line.is_some() || inner.curvature != fact.curvature {
            let reason = Reason::Multiple(factor, inner.curvature);
            fact.line = self.state(expr, fact.curvature, reason, inner.line);
        }
        fact
    }

    fn product(&mut self, expr: &Expr, a: &Expr, b: &Expr) -> Fact {
        let (left, right) = (self.fact(a), self.fact(b));
        match (a.is_constant(), b.is_constant()) {
            (true, _) => self.scaled(expr, left.range, right),
            (_, true) => self.scaled(expr, right.range, left),
            _ => self.monotone_product(expr, left, right),
        }
    }

    fn quotient(&mut self, expr: &Expr, a: &Expr, b: &Expr) -> Fact {
        let (top, bottom) = (self.fact(a), self.fact(b));
        if b.is_constant() {
            return self.scaled(expr, Interval::point(1.0) / bottom.range, top);
        }
        if top.range == Interval::point(0.0) {
            return self.scaled(expr, top.range, bottom);
        }
        let mut rule = Exponent::from(-1).rule(bottom.range);
        if a.is_constant() {
            let outer = times(top.range, Fact::plain(rule.curvature, rule.range, Trend::Several));
            rule.monotonicity[0] = chain(sloping(top.range), rule.monotonicity[0]);
            let rule = Rule { curvature: outer.curvature, range: outer.range, ..rule };
            return self.composition(expr, &rule, &[bottom], 1);
        }
        let reciprocal = match top.trend.plus(bottom.trend) {
            Trend::Several => composed(&rule, &[bottom]),
            _ => self.fact(&(1.0 / b)),
        };
        self.monotone_product(expr, top, reciprocal)
    }

    /// Of two nonnegative functions of one variable, the product is convex if both are and they move together, and
    /// concave if both are and they move apart (Boyd and Vandenberghe, exercise 3.32).
    fn monotone_product(&mut self, expr: &Expr, a: Fact, b: Fact) -> Fact {
        let (of_a, of_b) = (sloping(a.range), sloping(b.range));
        let trend = a.trend.through(of_b).plus(b.trend.through(of_a));
        let mut fact = Fact::plain(Curvature::Unknown, a.range * b.range, trend);
        let moves = [a.trend.through(of_a), b.trend.through(of_b)];
        if trend != Trend::Several
            && moves.iter().all(|trend| trend.is_monotone())
            && is_signed(a.range)
        {
            let (sizes, together) = (a.through(of_a).plus(b.through(of_b)), moves[0] == moves[1]);
            let size =
                Curvature::new(sizes.is_convex() && together, sizes.is_concave() && !together);
            fact.curvature = if of_a == of_b { size } else { size.negated() };
            let reason = Reason::Because(match together {
                true => {
                    "its factors keep their signs, and their sizes are convex and grow or shrink together"
                }
                false => {
                    "its factors keep their signs, and their sizes are concave and one grows as the other shrinks"
                }
            });
            fact.line = self.state(expr, fact.curvature, reason, a.line.into_iter().chain(b.line));
        }
        fact
    }

    fn matrix_product(&mut self, expr: &Expr, a: &Expr, b: &Expr) -> Fact {
        let terms = Interval::point(a.shape().columns as f64);
        let (left, right) = (self.fact(a), self.fact(b));
        match (a.is_constant(), b.is_constant()) {
            (true, _) => self.scaled(expr, left.range * terms, right),
            (_, true) => self.scaled(expr, right.range * terms, left),
            _ => Fact { range: left.range * right.range * terms, ..Fact::NONE },
        }
    }

    fn any_power(&mut self, expr: &Expr, base: &Expr, exponent: &Expr) -> Fact {
        let (bottom, top) = (self.fact(base), self.fact(exponent));
        match Exponent::all(exponent, top.range) {
            Some(exponents) => {
                let rules = exponents.iter().map(|exponent| exponent.rule(bottom.range));
                let rule = rules.reduce(either);
                rule.map_or(Fact::NONE, |rule| self.composition(expr, &rule, &[bottom], 0))
            }
            None if base.is_constant() => {
                self.composition(expr, &exponential_rule(bottom.range, top.range), &[top], 1)
            }
            None => Fact {
                range: exponential_rule(bottom.range, top.range).range,
                trend: bottom.trend.plus(top.trend).through(Monotonicity::Unknown),
                ..Fact::NONE
            },
        }
    }

    fn power(&mut self, expr: &Expr, base: &Expr, exponent: Exponent) -> Fact {
        let inner = self.fact(base);
        self.composition(expr, &exponent.rule(inner.range), &[inner], 0)
    }
}

/// A convex function is convex of convex arguments in which it rises, concave ones in which it falls, and affine ones.
pub(super) fn composed(rule: &Rule, inners: &[Fact]) -> Fact {
    let mut fact = Fact::plain(rule.curvature, rule.range, Trend::Constant);
    for (at, inner) in inners.iter().enumerate() {
        let monotonicity = rule.monotonicity.get(at).copied().unwrap_or(Monotonicity::Unknown);
        fact.curvature = fact.curvature.plus(inner.through(monotonicity));
        fact.trend = fact.trend.plus(inner.trend.through(monotonicity));
    }
    fact
}

fn times(factor: Interval, inner: Fact) -> Fact {
    let (sign, is_zero) = (sloping(factor), factor == Interval::point(0.0));
    let curvature = if is_zero { Curvature::Affine } else { inner.through(sign) };
    let range = if factor == Interval::point(-1.0) { -inner.range } else { factor * inner.range };
    Fact::plain(curvature, range, inner.trend.through(sign))
}

/// What holds whichever of two rules of one argument applies.
fn either(mut a: Rule, b: Rule) -> Rule {
    if a.monotonicity != b.monotonicity {
        a.monotonicity[0] = Monotonicity::Unknown;
    }
    Rule { curvature: a.curvature.plus(b.curvature), range: a.range.hull(b.range), ..a }
}

fn constant(range: Interval) -> Fact {
    Fact::plain(Curvature::Affine, range, Trend::Constant)
}

/// Holds the numbers that these constants stand for.
pub(super) fn hull(values: impl Iterator<Item = f64>) -> Interval {
    let stored = values.map(Interval::point).reduce(Interval::hull);
    stored.map_or(Interval::EMPTY, |stored| stored.at_ends(Interval::around))
}
