//! The kernel of a pass over whitened rows. Its two products are of one shape and need no packing, so they run
//! faster than general ones.

use rankwise_linalg::simd::{BATCH, Kernel, Lanes, Rows};
use rankwise_linalg::{Mat, MatRef};

use super::contrast::Contrast;

/// The sources in a tile of either product.
const TILE: usize = 4;

/// A block's height is a multiple of this.
pub(super) const STRIP: usize = TILE * BATCH;

/// A k × k rotation, in the order in which tiles read it. Its rows are padded with zeros to whole tiles.
pub(super) fn weights(rotation: MatRef<'_, f64>) -> Vec<[f32; TILE]> {
    let k = rotation.nrows();
    let entry = |i, j| if i < k { rotation[(i, j)] as f32 } else { 0.0 };
    let tile = |first| (0..k).map(move |j| std::array::from_fn(|i| entry(first + i, j)));
    (0..k).step_by(TILE).flat_map(tile).collect()
}

/// Sums over some `blocks` of `height` × `k`, each stored by columns, for the sources y that `weights` give.
pub(super) struct Pass<'a> {
    pub blocks: &'a [f32],
    pub height: usize,
    pub k: usize,
    pub weights: &'a [[f32; TILE]],
    pub contrast: Contrast,
}

impl Kernel for Pass<'_> {
    /// A row for each source i: the sums of g(yᵢ) yⱼ for every j, of g′(yᵢ) − g′(0), and of yᵢ⁴. Rows of zeros add
    /// nothing to any.
    type Output = Mat<f64>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Mat<f64> {
        if S::REGISTER_COUNT >= 32 { self.sum::<S, 4>(simd) } else { self.sum::<S, 2>(simd) }
    }
}

impl Pass<'_> {
    /// Holds `TILE` × `N` sums in registers.
    #[inline(always)]
    fn sum<S: Lanes, const N: usize>(self, simd: S) -> Mat<f64> {
        let Self { height, k, .. } = self;
        let (width, padded) = (height / S::F32_LANES, k.next_multiple_of(TILE));
        let [mut sources, mut scores] = [(); 2].map(|()| Rows::<f32>::zeros(padded, height));
        let (sources, scores) = (sources.flat_mut::<S::f32s>(), scores.flat_mut::<S::f32s>());
        let mut tiles = vec![[0.0; BATCH]; padded * padded / BATCH];
        let mut sums = Mat::zeros(k, k + 2);
        for block in self.blocks.chunks_exact(height * k) {
            self.rotate::<S, N>(simd, S::as_simd_f32s(block).0, sources);
            let rows = sources.chunks_exact(width).zip(scores.chunks_exact_mut(width));
            for (i, (source, scores)) in rows.take(k).enumerate() {
                let [slopes, fourth] = self.score(simd, source, scores);
                sums[(i, k)] += f64::from(slopes);
                sums[(i, k + 1)] += f64::from(fourth);
            }
            let rows = scores.chunks_exact(TILE * width).zip(tiles.chunks_mut(padded / TILE));
            for (scores, tiles) in rows {
                for (sources, tile) in sources.chunks_exact(TILE * width).zip(tiles) {
                    add_products::<S, N>(simd, scores, sources, tile);
                }
            }
        }
        for j in 0..k {
            for (i, sum) in sums.col_as_slice_mut(j).iter_mut().enumerate() {
                let tile = &tiles[i / TILE * (padded / TILE) + j / TILE];
                *sum = tile[i % TILE * TILE + j % TILE].into();
            }
        }
        sums
    }

    /// Writes the sources of a block, one to a row.
    #[inline(always)]
    fn rotate<S: Lanes, const N: usize>(&self, simd: S, block: &[S::f32s], out: &mut [S::f32s]) {
        let strips = self.height / S::F32_LANES / N;
        let (block, out) = (block.as_chunks::<N>().0, out.as_chunks_mut::<N>().0);
        for strip in 0..strips {
            for (tile, weights) in self.weights.chunks_exact(self.k).enumerate() {
                let mut sums = [[simd.splat_f32s(0.0); N]; TILE];
                for (j, weights) in weights.iter().enumerate() {
                    let entries = block[j * strips + strip];
                    for i in 0..TILE {
                        let weight = simd.splat_f32s(weights[i]);
                        for at in 0..N {
                            sums[i][at] = simd.mul_add_e_f32s(weight, entries[at], sums[i][at]);
                        }
                    }
                }
                for i in 0..TILE {
                    out[(tile * TILE + i) * strips + strip] = sums[i];
                }
            }
        }
    }

    /// Writes g(y), and gives the sums of g′(y) − g′(0) and of y⁴.
    #[inline(always)]
    fn score<S: Lanes>(&self, simd: S, source: &[S::f32s], scores: &mut [S::f32s]) -> [f32; 2] {
        let zero = simd.splat_f32s(0.0);
        let (mut slopes, mut fourth) = (zero, zero);
        let at_zero = simd.splat_f32s(self.contrast.slope_at_zero());
        for (&y, score) in source.iter().zip(scores) {
            let ([g, slope], square) = (self.contrast.derivatives(simd, y), simd.mul_f32s(y, y));
            *score = g;
            slopes = simd.add_f32s(slopes, simd.sub_f32s(slope, at_zero));
            fourth = simd.mul_add_e_f32s(square, square, fourth);
        }
        [simd.reduce_sum_f32s(slopes), simd.reduce_sum_f32s(fourth)]
    }
}

/// Adds the inner product of each of `TILE` rows of `left` with each of `right`.
#[inline(always)]
fn add_products<S: Lanes, const N: usize>(
    simd: S,
    left: &[S::f32s],
    right: &[S::f32s],
    tile: &mut [f32; BATCH],
) {
    let width = left.len() / TILE;
    let left: [_; TILE] = std::array::from_fn(|i| &left[i * width..][..width]);
    let mut sums = [simd.splat_f32s(0.0); BATCH];
    for first in (0..TILE).step_by(N) {
        let right: [_; N] = std::array::from_fn(|j| &right[(first + j) * width..][..width]);
        for at in 0..width {
            for (left, sums) in left.iter().zip(sums.as_chunks_mut::<TILE>().0) {
                for (right, sum) in right.iter().zip(&mut sums[first..]) {
                    *sum = simd.mul_add_e_f32s(left[at], right[at], *sum);
                }
            }
        }
    }
    tile.iter_mut().zip(simd.sums(&sums).0).for_each(|(total, sum)| *total += sum);
}

#[test]
fn every_instruction_set_gives_the_sums_as_defined() {
    let (height, k) = (STRIP, 6);
    let blocks = Vec::from_iter((0..2 * height * k).map(|at| 3.0 * (at as f32).sin().powi(3)));
    let rotation = Mat::from_fn(k, k, |i, j| ((1 + i * k + j * j) as f64).cos());
    let y = Mat::from_fn(k, 2 * height, |i, row| {
        let entry = |j| f64::from(blocks[(row / height * k + j) * height + row % height]);
        (0..k).map(|j| rotation[(i, j)] * entry(j)).sum::<f64>()
    });
    let check = |contrast, g: fn(f64) -> f64| {
        let slope = |y: f64| (g(y + 1e-5) - g(y - 1e-5)) / 2e-5;
        let term = |i, j: usize, row| match j.checked_sub(k) {
            None => g(y[(i, row)]) * y[(j, row)],
            Some(0) => slope(y[(i, row)]) - slope(0.0),
            Some(_) => y[(i, row)].powi(4),
        };
        for isa in rankwise_linalg::simd::Isa::available() {
            let weights = &weights(rotation.as_ref());
            let sums = isa.run(Pass { blocks: &blocks, height, k, weights, contrast });
            for (i, j) in (0..k).flat_map(|i| (0..k + 2).map(move |j| (i, j))) {
                let terms = (0..2 * height).map(|row| term(i, j, row));
                let allowed = 1e-5 * terms.clone().map(f64::abs).sum::<f64>();
                assert!((sums[(i, j)] - terms.sum::<f64>()).abs() < allowed, "{}", isa.name());
            }
        }
    };
    check(Contrast::LogCosh, f64::tanh);
    check(Contrast::Exp, |y| y * (-y * y / 2.0).exp());
    check(Contrast::Cube, |y| y * y * y);
}
