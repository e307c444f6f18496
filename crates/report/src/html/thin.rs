//! Chooses which of many points to draw.

/// A line keeps two points in each of this many columns, about one a pixel.
const COLUMNS: f64 = 500.0;
/// The cells along each side of the grid in which a sample's gaps are found.
const CELLS: usize = 32;
const MOST_OUTLIERS_IN_A_CELL: usize = 2;

/// A point's index in its trace, and its place from 0 to 100 on each axis.
#[derive(Clone, Copy)]
pub struct Point {
    pub index: usize,
    pub place: [f64; 2],
}

/// The ends of a line, and its lowest and highest point on each visit to a column, in order.
pub fn envelope(line: &[Point]) -> Vec<Point> {
    let column = |point: &Point| (point.place[0] * COLUMNS / 100.0) as usize;
    let kept = line.chunk_by(|a, b| column(a) == column(b)).flat_map(|visit| extremes(visit, 1));
    in_order(kept.chain(line.first()).chain(line.last()).copied().collect())
}

/// About `size` of the points, each as likely as any other, which shows their density; and the
/// extremes with a few from each cell that this sample misses, which shows their reach.
pub fn sample_and_outliers(points: &[Point], size: usize) -> [Vec<Point>; 2] {
    let count = points.len() as f64;
    // Multiples of the golden ratio spread evenly, and fall in step with no period of the data.
    let is_sampled = |point: &&Point| {
        (point.index as f64 * std::f64::consts::GOLDEN_RATIO).fract() * count < size as f64
    };
    let sample: Vec<Point> = points.iter().filter(is_sampled).copied().collect();

    let cell = |point: &Point| {
        let [x, y] = point.place.map(|at| ((at * CELLS as f64 / 100.0) as usize).min(CELLS - 1));
        x * CELLS + y
    };
    let mut room = [MOST_OUTLIERS_IN_A_CELL; CELLS * CELLS];
    sample.iter().for_each(|point| room[cell(point)] = 0);
    let extremes = [0, 1].into_iter().flat_map(|axis| extremes(points, axis));
    let finds_room = |point: &&Point| {
        let room = &mut room[cell(point)];
        room.checked_sub(1).map(|left| *room = left).is_some()
    };
    let mut outliers: Vec<_> = extremes.filter(|p| !is_sampled(p)).copied().collect();
    outliers.extend(points.iter().filter(finds_room));
    [sample, in_order(outliers)]
}

/// The first and the last along one axis.
fn extremes(points: &[Point], axis: usize) -> impl Iterator<Item = &Point> {
    let by_place = |a: &&Point, b: &&Point| a.place[axis].total_cmp(&b.place[axis]);
    [points.iter().min_by(by_place), points.iter().max_by(by_place)].into_iter().flatten()
}

fn in_order(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_by_key(|point| point.index);
    points.dedup_by_key(|point| point.index);
    points
}
