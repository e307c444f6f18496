//! The choice among starts, and the repair of the best.

use rankwise_core::{Error, Observer, Result, Silent, StopRule};

use super::em::Climb;
use super::exchange::proposals;
use super::start::Starter;
use super::{Covariance, MixtureModel, Start};

/// The passes of a heat. After each, the starts that cannot catch up drop out.
const HEAT: usize = 2;

/// The most heats.
const HEATS: usize = 6;

/// A start is taken to have at most this many times its estimated remaining gain ahead of it.
const HOPE: f64 = 8.0;

/// Gains below this many standard deviations of what sampling noise adds to the log-likelihood do not count.
const NOISE: f64 = 0.1;

/// The probability above which a mean clearly belongs to a component.
const CLEAR: f64 = 0.99;

pub struct Search<'a> {
    pub starter: &'a Starter<'a>,
    /// The observations that the starter's rows stand for.
    pub observations: f64,
    /// Those that they amount to themselves, which are fewer if they are a sample.
    pub rows: f64,

    pub observer: &'a dyn Observer,
}

impl Search<'_> {
    /// The likeliest of these starts as they stand, if any can be made.
    pub fn best_unpolished(&self, starts: &[Start]) -> Option<(Start, MixtureModel)> {
        let made = starts.iter().filter_map(|&start| {
            let model = self.starter.make(start, true, 0)?;
            Some((model.height(self.starter.data), start, model))
        });
        made.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, start, model)| (start, model))
    }

    /// Races the starts, each made in so many `attempts`, and repairs the winner.
    pub fn best(&self, starts: &[Start], attempts: usize) -> Result<(Start, MixtureModel)> {
        let mut field: Vec<(Start, Climb)> = Vec::new();
        for attempt in 0..attempts {
            let random = |start: &&Start| attempt == 0 || Start::CLUSTERINGS.contains(start);
            for &start in starts.iter().filter(random) {
                self.observer.step("starting", field.len(), starts.len() * attempts)?;
                let model = self.starter.make(start, false, attempt as u64);
                let climb = model.and_then(|model| Climb::new(model, self.starter.data).ok());
                field.extend(
                    climb
                        .filter(|new| !field.iter().any(|(_, old)| self.ties(new, old)))
                        .map(|climb| (start, climb)),
                );
            }
        }
        for _ in 0..HEATS {
            if field.len() < 2 {
                break;
            }
            field.iter_mut().try_for_each(|(_, climb)| self.advance(climb))?;
            // The earlier start wins a tie.
            let leader = (0..field.len())
                .reduce(|a, b| if self.beats(&field[b].1, &field[a].1) { b } else { a });
            let leader = field.remove(leader.unwrap_or(0));
            field.retain(|(_, climb)| {
                self.may_beat(climb, &leader.1) && !agree(&climb.model, &leader.1.model)
            });
            field.insert(0, leader);
        }
        let (start, climb) = field.into_iter().next().ok_or_else(no_start)?;
        Ok((start, self.repair(climb)?.model))
    }

    /// The best diagonal model, as a start for full covariances, if these gain less than Akaike's criterion asks.
    /// A race among full ones would then cost d times as much, and be decided by the noise that they fit.
    pub fn best_uncorrelated(
        &self,
        starts: &[Start],
        attempts: usize,
    ) -> Result<Option<(Start, MixtureModel)>> {
        let (starter, data) = (&self.starter.with_form(Covariance::Diagonal)?, self.starter.data);
        let (start, diagonal) = Search { starter, ..*self }.best(starts, attempts)?;
        let judge = || {
            let model = self.starter.widen(&diagonal)?;
            let before = model.statistics(data, 0.0).ok()?;
            let after = before.solve().ok()?;
            let gain = after.height(data) - before.log_likelihood() / before.count();
            let added = (model.parameters() - diagonal.parameters()) as f64;
            let sound = after.thin(self.observations).next().is_none();
            (sound && gain * self.rows < added).then_some((start, model))
        };
        Ok(judge())
    }

    /// Moves components from where two do the work of one to where one does the work of two, while that gains.
    fn repair(&self, mut best: Climb) -> Result<Climb> {
        let k = best.model.weights.len();
        for round in (0..k).filter(|_| k > 2) {
            self.observer.step("exchanging", round, k)?;
            self.advance(&mut best)?;
            let mut winner = None;
            for model in proposals(&best.model, self.starter.data, self.observations)? {
                let mut rival = Climb::new(model, self.starter.data)?;
                for _ in 0..HEATS {
                    if !self.beats(&rival, &best) && self.may_beat(&rival, &best) {
                        self.advance(&mut rival)?;
                    }
                }
                if self.beats(&rival, &best) {
                    winner = Some(rival);
                    break;
                }
            }
            let Some(rival) = winner else { break };
            best = rival;
        }
        Ok(best)
    }

    fn advance(&self, climb: &mut Climb) -> Result<()> {
        let max_iterations = climb.heights.len() - 1 + HEAT;
        let stop = StopRule { max_iterations, tolerance: self.tolerance(climb) };
        climb.run(self.starter.data, stop, &Silent).map(drop)
    }

    /// Fitting p parameters to noise gains χ²/2 nats, with p degrees of freedom.
    fn tolerance(&self, climb: &Climb) -> f64 {
        NOISE * (climb.model.parameters() as f64 / 2.0).sqrt() / self.rows
    }

    fn may_beat(&self, a: &Climb, b: &Climb) -> bool {
        a.height + HOPE * a.remaining > b.height + self.tolerance(a)
    }

    fn ties(&self, a: &Climb, b: &Climb) -> bool {
        (a.height - b.height).abs() <= self.tolerance(a)
    }

    /// A component that has collapsed on a few rows makes any likelihood, so fewer of those come first.
    fn beats(&self, a: &Climb, b: &Climb) -> bool {
        let thin = |climb: &Climb| climb.model.thin(self.observations).count();
        thin(a) < thin(b) || (thin(a) == thin(b) && a.height > b.height && !self.ties(a, b))
    }
}

/// Whether each mean of one model clearly belongs to a different component of the other, so that EM is taking both
/// to one place.
fn agree(a: &MixtureModel, b: &MixtureModel) -> bool {
    [(a, b), (b, a)].into_iter().all(|(a, b)| {
        let claims = a.responsibilities(b.means());
        claims.is_ok_and(|claims| claims.col_iter().all(|claim| claim.norm_max() > CLEAR))
    })
}

pub fn no_start() -> Error {
    Error::Data(
        "the data does not meet the conditions of the start asked for; leave the choice open"
            .into(),
    )
}
