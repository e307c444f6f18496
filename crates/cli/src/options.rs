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

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Output")]
pub struct WordList {
    /// How many words to list for each topic [default: 10]
    #[arg(long, value_name = "N", value_parser = count)]
    top: Option<usize>,

    /// Rank words by probability (1), by how exclusive they are to the topic (0), or in between [default: 1]
    #[arg(long, value_name = "WEIGHT", value_parser = fraction)]
    relevance: Option<f64>,
}

impl WordList {
    pub fn description(&self) -> Description<'static> {
        let defaults = Description::default();
        Description {
            top_words: self.top.unwrap_or(defaults.top_words),
            relevance: self.relevance.unwrap_or(defaults.relevance),
            ..defaults
        }
    }
}

#[derive(Args, Default, PartialEq)]
pub struct Effort {
    /// The most iterations to take
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_iterations: Option<usize>,

    /// A smaller one than the default gives a closer fit, more slowly; the manual gives each method's rule
    #[arg(long, value_name = "T", value_parser = nonnegative)]
    pub tolerance: Option<f64>,
}

/// Calls a builder's method if its option was given.
pub fn given<Builder, T>(
    builder: Builder,
    value: Option<T>,
    set: fn(Builder, T) -> Builder,
) -> Builder {
    value.into_iter().fold(builder, set)
}

/// Parses a number that is finite and not negative.
pub fn nonnegative(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
    number.ok_or("it must be a number, 0 or more")
}

/// Parses a whole number from 1.
pub fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("it must be a whole number, 1 or more")
}

/// Parses `48x64`, a height and a width.
pub fn image_shape(text: &str) -> Result<(usize, usize), &'static str> {
    let sides = text.split_once(['x', 'X', '×', ',']);
    let shape =
        sides.and_then(|(height, width)| count(height.trim()).ok().zip(count(width.trim()).ok()));
    shape.ok_or("it must be a height and a width, as in 48x64")
}
