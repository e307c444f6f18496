use std::arch::x86_64::{__m256, __m512};

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::{BATCH, Batch, Lanes};

/// Shuffle controls that pick the even, or the odd, items of both operands.
const EVEN: i32 = 0b10_00_10_00;
const ODD: i32 = 0b11_01_11_01;

impl Lanes for V4 {
    const NAME: &'static str = "AVX-512";

    #[inline(always)]
    fn sums(self, vectors: &[Self::f32s; BATCH]) -> Batch {
        let f = self.avx512f;
        let mut v: [__m512; BATCH] = cast(*vectors);
        // Each round halves the number of vectors: two within 128-bit quarters, two across them.
        for count in [8, 4] {
            for i in 0..count {
                let (a, b) = (v[2 * i], v[2 * i + 1]);
                v[i] = f._mm512_add_ps(
                    f._mm512_shuffle_ps::<EVEN>(a, b),
                    f._mm512_shuffle_ps::<ODD>(a, b),
                );
            }
        }
        for count in [2, 1] {
            for i in 0..count {
                let (a, b) = (v[2 * i], v[2 * i + 1]);
                v[i] = f._mm512_add_ps(
                    f._mm512_shuffle_f32x4::<EVEN>(a, b),
                    f._mm512_shuffle_f32x4::<ODD>(a, b),
                );
            }
        }
        cast(v[0])
    }

    #[inline(always)]
    fn round(self, values: Self::f32s) -> Self::u32s {
        cast(self.avx512f._mm512_cvtps_epi32(cast(values)))
    }
}

impl Lanes for V3 {
    const NAME: &'static str = "AVX2";

    #[inline(always)]
    fn sums(self, vectors: &[Self::f32s; BATCH]) -> Batch {
        let f = self.avx;
        let mut v: [__m256; BATCH] = cast(*vectors);
        for count in [8, 4] {
            for i in 0..count {
                let (a, b) = (v[2 * i], v[2 * i + 1]);
                v[i] = f._mm256_add_ps(
                    f._mm256_shuffle_ps::<EVEN>(a, b),
                    f._mm256_shuffle_ps::<ODD>(a, b),
                );
            }
        }
        for i in 0..2 {
            let (a, b) = (v[2 * i], v[2 * i + 1]);
            v[i] = f._mm256_add_ps(
                f._mm256_permute2f128_ps::<0x20>(a, b),
                f._mm256_permute2f128_ps::<0x31>(a, b),
            );
        }
        cast([v[0], v[1]])
    }

    #[inline(always)]
    fn round(self, values: Self::f32s) -> Self::u32s {
        cast(self.avx._mm256_cvtps_epi32(cast(values)))
    }
}
