//! Picks out a column that is not data, such as the rows' weights.

use super::MatrixFile;
use crate::Result;
use crate::error::{listed, refuse, with_notes};
use crate::table::Field;

impl MatrixFile {
    /// The column of the matrix that the user means by this value of `option`: a header, or a number from 1 among
    /// the file's columns.
    pub fn find_column(&self, name: &str, option: &'static str) -> Result<usize> {
        let (field, headers) = (Field::new(name, option), self.names.columns.as_deref());
        let table = self.origin.table.as_ref().filter(|_| !self.origin.transposed);
        let in_file =
            |column: usize| table.map_or(Some(column), |table| table.columns.get(column).copied());
        with_notes(&self.origin.path, &mut Vec::new(), |_| {
            let named =
                field.find(headers.unwrap_or_default().iter().map(String::as_str).enumerate())?;
            let numbered =
                (0..self.values.shape().1).find(|&column| in_file(column) == field.position());
            match (named.or(numbered), headers) {
                (Some(column), _) => Ok(column),
                (None, Some(headers)) => {
                    refuse!("{option} {name:?} is none of its columns: {}", listed(headers))
                }
                (None, None) => refuse!(
                    "{option} {name:?} is none of its columns, which have numbers but no headers"
                ),
            }
        })
    }

    /// Leaves out one column. The others keep their [`place`](Self::place) in the file.
    pub fn remove_column(&mut self, column: usize) -> Result<()> {
        let others = (0..self.values.shape().1).filter(|&other| other != column);
        let sources = Vec::from_iter(others.clone().map(Some));
        with_notes(&self.origin.path, &mut self.notes, |_| self.values.select_columns(&sources))?;
        if let Some(names) = &mut self.names.columns {
            *names = others.clone().map(|other| std::mem::take(&mut names[other])).collect();
        }
        let earlier = self.origin.aligned.take();
        self.origin.aligned =
            Some(earlier.map_or(sources, |earlier| others.map(|other| earlier[other]).collect()));
        Ok(())
    }
}
