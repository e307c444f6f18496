//! The verdict on a function.

use std::borrow::Cow;
use std::fmt;

use rankwise_core::Result;

use crate::domain::{Domain, Grounds};
use crate::refute::{FEW_ROUNDS, Inequality, Search};
use crate::rules::{Effort, Proof, Prover};
use crate::{Budget, Curvature, Function, Step, Witness};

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
    domain: Grounds,
    proof: Proof,
}

impl Check {
    /// The proof, step by step. It is written out only when asked for.
    pub fn proof(&self) -> Vec<Step> {
        [self.domain.written(), self.proof.written()].concat()
    }
}

impl Function {
    /// Proves it convex or concave, or finds that it is neither.
    pub fn check(&self) -> Result<Check> {
        self.require_scalar("a verdict")?;
        let mut budget = Budget::WHOLE;
        let domain = Domain::spending(self, &mut budget)?;
        let mut prover = Prover::on(Cow::Borrowed(&domain), Effort::Rules, budget);
        let mut curvature = prover.curvature(self.expr());
        if curvature != Curvature::Affine
            && !self.constraints().is_empty()
            && prover.is_piecewise_affine()
        {
            curvature = Curvature::Unknown;
        }
        let sides = [Inequality::Convex, Inequality::Concave];
        let mut search = match curvature {
            Curvature::Unknown => Search::new(self.expr(), &domain, sides, &mut prover.budget),
            _ => None,
        };
        // Counterexamples are usually cheaper than failed proofs, so each effort follows a short search.
        let mut is_open = |rounds| search.as_mut().is_none_or(|it| it.advance(rounds) != [true; 2]);
        if curvature == Curvature::Unknown && is_open(1) {
            prover.restart(Effort::Rewriting);
            curvature = prover.sharing(2, |prover| prover.curvature(self.expr()));
        }
        if curvature == Curvature::Unknown && is_open(FEW_ROUNDS) {
            prover.use_derivatives();
            curvature = prover.curvature(self.expr());
        }
        let search = search.filter(|_| curvature == Curvature::Unknown);
        let [not_convex, not_concave] = search.map(Search::finish).unwrap_or_default();
        let verdict = match curvature {
            Curvature::Affine => Verdict::Affine,
            Curvature::Convex => Verdict::Convex,
            Curvature::Concave => Verdict::Concave,
            _ if not_convex.is_some() && not_concave.is_some() => Verdict::Neither,
            Curvature::Unknown => Verdict::Unknown,
        };
        let proof = prover.into_proof(self.expr());
        Ok(Check { verdict, not_convex, not_concave, domain: domain.into_grounds(), proof })
    }
}
