//! Other ways to write a part that the rules leave open.

use std::f64::consts::FRAC_PI_2;

use num_traits::Signed;

use super::algebra::{Brackets, TERM_COST};
use super::fact::{Fact, Trend, direction, is_signed};
use super::polynomial::{Monomial, Number, ONE, Polynomial, Term, constant};
use super::proof::Reason;
use super::{Prover, applied, as_power};
use crate::{
    Argument, Curvature, Expr, Interval, Kind, Monotonicity, Relation, Shape, atoms, parse,
};

/// The most rewritings within one another.
pub(super) const MOST_NESTED: usize = 6;

/// A part with fewer operands than this gets one in so many of the budget, so that no small part uses it up.
const PART_SHARE: usize = 64;

/// The most arguments of a maximum or minimum that are compared with each other.
const MOST_COMPARED: usize = 8;

/// The most equalities that are substituted.
const MOST_EQUALITIES: usize = 16;

/// Gives an expression that is equal on the domain, or on a dense part of it.
pub(super) type Rewriting<'a, 'v> = fn(&mut Prover<'a, 'v>, &Expr) -> Option<Expr>;

impl<'a, 'v> Prover<'a, 'v> {
    /// The rewritings that can reveal the order of a size.
    pub(super) const RESHAPINGS: [Rewriting<'a, 'v>; 4] = [
        Self::unfolded,
        Self::simplified,
        Self::with_squares_completed,
        Self::with_factors_pulled_in,
    ];

    /// The rewritings that can reveal a curvature, the most readable first.
    const REWRITINGS: [Rewriting<'a, 'v>; 7] = [
        Self::with_logarithms_gathered,
        Self::unfolded,
        Self::simplified,
        Self::with_squares_completed,
        Self::expanded,
        Self::with_logarithms_split,
        Self::written_out,
    ];

    /// A fact by the rules, with what rewriting adds to it.
    #[inline(never)]
    pub(super) fn improve(&mut self, expr: &Expr, mut fact: Fact) -> Fact {
        if matches!(expr.kind(), Kind::Sum(_)) && !is_signed(fact.range) {
            fact.range = self.signed_range(expr, fact.range);
            self.facts.insert(expr.clone(), fact);
        }
        if fact.curvature != Curvature::Affine
            && let Some(found) =
                self.by_rewriting(expr, fact, Self::without_dominated).filter(|it| it.is_decided())
        {
            fact = found;
        } else if !fact.is_decided() && self.budget.spend(TERM_COST) {
            let is_long = expr.operands().len() > PART_SHARE;
            let share = if is_long || self.nesting > 0 { 1 } else { PART_SHARE };
            fact = self.sharing(share, |prover| prover.decide(expr, fact)).unwrap_or(fact);
        } else if matches!(expr.kind(), Kind::Sum(_)) && !is_signed(fact.range) {
            let squares = self.rewritten(expr, Self::with_squares_completed, |prover, other| {
                Some(prover.range(&other))
            });
            fact.range = fact.range.meet(squares.unwrap_or(Interval::ALL));
        }
        self.means.remove(expr);
        self.remember(expr, fact)
    }

    fn decide(&mut self, expr: &Expr, mut fact: Fact) -> Option<Fact> {
        if let Some(groups) = self.independent_groups(expr) {
            return self.settle_all(expr, &groups, Self::fact);
        }
        if let Some(found) = self.by_quarter_turns(expr).or_else(|| self.by_means(expr, fact)) {
            return Some(found);
        }
        if let Some(found) = self.by_groups(expr, Self::fact) {
            return Some(found);
        }
        for rewriting in Self::REWRITINGS {
            fact = self.by_rewriting(expr, fact, rewriting).unwrap_or(fact);
            if fact.is_decided() {
                return Some(fact);
            }
        }
        self.as_perspective(expr, fact).or(Some(fact))
    }

    /// A `fact` with what is found of the rewritten expression.
    fn by_rewriting(
        &mut self,
        expr: &Expr,
        fact: Fact,
        rewriting: Rewriting<'a, 'v>,
    ) -> Option<Fact> {
        self.rewritten(expr, rewriting, |prover, other| {
            let found = prover.fact(&other);
            Some(prover.adopt(expr, fact, other, found))
        })
    }

    /// What `work` finds of the rewritten expression, if that is a new one.
    pub(super) fn rewritten<T>(
        &mut self,
        expr: &Expr,
        rewriting: Rewriting<'a, 'v>,
        work: impl FnOnce(&mut Self, Expr) -> Option<T>,
    ) -> Option<T> {
        (self.nesting < MOST_NESTED).then_some(())?;
        self.nesting += 1;
        let other = rewriting(self, expr).filter(|other| other != expr && other.check().is_ok());
        let found = other.and_then(|other| work(self, other));
        self.nesting -= 1;
        found
    }

    /// The `fact` of an expression, with what was `found` of an `other` that equals it.
    pub(super) fn adopt(&mut self, expr: &Expr, fact: Fact, other: Expr, found: Fact) -> Fact {
        let is_informative = found.trend.is_monotone() && other.shape() == Shape::SCALAR;
        Fact {
            curvature: found.curvature,
            range: fact.range.meet(found.range),
            trend: if is_informative { found.trend } else { fact.trend },
            line: self.state(expr, found.curvature, Reason::Equal(other), found.line),
        }
    }

    fn simplified(&mut self, expr: &Expr) -> Option<Expr> {
        let simpler = is_arithmetic(expr).then(|| self.collected(expr, Brackets::Kept))??;
        (letters(&simpler) < letters(expr) || letters(expr) == 1).then_some(simpler)
    }

    fn expanded(&mut self, expr: &Expr) -> Option<Expr> {
        let other = is_arithmetic(expr).then(|| self.collected(expr, Brackets::Expanded))??;
        let terms = |it: &Expr| if let Kind::Sum(terms) = it.kind() { terms.len() } else { 1 };
        (letters(&other) != letters(expr) || terms(&other) != terms(expr)).then_some(other)
    }

    /// The definition of a varying power or of an atom that is a power of a norm, or the atom for a product of vectors.
    fn unfolded(&mut self, expr: &Expr) -> Option<Expr> {
        match (expr.kind(), applied(expr)) {
            (Kind::Power([base, exponent]), _) if as_power(expr).is_none() => {
                let is_defined =
                    !exponent.is_constant() || self.range(base).low >= 0.0 && self.is_nonzero(base);
                is_defined.then(|| atoms::exp(exponent * atoms::log(base)))
            }
            (_, Some(("sum_squares", list))) => Some(squares(list)),
            (_, Some(("quad_over_lin", [list @ .., y]))) => Some(squares(list) / y),
            (Kind::MatrixProduct([row, column]), _) => inner_product(row, column),
            _ => None,
        }
    }

    /// A term with a power of a sum as that power of one sum: x*y/(x + y) is (1/y + 1/x)^-1.
    ///
    /// A factor that can be zero must be concave. Then it is positive on a dense convex set, or nowhere.
    fn with_factors_pulled_in(&mut self, expr: &Expr) -> Option<Expr> {
        matches!(expr.kind(), Kind::Product(_) | Kind::Quotient(_)).then_some(())?;
        let Term(coefficient, monomial) = self.term(expr)?;
        let is_sum = |base| matches!(self.bases.get(base).kind(), Kind::Sum(_));
        let sums = monomial.factors().iter().filter(|factor| is_sum(factor.0));
        let &(sum, power) = sums.min_by_key(|factor| factor.1)?;
        let others = monomial.only(|base| base != sum && !self.bases.get(base).is_constant());
        for &(base, exponent) in others.factors() {
            let factor = self.bases.get(base);
            let fact = self.fact(&factor);
            let stays_finite = (exponent / power).is_positive() || fact.curvature.is_concave();
            (fact.range.low >= 0.0 && (stays_finite || self.is_nonzero(&factor))).then_some(())?;
        }
        let fixed = monomial.only(|base| base != sum && self.bases.get(base).is_constant());
        let inside = self.polynomial(&self.bases.get(sum), Brackets::Kept)?;
        let inside = inside.times(&Term(ONE, others.raised(power.recip())?).into())?;
        let base = self.bases.term(&self.bases.sum(&inside)).1;
        Some(self.bases.product(&Term(coefficient, base.raised(power)?.times(&fixed)?)))
    }

    /// A maximum or minimum without an argument that another always passes.
    pub(super) fn without_dominated(&mut self, expr: &Expr) -> Option<Expr> {
        let (name @ ("max" | "min" | "maximum" | "minimum"), arguments) = applied(expr)? else {
            return None;
        };
        let is_short = (2..=MOST_COMPARED).contains(&arguments.len());
        (is_short && expr.shape() == Shape::SCALAR).then_some(())?;
        let mut items = arguments.to_vec();
        let sign = if name.starts_with("max") { ONE } else { -ONE };
        let mut pairs = (0..items.len()).flat_map(|a| (0..items.len()).map(move |b| (a, b)));
        let (_, passed) =
            pairs.find(|&(a, b)| a != b && self.follows(&(&items[a] - &items[b]), sign, false))?;
        items.remove(passed);
        if items.len() == 1 { items.pop() } else { atoms::named(name, items) }
    }

    /// A sine or cosine of something that the constraints keep between multiples of π/2, which no interval can show.
    fn by_quarter_turns(&mut self, expr: &Expr) -> Option<Fact> {
        /// An end this near a multiple is tested, and moved this far inside it.
        const NEAR: f64 = 1e-6;
        let (Kind::Apply(atom, _), ("sin" | "cos", [angle])) = (expr.kind(), applied(expr)?) else {
            return None;
        };
        let inner = self.fact(angle);
        let mut inside = |end: f64, sign: Number, inward: f64| {
            let quarters = (end / FRAC_PI_2).round();
            let multiple = || constant(Number::new(quarters as i64, 2)) * parse::pi();
            let is_near = (end - quarters * FRAC_PI_2).abs() < NEAR && quarters.abs() < 1e6;
            match is_near && self.follows(&(angle - multiple()), sign, false) {
                true => quarters * FRAC_PI_2 + inward,
                false => end,
            }
        };
        let Interval { low, high } = inner.range;
        let range = Interval::new(inside(low, ONE, NEAR), inside(high, -ONE, -NEAR));
        (range.high - range.low > NEAR).then_some(())?;
        let mut rule = atom.rule(&[Argument { expr: angle, range }]);
        rule.range = match direction(rule.range) {
            Monotonicity::Rising => Interval::new(0.0, 1.0),
            Monotonicity::Falling => Interval::new(-1.0, 0.0),
            Monotonicity::Unknown => Interval::new(-1.0, 1.0),
        };
        Some(self.composition(expr, &rule, &[inner], 0)).filter(|fact| fact.is_decided())
    }

    /// The fact of an expression in which each affine equality has replaced one of its scalars.
    pub(super) fn on_equalities(&mut self, expr: &Expr) -> Option<Fact> {
        let fact = self.fact(expr);
        let found = self.rewritten(expr, Self::substituted, |prover, other| {
            Some((prover.best_directly(&other), other))
        });
        let fact = found.map(|(found, other)| self.adopt(expr, fact, other, found))?;
        fact.is_decided().then(|| self.remember(expr, Fact { trend: Trend::Several, ..fact }))
    }

    fn substituted(&mut self, expr: &Expr) -> Option<Expr> {
        let equalities = self.domain.constraints.iter().filter(|constraint| {
            constraint.relation() == Relation::Equal && constraint.slack().shape() == Shape::SCALAR
        });
        let mut slacks =
            Vec::from_iter(equalities.take(MOST_EQUALITIES).map(|it| it.slack().clone()));
        let mut expr = expr.clone();
        while let Some(slack) = slacks.pop() {
            let Some((scalar, value)) = self.solved(&slack) else { continue };
            let substitute =
                |it: &Expr| it.replace(|part| (*part == scalar).then(|| value.clone()));
            expr = substitute(&expr);
            slacks = slacks.iter().map(substitute).collect();
        }
        Some(expr)
    }

    /// A scalar of an affine expression, and its value where that is zero.
    fn solved(&mut self, slack: &Expr) -> Option<(Expr, Expr)> {
        (self.fact(slack).curvature == Curvature::Affine).then_some(())?;
        let polynomial = self.polynomial(slack, Brackets::Expanded)?;
        let (base, weight) = polynomial.terms().rev().find_map(|(monomial, weight)| {
            Some((monomial.as_base().filter(|&base| !self.bases.get(base).is_constant())?, weight))
        })?;
        let value =
            Polynomial::from(Term(ONE, Monomial::of(base))).plus(-weight.recip(), &polynomial)?;
        Some((self.bases.get(base), self.bases.sum(&value)))
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    matches!(expr.kind(), Kind::Sum(_) | Kind::Negation(_) | Kind::Product(_) | Kind::Quotient(_))
        || as_power(expr).is_some()
}

/// How often the arithmetic of an expression mentions a variable or an atom. It tells a rewriting from a reordering.
fn letters(expr: &Expr) -> usize {
    match expr.is_constant() {
        true => 0,
        false if is_arithmetic(expr) => expr.operands().iter().map(letters).sum(),
        false => 1,
    }
}

/// The sum of the squares of all entries.
fn squares(list: &[Expr]) -> Expr {
    let of =
        |x: &Expr| if x.shape() == Shape::SCALAR { x.pow(2.0) } else { atoms::sum(x.pow(2.0)) };
    list.iter().map(of).sum()
}

/// x'y as a sum of products, and x'Ax as a quadratic form.
fn inner_product(row: &Expr, column: &Expr) -> Option<Expr> {
    let is_varying = !row.is_constant() && !column.is_constant();
    (is_varying && row.shape().rows == 1 && column.shape().columns == 1).then_some(())?;
    let form = |x: &Expr, matrix: &Expr| Some(atoms::quad_form(x, matrix));
    match (row.kind(), column.kind()) {
        (Kind::MatrixProduct([x, a]), _) if a.is_constant() && *x == column.transpose() => {
            form(column, a)
        }
        (_, Kind::MatrixProduct([a, x])) if a.is_constant() && *row == x.transpose() => form(x, a),
        (Kind::Gather(sources, _), _) => match &sources[..] {
            [x] if *row == x.transpose() => Some(atoms::sum(x * column)),
            _ => None,
        },
        _ => None,
    }
}
