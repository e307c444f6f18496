//! Puts new data in the columns of a model.

use std::collections::HashMap;

use super::MatrixFile;
use crate::error::{Outcome, counted, listed, refuse, with_notes};
use crate::{Format, Result};

impl MatrixFile {
    /// Gives the matrix the `width` columns of a model, whose `names` are empty if it has none.
    ///
    /// Headers are matched in any letter case and with any padding; a missing one is an error. The
    /// ids of triplets and the words of a vocabulary are matched exactly, and an absent one gives an
    /// empty column. Columns that the model lacks are dropped with a note. If either side has no
    /// names, columns go by position, and a narrower LDA-C matrix is widened.
    pub fn align_columns(&mut self, names: &[String], width: usize) -> Result<()> {
        let (path, mut notes) = (self.origin.path.clone(), Vec::new());
        with_notes(&path, &mut notes, |notes| self.align(names, width, notes))?;
        self.notes.append(&mut notes);
        Ok(())
    }

    fn align(&mut self, names: &[String], width: usize, notes: &mut Vec<String>) -> Outcome<()> {
        let columns = self.values.shape().1;
        let sources = match &self.names.columns {
            Some(own) if !names.is_empty() => by_name(own, names, self.origin.open_names, notes)
                .map_err(|mut problem| {
                    if self.names.rows.as_deref() == Some(names) {
                        problem.cause += self.turning_hint();
                    }
                    problem
                })?,
            _ => self.by_position(width, !names.is_empty(), notes)?,
        };
        if !sources.iter().copied().eq((0..columns).map(Some)) {
            self.values.select_columns(&sources)?;
            self.origin.aligned = Some(sources);
        }
        if !names.is_empty() {
            self.names.columns = Some(names.to_vec());
        }
        Ok(())
    }

    fn turning_hint(&self) -> &'static str {
        match self.origin.transposed {
            false => "; if the observations are in columns, give --transpose",
            true => "; if the observations are in rows, drop --transpose",
        }
    }

    fn by_position(
        &self,
        width: usize,
        model_has_names: bool,
        notes: &mut Vec<String>,
    ) -> Outcome<Vec<Option<usize>>> {
        let (rows, columns) = self.values.shape();
        let open_ended =
            self.format == Format::Ldac && !self.origin.open_names && !self.origin.transposed;
        if columns > width || (columns < width && !open_ended) {
            let can_skip = columns > width && self.format.is_table() && !self.origin.transposed;
            let hint = match (rows == width, can_skip) {
                (true, _) => self.turning_hint(),
                (false, true) => "; leave the others out with --skip",
                (false, false) => "",
            };
            refuse!("it has {}, but the model has {width}{hint}", counted(columns, "column"));
        }
        if model_has_names {
            notes.push("its columns have no names, so they are taken in the model's order".into());
        } else if self.origin.open_names {
            notes.push("the model's columns have no names, so these are taken in order".into());
        }
        Ok((0..width).map(|column| (column < columns).then_some(column)).collect())
    }
}

fn by_name(
    own: &[String],
    wanted: &[String],
    open: bool,
    notes: &mut Vec<String>,
) -> Outcome<Vec<Option<usize>>> {
    let (mut sources, mut taken) = (vec![None; wanted.len()], vec![false; own.len()]);
    // The exact spelling has the first choice, and repeated names pair up in order.
    let spellings: [fn(&str) -> String; 2] = [|name| name.into(), str::to_lowercase];
    for spell in &spellings[..if open { 1 } else { 2 }] {
        let mut free = HashMap::<_, Vec<_>>::new();
        for (column, name) in own.iter().enumerate().rev().filter(|&(column, _)| !taken[column]) {
            free.entry(spell(name.trim())).or_default().push(column);
        }
        for (source, name) in sources.iter_mut().zip(wanted).filter(|(source, _)| source.is_none())
        {
            *source = free.get_mut(&spell(name.trim())).and_then(Vec::pop);
            source.iter().for_each(|&column| taken[column] = true);
        }
    }
    let missing = wanted.iter().zip(&sources).filter(|(_, source)| source.is_none());
    let missing: Vec<_> = missing.map(|(name, _)| name).collect();
    if missing.len() == wanted.len() || (!open && !missing.is_empty()) {
        let (count, missing) = (counted(missing.len(), "column"), listed(missing));
        refuse!("it lacks {count} of the model: {missing}; its own are {}", listed(own));
    }
    let extra: Vec<_> = own.iter().zip(taken).filter(|(_, taken)| !taken).collect();
    if !extra.is_empty() {
        let count = counted(extra.len(), "column");
        let extra = listed(extra.into_iter().map(|(name, _)| name));
        notes.push(format!("left out {count} that the model does not have: {extra}"));
    }
    Ok(sources)
}
