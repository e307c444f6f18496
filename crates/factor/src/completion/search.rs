//! Chooses the rank and the penalty by the error on held-out entries.

use rand::RngExt;
use rankwise_core::{Csr, Observer, Progress, Result, StopRule, stream};

use super::descent::{EXACT, Goal, Problem};
use super::entries::ByRow;
use super::factors::Factors;
use super::gaussian::{Gaussian, Restraint};

/// One entry in this many is held out, until that would be more than `ENOUGH_HELD_OUT`.
const PARTS: usize = 10;
const ENOUGH_HELD_OUT: usize = 100_000;

/// Small data is split in several ways, to hold out about this many entries in all.
const FEW_HELD_OUT: usize = 1000;

/// The least fall in held-out error, as a share of it, that pays for another step or more components.
const GAIN: f64 = 5e-4;

/// A relative error at which to look no further.
const PERFECT: f64 = 1e-8;

/// The usual ratio of one penalty to the one before.
const STEP: f64 = 0.7;

/// Fits along the way start from their neighbours, and need only be good enough to compare.
pub(super) const BRIEF: StopRule = StopRule { max_iterations: 12, tolerance: 2e-3 };

/// The ratio of one weight of a normal distribution's prior to the next.
const PRIOR_STEP: f64 = 4.0;

/// One fit made while choosing the rank and the penalty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompletionTrial {
    /// Its penalty.
    pub penalty: f64,
    /// The number of components that it kept.
    pub rank: usize,
    /// Its root mean square error on held-out entries, in standard deviations if the columns were
    /// standardised.
    pub error: f64,
}

/// One split of the entries.
struct Fold {
    training: Problem<'static>,
    held_out: Vec<(usize, usize, f64)>,
}

/// A fit to each fold.
#[derive(Clone)]
pub(super) struct Candidate {
    pub fits: Vec<Factors>,
    pub penalty: f64,
    error: f64,
}

impl Candidate {
    pub fn rank(&self) -> usize {
        self.fits.iter().map(Factors::rank).max().unwrap_or(0)
    }

    fn beats(&self, other: &Self) -> bool {
        self.error < other.error * (1.0 - GAIN)
    }
}

/// A normal distribution fitted to each fold.
pub(super) struct GaussianCandidate {
    pub fits: Vec<Gaussian>,
    pub restraint: Restraint,
    pub judged: Candidate,
}

/// A search over fixed folds.
pub(super) struct Search<'a> {
    folds: Vec<Fold>,
    /// The penalty, if it is not to be chosen.
    penalty: Option<f64>,
    top_penalty: f64,
    /// The held-out error of a perfect fit.
    exact: f64,
    observer: &'a dyn Observer,
    pub trials: Vec<CompletionTrial>,
}

impl<'a> Search<'a> {
    /// Splits `entries`, or gives `None` if there are too few. The split depends only on their number
    /// and the seed.
    pub fn new(
        all: Csr,
        penalty: Option<f64>,
        biases: bool,
        seed: u64,
        observer: &'a dyn Observer,
    ) -> Result<Option<Self>> {
        let entries = all.view();
        let count = entries.nnz();
        if count < 2 {
            return Ok(None);
        }
        // Each run of entries gives one to each part, so that no row loses more than its share.
        let parts = PARTS.max(count / ENOUGH_HELD_OUT).min(count);
        let split = |index: usize| {
            let (mut random, mut position, mut chosen) = (stream(seed, 0), 0, 0);
            let mut held_out = Vec::new();
            let rows = entries.rows().enumerate().map(|(i, (columns, values))| {
                let mut kept = Vec::with_capacity(columns.len());
                for (&j, &value) in columns.iter().zip(values) {
                    if position % parts == 0 {
                        chosen = (random.random_range(0..parts) + index) % parts;
                    }
                    if position % parts == chosen {
                        held_out.push((i, j as usize, value));
                    } else {
                        kept.push((j, value));
                    }
                    position += 1;
                }
                kept
            });
            Ok((Csr::from_rows(entries.ncols(), rows)?, held_out))
        };
        let folds = (FEW_HELD_OUT * parts).div_ceil(count).min(parts / 2);
        let splits = (0..folds).map(split).collect::<Result<Vec<_>>>()?;
        // Makes room for the copies by column.
        drop(all);
        let fold = |(kept, held_out)| {
            Ok(Fold { training: Problem::new(ByRow::Owned(kept), biases, seed)?, held_out })
        };
        let mut folds = splits.into_iter().map(fold).collect::<Result<Vec<_>>>()?;
        let first = &mut folds[0].training;
        let top_penalty = first.top_penalty()?;
        // Measured against what the biases leave, unless that is lost in the entries' rounding.
        let exact = (PERFECT * first.unexplained().sqrt()).max(1e-12 * first.energy.sqrt());
        let exact = exact / (count as f64).sqrt();
        Ok(Some(Self { folds, penalty, top_penalty, exact, observer, trials: Vec::new() }))
    }

    /// The column, value and prediction of each held-out entry.
    pub fn predictions<'s>(
        &'s self,
        fits: &'s [Factors],
    ) -> impl Iterator<Item = (usize, f64, f64)> + 's {
        self.folds.iter().zip(fits).flat_map(|(fold, fit)| {
            fold.held_out.iter().map(|&(i, j, value)| (j, value, fit.predict(i, j)))
        })
    }

    fn judge(&mut self, fits: Vec<Factors>, penalty: f64) -> Candidate {
        let error = root_mean_square(self.predictions(&fits).map(|(_, value, fit)| value - fit));
        let candidate = Candidate { fits, penalty, error: error.max(self.exact) };
        self.trials.push(CompletionTrial { penalty, rank: candidate.rank(), error });
        candidate
    }

    /// Whether `candidate` predicts the held-out entries better than the biases alone do: twice as
    /// well, or by three standard errors, since it is the best of many.
    pub fn beats_biases(&self, candidate: &Candidate) -> bool {
        let folds = self.folds.iter().zip(&candidate.fits);
        let gains = Vec::from_iter(folds.flat_map(|(Fold { training, held_out }, fit)| {
            held_out.iter().map(|&(i, j, value)| {
                (value - training.start.predict(i, j)).powi(2) - (value - fit.predict(i, j)).powi(2)
            })
        }));
        let count = gains.len() as f64;
        let gain = gains.iter().sum::<f64>() / count;
        let doubt = root_mean_square(gains.iter().map(|each| each - gain)) / count.sqrt();
        gain > (3.0 * doubt).min(3.0 * candidate.error.powi(2))
    }

    fn without_components(&mut self) -> Candidate {
        let fits = self.folds.iter().map(|fold| fold.training.start.clone()).collect();
        self.judge(fits, self.top_penalty)
    }

    /// Tells the observer of the search, whatever it hears of one fit.
    fn watch(&self) -> impl Observer + use<'a> {
        let (done, observer) = (self.trials.len(), self.observer);
        let progress = Progress { stage: "choosing", done, limit: (done + 1).next_multiple_of(64) };
        move |_| observer.observe(progress)
    }

    /// Fits every fold, starting from the fits of `from`.
    fn attempt(&mut self, from: &Candidate, room: Room, penalty: f64) -> Result<Candidate> {
        let watch = self.watch();
        let fit = |(fold, from): (&mut Fold, &Factors)| {
            let rank = match room {
                Room::Fixed(rank) => rank,
                Room::Growing(most) => most.min((2 * from.rank()).max(16)),
            };
            let mut fit = from.retain(|c| c < rank)?;
            fold.training.descend(&mut fit, Goal { penalty, rank, stop: BRIEF }, &watch)?;
            Ok(fit)
        };
        let fits = self.folds.iter_mut().zip(&from.fits).map(fit).collect::<Result<_>>()?;
        Ok(self.judge(fits, penalty))
    }

    /// The best penalty for this `room`: down from that of `from` while the error falls, or else up.
    fn tune(&mut self, from: &Candidate, room: Room) -> Result<Candidate> {
        if let Some(penalty) = self.penalty {
            let mut last = from.clone();
            for penalty in approach(from.penalty, penalty) {
                last = self.attempt(&last, room, penalty)?;
            }
            return Ok(last);
        }
        let first = from.penalty.min(STEP * self.top_penalty);
        let mut best = self.attempt(from, room, first)?;
        let (mut last, mut step) = (best.clone(), STEP);
        while last.error > self.exact && last.penalty > EXACT * EXACT * self.top_penalty {
            let next = self.attempt(&last, room, last.penalty * step)?;
            // While the error falls in proportion to the penalty, its floor is still far off.
            let proportional = next.error < last.error * step.powf(0.7);
            step = if proportional { (step * step).max(0.1) } else { STEP };
            // Near the top, too little of the signal is in for the error to show a trend.
            let early = next.penalty > 0.3 * self.top_penalty && next.error < 1.01 * best.error;
            let better = next.beats(&best);
            if better {
                best = next.clone();
            } else if !early {
                break;
            }
            last = next;
        }
        while best.penalty >= first && best.penalty < STEP * self.top_penalty {
            let next = self.attempt(&best, room, best.penalty / STEP)?;
            if !next.beats(&best) {
                break;
            }
            best = next;
        }
        Ok(best)
    }

    /// The best penalty for the given `room`.
    pub fn choose_penalty(&mut self, room: Room) -> Result<Candidate> {
        let start = self.without_components();
        let best = self.tune(&start, room)?;
        self.halve_step(best, room)
    }

    /// Tries the penalties half a step to either side.
    fn halve_step(&mut self, best: Candidate, room: Room) -> Result<Candidate> {
        if self.penalty.is_none() && best.rank() > 0 && best.error > self.exact {
            for ratio in [STEP.sqrt().recip(), STEP.sqrt()] {
                let next = self.attempt(&best, room, best.penalty * ratio)?;
                if next.error < best.error {
                    return Ok(next);
                }
            }
        }
        Ok(best)
    }

    /// Doubles the rank while that helps, then sheds the components that do not.
    pub fn choose_rank(&mut self, most: usize) -> Result<Candidate> {
        let mut best = self.without_components();
        let (mut last, mut rank, mut misses) = (best.clone(), 0, 0);
        while rank < most && misses < 2 && best.error > self.exact {
            rank = (2 * rank).clamp(2.min(most), most);
            last = self.tune(&last, Room::Fixed(rank))?;
            if last.beats(&best) {
                (best, misses) = (self.shed(last.clone())?, 0);
            } else {
                misses += 1;
            }
            if last.rank() < rank {
                break;
            }
            if misses == 0 && best.error < 0.99 * last.error {
                // Shedding has shown that this rank was already too high.
                (last, misses) = (best.clone(), 1);
            }
        }
        best.penalty = self.penalty.unwrap_or(best.penalty);
        let room = Room::Fixed(best.rank());
        self.halve_step(best, room)
    }

    /// The best normal distribution of the rows, if it beats `rival`. The trials are the winner's.
    pub fn choose_gaussian(
        &mut self,
        rank: Option<usize>,
        rival: &Candidate,
    ) -> Result<Option<GaussianCandidate>> {
        if rival.error <= 10.0 * self.exact {
            return Ok(None);
        }
        let earlier = self.trials.len();
        let start = Vec::from_iter(self.folds.iter().map(|f| Gaussian::new(f.training.rows())));
        let columns = self.folds[0].training.rows().ncols();
        let first = Restraint { prior_rows: 1.0, rank: rank.unwrap_or(columns).min(columns - 1) };
        let mut best = self.attempt_gaussian(&start, first)?;
        for step in [PRIOR_STEP, PRIOR_STEP.recip()] {
            loop {
                let prior_rows = best.restraint.prior_rows * step;
                let next = self.attempt_gaussian(&best.fits, Restraint { prior_rows, ..first })?;
                if !next.judged.beats(&best.judged) {
                    break;
                }
                best = next;
            }
            if best.restraint.prior_rows > first.prior_rows {
                break;
            }
        }
        let likeliest = best.fits[0].likeliest_rank();
        if rank.is_none() && likeliest < first.rank {
            let fewer =
                self.attempt_gaussian(&best.fits, Restraint { rank: likeliest, ..best.restraint })?;
            if !best.judged.beats(&fewer.judged) {
                best = fewer;
            }
        }
        let wins = best.judged.beats(rival);
        self.trials.drain(if wins { 0..earlier } else { earlier..self.trials.len() });
        Ok(wins.then_some(best))
    }

    fn attempt_gaussian(
        &mut self,
        from: &[Gaussian],
        restraint: Restraint,
    ) -> Result<GaussianCandidate> {
        let (mut fits, mut factors) = (from.to_vec(), Vec::new());
        for (fold, fit) in self.folds.iter().zip(&mut fits) {
            let entries = fold.training.rows();
            fit.fit(entries, restraint, BRIEF, &self.watch())?;
            factors.push(fit.factors(entries)?);
        }
        Ok(GaussianCandidate { judged: self.judge(factors, fits[0].penalty()), fits, restraint })
    }

    /// Tries the lower ranks that the components of `best` suggest, while they do better.
    fn shed(&mut self, mut best: Candidate) -> Result<Candidate> {
        // Spare components repair some of the penalty's shrinkage, which a refit will undo; so first
        // allow the error to double without them.
        let mut refuted = 0;
        for allowance in [1.0, 0.03] {
            while let Some(rank) = self.sufficient_rank(&best, allowance).filter(|&k| k > refuted) {
                let fewer = self.tune(&best, Room::Fixed(rank))?;
                // A tie goes to the higher rank, which gains more from the held-out entries' return.
                if fewer.beats(&best) || fewer.error <= self.exact {
                    best = fewer;
                } else {
                    refuted = rank;
                }
            }
        }
        Ok(best)
    }

    /// The fewest leading components, if not all, that do nearly all of the work, and whose squared
    /// error exceeds that of all by at most the share `allowance`.
    fn sufficient_rank(&self, candidate: &Candidate, allowance: f64) -> Option<usize> {
        let rank = candidate.rank();
        let mut errors = vec![0.0; rank + 1];
        for (fold, fit) in self.folds.iter().zip(&candidate.fits) {
            let [rows, columns] = [0, 1].map(|side| fit.components(side));
            for &(i, j, value) in &fold.held_out {
                let mut error = value - fit.predict(i, j);
                for c in (0..=rank).rev() {
                    error += if c < fit.rank() { rows[(i, c)] * columns[(j, c)] } else { 0.0 };
                    errors[c] += error * error;
                }
            }
        }
        let held_out: usize = self.folds.iter().map(|fold| fold.held_out.len()).sum();
        let perfect = held_out as f64 * (10.0 * self.exact).powi(2);
        let slack = ((errors[0] - errors[rank]) / 100.0).min(allowance * errors[rank]).max(perfect);
        (1..rank).find(|&c| errors[c] <= errors[rank] + slack)
    }
}

/// How many components a trial may have.
#[derive(Clone, Copy)]
pub(super) enum Room {
    /// This many.
    Fixed(usize),
    /// Twice as many as it starts with, up to this many.
    Growing(usize),
}

/// Penalties that fall from below `from` and end at `to`. Components then join in order of size; a
/// small penalty from the start would let the first ones fit the sampling pattern instead.
pub(super) fn approach(from: f64, to: f64) -> impl Iterator<Item = f64> {
    let falling = std::iter::successors(Some(from), |penalty| Some(0.3 * penalty)).skip(1);
    falling.take_while(move |&penalty| penalty > (1.5 * to).max(EXACT * from)).chain([to])
}

pub(super) fn root_mean_square(errors: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = errors.fold((0.0, 0.0), |(sum, count), e| (sum + e * e, count + 1.0));
    (sum / f64::max(count, 1.0)).sqrt()
}
