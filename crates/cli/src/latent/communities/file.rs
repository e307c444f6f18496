//! From a file to a graph and the names of its nodes.

use std::collections::HashMap;

use anyhow::ensure;
use rankwise_io::{GraphFile, GraphOptions, read_graph};
use rankwise_latent::communities::Graph;

use crate::input::Input;
use crate::matrix::{Gaps, TableOptions, as_matrix};

pub fn read(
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

pub fn graph(file: &GraphFile, directed: bool) -> rankwise_core::Result<Graph> {
    let matrix = as_matrix(&file.values);
    match file.columns {
        Some(_) => Graph::bipartite(matrix),
        None if directed => Graph::directed(matrix),
        None => Graph::undirected(matrix),
    }
}

/// How a file's names tell its nodes apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Kinds {
    One,
    /// Rows and columns are different nodes, with different names.
    Two,
    /// They share names, as user 1 and business 1 do, and so get a prefix.
    Prefixed,
}

impl Kinds {
    pub const ALL: [(Self, &str); 3] =
        [(Self::One, "one"), (Self::Two, "two"), (Self::Prefixed, "prefixed")];

    pub fn of(file: &GraphFile) -> Self {
        let Some(columns) = &file.columns else { return Self::One };
        let rows = places(&file.rows);
        if columns.iter().any(|name| rows.contains_key(name.as_str())) {
            Self::Prefixed
        } else {
            Self::Two
        }
    }

    pub fn names(self, file: &GraphFile) -> Vec<String> {
        let [row, column] = if self == Self::Prefixed { ["row:", "column:"] } else { [""; 2] };
        let columns = file.columns.iter().flatten().map(|name| format!("{column}{name}"));
        file.rows.iter().map(|name| format!("{row}{name}")).chain(columns).collect()
    }
}

pub fn places(names: &[String]) -> HashMap<&str, usize> {
    names.iter().map(String::as_str).zip(0..).collect()
}
