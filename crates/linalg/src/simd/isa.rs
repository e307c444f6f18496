use pulp::{Arch, Scalar, Simd, WithSimd};

use super::Lanes;

/// A computation written for any instruction set.
pub trait Kernel {
    /// What it gives.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<S: Lanes>(self, simd: S) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Arch);

impl Isa {
    /// The widest one.
    pub fn best() -> Self {
        Self(Arch::new())
    }

    /// All of them, widest first.
    pub fn available() -> Vec<Self> {
        let mut all = vec![Self::best()];
        #[cfg(target_arch = "x86_64")]
        all.extend(pulp::x86::V3::try_new().map(|avx2| Self(Arch::V3(avx2))));
        all.push(Self(Arch::Scalar));
        all.dedup_by_key(|isa| isa.name());
        all
    }

    /// Its usual name.
    pub fn name(self) -> &'static str {
        self.run(Describe).0
    }

    /// How many `f32` one vector holds.
    pub fn lanes(self) -> usize {
        self.run(Describe).1
    }

    /// Runs a kernel with these instructions.
    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(simd) => Simd::vectorize(simd, Bound(simd, kernel)),
            _ => kernel.run(Scalar),
        }
    }
}

/// Carries the concrete instruction set through pulp's entry point, which knows it only as `Simd`.
struct Bound<S, K>(S, K);

impl<S: Lanes, K: Kernel> WithSimd for Bound<S, K> {
    type Output = K::Output;

    #[inline(always)]
    fn with_simd<T: Simd>(self, _: T) -> K::Output {
        self.1.run(self.0)
    }
}

struct Describe;

impl Kernel for Describe {
    type Output = (&'static str, usize);

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) -> Self::Output {
        (S::NAME, S::F32_LANES)
    }
}
