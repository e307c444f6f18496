use rankwise_core::{CsrView, Error, Fit, Observer, Report, Result, Silent, StopRule};
use rankwise_linalg::Mat;
use rankwise_linalg::simd::Isa;
use rankwise_text::{Vectorized, Vectorizer, Vocabulary};

use crate::corpus::giants_warning;
use crate::estimate::Estimate;
use crate::model::check_vocabulary;
use crate::moments::{TensorStart, WordSpace};
use crate::occupied::Occupied;
use crate::refine::{Refinement, Shard};
use crate::seeded::seeded_start;
use crate::{Corpus, Method, TopicModel};

/// The most topics in one model.
pub const MAX_TOPICS: usize = 5000;

/// The most cells, `(words + documents) × topics`, in one fit: some 100 GB of tables.
const MAX_CELLS: usize = 4_000_000_000;

/// A start that will be refined needs P(topic | word) only roughly.
const ROUGH: StopRule = StopRule { max_iterations: 4, tolerance: 1e-2 };

/// The most documents on which a start from triples is compared with its refinement.
const JUDGED_DOCUMENTS: usize = 10_000;

/// With less than this part of an even share, a topic is all prior.
const IDLE: f64 = 1e-3;

/// A word that is to define a topic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// A column of the counts, from 0.
    Column(usize),
    /// A word of the vocabulary.
    Word(String),
}

impl From<usize> for Anchor {
    fn from(column: usize) -> Self {
        Self::Column(column)
    }
}

impl From<&str> for Anchor {
    fn from(word: &str) -> Self {
        Self::Word(word.into())
    }
}

/// The parameters of latent Dirichlet allocation, started from the moments of the counts.
///
/// The [anchor-word method](crate::moments), or another [`Method`], gives the start. [Passes](crate::refine)
/// then go on until the likelihood settles, learning an asymmetric prior on shares and a symmetric
/// one on words.
///
/// A pass costs O(entries × k), and memory is O(entries + (words + documents) × k). On one kind of
/// processor, the same input and seed give the same bits at any thread count.
#[derive(Clone)]
pub struct Lda<'a> {
    pub(crate) topics: usize,
    pub(crate) seed: u64,
    pub(crate) method: Method,
    pub(crate) refine: bool,
    pub(crate) stop: StopRule,
    anchors: Vec<Anchor>,
    vectorizer: Vectorizer,
    pub(crate) isa: Isa,
    pub(crate) observer: &'a dyn Observer,
}

/// All the documents of a fit, wherever they are.
#[derive(Clone, Copy)]
pub(crate) struct Whole<'a> {
    pub word_totals: &'a [f64],
    /// Places the words by their co-occurrence.
    pub space: &'a dyn Fn() -> Result<WordSpace>,
    /// Makes passes over them until the likelihood settles.
    pub polish: &'a dyn Fn(&mut Refinement) -> Result<Fit<TopicModel>>,
}

impl<'a> Lda<'a> {
    /// Asks for `topics` topics, from 1 to [`MAX_TOPICS`].
    pub fn new(topics: usize) -> Self {
        Self {
            topics,
            seed: 0,
            method: Method::Anchor,
            refine: true,
            stop: StopRule { max_iterations: 500, tolerance: 4e-4 },
            anchors: Vec::new(),
            vectorizer: Vectorizer::new(),
            isa: Isa::best(),
            observer: &Silent,
        }
    }

    /// The seed; 0 by default. It moves the result little, since the start is not random.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The method that gives the start; anchor words by default.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// With `false`, gives the moment estimate alone.
    pub fn refine(self, refine: bool) -> Self {
        Self { refine, ..self }
    }

    /// The most passes to take; 500 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// The change in the log probability of a token, per pass, at which to stop; 4e-4 by default. See
    /// [`Refinement::status`].
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// Gives the first topics an anchor each, which stays in its topic. The rest are found.
    pub fn anchors(self, anchors: impl IntoIterator<Item = impl Into<Anchor>>) -> Self {
        Self { anchors: anchors.into_iter().map(Into::into).collect(), ..self }
    }

    /// How [`fit_text`](Self::fit_text) turns text into counts.
    pub fn vectorizer(self, vectorizer: Vectorizer) -> Self {
        Self { vectorizer, ..self }
    }

    /// The instruction set of the passes; the widest by default.
    pub fn isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// Hears of progress, and may cancel.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Learns topics from raw text.
    pub fn fit_text(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Fit<TopicModel>> {
        let Vectorized { vocabulary, counts, warnings } = self.vectorizer.fit(texts)?;
        let mut fit = self.fit_named(&counts, Some(&vocabulary))?;
        fit.report.warnings.splice(0..0, warnings);
        Ok(fit)
    }

    /// Learns topics from counts, a row per document. The report's objective is the mean log
    /// probability of a token given all the others.
    pub fn fit<'c>(&self, counts: impl Into<CsrView<'c>>) -> Result<Fit<TopicModel>> {
        self.fit_named(counts, None)
    }

    /// As [`fit`](Self::fit), for counts whose words may have names.
    pub fn fit_named<'c>(
        &self,
        counts: impl Into<CsrView<'c>>,
        vocabulary: Option<&Vocabulary>,
    ) -> Result<Fit<TopicModel>> {
        let counts = counts.into();
        self.stop.check()?;
        self.check_size(counts)?;
        vocabulary.map_or(Ok(()), |named| check_vocabulary(named.words(), counts.ncols()))?;
        let corpus = Corpus::new(counts)?;
        self.check_words(corpus.word_totals())?;
        let given = self.given_anchors(corpus.word_totals(), vocabulary)?;
        let limit = corpus.giant_length(self.topics, 1.0);
        let (giants, limited) = (Vec::from_iter(corpus.giants(limit)), corpus.limited(limit)?);
        let warning = giants.first().and_then(|&first| giants_warning(giants.len(), first, limit));
        let corpus = limited.as_ref().map_or(Ok(corpus), Corpus::new)?;
        let Fit { model, mut report } = match Occupied::of(&corpus)? {
            Some(occupied) => {
                let given = Vec::from_iter(given.iter().map(|&word| occupied.column(word)));
                let Fit { model, report } =
                    self.fit_corpus(&Corpus::new(&occupied.counts)?, &given)?;
                Fit { model: occupied.widen(model), report }
            }
            None => self.fit_corpus(&corpus, &given)?,
        };
        report.warnings.extend(warning);
        report.warnings.extend(model.unknown_documents(counts));
        Ok(Fit { model: TopicModel { vocabulary: vocabulary.cloned(), ..model }, report })
    }

    fn fit_corpus(&self, corpus: &Corpus<'_>, given: &[usize]) -> Result<Fit<TopicModel>> {
        let polish = |refinement: &mut Refinement| {
            let mut shards = [Shard::new(corpus.counts())?];
            let report = refinement.run(&mut shards, self.stop, self.observer)?;
            Ok(Fit { model: refinement.model(&shards), report })
        };
        let space = || WordSpace::new(corpus, self.topics, given, self.seed, self.observer);
        let whole = Whole { word_totals: corpus.word_totals(), space: &space, polish: &polish };
        let Fit { model, report } = self.learn(corpus, given, whole)?;
        Ok(Fit { model: model.sorted_by_size(given.len()), report })
    }

    /// Triples of words and a seeded start come from `corpus`, and the rest from the `whole`.
    pub(crate) fn learn(
        &self,
        corpus: &Corpus<'_>,
        given: &[usize],
        whole: Whole<'_>,
    ) -> Result<Fit<TopicModel>> {
        let Some(alpha0) = self.method.alpha0() else {
            return self.learn_from_pairs(corpus, given, whole);
        };
        let reaching = |least| corpus.lengths().iter().filter(|&&length| length >= least).count();
        // A few triples would decide alone what many pairs know better.
        if reaching(3.0) < self.topics.max(reaching(2.0) / 10) {
            let mut fit = self.learn_from_pairs(corpus, given, whole)?;
            let warning = "too few documents have three words, so the anchor method was used";
            fit.report.warnings.insert(0, warning.into());
            return Ok(fit);
        }
        let Fit { model: start, report } =
            TensorStart::new(corpus, self.topics, alpha0, self.seed, self.observer)?;
        let moments = unrefined(start.estimate(whole.word_totals), whole, report.warnings);
        if !self.refine {
            return Ok(moments);
        }
        let limit = if self.method == Method::Pure { start.alpha0 } else { f64::INFINITY };
        let warnings = moments.report.warnings.clone();
        let refined = self.refined(whole, start.topic_given_word, given, limit, warnings)?;
        // Where topics share all their words, the passes overstate the prior and pull the topics apart.
        // The moments have no such bias, and then predict better even the documents that were fitted.
        let documents = corpus.lengths().len();
        let rows = (0..documents).step_by(documents.div_ceil(JUDGED_DOCUMENTS));
        let judged = corpus.counts().select_rows(rows);
        // Documents that are too short to score speak for neither.
        let [before, after] =
            [&moments, &refined].map(|fit| fit.model.perplexity(&judged, self.seed).ok());
        Ok(if before < after { moments } else { refined })
    }

    fn learn_from_pairs(
        &self,
        corpus: &Corpus<'_>,
        given: &[usize],
        whole: Whole<'_>,
    ) -> Result<Fit<TopicModel>> {
        let k = self.topics;
        let space = (whole.space)()?;
        let anchors = space.anchors(k)?;
        let supported = anchors.len().min(space.eigenvalues().len());
        let mut warnings = space.warnings.clone();
        let start = if supported < k {
            warnings.push(format!(
                "word co-occurrence supports only {supported} of the {k} topics, so a seeded start was \
                 used and the result depends on the seed; use more text or a smaller k"
            ));
            seeded_start(corpus, k, given, self.seed)
        } else if self.refine {
            space.mixtures(&anchors, ROUGH)?.model
        } else {
            return space.recover(&anchors);
        };
        drop(space);
        if self.refine {
            return self.refined(whole, start, given, f64::INFINITY, warnings);
        }
        Ok(unrefined(Estimate::by_bayes(start.as_ref(), whole.word_totals), whole, warnings))
    }

    fn refined(
        &self,
        whole: Whole<'_>,
        start: Mat<f64>,
        given: &[usize],
        prior_limit: f64,
        warnings: Vec<String>,
    ) -> Result<Fit<TopicModel>> {
        let mut refinement = Refinement::with_isa(whole.word_totals, start.as_ref(), self.isa)?;
        drop(start);
        refinement.pin_anchors(given)?;
        refinement.limit_prior(prior_limit);
        let mut fit = (whole.polish)(&mut refinement)?;
        fit.report.warnings.splice(0..0, warnings);
        fit.report.warnings.extend(idle_warning(&fit.model.sizes()[given.len()..], self.topics));
        Ok(fit)
    }

    pub(crate) fn check_size(&self, counts: CsrView<'_>) -> Result<()> {
        self.check_shape(counts.nrows(), counts.ncols())
    }

    pub(crate) fn check_shape(&self, documents: usize, words: usize) -> Result<()> {
        if !(1..=MAX_TOPICS).contains(&self.topics) {
            return Err(Error::parameter("k", self.topics, format!("from 1 to {MAX_TOPICS}")));
        }
        self.method.check(self.topics, self.anchors.len())?;
        let most = MAX_CELLS / (documents + words).max(1);
        if self.topics > most {
            let limit = format!("at most {most} for {documents} documents and {words} words");
            return Err(Error::parameter("k", self.topics, limit));
        }
        Ok(())
    }

    pub(crate) fn check_words(&self, word_totals: &[f64]) -> Result<()> {
        match word_totals.iter().filter(|&&total| total > 0.0).count() {
            0 => Err(Error::Data("the documents hold no words".into())),
            words if words < self.topics => Err(Error::parameter(
                "k",
                self.topics,
                format!("at most the number of words, {words}"),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn given_anchors(
        &self,
        word_totals: &[f64],
        vocabulary: Option<&Vocabulary>,
    ) -> Result<Vec<usize>> {
        if self.anchors.len() > self.topics {
            let limit = format!("at most k, {}", self.topics);
            return Err(Error::parameter("the number of anchors", self.anchors.len(), limit));
        }
        let mut columns = Vec::new();
        for anchor in &self.anchors {
            let (column, name) = match anchor {
                Anchor::Column(column) => (Some(*column), format!("column {column}")),
                Anchor::Word(word) => {
                    (vocabulary.and_then(|v| v.index_of(word)), format!("{word:?}"))
                }
            };
            let occurs = |&column: &usize| word_totals.get(column).is_some_and(|&n| n > 0.0);
            match column.filter(occurs) {
                None => {
                    return Err(Error::Data(format!(
                        "the anchor {name} is not among the words counted: it is absent, a stop word, or \
                     outside the frequency limits"
                    )));
                }
                Some(column) if columns.contains(&column) => {
                    return Err(Error::Data(format!("the anchor {name} is given twice")));
                }
                Some(column) => columns.push(column),
            }
        }
        Ok(columns)
    }
}

/// A warning, if some of these topics have next to none of the tokens.
fn idle_warning(sizes: &[f64], k: usize) -> Option<String> {
    let idle = sizes.iter().filter(|&&size| size * (k as f64) < IDLE).count();
    (idle > 0).then(|| {
        format!("next to no words went to {idle} of the {k} topics; use more text or a smaller k")
    })
}

fn unrefined(estimate: Estimate, whole: Whole<'_>, warnings: Vec<String>) -> Fit<TopicModel> {
    Fit {
        model: estimate.into_model(whole.word_totals),
        report: Report { warnings, ..Report::direct() },
    }
}
