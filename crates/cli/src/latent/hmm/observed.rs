//! The sequences that `hmm` and `apply` are given.

use std::collections::HashMap;

use anyhow::{Context, bail, ensure};
use clap::{Args, ValueEnum};
use rankwise_core::{Error, Part, Parts};
use rankwise_io::{Observations, SequenceFile, SequenceOptions, Split, read_sequences};
use rankwise_latent::hmm::Sequences;
use rankwise_linalg::Matrix;

use super::Stored;
use crate::input::Input;
use crate::matrix::Data;
use crate::progress::Spinner;

/// The options that a saved model remembers.
#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Input")]
pub struct Reading {
    /// What one symbol is in a text file [default: detected]
    #[arg(long, value_enum, value_name = "UNIT")]
    symbols: Option<Unit>,

    /// The table's first column names sequences, and a new one starts wherever it changes
    #[arg(long, conflicts_with_all = ["symbols", "no_row_names"])]
    grouped: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Unit {
    Letters,
    Words,
    Lines,
}

pub struct Observed {
    pub sequences: Sequences,
    /// Of the symbols or columns.
    pub names: Option<Vec<String>>,
    /// The header and the names of a table's rows.
    pub labels: Option<(String, Vec<String>)>,
    pub notes: Vec<String>,
}

impl Reading {
    /// Reads sequences, in the symbols or columns of a `model` if there is one.
    pub(super) fn read(
        &self,
        input: Input<'_>,
        mut options: SequenceOptions,
        model: Option<&Stored>,
    ) -> anyhow::Result<Observed> {
        let _spinner = Spinner::new("reading");
        let known = model.and_then(|stored| stored.names.as_deref());
        let width = model.and_then(|stored| Some(stored.model.means()?.ncols()));
        options.split = self.symbols.map(|unit| match unit {
            Unit::Letters => Split::Letters,
            Unit::Words => Split::Words,
            Unit::Lines => Split::Lines,
        });
        if self.grouped {
            ensure!(
                options.symbolic != Some(true),
                "--grouped is for measurements; give symbols a sequence a line"
            );
            (options.symbolic, options.matrix.row_names) = (Some(false), Some(true));
        }
        options.matrix.wanted_columns =
            known.filter(|_| width.is_some()).unwrap_or_default().to_vec();
        match read_sequences(input.path, &options)? {
            Observations::Symbols(file) => symbols(file, known).with_context(|| input.name()),
            Observations::Measurements(mut file) => {
                if let Some(width) = width {
                    file.align_columns(&options.matrix.wanted_columns, width)?;
                }
                self.measurements(Data::new(*file, input), options.symbolic.is_none())
            }
        }
    }

    fn measurements(&self, data: Data, guessed: bool) -> anyhow::Result<Observed> {
        let Matrix::Dense(rows) = data.matrix() else {
            bail!("{}: measurements must be dense, and this matrix is sparse", data.name);
        };
        let mut sequences =
            Sequences::of_measurements(rows).map_err(|error| data.explain(error))?;
        let is_whole =
            rows.col_iter().all(|column| column.iter().all(|value| value.fract() == 0.0));
        let Data { file, name } = data;
        let mut notes = file.notes;
        if guessed && is_whole {
            notes.push(format!(
                "{name}: whole numbers were taken for measurements; if they are symbols, give --emissions discrete"
            ));
        }
        if let Some(names) = &file.names.rows {
            let lengths = Vec::from_iter(names.chunk_by(PartialEq::eq).map(<[_]>::len));
            if self.grouped {
                sequences = sequences.with_lengths(&lengths)?;
            } else if lengths.len() > 1 && 2 * lengths.len() <= names.len() {
                notes.push(format!("{name}: the rows were taken for one sequence; if their names tell several apart, give --grouped"));
            }
        }
        let labels =
            file.names.rows.map(|names| (file.row_header.unwrap_or_else(|| "id".into()), names));
        Ok(Observed { sequences, names: file.names.columns, labels, notes })
    }

    pub fn add_to(&self, parts: &mut Parts) {
        if let Some(unit) = self.symbols.and_then(|unit| unit.to_possible_value()) {
            parts.insert("unit", Part::Text(unit.get_name().into()));
        } else if self.grouped {
            parts.insert("grouped", Part::Number(1.0));
        }
    }

    pub fn from_parts(parts: &Parts) -> rankwise_core::Result<Self> {
        let unit = || Unit::from_str(parts.text("unit")?, false).map_err(Error::Model);
        Ok(Self {
            symbols: parts.contains("unit").then(unit).transpose()?,
            grouped: parts.contains("grouped"),
        })
    }
}

/// Numbers the symbols by the `known` ones, if a model has any.
fn symbols(mut file: SequenceFile, known: Option<&[String]>) -> anyhow::Result<Observed> {
    if let Some(known) = known {
        let places: HashMap<&String, u32> = known.iter().zip(0..).collect();
        let places = Vec::from_iter(file.alphabet.iter().map(|symbol| places.get(symbol)));
        let mut steps = file.symbols.iter_mut();
        for (sequence, &length) in file.lengths.iter().enumerate() {
            for (step, symbol) in (1usize..).zip(steps.by_ref().take(length)) {
                let Some(&place) = places[*symbol as usize] else {
                    let line = file.lines.map(|lines| format!(" (from line {})", lines[sequence]));
                    bail!(
                        "step {step} of sequence {}{} is {:?}, a symbol that the model has never seen; remove it, \
                         or fit the model to data that has it",
                        sequence + 1,
                        line.unwrap_or_default(),
                        file.alphabet[*symbol as usize]
                    );
                };
                *symbol = place;
            }
        }
        file.alphabet = known.to_vec();
    }
    let sequences =
        Sequences::of_symbols(file.symbols, file.alphabet.len())?.with_lengths(&file.lengths)?;
    Ok(Observed { sequences, names: Some(file.alphabet), labels: None, notes: file.notes })
}
