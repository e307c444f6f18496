//! Published nonnegative ranks and closed-form thresholds are met, and all evidence holds.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::ops::ControlFlow;

use rand::RngExt;
use rankwise_core::{Csr, Progress, stream};
use rankwise_factor::{ExactFactors, NonnegativeRank, RankBounds, RankWitness, Simplicial};
use rankwise_linalg::{Mat, mat, numerical_rank, product};

fn check_factors(matrix: &Mat<f64>, ExactFactors { w, h, error }: &ExactFactors) {
    assert!([w, h].iter().all(|factor| factor.col_iter().all(|c| c.iter().all(|&x| x >= 0.0))));
    let misfit = (product(w.as_ref(), h.as_ref()) - matrix).norm_l2();
    assert!(*error <= 1e-9 && misfit <= 1e-8 * matrix.norm_l2(), "{misfit}");
}

fn check_witness(x: &Mat<f64>, witness: &RankWitness) {
    fn every_pair<T: Copy>(items: &[T], holds: impl Fn(T, T) -> bool) {
        let n = items.len();
        assert!((0..n).all(|a| (0..n).all(|b| a == b || holds(items[a], items[b]))));
    }
    match witness {
        RankWitness::Submatrix { rows, columns } => {
            let part = Mat::from_fn(rows.len(), columns.len(), |i, j| x[(rows[i], columns[j])]);
            assert_eq!(numerical_rank(part.as_ref()), Ok(witness.bound()));
        }
        RankWitness::FoolingSet(entries) => {
            assert!(entries.iter().all(|&entry| x[entry] > 0.0));
            every_pair(entries, |(i, j), (k, l)| x[(i, l)] == 0.0 || x[(k, j)] == 0.0);
        }
        RankWitness::RowAntichain(rows) => {
            every_pair(rows, |a, b| (0..x.ncols()).any(|j| x[(a, j)] > 0.0 && x[(b, j)] == 0.0));
        }
        RankWitness::ColumnAntichain(columns) => {
            check_witness(&x.transpose().to_owned(), &RankWitness::RowAntichain(columns.clone()));
        }
        _ => {}
    }
}

fn checked_bounds(matrix: &Mat<f64>, settings: NonnegativeRank<'_>) -> RankBounds {
    let bounds = settings.bounds(matrix).unwrap();
    check_factors(matrix, &bounds.factors);
    bounds.witnesses.iter().for_each(|witness| check_witness(matrix, witness));
    bounds
}

fn range(matrix: &Mat<f64>) -> (usize, usize) {
    let bounds = checked_bounds(matrix, NonnegativeRank::new());
    (bounds.lower(), bounds.upper())
}

/// The answer at rank 3, which needs no search, and is the same for the transpose.
fn has_triangle(matrix: &Mat<f64>) -> bool {
    let answers = [matrix.clone(), matrix.transpose().to_owned()].map(|matrix| {
        match NonnegativeRank::new().effort(0).simplicial(&matrix).unwrap() {
            Simplicial::Yes(factors) => {
                check_factors(&matrix, &factors);
                assert_eq!(factors.size(), 3);
                true
            }
            Simplicial::No(_) => false,
            Simplicial::Unknown => panic!("rank 3 was left undecided"),
        }
    });
    assert_eq!(answers[0], answers[1]);
    answers[0]
}

fn squared_distances(n: usize) -> Mat<f64> {
    Mat::from_fn(n, n, |i, j| (i as f64 - j as f64).powi(2))
}

/// The slack of n points on a circle of this radius in a regular m-gon around the unit circle.
fn nested(n: usize, radius: f64, m: usize, twist: f64) -> Mat<f64> {
    Mat::from_fn(n, m, |i, j| {
        let slack =
            1.0 - radius * (TAU * (i as f64 / n as f64 - j as f64 / m as f64) + twist).cos();
        if slack < 1e-14 { 0.0 } else { slack }
    })
}

/// A product of nonnegative factors, with this share of their entries zero.
fn planted(n: usize, size: usize, d: usize, zeros: f64, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 0);
    let mut entry = |_, _| (random.random::<f64>() - zeros).max(0.0);
    product(Mat::from_fn(n, size, &mut entry).as_ref(), Mat::from_fn(size, d, entry).as_ref())
}

#[test]
fn squared_distances_have_rank_3_and_a_growing_nonnegative_rank() {
    // Sperner's theorem gives the least r with C(r, ⌊r/2⌋) ≥ n.
    for (n, sperner) in [(3, 3), (4, 4), (6, 4), (7, 5), (20, 6), (21, 7), (100, 9), (300, 11)] {
        let bounds = checked_bounds(&squared_distances(n), NonnegativeRank::new().effort(0));
        assert_eq!((bounds.rank, bounds.lower()), (3, sperner));
        assert_eq!(has_triangle(&squared_distances(n)), n == 3);
    }
    // Folding the points about their middle halves n at the price of two terms.
    let upper = |n| checked_bounds(&squared_distances(n), NonnegativeRank::new().effort(0)).upper();
    assert_eq!([6, 8, 12, 16, 32, 256].map(upper), [5, 6, 7, 8, 10, 16]);
}

#[test]
fn regular_polygons_have_their_published_extension_complexity() {
    // Vandaele, Gillis and Glineur, "On the linear extension complexity of regular n-gons".
    for (n, published) in
        [(3, 3), (4, 4), (5, 5), (6, 5), (7, 6), (8, 6), (9, 7), (12, 7), (13, 8), (21, 9), (24, 9)]
    {
        let half = PI / n as f64;
        let slack = nested(n, half.cos().recip(), n, half);
        let bounds = checked_bounds(&slack, NonnegativeRank::new().effort(5000));
        let (lower, upper) = (bounds.lower(), bounds.upper());
        assert_eq!(upper, published, "{n} sides");
        assert!(lower <= published && (n > 8 || lower == published), "{n} sides: {lower}");
    }
}

#[test]
fn nested_squares_admit_a_triangle_up_to_their_threshold() {
    let squares = |ratio: f64| nested(4, ratio * SQRT_2, 4, PI / 4.0);
    let threshold = SQRT_2 - 1.0;
    for (ratio, fits) in [(1e-6, true), (threshold, true), (threshold + 1e-8, false), (0.99, false)]
    {
        assert_eq!(has_triangle(&squares(ratio)), fits, "{ratio}");
    }
    let answer = NonnegativeRank::new().simplicial(&squares(0.5)).unwrap();
    let Simplicial::No(RankWitness::NoTriangle { inner, outer }) = answer else { panic!() };
    let radius = |corners: &[[f64; 2]]| corners[0][0].hypot(corners[0][1]);
    assert_eq!((inner.len(), outer.len()), (4, 4));
    assert!((radius(&inner) / radius(&outer) - 0.5).abs() < 1e-9);
}

#[test]
fn circles_admit_a_triangle_up_to_half_the_radius() {
    for (n, m) in [(7, 11), (50, 31), (200, 301)] {
        let too_large = 0.5 / (PI / n as f64).cos() / (PI / m as f64).cos();
        assert!(
            has_triangle(&nested(n, 0.5, m, 0.3)) && !has_triangle(&nested(n, too_large, m, 0.3))
        );
    }
}

#[test]
fn planted_triangles_are_found_however_tight() {
    for seed in 0..300 {
        let (n, d) = (4 + seed as usize % 13, 4 + seed as usize % 17);
        let matrix = planted(n, 3, d, [0.0, 0.2, 0.4][seed as usize % 3], seed);
        assert!(numerical_rank(matrix.as_ref()) != Ok(3) || has_triangle(&matrix), "{seed}");
    }
}

#[test]
fn a_matrix_and_its_transpose_share_their_threshold() {
    for seed in 0..20 {
        let mut random = stream(seed, 0);
        let mut angles = |n: usize| {
            Vec::from_iter((0..n).map(|i| TAU * (i as f64 + random.random::<f64>()) / n as f64))
        };
        let (points, sides) = (angles(5 + seed as usize % 3), angles(5 + seed as usize % 4));
        let (mut fits, mut fails) = (0.1, 1.0);
        for _ in 0..16 {
            let radius = f64::midpoint(fits, fails);
            let slack = |i: usize, j: usize| 1.0 - radius * (points[i] - sides[j]).cos();
            let matrix = Mat::from_fn(points.len(), sides.len(), slack);
            *(if has_triangle(&matrix) { &mut fits } else { &mut fails }) = radius;
        }
        assert!(fits >= 0.5, "the circles alone allow a half");
    }
}

#[test]
fn planted_products_are_factored_at_their_size() {
    for (n, size, d, zeros) in
        [(9, 1, 7, 0.0), (30, 2, 40, 0.0), (12, 4, 10, 0.0), (30, 6, 25, 0.3)]
    {
        let matrix = planted(n, size, d, zeros, 1);
        assert_eq!(range(&matrix), (size, size));
        assert!(matches!(NonnegativeRank::new().simplicial(&matrix), Ok(Simplicial::Yes(_))));
    }
}

#[test]
fn the_search_finds_a_size_above_the_rank() {
    // Every heptagon is the shadow of a polytope with six facets, symmetric or not.
    let angle = |i: usize| [0.0, 0.8, 1.9, 2.6, 3.7, 4.4, 5.5][i % 7];
    let slack =
        |i, j| ((angle(i) - angle(j)) / 2.0f64).sin() * ((angle(i) - angle(j + 1)) / 2.0f64).sin();
    assert_eq!(range(&Mat::from_fn(7, 7, |i, j| slack(i, j).abs())), (6, 6));
}

#[test]
fn above_rank_3_the_answer_is_certified_or_unknown() {
    let square = nested(4, SQRT_2, 4, PI / 4.0);
    let pair = Mat::from_fn(8, 8, |i, j| if i / 4 == j / 4 { square[(i % 4, j % 4)] } else { 0.0 });
    let answer = |matrix: &Mat<f64>| NonnegativeRank::new().effort(500).simplicial(matrix).unwrap();
    assert!(
        matches!(answer(&pair), Simplicial::No(RankWitness::FoolingSet(set)) if set.len() == 8)
    );
    assert!(matches!(answer(&(pair + Mat::full(8, 8, 0.01))), Simplicial::Unknown));
}

#[test]
fn scales_zeros_repeats_and_rounding_change_nothing() {
    let scales = [1e-150, 1.0, 0.0, 1e150, 3.0, 1e-7, 1e20];
    let base = nested(6, 0.45, 7, 0.1);
    let matrix = Mat::from_fn(9, 7, |i, j| base[(i % 6, j)] * scales[i % 7] * scales[j]);
    let factors = NonnegativeRank::new().bounds(&matrix).unwrap().factors;
    let rebuilt = product(factors.w.as_ref(), factors.h.as_ref());
    assert_eq!(factors.size(), 3);
    for (i, j) in (0..9).flat_map(|i| (0..7).map(move |j| (i, j))) {
        assert!((rebuilt[(i, j)] - matrix[(i, j)]).abs() <= 1e-8 * matrix[(i, j)]);
    }
    assert_eq!(range(&Mat::zeros(3, 2)), (0, 0));
    let rounded = Mat::from_fn(6, 7, |i, j| (base[(i, j)] * 1e6).round());
    let bounds = NonnegativeRank::new().tolerance(1e-4).bounds(&rounded).unwrap();
    assert_eq!((bounds.rank, bounds.upper()), (3, 3));
}

#[test]
fn errors() {
    let (settings, cancel) = (NonnegativeRank::new(), |_: Progress| ControlFlow::Break(()));
    let wide = Csr::from_rows(4_000_000_000, [[(7, 1.0)]]).unwrap();
    let errors = [
        settings.bounds(&mat![[1.0, -2.0]]),
        settings.bounds(&mat![[f64::NAN]]),
        settings.bounds(&Mat::zeros(0, 2)),
        settings.bounds(&wide),
        settings.tolerance(0.0).bounds(&mat![[1.0]]),
        settings.observer(&cancel).bounds(&squared_distances(9)),
    ];
    insta::assert_snapshot!(errors.map(|error| error.unwrap_err().to_string()).join("\n"));
}
