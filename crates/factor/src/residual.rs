use rankwise_linalg::{Accum, MatRef, multiply_serial};
use rayon::prelude::*;

/// `‖unit · data − left · right‖²`, summed entry by entry, so that it keeps its digits as it nears zero.
pub(crate) fn squared_residual(
    data: MatRef<'_, f64>,
    unit: f64,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
) -> f64 {
    let height = (1usize << 15).div_ceil(data.ncols()).max(16);
    let tiles = data.par_row_chunks(height).zip(left.par_row_chunks(height));
    let squares = tiles.map(|(rows, left)| {
        let mut rest = rows.transpose() * unit;
        multiply_serial(rest.as_mut(), Accum::Add, right.transpose(), left.transpose(), -1.0);
        rest.squared_norm_l2()
    });
    squares.collect::<Vec<_>>().into_iter().sum()
}
