//! The scaled forward and backward recursions over one block.

use rankwise_linalg::simd::{Isa, Kernel, Lanes, Simd};

use super::Chain;
use super::pack::{
    LANES, Pack, StateKernel, add_outer_products, normalize, run_for_states, transform,
};
use super::plan::{Span, lanes_of};
use crate::elementary::ln;

/// The messages of a block. Each array has k packs for a step.
#[derive(Default)]
pub struct Block {
    pub span: Span,
    pub restarts: Vec<u8>,
    /// The state's distribution given the past, from the step before the block on.
    filtered: Vec<Pack>,
    /// The observation's likelihood in each state. The backward recursion multiplies in that of the future.
    evidence: Vec<Pack>,
    /// The state's distribution given everything; zero outside the data.
    pub posterior: Vec<Pack>,
    /// For each step, the logarithm of what its likelihoods were divided by.
    shifts: Vec<Pack>,
    /// For each step, the factor that normalised the forward message.
    scales: Vec<Pack>,
}

impl Block {
    pub fn load(&mut self, chain: &Chain<'_>, span: Span) {
        let (k, steps) = (chain.k, span.steps);
        for (array, length) in [
            (&mut self.filtered, (steps + 1) * k),
            (&mut self.evidence, steps * k),
            (&mut self.posterior, steps * k),
            (&mut self.shifts, steps),
            (&mut self.scales, steps),
        ] {
            array.resize(length.max(array.len()), Pack::ZERO);
        }
        self.span = span;
        span.find_restarts(chain.data, &mut self.restarts);
        chain.emitter.fill(span, &mut self.evidence[..steps * k], &mut self.shifts[..steps]);
    }

    /// Takes the forward message from the step before the block to its last.
    pub fn forward(&mut self, chain: &Chain<'_>, message: &mut [Pack]) {
        self.filtered[..chain.k].copy_from_slice(message);
        run_for_states(chain.k, Forward(chain, self));
        message.copy_from_slice(&self.filtered[self.span.steps * chain.k..][..chain.k]);
    }

    /// Takes the backward message from the last step to the one before the block. With `smooth` it is scaled by
    /// the forward recursion, which must have run, and the posterior is found too.
    pub fn backward(&mut self, chain: &Chain<'_>, message: &mut [Pack], smooth: bool) {
        run_for_states(chain.k, Backward { chain, block: self, message, smooth });
        if !smooth {
            return;
        }
        for lane in 0..LANES {
            for step in self.span.inside(lane, chain.data.step_count()).len()..self.span.steps {
                (self.shifts[step].0[lane], self.scales[step].0[lane]) = (0.0, 1.0);
                for at in step * chain.k..(step + 1) * chain.k {
                    (self.posterior[at].0[lane], self.evidence[at].0[lane]) = (0.0, 0.0);
                }
            }
        }
    }

    /// Adds the expected number of each transition, divided by its probability.
    pub fn add_transitions(&self, k: usize, sums: &mut [f64]) {
        Isa::best().run(Transitions(self, k, sums));
    }

    /// The log-likelihood of a step, given those before it.
    pub fn log_likelihood_at(&self, step: usize, lane: usize) -> f64 {
        self.shifts[step].0[lane] - self.scales[step].0[lane].ln()
    }

    /// The same, summed over the steps that lie in the data.
    pub fn log_likelihood(&self) -> f64 {
        Isa::best().run(LogLikelihood(self))
    }
}

struct LogLikelihood<'a>(&'a Block);

impl Kernel for LogLikelihood<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let Block { span, shifts, scales, .. } = self.0;
        let (mut sums, mut products) = (Pack::ZERO, Pack::ONE);
        for step in 0..span.steps {
            (sums, products) = (sums.plus(simd, shifts[step]), products.times(simd, scales[step]));
            // Logarithms are slow, so scales are multiplied for as long as that is safe.
            let is_large = products.0.iter().fold(false, |any, &product| any | (product > 1e200));
            if is_large || step + 1 == span.steps {
                for lane in 0..LANES {
                    sums.0[lane] -= ln(products.0[lane]);
                }
                products = Pack::ONE;
            }
        }
        sums.sum()
    }
}

struct Forward<'a>(&'a Chain<'a>, &'a mut Block);

impl StateKernel for Forward<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, k: usize) {
        let Self(Chain { model, .. }, Block { restarts, filtered, evidence, scales, .. }) = self;
        let (initial, transitions) = (&model.initial[..k], &model.transitions[..k * k]);
        let (filtered, scales) = (&mut filtered[..], &mut scales[..]);
        for (step, (&restarts, evidence)) in
            restarts.iter().zip(evidence.chunks_exact(k)).enumerate()
        {
            let (past, present) = filtered[step * k..][..2 * k].split_at_mut(k);
            transform(simd, past, transitions, present);
            // A message is normalised only after its use, so that the product need not wait for the division.
            let mut scale = Pack::ONE;
            if step > 0 {
                scale = normalize(simd, past);
                scales[step - 1] = scale;
            }
            for state in 0..k {
                present[state] = present[state].times(simd, scale).times(simd, evidence[state]);
            }
            for lane in lanes_of(restarts) {
                for state in 0..k {
                    present[state].0[lane] = initial[state] * evidence[state].0[lane];
                }
            }
        }
        let steps = restarts.len();
        scales[steps - 1] = normalize(simd, &mut filtered[steps * k..][..k]);
    }
}

struct Backward<'a> {
    chain: &'a Chain<'a>,
    block: &'a mut Block,
    message: &'a mut [Pack],
    smooth: bool,
}

impl StateKernel for Backward<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S, k: usize) {
        let Self { chain, block, message, smooth } = self;
        let (message, transposed) = (&mut message[..k], &chain.transposed[..k * k]);
        for (step, &restarts) in block.restarts.iter().enumerate().rev() {
            let evidence = &mut block.evidence[step * k..][..k];
            if smooth {
                let filtered = &block.filtered[(step + 1) * k..][..k];
                let (posterior, scale) =
                    (&mut block.posterior[step * k..][..k], block.scales[step]);
                for state in 0..k {
                    let future = message[state];
                    posterior[state] = filtered[state].times(simd, future);
                    evidence[state] = evidence[state].times(simd, scale).times(simd, future);
                }
            } else {
                for state in 0..k {
                    evidence[state] = evidence[state].times(simd, message[state]);
                }
                normalize(simd, evidence);
            }
            transform(simd, evidence, transposed, message);
            for lane in lanes_of(restarts) {
                for state in 0..k {
                    (message[state].0[lane], evidence[state].0[lane]) = (1.0, 0.0);
                }
            }
        }
    }
}

struct Transitions<'a>(&'a Block, usize, &'a mut [f64]);

impl Kernel for Transitions<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self(block, k, sums) = self;
        add_outer_products(simd, &block.filtered, &block.evidence[..block.span.steps * k], k, sums);
    }
}
