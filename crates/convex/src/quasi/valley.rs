//! The lowest point of a function of one number that falls and then rises.

use crate::Interval;

/// It is looked for at distances from zero and from the ends of up to so many doublings and halvings.
const OCTAVES: i32 = 40;

/// The halvings from each side that then narrow it down.
const NARROWINGS: usize = 64;

/// About the most values that one search takes.
pub(super) const EVALUATIONS: usize = 12 * OCTAVES as usize + 2 * NARROWINGS;

/// About where a function is least in a range. NaN counts as +∞.
pub(crate) fn lowest(range: Interval, mut function: impl FnMut(f64) -> f64) -> Option<f64> {
    let offsets = (-OCTAVES..=OCTAVES).flat_map(|k| [1.0, -1.0].map(|unit| libm::scalbn(unit, k)));
    let origins = |offset: f64| [0.0, range.low, range.high].map(|origin| origin + offset);
    let mut grid = Vec::from_iter(offsets.chain([0.0]).flat_map(origins));
    grid.retain(|&x| x.is_finite() && range.contains(x));
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    let mut height = |x: f64| function(x).min(f64::INFINITY);
    let heights = Vec::from_iter(grid.iter().map(|&x| (height(x), x.abs())));
    let place = (0..grid.len()).reduce(|a, b| if heights[b] < heights[a] { b } else { a })?;
    let (mut best, mut least) = (grid[place], heights[place].0);
    let mut ends = [place.saturating_sub(1), (place + 1).min(grid.len() - 1)].map(|at| grid[at]);
    for step in 0..2 * NARROWINGS {
        let (side, next) = (step % 2, ends[step % 2].midpoint(best));
        match height(next) {
            lower if lower < least => (ends[1 - side], best, least) = (best, next, lower),
            _ => ends[side] = next,
        }
    }
    Some(best)
}
