//! The lines of a proof in words.

use super::polynomial::constant;
use super::proof::{Claim, Inner, Line, Reason};
use super::{Exponent, applied, as_power};
use crate::atom::sloping;
use crate::{Argument, Curvature, Expr, Interval, Kind, Monotonicity, Step, atoms};

/// The most operands of a composition that are described.
const LISTED: usize = 4;

impl Claim {
    fn subject(&self) -> &Expr {
        match self {
            Self::Curvature(expr, _) | Self::Matrix(expr, _) | Self::Raised(expr, ..) => expr,
            Self::ConvexSet(constraint) => constraint.slack(),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Curvature(expr, curvature) => format!("{expr:?} is {curvature}"),
            Self::Matrix(expr, curvature) => format!("{expr:?} is matrix {curvature}"),
            Self::Raised(expr, range, order, curvature) => {
                let size = match sloping(*range) {
                    Monotonicity::Rising => expr.clone(),
                    _ => atoms::abs(expr),
                };
                let raised = match (*order.numer(), *order.denom()) {
                    (0, _) => atoms::log(size),
                    (1, 1) => size,
                    (-1, 1) => 1.0 / size,
                    _ => size.pow(constant(*order)),
                };
                format!("{raised:?} is {curvature}")
            }
            Self::ConvexSet(constraint) => {
                format!("{} keeps the domain convex", constraint.brief())
            }
        }
    }
}

impl Line {
    /// Its steps, given the claims of its premises and whether it has others.
    pub fn steps<'c>(
        &self,
        premises: impl Iterator<Item = &'c Claim>,
        has_more: bool,
    ) -> Vec<Step> {
        let (mut steps, reason) = match &self.reason {
            Reason::Plain => return Vec::new(),
            Reason::Steps(steps) => return steps.clone(),
            Reason::After(steps, reason) => (steps.clone(), reason.clone()),
            Reason::Given(reason) => {
                let more = has_more.then(|| "so on".to_owned());
                let mut claims = Vec::from_iter(premises.map(Claim::text).chain(more));
                claims.dedup();
                (Vec::new(), format!("{}, and {reason}", claims.join(", ")))
            }
            reason => (Vec::new(), self.explain(reason, self.claim.subject())),
        };
        steps.push(Step { claim: self.claim.text(), reason });
        steps
    }

    fn explain(&self, reason: &Reason, subject: &Expr) -> String {
        let curvature = match self.claim {
            Claim::Curvature(_, curvature) | Claim::Raised(.., curvature) => curvature,
            Claim::Matrix(_, curvature) => curvature,
            Claim::ConvexSet(_) => Curvature::Unknown,
        };
        match reason {
            Reason::Because(reason) => (*reason).into(),

            Reason::Sum => format!("it is a sum of {curvature} terms"),
            Reason::Entries => format!("it is made of {curvature} entries"),
            Reason::Multiple(factor, _) if *factor == Interval::point(0.0) => "it is zero".into(),
            Reason::Multiple(_, Curvature::Affine) => {
                "it is a multiple of an affine function".into()
            }
            Reason::Multiple(factor, inner) => {
                let sign = if factor.low >= 0.0 { "nonnegative" } else { "negative" };
                let is_mixed = matches!(subject.kind(), Kind::MatrixProduct(_));
                match is_mixed {
                    true => format!("it sums {inner} entries with {sign} weights"),
                    false => format!("it is a {sign} multiple of a {inner} function"),
                }
            }
            Reason::Composition(outer, inners) => composition(subject, *outer, inners),
            Reason::Equal(other) if matches!(self.claim, Claim::Curvature(..)) => {
                format!("it equals {other:?} on the domain")
            }
            Reason::Equal(other) => format!("{subject:?} equals {other:?} on the domain"),
            Reason::Plain | Reason::Given(_) | Reason::Steps(_) | Reason::After(..) => {
                String::new()
            }
        }
    }
}

/// As in "exp is convex and rising, and x^2 is convex".
fn composition(subject: &Expr, outer: Curvature, inners: &[Inner]) -> String {
    let operand = |inner: &Inner| &subject.operands()[inner.operand];
    let varying = Vec::from_iter(inners.iter().filter(|inner| !operand(inner).is_constant()));
    let name = match (applied(subject), &varying[..]) {
        (Some((name, _)), _) => name.to_owned(),
        (None, [inner]) => {
            let hole =
                |it: &Expr| if it == operand(inner) { Expr::scalar("t") } else { it.clone() };
            let operands = subject.operands().iter().map(hole).collect();
            format!("t ↦ {:?}", subject.with_operands(operands))
        }
        _ => "the outer function".into(),
    };
    let motion = |inner: &Inner| match inner.monotonicity {
        _ if inner.curvature == Curvature::Affine => None,
        Monotonicity::Rising => Some("rising"),
        Monotonicity::Falling => Some("falling"),
        Monotonicity::Unknown => None,
    };
    if let [inner] = varying[..] {
        let moving = motion(inner).map_or(String::new(), |way| format!(" and {way}"));
        return match span(inner.range).filter(|_| !holds_anywhere(subject, outer, inners, inner)) {
            Some(span) => format!(
                "{:?} is {} with values in {span}, where {name} is {outer}{moving}",
                operand(inner),
                inner.curvature,
            ),
            None => {
                format!(
                    "{:?} is {}, and {name} is {outer}{moving}",
                    operand(inner),
                    inner.curvature
                )
            }
        };
    }
    if varying.iter().all(|inner| inner.curvature == Curvature::Affine) {
        return format!("its arguments are affine, and {name} is {outer}");
    }
    let described = varying.iter().take(LISTED).filter_map(|inner| {
        Some(format!("{} in the {} {:?}", motion(inner)?, inner.curvature, operand(inner)))
    });
    let clauses = [format!("{name} is {outer}")].into_iter().chain(described);
    let rest = (varying.len() > LISTED).then(|| "so on".to_owned());
    Vec::from_iter(clauses.chain(rest)).join(", and ")
}

/// Whether a composition would be proved without the range of its one varying operand.
fn holds_anywhere(subject: &Expr, outer: Curvature, inners: &[Inner], inner: &Inner) -> bool {
    let (rule, place) = match (subject.kind(), as_power(subject)) {
        (Kind::Apply(atom, arguments), _) => {
            let seen = arguments.iter().zip(inners).map(|(expr, inner)| Argument {
                expr,
                range: if expr.is_constant() { inner.range } else { Interval::ALL },
            });
            (atom.rule(&Vec::from_iter(seen)), inner.operand)
        }
        (_, Some((_, exponent))) => (Exponent::Fraction(exponent).rule(Interval::ALL), 0),
        _ => return false,
    };
    let is_affine = inner.curvature == Curvature::Affine;
    rule.curvature == outer
        && (is_affine || rule.monotonicity.get(place) == Some(&inner.monotonicity))
}

/// A range to six digits, unless it says nothing.
pub(super) fn span(range: Interval) -> Option<String> {
    let end = |x: f64| match x {
        _ if x.abs() < 1e-300 => "0".into(),
        _ => Expr::from(format!("{x:.5e}").parse().unwrap_or(x)).to_string(),
    };
    let low = if range.low > -1e300 { format!("[{}", end(range.low)) } else { "(-∞".into() };
    let high = if range.high < 1e300 { format!("{}]", end(range.high)) } else { "∞)".into() };
    (range.low > -1e300 || range.high < 1e300).then(|| format!("{low}, {high}"))
}
