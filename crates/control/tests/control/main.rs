//! Closed forms and error bounds are met.

mod sparse;
