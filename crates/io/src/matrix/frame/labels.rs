//! Columns of text, and what they turn out to be once all their cells are known.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::choice::{Heading, Reading, Use, Wanted};
use super::{Coding, Frame, Schema, Variable};
use crate::error::{Outcome, Problem, listed, quoted, refuse, suggestion};
use crate::input::{Decimal, Kind, is_measure, is_quantity, spells_missing};
use crate::matrix::MatrixFile;
use crate::matrix::records::whole_float;

/// The most levels of a column that is taken for categories unasked, and of any column.
const MAX_LEVELS: [usize; 2] = [200, 5000];

/// A column is judged by at least so many of its distinct cells, evenly spread.
const JUDGED: usize = 2 * MAX_LEVELS[1];

/// The distinct cells of a column with their counts, numbered as they come.
#[derive(Default)]
pub(super) struct Labels {
    codes: FxHashMap<String, usize>,
    counts: Vec<usize>,
    /// Cells that were taken to be new without a look, with their codes.
    unchecked: Vec<(String, usize)>,
    /// Whether a cell has come again since there were too many for categories.
    repeats: bool,
}

impl Labels {
    #[inline]
    pub fn code(&mut self, cell: &str) -> f64 {
        let (next, are_many) = (self.counts.len(), self.counts.len() >= JUDGED);
        // Looking up every name would take most of the time, so only two in a row are now and then.
        if are_many && !self.repeats && next % 32 > 1 {
            self.unchecked.push((cell.into(), next));
        } else if let Some(&code) = self.codes.get(cell) {
            self.counts[code] += 1;
            self.repeats |= are_many;
            return code as f64;
        } else {
            self.codes.insert(cell.into(), next);
        }
        self.counts.push(1);
        next as f64
    }

    fn into_cells(self) -> Vec<(String, usize)> {
        let mut cells = Vec::from_iter(self.counts.into_iter().map(|count| (String::new(), count)));
        self.codes.into_iter().chain(self.unchecked).for_each(|(cell, code)| cells[code].0 = cell);
        cells
    }
}

/// Turns cells into the numbers of a [`Coding`].
pub(super) struct Coder {
    coding: Coding,
    positions: FxHashMap<String, usize>,
}

impl Coder {
    pub fn new(coding: &Coding) -> Self {
        let levels = if let Coding::Levels(levels) = coding { &levels[..] } else { &[] };
        Self { coding: coding.clone(), positions: levels.iter().cloned().zip(0..).collect() }
    }

    /// The error completes a sentence that starts with the cell's place.
    pub fn value(&self, cell: &str, decimal: Decimal) -> Result<f64, String> {
        let fault = |what: &str| format!("holds {}, which is {what}", quoted(cell));
        match &self.coding {
            Coding::Number => decimal.cell(cell).ok_or_else(|| {
                fault(
                    "not a number; correct it, leave the column out with --skip, \
                     or give --categorical for a predictor of categories",
                )
            }),
            Coding::Flag => {
                let number = || decimal.cell(cell).filter(|&n| n == 0.0 || n == 1.0 || n.is_nan());
                flag(cell).or_else(number).ok_or_else(|| fault("neither yes nor no; correct it"))
            }
            Coding::Levels(levels) => {
                let position =
                    self.positions.get(cell).or_else(|| self.positions.get(&level(cell)));
                let value = position.map(|&position| position as f64);
                value.or(is_missing(cell).then_some(f64::NAN)).ok_or_else(|| {
                    let hint = suggestion(cell, levels.iter().map(String::as_str));
                    fault(&format!("not one of its categories, {}{hint}", listed(levels)))
                })
            }
        }
    }
}

pub(super) fn flag(cell: &str) -> Option<f64> {
    let words = ["no", "yes", "false", "true"];
    words.iter().position(|word| cell.eq_ignore_ascii_case(word)).map(|index| (index % 2) as f64)
}

/// Among categories "none" is one like any other, as in a column of treatments.
fn is_missing(cell: &str) -> bool {
    spells_missing(cell.trim()) && !cell.eq_ignore_ascii_case("none")
}

fn level(cell: &str) -> String {
    whole_float(cell).unwrap_or_else(|| cell.into())
}

/// What a column of text is.
enum Verdict {
    Coded(Coding),
    Empty,
    /// Ids or free text.
    Names,
}

fn judge(cells: &[(String, usize)], wanted: &Wanted, column: &str) -> Outcome<Verdict> {
    let judged = cells.iter().step_by((cells.len() / JUDGED).max(1));
    let filled: Vec<_> = judged.filter(|(cell, _)| !is_missing(cell)).collect();
    let rows = |test: &dyn Fn(&str, usize) -> bool| -> usize {
        filled.iter().filter(|(cell, count)| test(cell, *count)).map(|(_, count)| count).sum()
    };
    let all = rows(&|_, _| true);
    let mostly = |test: &dyn Fn(&str, usize) -> bool| 2 * rows(test) > all;
    let is_scattered = filled.len() > MAX_LEVELS[0] || mostly(&|_, count| count == 1);
    // Among numbers, a typo, a unit or a home-made mark for a gap is refused in its place.
    let is_amount = |cell: &str| {
        let is_number = Kind::of(cell).number().is_some() && flag(cell).is_none();
        is_number || is_measure(cell) || (is_scattered && is_quantity(cell) && cell.contains(' '))
    };
    let amounts = filled.par_iter().filter(|(cell, _)| is_amount(cell)).count();
    Ok(match &wanted.reading {
        Reading::Known(coding) => Verdict::Coded(coding.clone()),
        _ if all == 0 => Verdict::Empty,
        Reading::Categories if filled.len() > MAX_LEVELS[1] => {
            refuse!("{column} has more than {} categories, which is the limit", MAX_LEVELS[1])
        }
        Reading::Categories => Verdict::Coded(levels(&filled)),
        _ if filled.iter().all(|(cell, _)| flag(cell).is_some()) => Verdict::Coded(Coding::Flag),
        Reading::Quantity if mostly(&|cell, _| flag(cell).is_some()) => {
            Verdict::Coded(Coding::Flag)
        }
        Reading::Quantity if wanted.named && amounts == 0 => {
            refuse!(
                "{column} must be numbers, or yes and no, but it holds {}",
                quoted(&filled[0].0)
            )
        }
        Reading::Quantity => Verdict::Coded(Coding::Number),
        Reading::Any if 2 * amounts > filled.len() => Verdict::Coded(Coding::Number),
        Reading::Any if is_scattered => Verdict::Names,
        Reading::Any => Verdict::Coded(levels(&filled)),
    })
}

/// Numbers come first, by value, and then text.
fn levels(cells: &[&(String, usize)]) -> Coding {
    let mut levels: Vec<_> = cells.iter().map(|(cell, _)| level(cell)).collect();
    let value = |level: &str| Decimal::Plain.number(level).unwrap_or(f64::INFINITY);
    levels.sort_by(|a, b| value(a).total_cmp(&value(b)).then_with(|| a.cmp(b)));
    levels.dedup();
    Coding::Levels(levels)
}

/// The note that one of the categories that were found looks like a slip of the pen.
fn slip(cells: &[(String, usize)], column: &str) -> Option<String> {
    let (mut filled, mut seen) =
        (cells.iter().filter(|(cell, _)| !is_missing(cell)), FxHashMap::default());
    let pair = |cell| Some([seen.insert(str::to_lowercase(cell), cell)?, cell].map(quoted));
    if let Some([first, second]) = filled.clone().map(|(cell, _)| cell.as_str()).find_map(pair) {
        return Some(format!(
            "{column} has both {first} and {second}, which are taken as two categories"
        ));
    }
    let (lone, _) = filled.find(|(_, count)| *count == 1)?;
    Some(format!(
        "{column} has {} in just one row; check that it is a category of its own",
        quoted(lone)
    ))
}

/// The columns of text of a matrix, whose entries are the codes of their [`Labels`].
pub(super) struct Texts {
    /// One for each wanted column.
    pub labels: Vec<Option<Labels>>,
    pub decimal: Decimal,
    /// The column that names the rows unless it is categories.
    pub label: Option<usize>,
}

impl Texts {
    /// Gives each column its coding, and replaces its codes with values.
    pub fn settle(
        self,
        mut file: MatrixFile,
        heading: Heading,
        wanted: &[Wanted],
        notes: &mut Vec<String>,
    ) -> Outcome<Frame> {
        let mut codings = Vec::new();
        for (wanted, labels) in wanted.iter().zip(self.labels) {
            let Some(mut cells) = labels.map(Labels::into_cells) else {
                codings.push(wanted.reading.coding().cloned());
                continue;
            };
            let (column, index) =
                (heading.describe(wanted.position), file.column_at(wanted.position));
            let verdict = judge(&cells, wanted, &column)?;
            let ids = "it looks like ids or free text; if it holds categories, give";
            let ids = format!("{ids} --categorical {}", wanted.position + 1);
            match &verdict {
                Verdict::Coded(coding) => {
                    if wanted.reading == Reading::Any && matches!(coding, Coding::Levels(_)) {
                        notes.extend(slip(&cells, &column));
                    }
                    recode(&mut file, index, &cells, coding, self.decimal)?;
                }
                Verdict::Empty if wanted.named => refuse!("{column} has no cell filled"),
                Verdict::Empty => {
                    notes.push(format!("left out {column}, which has no cell filled"))
                }
                Verdict::Names if wanted.named => refuse!("{column} cannot be a predictor: {ids}"),
                Verdict::Names if self.label == Some(wanted.position) => {
                    let names =
                        file.column_mut(index).map(|code| match &mut cells[*code as usize] {
                            (cell, 1) => std::mem::take(cell),
                            (cell, _) => cell.clone(),
                        });
                    file.names.rows = Some(names.collect());
                    file.row_header = heading.title(wanted.position);
                    if cells.iter().any(|&(_, count)| count > 1) {
                        notes.push(format!("took {column} as the names of the rows, as {ids}"));
                    }
                }
                Verdict::Names => notes.push(format!("left out {column}, as {ids}")),
            }
            codings.push(if let Verdict::Coded(coding) = verdict { Some(coding) } else { None });
        }
        Ok(Frame { file, schema: schema(heading, wanted, codings) })
    }
}

/// The schema of those wanted columns that have a coding.
pub(super) fn schema(heading: Heading, wanted: &[Wanted], codings: Vec<Option<Coding>>) -> Schema {
    let mut schema = Schema { width: heading.width, ..Schema::default() };
    for (&Wanted { position, purpose, .. }, coding) in wanted.iter().zip(codings) {
        let header = heading.name(position).into();
        let variable = coding.map(|coding| Variable { header, position, coding });
        match purpose {
            Use::Response => schema.responses.extend(variable),
            Use::Predictor => schema.predictors.extend(variable),
            Use::Weights => schema.weights = variable,
        }
    }
    schema
}

fn recode(
    file: &mut MatrixFile,
    column: usize,
    cells: &[(String, usize)],
    coding: &Coding,
    decimal: Decimal,
) -> Outcome<()> {
    let coder = Coder::new(coding);
    let mut values = Vec::with_capacity(cells.len());
    for (code, (cell, _)) in cells.iter().enumerate() {
        match coder.value(cell, decimal) {
            Ok(value) => values.push(value),
            Err(fault) => {
                let row = file.column_mut(column).position(|own| *own == code as f64);
                return Err(Problem::new(format!(
                    "{} {fault}",
                    file.place(row.unwrap_or(0), column)
                )));
            }
        }
    }
    file.column_mut(column).for_each(|code| *code = values[*code as usize]);
    Ok(())
}
