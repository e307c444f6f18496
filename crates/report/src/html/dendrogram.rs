//! A chart whose lines lead to names, as a tree's do. Each category of the vertical axis gets a row, however many
//! there are, and labels are written out beside their points.

use rankwise_core::summary::{Chart, Mark, Scale, Trace};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::axis::{Ruler, admits};
use super::rounded;
use crate::display::plain;

/// In pixels.
const ROW_HEIGHT: f64 = 20.0;
const LETTER_WIDTH: usize = 8;
/// Longer names would crowd out the drawing. They are cut, and shown in full on hover.
const MOST_LETTERS: usize = 40;

#[derive(Serialize)]
pub struct DendrogramView<'a> {
    title: &'a str,
    caption: &'a str,
    across: &'a str,
    ticks: Vec<(f64, String)>,
    height: f64,
    /// The room for names at the right.
    margin: usize,
    traces: Vec<TraceView>,
}

#[derive(Serialize)]
struct TraceView {
    name: String,
    mark: &'static str,
    /// An SVG path, in percent across and pixels down.
    path: String,
    /// A place, and what to say there and on hover.
    labels: Vec<([f64; 2], String, String)>,
}

impl<'a> DendrogramView<'a> {
    /// `None` unless the vertical axis has categories and a line has labels.
    pub fn new(chart: &'a Chart) -> Option<Self> {
        let Scale::Categories(rows) = &chart.y.scale else { return None };
        chart.traces.iter().find(|trace| trace.mark == Mark::Line && !trace.labels.is_empty())?;
        let is_drawn = |&[x, y]: &[f64; 2]| admits(&chart.x.scale, x) && y.is_finite();
        let points = chart.traces.iter().flat_map(|trace| &trace.points).filter(|it| is_drawn(it));
        let ruler = Ruler::new(&chart.x.scale, points.map(|point| point[0]), 0.0);
        let place = |&[x, y]: &[f64; 2]| [ruler.place(x), rounded((y - 0.5) * ROW_HEIGHT)];
        let draw = |trace: &Trace| {
            let vertex = |[x, y]: [f64; 2]| format!("{x},{y} ");
            let runs = trace.points.split(|point| !is_drawn(point));
            let runs = runs.filter(|run| trace.mark == Mark::Line && run.len() > 1);
            let path = runs.flat_map(|run| {
                std::iter::once(String::from("M")).chain(run.iter().map(place).map(vertex))
            });
            let labels = trace
                .points
                .iter()
                .zip(&trace.labels)
                .filter(|it| is_drawn(it.0) && !it.1.is_empty());
            TraceView {
                name: plain(&trace.name),
                mark: if trace.mark == Mark::Line { "lined" } else { "dotted" },
                path: path.collect::<Vec<String>>().concat(),
                labels: labels
                    .map(|(point, label)| (place(point), cut(label), plain(label)))
                    .collect(),
            }
        };
        let traces = Vec::from_iter(chart.traces.iter().map(draw));
        let widest =
            traces.iter().flat_map(|trace| &trace.labels).map(|label| label.1.width()).max();
        Some(Self {
            title: &chart.title,
            caption: &chart.caption,
            across: &chart.x.label,
            ticks: ruler.ticks,
            height: rows.len() as f64 * ROW_HEIGHT,
            margin: widest.unwrap_or(0) * LETTER_WIDTH,
            traces,
        })
    }
}

fn cut(label: &str) -> String {
    let label = plain(label);
    label
        .char_indices()
        .nth(MOST_LETTERS)
        .map_or_else(|| label.clone(), |(end, _)| format!("{}…", &label[..end]))
}
