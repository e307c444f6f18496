//! Proofs as lines that cite earlier ones. They become text only on demand.

use num_rational::Rational64;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Prover;
use super::fact::Fact;
use crate::{Constraint, Curvature, Expr, Interval, Monotonicity, Step};

/// A line with more premises shows only the first few.
const LISTED_PREMISES: usize = 8;

/// So many premises of such a line are shown.
const SAMPLE: usize = 2;

/// After so many steps, a proof shows only the lines that are already under way.
const MOST_STEPS: usize = 60;

/// The lines for which a proof first makes room. Allocators keep blocks of up to a kilobyte at hand.
const FIRST_LINES: usize = 1024 / size_of::<Line>();

/// The place of a line in its proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LineId(u32);

/// What a line says.
#[derive(Clone, Debug)]
pub(super) enum Claim {
    Curvature(Expr, Curvature),
    /// The size of the expression has this curvature when raised to this power, for which 0 is the logarithm.
    Raised(Expr, Interval, Rational64, Curvature),
    /// The matrix has this curvature in the semidefinite order.
    Matrix(Expr, Curvature),
    /// The constraint keeps the domain convex.
    ConvexSet(Constraint),
}

/// Why a line holds.
#[derive(Clone, Debug)]
pub(super) enum Reason {
    Because(&'static str),
    /// It restates its premise or is plain to see, so it is quoted and is no step of its own.
    Plain,
    /// Its premises hold, and so does this.
    Given(&'static str),
    Sum,
    Entries,
    /// It is constants in this range times something of this curvature.
    Multiple(Interval, Curvature),
    /// It is an outer function of this curvature, of these operands.
    Composition(Curvature, SmallVec<[Inner; 1]>),
    /// It is equal to this on the domain.
    Equal(Expr),
    /// These steps show it, and the last one says so.
    Steps(Vec<Step>),
    /// These steps come first.
    After(Vec<Step>, String),
}

/// An operand in a composition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inner {
    pub operand: usize,
    pub curvature: Curvature,
    pub range: Interval,
    pub line: Option<LineId>,
    /// How the outer function moves with it.
    pub monotonicity: Monotonicity,
}

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub claim: Claim,
    pub reason: Reason,
    premises: SmallVec<[LineId; 2]>,
}

/// Lines, of which some were wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Proof {
    lines: Vec<Line>,
    pub(super) conclusions: Vec<LineId>,
}

impl Proof {
    /// The steps that lead to its conclusions.
    pub fn written(&self) -> Vec<Step> {
        let (shown, rest) = sample(&self.conclusions);
        let mut steps = self.steps(shown.iter().copied());
        steps.extend(likewise(rest, "conditions"));
        steps
    }

    /// Drops the lines after its last conclusion.
    pub(super) fn forget_unwanted(&mut self) {
        self.lines.truncate(self.conclusions.last().map_or(0, |last| last.0 as usize + 1));
    }

    /// Ends it with a step from all that it has shown.
    pub fn conclude(&mut self, expr: &Expr, curvature: Curvature, reason: &'static str) {
        let (claim, premises) =
            (Claim::Curvature(expr.clone(), curvature), std::mem::take(&mut self.conclusions));
        let line = self.add(claim, Reason::Given(reason), premises);
        self.conclusions.push(line);
    }

    pub(super) fn add(
        &mut self,
        claim: Claim,
        reason: Reason,
        premises: impl IntoIterator<Item = LineId>,
    ) -> LineId {
        self.lines.reserve(if self.lines.is_empty() { FIRST_LINES } else { 0 });
        let mut line = Line { claim, reason, premises: SmallVec::new() };
        premises.into_iter().for_each(|premise| line.premises.push(premise));
        self.lines.push(line);
        LineId(self.lines.len() as u32 - 1)
    }

    /// The steps that lead to these lines.
    pub(super) fn steps(&self, lines: impl IntoIterator<Item = LineId>) -> Vec<Step> {
        let (mut seen, mut steps) = Default::default();
        lines.into_iter().for_each(|line| self.write(line, &mut seen, &mut steps));
        steps
    }

    fn write(&self, id: LineId, seen: &mut FxHashSet<LineId>, steps: &mut Vec<Step>) {
        if !seen.insert(id) {
            return;
        }
        let line = &self.lines[id.0 as usize];
        let premises = match &line.reason {
            Reason::Composition(_, inners) => inners.iter().filter_map(|it| it.line).collect(),
            _ => line.premises.clone(),
        };
        let (shown, mut omitted) = sample(&premises);
        for &premise in shown {
            match steps.len() < MOST_STEPS {
                true => self.write(premise, seen, steps),
                false => omitted += usize::from(!seen.contains(&premise)),
            }
        }
        steps.extend(likewise(omitted, "parts"));
        for step in line.steps(shown.iter().map(|id| &self.lines[id.0 as usize].claim), omitted > 0)
        {
            if steps.last().is_none_or(|last| last.claim != step.claim) {
                steps.push(step);
            }
        }
    }
}

/// The lines to show, and the number of the others.
fn sample(lines: &[LineId]) -> (&[LineId], usize) {
    let shown = if lines.len() > LISTED_PREMISES { SAMPLE } else { lines.len() };
    (&lines[..shown], lines.len() - shown)
}

fn likewise(count: usize, things: &str) -> Option<Step> {
    (count > 0).then(|| Step {
        claim: format!("the other {things} ({count}) are settled too"),
        reason: "their steps are left out for brevity".into(),
    })
}

impl Prover<'_, '_> {
    /// A new line on the curvature of an expression, if that is known.
    pub(super) fn state(
        &mut self,
        expr: &Expr,
        curvature: Curvature,
        reason: Reason,
        premises: impl IntoIterator<Item = LineId>,
    ) -> Option<LineId> {
        (curvature != Curvature::Unknown)
            .then(|| self.proof.add(Claim::Curvature(expr.clone(), curvature), reason, premises))
    }

    /// The line on the curvature of an expression, even if that is plain to see.
    pub(super) fn conclusion(&mut self, expr: &Expr) -> Option<LineId> {
        let fact = if self.domain.is_convex() { self.best(expr) } else { Fact::NONE };
        let reason = Reason::Because(match expr.is_constant() {
            true => "it is constant",
            false => "it only adds variables, constants and constant multiples",
        });
        fact.line.or_else(|| self.state(expr, fact.curvature, reason, []))
    }
}
