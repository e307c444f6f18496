//! Weighted sums of the entries in their order of size.

use std::sync::Arc;

use super::cones::above_all;
use super::entrywise::zero_within;
use super::extremes::Mirrored;
use super::reduction::{Reduction, everywhere, hull, rule_of, vector};
use super::registry::{Build, Table, count_entries, folded, numbers};
use super::sum;
use super::term::Term;
use crate::Curvature::{Affine, Convex};
use crate::atom::sloping;
use crate::graph::Primitive;
use crate::{Argument, Epigraph, Expr, Interval, Rule, Shape};

pub(super) const NAMED: &Table = &[
    ("sum_largest", Build::Any(|x| SUM_LARGEST.of(with_last_folded(x)))),
    ("sum_smallest", Build::Any(smallest)),
    ("dotsort", Build::Any(|x| DOTSORT.of(with_last_folded(x)))),
];

/// The sum of the `k` largest entries. A fraction in `k` takes that part of the next one.
pub fn sum_largest(x: impl Into<Expr>, k: impl Into<Expr>) -> Expr {
    SUM_LARGEST.of(vec![x.into(), folded(k.into())])
}

/// The sum of the `k` smallest entries. A fraction in `k` takes that part of the next one.
pub fn sum_smallest(x: impl Into<Expr>, k: impl Into<Expr>) -> Expr {
    smallest(vec![x.into(), k.into()])
}

/// The inner product of the sorted entries with the sorted `weights`, which are padded with zeros.
pub fn dotsort(x: impl Into<Expr>, weights: impl Into<Expr>) -> Expr {
    DOTSORT.of(vec![x.into(), folded(weights.into())])
}

/// The sum of all entries is affine, which would leave it unclear whether its conjugate is that of its negative.
fn smallest(arguments: Vec<Expr>) -> Expr {
    let expr = Expr::apply(Arc::new(SUM_SMALLEST), with_last_folded(arguments));
    match expr.operands() {
        [x @ .., k] if count_entries(x).is_ok_and(|n| numbers(k)[0] >= n as f64) => {
            x.iter().map(sum).sum()
        }
        _ => expr,
    }
}

fn with_last_folded(mut arguments: Vec<Expr>) -> Vec<Expr> {
    let last = arguments.pop().map(folded);
    arguments.extend(last);
    arguments
}

static SUM_LARGEST: Reduction = Reduction {
    name: "sum_largest",
    parameter: Some(|k, _| match numbers(k) {
        [k] if *k > 0.0 => Ok(()),
        _ => Err(format!("needs a positive number as its last argument, not {k:?}")),
    }),
    formula: |x, k| Term::opaque(Sorted::largest(k[0].value(), x.len()), x),
    rule: |x, k| Sorted::largest(numbers(k[0].expr)[0], count(x)).rule(x),
    domain: everywhere,
    prox: |v, t, k| Some(sorted_prox(v, t, &Sorted::largest(k[0], v.len()).weights)),
    conjugate: |y, k| {
        let (zero, mut domain) = zero_within(y, 0.0, 1.0);
        domain.push(sum(y).equals(numbers(&k[0])[0].min(y.shape().size() as f64)));
        Some((zero, domain))
    },
    epigraph: |problem, x, k| {
        Some(Sorted::largest(numbers(k[0].expr)[0], count(x)).bound(problem, x))
    },
};

const SUM_SMALLEST: Mirrored<&Reduction> =
    Mirrored { name: "sum_smallest", atom: &SUM_LARGEST, parameters: 1 };

static DOTSORT: Reduction = Reduction {
    name: "dotsort",
    parameter: Some(|weights, count| match (1..=count).contains(&numbers(weights).len()) {
        true => Ok(()),
        false => Err(format!("needs at most {count} constant weights, not {weights:?}")),
    }),
    formula: |x, w| {
        Term::opaque(Sorted::new(&Vec::from_iter(w.iter().map(|w| w.value())), x.len()), x)
    },
    rule: |x, w| Sorted::new(numbers(w[0].expr), count(x)).rule(x),
    domain: everywhere,
    prox: |v, t, w| Some(sorted_prox(v, t, &Sorted::new(w, v.len()).weights)),
    conjugate: |y, w| {
        let (weights, mut total) = (Sorted::new(numbers(&w[0]), y.shape().size()).weights, 0.0);
        let majorized = weights.iter().zip(1..).map(|(weight, k)| {
            total += weight;
            if k < weights.len() {
                sum_largest(y, k as f64).at_most(total)
            } else {
                sum(y).equals(total)
            }
        });
        Some((0.0.into(), majorized.collect()))
    },
    epigraph: |problem, x, w| Some(Sorted::new(numbers(w[0].expr), count(x)).bound(problem, x)),
};

fn count(x: &[Argument<'_>]) -> usize {
    x.iter().map(|it| it.expr.shape().size()).sum()
}

/// The places of the entries, from the largest to the smallest.
fn ranking(x: &[f64]) -> Vec<usize> {
    let mut places = Vec::from_iter(0..x.len());
    places.sort_by(|&a, &b| x[b].total_cmp(&x[a]));
    places
}

/// The proximal point for falling `weights`, padded with zeros: the falling sequence nearest to the sorted point less
/// the step times the weights, found by pooling adjacent violators.
pub(super) fn sorted_prox(point: &[f64], step: f64, weights: &[f64]) -> Vec<f64> {
    let (places, mut pools) = (ranking(point), Vec::<(f64, usize)>::new());
    for (rank, &place) in places.iter().enumerate() {
        let (mut total, mut size) = (point[place] - step * weights.get(rank).unwrap_or(&0.0), 1);
        while let Some(last) = pools.pop_if(|last| last.0 / (last.1 as f64) < total / size as f64) {
            (total, size) = (total + last.0, size + last.1);
        }
        pools.push((total, size));
    }
    let levels =
        pools.iter().flat_map(|&(total, size)| std::iter::repeat_n(total / size as f64, size));
    let mut nearest = vec![0.0; point.len()];
    places.iter().zip(levels).for_each(|(&place, level)| nearest[place] = level);
    nearest
}

/// One weight for each entry, falling.
struct Sorted {
    weights: Vec<f64>,
    /// Holds what each stands for.
    enclosures: Vec<Interval>,
}

impl Sorted {
    fn new(given: &[f64], count: usize) -> Self {
        let mut weights = given.to_vec();
        weights.resize(count, 0.0);
        weights.sort_by(|a, b| b.total_cmp(a));
        Self { enclosures: weights.iter().copied().map(Interval::around).collect(), weights }
    }

    fn largest(k: f64, count: usize) -> Self {
        let (part, whole) =
            (|k: f64, rank: usize| (k - rank as f64).clamp(0.0, 1.0), Interval::around(k));
        let enclosure = |rank| Interval::new(part(whole.low, rank), part(whole.high, rank));
        Self {
            weights: (0..count).map(|rank| part(k, rank)).collect(),
            enclosures: (0..count).map(enclosure).collect(),
        }
    }

    fn rule(&self, x: &[Argument<'_>]) -> Rule {
        let signs = Interval::new(self.weights[self.weights.len() - 1], self.weights[0]);
        let curvature = if signs.low == signs.high { Affine } else { Convex };
        let range = self.weigh(std::iter::repeat(hull(x)));
        rule_of(curvature, x, |_| sloping(signs), range)
    }

    fn weigh(&self, ranked: impl Iterator<Item = Interval>) -> Interval {
        self.enclosures.iter().zip(ranked).fold(Interval::point(0.0), |sum, (&w, x)| sum + w * x)
    }

    /// Each drop in the weights adds a sum of the k largest, which is the least k·s + Σ max(x − s, 0).
    fn bound(&self, problem: &mut dyn Epigraph, x: &[Argument<'_>]) -> Expr {
        let (x, weights) = (vector(x), &self.weights);
        let drops = (1..weights.len()).filter(|&k| weights[k - 1] > weights[k]).map(|k| {
            let level = problem.variable(Shape::SCALAR);
            let excess = above_all(problem, x.shape(), &[&x - &level, 0.0.into()]);
            (weights[k - 1] - weights[k]) * (k as f64 * level + sum(excess))
        });
        drops.chain([weights[weights.len() - 1] * sum(&x)]).sum()
    }
}

impl Primitive for Sorted {
    fn value(&self, x: &[f64]) -> f64 {
        let terms = ranking(x).into_iter().zip(&self.weights).filter(|(_, weight)| **weight != 0.0);
        terms.map(|(place, weight)| weight * x[place]).sum()
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let mut gradient = vec![0.0; x.len()];
        ranking(x).into_iter().zip(&self.weights).for_each(|(place, &w)| gradient[place] = w);
        gradient
    }

    fn hessian_times(&self, x: &[f64], _: &[f64]) -> Option<Vec<f64>> {
        let (places, weights) = (ranking(x), &self.weights);
        let is_kink = |k: usize| x[places[k - 1]] == x[places[k]] && weights[k - 1] != weights[k];
        (!(1..x.len()).any(is_kink)).then(|| vec![0.0; x.len()])
    }

    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        let sorted = |end: fn(&Interval) -> f64| {
            let ends = Vec::from_iter(x.iter().map(end));
            ranking(&ends).into_iter().map(move |place| ends[place])
        };
        let ranked = sorted(|it| it.low).zip(sorted(|it| it.high));
        Some(self.weigh(ranked.map(|(low, high)| Interval::new(low, high))))
    }
}
