//! Sparse matrices, word counts and tensors: a reader for each format. Those of matrices fill [`Entries`].

mod coordinates;
mod entries;
mod frostt;
mod ldac;
mod matrix_market;
mod recognise;
mod scipy;
mod shape;
mod uci;
mod vocabulary;

pub(crate) use entries::Entries;
pub(crate) use frostt::read_frostt;
pub(crate) use ldac::read_ldac;
pub(crate) use matrix_market::{MatrixMarket, has_matrix_market_banner};
pub(crate) use recognise::count_format;
pub(crate) use scipy::{is_scipy, read_scipy};
pub(crate) use shape::{Layout, Width};
pub(crate) use uci::read_uci;
pub(crate) use vocabulary::WordList;
