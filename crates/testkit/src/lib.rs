//! Planted models with known answers, and the battery that every estimator passes. It serves tests
//! and benchmarks, so it panics where a library would return an error.

mod battery;
mod matching;
mod planted;
mod themes;

pub use battery::{Takes, battery, with_threads};
pub use matching::{Matching, match_rows};
pub use planted::{PlantedLda, Sample, TopicShape};
pub use themes::{THEMES, ThemedDocument, themed_documents};
