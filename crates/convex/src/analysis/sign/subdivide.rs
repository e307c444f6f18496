//! Branch and bound over boxes.

use super::{Claim, Reason};
use crate::Interval;
use crate::analysis::algebra::{Algebra, Cell, Gradient, Poly, Site, Symbol};

/// The boxes of a first, quick attempt, for each variable.
const FEW: usize = 60;

/// How often a variable's range may be cut on the way to one box.
const MAX_CUTS: usize = 64;

/// What a test finds on a box.
#[derive(PartialEq)]
pub enum Finding {
    /// The claim holds on all of it.
    Holds,
    /// Smaller boxes may tell.
    Unsure,
    /// The claim fails on all of it.
    Fails,
}

type Region = [(Symbol, Interval)];

impl Algebra {
    pub(super) fn by_few_boxes(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let count = self.count_boxes(p, cell, claim, FEW * self.variables(p).len())?;
        // One box is enough only for a monotone formula, which has a proof that is easier to read.
        (count > 1).then(|| reason(count))
    }

    pub(super) fn by_many_boxes(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        self.count_boxes(p, cell, claim, usize::MAX).map(reason)
    }

    fn count_boxes(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
        most: usize,
    ) -> Option<usize> {
        let gradient = self.gradient(p)?;
        self.cover(&self.variables(p), cell, most, |algebra, region| {
            let mut site = Site::new(region.iter().copied());
            let range = algebra.enclose(p, &mut site);
            if claim.holds_from(range.low) {
                Finding::Holds
            } else if range.high < 0.0 {
                Finding::Fails
            } else if algebra
                .least(p, &gradient, region, site)
                .is_some_and(|it| claim.holds_from(it))
            {
                Finding::Holds
            } else {
                Finding::Unsure
            }
        })
    }

    /// A lower bound from the mean value theorem, about a point that a slope of one sign pushes to the lower side.
    fn least(
        &mut self,
        p: &Poly,
        gradient: &Gradient,
        region: &Region,
        mut site: Site,
    ) -> Option<f64> {
        let (mut centre, mut change) = (Vec::new(), Interval::point(0.0));
        for &(x, range) in region {
            let slope =
                gradient.get(&x).map_or(Interval::point(0.0), |it| self.enclose(it, &mut site));
            let point = match slope {
                _ if slope.low >= 0.0 => range.low,
                _ if slope.high <= 0.0 => range.high,
                _ => range.low.midpoint(range.high),
            };
            let point = (site.is_smooth && point.is_finite()).then(|| Interval::point(point))?;
            change = change + slope * (range - point);
            centre.push((x, point));
        }
        let bound = self.enclose(p, &mut Site::new(centre)) + change;
        (!bound.is_empty()).then_some(bound.low)
    }

    /// Cuts the ranges of some variables until a `test` holds on each box that meets the cell, and counts the boxes.
    pub fn cover(
        &mut self,
        variables: &[Symbol],
        cell: &mut Cell,
        most: usize,
        mut test: impl FnMut(&mut Self, &Region) -> Finding,
    ) -> Option<usize> {
        let whole = Vec::from_iter(variables.iter().map(|&x| (x, cell.span(x).enclosure())));
        let is_within = |fact: &&Poly| self.variables(fact).iter().all(|x| variables.contains(x));
        let facts = Vec::from_iter(cell.facts().iter().filter(is_within).cloned());
        let (mut pending, mut count) = (vec![(whole, 0)], 0);
        while let Some((region, depth)) = pending.pop() {
            self.spend(40 + 20 * region.len())?;
            let mut site = Site::new(region.iter().copied());
            if facts.iter().any(|fact| self.enclose(fact, &mut site).high <= 0.0) {
                continue;
            } else if test(self, &region) == Finding::Holds {
                count += 1;
                continue;
            }
            let middle = region.iter().map(|&(x, range)| Some((x, Interval::point(cut(range)?))));
            let middle = middle.collect::<Option<Vec<_>>>()?;
            let mut site = Site::new(middle.iter().copied());
            if facts.iter().all(|fact| self.is_positive_at(fact, &mut site))
                && test(self, &middle) == Finding::Fails
            {
                if facts.len() == cell.facts().len() {
                    cell.add_sample(site);
                }
                return None;
            } else if depth == MAX_CUTS * region.len() || count + pending.len() >= most {
                return None;
            }
            let place = depth % region.len();
            let (Interval { low, high }, point) = (region[place].1, middle[place].1.low);
            for half in [Interval::new(low, point), Interval::new(point, high)] {
                let mut smaller = region.clone();
                smaller[place].1 = half;
                pending.push((smaller, depth + 1));
            }
        }
        Some(count)
    }
}

fn reason(count: usize) -> Reason {
    format!("interval bounds on it and its slopes show that on {}", boxes(count)).into()
}

/// So many boxes, in words.
pub fn boxes(count: usize) -> String {
    if count == 1 { "one box".into() } else { format!("each of {count} boxes") }
}

/// A point inside a range: zero if it can be, and the middle on a logarithmic scale if the range spans many.
fn cut(range: Interval) -> Option<f64> {
    let Interval { low, high } = range;
    let point = match high {
        ..=0.0 if low < 0.0 => return cut(-range).map(|point| -point),
        _ if low < 0.0 => 0.0,
        f64::INFINITY if low < 1.0 => 1.0,
        f64::INFINITY => 2.0 * low * low.sqrt().ceil(),
        _ if low == 0.0 && high > 16.0 => 1.0,
        _ if low > 0.0 && high > 16.0 * low => low.sqrt() * high.sqrt(),
        _ => low.midpoint(high),
    };
    (low < point && point < high && point < 1e100).then_some(point)
}
