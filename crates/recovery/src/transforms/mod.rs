//! Dictionaries that are applied by the fast Fourier transform and never stored.

mod bases;
mod spikes;
mod subsampled;

use rankwise_linalg::{Mat, MatRef};
use rayon::prelude::*;

pub use spikes::SpikesAndSines;
pub use subsampled::Subsampled;

/// The image of each column of a block, which `map` gives as `rows` values.
fn map_columns(
    block: MatRef<'_, f64>,
    rows: usize,
    map: impl Fn(Vec<f64>) -> Vec<f64> + Sync,
) -> Mat<f64> {
    let images: Vec<_> =
        block.par_col_iter().map(|column| map(column.iter().copied().collect())).collect();
    Mat::from_fn(rows, images.len(), |row, column| images[column][row])
}
