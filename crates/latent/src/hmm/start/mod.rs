//! Where Baum-Welch may start: the moment estimates, and guesses in case the moments fall short.

mod cells;
mod guess;
mod triples;
mod windows;

use rankwise_core::{Result, Silent, StopRule, stream};
use rayon::prelude::*;

use self::cells::Cells;
use self::guess::guess;
use self::triples::{MOST_SYMBOLS, Triples};
use self::windows::Windows;
use super::climb::Climb;
use super::sequences::Steps;
use super::{Covariance, HmmModel, Sequences};

const WIDTHS: [usize; 7] = [1, 4, 16, 64, 256, 1024, 4096];

/// Fewer triples of wide windows than this say nothing.
const FEWEST_WINDOWS: f64 = 16.0;

/// A start that will be polished takes about this many wide windows, and this many single steps.
const ENOUGH_WINDOWS: usize = 1 << 11;
const ENOUGH_STEPS: usize = 1 << 15;

/// It takes more if the alphabet is large: this many steps for each symbol.
const STEPS_A_SYMBOL: usize = 64;

/// The guesses that are tried when the moments show every state, and when they do not.
const GUESSES: [usize; 2] = [2, 8];

/// The runs of k-means that are tried in that case, for measurements.
const CLUSTERINGS: u64 = 4;

/// EM on the triples stops at a gain, in nats, far below what is significant.
const TRIPLE_RULE: StopRule = StopRule { max_iterations: 600, tolerance: 0.01 };

/// What the moments of the data show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// The number of states that stand clear of sampling noise, up to k.
    pub rank: usize,
    /// The number of symbols that occur, or of the cells that measurements were sorted into.
    pub symbols: usize,
}

/// How to look for starts.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub k: usize,
    pub seed: u64,
    pub form: Covariance,
    pub floor: &'a [f64],
    /// Whether Baum-Welch follows. If not, the estimates use all the data, and are guesses only as a last resort.
    pub polished: bool,
}

impl Search<'_> {
    pub fn starts(&self, data: &Sequences) -> Result<(Vec<HmmModel>, Evidence)> {
        let k = self.k;
        let excerpt =
            data.measurements().and_then(|_| self.excerpt(data, ENOUGH_STEPS.max(1000 * k)));
        let data = excerpt.as_ref().unwrap_or(data);
        let Some(rows) = data.measurements() else { return self.discrete(data) };
        let cells = Cells::new(data, rows, self.form, self.floor);
        let partition = cells.partition(Cells::count_for(k), &mut stream(self.seed, 0))?;
        let (starts, evidence) = self.discrete(&partition)?;
        let labels = partition.symbols().unwrap_or_default();
        let tries = if evidence.rank == k { 1 } else { CLUSTERINGS };
        let clusters =
            (1..=tries).into_par_iter().map(|at| cells.clusters(k, &mut stream(self.seed, at)));
        let mut models = clusters.collect::<Result<Vec<_>>>()?;
        if !self.polished && evidence.rank == k {
            models = vec![cells.lift(starts[0].clone(), labels, true)?];
        }
        let lifted = starts.into_par_iter().map(|start| cells.lift(start, labels, false));
        models.extend(lifted.collect::<Result<Vec<_>>>()?);
        Ok((models, evidence))
    }

    fn discrete(&self, data: &Sequences) -> Result<(Vec<HmmModel>, Evidence)> {
        let (Self { k, seed, .. }, all) = (*self, Symbols::new(data));
        let size = all.frequencies.len();
        let symbols = all.frequencies.iter().filter(|&&share| share > 0.0).count();
        let triples = (size <= MOST_SYMBOLS).then(|| Triples::count(&all));
        let survey = |width: usize| -> Result<_> {
            let windows = match &triples {
                Some(triples) if width == 1 => Windows::of_triples(&all, triples)?,
                _ => {
                    let enough = if width == 1 { ENOUGH_STEPS } else { ENOUGH_WINDOWS * width };
                    let excerpt = self.excerpt(data, enough.max(STEPS_A_SYMBOL * size));
                    Windows::new(
                        &excerpt.as_ref().map(Symbols::new).unwrap_or_else(|| all.clone()),
                        width,
                    )?
                }
            };
            let enough = width == 1 || windows.count() >= FEWEST_WINDOWS;
            Ok((if enough { windows.rank(k, seed)? } else { 1 }, windows))
        };
        let surveys = WIDTHS.into_par_iter().map(survey).collect::<Result<Vec<_>>>()?;
        let rank = surveys.iter().map(|survey| survey.0).max().unwrap_or(1);

        let triples = triples.as_ref().filter(|_| surveys[0].1.count() > 0.0);
        // The model after EM on the triples, if there are any, with its likelihood there.
        let on_triples = |model: HmmModel| -> Result<(f64, HmmModel)> {
            let Some(triples) = triples else { return Ok((0.0, model)) };
            let mut climb = Climb::new(model, triples)?;
            climb.run(TRIPLE_RULE, &Silent).map(|_| (climb.log_likelihood, climb.model))
        };
        let estimate = |(shown, windows): &(usize, Windows)| {
            if *shown < 2 || 2 * shown <= rank || k > symbols {
                return Ok(None);
            }
            let model = windows.estimate(k, &all.frequencies, seed)?;
            match model {
                Some(model) if windows.width == 1 => Ok(Some(on_triples(model)?.1)),
                model => Ok(model),
            }
        };
        let estimates = surveys.par_iter().map(estimate).collect::<Result<Vec<_>>>()?;
        let mut starts = Vec::from_iter(estimates.into_iter().flatten());
        let guesses = match (self.polished, starts.is_empty()) {
            _ if k == 1 => 1,
            (false, false) => 0,
            (_, none) => GUESSES[usize::from(none || rank < k)],
        };
        let guessed = |number: usize| guess(&all, k, number, &mut stream(seed, number as u64 + 8));
        // Triples are a cheap way to improve quick chains, if they show anything, and to choose among many.
        let mut improved = Vec::new();
        if triples.is_some() && (k == 1 || surveys[0].0 > 1) {
            let affordable = (all.symbols.len() / (4 * size.pow(3))).clamp(1, 6);
            let tries = (0..guesses.div_ceil(4) * affordable).into_par_iter();
            improved =
                tries.map(|at| on_triples(guessed(2 * (guesses + at)))).collect::<Result<_>>()?;
            improved.sort_by(|a, b| b.0.total_cmp(&a.0));
            improved.truncate(guesses.div_ceil(4));
        }
        let plain = (improved.len()..guesses).map(guessed);
        starts.extend(improved.into_iter().map(|(_, model)| model).chain(plain));
        Ok((starts, Evidence { rank, symbols }))
    }

    fn excerpt(&self, data: &Sequences, size: usize) -> Option<Sequences> {
        self.polished.then(|| data.excerpt(size)).flatten()
    }
}

/// Sequences that are known to be of symbols.
#[derive(Clone)]
pub struct Symbols<'a> {
    data: &'a Sequences,
    symbols: &'a [u32],
    /// Each symbol's share of the steps.
    frequencies: Vec<f64>,
}

impl<'a> Symbols<'a> {
    fn new(data: &'a Sequences) -> Self {
        let Steps::Symbols { symbols, alphabet } = &data.steps else {
            unreachable!("measurements become cells")
        };
        let mut counts = vec![0usize; *alphabet];
        symbols.iter().for_each(|&symbol| counts[symbol as usize] += 1);
        let frequencies =
            counts.into_iter().map(|count| count as f64 / symbols.len() as f64).collect();
        Self { data, symbols, frequencies }
    }

    fn sequences(&self) -> impl Iterator<Item = &'a [u32]> {
        self.data.ranges().map(|range| &self.symbols[range])
    }
}
