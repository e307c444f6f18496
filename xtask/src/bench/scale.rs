use std::process::Command;

use rankwise_io::read_model;
use rankwise_testkit::match_rows;

use super::publish;
use crate::corpora::{PLANTED_TOPICS, PLANTED_WORDS, planted};
use crate::programs::{measure, rankwise};
use crate::scratch;

pub fn run(threads: usize) -> anyhow::Result<()> {
    let (program, input) = (rankwise()?, scratch("docword.planted.txt")?);
    let mut runs = Vec::new();
    for documents in [100_000, 1_000_000] {
        eprintln!("{documents} planted documents");
        // A child's peak memory starts from its parent's, so this process stays small until all have run.
        measure(
            Command::new(std::env::current_exe()?)
                .args(["plant", &documents.to_string()])
                .arg(&input),
        )?;
        let model = scratch(&format!("planted-{documents}.npz"))?;
        let mut command = Command::new(&program);
        command.arg("topics").arg(&input).arg("--json").arg("--save").arg(&model);
        runs.push((
            documents,
            measure(command.args([format!("-k{PLANTED_TOPICS}"), format!("--threads={threads}")]))?,
            model,
        ));
    }
    std::fs::remove_file(input)?;
    let truth = planted().topics;
    let mut rows = Vec::new();
    for (documents, run, model) in runs {
        let errors =
            match_rows(&truth, read_model(&model)?.array::<2>("topics")?.1.chunks(PLANTED_WORDS));
        std::fs::remove_file(model)?;
        let (read, fit, passes) =
            (run.number("/seconds/read")?, run.number("/seconds/fit")?, run.number("/iterations")?);
        rows.push(format!(
            "{documents} | {read:.1} s | {fit:.1} s | {passes} | {:.0} MB | {:.3} | {:.3}",
            run.megabytes,
            errors.mean(),
            errors.worst()
        ));
    }
    publish(
        "scale",
        "Documents | Read | Fit | Passes | Peak memory | Mean L1 error | Worst topic",
        &rows,
    )
}
