//! The summary as text for a terminal.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle};
use rankwise_core::summary::{Figure, Summary, Table};
use unicode_width::UnicodeWidthStr;

use crate::display::{self, ColumnFormat, Kind, plain};

const FIGURE_GAP: &str = "   ";
/// Where no terminal sets one.
const FIGURES_WIDTH: usize = 120;
const COLUMN_GAP: u16 = 2;
/// Wrapping narrower than this leaves a letter or two a line, which is worse than overflowing.
const NARROWEST_WRAP: u16 = 12;

/// The title, figures and tables, ending in a newline. Warnings are left to the caller.
///
/// With a `width`, figures and text columns wrap to fit it; numbers never break, so a table of
/// many columns can still be wider. Without one, each row is one line. Control characters are
/// spelled out, as in `\u{1b}`.
pub fn text(summary: &Summary, width: Option<u16>) -> String {
    let mut lines = vec![plain(&summary.title)];
    lines.extend(figure_lines(&summary.figures, width));
    for table in &summary.tables {
        lines.push(String::new());
        // A lone table is named by the summary's title.
        if summary.tables.len() > 1 {
            lines.push(plain(&table.title));
        }
        lines.push(grid(table, width));
    }
    lines.join("\n") + "\n"
}

fn figure_lines(figures: &[Figure], width: Option<u16>) -> Vec<String> {
    let width = width.map_or(FIGURES_WIDTH, usize::from);
    let mut lines: Vec<String> = Vec::new();
    for figure in figures {
        let entry = format!("{}: {}", plain(&figure.label), display::value(&figure.value));
        match lines.last_mut() {
            Some(line) if line.width() + FIGURE_GAP.len() + entry.width() <= width => {
                line.extend([FIGURE_GAP, &entry]);
            }
            _ => lines.push(entry),
        }
    }
    lines
}

fn grid(table: &Table, width: Option<u16>) -> String {
    let formats = ColumnFormat::of_table(table);
    let mut grid = comfy_table::Table::new();
    grid.load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
    grid.set_header(table.columns.iter().map(|column| plain(&column.label)));
    for row in &table.rows {
        grid.add_row(formats.iter().zip(row).map(|(format, cell)| format.cell(cell)));
    }
    if let Some(width) = width {
        grid.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    }
    let content_widths = grid.column_max_content_widths();
    for (column, format) in grid.column_iter_mut().zip(&formats) {
        let gap = if column.index == 0 { 0 } else { COLUMN_GAP };
        column.set_padding((gap, 0));
        if format.kind == Kind::Number {
            column.set_cell_alignment(CellAlignment::Right);
        }
        let wraps = format.kind != Kind::Number && content_widths[column.index] > NARROWEST_WRAP;
        column.set_constraint(if wraps {
            ColumnConstraint::LowerBoundary(comfy_table::Width::Fixed(NARROWEST_WRAP + gap))
        } else {
            ColumnConstraint::ContentWidth
        });
    }
    grid.trim_fmt()
}
