//! Documents in a column of a table.

use super::{Documents, HOW_TO_SAVE_COUNTS};
use crate::error::{Outcome, Problem, counted, quoted, refuse};
use crate::input::Source;
use crate::table::{Field, Header, Row, Workbook, is_all_numbers, open_delimited};

pub(crate) fn read_csv(
    source: Source,
    preferred_delimiter: char,
    field: Field,
    notes: &mut Vec<String>,
) -> Outcome<Documents> {
    let text = source.into_text()?.noted(notes);
    if field == Field::TEXT && is_all_numbers(&text) {
        refuse!("this is a table of numbers, not of texts; {HOW_TO_SAVE_COUNTS}");
    }
    let (header, rows) = open_delimited(&text, preferred_delimiter, field)?;
    collect(&header, rows, notes)
}

/// Reads the first visible worksheet that has the field.
pub(crate) fn read_xlsx(
    source: Source,
    field: Field,
    notes: &mut Vec<String>,
) -> Outcome<Documents> {
    let mut workbook = Workbook::open(source)?;
    let sheets = workbook.sheets();
    let mut first_problem = None;
    for sheet in &sheets {
        let rows = workbook.rows(sheet)?;
        match Header::find(&rows, field) {
            Ok(header) => {
                notes.extend(workbook.note_of_choice(sheet));
                return collect(&header, rows.into_iter().map(Ok), notes);
            }
            Err(problem) if !rows.is_empty() => first_problem = first_problem.or(Some(problem)),
            Err(_) => {}
        }
    }
    Err(first_problem.unwrap_or_else(|| Problem::new("it holds no rows")))
}

fn collect<'a>(
    header: &Header,
    rows: impl Iterator<Item = Outcome<Row<'a>>>,
    notes: &mut Vec<String>,
) -> Outcome<Documents> {
    if !header.named {
        let (line, cell) = (header.row.line, quoted(header.row.cell(header.column)));
        notes.push(format!("took line {line} as the header, so {cell} is not a document"));
    }
    let name_column = name_column(header);
    let (mut pairs, mut titles, mut empty, mut short) = (vec![], vec![], vec![], vec![]);
    for row in rows {
        let row = row?;
        if row.line < header.row.line {
            titles.extend((!row.cells.is_empty()).then_some(row.line));
        } else if row.line == header.row.line {
            continue;
        } else if row.cells.is_empty() && (row.width == 0 || header.row.width > 1) {
            // In a table of one column, an empty cell is all that an empty document has.
            empty.push(row.line);
        } else {
            check_width(&row, header)?;
            short.extend((row.width <= header.column).then_some(row.line));
            let name = name_column.map_or("", |column| row.cell(column).trim());
            pairs.push((row.cell(header.column).to_owned(), name.to_owned()));
        }
    }
    for (lines, before, after) in [
        (titles, "skipped", "above the header"),
        (empty, "skipped", "with no cell filled"),
        (short, "found no text in", "ending before its column"),
    ] {
        if let Some(first) = lines.first() {
            let count = counted(lines.len(), "row");
            notes.push(format!("{before} {count} {after}, starting at line {first}"));
        }
    }
    Ok(Documents::from_pairs(pairs))
}

/// The `id` column, or else the unnamed index that pandas and R put before the first named column.
fn name_column(header: &Header) -> Option<usize> {
    let index = || match header.row.filled().next()? {
        (column, "Unnamed: 0") => Some(column),
        (column, _) => column.checked_sub(1),
    };
    let id = Field::ID.find(header.row.filled()).ok().flatten();
    id.or_else(index).filter(|&column| column != header.column)
}

/// Refuses cells past the header, unless they come from a delimiter at the end of every row.
fn check_width(row: &Row, header: &Header) -> Outcome<()> {
    let (found, expected) = (row.width, header.row.width);
    if found > expected && (row.extent() > header.row.extent() || found != header.usual_width) {
        refuse!(row.line =>
            "this row has {found} cells, but the header has {expected}; put quotes around text \
             that holds the delimiter"
        );
    }
    Ok(())
}
