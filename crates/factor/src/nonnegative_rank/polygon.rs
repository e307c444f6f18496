//! At rank 3 the rows, scaled to sum to 1, lie in a plane. A nonnegative factorisation of size 3 is a
//! triangle that holds their hull and lies among the plane's nonnegative points.
//!
//! From a point of the outer boundary, the chord that touches the inner polygon gets as far round as
//! any side could. So a triangle exists if, from some start, three such chords make a full turn.
//!
//! Finitely many starts decide that. Between two breakpoints the chords keep their three outer sides and
//! their three pivots. In a projective frame where those sides make a triangle, each chord's end is a
//! convex, rising function of its start, and so is the end of all three. Its lead over the start is then
//! greatest at a breakpoint.

use std::f64::consts::TAU;

use rankwise_core::Result;
use rankwise_linalg::{Mat, product, svd};

use super::RankWitness;
use super::balanced::Balanced;

type Point = [f64; 2];

const ANTICLOCKWISE: f64 = 1.0;
const CLOCKWISE: f64 = -1.0;

/// The origin is the mean row. A point of the outer boundary is known by its angle.
pub(super) struct NestedPolygons {
    inner: Vec<Point>,
    /// The outer polygon is where `side · point ≤ 1` for each of these, which go anticlockwise.
    sides: Vec<Point>,
    mean: Vec<f64>,
    /// A point's row is the mean plus the point times this, 2 × d.
    axes: Mat<f64>,
}

impl NestedPolygons {
    pub fn new(matrix: &Balanced) -> Result<Self> {
        let (values, (n, d)) = (&matrix.values, matrix.values.shape());
        let mean = Vec::from_iter(values.col_iter().map(|column| column.sum() / n as f64));
        let centred = Mat::from_fn(n, d, |i, j| values[(i, j)] - mean[j]);
        // On these axes the inner polygon is round, however thin it was.
        let plane = svd(centred.as_ref())?.u;
        let axes = product(plane.subcols(0, 2).transpose(), centred.as_ref());
        let inner = hull((0..n).map(|i| [plane[(i, 0)], plane[(i, 1)]]).collect());
        let side = |j: usize| {
            let outward = [-axes[(0, j)] / mean[j], -axes[(1, j)] / mean[j]];
            // The margin keeps the polygons apart where zeros make them touch.
            let reach = inner.iter().map(|&corner| dot(outward, corner)).fold(1.0, f64::max);
            outward.map(|x| x / (reach + 0.25 * matrix.tolerance))
        };
        Ok(Self { sides: hull((0..d).map(side).collect()), inner, mean, axes })
    }

    /// The corners, as rows, of a polygon between the two. It is a triangle if any is.
    pub fn polygon_between(&self) -> Mat<f64> {
        let turns = self.breakpoints().map(|start| (start, self.end(start) - start));
        let (start, _) = turns.fold((0.0, 0.0), |a, b| if b.1 > a.1 { b } else { a });
        let angles = std::iter::successors(Some(start), |&a| Some(self.chord(a, ANTICLOCKWISE)));
        // Each chord after the first passes a corner of the inner polygon.
        let angles = angles.take_while(|&angle| angle < start + TAU).take(self.inner.len() + 2);
        let corners = Vec::from_iter(angles.map(|angle| self.boundary(angle)));
        Mat::from_fn(corners.len(), self.mean.len(), |i, j| {
            (self.mean[j] + dot(corners[i], [self.axes[(0, j)], self.axes[(1, j)]])).max(0.0)
        })
    }

    pub fn into_witness(self) -> RankWitness {
        let outer = self.outer_corners().map(|angle| self.boundary(angle)).collect();
        RankWitness::NoTriangle { outer, inner: self.inner }
    }

    /// The starts at which one of three chords meets an outer corner or lies along an inner side.
    fn breakpoints(&self) -> impl Iterator<Item = f64> {
        let flush = edges(&self.inner).map(|(from, to)| angle(self.exit(from, minus(from, to))));
        let back = |&angle: &f64| Some(self.chord(angle, CLOCKWISE));
        let events = self.outer_corners().chain(flush);
        events.flat_map(move |event| std::iter::successors(Some(event), back).take(4))
    }

    fn end(&self, start: f64) -> f64 {
        (0..3).fold(start, |angle, _| self.chord(angle, ANTICLOCKWISE))
    }

    /// The far end of the chord that touches the inner polygon, less than half a turn on.
    fn chord(&self, start: f64, way: f64) -> f64 {
        let from = self.boundary(start);
        let ahead = self.inner.iter().filter(|&&corner| way * cross(from, corner) > 0.0);
        let outermost = |a, b| if way * cross(a, b) < 0.0 { b } else { a };
        let direction = ahead.map(|&corner| minus(corner, from)).reduce(outermost);
        let to = self.exit(from, direction.unwrap_or(from.map(|x| -x)));
        start + way * cross(from, to).abs().atan2(dot(from, to))
    }

    fn boundary(&self, angle: f64) -> Point {
        self.exit([0.0; 2], [angle.cos(), angle.sin()])
    }

    /// Where a ray leaves the outer polygon.
    fn exit(&self, from: Point, direction: Point) -> Point {
        let facing = self.sides.iter().filter(|&&side| dot(side, direction) > 0.0);
        let steps = facing.map(|&side| (1.0 - dot(side, from)) / dot(side, direction));
        let step = steps.fold(f64::INFINITY, f64::min);
        [from[0] + step * direction[0], from[1] + step * direction[1]]
    }

    fn outer_corners(&self) -> impl Iterator<Item = f64> {
        edges(&self.sides).map(|(a, b)| angle([b[1] - a[1], a[0] - b[0]]))
    }
}

/// The corners of the convex hull, anticlockwise (Andrew's monotone chain).
fn hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let mut corners: Vec<Point> = Vec::new();
    for _ in 0..2 {
        let start = corners.len();
        for &point in &points {
            while let [.., a, b] = corners[start..]
                && cross(minus(b, a), minus(point, b)) <= 0.0
            {
                corners.pop();
            }
            corners.push(point);
        }
        corners.pop();
        points.reverse();
    }
    corners
}

fn edges(corners: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn angle(point: Point) -> f64 {
    point[1].atan2(point[0])
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}
