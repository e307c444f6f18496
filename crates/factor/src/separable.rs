use rankwise_core::{Error, Fit, Result, StopRule};
use rankwise_linalg::{Mat, MatRef, approximate_nonnegative_least_squares, gram, product};

/// A row whose distance from the anchors' span is below this part of its length lies in that span.
const INDEPENDENCE: f64 = 1e-5;

/// Picks up to `count` anchor rows: first those `given`, then each time the row furthest from the
/// span of the anchors so far (the successive projection algorithm).
///
/// If the rows are convex combinations of `count` independent rows among them, those are returned.
/// Fewer come back when the rows span fewer dimensions. It costs O(rows × columns × count).
pub fn successive_projection(
    rows: MatRef<'_, f64>,
    count: usize,
    given: &[usize],
) -> Result<Vec<usize>> {
    let (n, d) = rows.shape();
    if let Some(&anchor) = given.iter().find(|&&anchor| anchor >= n) {
        return Err(Error::parameter("a given anchor", anchor, format!("below the {n} rows")));
    }
    if given.len() > count {
        let limit = format!("at most the {count} asked for");
        return Err(Error::parameter("the number of given anchors", given.len(), limit));
    }
    if !rows.is_all_finite() {
        return Err(Error::Data("the rows hold a value that is not finite".into()));
    }
    let rows = rows * rows.norm_max().max(f64::MIN_POSITIVE).recip();
    let mut distances = vec![0.0; n];
    for column in 0..d {
        distances.iter_mut().zip(rows.col_as_slice(column)).for_each(|(sum, x)| *sum += x * x);
    }
    let floors: Vec<f64> = distances.iter().map(|square| square * INDEPENDENCE.powi(2)).collect();

    let mut basis = Mat::zeros(d, count.min(d));
    let (mut anchors, mut rank) = (Vec::new(), 0);
    while anchors.len() < count {
        let independent = |&row: &usize| rank < d && distances[row] > floors[row];
        let furthest = || {
            (0..n).rev().filter(independent).max_by(|&a, &b| distances[a].total_cmp(&distances[b]))
        };
        let Some(anchor) = given.get(anchors.len()).copied().or_else(furthest) else { break };
        anchors.push(anchor);
        if independent(&anchor) {
            let direction =
                unit_residual(rows.subrows(anchor, 1).transpose(), basis.subcols(0, rank));
            let along = product(rows.as_ref(), direction.as_ref());
            distances.iter_mut().zip(along.col_as_slice(0)).for_each(|(sum, x)| *sum -= x * x);
            distances[anchor] = 0.0;
            basis.subcols_mut(rank, 1).copy_from(&direction);
            rank += 1;
        }
    }
    Ok(anchors)
}

fn unit_residual(vector: MatRef<'_, f64>, basis: MatRef<'_, f64>) -> Mat<f64> {
    let mut residual = vector.to_owned();
    // The second round removes what rounding left of the first.
    for _ in 0..2 {
        residual -= product(basis, product(basis.transpose(), residual.as_ref()).as_ref());
    }
    &residual * residual.norm_l2().recip()
}

/// The nonnegative weights that best rebuild each of `rows` from the rows of `anchors`, in the least
/// squares sense. `stop` is that of [`approximate_nonnegative_least_squares`].
pub fn mixture_weights(
    rows: MatRef<'_, f64>,
    anchors: MatRef<'_, f64>,
    stop: StopRule,
) -> Result<Fit<Mat<f64>>> {
    if rows.ncols() != anchors.ncols() {
        let (ours, theirs) = (rows.ncols(), anchors.ncols());
        return Err(Error::Data(format!("the rows have {ours} columns, the anchors {theirs}")));
    }
    let scale = anchors.norm_max().max(f64::MIN_POSITIVE).recip();
    let anchors = anchors.transpose() * scale;
    let mut weights = product(rows, (&anchors * scale).as_ref());
    let report = approximate_nonnegative_least_squares(
        gram(anchors.as_ref()).as_ref(),
        weights.as_mut(),
        stop,
    )?;
    Ok(Fit { model: weights, report })
}
