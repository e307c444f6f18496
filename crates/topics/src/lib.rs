#![doc = include_str!("../README.md")]

mod choose;
mod corpus;
mod describe;
mod estimate;
mod infer;
mod input;
mod lda;
mod method;
mod model;
pub mod moments;
mod occupied;
mod persist;
pub mod refine;
mod scores;
mod seeded;
pub mod sharded;

pub use choose::{Candidate, Choice};
pub use corpus::{Corpus, MAX_COUNT};
pub use describe::Description;
pub use infer::Shares;
pub use lda::{Anchor, Lda, MAX_TOPICS};
pub use method::{Alpha0, MAX_TENSOR_TOPICS, Method};
pub use model::{Separability, TopicModel};
pub use rankwise_core::{Csr, CsrView, Error, Fit, Persist, Result};
pub use rankwise_text as text;
