//! A model as a [`Summary`].

mod explorer;
mod map;

use rankwise_core::summary::{Axis, Chart, Column, Mark, Plot, Table, Trace, Value};
use rankwise_core::{CsrView, Error, Report, Result, Summary};

use crate::choose::MOST_HELD_OUT;
use crate::{Candidate, Shares, TopicModel};

/// What to put in a model's summary. Each input that is left out only leaves its part out.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    /// How many words to list for each topic; 10 by default.
    pub top_words: usize,
    /// How to rank them, from 0 to 1, as in [`TopicModel::top_words`]; 1 by default.
    pub relevance: f64,
    /// Whether to add what a page needs: the map, word bars and typical documents.
    pub explorer: bool,
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// The numbers of topics that were compared.
    pub candidates: &'a [Candidate],
    /// Documents to judge coherence by.
    pub counts: Option<CsrView<'a>>,
    /// Whether the model was not fitted to them. Their perplexity and mean shares are then shown.
    pub held_out: bool,
    /// Their shares, which pick each topic's typical documents.
    pub shares: Option<&'a Shares>,
    /// Their names; without them, documents are numbered from 1.
    pub names: Option<&'a [String]>,
    /// Their text; without it, a document is shown by its commonest words.
    pub texts: Option<&'a [String]>,
}

impl Default for Description<'_> {
    fn default() -> Self {
        Self {
            top_words: 10,
            relevance: 1.0,
            explorer: false,
            report: None,
            candidates: &[],
            counts: None,
            held_out: false,
            shares: None,
            names: None,
            texts: None,
        }
    }
}

impl Description<'_> {
    fn check(&self, model: &TopicModel) -> Result<()> {
        if !(0.0..=1.0).contains(&self.relevance) {
            return Err(Error::parameter("the relevance", self.relevance, "from 0 to 1"));
        }
        let rows = [
            self.counts.map(CsrView::nrows),
            self.shares.map(|shares| shares.rows().len()),
            self.names.map(<[_]>::len),
            self.texts.map(<[_]>::len),
        ];
        let rows = || rows.iter().flatten();
        if rows().min() != rows().max() {
            return Err(Error::Data("the counts, shares, names and texts differ in length".into()));
        }
        if self.shares.is_some_and(|shares| shares.matrix().ncols() != model.topic_count()) {
            return Err(Error::Data("the shares are of another model's topics".into()));
        }
        Ok(())
    }
}

impl TopicModel {
    /// Describes the model, for `rankwise-report` to show as text, JSON or a page.
    pub fn summary(&self, description: &Description<'_>) -> Result<Summary> {
        description.check(self)?;
        let k = self.topic_count();
        let title = if k == 1 { "1 topic".into() } else { format!("{k} topics") };
        let mut summary = Summary { title, ..Summary::default() };
        let coherence = description.counts.map(|counts| self.coherence(counts)).transpose()?;
        if let Some(counts) = description.counts {
            summary.figure("documents", "Documents", counts.nrows());
        }
        summary.figure("words", "Words", self.word_count());
        let tokens: f64 = self.word_totals.iter().sum();
        let tokens =
            if tokens.fract() == 0.0 { Value::Count(tokens as u64) } else { tokens.into() };
        summary.figure("tokens", "Training tokens", tokens);
        if let Some(coherence) = &coherence {
            summary.figure("coherence", "Coherence", coherence.iter().sum::<f64>() / k as f64);
        }
        summary.figure("diversity", "Diversity", self.diversity());
        if let Some(counts) = description.counts.filter(|_| description.held_out) {
            let spacing = counts.nrows().div_ceil(MOST_HELD_OUT).max(1);
            let sample = counts.select_rows((0..counts.nrows()).step_by(spacing));
            // The counts passed their check above, so this fails only if too few words are known.
            summary.figure("perplexity", "Perplexity", self.perplexity(&sample, 0).ok());
            summary.warnings.extend(self.unknown_documents(counts));
        }

        let rarities = self.rarities(description.relevance);
        let listed = |topic| self.best_words(topic, description.top_words, &rarities);
        let words: Vec<Value> = (0..k)
            .map(|topic| listed(topic).into_iter().map(|word| self.word(word)).collect())
            .collect();
        summary.detail("k", k);
        summary.detail("top_words", Value::List(words.clone()));
        summary.detail("alpha", self.alpha.iter().copied().collect::<Value>());
        let shares = description.shares.filter(|_| description.held_out);
        summary.tables.push(self.topic_table(words, coherence.as_deref(), shares));
        if !description.candidates.is_empty() {
            add_candidates(&mut summary, description.candidates);
        }
        if let Some(report) = description.report {
            summary.add_report(report);
            summary.plots.extend(likelihood_by_pass(report));
        }
        summary.components =
            description.explorer.then(|| explorer::components(self, description)).transpose()?;
        Ok(summary)
    }

    fn topic_table(
        &self,
        words: Vec<Value>,
        coherence: Option<&[f64]>,
        shares: Option<&Shares>,
    ) -> Table {
        let columns = [
            Some(("topic", "Topic", "")),
            Some(("size", "Size", "The topic's share of the training tokens.")),
            shares.and(Some(("mean_share", "Here", "Its mean share of these documents."))),
            coherence.and(Some((
                "coherence",
                "Coherence",
                "How often its ten likeliest words share a document (NPMI): 0 by chance, 1 always.",
            ))),
            Some(("anchor", "Anchor", "The most exclusive of its fifty likeliest words.")),
            Some(("separability", "Purity", "How much of the anchor word belongs to this topic.")),
            Some(("words", "Words", "")),
        ];
        let rows = words.into_iter().zip(self.sizes()).enumerate().map(|(topic, (words, size))| {
            let separability = self.separability(topic);
            let mut row = vec![(topic + 1).into(), Value::Share(size)];
            row.extend(shares.map(|shares| Value::Share(shares.mean(topic))));
            row.extend(coherence.map(|coherence| coherence[topic].into()));
            row.extend([
                self.word(separability.anchor).into(),
                Value::Share(separability.purity),
                words,
            ]);
            row
        });
        table("topics", "Topics", columns.into_iter().flatten(), rows.collect())
    }
}

fn table<'a>(
    key: &str,
    title: &str,
    columns: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>,
    rows: Vec<Vec<Value>>,
) -> Table {
    let columns = columns.into_iter().map(|(key, label, meaning)| Column::new(key, label, meaning));
    Table { key: key.into(), title: title.into(), columns: columns.collect(), rows }
}

fn add_candidates(summary: &mut Summary, candidates: &[Candidate]) {
    let columns = [
        ("k", "k", ""),
        ("perplexity", "Perplexity", "On held-out documents. The lowest was kept."),
        ("coherence", "Coherence", ""),
        ("diversity", "Diversity", "The share of distinct words among every topic's 25 likeliest."),
    ];
    let row = |c: &Candidate| {
        vec![c.topics.into(), c.perplexity.into(), c.coherence.into(), c.diversity.into()]
    };
    summary.tables.push(table(
        "choices",
        "Choices of k",
        columns,
        candidates.iter().map(row).collect(),
    ));
    let points = candidates.iter().map(|c| [c.topics as f64, c.perplexity]).collect();
    summary.plots.push(Plot::Chart(Chart {
        title: "Held-out perplexity".into(),
        x: Axis::linear("Topics"),
        y: Axis::linear("Perplexity"),
        traces: vec![Trace { points, ..Trace::default() }],
        ..Chart::default()
    }));
}

fn likelihood_by_pass(report: &Report) -> Option<Plot> {
    (!report.objective.is_empty()).then(|| {
        Plot::Chart(Chart {
            title: "Refinement".into(),
            x: Axis::linear("Pass"),
            y: Axis::linear("Log probability of a token"),
            traces: vec![Trace::numbered("", Mark::Line, report.objective.iter().copied())],
            ..Chart::default()
        })
    })
}
