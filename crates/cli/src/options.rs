//! Options that several commands share, and the parsers of their values.

use clap::Args;
use rankwise_topics::{Description, MAX_TOPICS};

/// The most values of k in one comparison.
const MAX_CHOICES: usize = 100;

/// One k, or several to compare.
#[derive(Clone, Debug)]
pub struct Choices(pub Vec<usize>);

/// Parses `20`, `10,20,40` or `2..6`, whose ends are both included.
pub fn choices(text: &str) -> Result<Choices, String> {
    let number = |text: &str| match text.trim().parse() {
        Ok(k) if (1..=MAX_TOPICS).contains(&k) => Ok(k),
        _ => Err(format!(
            "k must be a whole number from 1 to {MAX_TOPICS}, a list (10,20,40) or a range (2..6)"
        )),
    };
    let mut choices = Vec::new();
    for item in text.split(',') {
        let (first, last) = item.split_once("..").unwrap_or((item, item));
        let (first, last) = (number(first)?, number(last)?);
        choices.extend(first.min(last)..=first.max(last));
        if choices.len() > MAX_CHOICES {
            return Err(format!("at most {MAX_CHOICES} values of k can be compared"));
        }
    }
    choices.sort_unstable();
    choices.dedup();
    Ok(Choices(choices))
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("it must be a number from 0 to 1")
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct WordList {
    /// How many words to list for each topic
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,

    /// Rank words by probability (1), by how exclusive they are to the topic (0), or in between
    #[arg(long, value_name = "WEIGHT", default_value_t = 1.0, value_parser = fraction)]
    relevance: f64,
}

impl WordList {
    pub fn description(&self) -> Description<'static> {
        Description {
            top_words: self.top as usize,
            relevance: self.relevance,
            ..Description::default()
        }
    }
}
