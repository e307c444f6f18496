//! The verdict on a function.

mod repeats;

use std::borrow::Cow;
use std::fmt;

use rankwise_core::Result;

use crate::domain::{Domain, Grounds};
use crate::refute::{FEW_ROUNDS, Inequality, Search};
use crate::rules::{Effort, Proof, Prover};
use crate::{Budget, Curvature, Function, Step, Witness};
use repeats::Repeats;

/// Whether a function is convex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is proved both convex and concave.
    Affine,
    /// It is proved convex.
    Convex,
    /// It is proved concave.
    Concave,
    /// Witnesses show that it is neither.
    Neither,
    /// There is no proof, and a witness for at most one side.
    Unknown,
}

impl Verdict {
    /// That of a proved curvature, given whether there are witnesses against both sides.
    pub(crate) fn of(curvature: Curvature, is_refuted: bool) -> Self {
        match curvature {
            Curvature::Affine => Self::Affine,
            Curvature::Convex => Self::Convex,
            Curvature::Concave => Self::Concave,
            Curvature::Unknown if is_refuted => Self::Neither,
            Curvature::Unknown => Self::Unknown,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A verdict and its grounds.
#[derive(Clone, Debug)]
pub struct Check {
    /// What was found.
    pub verdict: Verdict,
    /// A chord that lies below the function.
    pub not_convex: Option<Witness>,
    /// A chord that lies above the function.
    pub not_concave: Option<Witness>,
    /// The step that puts a shorter function in its place.
    pub(crate) opening: Option<Step>,
    pub(crate) domain: Grounds,
    pub(crate) proof: Proof,
}

impl Check {
    /// What a proved curvature, or else the witnesses against convexity and concavity, come to.
    pub(crate) fn of(
        curvature: Curvature,
        witnesses: [Option<Witness>; 2],
        domain: Domain,
        proof: Proof,
    ) -> Self {
        let verdict = Verdict::of(curvature, witnesses.iter().all(Option::is_some));
        let [not_convex, not_concave] = witnesses;
        Self {
            verdict,
            not_convex,
            not_concave,
            opening: None,
            domain: domain.into_grounds(),
            proof,
        }
    }

    /// The proof, step by step. It is written out only when asked for.
    pub fn proof(&self) -> Vec<Step> {
        let mut steps =
            Vec::from_iter(self.opening.clone().into_iter().chain(self.domain.written()));
        for step in self.proof.written() {
            if !steps.contains(&step) {
                steps.push(step);
            }
        }
        steps
    }
}

impl Function {
    /// Proves it convex or concave, or finds that it is neither. The work is bounded, at about a second, and the
    /// verdict is the same on every machine.
    ///
    /// It is an error if the domain is found to be empty or not convex.
    pub fn check(&self) -> Result<Check> {
        self.require_scalar("a verdict")?;
        let mut budget = Budget::WHOLE;
        match Repeats::of(self, &mut budget) {
            Some(repeats) => repeats.check(budget),
            None => self.check_within(budget),
        }
    }

    fn check_within(&self, mut budget: Budget) -> Result<Check> {
        let domain = Domain::spending(self, &mut budget)?;
        budget.lend(8, |budget| domain.require_no_gap(budget))?;
        let mut prover = Prover::on(Cow::Borrowed(&domain), Effort::Rules, budget);
        let mut curvature = self.by_rules(&mut prover);
        let mut witnesses = [None, None];
        if curvature == Curvature::Unknown {
            (curvature, witnesses) = self.by_chords_or_derivatives(&domain, &mut prover);
        }
        let proof = match curvature {
            Curvature::Unknown => Proof::default(),
            _ => prover.into_proof(self.expr()),
        };
        Ok(Check::of(curvature, witnesses, domain, proof))
    }

    /// The curvature by the rules alone if they settle it, and otherwise with rewriting.
    fn by_rules(&self, prover: &mut Prover<'_, '_>) -> Curvature {
        let curvature = prover.curvature(self.expr());
        let could_be_affine = || !self.constraints().is_empty() && prover.is_piecewise_affine();
        if curvature == Curvature::Affine || curvature != Curvature::Unknown && !could_be_affine() {
            return curvature;
        }
        prover.restart(Effort::Rewriting);
        prover.sharing(2, |prover| prover.curvature(self.expr()))
    }

    /// The curvature that derivatives prove, or else the witnesses against each side that are found.
    fn by_chords_or_derivatives(
        &self,
        domain: &Domain<'_>,
        prover: &mut Prover<'_, '_>,
    ) -> (Curvature, [Option<Witness>; 2]) {
        let sides = [Inequality::Convex, Inequality::Concave];
        let mut search = Search::new(self.expr(), domain, sides, &mut prover.budget);
        // Most functions that the rules leave open are neither, and a glance shows it.
        let broken = search.as_mut().map_or([false; 2], |search| search.advance(FEW_ROUNDS));
        if broken != [true; 2] {
            prover.use_derivatives();
            let curvature = prover.sharing(2, |prover| prover.curvature(self.expr()));
            let is_refuted = (0..2).any(|side| broken[side] && sides[side].follows_from(curvature));
            if curvature != Curvature::Unknown && !is_refuted {
                return (curvature, [None, None]);
            }
        }
        (Curvature::Unknown, search.map(Search::finish).unwrap_or_default())
    }
}
