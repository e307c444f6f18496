//! `rankwise search`, and what is done with a saved index.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use rankwise_core::summary::{Column, Table, Value};
use rankwise_core::{Names, Parts, Persist, Report, Summary};
use rankwise_factor::{Describe, Description, Lsi, LsiModel, Match};
use rankwise_io::{RowNames, Rows, is_model, read_model};
use rankwise_linalg::{Mat, MatRef};
use rankwise_text::{Vectorizer, Vocabulary, excerpt};

use crate::corpus::{CorpusInput, Counted};
use crate::input::Layout;
use crate::options::count;
use crate::outputs::{Clock, Outputs, Presentation, copy_row, numbered};
use crate::progress::Spinner;
use crate::rules::TextRules;

const EXCERPT_CHARACTERS: usize = 80;

#[derive(Args)]
#[command(mut_arg("input", |input| input.index(1).value_name("CORPUS").help(
    "Documents or word counts, as for topics, or an index written by --save"
)))]
#[command(
    after_help = "Example:\n  rankwise search posts.jsonl \"shuttle launch\" -k 100 --save index.npz\n  \
                  rankwise search index.npz \"hard disk\""
)]
pub struct Search {
    /// The number of dimensions [default: 100, or as many as the corpus allows]
    #[arg(short, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    k: Option<usize>,

    /// Look for documents like this one, given by name or by number from 1
    #[arg(long, value_name = "DOCUMENT", conflicts_with = "query")]
    like: Option<String>,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    corpus: CorpusInput,

    /// The words to look for
    #[arg(index = 2, required_unless_present_any = ["like", "save", "out", "report"], help_heading = None)]
    query: Vec<String>,

    #[command(flatten)]
    rules: TextRules,

    /// How many documents to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = count, help_heading = "Output")]
    top: usize,

    /// Save the index. It holds the documents' names, but not their text
    #[arg(long, value_name = "INDEX.npz", help_heading = "Output")]
    save: Option<PathBuf>,

    /// Write each document's coordinates, as .csv or .npy
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,

    #[command(flatten)]
    presentation: Presentation,
}

impl Search {
    pub fn run(self) -> anyhow::Result<()> {
        let (file, rows, model) = (self.corpus.file(), self.out.as_deref(), self.save.as_deref());
        let outputs = Outputs { presentation: &self.presentation, rows, model };
        outputs.check(file.paths().chain(self.rules.stop_words.as_deref()))?;
        let mut clock = Clock::start();
        let (index, texts, report) = if is_model(file.path) {
            ensure!(
                self.k.is_none()
                    && self.rules == TextRules::default()
                    && self.corpus.text.is_none()
                    && *file.layout == Layout::default(),
                "{} is an index, whose dimensions and words are fixed; drop the options that set them",
                file.name()
            );
            let index = Index::from_parts(&read_model(file.path)?).with_context(|| file.name())?;
            clock.lap("read");
            (index, None, Report::direct())
        } else {
            self.build(&mut clock)?
        };
        let mut summary = index.summary(self.presentation.report.is_some(), Some(&report));
        if let Some(query) =
            self.query(&index, &mut summary.warnings).with_context(|| file.name())?
        {
            let matches = index.model.nearest(query.as_ref(), self.top)?.remove(0);
            if matches.is_empty() && query.norm_max() > 0.0 {
                summary
                    .warnings
                    .push("the query lies outside the index; a larger -k may take it in".into());
            }
            match &self.like {
                Some(document) => summary.figure("like", "Like", document.as_str()),
                None => summary.figure("query", "Query", self.query.join(" ")),
            }
            summary.tables = vec![index.table(&matches, texts.as_deref())];
        }
        clock.lap("fit");
        index.write(
            &outputs,
            summary,
            (index.model.documents(), index.names.rows.as_deref()),
            clock,
        )
    }

    /// The index of the corpus, its texts, and the account of the fit.
    fn build(&self, clock: &mut Clock) -> anyhow::Result<(Index, Option<Vec<String>>, Report)> {
        // Rare words are what people search for, and the weights see to the common ones.
        let vectorizer =
            self.rules.vectorizer(Vectorizer::new().min_documents(1).max_share(1.0))?;
        let (corpus, name) = (self.corpus.read(None)?, || self.corpus.file().name());
        clock.lap("read");
        let (documents, vocabulary) = self.rules.count(corpus, &vectorizer).with_context(name)?;
        let (counts, spinner) = (documents.counts.view(), Spinner::new("indexing"));
        let k = self.k.unwrap_or(counts.nrows().min(counts.ncols()).min(100));
        let mut fit =
            Lsi::new(k).seed(self.seed).observer(&spinner).fit(counts).with_context(name)?;
        fit.report.warnings.splice(0..0, documents.warnings);
        Ok((Index::new(fit.model, vocabulary, documents.names), documents.texts, fit.report))
    }

    /// The coordinates of what is looked for, if anything is.
    fn query(&self, index: &Index, warnings: &mut Vec<String>) -> anyhow::Result<Option<Mat<f64>>> {
        let documents = index.model.documents();
        if let Some(like) = &self.like {
            let named = index.names.rows.iter().flatten().position(|name| name == like);
            let numbered = like.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let document = named.or(numbered).filter(|&document| document < documents.nrows());
            let document = document.with_context(|| {
                format!("none of the {} documents is {like:?}", documents.nrows())
            })?;
            return Ok(Some(documents.subrows(document, 1).to_owned()));
        }
        if self.query.is_empty() {
            return Ok(None);
        }
        let vocabulary = index
            .vocabulary
            .as_ref()
            .context("a query needs the words' names; give --vocab FILE")?;
        let query = self.query.join(" ");
        let counts = vocabulary.transform(&[&query])?;
        let words = Vec::from_iter(query.split_whitespace());
        let each = vocabulary.transform(&words)?;
        let ignored =
            words.iter().zip(each.view().rows()).filter(|(_, (terms, _))| terms.is_empty());
        let ignored = Vec::from_iter(ignored.map(|(word, _)| format!("{word:?}")).take(10));
        if counts.view().nnz() == 0 {
            warnings.push("no word of the query is in the index, so nothing matches".into());
        } else if !ignored.is_empty() {
            warnings.push(format!("the index does not hold {}", ignored.join(", ")));
        }
        Ok(Some(index.model.transform(&counts)?))
    }
}

/// A model with the names of its documents and words.
pub struct Index {
    model: LsiModel,
    vocabulary: Option<Vocabulary>,
    names: Names,
}

impl Index {
    fn new(
        model: LsiModel,
        vocabulary: Option<Vocabulary>,
        documents: Option<Vec<String>>,
    ) -> Self {
        let columns = vocabulary.as_ref().map(|vocabulary| vocabulary.words().to_vec());
        Self { model, vocabulary, names: Names { rows: documents, columns } }
    }

    pub fn summary(&self, plots: bool, report: Option<&Report>) -> Summary {
        let scores = Some((self.model.documents(), self.names.rows.as_deref()));
        self.model.summary(&Description {
            names: &self.names,
            ids: true,
            report,
            plots,
            scores,
            image: None,
        })
    }

    /// Folds new documents in.
    pub fn apply(
        &self,
        corpus: &CorpusInput,
        outputs: &Outputs<'_>,
        mut clock: Clock,
    ) -> anyhow::Result<()> {
        let (read, name) = (corpus.read(Some(self.model.shape().1))?, || corpus.file().name());
        clock.lap("read");
        let documents = Counted::new(read, self.vocabulary.as_ref()).with_context(name)?;
        let coordinates = self.model.transform(&documents.counts).with_context(name)?;
        clock.lap("fit");
        let title = "New documents, folded into an index".into();
        let mut summary = Summary { title, warnings: documents.warnings, ..Summary::default() };
        summary.figure("rows", "Documents", coordinates.nrows());
        self.write(outputs, summary, (coordinates.as_ref(), documents.names.as_deref()), clock)
    }

    fn table(&self, matches: &[Match], texts: Option<&[String]>) -> Table {
        let column = |key, label, meaning, value: &dyn Fn(&Match) -> Value| {
            (Column::new(key, label, meaning), matches.iter().map(value).collect())
        };
        let (similarity, names) =
            ("The cosine of its angle with the query.", self.names.rows.as_deref());
        let columns = [
            Some(column("document", "Document", "Its place in the corpus, from 1.", &|found| {
                (found.document + 1).into()
            })),
            names.map(|names| {
                column("name", "Name", "", &|found| names[found.document].as_str().into())
            }),
            Some(column("similarity", "Similarity", similarity, &|found| found.similarity.into())),
            texts.map(|texts| {
                column("text", "Text", "", &|found| {
                    excerpt(&texts[found.document], EXCERPT_CHARACTERS).into()
                })
            }),
        ];
        Table::from_columns("matches", "Matches", columns.into_iter().flatten().collect())
    }

    fn write(
        &self,
        outputs: &Outputs<'_>,
        summary: Summary,
        (coordinates, names): (MatRef<'_, f64>, Option<&[String]>),
        clock: Clock,
    ) -> anyhow::Result<()> {
        let names = names.map(|names| RowNames { header: "document", names });
        let rows = Rows {
            count: coordinates.nrows(),
            columns: &numbered("dimension", coordinates.ncols()),
            fill: &|row, out| copy_row(coordinates, row, out),
            names: names.as_slice(),
        };
        outputs.write(summary, || self.to_parts(), Some(rows), clock)
    }
}

impl Persist for Index {
    fn to_parts(&self) -> Parts {
        let mut parts = self.model.to_parts();
        Names { rows: self.names.rows.clone(), columns: None }.add_to(&mut parts);
        self.vocabulary.iter().for_each(|vocabulary| vocabulary.add_to(&mut parts));
        parts
    }

    fn from_parts(parts: &Parts) -> rankwise_core::Result<Self> {
        let model = LsiModel::from_parts(parts)?;
        let vocabulary =
            parts.contains("vocabulary").then(|| Vocabulary::from_parts(parts)).transpose()?;
        let documents = Names::from_parts(parts, model.shape())?.rows;
        Ok(Self::new(model, vocabulary, documents))
    }
}
