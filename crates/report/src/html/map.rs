//! Lays components out as circles that do not overlap. Lengths are in pixels at natural size.

use std::f64::consts::{PI, TAU};

use rankwise_core::summary::Component;
use serde::Serialize;

use super::{bounds, rounded};

/// The least width and height of the map.
const LEAST_SIDES: [f64; 2] = [420.0, 220.0];
/// The share of the map that circles cover before any is moved.
const COVERAGE: f64 = 0.2;
/// The least radius that is easy to hit.
const TARGET_RADIUS: f64 = 11.0;
/// The room for one digit of a circle's number, with its share of the space around it.
const DIGIT_WIDTH: f64 = 8.5;
const GAP: f64 = 1.5;
const MARGIN: f64 = 10.0;
/// The directions tried for a circle whose place is taken.
const DIRECTIONS: usize = 48;

#[derive(Serialize)]
pub struct Map {
    /// Left, top, width and height.
    view: [f64; 4],
    circles: Vec<Circle>,
}

#[derive(Clone, Copy, Serialize)]
struct Circle {
    centre: [f64; 2],
    radius: f64,
    /// The radius kept clear: the circle or its number, whichever is larger.
    reach: f64,
}

impl Map {
    /// Places circles from the largest down, each as near to its position as there is room.
    /// It takes O(k² log k) time for k components.
    pub fn new(items: &[Component]) -> Self {
        let mut circles = ideal_circles(items);
        let mut order: Vec<_> = (0..circles.len()).collect();
        order.sort_by(|&a, &b| circles[b].radius.total_cmp(&circles[a].radius));
        let mut placed = Vec::with_capacity(circles.len());
        for index in order {
            let circle = &mut circles[index];
            circle.centre = nearest_free_place(circle, &placed).map(rounded);
            placed.push(*circle);
        }
        let [(left, width), (top, height)] = [0, 1].map(|axis| {
            let edges = |c: &Circle| [c.centre[axis] - c.reach, c.centre[axis] + c.reach];
            let (low, high) = bounds(circles.iter().flat_map(edges));
            let side = (high - low + 2.0 * MARGIN).max(LEAST_SIDES[axis]);
            ((low + high - side) / 2.0, side)
        });
        Self { view: [left, top, width, height].map(f64::round), circles }
    }
}

/// Circles at their true positions, on one scale for both axes, with area in proportion to size.
fn ideal_circles(items: &[Component]) -> Vec<Circle> {
    let finite = |x: f64| if x.is_finite() { x } else { 0.0 };
    let target_area = items.len() as f64 * PI * TARGET_RADIUS.powi(2);
    let area = target_area.max(COVERAGE * LEAST_SIDES[0].powi(2));
    let size = |item: &Component| finite(item.size).max(0.0);
    let total: f64 = items.iter().map(size).sum();
    let radius = |item: &Component| rounded(finite(area * size(item) / total / PI).sqrt());

    let ranges = [0, 1].map(|axis| bounds(items.iter().map(|item| finite(item.position[axis]))));
    let span = (ranges[0].1 - ranges[0].0).max(ranges[1].1 - ranges[1].0);
    let largest = items.iter().map(radius).fold(0.0, f64::max);
    // The map grows only when the circles would cover more than half of it.
    let side = (LEAST_SIDES[0] - 2.0 * (largest + MARGIN)).max((2.0 * area).sqrt());
    let circle = |(item, number): (&Component, usize)| {
        let label_radius = f64::from(number.ilog10() + 1) * DIGIT_WIDTH / 2.0;
        let [x, y] =
            [0, 1].map(|axis| side * finite((item.position[axis] - ranges[axis].0) / span));
        Circle {
            centre: [x, -y],
            radius: radius(item),
            reach: radius(item).max(label_radius).max(TARGET_RADIUS),
        }
    };
    items.iter().zip(1..).map(circle).collect()
}

fn nearest_free_place(circle: &Circle, placed: &[Circle]) -> [f64; 2] {
    let mut best = (f64::INFINITY, [0.0; 2]);
    for turn in 0..DIRECTIONS {
        // Each circle tries its own fan of directions, or a crowd would line up in spokes.
        let (sin, cos) = (TAU * turn as f64 / DIRECTIONS as f64 + placed.len() as f64).sin_cos();
        let distance = distance_to_clear(circle, [cos, sin], placed);
        if distance == 0.0 {
            return circle.centre;
        }
        if distance < best.0 {
            best = (distance, [cos, sin]);
        }
    }
    [0, 1].map(|axis| circle.centre[axis] + best.0 * best.1[axis])
}

/// How far the circle must slide along a unit vector before it touches none of those placed.
fn distance_to_clear(circle: &Circle, direction: [f64; 2], placed: &[Circle]) -> f64 {
    let blocked_stretch = |other: &Circle| {
        let [dx, dy] = [0, 1].map(|axis| other.centre[axis] - circle.centre[axis]);
        let along = dx * direction[0] + dy * direction[1];
        let across = dx * direction[1] - dy * direction[0];
        let slack = (circle.reach + other.reach + GAP).powi(2) - across.powi(2);
        (slack > 0.0).then(|| (along - slack.sqrt(), along + slack.sqrt()))
    };
    let mut stretches: Vec<_> = placed.iter().filter_map(blocked_stretch).collect();
    stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
    let pass = |at: f64, (start, end): (f64, f64)| if start < at { at.max(end) } else { at };
    stretches.into_iter().fold(0.0, pass)
}
