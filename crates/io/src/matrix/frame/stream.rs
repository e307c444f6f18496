//! Follows a pipe, and gives each row as soon as it has arrived.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::choice::Reading;
use super::labels::{flag, schema};
use super::table::{Layout, Reader, Rows, find_grid};
use super::{Coding, Columns, Frame, Schema, read, read_named};
use crate::error::{Outcome, Problem, located, refuse};
use crate::input::{Arrival, Decimal, Kind, LiveLines, lines};
use crate::matrix::MatrixOptions;
use crate::table::{FEW_ROWS, GridText, Header, Tally};
use crate::{Format, Result};

/// An input that may still be growing.
pub enum Followed {
    /// A regular file, or a pipe that does not come in lines, such as one of an array.
    Whole(Box<Frame>),
    /// A pipe of rows.
    Live(Box<FrameStream>),
}

/// As [`read_frame`](crate::read_frame), but of a pipe only the lines up to the first row of data
/// are waited for. They settle the delimiter, the header and what each column holds.
pub fn follow_frame(path: &Path, options: &MatrixOptions, columns: Columns) -> Result<Followed> {
    let in_lines = !options.transpose
        && options.vocabulary.is_none()
        && matches!(options.format, None | Some(Format::Csv | Format::Tsv | Format::Table));
    match LiveLines::open(path, in_lines).map_err(|problem| problem.in_file(path))? {
        Arrival::Whole(source) => {
            read_named(path, |notes| read(path, source, options, columns, notes))
                .map(|frame| Followed::Whole(frame.into()))
        }
        Arrival::Live(lines) => FrameStream::start(path, lines, options, columns)
            .map(|stream| Followed::Live(stream.into()))
            .map_err(|problem| problem.in_file(path)),
    }
}

/// The rows of a pipe, in constant memory. Each frame has those that have arrived since the last,
/// and the notes on them. An error follows all the rows before it, and is the last item.
pub struct FrameStream {
    /// The variables of every frame.
    pub schema: Schema,
    path: PathBuf,
    source: LiveLines,
    /// Rows that were read with the header.
    early: VecDeque<String>,
    layout: Layout<'static>,
    reader: Reader,
    numeric: Vec<usize>,
    decimal: Option<Decimal>,
    tally: Tally,
    notes: Vec<String>,
    /// How the pipe ended, until that has been told.
    end: Option<Option<Problem>>,
}

impl FrameStream {
    fn start(
        path: &Path,
        mut source: LiveLines,
        options: &MatrixOptions,
        columns: Columns,
    ) -> Outcome<Self> {
        let (mut head, mut notes) = (String::new(), Vec::new());
        let (mut rows, mut rows_with_digits) = (0, 0);
        let (mut layout, early) = loop {
            let line = source.next(&mut notes)?;
            if let Some(line) = &line {
                LiveLines::check_length(head.len())?;
                head.extend([line, "\n"]);
                if line.trim().is_empty() || line.starts_with("# ") {
                    continue;
                }
                rows += 1;
                rows_with_digits += usize::from(line.contains(|c: char| c.is_ascii_digit()));
            }
            let is_final =
                line.is_none() || rows >= Header::SEARCHED_ROWS || rows_with_digits >= 2 * FEW_ROWS;
            let (text, mut own_notes) = (GridText::from_lines(head.clone()), Vec::new());
            let layout = find_grid(&text, options, columns, &mut own_notes)
                .and_then(|grid| Layout::new(grid, options, columns, &mut own_notes));
            if is_final || layout.as_ref().is_ok_and(Layout::has_reached_data) {
                let Layout { grid, wanted, label } = layout?;
                let (grid, rest) = grid.detach();
                notes.append(&mut own_notes);
                break (Layout { grid, wanted, label }, lines(rest).map(String::from).collect());
            }
        };
        decide(&mut layout, &mut notes)?;
        let codings = layout.wanted.iter().map(|own| own.reading.coding().cloned()).collect();
        Ok(Self {
            schema: schema(layout.grid.heading(), &layout.wanted, codings),
            path: path.into(),
            source,
            early,
            reader: layout.reader(),
            numeric: layout.numeric(),
            decimal: options.decimal_comma.map(Decimal::chosen),
            tally: layout.grid.tally_rows(false),
            layout,
            notes,
            end: None,
        })
    }

    /// Reads the lines that have arrived, or waits for one. Returns whether the pipe goes on.
    fn read_onto(&mut self, rows: &mut Rows) -> Outcome<bool> {
        let (grid, notes) = (&self.layout.grid, &mut self.notes);
        loop {
            let early = self.early.pop_front();
            let Some(line) =
                early.map_or_else(|| self.source.next(notes), |line| Ok(Some(line)))?
            else {
                self.tally.close(notes)?;
                return Ok(false);
            };
            if self.decimal.is_none() {
                self.decimal = grid.decimal_of(&line, self.tally.line(), &self.numeric, notes)?;
            }
            let decimal = self.decimal.unwrap_or(Decimal::Plain);
            let row: Rows = grid.parse_line(&line, &mut self.tally, |rows, column, cursor| {
                self.reader.read(grid, decimal, rows, column, cursor)
            })?;
            rows.block.append(row.block)?;
            if self.early.is_empty() && !self.source.has_line() && !rows.block.values.is_empty() {
                return Ok(true);
            }
        }
    }
}

impl Iterator for FrameStream {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(end) = &mut self.end {
            return end.take().map(|problem| Err(problem.in_file(&self.path)));
        }
        let mut rows = Rows::default();
        self.end = match self.read_onto(&mut rows) {
            Ok(goes_on) => (!goes_on).then_some(None),
            Err(problem) => Some(Some(problem)),
        };
        let mut file = self.layout.file(rows.block, self.tally.take_rows(), Format::Table);
        file.notes = self.notes.drain(..).map(|note| located(&self.path, None, &note)).collect();
        file.origin.path = self.path.clone();
        Some(Ok(Frame { file, schema: self.schema.clone() }))
    }
}

/// Gives every column a coding from the little that has been seen of it.
fn decide(layout: &mut Layout, notes: &mut Vec<String>) -> Outcome<()> {
    let Layout { grid, wanted, label } = layout;
    let is_padding = |column: usize| {
        grid.seems_blank(column) && (grid.header.is_some() || column + 1 == grid.width)
    };
    wanted.retain(|own| own.named || !is_padding(own.position));
    for own in wanted.iter_mut() {
        let mut cells = grid.column(own.position);
        if cells.clone().any(|cell| flag(cell).is_some()) {
            own.reading.assume(Coding::Flag);
        } else if own.reading == Reading::Quantity || cells.all(|cell| Kind::of(cell) != Kind::Text)
        {
            own.reading.assume(Coding::Number);
        }
        let (column, number) = (grid.describe(own.position), own.position + 1);
        let advice = format!("if it holds categories, list them with --levels {number}=A,B,...");
        match (own.reading.coding(), *label == Some(own.position)) {
            (Some(_), true) => *label = None,
            (Some(_), false) => {}
            (None, true) => notes.push(format!("took {column} as the names of the rows; {advice}")),
            (None, false) => refuse!(
                "{column} is not numbers, and a pipe cannot show all its values in advance; \
                 {advice}, or leave it out with --skip {number}"
            ),
        }
    }
    wanted.retain(|own| Some(own.position) != *label);
    Ok(())
}
