//! Work cut into runs of lines by size alone, so that results do not depend on the number of
//! threads.

use std::ops::Range;

use rankwise_core::CsrView;
use rankwise_linalg::MatMut;
use rayon::prelude::*;

/// Multiplications that are worth a task of their own.
pub(super) const TASK_WORK: usize = 1 << 19;

pub(super) fn even_bands(lines: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..lines).step_by(length).map(move |start| start..lines.min(start + length))
}

/// Gives `work` each band with its rows of `out`, in parallel if there are several. The bands must
/// follow one another from the first row.
pub(super) fn for_bands<T: Send + Sync, R: Send>(
    mut out: MatMut<'_, T>,
    bands: &[Range<usize>],
    work: impl Fn(Range<usize>, MatMut<'_, T>) -> R + Sync,
) -> Vec<R> {
    if let [band] = bands {
        return vec![work(band.clone(), out)];
    }
    let mut tasks = Vec::with_capacity(bands.len());
    for band in bands {
        let (rows, rest) = out.split_at_row_mut(band.len());
        tasks.push((band.clone(), rows));
        out = rest;
    }
    tasks.into_par_iter().map(|(band, rows)| work(band, rows)).collect()
}

/// Runs of rows with about this many entries each.
pub(super) fn sparse_row_bands(data: CsrView<'_>, entries: usize) -> Vec<Range<usize>> {
    bands(data.rows().map(|(columns, _)| columns.len()), entries)
}

/// Runs of columns with at least about this many entries each, and enough to repay a search of
/// every row.
pub(super) fn sparse_column_bands(data: CsrView<'_>, entries: usize) -> Vec<Range<usize>> {
    let mut lengths = vec![0; data.ncols()];
    data.rows().flat_map(|(columns, _)| columns).for_each(|&column| lengths[column as usize] += 1);
    bands(lengths.into_iter(), entries.max(8 * data.nrows()))
}

fn bands(lengths: impl ExactSizeIterator<Item = usize>, entries: usize) -> Vec<Range<usize>> {
    let (lines, mut bands, mut start, mut held) = (lengths.len(), Vec::new(), 0, 0);
    for (line, length) in lengths.enumerate() {
        held += length + 1;
        if held >= entries || line + 1 == lines {
            bands.push(start..line + 1);
            (start, held) = (line + 1, 0);
        }
    }
    bands
}
