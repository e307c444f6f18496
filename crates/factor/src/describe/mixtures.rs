//! NMF and unmixing.

use rankwise_core::Summary;
use rankwise_core::summary::{Column, Value};

use super::components::Components;
use super::{Describe, Description, counted};
use crate::nmf::NmfModel;
use crate::unmix::UnmixingModel;

impl Describe for NmfModel {
    fn shape(&self) -> (usize, usize) {
        (self.w().nrows(), self.h().ncols())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let title = counted(self.h().nrows(), "nonnegative component");
        let mut summary = description.start(&title, self.shape());
        summary.figure("relative_error", "Relative error", self.relative_error());
        summary.figure("loss", "Loss", self.loss().name());
        summary.figure("loss_value", "Loss value", self.loss_value());
        let components =
            Components { weights: self.h(), noun: "Component", entry: "Loading", description };
        let share = Column::new("share", "Share", "Its part of the sum of all fitted entries.");
        let shares = self.shares().into_iter().map(Value::Share).collect();
        components.add_tables(&mut summary, "components", vec![(share, shares)]);
        description.finish(summary, "Relative objective", || components.plots("Weight"))
    }
}

impl Describe for UnmixingModel {
    fn shape(&self) -> (usize, usize) {
        (self.abundances().nrows(), self.endmembers().ncols())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let mut summary = description.start(&counted(self.rows().len(), "endmember"), self.shape());
        let from_one = |rows: &[usize]| Vec::from_iter(rows.iter().map(|row| Value::from(row + 1)));
        summary.figure("relative_error", "Relative error", self.relative_error());
        let constraint = if self.sums_to_one() { "sum to 1" } else { "nonnegative" };
        summary.figure("constraint", "Abundances", constraint);
        summary.figure("outliers", "Outliers", self.outliers().len());
        summary.detail("rows", Value::List(from_one(self.rows())));
        summary.detail("outlier_rows", Value::List(from_one(self.outliers())));

        let count = self.abundances().nrows() as f64;
        let means =
            self.abundances().col_iter().map(|abundances| (abundances.sum() / count).into());
        let mut figures = vec![
            (
                Column::new("row", "Row", "The row that best stands for it, from 1."),
                from_one(self.rows()),
            ),
            (
                Column::new(
                    "averaged",
                    "Rows averaged",
                    "It is the mean of this many of the purest rows.",
                ),
                self.averaged().iter().map(|&count| count.into()).collect(),
            ),
            (Column::new("mean_abundance", "Mean abundance", ""), means.collect()),
        ];
        if description.names.rows.is_some() {
            let names = self.rows().iter().map(|&row| description.names.row(row).into());
            figures.insert(1, (Column::new("name", "Name", "That row's name."), names.collect()));
        }
        let components = Components {
            weights: self.endmembers(),
            noun: "Endmember",
            entry: "Value",
            description,
        };
        components.add_tables(&mut summary, "endmembers", figures);
        description.finish(summary, "Objective", || components.plots("Abundance"))
    }
}
