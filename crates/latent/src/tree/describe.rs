//! What a tree has to say, as a [`Summary`].

use rankwise_core::summary::{Gallery, Image, Plot, Value};
use rankwise_core::{Fit, Report, Summary};
use rankwise_linalg::Mat;

use super::drawing::chart;
use super::{Alignment, Comparison, Inference, MarkovTree, Tree};

/// The most transition matrices that are drawn.
const DRAWN: usize = 48;

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description<'a> {
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// The tree against a reference.
    pub comparison: Option<&'a Comparison>,
}

impl Inference {
    /// Its figures and plots, with those of the alignment that it came from and of any matrices fitted to it.
    pub fn summary(
        &self,
        alignment: &Alignment,
        matrices: Option<&Fit<MarkovTree>>,
        description: &Description<'_>,
    ) -> Summary {
        let mut summary = Summary::default();
        summary.figure("alphabet", "Alphabet", alignment.alphabet().name());
        summary.figure("sites", "Sites", alignment.sites());
        let model = self.substitution.as_ref();
        if let Some(model) = model {
            summary.figure("log_likelihood", "Log-likelihood", model.log_likelihood);
            match model.gamma_shape {
                Some(shape) => summary.figure("gamma_shape", "Gamma shape", shape),
                None => summary.detail("gamma_shape", Value::Missing),
            }
            summary.detail("frequencies", Value::from_iter(model.frequencies.iter().copied()));
            summary.detail("exchangeabilities", rows(&model.exchangeabilities));
        }
        summary.figure("replicates", "Bootstrap replicates", self.replicates);
        summary.detail("saturated_pairs", self.distances.saturated());
        summary.detail("disjoint_pairs", self.distances.disjoint());
        if let Some(Fit { report, .. }) = matrices {
            add_likelihood(&mut summary, report);
            summary.warnings.extend_from_slice(&report.warnings);
        }
        let mut summary = finish(summary, &self.tree, matrices.map(|fit| &fit.model), description);
        if description.plots {
            summary.plots.extend(self.distance_image(alignment));
        }
        summary
    }

    fn distance_image(&self, alignment: &Alignment) -> Option<Plot> {
        let taxa = self.tree.taxa(alignment.names().iter().map(String::as_str), "").ok()?;
        let (order, matrix) = (Vec::from_iter(taxa.into_iter().flatten()), self.distances.matrix());
        Some(Plot::Gallery(Gallery {
            title: "Log-det distances".into(),
            caption: "Rows and columns are in the order of the tree, so a clade is a block.".into(),
            shared_range: true,
            images: vec![Image::sampled("", matrix.shape(), |i, j| matrix[(order[i], order[j])])],
        }))
    }
}

impl MarkovTree {
    /// Its figures and plots.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let mut summary = Summary::default();
        summary.figure("alphabet", "Alphabet", self.alphabet().name());
        description.report.into_iter().for_each(|report| add_likelihood(&mut summary, report));
        finish(summary, self.tree(), Some(self), description)
    }

    /// The changes on the branches to the first leaves.
    fn gallery(&self) -> Plot {
        let image = |(leaf, name): (usize, &str)| {
            let matrix = &self.transitions()[leaf];
            Image::sampled(
                name,
                matrix.shape(),
                |i, j| if i == j { f64::NAN } else { matrix[(i, j)] },
            )
        };
        let (all, letters) = (self.tree().leaves().count(), self.alphabet().letters());
        let leaves = if all > DRAWN {
            format!("each of the first {DRAWN} leaves")
        } else {
            "each leaf".into()
        };
        Plot::Gallery(Gallery {
            title: "Substitutions".into(),
            caption: format!(
                "On the branch to {leaves}, the chance that a row's state becomes a column's, in the order {letters}."
            ),
            shared_range: true,
            images: self.tree().leaves().zip(self.tree().names()).take(DRAWN).map(image).collect(),
        })
    }
}

fn add_likelihood(summary: &mut Summary, report: &Report) {
    let value = report.objective.last().copied();
    summary.figure("markov_log_likelihood", "Log-likelihood with free matrices", value);
}

fn finish(
    mut summary: Summary,
    tree: &Tree,
    matrices: Option<&MarkovTree>,
    description: &Description<'_>,
) -> Summary {
    let taxa = tree.leaves().count();
    summary.title = format!("A tree of {taxa} sequences");
    summary.detail("taxa", taxa);
    summary.figure("tree_length", "Total length", tree.length());
    if let Some(comparison) = description.comparison {
        summary.figure("robinson_foulds", "Robinson-Foulds distance", comparison.robinson_foulds());
        summary.figure("recovered", "Reference splits found", Value::Share(comparison.recovered()));
    }
    description.report.into_iter().for_each(|report| summary.add_report(report));
    summary.figure("newick", "Newick", tree.newick());
    if description.plots {
        let differing = description.comparison.map_or(&[][..], |comparison| &comparison.differing);
        summary.plots.push(Plot::Chart(chart(tree, differing)));
        summary.plots.extend(matrices.map(MarkovTree::gallery));
    }
    if let Some(model) = matrices {
        summary.detail("states", model.alphabet().letters());
    }
    let node = |(place, node): (usize, &super::Node)| {
        let name = Some(node.name.as_str()).filter(|name| !name.is_empty());
        let fields = [
            ("name", name.into()),
            ("parent", node.parent.into()),
            ("length", node.length.into()),
            ("support", node.support.into()),
        ];
        let matrix = matrices.and_then(|model| model.transitions().get(place));
        let fields = fields.into_iter().chain(matrix.map(|matrix| ("transitions", rows(matrix))));
        Value::Record(fields.map(|(key, value)| (key.into(), value)).collect())
    };
    summary.detail("nodes", Value::from_iter(tree.nodes().iter().enumerate().map(node)));
    summary
}

fn rows(matrix: &Mat<f64>) -> Value {
    matrix.row_iter().map(|row| Value::from_iter(row.iter().copied())).collect()
}
