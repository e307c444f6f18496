//! Sparse rows.

mod common;

fn main() {
    let counts = common::counts(20);
    common::bench("core: transpose 1M tokens", || counts.view().transpose().unwrap());
}
