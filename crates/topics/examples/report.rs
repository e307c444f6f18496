//! From a file of documents to topics, a report and a saved model:
//! `cargo run --release -p rankwise-topics --example report -- fixtures/themes.jsonl`

use std::path::{Path, PathBuf};

use rankwise_io::{Content, read_corpus, write_bytes, write_model};
use rankwise_topics::{Description, Lda, Persist};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path: PathBuf = std::env::args_os().nth(1).ok_or("give a file of documents")?.into();
    let Content::Documents(documents) = read_corpus(&path, &Default::default())?.content else {
        return Err("this example takes text, not word counts".into());
    };
    let model = Lda::new(8).fit_text(&documents.texts)?.model;
    let shares = model.transform_text(&documents.texts)?;
    let (shares, texts) = (Some(&shares), Some(documents.texts.as_slice()));
    let summary =
        model.summary(&Description { explorer: true, shares, texts, ..Default::default() })?;

    print!("{}", rankwise_report::text(&summary, None));
    write_bytes(Path::new("topics.html"), rankwise_report::html(&summary).as_bytes())?;
    write_model(Path::new("model.npz"), &model.to_parts())?;
    Ok(())
}
