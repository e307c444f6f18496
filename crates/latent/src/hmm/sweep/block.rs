//! The scaled forward and backward recursions over one block.

use rankwise_linalg::simd::{Isa, Kernel, Lanes};

use super::Chain;
use super::pack::{LANES, Pack, add_outer_products, normalize, transform};
use super::plan::{Span, lanes_of};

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
        Isa::best().run(Forward(chain, self));
        message.copy_from_slice(&self.filtered[self.span.steps * chain.k..][..chain.k]);
    }

    /// Takes the backward message from the last step to the one before the block. With `smooth` it is scaled by
    /// the forward recursion, which must have run, and the posterior is found too.
    pub fn backward(&mut self, chain: &Chain<'_>, message: &mut [Pack], smooth: bool) {
        Isa::best().run(Backward { chain, block: self, message, smooth });
        if !smooth {
            return;
        }
        for lane in 0..LANES {
            let outside = self.span.inside(lane, chain.data.step_count()).len() * chain.k;
            for at in outside..self.span.steps * chain.k {
                (self.posterior[at].0[lane], self.evidence[at].0[lane]) = (0.0, 0.0);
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

    /// The same, summed over the steps that lie among the `total` of the data.
    pub fn log_likelihood(&self, total: usize) -> f64 {
        let mut sum = 0.0;
        for lane in 0..LANES {
            // Logarithms are slow, so scales are multiplied for as long as that is safe.
            let (mut shifts, mut product) = (0.0, 1.0);
            for (step, _) in self.span.inside(lane, total) {
                shifts += self.shifts[step].0[lane];
                product *= self.scales[step].0[lane];
                if product > 1e200 {
                    shifts -= std::mem::replace(&mut product, 1.0).ln();
                }
            }
            sum += shifts - product.ln();
        }
        sum
    }
}

struct Forward<'a>(&'a Chain<'a>, &'a mut Block);

impl Kernel for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self(&Chain { k, model, .. }, block) = self;
        for (step, &restarts) in block.restarts.iter().enumerate() {
            let (past, present) = block.filtered[step * k..][..2 * k].split_at_mut(k);
            transform(simd, past, &model.transitions, present);
            for lane in lanes_of(restarts) {
                present
                    .iter_mut()
                    .zip(&model.initial)
                    .for_each(|(own, &start)| own.0[lane] = start);
            }
            for (own, &evidence) in present.iter_mut().zip(&block.evidence[step * k..]) {
                *own = own.times(simd, evidence);
            }
            block.scales[step] = normalize(simd, present);
        }
    }
}

struct Backward<'a> {
    chain: &'a Chain<'a>,
    block: &'a mut Block,
    message: &'a mut [Pack],
    smooth: bool,
}

impl Kernel for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { chain, block, message, smooth } = self;
        let k = message.len();
        for (step, &restarts) in block.restarts.iter().enumerate().rev() {
            let evidence = &mut block.evidence[step * k..][..k];
            if smooth {
                let filtered = &block.filtered[(step + 1) * k..][..k];
                let (posterior, scale) =
                    (&mut block.posterior[step * k..][..k], block.scales[step]);
                for state in 0..k {
                    posterior[state] = filtered[state].times(simd, message[state]);
                    evidence[state] =
                        evidence[state].times(simd, scale).times(simd, message[state]);
                }
            } else {
                for state in 0..k {
                    evidence[state] = evidence[state].times(simd, message[state]);
                }
                normalize(simd, evidence);
            }
            transform(simd, evidence, &chain.transposed, message);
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
