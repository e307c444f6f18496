//! The options that say what is regressed on what.

use anyhow::ensure;
use clap::Args;
use rankwise_io::{Choice, Coding, Schema, Variable};

#[derive(Args)]
#[command(next_help_heading = "Terms")]
pub struct Formula {
    /// The columns to predict from [default: all the others]
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    predictors: Vec<String>,

    /// Take the powers of each column of numbers up to this [default: 1]
    #[arg(long, value_name = "D", value_parser = clap::value_parser!(u8).range(1..=100), allow_negative_numbers = true)]
    degree: Option<u8>,

    /// Leave out the constant term
    #[arg(long)]
    no_intercept: bool,

    /// The weight of each row, inversely proportional to its variance
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,

    /// Take these columns for categories, even if they hold numbers
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    categorical: Vec<String>,

    /// All the categories of a column; the first is the reference. It may be repeated
    #[arg(long, value_name = "COLUMN=A,B,...", value_parser = levels)]
    levels: Vec<(String, Vec<String>)>,
}

fn levels(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (column, levels) = text.split_once('=').ok_or("write it as in soil=loam,clay,sand")?;
    let levels = Vec::from_iter(levels.split(',').map(|level| level.trim().to_owned()));
    let is_sound =
        |(index, level): (_, &String)| !level.is_empty() && !levels[..index].contains(level);
    if !levels.iter().enumerate().all(is_sound) {
        return Err("a category is empty, or listed twice");
    }
    Ok((column.into(), levels))
}

impl Formula {
    pub fn intercept(&self) -> bool {
        !self.no_intercept
    }

    pub fn degree(&self) -> usize {
        self.degree.map_or(1, usize::from)
    }

    pub fn choice(&self, responses: &[String]) -> Choice {
        Choice {
            responses: responses.to_vec(),
            predictors: self.predictors.clone(),
            weights: self.weights.clone(),
            categorical: self.categorical.clone(),
            levels: self.levels.clone(),
            signals: false,
        }
    }

    /// Refuses an option that contradicts a model. One that repeats what the model has is welcome.
    pub fn check_against(
        &self,
        responses: &[String],
        (schema, intercept, degree): (&Schema, bool, usize),
    ) -> anyhow::Result<()> {
        let are = |given: &[String], variables: &[Variable]| {
            let matches = |(name, variable): (&String, &Variable)| variable.is_called(name);
            given.is_empty()
                || (given.len() == variables.len() && given.iter().zip(variables).all(matches))
        };
        let levels_of =
            |name: &str| match &schema.predictors.iter().find(|own| own.is_called(name))?.coding {
                Coding::Levels(levels) => Some(levels),
                _ => None,
            };
        for (option, agrees) in [
            ("--response", are(responses, &schema.responses)),
            ("--predictors", are(&self.predictors, &schema.predictors)),
            ("--weights", are(self.weights.as_slice(), schema.weights.as_slice())),
            ("--degree", self.degree.is_none() || self.degree() == degree),
            ("--no-intercept", !(self.no_intercept && intercept)),
            ("--categorical", self.categorical.iter().all(|name| levels_of(name).is_some())),
            ("--levels", self.levels.iter().all(|(name, levels)| levels_of(name) == Some(levels))),
        ] {
            ensure!(agrees, "{option} differs from what the model was fitted with; drop it");
        }
        Ok(())
    }
}
