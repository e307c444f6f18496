//! What a model has to say, as a [`Summary`].

use rankwise_core::summary::{
    Axis, Chart, Column, Gallery, Image, Mark, Plot, Table, Trace, Value,
};
use rankwise_core::{Names, Report, Summary};
use rankwise_linalg::MatRef;

use super::IcaModel;

/// The most columns, and sources, for which the mixing matrix is listed.
const LISTED: (usize, usize) = (30, 8);

/// The most sources drawn as traces, and the most rows of each.
const TRACED: (usize, usize) = (16, 2500);

/// The most images in a gallery.
const PICTURED: usize = 100;

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description<'a> {
    /// The names of the columns that the model was fitted to.
    pub names: Option<&'a Names>,
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// Rows to plot: what [`IcaModel::transform`] gave for them.
    pub sources: Option<MatRef<'a, f64>>,
    /// The height and width of an image whose pixels, row after row, are the data's columns or its rows.
    pub image: Option<(usize, usize)>,
}

impl IcaModel {
    /// Its figures, tables and plots.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let ((columns, k), rows) = (self.mixing().shape(), self.row_count());
        let title = format!("{k} independent source{}", if k == 1 { "" } else { "s" });
        let mut summary = Summary { title, ..Summary::default() };
        summary.figure("rows", "Rows", rows);
        summary.figure("columns", "Columns", columns);
        summary.detail("kurtosis", Value::from_iter(self.kurtosis().iter().copied()));
        let unnamed = Names::default();
        let names = description.names.unwrap_or(&unnamed);
        summary.tables.push(self.source_table(names));
        if columns <= LISTED.0 && k <= LISTED.1 {
            summary.tables.push(self.mixing_table(names));
        }
        match description.report {
            Some(report) => summary.add_report(report),
            None => summary.warnings.extend(self.gaussian_warning()),
        }
        if description.plots {
            summary.plots = self.plots(description);
        }
        summary
    }

    fn source_table(&self, names: &Names) -> Table {
        let (k, gaussian) = (self.kurtosis().len(), self.gaussian_sources());
        let numbers = |values: &[f64]| values.iter().map(|&value| value.into()).collect();
        let (shares, rank) = (self.variance_shares(), self.rank());
        let shape = |a: usize| match self.kurtosis()[a] {
            _ if a >= rank => Value::Missing,
            _ if gaussian.contains(&a) => "near Gaussian".into(),
            kurtosis if kurtosis > 0.0 => "super-Gaussian".into(),
            _ => "sub-Gaussian".into(),
        };
        let strongest = |a: usize| {
            let column = rankwise_core::largest(self.mixing().col(a).iter().copied(), 1);
            column.first().map(|&j| names.column(j)).into()
        };
        let share = "Its part of the variance that the sources explain.";
        let kurtosis =
            "Zero for a Gaussian, positive for spikes and heavy tails, negative for light tails.";
        let distance = "Its distance from a Gaussian, in standard errors.";
        let columns = vec![
            (Column::new("source", "Source", ""), (1..=k).map(Value::from).collect()),
            (Column::new("share", "Share", share), shares.into_iter().map(Value::Share).collect()),
            (Column::new("kurtosis", "Excess kurtosis", kurtosis), numbers(self.kurtosis())),
            (
                Column::new("non_gaussianity", "Non-Gaussianity", distance),
                numbers(self.non_gaussianity()),
            ),
            (Column::new("shape", "Shape", ""), (0..k).map(shape).collect()),
            (
                Column::new("strongest_in", "Strongest in column", ""),
                (0..k).map(strongest).collect(),
            ),
        ];
        Table::from_columns("sources", "Sources", columns)
    }

    fn mixing_table(&self, names: &Names) -> Table {
        let labels = (0..self.mean().len()).map(|j| names.column(j).into()).collect();
        let mut columns = vec![(Column::new("column", "Column", ""), labels)];
        columns.extend((1..).zip(self.mixing().col_iter()).map(|(number, weights)| {
            let head = Column::new(&format!("source{number}"), &format!("{number}"), "");
            (head, weights.iter().map(|&weight| weight.into()).collect())
        }));
        Table::from_columns("mixing", "Mixing matrix, by source", columns)
    }

    fn plots(&self, description: &Description<'_>) -> Vec<Plot> {
        let image_of = |pixels: usize| {
            description.image.filter(|&(height, width)| height.checked_mul(width) == Some(pixels))
        };
        let mut plots = Vec::new();
        if let Some(sources) = description.sources {
            match image_of(sources.nrows()) {
                Some(shape) => plots.push(gallery("Source maps", sources, shape)),
                None => plots.extend((0..sources.ncols().min(TRACED.0)).map(|a| trace(sources, a))),
            }
        }
        let mixing = self.mixing();
        plots.push(match image_of(mixing.nrows()) {
            Some(shape) => gallery("What each source adds to a row", mixing, shape),
            None => Plot::Gallery(Gallery {
                title: "Mixing matrix".into(),
                caption: "A row for each column of the data, and a column for each source, scaled to its largest entry.".into(),
                shared_range: true,
                images: vec![scaled_columns(mixing)],
            }),
        });
        plots
    }
}

fn trace(sources: MatRef<'_, f64>, source: usize) -> Plot {
    let (rows, k) = sources.shape();
    let cut = |shown: usize, all: usize, noun: &str| {
        (all > shown).then(|| format!("The first {shown} of {all} {noun}."))
    };
    let notes = [cut(TRACED.1, rows, "rows"), cut(TRACED.0, k, "sources").filter(|_| source == 0)];
    let values = sources.col(source).iter().take(TRACED.1).copied();
    Plot::Chart(Chart {
        title: format!("Source {}", source + 1),
        caption: Vec::from_iter(notes.into_iter().flatten()).join(" "),
        x: Axis::linear("Row"),
        y: Axis::linear("Standard deviations"),
        traces: vec![Trace::numbered("", Mark::Line, values)],
    })
}

/// An image for each column of `pictures`.
fn gallery(title: &str, pictures: MatRef<'_, f64>, shape: (usize, usize)) -> Plot {
    let k = pictures.ncols();
    let image = |a| {
        Image::sampled(format!("Source {}", a + 1), shape, |i, j| pictures[(i * shape.1 + j, a)])
    };
    Plot::Gallery(Gallery {
        title: title.into(),
        caption: if k > PICTURED { format!("The first {PICTURED} of {k}.") } else { String::new() },
        shared_range: false,
        images: (0..k.min(PICTURED)).map(image).collect(),
    })
}

fn scaled_columns(matrix: MatRef<'_, f64>) -> Image {
    let peaks =
        Vec::from_iter(matrix.col_iter().map(|column| column.norm_max().max(f64::MIN_POSITIVE)));
    Image::sampled("", matrix.shape(), |i, j| matrix[(i, j)] / peaks[j])
}
