//! The known communities of a graph's nodes.

use std::path::Path;

use rankwise_core::Csr;
use rustc_hash::FxHashMap;

use super::graph::is_header;
use super::ids::{Id, Ids};
use super::records::Fields;
use crate::Result;
use crate::error::{Outcome, counted, quoted, refuse, with_notes};
use crate::input::{Decimal, Source, lines};
use crate::sparse::Entries;
use crate::table::{DELIMITERS, GridText, tidy};

/// Which nodes belong to which communities.
#[derive(Clone, Debug)]
pub struct Groups {
    /// A column for each community, and an entry for each member. The rows are the graph's nodes, and then those
    /// that only this file has.
    pub members: Csr,
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

/// Reads a table of a node and its label, for a graph with these `nodes`. A node may have several rows.
pub fn read_labels(path: &Path, nodes: &[String]) -> Result<Groups> {
    collect(path, nodes, |notes, add| {
        let text = GridText::read(Source::open(path)?, false, notes)?.with_percent_comments();
        let grid = text.grid(None, notes, |first, notes| {
            let is_node = nodes.iter().any(|node| node == tidy(first.row.cell(0)));
            Ok(!is_node && is_header(first, notes)?)
        })?;
        let fields = Fields { value: None, ..Fields::find(&grid, &[], 2, &mut Vec::new())? };
        if grid.width > 2 {
            notes.push(format!("took the labels from {}", grid.describe(fields.ids[1])));
        }
        let mut labels = Ids::default();
        fields.read(&grid, Decimal::Point, notes, |records| {
            for (node, label) in records.rows.iter().zip(records.columns.iter()) {
                add(node, labels.number(label));
            }
        })?;
        Ok(())
    })
}

/// Reads a community a line, as a list of its members, for a graph with these `nodes`.
pub fn read_groups(path: &Path, nodes: &[String]) -> Result<Groups> {
    collect(path, nodes, |notes, add| {
        let text = Source::open(path)?.into_text()?.noted(notes);
        // Names may hold spaces only where something else parts them.
        let rows = || lines(&text).filter(|line| !line.starts_with(['#', '%']));
        let by_spaces = !rows().any(|line| line.contains(DELIMITERS));
        let parts = |c: char| DELIMITERS.contains(&c) || (by_spaces && c == ' ');
        let filled = rows().filter(|line| !line.trim_matches(parts).trim().is_empty());
        for (line, community) in filled.zip(0..) {
            let names = line.split(parts).map(|name| tidy(name).trim_matches('"'));
            names.filter(|name| !name.is_empty()).for_each(|name| add(Id::new(name), community));
        }
        Ok(())
    })
}

/// `read` adds each node to its communities, which it numbers from 0.
fn collect(
    path: &Path,
    nodes: &[String],
    read: impl FnOnce(&mut Vec<String>, &mut (dyn FnMut(Id, u32) + Send)) -> Outcome<()>,
) -> Result<Groups> {
    let mut notes = Vec::new();
    let members = with_notes(path, &mut notes, |notes| {
        let mut rows = FxHashMap::from_iter(nodes.iter().cloned().zip(0..));
        let (mut entries, mut width, mut matches) = (Entries::default(), 0, 0);
        let (mut height, mut stranger) = (nodes.len(), None);
        read(notes, &mut |node, community| {
            let row = *rows.entry(node.to_string()).or_insert_with_key(|name| {
                stranger.get_or_insert_with(|| quoted(name));
                height += 1;
                height as u32 - 1
            });
            matches += usize::from((row as usize) < nodes.len());
            width = width.max(community as usize + 1);
            entries.push((row, community), 1.0);
        })?;
        if matches == 0 {
            let example = nodes.first().map(|name| quoted(name)).unwrap_or_default();
            refuse!("it names none of the graph's nodes, such as {example}");
        }
        notes.extend(stranger.map(|name| {
            let count = counted(height - nodes.len(), "node");
            format!("took {count} that the graph lacks, such as {name}, to have no edges")
        }));
        entries.group((height, width)).into_matrix()
    })?;
    Ok(Groups { members, notes })
}
