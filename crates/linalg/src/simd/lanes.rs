use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use pulp::Simd;

/// The number of `f32` in the widest vector, and in a cache line.
pub const BATCH: usize = 16;

/// [`BATCH`] numbers, aligned so that any instruction set can view them as whole vectors.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Batch(pub [f32; BATCH]);

impl Batch {
    /// The numbers as vectors.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f32s] {
        cast_slice(&self.0)
    }

    /// The numbers as vectors, to write.
    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f32s] {
        cast_slice_mut(&mut self.0)
    }
}

/// pulp's portable vectors, with the few operations that it lacks.
pub trait Lanes: Simd {
    /// The instruction set's usual name.
    const NAME: &'static str;

    /// The sum of each vector's lanes. Done together, that takes far fewer shuffles than one by one.
    #[inline(always)]
    fn sums(self, vectors: &[Self::f32s; BATCH]) -> Batch {
        let mut sums = Batch::default();
        for (sum, &vector) in sums.0.iter_mut().zip(vectors) {
            *sum = self.reduce_sum_f32s(vector);
        }
        sums
    }

    /// The nearest integers, for values from 0 to 2³¹.
    #[inline(always)]
    fn round(self, values: Self::f32s) -> Self::u32s {
        let mut integers = [Self::u32s::zeroed()];
        let lanes = cast_slice_mut::<_, u32>(&mut integers).iter_mut();
        for (integer, value) in lanes.zip(cast_slice::<_, f32>(&[values])) {
            *integer = (value + 0.5) as u32;
        }
        integers[0]
    }

    /// The lanes, read as signed integers, as floats.
    #[inline(always)]
    fn to_float(self, integers: Self::u32s) -> Self::f32s {
        let mut values = [Self::f32s::zeroed()];
        let lanes = cast_slice_mut::<_, f32>(&mut values).iter_mut();
        for (value, &integer) in lanes.zip(cast_slice::<_, i32>(&[integers])) {
            *value = integer as f32;
        }
        values[0]
    }

    /// Natural logarithms of positive normal numbers, to about six digits.
    #[inline(always)]
    fn ln(self, values: Self::f32s) -> Self::f32s {
        // With x = 2^e · m and m between 2/3 and 4/3, ln m = 2 atanh(z) for a small z.
        let bits: Self::u32s = cast(values);
        let shifted = self.sub_u32s(bits, self.splat_u32s((2.0f32 / 3.0).to_bits()));
        let exponent = self.and_u32s(shifted, self.splat_u32s(0xff80_0000));
        let mantissa: Self::f32s = cast(self.sub_u32s(bits, exponent));
        let one = self.splat_f32s(1.0);
        let z = self.div_f32s(self.sub_f32s(mantissa, one), self.add_f32s(mantissa, one));
        let square = self.mul_f32s(z, z);
        let mut series = self.splat_f32s(2.0 / 7.0);
        for coefficient in [2.0 / 5.0, 2.0 / 3.0, 2.0] {
            series = self.mul_add_e_f32s(series, square, self.splat_f32s(coefficient));
        }
        let per_unit = self.splat_f32s(std::f32::consts::LN_2 / (1 << 23) as f32);
        self.mul_add_e_f32s(self.to_float(exponent), per_unit, self.mul_f32s(series, z))
    }
}

impl Lanes for pulp::Scalar {
    const NAME: &'static str = "scalar";
}

#[cfg(target_arch = "aarch64")]
impl Lanes for pulp::aarch64::Neon {
    const NAME: &'static str = "NEON";
}
