//! Pairs of a row id and a column id, for which a model is to predict.

use std::path::Path;

use rankwise_core::Names;

use super::records::{Fields, shows_header};
use crate::error::{Outcome, refuse, with_notes};
use crate::input::Source;
use crate::table::{Field, FirstRow, GridText, Row, tidy};
use crate::{Format, Result};

/// How to read pairs. Two columns of ids do not show by themselves whether they have a header, so
/// the caller says what it knows of the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct PairOptions<'a> {
    /// The format that the user gave, which must be triplets or that of a table. Text and workbooks
    /// are told apart by content.
    pub format: Option<Format>,
    /// Whether there is a header, in place of what the first rows imply.
    pub header: Option<bool>,
    /// Whether the decimal mark is a comma, in place of what the values imply.
    pub decimal_comma: Option<bool>,
    /// Columns to leave out: a header in any letter case, or a number from 1.
    pub skip_columns: &'a [String],
    /// The ids that the model knows.
    pub known_ids: Option<&'a Names>,
    /// The headers of the row ids and column ids in the file that the model was fitted to. Columns
    /// that bear them are taken, wherever they stand.
    pub known_headers: [Option<&'a str>; 2],
}

/// Pairs in the order of their file, repeats too. There is at least one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pairs {
    /// The row id of each.
    pub rows: Vec<String>,
    /// The column id of each.
    pub columns: Vec<String>,
    /// The value of each, if the file gives any in a third column. A missing one is NaN.
    pub values: Option<Vec<f64>>,
    /// The headers of the two ids: the file's, or else the known ones, or else `row` and `column`.
    pub headers: [String; 2],
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

/// Reads `row,column` pairs, with an optional third column of values, from a file or standard input
/// (`-`).
pub fn read_pairs(path: &Path, options: &PairOptions) -> Result<Pairs> {
    let mut notes = Vec::new();
    let pairs = with_notes(path, &mut notes, |notes| read(path, options, notes))?;
    Ok(Pairs { notes, ..pairs })
}

fn read(path: &Path, options: &PairOptions, notes: &mut Vec<String>) -> Outcome<Pairs> {
    let format = options.format.or_else(|| Format::from_file_name(path)).unwrap_or(Format::Table);
    if !format.is_table() && format != Format::Triplets {
        refuse!(
            "expected a table with a row id and a column id in each row, but the format here is {format}"
        );
    }
    let text = GridText::read(Source::open(path)?, format == Format::Xlsx, notes)?;
    let grid = text.grid(options.header, notes, |first, notes| is_header(first, options, notes))?;
    let columns = grid.heading().unskipped(options.skip_columns, &mut Vec::new())?;
    let fields =
        match options.find_headers(columns.iter().map(|&column| (column, grid.name(column)))) {
            Some(ids) => Fields::around(ids, &grid, columns, notes),
            None => Fields::find(&grid, options.skip_columns, 2, notes)?,
        };
    let mut pairs = grid.with_decimal(
        options.decimal_comma,
        fields.value.as_slice(),
        notes,
        |decimal, notes| {
            let mut pairs = Pairs { values: fields.value.map(|_| Vec::new()), ..Pairs::default() };
            fields.read(&grid, decimal, notes, |records| {
                pairs.rows.extend(records.rows.iter().map(|id| id.to_string()));
                pairs.columns.extend(records.columns.iter().map(|id| id.to_string()));
                pairs.values.iter_mut().for_each(|values| values.extend(&records.values));
            })?;
            Ok(pairs)
        },
    )?;
    pairs.values.take_if(|values| values.iter().all(|value| value.is_nan()));
    pairs.headers = [0, 1].map(|axis| match grid.name(fields.ids[axis]) {
        "" => options.known_headers[axis].unwrap_or(["row", "column"][axis]).into(),
        name => name.into(),
    });
    Ok(pairs)
}

impl PairOptions<'_> {
    /// The columns that bear the two known headers.
    fn find_headers<'n>(
        &self,
        names: impl Iterator<Item = (usize, &'n str)> + Clone,
    ) -> Option<[usize; 2]> {
        let find = |known: Option<&str>, taken| {
            let field = Field::new(known?, "--header");
            Some(names.clone().find(|&(column, name)| Some(column) != taken && field.is(name))?.0)
        };
        let row = find(self.known_headers[0], None)?;
        Some([row, find(self.known_headers[1], Some(row))?])
    }

    fn knows_an_id(&self, row: &Row) -> bool {
        let Some(Names { rows, columns }) = self.known_ids else { return false };
        let mut axes = [rows, columns].into_iter().zip(ids(row));
        axes.any(|(known, id)| known.iter().flatten().any(|known| known == id))
    }
}

fn ids<'r>(row: &'r Row) -> [&'r str; 2] {
    let mut cells = row.filled().map(|(_, cell)| tidy(cell));
    [(); 2].map(|()| cells.next().unwrap_or_default())
}

fn is_header(first: &FirstRow, options: &PairOptions, notes: &mut Vec<String>) -> Outcome<bool> {
    let names = first.row.filled().map(|(column, cell)| (column, tidy(cell)));
    if options.find_headers(names).is_some() || shows_header(first)? {
        return Ok(true);
    } else if options.knows_an_id(first.row) {
        return Ok(false);
    }
    // Neither id is known, as with a new user's rating of a new item.
    let (line, could_be_names) = (first.row.line, first.row.numbers().next().is_none());
    let known = || first.below.iter().filter(|row| options.knows_an_id(row)).count();
    let is_header = could_be_names
        && (first.wordy || (!first.below.is_empty() && known() == first.below.len()));
    if is_header {
        notes.push(format!("took line {line} as a header; if it is a pair, give --no-header"));
    } else if could_be_names {
        notes.push(format!("took line {line} as a pair; if it is a header, give --header"));
    }
    Ok(is_header)
}
