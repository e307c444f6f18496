//! Factors from mirror symmetry. If pairs of rows all differ along one vector v, each row is the
//! entrywise minimum of its pair plus a multiple of the positive or the negative part of v. Two terms
//! thus halve the rows, and the minima may fold again. This gives regular polygons, and the squared
//! distances of evenly spaced points, about 2 log₂ n terms.

use rand::RngExt;
use rankwise_core::Stream;
use rankwise_linalg::{Mat, MatRef, product};

/// Differences this close, in angle or as a part of their rows, are taken for parallel.
const PARALLEL: f64 = 1e-11;

/// Nonnegative `W` and `H` for `rows`, in which repeats count once. Symmetry is sought with each row
/// multiplied by its scale.
pub(super) fn fold(rows: MatRef<'_, f64>, scales: &[f64], random: &mut Stream) -> [Mat<f64>; 2] {
    let (n, d) = rows.shape();
    // A line is a column here, to be contiguous. Each row is its line, plus multiples of the terms.
    let mut lines = Mat::from_fn(d, n, |j, i| rows[(i, j)] * scales[i]);
    let first_equal = |i| (0..i).find(|&other| lines.col(other) == lines.col(i)).unwrap_or(i);
    let mut line_of = Vec::from_iter((0..n).map(first_equal));
    let mut terms: Vec<[Vec<f64>; 2]> = Vec::new();
    let probes = Mat::from_fn(d, 2, |_, _| random.random_range(-1.0..1.0));
    let in_use = |line_of: &[usize]| Vec::from_iter((0..n).filter(|&i| line_of[i] == i));
    while let Some(Mirror { normal, pairs }) = Mirror::find(&lines, &in_use(&line_of), &probes) {
        let (mut offsets, mut merged) = (vec![0.0; n], Vec::from_iter(0..n));
        for (a, b, offset) in pairs {
            (offsets[a], offsets[b], merged[b]) = (offset, -offset, a);
            (0..d).for_each(|j| lines[(j, a)] = lines[(j, a)].min(lines[(j, b)]));
        }
        for sign in [1.0, -1.0] {
            let weights = line_of.iter().map(|&line| (sign * offsets[line]).max(0.0)).collect();
            terms.push([weights, normal.iter().map(|x| (sign * x).max(0.0)).collect()]);
        }
        line_of.iter_mut().for_each(|line| *line = merged[*line]);
    }
    for line in in_use(&line_of) {
        let weights = line_of.iter().map(|&own| f64::from(own == line)).collect();
        terms.push([weights, lines.col_as_slice(line).to_vec()]);
    }
    [
        Mat::from_fn(n, terms.len(), |i, term| terms[term][0][i] / scales[i]),
        Mat::from_fn(terms.len(), d, |term, j| terms[term][1][j]),
    ]
}

struct Mirror {
    /// Of length 1.
    normal: Vec<f64>,
    /// Disjoint pairs of lines, and the multiple of the normal by which the first exceeds the second.
    pairs: Vec<(usize, usize, f64)>,
}

impl Mirror {
    /// The commonest direction between lines, if it saves more than its two terms.
    fn find(lines: &Mat<f64>, in_use: &[usize], probes: &Mat<f64>) -> Option<Self> {
        // What is parallel stays so in a random plane, where directions can be sorted.
        let plane = product(probes.transpose(), lines.as_ref());
        let mut chords = Vec::new();
        for (place, &b) in in_use.iter().enumerate() {
            let slope = |a| (plane[(1, a)] - plane[(1, b)]) / (plane[(0, a)] - plane[(0, b)]);
            chords.extend(in_use[..place].iter().map(|&a| (slope(a).atan(), a, b)));
        }
        chords.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
        let runs = chords.chunk_by(|x, y| y.0 - x.0 < PARALLEL);
        let most = runs.clone().map(<[_]>::len).max()?;
        // An odd chain pairs as well about its middle as one step to either side, but only the
        // middle, which has the longest chords, leaves a half that folds again.
        let length = |&(_, a, b): &(f64, usize, usize)| (lines.col(a) - lines.col(b)).norm_l2();
        let tied = runs.filter(|run| run.len() == most).take(3);
        let spans = tied.map(|run| (run, run.iter().map(length).sum::<f64>()));
        let commonest = spans.max_by(|x, y| x.1.total_cmp(&y.1))?.0;

        let &(_, a, b) = commonest.iter().max_by(|x, y| length(x).total_cmp(&length(y)))?;
        let mut normal = lines.col(a) - lines.col(b);
        normal /= normal.norm_l2();
        let (mut pairs, mut paired) = (Vec::new(), vec![false; lines.ncols()]);
        for &(_, a, b) in commonest {
            let difference = lines.col(a) - lines.col(b);
            let offset = difference.transpose() * &normal;
            let size = lines.col(a).norm_l2().min(lines.col(b).norm_l2());
            if !paired[a]
                && !paired[b]
                && (difference - &normal * offset).norm_l2() < PARALLEL * size
            {
                pairs.push((a, b, offset));
                (paired[a], paired[b]) = (true, true);
            }
        }
        (pairs.len() > 2).then(|| Self { normal: normal.iter().copied().collect(), pairs })
    }
}
