//! Showing that a domain is not convex, by two of its points between which it has a gap.

use rand::RngExt;
use rankwise_core::{Error, Result};

use super::Domain;
use crate::graph::{Id, Lowered, Op, Unary};
use crate::{Budget, Expr, Interval, Relation};

/// The points that are tried.
const DRAWS: usize = 2000;

/// The most points inside the domain that are paired with each new one.
const KEPT: usize = 12;

/// Points tried first, with every coordinate alike, because they read well.
const PLAIN: [f64; 5] = [1.0, -1.0, 2.0, -2.0, 0.0];

/// The spacings of the grids from which the other points come.
const SPACINGS: [f64; 8] = [1.0, 1.0, 0.5, 0.125, 1.0 / 256.0, 8.0, 256.0, 1_048_576.0];

/// The most variables that a message gives of a point.
const LISTED: usize = 4;

impl Domain<'_> {
    /// Refuses a domain in which a gap is found and confirmed in interval arithmetic.
    pub fn require_no_gap(&self, budget: &mut Budget) -> Result<()> {
        let found = self.doubt.as_ref().and_then(|_| Tester::new(self, budget)?.search());
        let Some(Gap { ends, cause }) = found else { return Ok(()) };
        let [a, b] = ends.map(|end| self.describe(&end));
        Err(Error::Data(format!(
            "the domain is not convex: it holds {a} and {b}, but between them {cause}"
        )))
    }

    fn describe(&self, coordinates: &[f64]) -> String {
        let (point, all) = (self.variables.point(coordinates), self.variables.list());
        let values = all
            .iter()
            .take(LISTED)
            .map(|it| format!("{} = {:?}", it.name, Expr::from(point[&*it.name].clone())));
        let rest = (all.len() > LISTED).then(|| "…".to_owned());
        format!("({})", Vec::from_iter(values.chain(rest)).join(", "))
    }
}

struct Gap {
    ends: [Vec<f64>; 2],
    /// What goes wrong between them, and the way out.
    cause: String,
}

/// What intervals show of a point.
enum Place {
    /// It is in the domain, and these entries of the divisors are positive there.
    Inside(Vec<bool>),
    /// It fails this test.
    Outside(usize),
    Unsure,
}

/// The conditions of a domain, ready to be evaluated.
struct Tester<'a> {
    domain: &'a Domain<'a>,
    lowered: Lowered<'a>,
    nodes: Vec<Id>,
    /// Each entry of each constraint and then of each divisor, with the place of that among them.
    tests: Vec<(Id, usize)>,
    /// Whether a divisor cannot change its sign without being zero or undefined.
    is_continuous: bool,
    values: Vec<Interval>,
    budget: &'a mut Budget,
}

impl<'a> Tester<'a> {
    fn new(domain: &'a Domain<'a>, budget: &'a mut Budget) -> Option<Self> {
        let (mut lowered, mut tests) = (Lowered::new(domain.variables), Vec::new());
        let slacks = domain.constraints.iter().map(|it| it.allowed().map(|_| it.slack()));
        for (place, subject) in slacks.chain(domain.divisors.iter().map(Some)).enumerate() {
            budget.spend(subject?.shape().size()).then_some(())?;
            tests.extend(lowered.add(subject?).ok()?.ids.into_iter().map(|id| (id, place)));
        }
        let nodes = lowered.graph.needed(&Vec::from_iter(tests.iter().map(|test| test.0)));
        let jumps =
            |&id: &Id| matches!(lowered.graph.op(id), Op::Opaque(..) | Op::Unary(Unary::Sign, _));
        let is_continuous = !nodes.iter().any(jumps);
        Some(Self { domain, lowered, nodes, tests, is_continuous, values: Vec::new(), budget })
    }

    fn search(&mut self) -> Option<Gap> {
        let mut random = rankwise_core::stream(0, 0);
        let mut inside = Vec::<(Vec<f64>, Vec<bool>)>::new();
        for draw in 0..DRAWS {
            let spacing = SPACINGS[draw / 2 % SPACINGS.len()];
            // Every other grid avoids zero, which is so often a pole.
            let offset = (draw % 2) as f64 / 2.0;
            let mut step = || spacing * (f64::from(random.random_range(-5..=5)) + offset);
            let point = self.domain.region.iter().map(|&interval| {
                folded(PLAIN.get(draw).copied().unwrap_or_else(&mut step), interval)
            });
            let point = Vec::from_iter(point);
            let place = self.place(point.iter().copied().map(Interval::point))?;
            for (other, other_signs) in &inside {
                let gap = match &place {
                    Place::Inside(signs) => self
                        .pole([other, &point], [other_signs, signs])
                        .or_else(|| self.hole([other, &point])),
                    Place::Outside(_) => self.beyond(other, &point),
                    Place::Unsure => None,
                };
                if gap.is_some() {
                    return gap;
                }
            }
            if let Place::Inside(signs) = place {
                inside.truncate(KEPT - 1);
                inside.insert(random.random_range(0..=inside.len()), (point, signs));
            }
        }
        None
    }

    /// The gap between two points of the domain at which a divisor has opposite signs.
    fn pole(&self, ends: [&[f64]; 2], signs: [&[bool]; 2]) -> Option<Gap> {
        let entry = signs[0]
            .iter()
            .zip(signs[1])
            .position(|(a, b)| a != b)
            .filter(|_| self.is_continuous)?;
        let test = self.tests[self.tests.len() - signs[0].len() + entry].1;
        let divisor = &self.domain.divisors[test - self.domain.constraints.len()];
        let cause = format!("{divisor:?} is zero; add a condition such as {divisor:?} > 0");
        Some(Gap { ends: ends.map(<[f64]>::to_vec), cause })
    }

    /// The gap at the midpoint of two points of the domain.
    fn hole(&mut self, ends: [&[f64]; 2]) -> Option<Gap> {
        let middle = |(&a, &b): (&f64, &f64)| {
            (Interval::point(a) + Interval::point(b)) * Interval::point(0.5)
        };
        let Place::Outside(test) = self.place(ends[0].iter().zip(ends[1]).map(middle))? else {
            return None;
        };
        let Domain { constraints, divisors, .. } = self.domain;
        let fault = match constraints.get(test) {
            Some(constraint) => format!("{} fails", constraint.brief()),
            None => format!("{:?} is zero", divisors[test - constraints.len()]),
        };
        let cause = format!("{fault}; add a condition that keeps one convex part");
        Some(Gap { ends: ends.map(<[f64]>::to_vec), cause })
    }

    /// The gap between a point of the domain and its mirror image in a point outside.
    fn beyond(&mut self, inside: &[f64], outside: &[f64]) -> Option<Gap> {
        let image = Vec::from_iter(inside.iter().zip(outside).map(|(a, middle)| 2.0 * middle - a));
        let place = self.place(image.iter().copied().map(Interval::point))?;
        matches!(place, Place::Inside(_)).then(|| self.hole([inside, &image]))?
    }

    /// Where a point lies, if there is the budget to tell.
    fn place(&mut self, point: impl Iterator<Item = Interval>) -> Option<Place> {
        let point = Vec::from_iter(point);
        self.budget.spend(2 * (self.lowered.graph.work() + point.len())).then_some(())?;
        let is_real = point.iter().all(|x| x.low.is_finite() && x.high.is_finite());
        let mut is_sure =
            is_real && self.lowered.graph.enclose(&self.nodes, &point, &mut self.values);
        let mut signs = Vec::new();
        for &(id, test) in self.tests.iter().filter(|_| is_real) {
            let Interval { low, high } = self.values[id.index()];
            let (holds, fails) = match self.domain.constraints.get(test).map(|it| it.relation()) {
                Some(Relation::Above) => (low > 0.0, high <= 0.0),
                Some(Relation::Equal) => (low == 0.0 && high == 0.0, low > 0.0 || high < 0.0),
                Some(_) => (low >= 0.0, high < 0.0),
                None => {
                    signs.push(low > 0.0);
                    (low > 0.0 || high < 0.0, low >= 0.0 && high <= 0.0)
                }
            };
            if fails {
                return Some(Place::Outside(test));
            }
            is_sure &= holds;
        }
        Some(if is_sure { Place::Inside(signs) } else { Place::Unsure })
    }
}

/// A number, or one that it picks within an interval that does not hold it.
fn folded(number: f64, interval: Interval) -> f64 {
    let Interval { low, high } = interval;
    match (low.is_finite(), high.is_finite()) {
        _ if interval.contains(number) => number,
        (true, true) => low + (high - low) * (0.5 + 0.5 * number / (1.0 + number.abs())),
        (true, false) => low.ceil() + number.abs(),
        _ => high.floor() - number.abs(),
    }
}
