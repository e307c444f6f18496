//! How the error of topics from third moments alone falls with the number of documents.

use rankwise_io::read_model;
use rankwise_testkit::{PlantedLda, TopicShape, match_rows};

use super::comparison::milliseconds;
use super::publish;
use crate::corpora::write_uci;
use crate::inputs::Inputs;

const TOPICS: usize = 20;
const WORDS: usize = 2000;
const DOCUMENTS: [usize; 3] = [5000, 20_000, 80_000];
/// The share of each topic that is the mean of all, so that every word occurs in every topic.
const SHARED: f64 = 0.25;

pub fn run(inputs: &Inputs, threads: usize) -> anyhow::Result<()> {
    let (truth, corpus, model) = (without_anchors(), "docword.planted.txt", "ours.npz");
    let mut rows = Vec::new();
    for documents in DOCUMENTS {
        eprintln!("topics from the moments of {documents} documents");
        let sample = truth.sample(documents, 100.0, documents as u64);
        write_uci(sample.counts.view(), &inputs.folder.join(corpus))?;
        let run = inputs.run(&format!(
            "topics {corpus} -k {TOPICS} --method tensor --no-refine --json --save {model} --threads={threads}"
        ))?;
        let found = read_model(&inputs.folder.join(model))?;
        let errors = match_rows(&truth.topics, found.array::<2>("topics")?.1.chunks(WORDS));
        rows.push(format!(
            "{documents} | {} | {:.3} | {:.3} | {:.1}",
            milliseconds(run.number("/seconds/fit")?),
            errors.mean(),
            errors.worst(),
            errors.mean() * (documents as f64).sqrt()
        ));
    }
    publish("moments", "Documents | Fit | Mean L1 error | Worst topic | Mean × √documents", &rows)
}

fn without_anchors() -> PlantedLda {
    let alpha = vec![1.0 / TOPICS as f64; TOPICS];
    let mut model = PlantedLda::new(alpha, WORDS, TopicShape::Dirichlet(0.1), 0);
    for word in 0..WORDS {
        let mean = model.topics.iter().map(|topic| topic[word]).sum::<f64>() / TOPICS as f64;
        for topic in &mut model.topics {
            topic[word] += SHARED * (mean - topic[word]);
        }
    }
    model
}
