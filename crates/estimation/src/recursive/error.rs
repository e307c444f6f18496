use core::fmt;

/// Why a recursive estimator refused a setting or a sample. A refused sample changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RlsError {
    /// The forgetting factor is outside (0, 1].
    Forgetting(f64),
    /// The holding level is outside [0, 1).
    Hold(f64),
    /// The sample's weight is negative or not finite.
    Weight(f64),
    /// The sample has the wrong number of regressors.
    Length {
        /// How many it has.
        given: usize,
        /// How many coefficients there are.
        expected: usize,
    },
    /// The regressor at this index is NaN or infinite.
    Regressor(usize),
    /// The response is NaN or infinite.
    Response,
    /// The sample is so large that a sum of squares would overflow.
    Overflow,
}

impl fmt::Display for RlsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Forgetting(value) => {
                write!(f, "the forgetting factor is {value}, but it must be above 0 and at most 1")
            }
            Self::Hold(value) => {
                write!(f, "the holding level is {value}, but it must be at least 0 and below 1")
            }
            Self::Weight(value) => {
                write!(f, "the weight is {value}, but it must be finite and at least 0")
            }
            Self::Length { given, expected } => {
                write!(f, "the number of regressors is {given}, but the model takes {expected}")
            }
            Self::Regressor(index) => write!(f, "regressor {} is missing or infinite", index + 1),
            Self::Response => f.write_str("the response is missing or infinite"),
            Self::Overflow => {
                f.write_str("the sample is so large that its square overflows; use larger units")
            }
        }
    }
}

impl core::error::Error for RlsError {}

#[cfg(feature = "std")]
impl From<RlsError> for rankwise_core::Error {
    fn from(error: RlsError) -> Self {
        Self::Data(error.to_string())
    }
}
