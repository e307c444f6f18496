//! Dictionaries and codes, as Python gives and takes them.

use rankwise_core::{Csr, Error, Fit, Part, Result, check_memory, huge_zeros};
use rankwise_linalg::Matrix;
use rankwise_recovery::{Dictionary, SpikesAndSines, Subsampled, Transform};

use crate::output::record;
use crate::{Argument, Call, Output};

type Subsample = fn(usize, &[usize]) -> Result<Subsampled>;

const TRANSFORMS: [(&str, Option<Subsample>); 4] = [
    ("fourier", Some(Subsampled::fourier)),
    ("cosine", Some(Subsampled::cosine)),
    ("inverse_cosine", Some(Subsampled::inverse_cosine)),
    ("spikes_and_sines", None),
];

/// An argument that is a matrix, or the description of a transform.
pub enum Atoms<'a> {
    Stored(&'static str, Matrix<'a>),
    Implicit(Box<dyn Transform>),
}

impl<'a> Atoms<'a> {
    pub fn of(call: Call<'a>, name: &'static str) -> Result<Self> {
        let arguments @ Argument::Record(_) = call.get::<&Argument<'_>>(name)? else {
            return Ok(Self::Stored(name, call.get(name)?));
        };
        let transform = Call { arguments, ..call };
        let length = transform.get("length")?;
        Ok(Self::Implicit(match transform.choice("kind", &TRANSFORMS)? {
            Some(subsample) => Box::new(subsample(length, &transform.get::<Vec<usize>>("kept")?)?),
            None => Box::new(SpikesAndSines::new(length)?),
        }))
    }

    pub fn dictionary(&self) -> Result<Dictionary<'_>> {
        match self {
            Self::Implicit(transform) => Dictionary::of_transform(&**transform),
            Self::Stored(name, atoms) => Dictionary::new(*atoms).map_err(|error| match error {
                Error::Entry { row, column, fault } => {
                    Error::Data(format!("{name}[{row}, {column}] {fault}"))
                }
                other => other,
            }),
        }
    }
}

/// Codes, dense unless the argument `sparse_output` is set, and their report.
pub fn coded(call: Call<'_>, Fit { model, report }: Fit<Csr>) -> Result<Output> {
    let codes: Output =
        if call.get("sparse_output")? { model.into() } else { dense(&model)?.into() };
    Ok(record! { "codes": codes, "report": report })
}

fn dense(codes: &Csr) -> Result<Part> {
    let (rows, columns) = Matrix::from(codes).shape();
    check_memory("the dense codes", rows, columns)?;
    let mut values = huge_zeros(rows * columns);
    Matrix::from(codes).entries().for_each(|(i, j, weight)| values[i * columns + j] = weight);
    Ok(Part::Array { shape: vec![rows, columns], values })
}

/// The nonzeros of `codes`, each moved and changed by `place`, in so many columns.
pub fn placed(
    codes: Matrix<'_>,
    columns: usize,
    place: impl Fn(usize, f64) -> (usize, f64),
) -> Result<Csr> {
    let place = &place;
    let row = |row| {
        let terms = codes.row(row).filter(|term| term.1 != 0.0);
        terms.map(move |term| place(term.0, term.1)).map(|(atom, weight)| (atom as u32, weight))
    };
    Csr::from_rows(columns, (0..codes.shape().0).map(row))
}

pub fn check_finite(matrix: Matrix<'_>) -> Result<()> {
    match matrix.first_non_finite() {
        Some((row, column, value)) => {
            Err(Error::Entry { row, column, fault: format!("is {value}, but must be finite") })
        }
        None => Ok(()),
    }
}
