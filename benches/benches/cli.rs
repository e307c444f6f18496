//! The whole command on a small file, where start-up decides. RANKWISE names the executable.

mod common;

use std::process::Command;

fn main() {
    let program = std::env::var_os("RANKWISE").unwrap_or("rankwise".into());
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/themes.jsonl");
    common::bench("cli: 8 topics of the fixture", || {
        let output = Command::new(&program).args(["topics", fixture, "-k8"]).output();
        assert!(output.expect("set RANKWISE, or run `cargo xtask bench crates`").status.success());
    });
}
