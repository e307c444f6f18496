//! A tree as a chart: a row for each leaf, and distance from the root across.

use rankwise_core::summary::{Axis, Chart, Mark, Scale, Trace};

use super::Tree;

/// Lifts the pen.
const BREAK: [f64; 2] = [f64::NAN; 2];

/// Draws the tree, with the branches above the `differing` nodes in a second colour.
pub fn chart(tree: &Tree, differing: &[usize]) -> Chart {
    let (nodes, places) = (tree.nodes(), places(tree));
    let line = |name: &str| Trace { name: name.into(), ..Trace::default() };
    let (mut branches, mut odd) = (line(""), line("Not in the reference"));
    let mut support = Trace { name: "Support, %".into(), mark: Mark::Dots, ..Trace::default() };
    for (node, parent) in tree.branches() {
        let corner = [places[parent][0], places[node][1]];
        let name = if tree.is_leaf(node) { &nodes[node].name } else { "" };
        branches.points.extend([places[parent], corner, places[node], BREAK]);
        branches.labels.extend(["", "", name, ""].map(String::from));
        if differing.binary_search(&node).is_ok() {
            odd.points.extend([corner, places[node], BREAK]);
        }
        if let Some(value) = nodes[node].support {
            support.points.push(places[node]);
            support.labels.push(value.floor().to_string());
        }
    }
    Chart {
        title: "The tree".into(),
        caption: "It has no root: the node at the left is the one nearest its midpoint.".into(),
        x: Axis::linear("Substitutions per site"),
        y: Axis {
            label: "Sequences".into(),
            scale: Scale::Categories(tree.names().map(String::from).collect()),
        },
        traces: [branches, odd, support]
            .into_iter()
            .filter(|trace| !trace.points.is_empty())
            .collect(),
    }
}

/// Each node's depth and row. An inner node lies midway between its first and last child.
fn places(tree: &Tree) -> Vec<[f64; 2]> {
    let mut depths = vec![0.0; tree.nodes().len()];
    for (node, parent) in tree.branches() {
        depths[node] = depths[parent] + tree.nodes()[node].length.unwrap_or(1.0).max(0.0);
    }
    let mut spans = vec![[f64::INFINITY, 0.0]; depths.len()];
    tree.leaves().zip(1u32..).for_each(|(leaf, row)| spans[leaf] = [row.into(); 2]);
    let middle = |[first, last]: [f64; 2]| (first + last) / 2.0;
    for (node, parent) in tree.branches().rev() {
        let row = middle(spans[node]);
        spans[parent] = [spans[parent][0].min(row), spans[parent][1].max(row)];
    }
    depths.into_iter().zip(spans).map(|(depth, span)| [depth, middle(span)]).collect()
}
