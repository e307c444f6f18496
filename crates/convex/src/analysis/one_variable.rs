//! A function of one variable, described as an atom is.

use super::algebra::rational::enclosure;
use super::algebra::{Algebra, Cell, Poly, Sign, Span, Symbol};
use super::interior::exact_span;
use super::pieces::{Piece, Pieces};
use super::sign::Claim;
use super::translate::Source;
use crate::graph::{Graph, Id};
use crate::{Curvature, Expr, Interval, Monotonicity, Rule, Step};

/// A node of one coordinate.
pub struct Curve<'a> {
    /// The expression that it stands for.
    pub expr: &'a Expr,
    /// Its graph.
    pub graph: &'a Graph,
    /// The node.
    pub root: Id,
}

impl Curve<'_> {
    /// Holds its values on a range, and tells whether it is sure to be defined on all of that.
    fn on(&self, range: Interval) -> (Interval, bool) {
        let mut values = Vec::new();
        let is_defined =
            self.graph.enclose(&self.graph.needed(&[self.root]), &[range], &mut values);
        (values[self.root.index()], is_defined)
    }

    /// The interior of the set on which it is defined, if that is proved to be an interval.
    fn domain(&self, all: &Pieces, x: Symbol) -> Option<Span> {
        let mut spans = Vec::from_iter(all.pieces.iter().map(|piece| piece.cell.span(x)));
        spans.sort_by(|a, b| a.low.cmp(&b.low));
        let domain = Span { low: spans.first()?.low.clone(), high: spans.last()?.high.clone() };
        let is_joined = |pair: &[Span]| {
            let end = pair[0].high.as_ref().filter(|_| pair[0].high == pair[1].low);
            end.is_some_and(|end| self.on(enclosure(end)).1)
        };
        // The root of x²(x − 1) is defined at zero, though nowhere near it.
        let has_lone_point = all.outside.iter().map(|cell| cell.span(x)).any(|span| {
            let mut ends = [span.low, span.high].into_iter();
            ends.any(|end| {
                end != domain.low
                    && end != domain.high
                    && end.is_some_and(|end| !self.on(enclosure(&end)).0.is_empty())
            })
        });
        (spans.windows(2).all(is_joined) && !has_lone_point).then_some(domain)
    }
}

impl Algebra {
    /// What holds of a curve while its variable stays within a closed range.
    pub fn describe(
        &mut self,
        curve: &Curve,
        x: Symbol,
        range: Interval,
    ) -> Option<(Rule, Vec<Step>)> {
        let whole = Some(exact_span(range)).filter(|span| !span.is_empty())?;
        let source = Source { graph: curve.graph, coordinates: vec![x.into()] };
        let mut all = self.pieces(&source, curve.root, Cell::new([(x, whole.clone())]))?;
        let domain = curve.domain(&all, x)?;
        let (curvature, mut steps) = self
            .lend(3, |it| it.curvature(curve.expr, &mut all))
            .unwrap_or((Curvature::Unknown, Vec::new()));
        let trend = Sign::BOTH
            .into_iter()
            .find_map(|sign| Some((sign, self.lend(2, |it| it.trend(curve, &mut all, x, sign))?)));
        let values =
            self.values(curve, &mut all, &domain, trend.as_ref().map(|it| it.0), curvature);
        // Outside its domain a convex function is +∞ and a concave one −∞, which must not break the trend.
        let is_whole_from = |inward: Sign| {
            domain.start(inward) == whole.start(inward)
                && domain.start(inward).is_none_or(|end| curve.on(enclosure(end)).1)
        };
        let trend = trend.filter(|(sign, _)| match curvature {
            Curvature::Convex => is_whole_from(*sign),
            Curvature::Concave => is_whole_from(sign.opposite()),
            _ => Sign::BOTH.into_iter().all(is_whole_from),
        });
        let monotonicity = match trend {
            Some((sign, found)) => {
                steps.extend(found);
                sign.pick(Monotonicity::Rising, Monotonicity::Falling)
            }
            None if curvature == Curvature::Unknown => return None,
            None => Monotonicity::Unknown,
        };
        Some((Rule { curvature, monotonicity: vec![monotonicity], range: values }, steps))
    }

    /// Proves that no piece's slope has the other sign.
    fn trend(
        &mut self,
        curve: &Curve,
        all: &mut Pieces,
        x: Symbol,
        sign: Sign,
    ) -> Option<Vec<Step>> {
        let (mut steps, mut slopes) = (Vec::new(), Vec::new());
        for Piece { cell, formula, .. } in &mut all.pieces {
            let slope = self.derivative(formula, x)?;
            steps.extend(self.prove(&sign.of(slope.clone()), cell, Claim::Nonnegative)?);
            let slope = self.simplified(&slope, cell);
            slopes.push(self.show(&slope) + &self.show_cell(&x.into(), cell));
        }
        steps.push(Step {
            claim: format!("{} never {}", curve.expr.brief(), sign.pick("falls", "rises")),
            reason: format!(
                "its derivative, {}, is never {}",
                slopes.join(" and "),
                sign.pick("negative", "positive")
            ),
        });
        Some(steps)
    }

    /// Holds its values.
    fn values(
        &mut self,
        curve: &Curve,
        all: &mut Pieces,
        domain: &Span,
        trend: Option<Sign>,
        curvature: Curvature,
    ) -> Interval {
        let mut values = curve.on(domain.enclosure()).0;
        let [first, last] = Sign::BOTH.map(|inward| {
            let end = domain.start(inward).map(|end| curve.on(enclosure(end)));
            end.filter(|end| end.1).map_or(Interval::ALL, |end| end.0)
        });
        let ends = first.hull(last);
        values = values.meet(match trend {
            Some(sign) => Interval::new(sign.pick(first, last).low, sign.pick(last, first).high),
            None if curvature.is_convex() => Interval::new(f64::NEG_INFINITY, ends.high),
            None if curvature.is_concave() => Interval::new(ends.low, f64::INFINITY),
            None => Interval::ALL,
        });
        // Compositions turn on these levels, which rounding would blur.
        for (sign, level) in [(Sign::Plus, 1), (Sign::Plus, 0), (Sign::Minus, 0), (Sign::Minus, 1)]
        {
            let side = Interval::point(level as f64) + sign.of(Interval::NONNEGATIVE);
            let holds = |piece: &mut Piece| {
                let excess = sign.of(piece.formula.clone() - Poly::from(level));
                self.lend(1, |it| it.prove(&excess, &mut piece.cell, Claim::Nonnegative)).is_some()
            };
            if values.meet(side) != values && all.pieces.iter_mut().all(holds) {
                values = values.meet(side);
            }
        }
        values
    }
}
