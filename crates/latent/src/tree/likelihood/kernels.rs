//! The arithmetic of partial likelihoods, on a batch of patterns at a time.
//!
//! A batch has a row for each class of rates and each state, and then one of binary exponents, by which the
//! others were scaled to keep them within `f32`. Matrices come one for each class, row after row.

use rankwise_linalg::simd::{BATCH, Batch, Isa, Kernel, Lanes};

/// Added to scaled likelihoods, so that the product of two is still a normal number.
const FLOOR: f32 = 1e-18;

/// The numbers of states, which is 4 or 20, and of classes.
#[derive(Clone, Copy)]
pub struct Shape {
    pub states: usize,
    pub classes: usize,
}

impl Shape {
    /// The rows of a batch.
    pub fn stride(self) -> usize {
        self.states * self.classes + 1
    }
}

/// Defines a function that runs with the best instructions, `S`, and with the number of states as a constant, `K`.
macro_rules! kernel {
    ($(#[$doc:meta])* pub fn $name:ident($simd:tt: S, $shape:ident: Shape, $($arg:ident: $type:ty),* $(,)?)
        $(-> $output:ty)? $body:block) => {
        $(#[$doc])*
        pub fn $name<'a>($shape: Shape, $($arg: $type),*) $(-> $output)? {
            struct Call<'a, const K: usize>(Shape, $($type),*);
            impl<'a, const K: usize> Kernel for Call<'a, K> {
                type Output = kernel!(@output $($output)?);

                #[inline(always)]
                fn run<S: Lanes>(self, $simd: S) -> Self::Output {
                    let Self($shape, $($arg),*) = self;
                    $body
                }
            }
            match $shape.states {
                4 => Isa::best().run(Call::<4>($shape, $($arg),*)),
                _ => Isa::best().run(Call::<20>($shape, $($arg),*)),
            }
        }
    };
    (@output) => { () };
    (@output $output:ty) => { $output };
}

/// Defines an operation on batches from one on vectors.
macro_rules! lanewise {
    ($name:ident, $operation:ident, $($other:ident),*) => {
        #[inline(always)]
        fn $name<S: Lanes>(simd: S, mut first: Batch, $($other: Batch),*) -> Batch {
            for part in 0..BATCH / S::F32_LANES {
                let vector = &mut first.vectors_mut::<S>()[part];
                *vector = simd.$operation(*vector, $($other.vectors::<S>()[part]),*);
            }
            first
        }
    };
}

lanewise!(add, add_f32s, other);
lanewise!(sub, sub_f32s, other);
lanewise!(mul, mul_f32s, other);
lanewise!(div, div_f32s, other);
lanewise!(max, max_f32s, other);
lanewise!(mul_add, mul_add_e_f32s, factor, term);
lanewise!(ln, ln,);

#[inline(always)]
fn splat(value: f32) -> Batch {
    Batch([value; BATCH])
}

#[inline(always)]
fn total<S: Lanes>(simd: S, batch: Batch) -> f64 {
    let mut sum = 0.0;
    for &vector in batch.vectors::<S>() {
        sum += simd.reduce_sum_f32s(vector);
    }
    sum.into()
}

#[inline(always)]
fn dot<S: Lanes, const K: usize>(simd: S, factors: &[f32; K], rows: &[Batch; K]) -> Batch {
    let mut sum = mul(simd, rows[0], splat(factors[0]));
    for state in 1..K {
        sum = mul_add(simd, rows[state], splat(factors[state]), sum);
    }
    sum
}

#[inline(always)]
fn squares<const K: usize>(matrices: &[f32]) -> &[[[f32; K]; K]] {
    matrices.as_chunks().0.as_chunks().0
}

kernel!(
    /// 1 for each state that a leaf's code allows, and 0 for the others.
    pub fn leaf(_: S, shape: Shape, codes: &'a [u8], masks: &'a [u32; 256], out: &'a mut [Batch]) {
        for (codes, out) in codes.as_chunks::<BATCH>().0.iter().zip(out.chunks_mut(shape.stride()))
        {
            let mut allowed = [0; BATCH];
            for lane in 0..BATCH {
                allowed[lane] = masks[usize::from(codes[lane])];
            }
            let (classes, exponents) = out.as_chunks_mut::<K>();
            for state in 0..K {
                let mut row = Batch::default();
                for (value, mask) in row.0.iter_mut().zip(allowed) {
                    *value = if mask & 1 << state != 0 { 1.0 } else { 0.0 };
                }
                for class in &mut *classes {
                    class[state] = row;
                }
            }
            exponents[0] = Batch::default();
        }
    }
);

kernel!(
    /// The likelihoods at the top of a branch, from those at its foot.
    pub fn carry(
        simd: S,
        shape: Shape,
        matrices: &'a [f32],
        foot: &'a [Batch],
        out: &'a mut [Batch],
    ) {
        for (foot, out) in foot.chunks(shape.stride()).zip(out.chunks_mut(shape.stride())) {
            let ((foot, scale), (out, exponents)) =
                (foot.as_chunks::<K>(), out.as_chunks_mut::<K>());
            for ((matrix, &foot), out) in squares::<K>(matrices).iter().zip(foot).zip(out) {
                for state in 0..K {
                    out[state] = dot(simd, &matrix[state], &foot);
                }
            }
            exponents[0] = scale[0];
        }
    }
);

kernel!(
    /// The product of two sets of likelihoods, scaled by a power of two to a sum from 1 to 2.
    pub fn join(simd: S, shape: Shape, a: &'a [Batch], b: &'a [Batch], out: &'a mut [Batch]) {
        let (stride, rows) = (shape.stride(), K * shape.classes);
        for ((a, b), out) in a.chunks(stride).zip(b.chunks(stride)).zip(out.chunks_mut(stride)) {
            let mut sum = Batch::default();
            for (a, b) in a.as_chunks::<K>().0.iter().zip(b.as_chunks::<K>().0) {
                let mut class = Batch::default();
                for state in 0..K {
                    class = mul_add(simd, a[state], b[state], class);
                }
                sum = add(simd, sum, class);
            }
            let (mut exponent, mut factor) = (sum, sum);
            for lane in 0..BATCH {
                let biased = (sum.0[lane].to_bits() >> 23) as i32;
                exponent.0[lane] = biased.wrapping_sub(127) as f32;
                factor.0[lane] = f32::from_bits((254i32.wrapping_sub(biased) as u32) << 23);
            }
            for ((a, b), out) in a[..rows].iter().zip(b).zip(&mut *out) {
                *out = mul_add(simd, mul(simd, *a, *b), factor, splat(FLOOR));
            }
            out[rows] = add(simd, add(simd, a[rows], b[rows]), exponent);
        }
    }
);

kernel!(
    /// The terms of the likelihood across a branch with `a` and `b` at its ends: its value at length 0, and then
    /// the factor of each exponential. The basis has the frequencies as its first row.
    pub fn spectrum(
        simd: S,
        shape: Shape,
        basis: &'a [f32],
        a: &'a [Batch],
        b: &'a [Batch],
        out: &'a mut [Batch],
    ) {
        let (stride, rows, basis) = (shape.stride(), K * shape.classes, &squares::<K>(basis)[0]);
        for ((a, b), out) in a.chunks(stride).zip(b.chunks(stride)).zip(out.chunks_mut(stride)) {
            out[rows] = add(simd, a[rows], b[rows]);
            let ends = a.as_chunks::<K>().0.iter().zip(b.as_chunks::<K>().0);
            for ((a, b), out) in ends.zip(out.as_chunks_mut::<K>().0) {
                let mut both = *a;
                for state in 0..K {
                    both[state] = mul(simd, a[state], b[state]);
                }
                out[0] = dot(simd, &basis[0], &both);
                for mode in 1..K {
                    out[mode] = mul(simd, dot(simd, &basis[mode], a), dot(simd, &basis[mode], b));
                }
            }
        }
    }
);

kernel!(
    /// The log-likelihood and its two derivatives, given a spectrum and those of the factor of each of its rows.
    pub fn slopes(
        simd: S,
        shape: Shape,
        factors: &'a [[f32; 3]],
        spectrum: &'a [Batch],
        weights: &'a [Batch],
    ) -> [f64; 3] {
        let (mut value, mut slope, mut curvature) = ([0.0; BATCH], splat(0.0), splat(0.0));
        for (rows, &weight) in spectrum.chunks(shape.stride()).zip(weights) {
            let (mut sums, (classes, exponents)) = ([splat(0.0); 3], rows.as_chunks::<K>());
            for (rows, factors) in classes.iter().zip(factors.as_chunks::<K>().0) {
                for (row, factors) in rows.iter().zip(factors) {
                    for order in 0..3 {
                        sums[order] = mul_add(simd, *row, splat(factors[order]), sums[order]);
                    }
                }
            }
            let likelihood = max(simd, sums[0], splat(FLOOR));
            let (first, second) = (div(simd, sums[1], likelihood), div(simd, sums[2], likelihood));
            slope = mul_add(simd, first, weight, slope);
            curvature =
                mul_add(simd, sub(simd, second, mul(simd, first, first)), weight, curvature);
            let logarithm = ln(simd, likelihood);
            for (lane, value) in value.iter_mut().enumerate() {
                let scale = f64::from(exponents[0].0[lane]) * std::f64::consts::LN_2;
                *value += f64::from(weight.0[lane]) * (f64::from(logarithm.0[lane]) + scale);
            }
        }
        [value.iter().sum(), total(simd, slope), total(simd, curvature)]
    }
);

kernel!(
    /// Passes the posterior at the top of a branch down it. The likelihoods at its `foot` become the posterior
    /// there, those at its `top` are used up, and `gradient` gains the derivative by each entry of the matrices.
    pub fn descend(
        simd: S,
        shape: Shape,
        matrices: &'a [f32],
        posterior: &'a [Batch],
        top: &'a mut [Batch],
        foot: &'a mut [Batch],
        gradient: &'a mut [f64],
    ) {
        let stride = shape.stride();
        for (row, gradient) in gradient.as_chunks_mut::<K>().0.iter_mut().enumerate() {
            let mut sums = [splat(0.0); K];
            for start in (0..top.len()).step_by(stride) {
                let outside = div(simd, posterior[start + row], top[start + row]);
                top[start + row] = outside;
                for (sum, inside) in sums.iter_mut().zip(&foot[start + row / K * K..][..K]) {
                    *sum = mul_add(simd, outside, *inside, *sum);
                }
            }
            for state in 0..K {
                gradient[state] += total(simd, sums[state]);
            }
        }
        for (top, foot) in top.chunks(stride).zip(foot.chunks_mut(stride)) {
            let ends = top.as_chunks::<K>().0.iter().zip(foot.as_chunks_mut::<K>().0);
            for (matrix, (outside, foot)) in squares::<K>(matrices).iter().zip(ends) {
                for (to, foot) in foot.iter_mut().enumerate() {
                    let mut sum = splat(0.0);
                    for from in 0..K {
                        sum = mul_add(simd, outside[from], splat(matrix[from][to]), sum);
                    }
                    *foot = mul(simd, *foot, sum);
                }
            }
        }
    }
);
