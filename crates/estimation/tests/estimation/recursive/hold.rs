//! Plain forgetting is the truth where it is well posed, and the planted coefficients where it is not.

use rankwise_estimation::{FixedRls, Float};

use super::{assert_near, noise};

const BEFORE: [f64; 4] = [0.5, 1.0, -2.0, 3.0];
const AFTER: [f64; 4] = [0.5, 2.0, 1.0, 0.0];
const STEADY: [f64; 4] = [1.0, 0.7, -1.3, 0.4];

type Sample = ([f64; 4], f64);

/// An estimator with the default hold and one without, fed alike.
struct Pair<T: Float> {
    both: [FixedRls<T, 4>; 2],
    narrow: fn(f64) -> T,
    memory: usize,
}

/// Runs a test in both precisions, after a stretch of good excitation.
macro_rules! in_both_precisions {
    ($forgetting:expr, |$pair:ident| $test:expr) => {{
        let mut $pair = Pair::new($forgetting, |value| value);
        $test;
        let mut $pair = Pair::new($forgetting, |value| value as f32);
        $test;
    }};
}

impl<T: Float> Pair<T> {
    fn new(forgetting: f64, narrow: fn(f64) -> T) -> Self {
        let rls = FixedRls::new().with_forgetting(narrow(forgetting)).unwrap();
        let both = [rls.clone(), rls.with_hold(narrow(0.0)).unwrap()];
        let mut pair = Self { both, narrow, memory: (1.0 / (1.0 - forgetting)) as usize };
        pair.feed(5 * pair.memory + 50, |random| excited(random, 1.0, BEFORE));
        pair
    }

    fn feed(&mut self, count: usize, sample: impl Fn(&[f64]) -> Sample) {
        for random in noise(count, 4, self.both[0].samples()) {
            let (x, y) = sample(&random);
            for rls in &mut self.both {
                rls.update(&x.map(self.narrow), (self.narrow)(y)).unwrap();
            }
        }
    }

    fn coefficients(&self, which: usize) -> [f64; 4] {
        self.both[which].coefficients().map(Into::into)
    }

    /// Feeds samples until plain forgetting has found the slopes of `AFTER`. The hold may cost 60 more.
    #[track_caller]
    fn assert_tracks(&mut self, sample: impl Fn(&[f64]) -> Sample) {
        while self.coefficients(1)[1..].iter().zip(&AFTER[1..]).any(|(a, b)| (a - b).abs() > 0.03) {
            self.feed(10, &sample);
            assert!(self.both[1].samples() < 2_000_000, "plain forgetting does not track");
        }
        self.feed(60, sample);
        assert_near(&self.coefficients(0)[1..], &AFTER[1..], 0.05);
    }
}

fn response(x: [f64; 4], coefficients: [f64; 4]) -> f64 {
    x.iter().zip(coefficients).map(|(x, coefficient)| x * coefficient).sum()
}

fn excited(random: &[f64], amplitude: f64, coefficients: [f64; 4]) -> Sample {
    let x = [1.0, amplitude * random[1], amplitude * random[2], amplitude * random[3]];
    (x, response(x, coefficients) + 1e-3 * amplitude * random[0])
}

#[test]
fn good_excitation_gives_plain_forgetting() {
    for forgetting in [0.5, 0.98, 0.9999] {
        in_both_precisions!(forgetting, |pair| for _ in 0..200 {
            pair.feed(100, |random| excited(random, 1.0, AFTER));
            assert_near(&pair.coefficients(0), &pair.coefficients(1), 1e-5);
        });
    }
}

#[test]
fn a_steady_input_is_held_through_noise_and_tracked_afterwards() {
    // The level of the input, the noise in measuring it, and the noise in the response.
    let cases =
        [(1.0, 0.0, 0.0), (1.0, 0.0, 0.01), (0.0, 0.0, 0.01), (1.0, 1e-6, 0.0), (0.0, 1e-6, 0.01)];
    let brief = [0.5, 0.98].into_iter().flat_map(|forgetting| cases.map(|case| (forgetting, case)));
    let long = [0.98, 0.9999].map(|forgetting| (forgetting, (1.0, 1e-4, 0.01)));
    for (index, (forgetting, (level, ripple, error))) in long.into_iter().chain(brief).enumerate() {
        in_both_precisions!(forgetting, |pair| {
            let truth = [1.0, level * STEADY[1], level * STEADY[2], level * STEADY[3]];
            pair.both[1] = pair.both[0].clone();
            pair.feed(if index < long.len() { 200_000 } else { 10_000 }, |random| {
                let x = std::array::from_fn(|i| truth[i] + ripple * random[i] * f64::from(i > 0));
                (x, response(truth, BEFORE) + error * random[0])
            });
            assert_near(&pair.coefficients(0), &BEFORE, 0.05);
            assert_eq!(Vec::from_iter(pair.both[0].held()), [1, 2, 3]);
            assert!(pair.both[0].covariance().flatten().all(|entry| entry.abs() < 1e7));
            // Plain forgetting loses e⁻⁶ of its error in six memories.
            pair.feed(6 * pair.memory + 20, |random| excited(random, 1.0, AFTER));
            assert_near(&pair.coefficients(0), &AFTER, 0.05);
            assert_eq!(pair.both[0].held().count(), 0);
        });
    }
}

#[test]
fn a_change_under_a_steady_input_is_followed_where_it_shows() {
    in_both_precisions!(0.98, |pair| {
        for coefficients in [BEFORE, AFTER] {
            let level = response(STEADY, coefficients);
            pair.feed(1000, |random| (STEADY, level + 0.01 * random[0]));
            assert_near(&[response(STEADY, pair.coefficients(0))], &[level], 0.005);
        }
        assert_near(&pair.coefficients(0)[1..], &BEFORE[1..], 0.01);
        pair.assert_tracks(|random| excited(random, 1.0, AFTER));
    });
}

#[test]
fn steps_between_set_points_keep_the_estimate() {
    for forgetting in [0.5, 0.98] {
        in_both_precisions!(forgetting, |pair| for point in noise(60, 4, 1) {
            let (x, y) = excited(&point, 1.0, BEFORE);
            pair.both[1] = pair.both[0].clone();
            pair.feed(30 * pair.memory, |random| (x, y + 1e-4 * random[0]));
            assert_near(&pair.coefficients(0), &BEFORE, 0.05);
            assert!(pair.both[0].covariance().flatten().all(|entry| entry.abs() < 1e12));
        });
    }
}

#[test]
fn no_burst_of_outliers_freezes_it() {
    let glitches: [fn(Sample, f64) -> Sample; 3] = [
        |([one, a, b, c], y), size| ([one, a, size * b, c], y),
        |([one, a, b, c], y), size| ([one, size * a, size * b, size * c], size * a * y),
        |_, size| ([1.0, size, 100.0 * size, -size], size),
    ];
    for (forgetting, length, size) in
        [(0.98, 1, 1e12), (0.98, 10, 1e3), (0.98, 300, 1e12), (0.5, 30, 1e6), (0.999, 100, 1e6)]
    {
        for glitch in glitches {
            in_both_precisions!(forgetting, |pair| {
                pair.feed(length, |random| glitch(excited(random, 1.0, BEFORE), size));
                pair.assert_tracks(|random| excited(random, 1.0, AFTER));
            });
        }
    }
}

#[test]
fn a_large_offset_does_not_hide_a_frozen_slope() {
    let mut pair = Pair::new(0.98, |value| value);
    let sample = |random: &[f64], size: f64| {
        let ([one, a, b, c], y) = excited(random, 1.0, AFTER);
        ([one, a, size * b, c], 1e7 + y)
    };
    pair.feed(100, |random| sample(random, 1e6));
    pair.assert_tracks(|random| sample(random, 1.0));
}

#[test]
fn a_signal_that_shrinks_is_not_held() {
    for (forgetting, amplitude) in [(0.5, 1e-4), (0.98, 1e-2), (0.98, 1e-4), (0.9999, 1e-4)] {
        in_both_precisions!(forgetting, |pair| {
            pair.feed(25 * pair.memory + 200, |random| excited(random, amplitude, BEFORE));
            assert_eq!(pair.both[0].held().count(), 0);
            pair.assert_tracks(|random| excited(random, amplitude, AFTER));
        });
    }
}
