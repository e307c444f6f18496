//! The choice among starts, and the repair of the best.

use rankwise_core::{Error, Observer, Result, Silent, StopRule};

use super::em::Climb;
use super::exchange::proposals;
use super::start::Starter;
use super::{MixtureModel, Start};

/// The passes of a heat. After each, the worse half of the starts drops out.
const HEAT: usize = 4;

/// The passes in which an exchange of components must overtake the model that it came from.
const TRIAL: usize = 12;

pub struct Search<'a> {
    pub starter: &'a Starter<'a>,
    /// The observations that the starter's rows stand for.
    pub observations: f64,
    /// Gains in mean log density below this do not count.
    pub tolerance: &'a dyn Fn(&MixtureModel) -> f64,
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
        while field.len() > 1 {
            field.iter_mut().try_for_each(|(_, climb)| self.advance(climb, HEAT))?;
            // The earlier start wins a tie.
            for place in 1..field.len() {
                let ahead =
                    field[..place].iter().position(|(_, old)| self.beats(&field[place].1, old));
                field[ahead.unwrap_or(place)..=place].rotate_right(1);
            }
            field.truncate(field.len().div_ceil(2));
        }
        let (start, climb) = field.pop().ok_or_else(no_start)?;
        Ok((start, self.repair(climb)?.model))
    }

    /// Moves components from where two do the work of one to where one does the work of two, while that gains.
    fn repair(&self, mut best: Climb) -> Result<Climb> {
        let k = best.model.weights.len();
        for round in (0..k).filter(|_| k > 2) {
            self.observer.step("exchanging", round, k)?;
            self.advance(&mut best, HEAT)?;
            let mut winner = None;
            for model in proposals(&best.model, self.starter.data, self.observations)? {
                let mut rival = Climb::new(model, self.starter.data)?;
                for _ in 0..TRIAL / HEAT {
                    if !self.beats(&rival, &best) {
                        self.advance(&mut rival, HEAT)?;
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

    fn advance(&self, climb: &mut Climb, passes: usize) -> Result<()> {
        let max_iterations = climb.heights.len() - 1 + passes;
        let stop = StopRule { max_iterations, tolerance: (self.tolerance)(&climb.model) };
        climb.run(self.starter.data, stop, &Silent).map(drop)
    }

    fn ties(&self, a: &Climb, b: &Climb) -> bool {
        (a.height - b.height).abs() <= (self.tolerance)(&a.model)
    }

    /// A component that has collapsed on a few rows makes any likelihood, so fewer of those come first.
    fn beats(&self, a: &Climb, b: &Climb) -> bool {
        let thin = |climb: &Climb| climb.model.thin(self.observations).count();
        thin(a) < thin(b) || (thin(a) == thin(b) && a.height > b.height && !self.ties(a, b))
    }
}

pub fn no_start() -> Error {
    Error::Data(
        "the data does not meet the conditions of the start asked for; leave the choice open"
            .into(),
    )
}
