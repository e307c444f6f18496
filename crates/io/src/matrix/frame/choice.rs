//! Which columns are wanted, and for what.

use super::{Coding, Schema, Variable};
use crate::error::{Outcome, counted, listed, quoted, refuse};
use crate::table::Field;
pub(super) use crate::table::Heading;

/// The columns to read.
#[derive(Clone, Copy, Debug)]
pub enum Columns<'a> {
    /// Those that a user chose.
    Chosen(&'a Choice),
    /// All those of a model.
    Stored(&'a Schema),
    /// The predictors of a model. Its responses and weights are read too if the file has them.
    Predictors(&'a Schema),
}

/// Columns as a user names them: by header in any letter case, or by number from 1.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// What is to be explained.
    pub responses: Vec<String>,
    /// What explains it. If there are none, every other column that can serve does.
    pub predictors: Vec<String>,
    /// The weight of each row.
    pub weights: Option<String>,
    /// Predictors that are categories, whatever they look like.
    pub categorical: Vec<String>,
    /// The same, each with all its levels in order.
    pub levels: Vec<(String, Vec<String>)>,
    /// Whether these are a system's outputs and inputs, which cannot be categories.
    pub signals: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Response,
    Predictor,
    Weights,
}

/// What a column's cells are taken for.
#[derive(Clone, PartialEq)]
pub(super) enum Reading {
    Known(Coding),
    /// Numbers or flags.
    Quantity,
    /// Categories, with the levels that are found.
    Categories,
    /// Whichever they look like.
    Any,
}

impl Reading {
    pub fn coding(&self) -> Option<&Coding> {
        if let Self::Known(coding) = self { Some(coding) } else { None }
    }

    /// Whether the cells are categories, even if they are numbers.
    pub fn is_categorical(&self) -> bool {
        matches!(self, Self::Categories | Self::Known(Coding::Levels(_)))
    }

    /// Takes the cells for this, unless what they are has been said.
    pub fn assume(&mut self, coding: Coding) {
        if matches!(self, Self::Quantity | Self::Any) {
            *self = Self::Known(coding);
        }
    }
}

pub(super) struct Wanted {
    pub position: usize,
    pub purpose: Use,
    pub reading: Reading,
    /// Whether it was asked for by name, and so cannot be left out.
    pub named: bool,
}

impl Columns<'_> {
    /// The names that a header would have.
    pub(super) fn names(&self) -> Vec<&str> {
        match self {
            Self::Chosen(Choice { responses, predictors, .. }) => {
                let names = responses.iter().chain(predictors).map(String::as_str);
                names.filter(|name| name.trim().parse::<f64>().is_err()).collect()
            }
            Self::Stored(schema) | Self::Predictors(schema) => {
                let names = schema.variables().map(|variable| variable.header.as_str());
                names.filter(|name| !name.is_empty() && name.parse::<f64>().is_err()).collect()
            }
        }
    }
}

impl Heading<'_> {
    /// Finds the columns among those `available`. `label` is one that seems to name the rows.
    pub(super) fn wanted(
        self,
        columns: Columns,
        available: &[usize],
        label: Option<usize>,
        notes: &mut Vec<String>,
    ) -> Outcome<Vec<Wanted>> {
        let wanted = match columns {
            Columns::Chosen(choice) => self.chosen(choice, available, notes)?,
            Columns::Stored(schema) => self.stored(schema, true, available, label)?,
            Columns::Predictors(schema) => self.stored(schema, false, available, label)?,
        };
        let mut taken = vec![false; self.width];
        for &Wanted { position, .. } in &wanted {
            let column = self.describe(position);
            if available.binary_search(&position).is_err() {
                refuse!("{column} is needed, but --skip leaves it out");
            } else if std::mem::replace(&mut taken[position], true) {
                refuse!("{column} is chosen twice; a column can serve only once");
            }
        }
        Ok(wanted)
    }

    fn chosen(
        self,
        choice: &Choice,
        available: &[usize],
        notes: &mut Vec<String>,
    ) -> Outcome<Vec<Wanted>> {
        let (options, predictor) = match choice.signals {
            true => (["--output", "--input"], Reading::Quantity),
            false => (["--response", "--predictors"], Reading::Any),
        };
        let (mut wanted, mut taken) = (Vec::new(), vec![false; self.width]);
        for (names, option, purpose, reading) in [
            (&choice.responses[..], options[0], Use::Response, &Reading::Quantity),
            (choice.weights.as_slice(), "--weights", Use::Weights, &Reading::Quantity),
            (&choice.predictors[..], options[1], Use::Predictor, &predictor),
        ] {
            for name in names {
                let position = self.locate(Field::new(name, option), notes)?;
                taken[position] = true;
                wanted.push(Wanted { position, purpose, reading: reading.clone(), named: true });
            }
        }
        if choice.predictors.is_empty() {
            wanted.extend(available.iter().filter(|&&other| !taken[other]).map(|&position| {
                let reading = predictor.clone();
                Wanted { position, purpose: Use::Predictor, reading, named: false }
            }));
        }
        let found =
            choice.categorical.iter().map(|name| (name, "--categorical", Reading::Categories));
        let given = choice.levels.iter().map(|(name, levels)| {
            (name, "--levels", Reading::Known(Coding::Levels(levels.clone())))
        });
        for (name, option, reading) in found.chain(given) {
            let position = self.locate(Field::new(name, option), notes)?;
            let mut predictors = wanted.iter_mut().filter(|own| own.purpose == Use::Predictor);
            let Some(own) = predictors.find(|own| own.position == position) else {
                refuse!("{option} is for predictors, and {} is not one", self.describe(position));
            };
            (own.reading, own.named) = (reading, true);
        }
        Ok(wanted)
    }

    fn stored(
        self,
        schema: &Schema,
        needs_all: bool,
        available: &[usize],
        label: Option<usize>,
    ) -> Outcome<Vec<Wanted>> {
        let groups = [
            (Use::Response, &schema.responses[..], needs_all),
            (Use::Predictor, &schema.predictors[..], true),
            (Use::Weights, schema.weights.as_slice(), needs_all),
        ];
        let needed = groups.iter().filter(|group| group.2).flat_map(|group| group.1);
        let mut order: Vec<_> = needed.map(|variable| variable.position).collect();
        order.sort_unstable();
        let mut unlabelled = available.to_vec();
        unlabelled.retain(|&column| available.len() == order.len() || Some(column) != label);

        let by_name = self.header.is_some() && schema.variables().any(|own| !own.header.is_empty());
        if !by_name && self.width != schema.width && unlabelled.len() != order.len() {
            refuse!(
                "it has {}, which cannot be matched by name; give the {} that the model was \
                 fitted to, or just the {} that it needs, in their order",
                counted(self.width, "column"),
                schema.width,
                order.len()
            );
        }
        let locate = |variable: &Variable| {
            let (header, position) = (variable.header.as_str(), variable.position);
            if !by_name && self.width != schema.width {
                Ok(order.binary_search(&position).ok().map(|rank| unlabelled[rank]))
            } else if !by_name || (position < self.width && self.name(position) == header) {
                Ok(Some(position))
            } else {
                Field::new(header, "--skip").find(self.names())
            }
        };
        let mut wanted = Vec::new();
        for (purpose, variables, is_needed) in groups {
            let before = wanted.len();
            for variable in variables {
                let found = locate(variable)?;
                match found.filter(|column| is_needed || available.binary_search(column).is_ok()) {
                    Some(position) => {
                        let reading = Reading::Known(variable.coding.clone());
                        wanted.push(Wanted { position, purpose, reading, named: true });
                    }
                    None if is_needed => refuse!(
                        "it lacks the model's column {}; its own are {}",
                        quoted(&variable.name()),
                        listed(self.names().map(|(_, name)| name))
                    ),
                    None => {
                        wanted.truncate(before);
                        break;
                    }
                }
            }
        }
        Ok(wanted)
    }
}
