//! The least and greatest entry of each column, at the speed of memory in either layout.

use std::ops::Range;

use rankwise_linalg::MatRef;
use rankwise_linalg::simd::{Isa, Kernel, Lanes};

use super::data::Observations;

/// The number of `f64` in the widest vector.
const LANES: usize = 8;

/// A block of this many rows stays in the first-level cache while its columns take their turns.
const HEIGHT: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub least: f64,
    pub most: f64,
    /// The sum of zero times each entry.
    probe: f64,
}

impl Bounds {
    const EMPTY: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, probe: 0.0 };

    pub fn are_finite(&self) -> bool {
        self.probe == 0.0
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        let least = if other.least < self.least { other.least } else { self.least };
        let most = if other.most > self.most { other.most } else { self.most };
        Self { least, most, probe: self.probe + other.probe }
    }

    /// The bounds of each lane of the first vectors of some slices.
    #[inline(always)]
    fn of_lanes<'a, S: Lanes>(
        simd: S,
        slices: impl Iterator<Item = &'a [f64]>,
    ) -> impl Iterator<Item = Self> {
        let (mut least, mut most) =
            (simd.splat_f64s(Self::EMPTY.least), simd.splat_f64s(Self::EMPTY.most));
        let mut probe = simd.splat_f64s(0.0);
        for slice in slices {
            let values = S::as_simd_f64s(slice).0[0];
            (least, most) = (simd.min_f64s(least, values), simd.max_f64s(most, values));
            probe = simd.mul_add_e_f64s(values, simd.splat_f64s(0.0), probe);
        }
        let mut lanes = [[0.0; LANES]; 3];
        for (lanes, vector) in lanes.iter_mut().zip([least, most, probe]) {
            S::as_mut_simd_f64s(lanes).0[0] = vector;
        }
        (0..S::F64_LANES).map(move |k| Self {
            least: lanes[0][k],
            most: lanes[1][k],
            probe: lanes[2][k],
        })
    }
}

/// The bounds within some rows. A row of weight zero must be finite, but does not widen them.
pub(super) fn column_bounds(
    x: MatRef<'_, f64>,
    observations: Observations<'_>,
    rows: Range<usize>,
) -> Vec<Bounds> {
    let some_left_out = observations.count < x.nrows();
    let weights =
        observations.weights.filter(|_| some_left_out).map(|weights| &weights[rows.clone()]);
    Isa::best().run(Survey { x: x.get(rows, ..), weights })
}

struct Survey<'a> {
    x: MatRef<'a, f64>,
    weights: Option<&'a [f64]>,
}

impl Kernel for Survey<'_> {
    type Output = Vec<Bounds>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Vec<Bounds> {
        let ((rows, columns), lanes) = (self.x.shape(), S::F64_LANES);
        let mut bounds = vec![Bounds::EMPTY; columns];
        let blocks = (0..rows).step_by(HEIGHT).map(|top| top..rows.min(top + HEIGHT));
        // The last vector may overlap the one before.
        let starts = |length: usize| {
            (0..length.div_ceil(lanes)).map(move |k| (k * lanes).min(length - lanes))
        };
        match (self.weights, self.x.try_as_row_major(), self.x.try_as_col_major()) {
            (None, Some(x), _) if columns >= lanes => {
                for block in blocks {
                    for j in starts(columns) {
                        let found = Bounds::of_lanes(
                            simd,
                            block.clone().map(|i| &x.row(i).as_slice()[j..]),
                        );
                        bounds[j..]
                            .iter_mut()
                            .zip(found)
                            .for_each(|(bounds, found)| *bounds = bounds.join(found));
                    }
                }
            }
            (None, _, Some(x)) if rows >= lanes => {
                for (j, bounds) in bounds.iter_mut().enumerate() {
                    let column = x.col(j).as_slice();
                    *bounds = Bounds::of_lanes(simd, starts(rows).map(|i| &column[i..]))
                        .fold(*bounds, Bounds::join);
                }
            }
            _ => {
                for block in blocks {
                    for (bounds, column) in
                        bounds.iter_mut().zip(self.x.get(block.clone(), ..).col_iter())
                    {
                        let entries = block.clone().zip(column.iter()).map(|(row, &value)| {
                            match self.weights {
                                Some(weights) if weights[row] == 0.0 => {
                                    Bounds { probe: value * 0.0, ..Bounds::EMPTY }
                                }
                                _ => Bounds { least: value, most: value, probe: value * 0.0 },
                            }
                        });
                        *bounds = entries.fold(*bounds, Bounds::join);
                    }
                }
            }
        }
        bounds
    }
}
