use std::fmt::Display;

/// The result of any Rankwise computation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a computation gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of its range.
    #[error("{name} is {value}, but it must be {requirement}")]
    Parameter {
        /// The parameter's name.
        name: &'static str,
        /// The value given.
        value: String,
        /// What would be accepted.
        requirement: String,
    },
    /// The data cannot be used; the text names the place and the cause.
    #[error("{0}")]
    Data(String),
    /// One entry of a matrix cannot be used. A front that knows the matrix's file can name the place
    /// in its terms.
    #[error("row {}, column {} {fault}", row + 1, column + 1)]
    Entry {
        /// Its row, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// What is wrong, as in "is infinite".
        fault: String,
    },
    /// Stored parts do not make up a model.
    #[error("not a usable model: {0}")]
    Model(String),
    /// A decomposition broke down on valid input.
    #[error("numerical failure: {0}")]
    Numerical(String),
    /// The observer asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// An [`Error::Parameter`], read as "`name` is `value`, but it must be `requirement`".
    pub fn parameter(name: &'static str, value: impl Display, requirement: impl Display) -> Self {
        Self::Parameter { name, value: value.to_string(), requirement: requirement.to_string() }
    }
}
