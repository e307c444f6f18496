use std::iter::repeat_n;

use rankwise_core::Csr;

use super::shape::{Layout, Shape};
use crate::error::{Outcome, Problem, counted, refuse};
use crate::input::room;

/// The entries of a matrix in the order of their file. Where that is by row, as it usually is,
/// they become the matrix without being copied.
#[derive(Default)]
pub(crate) struct Entries {
    runs: Vec<Run>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

/// Consecutive entries of one row.
#[derive(Clone, Copy)]
struct Run {
    row: u32,
    length: u32,
}

/// The rows of some entries, or their columns.
pub(super) enum Places {
    Listed(Vec<u32>),
    /// How many there are of each, in order.
    Counted(Vec<usize>),
}

impl Places {
    pub fn into_list(self) -> Vec<u32> {
        match self {
            Self::Listed(list) => list,
            Self::Counted(counts) => {
                (0..).zip(counts).flat_map(|(place, count)| repeat_n(place, count)).collect()
            }
        }
    }

    fn into_runs(self) -> Vec<Run> {
        // A file within the limit on size has fewer than 2³² entries in a run.
        let run = |(row, length): (u32, usize)| Run { row, length: length as u32 };
        match self {
            Self::Listed(list) => {
                list.chunk_by(u32::eq).map(|same| run((same[0], same.len()))).collect()
            }
            Self::Counted(counts) => (0..).zip(counts).map(run).collect(),
        }
    }
}

/// What an entry off the diagonal says of its mirror image.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
}

impl Symmetry {
    /// Stores an entry and any mirror image.
    #[inline]
    pub fn spread(
        self,
        (row, column): (u32, u32),
        value: f64,
        mut store: impl FnMut((u32, u32), f64),
    ) {
        store((row, column), value);
        if self != Self::General && row != column {
            store((column, row), if self == Self::Skew { -value } else { value });
        }
    }
}

/// Compressed rows, unsorted and perhaps with repeats.
pub(crate) struct Grouped {
    width: usize,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Entries {
    /// None yet, but room for as many as are expected, within what a false header may claim at no cost.
    pub fn expecting(count: usize) -> Self {
        let count = count.min(1 << 23);
        Self { runs: Vec::new(), columns: room(count), values: room(count) }
    }

    /// These entries, less any counts of zero.
    pub(super) fn listed(
        rows: Places,
        columns: Vec<u32>,
        values: Vec<f64>,
        layout: Layout,
    ) -> Self {
        if !(layout.counts && values.contains(&0.0)) {
            return Self { runs: rows.into_runs(), columns, values };
        }
        let mut entries = Self::expecting(values.len());
        let places = rows.into_list().into_iter().zip(columns);
        places.zip(values).for_each(|(place, value)| entries.add(place, value, layout));
        entries
    }

    #[inline]
    pub fn push(&mut self, (row, column): (u32, u32), value: f64) {
        match self.runs.last_mut() {
            Some(run) if run.row == row && run.length < u32::MAX => run.length += 1,
            _ => self.runs.push(Run { row, length: 1 }),
        }
        self.columns.push(column);
        self.values.push(value);
    }

    /// Adds an entry, unless it is a count of zero.
    #[inline]
    pub(super) fn add(&mut self, place: (u32, u32), value: f64, layout: Layout) {
        if value != 0.0 || !layout.counts {
            self.push(place, value);
        }
    }

    /// Adds later entries, whose row 0 is `first_row` here.
    pub(super) fn append(&mut self, later: &Self, first_row: u32) {
        let shift = |run: &Run| Run { row: run.row.saturating_add(first_row), ..*run };
        self.runs.extend(later.runs.iter().map(shift));
        self.columns.extend_from_slice(&later.columns);
        self.values.extend_from_slice(&later.values);
    }

    /// Gives each row and column the number at its position in these lists.
    pub fn renumber(&mut self, rows: &[u32], columns: &[u32]) {
        self.runs.iter_mut().for_each(|run| run.row = rows[run.row as usize]);
        self.columns.iter_mut().for_each(|column| *column = columns[*column as usize]);
    }

    pub fn group(mut self, (height, width): (usize, usize)) -> Grouped {
        let mut offsets = vec![0; height + 1];
        for run in &self.runs {
            offsets[run.row as usize + 1] += run.length as usize;
        }
        for row in 0..height {
            offsets[row + 1] += offsets[row];
        }
        if !self.runs.is_sorted_by_key(|run| run.row) {
            (self.columns, self.values) = rayon::join(
                || by_row(&self.columns, &self.runs, &offsets),
                || by_row(&self.values, &self.runs, &offsets),
            );
        }
        self.columns.shrink_to_fit();
        self.values.shrink_to_fit();
        Grouped { width, offsets, columns: self.columns, values: self.values }
    }

    pub(super) fn into_matrix(self, shape: Shape, notes: &mut Vec<String>) -> Outcome<Csr> {
        let (entries, layout) = (self.columns.len(), shape.layout);
        shape.check_against(entries)?;
        let grouped = self.group(shape.oriented());
        let [row_noun, column_noun] = layout.nouns();
        if layout.refuse_repeats
            && let Some((row, column)) = grouped.first_repeat()
        {
            refuse!(
                "{row_noun} {}, {column_noun} {} (counting from 1) is listed more than once; keep \
                 one value for it",
                row + 1,
                column + 1
            );
        }
        let matrix = grouped.into_matrix()?;
        let mut sums = matrix.view().values().iter();
        sums.try_for_each(|&sum| layout.check_value(sum).map(drop))?;
        let repeats = entries - matrix.view().nnz();
        if repeats > 0 {
            let repeats = counted(repeats, "repeat");
            notes.push(format!("added up {repeats} of a {column_noun} within a {row_noun}"));
        }
        Ok(matrix)
    }
}

impl Grouped {
    /// The row and column of an entry that is listed twice.
    pub fn first_repeat(&self) -> Option<(usize, usize)> {
        // For each column, one more than the last row that had it.
        let mut seen = vec![0; self.width];
        self.offsets.windows(2).zip(1u32..).find_map(|(span, mark)| {
            let mut columns = self.columns[span[0]..span[1]].iter().map(|&column| column as usize);
            let repeated =
                columns.find(|&column| std::mem::replace(&mut seen[column], mark) == mark);
            Some((mark as usize - 1, repeated?))
        })
    }

    /// Sorts the rows, and adds up repeats.
    pub fn into_matrix(self) -> Outcome<Csr> {
        Csr::new(self.width, self.offsets, self.columns, self.values).map_err(Problem::new)
    }
}

fn by_row<T: Copy + Default>(items: &[T], runs: &[Run], offsets: &[usize]) -> Vec<T> {
    let (mut sorted, mut next) = (room(items.len()), offsets.to_vec());
    sorted.resize(items.len(), T::default());
    let mut items = items.iter();
    for run in runs {
        let slot = &mut next[run.row as usize];
        for &item in items.by_ref().take(run.length as usize) {
            sorted[*slot] = item;
            *slot += 1;
        }
    }
    sorted
}
