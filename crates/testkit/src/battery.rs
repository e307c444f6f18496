use rand::RngExt;
use rankwise_core::{Csr, CsrView, Part, Parts, Persist, Result, stream};

/// Runs `work` on a pool of this many threads.
pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .expect("a thread pool")
        .install(work)
}

/// Puts an estimator through the cases that every one must survive. `fit` takes data, k and a seed;
/// `transform` applies a model. `takes` lists what the estimator treats differently from most.
///
/// It panics unless unusable input is refused, usable input gives finite numbers, the same seed gives
/// the same model, a reloaded model behaves as the original, and a model with an array spoilt
/// is refused. It returns each case's outcome, for a snapshot.
pub fn battery<Model: Persist>(
    takes: &[Takes],

    fit: impl Fn(CsrView<'_>, usize, u64) -> Result<Model>,
    transform: impl Fn(&Model, CsrView<'_>) -> Result<Vec<f64>>,
) -> String {
    use Expect::{Either, Refusal, Success};
    let spoilt = |value: f64| table(40, 12, |i, j, x| if (i, j) == (2, 3) { value } else { x });
    let usual = table(40, 12, |_, _, x| x);
    let taken = |what, otherwise| if takes.contains(&what) { Success } else { otherwise };
    let bad_k = taken(Takes::NoK, Refusal);
    let cases = [
        ("usual", usual.clone(), 3, Success),
        ("no rows", table(0, 12, |_, _, x| x), 2, Refusal),
        ("no columns", table(40, 0, |_, _, x| x), 2, Refusal),
        ("NaN", spoilt(f64::NAN), 2, taken(Takes::Missing, Refusal)),
        ("infinity", spoilt(f64::INFINITY), 2, Refusal),
        ("negative", spoilt(-1.0), 2, Either),
        ("one row", table(1, 12, |_, _, x| x), 1, Success),
        ("one column", table(40, 1, |_, _, x| x), 1, Success),
        ("constant", table(40, 12, |_, _, _| 2.0), 3, Success),
        ("zeros", table(40, 12, |_, _, _| 0.0), 2, taken(Takes::AnyScale, Either)),
        ("k of 0", usual.clone(), 0, bad_k),
        ("k of every column", usual.clone(), 12, Success),
        ("k too large", usual.clone(), 13, bad_k),
        ("k absurd", usual.clone(), usize::MAX, bad_k),
        ("scale 1e-150", table(40, 12, |_, _, x| x * 1e-150), 2, taken(Takes::AnyScale, Either)),
        ("scale 1e-9", table(40, 12, |_, _, x| x * 1e-9), 2, Success),
        ("scale 1e9", table(40, 12, |_, _, x| x * 1e9), 2, Success),
        ("scale 1e150", table(40, 12, |_, _, x| x * 1e150), 2, taken(Takes::AnyScale, Either)),
    ];
    let outcomes = cases.map(|(name, data, k, expect)| match fit(data.view(), k, 1) {
        Ok(model) => {
            assert!(expect != Refusal, "{name}: accepted");
            let parts = model.to_parts();
            assert_eq!(Ok(&parts), fit(data.view(), k, 1).map(|m| m.to_parts()).as_ref(), "{name}");
            let output = transform(&model, data.view()).expect(name);
            assert!(
                output.iter().chain(numbers(&parts)).all(|x| x.is_finite()),
                "{name}: not finite"
            );
            let reloaded = Model::from_parts(&parts).expect(name);
            assert_eq!(reloaded.to_parts(), parts, "{name}: changed by reloading");
            assert_eq!(transform(&reloaded, data.view()), Ok(output), "{name}: reloaded");
            format!("{name}: fitted")
        }
        Err(error) => {
            assert!(expect != Success, "{name}: {error}");
            format!("{name}: {error}")
        }
    });
    let model = fit(usual.view(), 3, 1).expect("the usual case");
    assert!(transform(&model, table(2, 11, |_, _, x| x).view()).is_err(), "wrong width accepted");
    check_damage::<Model>(&model.to_parts());
    outcomes.join("\n")
}

/// What sets an estimator apart in the [`battery`].
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// NaN is a missing value.
    Missing,
    /// A matrix of zeros, or of entries near 1e-150 or 1e150, is fitted.
    AnyScale,
    /// It finds its own number of components, and is not given k.
    NoK,
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Success,
    Refusal,
    Either,
}

/// A table of small random counts, each passed through `change` with its place.
fn table(rows: usize, columns: usize, change: impl Fn(usize, usize, f64) -> f64) -> Csr {
    let mut random = stream(0, 0);
    let mut cell = |i, j| (j as u32, change(i, j, random.random_range(0..6).into()));
    let rows = (0..rows).map(|i| (0..columns).map(|j| cell(i, j)).collect::<Vec<_>>());
    Csr::from_rows(columns, rows).expect("columns in range")
}

fn numbers(parts: &Parts) -> impl Iterator<Item = &f64> {
    parts.iter().flat_map(|(_, part)| match part {
        Part::Array { values, .. } => values.as_slice(),
        Part::Number(number) => std::slice::from_ref(number),
        Part::Strings(_) | Part::Text(_) => &[],
    })
}

fn check_damage<Model: Persist>(parts: &Parts) {
    for (name, part) in parts.iter() {
        let Part::Array { shape, values } = part else { continue };
        let damaged = [
            Part::Text("text".into()),
            Part::Array { shape: shape.clone(), values: vec![f64::NAN; values.len()] },
            Part::Array { shape: vec![0; shape.len()], values: vec![] },
        ];
        for damage in damaged {
            let mut parts = parts.clone();
            parts.insert(name, damage);
            assert!(Model::from_parts(&parts).is_err(), "a damaged `{name}` was accepted");
        }
    }
}
