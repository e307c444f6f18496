//! Products of a large matrix with a few dozen columns. A general product would spend a third of its time
//! copying the large factor, which is used too few times to repay that.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use pulp::Simd;

use crate::simd::{Isa, Kernel, Lanes};
use crate::thin::{THIN, contiguous};

/// The most columns of a narrow product.
const NARROW: usize = 32;

/// The sums of so many rows stay in the caches.
const RUN: usize = 512;

/// The rows that the widest tile takes, and the columns of the large factor.
const TILE: (usize, usize) = (16, 8);

/// Whether [`multiply_narrow`] gains on a product with this `left` factor and so many `columns`.
pub(crate) fn is_narrow(left: MatRef<'_, f64>, columns: usize) -> bool {
    let is_contiguous = left.row_stride() == 1 || left.col_stride() == 1;
    (THIN + 1..=NARROW).contains(&columns) && is_contiguous && left.nrows().min(left.ncols()) >= 96
}

/// `out += factor · left · right`, where the columns or rows of `left`, and the columns of `out`, are contiguous.
pub(crate) fn multiply_narrow(
    mut out: MatMut<'_, f64>,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
    factor: f64,
) {
    let general =
        |out: MatMut<'_, f64>, left, right| matmul(out, Accum::Add, left, right, factor, Par::Seq);
    if left.row_stride() != 1 {
        // faer reads contiguous rows in place if the product has them too.
        let mut by_rows = Mat::zeros(out.ncols(), out.nrows());
        general(by_rows.as_mut().transpose_mut(), left, right);
        out += by_rows.transpose();
        return;
    }
    let (rows, lines) = (left.nrows() / TILE.0 * TILE.0, left.ncols() / TILE.1 * TILE.1);
    general(out.as_mut().get_mut(rows.., ..), left.get(rows.., ..), right);
    let (mut out, left) = (out.subrows_mut(0, rows), left.subrows(0, rows));
    general(out.as_mut(), left.get(.., lines..), right.get(lines.., ..));
    Isa::best().run(Tiles { out, left: left.subcols(0, lines), right, factor });
}

/// The part of a product that whole tiles cover.
struct Tiles<'a> {
    out: MatMut<'a, f64>,
    left: MatRef<'a, f64>,
    right: MatRef<'a, f64>,
    factor: f64,
}

impl Kernel for Tiles<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        if S::REGISTER_COUNT >= 32 { self.add::<S, 8>(simd) } else { self.add::<S, 4>(simd) }
    }
}

impl Tiles<'_> {
    /// Holds two vectors from each of `L` columns of `left` in registers, while every column of `right` uses them.
    #[inline(always)]
    fn add<S: Simd, const L: usize>(mut self, simd: S) {
        let ((rows, lines), width) = (self.left.shape(), self.right.ncols());
        let mut weights = vec![[0.0; L]; lines / L * width];
        for (at, group) in weights.iter_mut().enumerate() {
            *group =
                std::array::from_fn(|i| self.factor * self.right[(at / width * L + i, at % width)]);
        }
        let mut sums = Vec::new();
        for start in (0..rows).step_by(RUN) {
            let length = RUN.min(rows - start);
            let pairs = length / (2 * S::F64_LANES);
            sums.clear();
            sums.resize(pairs * width, [simd.splat_f64s(0.0); 2]);
            for (group, weights) in weights.chunks_exact(width).enumerate() {
                let mut columns = [&[][..]; L];
                let slices = contiguous::<L>(self.left.submatrix(start, group * L, length, L));
                for (column, slice) in columns.iter_mut().zip(slices) {
                    *column = &S::as_simd_f64s(slice).0.as_chunks::<2>().0[..pairs];
                }
                for (at, sums) in (0..pairs).zip(sums.chunks_exact_mut(width)) {
                    let mut entries = [[simd.splat_f64s(0.0); 2]; L];
                    for (entry, column) in entries.iter_mut().zip(columns) {
                        *entry = column[at];
                    }
                    for (sum, weights) in sums.iter_mut().zip(weights) {
                        let [mut first, mut second] = *sum;
                        for i in 0..L {
                            let weight = simd.splat_f64s(weights[i]);
                            first = simd.mul_add_e_f64s(weight, entries[i][0], first);
                            second = simd.mul_add_e_f64s(weight, entries[i][1], second);
                        }
                        *sum = [first, second];
                    }
                }
            }
            for (j, column) in
                self.out.as_mut().subrows_mut(start, length).col_iter_mut().enumerate()
            {
                let column = column.try_as_col_major_mut().expect("the layout was checked");
                let vectors = S::as_mut_simd_f64s(column.as_slice_mut()).0.as_chunks_mut::<2>().0;
                for (pair, sums) in vectors.iter_mut().zip(sums.chunks_exact(width)) {
                    *pair =
                        [simd.add_f64s(pair[0], sums[j][0]), simd.add_f64s(pair[1], sums[j][1])];
                }
            }
        }
    }
}
