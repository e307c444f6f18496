//! Sequences of symbols, numbered by a sorted alphabet.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Record;
use crate::error::{Outcome, refuse};
use crate::{MatrixFile, Order, Values};

/// Sequences of symbols. There is at least one, and none is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SequenceFile {
    /// Every symbol that occurs, sorted: by value if all are integers, and otherwise as text.
    pub alphabet: Vec<String>,
    /// The sequences end to end, as places in the alphabet.
    pub symbols: Vec<u32>,
    /// The length of each sequence.
    pub lengths: Vec<usize>,
    /// The name of each sequence, if they have names.
    pub names: Option<Vec<String>>,
    /// The line on which each sequence starts, counted from 1, if the file is FASTA or lines of text.
    pub lines: Option<Vec<usize>>,
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

impl SequenceFile {
    /// Numbers the symbols of some sequences.
    pub(super) fn new<Symbol: Copy + Eq + Hash>(
        sequences: impl Iterator<Item = impl Iterator<Item = Symbol>>,
        spell: impl Fn(Symbol) -> String,
    ) -> Self {
        let (mut file, mut numbers, mut spelled) = (Self::default(), FxHashMap::default(), vec![]);
        for sequence in sequences {
            let before = file.symbols.len();
            file.symbols.extend(sequence.map(|symbol| {
                *numbers.entry(symbol).or_insert_with(|| {
                    spelled.push(spell(symbol));
                    spelled.len() as u32 - 1
                })
            }));
            file.lengths.push(file.symbols.len() - before);
        }
        let integers = spelled.iter().all(|name| name.parse::<i64>().is_ok());
        let key = |name: &String| (name.parse::<i64>().ok().filter(|_| integers), name.clone());
        file.alphabet = spelled.clone();
        file.alphabet.sort_by_cached_key(key);
        file.alphabet.dedup();
        let places: FxHashMap<&String, u32> = file.alphabet.iter().zip(0..).collect();
        let places = Vec::from_iter(spelled.iter().map(|name| places[name]));
        file.symbols.iter_mut().for_each(|symbol| *symbol = places[*symbol as usize]);
        file
    }

    pub(super) fn from_records(records: Vec<Record>) -> Self {
        let letters = records.iter().map(|record| record.letters.iter().copied());
        Self {
            names: Some(records.iter().map(|record| record.name().into()).collect()),
            lines: Some(records.iter().map(|record| record.line).collect()),
            ..Self::new(letters, |letter| char::from(letter).into())
        }
    }

    /// One column is one sequence. Otherwise each row is.
    pub(super) fn from_matrix(file: MatrixFile) -> Outcome<Self> {
        let Values::Dense { rows, columns, order, ref values } = file.values else {
            refuse!("a sparse matrix cannot hold sequences of symbols; save a dense array");
        };
        let (down, across) = if order == Order::RowMajor { (columns, 1) } else { (1, rows) };
        if let Some(at) = values.iter().position(|&value| !is_whole(value)) {
            refuse!(
                "{} is {}, but a symbol is a whole number below 2^53",
                file.place(at / down % rows, at / across % columns),
                values[at]
            );
        }
        let (count, length, step) =
            if columns == 1 { (1, rows, 1) } else { (rows, columns, across) };
        let sequence =
            |row: usize| (0..length).map(move |at| values[row * down + at * step] as i64);
        let numbered = Self::new((0..count).map(sequence), |symbol| symbol.to_string());
        Ok(Self { names: file.names.rows.filter(|_| columns > 1), notes: file.notes, ..numbered })
    }
}

/// Whether a number is whole, and small enough to stand for no other.
pub(super) fn is_whole(number: f64) -> bool {
    number as i64 as f64 == number && number.abs() < (1u64 << 53) as f64
}
