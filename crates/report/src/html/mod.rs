//! The summary as one self-contained page.

mod axis;
mod chart;
mod dendrogram;
mod explorer;
mod gallery;
mod map;
mod table;
mod thin;

use base64::{Engine, engine::general_purpose::STANDARD};
use minijinja::{Environment, UndefinedBehavior, Value, context, value::Serde};
use rankwise_core::summary::{Plot, Summary};
use sha2::{Digest, Sha256};

use crate::display;
use chart::ChartView;
use dendrogram::DendrogramView;
use explorer::Explorer;
use gallery::GalleryView;
use table::TableView;

/// The `.html` in these names turns escaping on.
const TEMPLATES: [(&str, &str); 6] = [
    ("page.html", include_str!("../../assets/page.html")),
    ("explorer.html", include_str!("../../assets/explorer.html")),
    ("table.html", include_str!("../../assets/table.html")),
    ("chart.html", include_str!("../../assets/chart.html")),
    ("dendrogram.html", include_str!("../../assets/dendrogram.html")),
    ("gallery.html", include_str!("../../assets/gallery.html")),
];
const STYLES: [&str; 3] = [
    include_str!("../../assets/page.css"),
    include_str!("../../assets/plots.css"),
    include_str!("../../assets/explorer.css"),
];
const SORT_SCRIPT: &str = include_str!("../../assets/sort.js");
const EXPLORER_SCRIPT: &str = concat!(
    include_str!("../../assets/explorer.js"),
    include_str!("../../assets/highlight.js"),
    include_str!("../../assets/controls.js"),
);

/// A page with the title, figures, warnings, an explorer of the components, tables and plots.
///
/// It needs no network, and the same summary gives the same bytes.
pub fn html(summary: &Summary) -> String {
    render(summary).expect("the built-in templates accept every summary")
}

fn render(summary: &Summary) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }

    let components = summary.components.as_ref().filter(|found| !found.items.is_empty());
    let figures: Vec<_> = summary
        .figures
        .iter()
        .map(|figure| (&figure.label, display::value(&figure.value)))
        .collect();
    let tables: Vec<_> = summary.tables.iter().map(|t| TableView::new(t, components)).collect();
    let plots = summary.plots.iter().map(|plot| match plot {
        Plot::Chart(chart) => match DendrogramView::new(chart) {
            Some(tree) => context! { tree => Serde(tree) },
            None => context! { chart => Serde(ChartView::new(chart)) },
        },
        Plot::Gallery(gallery) => context! { gallery => Serde(GalleryView::new(gallery)) },
    });
    let scripts = [SORT_SCRIPT, components.map_or("", |_| EXPLORER_SCRIPT)];

    environment.get_template("page.html")?.render(context! {
        title => display::plain(&summary.title),
        figures => Serde(figures),
        warnings => Serde(&summary.warnings),
        explorer => Serde(components.map(Explorer::new)),
        tables => Serde(tables),
        plots => plots.collect::<Vec<_>>(),
        style => inline(&STYLES),
        script => inline(&scripts),
    })
}

/// Our own style or script, and the hash by which the content security policy admits it.
fn inline(sources: &[&str]) -> Value {
    // Browsers hash the text after normalising line ends, which a checkout may have changed.
    let source = sources.concat().replace("\r\n", "\n");
    let hash = STANDARD.encode(Sha256::digest(&source));
    context! { hash => Value::from_safe_string(hash), source => Value::from_safe_string(source) }
}

/// A coordinate cut to what a screen can show, which keeps the page small.
fn rounded(coordinate: f64) -> f64 {
    (coordinate * 100.0).round() / 100.0
}

/// The least and the greatest of some numbers.
fn bounds(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), x| (low.min(x), high.max(x)))
}
