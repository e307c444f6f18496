//! `rankwise communities`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use rankwise_core::{CsrView, Fit, Part, Parts, Persist, Summary};
use rankwise_io::{
    GraphFile, GraphOptions, RowNames, Rows, check_rows, read_graph, read_groups, read_labels,
};
use rankwise_latent::communities::{self, CommunityModel, Description, Graph};

use crate::factor::{Picture, Request, Saved};
use crate::input::{Input, Source, formats};
use crate::matrix::{Gaps, TableOptions, as_matrix};
use crate::options::{Effort, count, fraction, given, nonnegative};
use crate::outputs::{Clock, Destinations, Outputs, numbered, writes};
use crate::progress::Spinner;

#[derive(Args)]
#[command(mut_arg("input", |input| input.help(
    "A list of edges (two nodes and perhaps a weight a line), or an adjacency matrix as .mtx, .npz or .npy"
)))]
#[command(mut_arg("format", formats(["csv", "tsv", "table", "triplets", "xlsx", "mtx", "npz", "npy"].into_iter())))]
#[command(mut_arg("out", writes("each node's shares of the communities")))]
#[command(mut_arg("transpose", |it| it.help("Reverse every edge")))]
#[command(mut_arg("vocab", |it| it.hide(true)))]
#[command(mut_arg("row_names", |it| it.hide(true)), mut_arg("no_row_names", |it| it.hide(true)))]
pub struct Communities {
    /// The number of communities
    #[arg(short, value_name = "N", value_parser = count)]
    k: usize,

    /// Edges run from their first node to their second
    #[arg(long, conflicts_with_all = ["bipartite", "undirected"])]
    directed: bool,

    /// An edge's two nodes are of different kinds, such as a user and a business [default: if no node is in both columns]
    #[arg(long, conflicts_with = "undirected")]
    bipartite: bool,

    /// Edges have no direction and nodes are of one kind, even if none is in both columns
    #[arg(long)]
    undirected: bool,

    /// Give every edge of a list the weight 1
    #[arg(long)]
    unweighted: bool,

    /// Where the fit starts [default: the likelier of spectral, if it is affordable, and multilevel]
    #[arg(long, value_enum)]
    start: Option<Start>,

    /// Which communities may link [default: assortative, unless the spectrum and the likelihood say otherwise]
    #[arg(long, value_enum)]
    structure: Option<Structure>,

    /// For the tensor start, how much nodes mix: the sum of the Dirichlet parameters [default: 0]
    #[arg(long, value_name = "SUM", value_parser = nonnegative)]
    alpha0: Option<f64>,

    /// Give the start alone, without the polish
    #[arg(long)]
    no_refine: bool,

    /// Give each node one community
    #[arg(long)]
    no_overlap: bool,

    /// The share from which a node is counted and scored as a member of a further community
    #[arg(long, value_name = "SHARE", value_parser = fraction, default_value_t = CommunityModel::THRESHOLD)]
    threshold: f64,

    /// Score against known labels: a node and its label a line
    #[arg(long, value_name = "FILE", conflicts_with = "groups")]
    labels: Option<PathBuf>,

    /// Score against known communities: the members of one a line
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    source: Source,

    #[command(flatten)]
    table: TableOptions,

    #[command(flatten)]
    destinations: Destinations,
}

#[derive(Clone, Copy, ValueEnum)]
enum Start {
    /// Eigenvectors of the regularised adjacency matrix
    Spectral,
    /// The tensor of 3-star counts
    Tensor,
    /// Clusters that grow and merge
    Multilevel,
}

#[derive(Clone, Copy, ValueEnum)]
enum Structure {
    /// Each with itself, above a common background
    Assortative,
    /// Any pair, at a rate of its own
    General,
}

impl Communities {
    pub fn run(self) -> anyhow::Result<()> {
        let input = self.source.file();
        let outputs = self.destinations.checked(input)?;
        outputs.check(self.labels.iter().chain(&self.groups).map(PathBuf::as_path))?;
        let (mut clock, spinner) = (Clock::start(), Spinner::new("reading"));
        let mut file = read(input, &self.table, self.bipartite, self.unweighted)?;
        let kinds = Kinds::of(&file);
        let names = kinds.names(&file);
        let labels = self.labels.as_deref().map(|path| read_labels(path, &names));
        let known =
            labels.or(self.groups.as_deref().map(|path| read_groups(path, &names))).transpose()?;
        outputs.rows.map_or(Ok(()), |path| check_rows(path, names.len(), self.k))?;
        clock.lap("read");

        let seems_bipartite = file.is_two_sided && !self.directed && !self.undirected;
        if seems_bipartite {
            let note = "no node is in both columns, so the graph was taken as bipartite; if it is not, give --undirected";
            file.notes.push(format!("{}: {note}", input.name()));
        }
        let graph = graph(&file, self.directed || seems_bipartite).with_context(|| input.name())?;
        let Fit { model, report } =
            self.parameters().observer(&spinner).fit(&graph).with_context(|| input.name())?;
        clock.lap("fit");

        let compare = |known| model.compare(known, self.threshold, self.source.seed);
        let mut summary = model.summary(&Description {
            names: Some(&names),
            graph: Some(&graph),
            comparison: known.as_ref().map(|known| compare(known.members.view())).transpose()?,
            threshold: self.threshold,
            plots: outputs.presentation.report.is_some(),
        })?;
        drop(spinner);
        summary
            .warnings
            .extend(file.notes.into_iter().chain(known.into_iter().flat_map(|known| known.notes)));
        summary.add_report(&report);
        let stored = Stored { model, names, kinds };
        stored.write(summary, stored.model.memberships(), &stored.names, &outputs, clock)
    }

    fn parameters<'a>(&self) -> communities::Communities<'a> {
        use communities::Communities as Parameters;
        let start = self.start.map(|start| match start {
            Start::Spectral => communities::Start::Spectral,
            Start::Tensor => communities::Start::Tensor,
            Start::Multilevel => communities::Start::Multilevel,
        });
        let structure = self.structure.map(|structure| match structure {
            Structure::Assortative => communities::Structure::Assortative,
            Structure::General => communities::Structure::General,
        });
        let all = Parameters::new(self.k).seed(self.source.seed);
        let all = all.refine(!self.no_refine).overlap(!self.no_overlap);
        let all = given(given(all, start, Parameters::start), structure, Parameters::structure);
        let all = given(all, self.alpha0, Parameters::concentration);
        let all = given(all, self.effort.max_iterations, Parameters::max_iterations);
        given(all, self.effort.tolerance, Parameters::tolerance)
    }
}

fn read(
    input: Input<'_>,
    table: &TableOptions,
    bipartite: bool,
    unweighted: bool,
) -> anyhow::Result<GraphFile> {
    let matrix = table.options(input, Gaps::default());
    ensure!(
        matrix.vocabulary.is_none() && matrix.row_names.is_none(),
        "--vocab, --row-names and --no-row-names do not apply to a graph"
    );
    Ok(read_graph(input.path, &GraphOptions { matrix, bipartite, unweighted })?)
}

fn graph(file: &GraphFile, directed: bool) -> rankwise_core::Result<Graph> {
    let matrix = as_matrix(&file.values);
    match file.columns {
        Some(_) => Graph::bipartite(matrix),
        None if directed => Graph::directed(matrix),
        None => Graph::undirected(matrix),
    }
}

/// How a file's names tell its nodes apart.
#[derive(Clone, Copy, PartialEq)]
enum Kinds {
    One,
    /// Rows and columns are different nodes, with different names.
    Two,
    /// They share names, as user 1 and business 1 do, and so get a prefix.
    Prefixed,
}

impl Kinds {
    const ALL: [(Self, &str); 3] =
        [(Self::One, "one"), (Self::Two, "two"), (Self::Prefixed, "prefixed")];

    fn of(file: &GraphFile) -> Self {
        let Some(columns) = &file.columns else { return Self::One };
        let rows = places(&file.rows);
        if columns.iter().any(|name| rows.contains_key(name.as_str())) {
            Self::Prefixed
        } else {
            Self::Two
        }
    }

    fn names(self, file: &GraphFile) -> Vec<String> {
        let [row, column] = if self == Self::Prefixed { ["row:", "column:"] } else { [""; 2] };
        let columns = file.columns.iter().flatten().map(|name| format!("{column}{name}"));
        file.rows.iter().map(|name| format!("{row}{name}")).chain(columns).collect()
    }
}

fn places(names: &[String]) -> HashMap<&str, usize> {
    names.iter().map(String::as_str).zip(0..).collect()
}

/// A model with the names of its nodes.
struct Stored {
    model: CommunityModel,
    names: Vec<String>,
    kinds: Kinds,
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    if parts.kind() != CommunityModel::KIND {
        return Ok(None);
    }
    let (model, kinds) = (CommunityModel::from_parts(parts)?, parts.text("node_kinds")?);
    let kinds =
        Kinds::ALL.into_iter().find(|own| own.1 == kinds).context("`node_kinds` is unknown")?.0;
    Ok(Some(Box::new(Stored { model, names: parts.strings("nodes")?.to_vec(), kinds })))
}

impl Stored {
    fn write(
        &self,
        summary: Summary,
        memberships: CsrView<'_>,
        names: &[String],
        outputs: &Outputs<'_>,
        clock: Clock,
    ) -> anyhow::Result<()> {
        let parts = || {
            let mut parts = self.model.to_parts();
            parts.insert("nodes", Part::Strings(self.names.clone()));
            let kinds = Kinds::ALL.into_iter().filter(|own| own.0 == self.kinds);
            parts.insert("node_kinds", Part::Text(kinds.map(|own| own.1).collect()));
            parts
        };
        let rows = Rows {
            count: names.len(),
            columns: &numbered("c", self.model.k()),
            fill: &|node, shares| CommunityModel::fill(memberships, node, shares),
            names: &[RowNames { header: "node", names }],
        };
        outputs.write(summary, parts, Some(rows), clock)
    }
}

impl Saved for Stored {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        ensure!(*picture == Picture::default(), "--image is for models of matrices");
        let names = Some(self.names.as_slice());
        Ok(self.model.summary(&Description { names, plots, ..Description::default() })?)
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        let Request { input, table, picture, outputs, .. } = *request;
        let own = self.summary(outputs.presentation.report.is_some(), picture)?;
        let file = read(input, table, self.kinds != Kinds::One, false)?;
        clock.lap("read");
        let (names, places) = (self.kinds.names(&file), places(&self.names));
        let known = Vec::from_iter(names.iter().map(|name| places.get(name.as_str()).copied()));
        ensure!(
            known.iter().any(Option::is_some),
            "{}: it has none of the model's nodes",
            input.name()
        );
        let placed = graph(&file, self.model.is_directed())
            .and_then(|graph| self.model.extend(&graph, &known));
        let placed = placed.with_context(|| input.name())?;
        clock.lap("fit");

        let new = known.iter().filter(|place| place.is_none()).count();
        let mut summary = outputs.applied(own, ["nodes", "Nodes"], names.len());
        summary.figure("new_nodes", "New to the model", new);
        summary.warnings.splice(0..0, file.notes);
        let lost = placed.view().rows().filter(|row| row.0.is_empty()).count();
        if lost > 0 {
            summary
                .warnings
                .push(format!("nodes without an edge to the model's have equal shares: {lost}"));
        }
        self.write(summary, placed.view(), &names, outputs, clock)
    }
}
