//! Each command's own options.

use clap::{Args, ValueEnum};
use rankwise_factor::{self as factor, Completion, CompletionMethod, LowRank, Unmixing};
use rankwise_io::Values;

use super::fit::Job;
use crate::matrix::{Data, Gaps};
use crate::options::{Effort, count, fraction, given, nonnegative};
use crate::outputs::writes;

#[derive(Args)]
struct Size {
    /// The number of components [default: 10, or as many as the matrix allows]
    #[arg(short, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    k: Option<usize>,
}

impl Size {
    fn of(&self, data: &Data) -> usize {
        let (rows, columns) = data.matrix().shape();
        self.k.unwrap_or(rows.min(columns).min(10))
    }
}

#[derive(Args)]
struct Absence {
    /// What the entries that triplets or a sparse file do not list stand for [default: zero]
    #[arg(long, value_enum, value_name = "MEANING", help_heading = "Input")]
    unlisted: Option<Unlisted>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Unlisted {
    Zero,
    Missing,
}

impl Absence {
    fn is_missing(&self) -> bool {
        self.unlisted == Some(Unlisted::Missing)
    }

    fn meaning(&self) -> factor::Unlisted {
        if self.is_missing() { factor::Unlisted::Missing } else { factor::Unlisted::Zero }
    }

    /// Triplets are as often ratings as counts, so the user hears which they were taken for.
    fn warning(&self, data: &Data) -> Option<String> {
        if self.is_missing() && matches!(data.file.values, Values::Dense { .. }) {
            return Some(
                "this file lists every entry, so --unlisted changes nothing; its zeros are zeros"
                    .into(),
            );
        }
        let text = "pairs that are not listed count as zeros; if they are unknown, give --unlisted missing";
        (self.unlisted.is_none() && data.is_triplets()).then(|| text.into())
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("each row's scores, u·s")))]
#[command(after_help = "Example:\n  rankwise svd counts.mtx -k 100 --save svd.npz")]
pub struct Svd {
    #[command(flatten)]
    size: Size,

    #[command(flatten)]
    job: Job,
}

impl Svd {
    pub fn run(self) -> anyhow::Result<()> {
        self.job.run(Gaps::default(), |data, observer| {
            LowRank::new(self.size.of(data))
                .seed(self.job.source.seed)
                .observer(observer)
                .fit(data.matrix())
        })
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("each row's scores")))]
#[command(
    after_help = "Example:\n  rankwise pca table.csv -k 3 --scale --report pca.html --out scores.csv"
)]
pub struct Pca {
    #[command(flatten)]
    size: Size,

    /// Keep the fewest components that explain this share of the variance, such as 0.95
    #[arg(long, value_name = "SHARE", value_parser = fraction, conflicts_with = "k")]
    variance: Option<f64>,

    /// Divide each column by its standard deviation, as suits columns in different units
    #[arg(long)]
    scale: bool,

    /// Give the scores unit variance
    #[arg(long)]
    whiten: bool,

    #[command(flatten)]
    job: Job,
}

impl Pca {
    pub fn run(self) -> anyhow::Result<()> {
        use factor::Pca;
        self.job.run(Gaps::default(), |data, observer| {
            let pca = self.variance.map_or_else(|| Pca::new(self.size.of(data)), Pca::explaining);
            let pca = pca.scale(self.scale).whiten(self.whiten);
            pca.seed(self.job.source.seed).observer(observer).fit(data.matrix())
        })
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("each row's weights, w")))]
#[command(
    after_help = "Example:\n  rankwise nmf faces.npy -k 49 --report parts.html --image 64x64"
)]
pub struct Nmf {
    #[command(flatten)]
    size: Size,

    /// The loss: squared error, or the Kullback-Leibler divergence, which suits counts
    #[arg(long, value_enum, default_value_t = Loss::Frobenius)]
    loss: Loss,

    /// The penalty on the sum of w, which makes it sparse
    #[arg(long, value_name = "L", default_value_t = 0.0, value_parser = nonnegative)]
    l1_w: f64,

    /// The same for h
    #[arg(long, value_name = "L", default_value_t = 0.0, value_parser = nonnegative)]
    l1_h: f64,

    /// The penalty on half the sum of squares of w
    #[arg(long, value_name = "L", default_value_t = 0.0, value_parser = nonnegative)]
    l2_w: f64,

    /// The same for h
    #[arg(long, value_name = "L", default_value_t = 0.0, value_parser = nonnegative)]
    l2_h: f64,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    absence: Absence,

    #[command(flatten)]
    job: Job,
}

#[derive(Clone, Copy, ValueEnum)]
enum Loss {
    Frobenius,
    Kl,
}

impl Nmf {
    pub fn run(self) -> anyhow::Result<()> {
        use factor::Nmf;
        let gaps = Gaps { filled: false, unlisted: self.absence.is_missing(), needed: false };
        self.job.run(gaps, |data, observer| {
            let nmf = Nmf::new(self.size.of(data)).seed(self.job.source.seed).observer(observer);
            let nmf = nmf.unlisted(self.absence.meaning()).loss(match self.loss {
                Loss::Frobenius => factor::Loss::Frobenius,
                Loss::Kl => factor::Loss::KullbackLeibler,
            });
            let nmf = nmf.l1_w(self.l1_w).l1_h(self.l1_h).l2_w(self.l2_w).l2_h(self.l2_h);
            let nmf = given(nmf, self.effort.max_iterations, Nmf::max_iterations);
            let mut fit = given(nmf, self.effort.tolerance, Nmf::tolerance).fit(data.matrix())?;
            fit.report.warnings.extend(self.absence.warning(data));
            Ok(fit)
        })
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("each row's abundances")))]
#[command(
    after_help = "Example:\n  rankwise unmix bands-by-pixels.npy --transpose -k 4 --report scene.html --image 100x100"
)]
pub struct Unmix {
    /// The number of endmembers
    #[arg(short, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    k: usize,

    /// Whether each row's abundances sum to 1 [default: yes, unless the rows plainly differ in scale]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    sum_to_one: Option<bool>,

    /// Let outliers be endmembers
    #[arg(long)]
    keep_outliers: bool,

    #[command(flatten)]
    job: Job,
}

impl Unmix {
    pub fn run(self) -> anyhow::Result<()> {
        self.job.run(Gaps::default(), |data, observer| {
            let unmixing = Unmixing::new(self.k).keep_outliers(self.keep_outliers);
            let unmixing = given(unmixing, self.sum_to_one, Unmixing::sum_to_one);
            unmixing.seed(self.job.source.seed).observer(observer).fit(data.matrix())
        })
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("the matrix with its gaps filled in")))]
#[command(after_help = "Example:\n  rankwise complete ratings.csv --save ratings.npz\n  \
                  rankwise apply ratings.npz pairs.csv --out predictions.csv")]
pub struct Complete {
    /// The highest rank, besides the biases [default: chosen on held-out entries]
    #[arg(short, value_name = "N", value_parser = count, allow_negative_numbers = true)]
    k: Option<usize>,

    /// The penalty on the sum of the singular values [default: chosen on held-out entries]
    #[arg(long, value_name = "L", value_parser = nonnegative)]
    penalty: Option<f64>,

    /// Alternating minimisation, or the convex optimum under the nuclear norm
    #[arg(long, value_enum, default_value_t = Method::Alternating)]
    method: Method,

    /// Fit no mean, and no bias for each row and column
    #[arg(long)]
    no_biases: bool,

    /// Let predictions pass the ends of a rating scale
    #[arg(long)]
    no_clip: bool,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    job: Job,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Alternating,
    Nuclear,
}

impl Complete {
    pub fn run(self) -> anyhow::Result<()> {
        self.job.run(Gaps { filled: true, unlisted: true, needed: true }, |data, observer| {
            let completion = Completion::new().method(match self.method {
                Method::Alternating => CompletionMethod::Alternating,
                Method::Nuclear => CompletionMethod::NuclearNorm,
            });
            let completion = completion.biases(!self.no_biases).clip(!self.no_clip);
            let completion = given(completion, self.k, Completion::rank);
            let completion = given(completion, self.penalty, Completion::penalty);
            let completion =
                given(completion, self.effort.max_iterations, Completion::max_iterations);
            let completion = given(completion, self.effort.tolerance, Completion::tolerance);
            completion.seed(self.job.source.seed).observer(observer).fit(data.matrix())
        })
    }
}

#[derive(Args)]
#[command(mut_arg("out", writes("the low-rank part")))]
#[command(
    after_help = "Example:\n  rankwise robust-pca sensors.csv --out cleaned.csv --report errors.html"
)]
pub struct RobustPca {
    /// The weight of the sparse part; a larger one calls fewer entries corrupted [default: 1/√max(n, d)]
    #[arg(long, value_name = "L", value_parser = nonnegative)]
    weight: Option<f64>,

    /// Give the convex optimum as it is, with no allowance for noise in every entry
    #[arg(long)]
    no_refit: bool,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    absence: Absence,

    #[command(flatten)]
    job: Job,
}

impl RobustPca {
    pub fn run(self) -> anyhow::Result<()> {
        use factor::RobustPca;
        self.job.run(
            Gaps { filled: true, unlisted: self.absence.is_missing(), needed: false },
            |data, observer| {
                let robust =
                    RobustPca::new().refit(!self.no_refit).unlisted(self.absence.meaning());
                let robust = given(robust, self.weight, RobustPca::weight);
                let robust = given(robust, self.effort.max_iterations, RobustPca::max_iterations);
                let robust = given(robust, self.effort.tolerance, RobustPca::tolerance);
                let mut fit =
                    robust.seed(self.job.source.seed).observer(observer).fit(data.matrix())?;
                fit.report.warnings.extend(self.absence.warning(data));
                Ok(fit)
            },
        )
    }
}
