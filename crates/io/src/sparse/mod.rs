//! Word counts: a reader for each format, all of which fill [`entries::Entries`].

mod coordinates;
mod entries;
mod ldac;
mod matrix_market;
mod scipy;
mod shape;
mod uci;
mod vocabulary;

pub(crate) use ldac::read_ldac;
pub(crate) use matrix_market::{has_matrix_market_banner, read_matrix_market};
pub(crate) use scipy::read_scipy;
pub(crate) use shape::{Layout, Width};
pub(crate) use uci::read_uci;
pub(crate) use vocabulary::{WordList, read_vocabulary};
