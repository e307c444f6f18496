//! Points of the domain: plain ones first, and then at every scale and near the function's own constants.

use rand::RngExt;
use rankwise_core::{Stream, stream};

use super::{Search, Terrain, along, difference};
use crate::domain::Domain;
use crate::graph::Op;
use crate::{Interval, Variables};

/// The most constants that are taken as landmarks.
const LANDMARKS: usize = 256;

/// The most points of the domain that are remembered.
const POOL: usize = 32;

/// Draws numbers and coordinates, the same on every run.
pub(super) struct Dice {
    stream: Stream,
    landmarks: Vec<f64>,
}

impl Dice {
    pub fn new(terrain: &Terrain) -> Self {
        let mut landmarks = vec![1.0];
        for &id in &terrain.nodes {
            match terrain.graph.op(id) {
                _ if landmarks.len() >= LANDMARKS => break,
                Op::Constant(value) => landmarks.push(value.abs()),
                Op::Linear(terms) => landmarks.extend(terms.iter().map(|term| term.0.abs())),
                _ => {}
            }
        }
        landmarks.retain(|&x| x > 0.0);
        landmarks.sort_by(f64::total_cmp);
        landmarks.dedup();
        Self { stream: stream(0, 0), landmarks }
    }

    /// One of the first `count` whole numbers.
    pub fn below(&mut self, count: usize) -> usize {
        self.stream.random_range(0..count)
    }

    /// A number from −1 to 1.
    pub fn signed(&mut self) -> f64 {
        2.0 * self.stream.random::<f64>() - 1.0
    }

    /// A number below 1 that is as likely to be in any of so many decades.
    pub fn small(&mut self, decades: f64) -> f64 {
        libm::exp10(-decades * self.signed().abs())
    }

    /// At most so many of the first `count` whole numbers, in any order.
    pub fn some(&mut self, most: usize, count: usize) -> Vec<usize> {
        let mut all = Vec::from_iter(0..count);
        (0..most.min(count)).for_each(|at| all.swap(at, at + self.below(count - at)));
        all.truncate(most);
        all
    }

    /// A size near one, far from it, or where two terms with the function's constants balance.
    fn size(&mut self) -> f64 {
        let [a, b] =
            [(); 2].map(|()| self.below(self.landmarks.len())).map(|at| self.landmarks[at]);
        match self.below(8) {
            0 => a,
            1 => a / b,
            2 => libm::pow(a / b, 1.0 / (1 + self.below(4)) as f64) * libm::exp2(self.signed()),
            kind => libm::exp10([1.0, 1.0, 2.0, 4.0, 12.0][kind - 3] * self.signed()),
        }
    }

    /// Coordinates in a region: small whole numbers if they are to be `plain`.
    fn coordinates(&mut self, region: &[Interval], is_plain: bool) -> Vec<f64> {
        let (style, common) = (self.below(4), self.size());
        let coordinate = |&range: &Interval| {
            let x = match style {
                _ if is_plain => self.below(9) as f64 - 4.0,
                0 => common * self.signed(),
                1 => common * (1.0 + self.small(2.0) * self.signed()),
                _ => self.size().copysign(self.signed()),
            };
            let width = range.high - range.low;
            let inset = match x.abs() {
                _ if range.contains(x) => return x,
                size if size < width => size,
                _ if is_plain || self.below(2) == 0 => width * self.below(65) as f64 / 64.0,
                _ => width * self.small(9.0),
            };
            let is_from_low = range.high.is_infinite() || range.low.is_finite() && x < range.low;
            if is_from_low { range.low + inset } else { range.high - inset }
        };
        region.iter().map(coordinate).collect()
    }

    /// Shrinks what is off the diagonal of each matrix whose diagonal is signed, since it is likely to be definite.
    fn favour_diagonals(&mut self, variables: &Variables, region: &[Interval], all: &mut [f64]) {
        for variable in variables.list() {
            let n = variable.expr.shape().columns;
            if n == 1 || region[variable.first] == Interval::ALL && self.below(2) == 0 {
                continue;
            }
            let reach = 1.0 / (1 + self.below(n)) as f64;
            for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
                let [a, b] = [i, j].map(|k| all[variable.coordinate(k * n + k)]);
                all[variable.coordinate(i * n + j)] = reach * self.signed() * (a * b).abs().sqrt();
            }
        }
    }
}

impl Search<'_> {
    /// A point of the domain, unless this attempt fails.
    pub(super) fn draw(&mut self, is_plain: bool) -> Option<Vec<f64>> {
        let Domain { variables, region, .. } = self.domain;
        self.terrain.budget.spend(2 * region.len()).then_some(())?;
        let mut all = self.dice.coordinates(region, is_plain);
        self.dice.favour_diagonals(variables, region, &mut all);
        let mut point = Vec::from_iter(self.terrain.slice.free.iter().map(|&at| all[at]));
        if self.terrain.value(&point).is_nan() {
            point = match self.known() {
                Some(inside) if is_plain || self.dice.below(2) == 0 => {
                    self.retreat(&point, &inside)
                }
                _ => self.repair(point),
            }?;
        }
        match self.pool.len() {
            ..POOL => self.pool.push(point.clone()),
            // The first half stays, as its points are of moderate size.
            _ => self.pool[POOL / 2 + self.dice.below(POOL / 2)].clone_from(&point),
        }
        Some(point)
    }

    /// A point that was drawn before.
    pub(super) fn known(&mut self) -> Option<Vec<f64>> {
        (!self.pool.is_empty()).then(|| self.pool[self.dice.below(self.pool.len())].clone())
    }

    /// A point of the domain on the way from one outside it to one inside.
    fn retreat(&mut self, outside: &[f64], inside: &[f64]) -> Option<Vec<f64>> {
        let way = difference(outside, inside);
        let mut nearer = (1..24).map(|step| along(inside, &way, libm::scalbn(1.0, -step)));
        nearer.find(|point| !self.terrain.value(point).is_nan())
    }

    /// An axis, the way to a known point, or any direction.
    pub(super) fn direction(&mut self, from: &[f64]) -> Vec<f64> {
        let (axis, style) = (self.dice.below(from.len()), self.dice.below(4));
        match self.known().filter(|known| style == 0 && known != from) {
            Some(known) => difference(&known, from),
            None if style == 1 => (0..from.len()).map(|at| f64::from(at == axis)).collect(),
            None if style == 2 => self.nudge(from),
            None => from.iter().map(|_| self.dice.signed()).collect(),
        }
    }

    /// A random step in which each coordinate moves by about its own size.
    pub(super) fn nudge(&mut self, from: &[f64]) -> Vec<f64> {
        from.iter().map(|&x| self.dice.signed() * if x == 0.0 { 1.0 } else { x.abs() }).collect()
    }
}
