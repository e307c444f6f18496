//! Forward-backward in logarithms, a step at a time. It is for models with impossible moves, in which scaled
//! messages can lose a state that later turns out to be the only one.

use std::ops::Range;

use rankwise_core::{Result, check_memory};
use rayon::prelude::*;

use super::emitter::{Domain, Emitter, finite_log};
use super::pack::{LANES, Pack};
use super::plan::Plan;
use crate::hmm::{HmmModel, Sequences};

/// Each sequence's log-likelihood, and the posterior of each step and state in row-major order.
pub fn smooth_in_logs(model: &HmmModel, data: &Sequences) -> Result<(Vec<f64>, Vec<f64>)> {
    let (k, total) = (model.state_count(), data.step_count());
    check_memory("the messages", total, 4 * k)?;
    let (emitter, plan) = (Emitter::new(model, data, Domain::Logarithmic)?, Plan::new(total, k, 0));
    let mut logs = vec![0.0; total * k];
    for span in (0..plan.groups).flat_map(|group| plan.blocks(group, plan.within())) {
        let (mut evidence, mut shifts) =
            (vec![Pack::ZERO; span.steps * k], vec![Pack::ZERO; span.steps]);
        emitter.fill(span, &mut evidence, &mut shifts);
        for lane in 0..LANES {
            for (step, at) in span.inside(lane, total) {
                let pairs = logs[at * k..][..k].iter_mut().zip(&evidence[step * k..]);
                pairs.for_each(|(log, pack)| *log = pack.0[lane] + shifts[step].0[lane]);
            }
        }
    }
    let [initial, moves] = [&model.initial, &model.transitions]
        .map(|probabilities| Vec::from_iter(probabilities.iter().copied().map(finite_log)));
    let one = |steps: Range<usize>| smooth(&initial, &moves, &logs[steps.start * k..steps.end * k]);
    let (scores, posteriors): (_, Vec<_>) =
        Vec::from_iter(data.ranges()).into_par_iter().map(one).unzip();
    Ok((scores, posteriors.concat()))
}

fn smooth(initial: &[f64], moves: &[f64], logs: &[f64]) -> (f64, Vec<f64>) {
    let k = initial.len();
    let (mut messages, mut score) = (logs.to_vec(), 0.0);
    for first in (0..logs.len()).step_by(k) {
        let (past, present) = messages[..first + k].split_at_mut(first);
        for (state, own) in present.iter_mut().enumerate() {
            *own += match first {
                0 => initial[state],
                _ => log_sum((0..k).map(|from| past[first - k + from] + moves[from * k + state])),
            };
        }
        score += normalize(present);
    }
    let (mut future, mut onward) = (vec![0.0; k], vec![0.0; k]);
    for (message, logs) in messages.chunks_mut(k).zip(logs.chunks(k)).rev() {
        message.iter_mut().zip(&future).for_each(|(own, future)| *own += future);
        normalize(message);
        message.iter_mut().for_each(|own| *own = own.exp());
        (0..k).for_each(|state| onward[state] = future[state] + logs[state]);
        normalize(&mut onward);
        for (future, moves) in future.iter_mut().zip(moves.chunks(k)) {
            *future = log_sum(moves.iter().zip(&onward).map(|(a, b)| a + b));
        }
    }
    (score, messages)
}

fn normalize(logs: &mut [f64]) -> f64 {
    let sum = log_sum(logs.iter().copied());
    logs.iter_mut().for_each(|log| *log -= sum);
    sum
}

fn log_sum(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    top + logs.map(|log| (log - top).exp()).sum::<f64>().ln()
}
