//! What a result has to draw.

/// One drawing.
#[derive(Clone, Debug, PartialEq)]
pub enum Plot {
    /// Lines, points or bars on two axes.
    Chart(Chart),
    /// Grids of values, drawn as colours.
    Gallery(Gallery),
}

/// Traces that share two axes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// What the chart shows.
    pub title: String,
    /// How to read it, in a sentence; may be empty.
    pub caption: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn, back to front.
    pub traces: Vec<Trace>,
}

/// One axis of a [`Chart`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    /// The quantity.
    pub label: String,
    /// How values are placed along it.
    pub scale: Scale,
}

impl Axis {
    /// An axis with even spacing.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Linear }
    }

    /// An axis spaced by powers of ten.
    pub fn logarithmic(label: impl Into<String>) -> Self {
        Self { label: label.into(), scale: Scale::Logarithmic }
    }
}

/// How an [`Axis`] places values.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    /// Evenly.
    #[default]
    Linear,
    /// By their logarithms. Values that are not positive are left out.
    Logarithmic,
    /// The value 1 is the first of these names, 2 the second, and so on.
    Categories(Vec<String>),
}

/// Points drawn in one colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// Its name in the legend; may be empty if it stands alone.
    pub name: String,
    /// How the points are drawn.
    pub mark: Mark,
    /// The points, in drawing order.
    pub points: Vec<[f64; 2]>,
    /// A name for each point, or none.
    pub labels: Vec<String>,
}

impl Trace {
    /// The values against 1, 2, 3 and so on.
    pub fn numbered(
        name: impl Into<String>,
        mark: Mark,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let points = (1u32..).zip(values).map(|(x, y)| [x.into(), y]).collect();
        Self { name: name.into(), mark, points, labels: Vec::new() }
    }
}

/// How a [`Trace`] is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    /// A line through the points.
    #[default]
    Line,
    /// A dot at each point.
    Dots,
    /// A bar from zero to each point.
    Bars,
}

/// Images side by side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gallery {
    /// What the images show.
    pub title: String,
    /// How to read them, in a sentence; may be empty.
    pub caption: String,
    /// Whether one colour means one value in all of them. Otherwise each has its own range.
    pub shared_range: bool,
    /// The images.
    pub images: Vec<Image>,
}

/// A grid of values. NaN is a gap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// Its caption.
    pub name: String,
    /// The length of a row.
    pub width: usize,
    /// The values, top row first.
    pub values: Vec<f64>,
}

impl Image {
    /// The most rows or columns that [`sampled`](Self::sampled) keeps.
    pub const SIDE: usize = 256;

    /// The image whose pixels are `value(row, column)`. A side longer than [`SIDE`](Self::SIDE) is
    /// sampled at even steps.
    pub fn sampled(
        name: impl Into<String>,
        (rows, columns): (usize, usize),
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        let kept = |length: usize| (0..length).step_by(length.div_ceil(Self::SIDE).max(1));
        let pixels = kept(rows).flat_map(|row| kept(columns).map(move |column| (row, column)));
        let values = pixels.map(|(row, column)| value(row, column)).collect();
        Self { name: name.into(), width: kept(columns).len(), values }
    }
}
