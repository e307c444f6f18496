use rankwise_core::{Error, Result};

/// The most topics of a method that holds the k × k × k third moment, whose decomposition costs O(k⁴).
pub const MAX_TENSOR_TOPICS: usize = 300;

/// The largest sum of the prior. Beyond it all documents have the same shares.
const MAX_ALPHA0: f64 = 1e4;

/// How the moments of the counts give the first topics. A start from triples is kept if it predicts the
/// documents better than its refinement.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// From pairs of words, if each topic has a word of its own.
    #[default]
    Anchor,
    /// From triples of words, if each document has one topic.
    Pure,
    /// From triples of words, if documents' shares follow a Dirichlet prior with this sum.
    Tensor(Alpha0),
}

/// α₀, the sum of the Dirichlet prior on a document's shares. The larger it is, the more topics a document mixes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha0 {
    /// A known sum, above 0 and at most 10,000.
    Given(f64),
    /// The sum at which the topics explain the third moment best.
    Auto,
}

impl Default for Alpha0 {
    fn default() -> Self {
        Self::Given(1.0)
    }
}

impl Method {
    /// The α₀ of a method that reads triples of words. One topic a document is the limit at 0.
    pub(crate) fn alpha0(self) -> Option<Alpha0> {
        match self {
            Self::Anchor => None,
            Self::Pure => Some(Alpha0::Given(0.0)),
            Self::Tensor(alpha0) => Some(alpha0),
        }
    }

    pub(crate) fn check(self, topics: usize, anchors: usize) -> Result<()> {
        match self {
            Self::Anchor => Ok(()),
            Self::Tensor(Alpha0::Given(sum)) if !(sum > 0.0 && sum <= MAX_ALPHA0) => {
                Err(Error::parameter("alpha0", sum, format!("above 0 and at most {MAX_ALPHA0}")))
            }
            _ if anchors > 0 => Err(Error::parameter(
                "the number of anchors",
                anchors,
                "0, except with the anchor method",
            )),
            _ if topics > MAX_TENSOR_TOPICS => {
                let limit = format!("at most {MAX_TENSOR_TOPICS}, except with the anchor method");
                Err(Error::parameter("k", topics, limit))
            }
            _ => Ok(()),
        }
    }
}
