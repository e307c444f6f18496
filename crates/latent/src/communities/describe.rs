//! What communities have to show.

use rankwise_core::summary::{
    Axis, Chart, Column, Gallery, Image, Mark, Plot, Table, Trace, Value,
};
use rankwise_core::{Error, Result, Summary};
use rankwise_linalg::Matrix;

use super::graph::neighbours;
use super::{CommunityModel, Comparison, Graph, Scores};

/// How many leaders of a community are named, and how many bridges.
const LEADERS: usize = 5;
const BRIDGES: usize = 10;

/// What a summary draws on besides the model.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    /// A name for each node; without them, nodes are numbered from 0.
    pub names: Option<&'a [String]>,
    /// The graph that was fitted.
    pub graph: Option<&'a Graph>,
    /// The scores against known communities.
    pub comparison: Option<Comparison>,
    /// The share from which a node counts as a member.
    pub threshold: f64,
    /// Whether to include plots.
    pub plots: bool,
}

impl Default for Description<'_> {
    fn default() -> Self {
        Self {
            names: None,
            graph: None,
            comparison: None,
            threshold: CommunityModel::THRESHOLD,
            plots: false,
        }
    }
}

impl CommunityModel {
    /// The communities with their leading members, the nodes that bridge them, and any scores.
    pub fn summary(&self, description: &Description<'_>) -> Result<Summary> {
        let Description { names, graph, comparison, threshold, plots } = *description;
        let mut counts = names.map(<[_]>::len).into_iter().chain(graph.map(Graph::nodes));
        if let Some(count) = counts.find(|&count| count != self.nodes()) {
            return Err(Error::Data(format!("the model has {} nodes, not {count}", self.nodes())));
        }
        let name =
            |node: usize| names.map_or_else(|| node.to_string(), |names| names[node].clone());
        let noun = if self.k() == 1 { "community" } else { "communities" };
        let mut summary = Summary { title: format!("{} {noun}", self.k()), ..Summary::default() };
        summary.figure("nodes", "Nodes", self.nodes());
        if let Some(graph) = graph {
            summary.figure("edges", "Edges", graph.edges());
            summary.figure("modularity", "Modularity", graph.modularity(&self.labels()));
        }
        let several = self.cover(threshold)?.view().rows().filter(|row| row.0.len() > 1).count();
        summary.figure("overlapping_nodes", "Nodes in several", several);
        summary.figure("structure", "Structure", self.structure().name());
        summary.figure("start", "Start", self.start.name());
        summary.tables.push(self.community_table(name)?);
        summary.tables.extend(Some(self.bridge_table(name)).filter(|table| !table.rows.is_empty()));
        summary.tables.extend(comparison.map(score_table));
        if plots {
            summary.plots.extend(graph.map(|graph| self.ordered_adjacency(graph)));
            summary.plots.push(Plot::Chart(Chart {
                title: "Sizes".into(),
                caption: "Each node counts for its leading community.".into(),
                x: Axis::linear("Community"),
                y: Axis::linear("Nodes"),
                traces: vec![Trace::numbered(
                    "",
                    Mark::Bars,
                    self.sizes().into_iter().map(|size| size as f64),
                )],
            }));
        }
        Ok(summary)
    }

    fn community_table(&self, name: impl Fn(usize) -> String) -> Result<Table> {
        let all = || 0..self.k();
        let affinity = "Its inner weight, over that which the degrees alone would give.";
        let leaders =
            self.leaders(LEADERS)?.into_iter().map(|nodes| nodes.into_iter().map(&name).collect());
        let columns = vec![
            (Column::new("community", "Community", ""), all().map(|r| (r + 1).into()).collect()),
            (
                Column::new("size", "Nodes", "The nodes whose largest share is here."),
                self.sizes().into_iter().map(Value::from).collect(),
            ),
            (
                Column::new("affinity", "Affinity", affinity),
                all().map(|r| self.affinity(r, r).into()).collect(),
            ),
            (
                Column::new("leaders", "Leading members", "The nodes with the most weight in it."),
                leaders.collect(),
            ),
        ];
        Ok(Table::from_columns("communities", "Communities", columns))
    }

    fn bridge_table(&self, name: impl Fn(usize) -> String) -> Table {
        let row = |node: usize| {
            let mut shares = Vec::from_iter(neighbours(self.memberships(), node));
            shares.sort_by(|a, b| b.1.total_cmp(&a.1));
            shares.truncate(LEADERS);
            vec![
                name(node).into(),
                shares.iter().map(|share| share.0 + 1).collect(),
                shares.iter().map(|share| Value::Share(share.1)).collect(),
            ]
        };
        Table {
            key: "bridges".into(),
            title: "Bridges".into(),
            columns: vec![
                Column::new(
                    "node",
                    "Node",
                    "Those with the most weight outside their leading community.",
                ),
                Column::new("communities", "Main communities", ""),
                Column::new("shares", "Shares", ""),
            ],
            rows: self.bridges(BRIDGES).into_iter().map(row).collect(),
        }
    }

    /// The density of edges between runs of nodes, which are ordered by community and then by their share of it.
    fn ordered_adjacency(&self, graph: &Graph) -> Plot {
        let axes = [0, graph.sides.len() - 1].map(|side| {
            let is_two_sided = graph.is_bipartite();
            let shown =
                (0..self.nodes()).filter(|node| !is_two_sided || graph.degrees[side][*node] > 0.0);
            let mut order = Vec::from_iter(shown.filter_map(|node| Some((self.lead(node)?, node))));
            order.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
            let (length, mut pixels) = (order.len().clamp(1, Image::SIDE), vec![0; self.nodes()]);
            let mut counts = vec![0.0; length];
            for (place, &(_, node)) in order.iter().enumerate() {
                pixels[node] = place * length / order.len();
                counts[pixels[node]] += 1.0;
            }
            (pixels, counts)
        });
        let [(rows, heights), (columns, widths)] = axes;
        let mut values = vec![0.0; heights.len() * widths.len()];
        for (from, to, _) in Matrix::from(&graph.sides[0]).entries() {
            let (row, column) = (rows[from], columns[to]);
            values[row * widths.len() + column] += 1.0 / (heights[row] * widths[column]);
        }
        values.iter_mut().for_each(|density: &mut f64| *density = density.sqrt());
        Plot::Gallery(Gallery {
            title: "The adjacency matrix, ordered by community".into(),
            caption: "The colour is the square root of the part of all pairs that have an edge. Communities run \
                      from the top left, each with its purest members first."
                .into(),
            shared_range: true,
            images: vec![Image { name: String::new(), width: widths.len(), values }],
        })
    }
}

fn score_table(Comparison { found, random }: Comparison) -> Table {
    let column = |key, label, meaning, score: fn(Scores) -> Option<f64>| {
        let values =
            Option::from_iter([found, random].map(|scores| score(scores).map(Value::from)));
        values.map(|values| (Column::new(key, label, meaning), values))
    };
    let chance = "Random communities have the same sizes, and are dealt to the nodes by chance.";
    let columns = [
        Some((
            Column::new("communities", "Communities", chance),
            vec!["found".into(), "random".into()],
        )),
        column("nmi", "NMI", "Of each node's leading community; 1 is perfect.", |s| s.nmi),
        column("overlapping_nmi", "Overlapping NMI", "1 is perfect.", |s| Some(s.overlapping_nmi)),
        column("error", "Error E", "Misplaced nodes in correlated pairs of communities.", |s| {
            Some(s.error)
        }),
        column(
            "recovery_ratio",
            "Recovery R",
            "The part of the known communities in such a pair.",
            |s| Some(s.recovery_ratio),
        ),
    ];
    Table::from_columns(
        "scores",
        "Against the known communities",
        columns.into_iter().flatten().collect(),
    )
}
