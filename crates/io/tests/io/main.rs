//! Every format against files written out by hand.

mod counts;
mod documents;
mod model;
mod output;
mod support;
