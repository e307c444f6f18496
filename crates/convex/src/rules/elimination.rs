//! Whether linear inequalities contradict each other, by Fourier–Motzkin elimination in exact numbers.

use num_traits::{Signed, Zero};

use super::algebra::TERM_COST;
use super::polynomial::{Monomial, Number, Polynomial, divide};
use crate::Budget;

/// The search ends when there are more rows than this.
const MOST_ROWS: usize = 256;

/// That a polynomial is not negative. Each of its monomials counts as one unknown.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Row {
    pub slack: Polynomial,
    /// Whether it is not zero either.
    pub is_strict: bool,
}

impl Row {
    pub fn unknowns(&self) -> impl Iterator<Item = &Monomial> {
        self.slack.terms().map(|term| term.0).filter(|monomial| !monomial.factors().is_empty())
    }

    fn is_false(&self) -> bool {
        let fails = |value: Number| value.is_negative() || self.is_strict && value.is_zero();
        self.slack.as_number().is_some_and(fails)
    }
}

/// Whether it is proved that no values meet all the rows.
pub(super) fn contradict(mut rows: Vec<Row>, budget: &mut Budget) -> bool {
    loop {
        if rows.iter().any(Row::is_false) {
            return true;
        }
        let Some(unknown) = cheapest(&rows).cloned() else { return false };
        let weight = |row: &Row| row.slack.coefficient(&unknown);
        let (involved, mut rest): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| !weight(row).is_zero());
        for lower in involved.iter().filter(|row| weight(row).is_positive()) {
            for upper in involved.iter().filter(|row| weight(row).is_negative()) {
                let cost = TERM_COST * (lower.slack.len() + upper.slack.len());
                if rest.len() > MOST_ROWS || !budget.spend(cost) {
                    return false;
                }
                // A row whose numbers are too long is left out, which only loses knowledge.
                let ratio = divide(weight(lower), -weight(upper));
                let slack = ratio.and_then(|ratio| lower.slack.clone().plus(ratio, &upper.slack));
                let is_strict = lower.is_strict || upper.is_strict;
                rest.extend(slack.map(|slack| Row { slack, is_strict }));
            }
        }
        rows = rest;
    }
}

/// The unknown whose elimination makes the fewest new rows.
fn cheapest(rows: &[Row]) -> Option<&Monomial> {
    let mut counts = std::collections::BTreeMap::<&Monomial, [usize; 2]>::new();
    for (monomial, weight) in rows.iter().flat_map(|row| row.slack.terms()) {
        if !monomial.factors().is_empty() {
            counts.entry(monomial).or_default()[usize::from(weight.is_positive())] += 1;
        }
    }
    counts.into_iter().min_by_key(|(_, [upper, lower])| upper * lower).map(|count| count.0)
}
