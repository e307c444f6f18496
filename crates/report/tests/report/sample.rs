//! Summaries to render.

use rankwise_core::summary::{
    Axis, Chart, Column, Component, Components, Example, Gallery, Image, Mark, Plot, Scale,
    Summary, Table, Term, Trace, Value,
};

/// A table whose columns are keyed and labelled by `names`.
pub fn table(names: &[&str], rows: Vec<Vec<Value>>) -> Table {
    let columns = names.iter().map(|name| Column::new(name, name, "")).collect();
    Table { key: "rows".into(), title: "Rows".into(), columns, rows }
}

/// A summary of one table and nothing else.
pub fn of_table(names: &[&str], rows: Vec<Vec<Value>>) -> Summary {
    Summary { title: "Title".into(), tables: vec![table(names, rows)], ..Summary::default() }
}

/// Three topics, as a topic model describes them.
pub fn topics() -> Summary {
    let row = |number: usize, size, coherence: f64, anchor: Option<&str>, words: &str| {
        let words = words.split('|').collect();
        vec![number.into(), Value::Share(size), coherence.into(), anchor.into(), words]
    };
    let rows = vec![
        row(1, 0.7, 0.30612, Some("orbit"), "orbit|launch|moon|rocket|shuttle|satellite|probe"),
        row(2, 0.2999, -0.0421, Some("機械学習"), "機械学習|データ|予測|分類|回帰|特徴量"),
        row(3, 0.0001, 0.25, None, "new york|city|mayor"),
    ];
    let mut summary = of_table(&["Topic", "Size", "Coherence", "Anchor", "Words"], rows);
    summary.title = "3 topics".into();
    summary.figure("tokens", "Tokens", 1_834_221);
    summary.figure("perplexity", "Perplexity", 2288.4321);
    summary.figure("diversity", "Diversity", Value::Share(0.82));
    summary.figure("status", "Status", "converged");
    summary.detail("seconds", Value::Record(vec![("fit".into(), 0.5.into())]));
    summary.warnings.push("two documents are empty".into());
    summary
}

/// A summary with `text` in every place where a user's text can stand.
pub fn saying(text: &str) -> Summary {
    let rows = vec![vec![text.into(), [text].into_iter().collect()]];
    let mut summary = of_table(&[text, "list"], rows);
    summary.title = text.into();
    summary.tables[0].title = text.into();
    summary.tables[0].columns[0].meaning = text.into();
    summary.figure("figure", text, text);
    summary.warnings.push(text.into());
    let trace =
        |mark| Trace { labels: vec![text.into()], ..Trace::numbered(text, mark, [2.0, 3.0]) };
    summary.plots.push(Plot::Chart(Chart {
        title: text.into(),
        caption: text.into(),
        x: Axis { label: text.into(), scale: Scale::Categories(vec![text.into(); 2]) },
        y: Axis::linear(text),
        traces: [Mark::Bars, Mark::Line, Mark::Dots].map(trace).into(),
    }));
    summary.plots.push(Plot::Gallery(Gallery {
        title: text.into(),
        caption: text.into(),
        shared_range: false,
        images: vec![Image { name: text.into(), width: 1, values: vec![1.0] }],
    }));
    summary.components = Some(Components {
        noun: text.into(),
        term_noun: text.into(),
        example_noun: text.into(),
        table: "rows".into(),
        items: vec![Component {
            label: text.into(),
            size: 1.0,
            rankings: vec![vec![(0, 2.0)]],
            examples: vec![Example { name: text.into(), share: 1.0, text: text.into() }],
            ..Component::default()
        }],
        terms: vec![Term { name: text.into(), total: 2.0, spread: vec![(0, 1.0)] }],
        relevance_steps: vec![1.0],
        initial_step: 0,
    });
    summary
}

/// The main part of the page that shows this plot alone.
pub fn drawn(plot: Plot) -> String {
    let page = rankwise_report::html(&Summary { plots: vec![plot], ..Summary::default() });
    crate::between(&page, "<main>", "</main>")[0].to_owned()
}
