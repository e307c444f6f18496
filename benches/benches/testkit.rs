//! Drawing planted data.

mod common;

fn main() {
    common::bench("testkit: plant 1M tokens", || common::counts(20));
}
