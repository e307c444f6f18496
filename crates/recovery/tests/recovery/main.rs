//! Planted codes and closed forms are met by every method.

mod greedy;
mod guarantees;
mod prony;
