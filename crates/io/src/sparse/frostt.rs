//! FROSTT's `.tns`: an entry a line, as its indices from 1 and then its value.

use rankwise_core::huge_zeros;
use rayon::prelude::*;

use super::shape::{SPARE_LINES, index};
use crate::TensorValues;
use crate::error::{Outcome, Problem, counted, quoted, refuse};
use crate::input::{Decimal, LineReader, Scanner, Source};

const TASK_ENTRIES: usize = 1 << 13;

pub(crate) fn read_frostt(
    source: Source,
    notes: &mut Vec<String>,
) -> Outcome<(Vec<usize>, TensorValues)> {
    let mut reader = LineReader::new(source)?;
    let mut first = reader.next_line()?;
    if let Some((line, header)) = first.take_if(|(_, text)| is_header(text)) {
        notes.push(format!("took line {line}, {}, for a header", quoted(&header)));
        first = reader.next_line()?;
    }
    let Some((line, text)) = first else { refuse!("it holds no entries") };
    let mut scanner = Scanner::new(&text);
    scanner.next_line();
    let (form, mut piece) = (Form::of(&text, line)?, Piece::default());
    form.parse(&mut scanner, &mut piece).map_err(|problem| problem.on_line(line))?;

    let mut entries = Coordinates { indices: vec![Vec::new(); form.order], values: Vec::new() };
    entries.append(piece);
    reader.parse_rest(|line, piece| form.parse(line, piece), |piece| entries.append(piece))?;
    let shape = entries.shape()?;
    let repeats = entries.add_repeats(&shape);
    if repeats > 0 {
        notes.push(format!("added up {} of an entry", counted(repeats, "repeat")));
    }
    Ok((shape, TensorValues::Sparse { indices: entries.indices, values: entries.values }))
}

/// Whether a line is the names of three or more columns.
fn is_header(text: &str) -> bool {
    let words =
        Vec::from_iter(text.split([' ', '\t', ',', ';', '"']).filter(|word| !word.is_empty()));
    words.len() > 2 && words.iter().all(|word| word.starts_with(char::is_alphabetic))
}

/// What the first entry shows of all.
struct Form {
    line: usize,
    order: usize,
    /// It stands behind the first index, so that a decimal comma is never taken for it.
    delimiter: u8,
}

/// A run of entries, with the indices of each together.
#[derive(Default)]
struct Piece {
    indices: Vec<u32>,
    values: Vec<f64>,
}

impl Form {
    fn of(text: &str, line: usize) -> Outcome<Self> {
        let behind = text.trim_start().trim_start_matches(|c| !" \t,;".contains(c)).trim_start();
        let delimiter = behind.bytes().next().filter(|byte| b",;".contains(byte)).unwrap_or(b' ');
        let entry = text.split('#').next().unwrap_or(text);
        let fields: Vec<_> = match delimiter {
            b' ' => entry.split_whitespace().collect(),
            _ => entry.split(char::from(delimiter)).map(str::trim).collect(),
        };
        if let Some(at) = fields.iter().position(|field| Decimal::Plain.number(field).is_none()) {
            refuse!(line =>
                "field {} is {}, but a .tns file has only indices and values, as numbers such as 3 and 1.5",
                at + 1,
                quoted(fields[at])
            );
        } else if fields.len() < 3 {
            refuse!(line =>
                "expected two or more indices and a value, but found {}; a .tns file has no lines of sizes",
                quoted(text)
            );
        }
        Ok(Self { line, order: fields.len() - 1, delimiter })
    }

    #[inline]
    fn parse(&self, line: &mut Scanner, piece: &mut Piece) -> Outcome<()> {
        let mut fault = None;
        for mode in 0..self.order {
            let Some(number) = line.field(self.delimiter) else { return self.pass_empty_row(line) };
            match index(number, 1, u32::MAX - 1) {
                Some(index) => piece.indices.push(index),
                None => fault = fault.or(Some((mode, number))),
            }
        }
        // In a short line it is the value that looks like a bad index, so the length is judged first.
        let value = line.field(self.delimiter).filter(|_| line.at_comment_or_end());
        piece.values.push(value.ok_or_else(|| self.misfit(line))?);
        fault.map_or(Ok(()), |(mode, number)| Err(bad_index(mode, number)))
    }

    /// Accepts a line of nothing but delimiters, which is how a spreadsheet saves a blank one.
    #[cold]
    fn pass_empty_row(&self, line: &Scanner) -> Outcome<()> {
        let empty = line.line().trim_matches([' ', self.delimiter.into()]).is_empty();
        if empty { Ok(()) } else { Err(self.misfit(line)) }
    }

    #[cold]
    fn misfit(&self, line: &Scanner) -> Problem {
        let Self { order, line: first, .. } = self;
        line.expected(&format!("{order} indices and a value, as on line {first}"))
    }
}

#[cold]
fn bad_index(mode: usize, number: f64) -> Problem {
    let rule = if number == 0.0 {
        "indices count from 1; add 1 to every index".into()
    } else {
        format!("it must be a whole number from 1 to {}", u32::MAX - 1)
    };
    Problem::new(format!("the index of mode {} is {number}, but {rule}", mode + 1))
}

struct Coordinates {
    indices: Vec<Vec<u32>>,
    values: Vec<f64>,
}

impl Coordinates {
    fn append(&mut self, piece: Piece) {
        let order = self.indices.len();
        for (mode, list) in self.indices.iter_mut().enumerate() {
            list.extend(piece.indices.chunks_exact(order).map(|entry| entry[mode]));
        }
        self.values.extend(piece.values);
    }

    /// Memory is spent on every slice, so one stray index must not be able to ask for billions.
    fn shape(&self) -> Outcome<Vec<usize>> {
        let length = |list: &Vec<u32>| list.iter().copied().fold(0, u32::max) as usize + 1;
        let (shape, entries) = (Vec::from_iter(self.indices.iter().map(length)), self.values.len());
        match shape.iter().position(|&length| length > entries + SPARE_LINES) {
            Some(mode) => refuse!(
                "mode {} has the index {} but the entries number {entries}; the limit is {SPARE_LINES} more \
                 than the entries, so number ids 1, 2, 3 and so on",
                mode + 1,
                shape[mode]
            ),
            None => Ok(shape),
        }
    }

    /// Adds each repeat to the first of its kind, and counts them.
    fn add_repeats(&mut self, shape: &[usize]) -> usize {
        // Places in row-major order sort fast. They wrap in a vast tensor, so equal ones prove nothing.
        let mut places = huge_zeros::<u64>(self.values.len());
        places.par_chunks_mut(TASK_ENTRIES).enumerate().for_each(|(task, places)| {
            for (list, &length) in self.indices.iter().zip(shape) {
                for (place, &index) in places.iter_mut().zip(&list[task * TASK_ENTRIES..]) {
                    *place = place.wrapping_mul(length as u64).wrapping_add(index.into());
                }
            }
        });
        if places.is_sorted_by(|a, b| a < b) {
            return 0;
        }
        let mut sorted = Vec::from_iter(places.into_iter().zip(0..));
        sorted.par_sort_unstable();
        let Self { indices, values } = self;
        let key = |entry: usize| indices.iter().map(move |list| list[entry]);
        let mut kept = vec![true; values.len()];
        for run in sorted.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            run.sort_by(|a, b| key(a.1).cmp(key(b.1)));
            for same in run.chunk_by(|a, b| key(a.1).eq(key(b.1))) {
                for &(_, repeat) in &same[1..] {
                    values[same[0].1] += values[repeat];
                    kept[repeat] = false;
                }
            }
        }
        indices.iter_mut().for_each(|list| retain(list, &kept));
        retain(values, &kept);
        kept.len() - values.len()
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
