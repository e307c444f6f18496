//! Matrices, vectors and choices as the parts of a model.

use rankwise_core::{Error, Part, Parts, Result};
pub(crate) use rankwise_linalg::stored::{
    matrix_part, read_count, read_matrix, read_vector, vector_part,
};

use crate::Unlisted;

const UNLISTED: [(&str, Unlisted); 2] = [("zero", Unlisted::Zero), ("missing", Unlisted::Missing)];

pub(crate) fn insert_unlisted(parts: &mut Parts, unlisted: Unlisted) {
    let name = UNLISTED[usize::from(unlisted == Unlisted::Missing)].0;
    parts.insert("unlisted", Part::Text(name.into()));
}

pub(crate) fn read_unlisted(parts: &Parts) -> Result<Unlisted> {
    read_choice(parts, "unlisted", UNLISTED)
}

/// The one of the `choices` that a text names.
pub(crate) fn read_choice<T>(parts: &Parts, name: &str, choices: [(&str, T); 2]) -> Result<T> {
    let text = parts.text(name)?;
    let choice = choices.into_iter().find(|(known, _)| *known == text);
    choice
        .map(|(_, choice)| choice)
        .ok_or_else(|| Error::Model(format!("`{name}` is {text:?}, which is not known")))
}
