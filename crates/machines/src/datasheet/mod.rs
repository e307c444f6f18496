//! A permanent-magnet motor from the figures that its maker prints.

mod agreement;
mod figures;

pub use agreement::Comparison;
pub use figures::Datasheet;
