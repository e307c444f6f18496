//! What a system or a reduction has to say, as a [`Summary`].

use rankwise_core::summary::{Axis, Chart, Column, Mark, Plot, Table, Trace, Value};
use rankwise_core::{Report, Summary};

use crate::bode::bode_charts;
use crate::{FrequencyResponse, Reduced, StateSpace};

/// The table of Hankel singular values shows this many on each side of the cut.
const AROUND_CUT: usize = 5;

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Default)]
pub struct Description<'a> {
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// The system that was reduced, to plot beside the result.
    pub full: Option<&'a dyn FrequencyResponse>,
}

impl StateSpace {
    /// Its sizes, poles and Bode plots.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let title = format!("A system of {}", states(self.states()));
        let mut summary = start(title, self, description);
        if description.plots {
            add_bode(&mut summary, self, description.full, None);
        }
        summary
    }
}

impl Reduced {
    /// Its figures, its Hankel singular values, and Bode plots of the full and reduced systems.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let title = format!("{} reduced to {}", states(self.full_order), self.system.states());
        let mut summary = start(title, &self.system, description);
        summary.figure("method", "Method", self.method.name());
        summary.figure("error_bound", "H∞ error, at most", self.error_bound);
        summary.figure("least_error", "H∞ error, at least", self.least_error());
        summary.detail("full_order", self.full_order);
        summary.detail("unstable_order", self.unstable_order);
        let values = &self.hankel_singular_values;
        summary.detail("hankel_singular_values", Value::from_iter(values.iter().copied()));
        if !values.is_empty() {
            summary.tables.push(self.cut_table());
        }
        if description.plots {
            summary.plots.extend(self.hankel_chart());
            add_bode(&mut summary, &self.system, description.full, Some(self.error_bound));
        }
        summary
    }

    fn cut_table(&self) -> Table {
        let (values, cut) = (&self.hankel_singular_values, self.stable_order());
        let shown = || cut.saturating_sub(AROUND_CUT)..values.len().min(cut + AROUND_CUT);
        let meaning = "How much of the input reaches the output through this state.";
        let columns = vec![
            (Column::new("state", "State", ""), shown().map(|i| (i + 1).into()).collect()),
            (Column::new("value", "Value", meaning), shown().map(|i| values[i].into()).collect()),
            (
                Column::new("kept", "Kept", ""),
                shown().map(|i| if i < cut { "yes" } else { "no" }.into()).collect(),
            ),
        ];
        Table::from_columns("cut", "Hankel singular values at the cut", columns)
    }

    fn hankel_chart(&self) -> Option<Plot> {
        let values = &self.hankel_singular_values;
        let floor = values.first().filter(|&&largest| largest > 0.0)? * f64::EPSILON;
        let visible = values.iter().copied().take_while(|&value| value > floor);
        let mut kept = Trace::numbered("Kept", Mark::Dots, visible);
        let points = kept.points.split_off(self.stable_order().min(kept.points.len()));
        let dropped = Trace { name: "Dropped".into(), points, ..kept.clone() };
        Some(Plot::Chart(Chart {
            title: "Hankel singular values".into(),
            caption: "A steep fall means that few states are needed. Values lost in rounding are \
                      not drawn."
                .into(),
            x: Axis::linear("State"),
            y: Axis::logarithmic("Value"),
            traces: [kept, dropped].into_iter().filter(|trace| !trace.points.is_empty()).collect(),
        }))
    }
}

fn states(count: usize) -> String {
    format!("{count} state{}", if count == 1 { "" } else { "s" })
}

fn start(title: String, system: &StateSpace, description: &Description<'_>) -> Summary {
    let mut summary = Summary { title, ..Summary::default() };
    summary.figure("order", "Order", system.states());
    summary.figure("inputs", "Inputs", system.inputs());
    summary.figure("outputs", "Outputs", system.outputs());
    let sample_time = system.time.sample_time();
    summary.figure("time", "Time", if sample_time.is_some() { "discrete" } else { "continuous" });
    match sample_time {
        Some(dt) => summary.figure("sample_time", "Sample time", dt),
        None => summary.detail("sample_time", Value::Missing),
    }
    let pair = |pole: &rankwise_linalg::c64| Value::from_iter([pole.re, pole.im]);
    summary.detail("poles", system.poles().ok().map(|all| Value::from_iter(all.iter().map(pair))));
    description.report.into_iter().for_each(|report| summary.add_report(report));
    summary
}

fn add_bode(
    summary: &mut Summary,
    system: &StateSpace,
    full: Option<&dyn FrequencyResponse>,
    bound: Option<f64>,
) {
    match bode_charts(system, full, bound) {
        Ok(charts) => summary.plots.extend(charts.into_iter().map(Plot::Chart)),
        Err(error) => summary.warnings.push(format!("there are no Bode plots: {error}")),
    }
}
