//! Tables and plots for components that each weigh the columns of a matrix.

use rankwise_core::Summary;
use rankwise_core::summary::{
    Axis, Chart, Column, Gallery, Image, Mark, Plot, Scale, Table, Trace, Value,
};
use rankwise_linalg::{MatRef, RowRef};

use super::Description;

/// The most columns, and components, whose every weight is listed.
const LISTED: (usize, usize) = (30, 8);

/// How many columns name a component in a table, and in a chart.
const LEADING: (usize, usize) = (8, 15);

/// The most components in one chart of curves or bars, and in a gallery.
const DRAWN: (usize, usize) = (6, 100);

/// Components as rows, k × d.
#[derive(Clone, Copy)]
pub(super) struct Components<'a> {
    pub weights: MatRef<'a, f64>,
    /// What one is called, such as "Component".
    pub noun: &'a str,
    /// What its entries are called, such as "Loading".
    pub entry: &'a str,
    pub description: &'a Description<'a>,
}

impl<'a> Components<'a> {
    /// Adds a table with a row for each component, and one of their weights if there are few.
    pub fn add_tables(
        self,
        summary: &mut Summary,
        key: &str,
        mut figures: Vec<(Column, Vec<Value>)>,
    ) {
        let (k, columns) = self.weights.shape();
        let numbers = (1..=k).map(Value::from).collect();
        figures.insert(0, (Column::new(&self.noun.to_lowercase(), self.noun, ""), numbers));
        if self.words().is_some() && (columns > LISTED.0 || k > LISTED.1) {
            let meaning = "The columns of most weight; a minus marks a negative one.";
            let lists = self.weights.row_iter().map(|weights| {
                // A browser would break the line after a hyphen.
                let signed =
                    |j| format!("{}{}", if weights[j] < 0.0 { "−" } else { "" }, self.column(j));
                leading(weights, LEADING.0).into_iter().map(signed).collect()
            });
            figures.push((Column::new("leading", "Leading columns", meaning), lists.collect()));
        }
        summary.tables.push(Table::from_columns(key, &format!("{}s", self.noun), figures));
        if columns <= LISTED.0 && k <= LISTED.1 {
            let names = (0..columns).map(|j| self.column(j).into()).collect();
            let mut table = vec![(Column::new("column", "Column", ""), names)];
            table.extend(self.weights.row_iter().enumerate().map(|(a, weights)| {
                let key = format!("{}{}", self.noun.to_lowercase(), a + 1);
                (
                    Column::new(&key, &(a + 1).to_string(), ""),
                    weights.iter().map(|&x| x.into()).collect(),
                )
            }));
            let key = format!("{}s", self.entry.to_lowercase());
            let title = format!("{}s, by {}", self.entry, self.noun.to_lowercase());
            summary.tables.push(Table::from_columns(&key, &title, table));
        }
    }

    /// The components themselves, and the rows in terms of them.
    pub fn plots(self, score: &str) -> Vec<Plot> {
        let (k, columns) = self.weights.shape();
        let mut plots = match (self.description.image_of(columns), self.words()) {
            (Some(shape), _) => {
                vec![self.gallery(&format!("{}s", self.noun), self.weights, shape, false)]
            }
            (None, Some(_)) if columns > LISTED.0 => {
                (0..k.min(DRAWN.0)).map(|a| self.leading_bars(a)).collect()
            }
            _ => vec![self.side_by_side()],
        };
        let Some((scores, names)) = self.description.scores else { return plots };
        match self.description.image_of(scores.nrows()) {
            Some(shape) => {
                plots.push(self.gallery(&format!("{score} maps"), scores.transpose(), shape, true))
            }
            None if k > 1 => plots.push(Plot::Chart(Chart {
                title: format!("{score}s"),
                caption: "Each dot is a row.".into(),
                x: Axis::linear(self.name(0)),
                y: Axis::linear(self.name(1)),
                traces: vec![Trace {
                    name: String::new(),
                    mark: Mark::Dots,
                    points: scores.row_iter().map(|row| [row[0], row[1]]).collect(),
                    labels: names.map_or_else(Vec::new, <[String]>::to_vec),
                }],
            })),
            None => {}
        }
        plots
    }

    fn name(self, component: usize) -> String {
        format!("{} {}", self.noun, component + 1)
    }

    fn column(self, column: usize) -> String {
        self.description.names.column(column)
    }

    /// The columns' places on an axis, if their names are rising numbers, such as wavelengths.
    fn positions(self) -> Option<Vec<f64>> {
        let names = self.description.names.columns.as_ref()?;
        let numbers: Vec<f64> =
            names.iter().map(|name| name.parse().ok()).collect::<Option<_>>()?;
        (numbers.is_sorted() || numbers.iter().rev().is_sorted()).then_some(numbers)
    }

    /// The columns' names, unless they are places on an axis.
    fn words(self) -> Option<&'a [String]> {
        self.description
            .names
            .columns
            .as_deref()
            .filter(|_| self.description.ids || self.positions().is_none())
    }

    fn first_few(self, shown: usize) -> String {
        match self.weights.nrows() {
            k if k > shown => format!("The first {shown} of {k}."),
            _ => String::new(),
        }
    }

    fn gallery(
        self,
        title: &str,
        pictures: MatRef<'_, f64>,
        shape: (usize, usize),
        shared_range: bool,
    ) -> Plot {
        let image = |a| Image::sampled(self.name(a), shape, |i, j| pictures[(a, i * shape.1 + j)]);
        let images = (0..pictures.nrows().min(DRAWN.1)).map(image).collect();
        Plot::Gallery(Gallery {
            title: title.into(),
            caption: self.first_few(DRAWN.1),
            shared_range,
            images,
        })
    }

    fn leading_bars(self, component: usize) -> Plot {
        let weights = self.weights.row(component);
        let columns = leading(weights, LEADING.1);
        let names = columns.iter().map(|&j| self.column(j)).collect();
        Plot::Chart(Chart {
            title: self.name(component),
            caption: "The columns of most weight.".into(),
            x: Axis { label: "Column".into(), scale: Scale::Categories(names) },
            y: Axis::linear(self.entry),
            traces: vec![Trace::numbered("", Mark::Bars, columns.iter().map(|&j| weights[j]))],
        })
    }

    fn side_by_side(self) -> Plot {
        let (scale, mark, shown) = match self.words() {
            Some(words) => (Scale::Categories(words.to_vec()), Mark::Bars, DRAWN.0 / 2),
            None => (Scale::Linear, Mark::Line, DRAWN.0),
        };
        let positions = self.positions().filter(|_| mark == Mark::Line).unwrap_or_default();
        let traces = self.weights.row_iter().take(shown).enumerate().map(|(a, weights)| {
            let mut trace = Trace::numbered(self.name(a), mark, weights.iter().copied());
            trace.points.iter_mut().zip(&positions).for_each(|(point, &x)| point[0] = x);
            trace
        });
        Plot::Chart(Chart {
            title: format!("{}s", self.noun),
            caption: self.first_few(shown),
            x: Axis { label: "Column".into(), scale },
            y: Axis::linear(self.entry),
            traces: traces.collect(),
        })
    }
}

/// The columns of the `count` largest magnitudes, largest first, leaving out those of no weight to speak of.
fn leading(weights: RowRef<'_, f64>, count: usize) -> Vec<usize> {
    let least = 1e-6 * weights.norm_max();
    rankwise_core::largest(weights.iter().map(|weight| weight.abs() - least), count)
}
