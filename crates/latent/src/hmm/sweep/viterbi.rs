//! The likeliest path, in the same segments as forward-backward but in logarithms.

use rankwise_core::{Result, check_memory};
use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rayon::prelude::*;

use super::RunUp;
use super::emitter::{Domain, Emitter, IMPOSSIBLE, finite_log};
use super::pack::{LANES, Pack};
use super::plan::{Plan, Span, lanes_of};
use crate::hmm::{HmmModel, Sequences};

/// Scores that differ by less than this part are the same but for rounding.
const ROUNDING: f64 = 1e-10;

/// The likeliest state at each step, and the logarithm of the probability of that path and the data. That is below
/// [`IMPOSSIBLE`] if there is no path.
pub fn viterbi(model: &HmmModel, data: &Sequences) -> Result<(Vec<u32>, f64)> {
    let (k, total) = (model.state_count(), data.step_count());
    check_memory("the likeliest paths", total, k.div_ceil(4))?;
    let decoder = Decoder {
        data,
        emitter: Emitter::new(model, data, Domain::Logarithmic)?,
        initial: model.initial.iter().copied().map(finite_log).collect(),
        transposed: (0..k * k)
            .map(|at| finite_log(model.transitions[at % k * k + at / k]))
            .collect(),
    };
    let (plan, groups) = { RunUp::EXACT }.settle(data, |run_up| {
        // The restart behind the data points back to the best last state.
        let plan = Plan::new(total + 1, k, run_up);
        let groups = (0..plan.groups).into_par_iter().map(|group| decoder.decode(&plan, group));
        let groups: Vec<Group> = groups.collect();
        let agree = plan.seams(data).all(|[(left, above), (right, below)]| {
            groups[left].end.iter().zip(&groups[right].start).all(|(arrived, started)| {
                let (a, b) = (arrived.0[above], started.0[below]);
                (a - b).abs() <= ROUNDING * (1.0 - a) || a.max(b) < IMPOSSIBLE
            })
        });
        ((plan, groups), f64::from(u8::from(!agree)))
    });
    let (mut path, mut state) = (vec![0; total], 0);
    for segment in (0..LANES * plan.groups).rev() {
        let (origins, first) = (&groups[segment / LANES].origins, segment * plan.length);
        for step in (first.max(1)..(first + plan.length).min(total + 1)).rev() {
            state = origins[(step - first) * k + state][segment % LANES].into();
            path[step - 1] = state as u32;
        }
    }
    Ok((path, groups.iter().map(|group| group.log_probability).sum()))
}

struct Decoder<'a> {
    data: &'a Sequences,
    emitter: Emitter<'a>,
    initial: Vec<f64>,
    transposed: Vec<f64>,
}

/// What a group of segments found. A score is that of the best path to a state, less the best of all.
struct Group {
    start: Vec<Pack>,
    end: Vec<Pack>,
    /// For each step and state, the state before it on the best path.
    origins: Vec<[u16; LANES]>,
    log_probability: f64,
}

impl Decoder<'_> {
    fn decode(&self, plan: &Plan, group: usize) -> Group {
        let k = self.initial.len();
        let (mut scores, mut origins) = (vec![Pack::ZERO; k], Vec::with_capacity(plan.length * k));
        for span in plan.blocks(group, plan.before()) {
            self.advance(span, &mut scores, &mut origins);
            origins.clear();
        }
        let (start, mut log_probability) = (scores.clone(), 0.0);
        for span in plan.blocks(group, plan.within()) {
            let gains = self.advance(span, &mut scores, &mut origins);
            for lane in 0..LANES {
                let steps = span.inside(lane, self.data.step_count());
                log_probability += steps.map(|(step, _)| gains[step].0[lane]).sum::<f64>();
            }
        }
        Group { start, end: scores, origins, log_probability }
    }

    /// Returns what each step adds to the best path's logarithm.
    fn advance(
        &self,
        span: Span,
        scores: &mut [Pack],
        origins: &mut Vec<[u16; LANES]>,
    ) -> Vec<Pack> {
        let mut evidence = vec![Pack::ZERO; span.steps * scores.len()];
        let (mut gains, mut restarts) = (vec![Pack::ZERO; span.steps], Vec::new());
        span.find_restarts(self.data, &mut restarts);
        self.emitter.fill(span, &mut evidence, &mut gains);
        let (evidence, restarts) = (&mut evidence[..], &restarts[..]);
        Isa::best().run(Advance {
            decoder: self,
            evidence,
            restarts,
            scores,
            origins,
            gains: &mut gains,
        });
        gains
    }
}

struct Advance<'a> {
    decoder: &'a Decoder<'a>,
    evidence: &'a mut [Pack],
    restarts: &'a [u8],
    scores: &'a mut [Pack],
    origins: &'a mut Vec<[u16; LANES]>,
    gains: &'a mut [Pack],
}

impl Kernel for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { decoder, evidence, restarts, scores, origins, gains } = self;
        let k = scores.len();
        for (step, next) in evidence.chunks_exact_mut(k).enumerate() {
            let mut top = Pack::splat(f64::NEG_INFINITY);
            for (state, moves) in decoder.transposed.chunks_exact(k).enumerate() {
                let (mut best, mut origin) = best_move(simd, scores, moves);
                for lane in lanes_of(restarts[step]) {
                    best.0[lane] = decoder.initial[state];
                    origin[lane] =
                        scores.iter().position(|score| score.0[lane] == 0.0).unwrap_or(0) as u16;
                }
                origins.push(origin);
                next[state] = next[state].plus(simd, best);
                top = top.max(simd, next[state]);
            }
            for (score, next) in scores.iter_mut().zip(next) {
                *score = next.minus(simd, top);
            }
            gains[step] = gains[step].plus(simd, top);
        }
    }
}

/// The greatest sum of a score and a move, and the first state that has it.
#[inline(always)]
fn best_move<S: Lanes>(simd: S, scores: &[Pack], moves: &[f64]) -> (Pack, [u16; LANES]) {
    let (mut best, mut origin) = (Pack::splat(f64::NEG_INFINITY), Pack::ZERO);
    for (state, (score, &cost)) in (0..).zip(scores.iter().zip(moves)) {
        let (candidate, state) =
            (score.plus(simd, Pack::splat(cost)), simd.splat_f64s(f64::from_bits(state)));
        for (at, origin) in origin.vectors_mut::<S>().iter_mut().enumerate() {
            let wins =
                simd.greater_than_f64s(candidate.vectors::<S>()[at], best.vectors::<S>()[at]);
            *origin = simd.select_f64s(wins, state, *origin);
        }
        best = best.max(simd, candidate);
    }
    (best, std::array::from_fn(|lane| origin.0[lane].to_bits() as u16))
}
