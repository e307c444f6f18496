use rankwise_core::summary::{Axis, Chart, Mark, Plot, Scale, Trace};

use crate::{between, sample};

fn chart([x, y]: [Scale; 2], traces: Vec<Trace>) -> String {
    let [x, y] = [x, y].map(|scale| Axis { scale, ..Axis::default() });
    sample::drawn(Plot::Chart(Chart { x, y, traces, ..Chart::default() }))
}

fn line(y: Scale, values: impl IntoIterator<Item = f64>) -> String {
    chart([Scale::Linear, y], vec![Trace::numbered("", Mark::Line, values)])
}

/// The vertices of each unbroken run of the first line.
fn runs(chart: &str) -> Vec<Vec<[u32; 2]>> {
    let vertex = |text: &str| {
        let (x, y) = text.split_once(',').unwrap();
        [x, y].map(|number| number.parse().unwrap())
    };
    let path = between(chart, " d=\"M", "\"")[0];
    path.split('M').map(|run| run.split(' ').map(vertex).collect()).collect()
}

/// The left, top, width and height of each bar.
fn bars(chart: &str) -> Vec<[f64; 4]> {
    let sides = |bar: &str| {
        let numbers: Vec<f64> = between(bar, "=\"", "%").iter().flat_map(|n| n.parse()).collect();
        numbers.try_into().ok()
    };
    between(chart, "<rect", ">")
        .into_iter()
        .filter(|r| r.starts_with(" x"))
        .flat_map(sides)
        .collect()
}

#[test]
fn a_line_breaks_where_a_point_has_no_place_and_the_chart_says_so() {
    let chart = line(Scale::Logarithmic, [1.0, 10.0, 0.0, 100.0, f64::NAN, 1e3, 1e4]);
    // The data take the middle 1 / 1.08 of each axis, and each decade a quarter of that.
    assert_eq!(runs(&chart), [[[37, 963], [191, 732]], [[809, 269], [963, 37]]]);
    assert_eq!(chart.matches("<circle").count(), 5);
    assert!(chart.contains("not finite: 1.") && chart.contains("logarithmic axis: 1."));
}

#[test]
fn ticks_are_round_and_distinct_at_any_scale() {
    let ranges = [
        [2288.0, 2510.0],
        [-9.35, -8.33],
        [1.0, 3.0],
        [7.0, 7.0],
        [0.0, 0.0],
        [0.3, 0.1 + 0.2],
        [1.000_001, 1.000_003],
        [0.02, 3.0],
        [1e-9, 1.2e-8],
        [1e-14, 1e3],
        [1e-150, 4e-150],
        [1e-150, 1e150],
        [5e-324, f64::MAX],
        [f64::MIN, f64::MAX],
    ];
    let ticks = ranges.map(|range @ [low, high]| {
        let [linear, logarithmic] = [Scale::Linear, Scale::Logarithmic]
            .map(|scale| between(&line(scale, range), "\"end\">", "<").join("  "));
        format!("{low:?} to {high:?}\n  linear [{linear}]\n  log    [{logarithmic}]")
    });
    insta::assert_snapshot!(ticks.join("\n"));
}

#[test]
fn a_long_line_keeps_its_peaks() {
    let value = |i| match i {
        25_001 => 1.0,
        75_003 => -1.0,
        _ => f64::from(i % 7) / 100.0,
    };
    let chart = line(Scale::Linear, (0..=100_000).map(value));
    let line = &runs(&chart)[0];
    assert!(line.len() <= 1002 && line.is_sorted_by_key(|vertex| vertex[0]));
    assert!(line.contains(&[269, 37]) && line.contains(&[732, 963]), "{line:?}");
    assert!(!chart.contains("<circle"));
}

#[test]
fn a_crowd_of_dots_keeps_its_proportions_and_its_outliers() {
    let group = |i: u32| if i.is_multiple_of(4) { ("left", 0.0) } else { ("right", 10.0) };
    let point = |i| (group(i).0.to_owned(), [group(i).1 + f64::from(i).sin(), f64::from(i).cos()]);
    let (mut labels, mut points): (Vec<_>, Vec<_>) = (0..100_000).map(point).unzip();
    for (index, place) in [(17, [5.0, 0.0]), (50_001, [40.0, 9.0]), (50_002, [40.0, 9.01])] {
        (labels[index], points[index]) = ("stray".into(), place);
    }
    let dots = Trace { mark: Mark::Dots, points, labels, ..Trace::default() };
    let chart = chart(Default::default(), vec![dots]);
    let [left, right, strays] = [">left", ">right", ">stray"].map(|n| chart.matches(n).count());
    assert!(left.abs_diff(500) < 25 && right.abs_diff(1500) < 25, "{left} and {right}");
    assert_eq!(strays, 3);
    assert!(chart.contains("of 100,000 points, with outlying ones as rings"));
}

#[test]
fn named_bars_lie_side_by_side_and_start_at_zero() {
    let names = Scale::Categories(vec!["first".into(), "second".into()]);
    let traces = [[4.0, -2.0], [1.0, 2.0]].map(|values| Trace::numbered("a", Mark::Bars, values));
    let chart = chart([names, Scale::Linear], traces.into());
    let [a, b, c, d] = bars(&chart)[..] else { panic!("{chart}") };
    assert_eq!(
        [a, c, b, d].map(|bar| [bar[1], bar[3]]),
        [5.0, 25.0, 55.0, 75.0].map(|y| [y, 20.0])
    );
    let errors = [a[0] - c[0], b[0] + b[2] - a[0], a[2] - 4.0 * c[2], b[2] - d[2]];
    assert!(errors.iter().all(|error| error.abs() < 0.05), "{errors:?}");
    assert!(chart.contains("a (second; -2)"));
}

#[test]
fn odd_traces_stay_inside_the_plot() {
    let names = |count| Scale::Categories(vec!["name".into(); count]);
    let scales = [Scale::Linear, Scale::Logarithmic, names(0), names(2), names(100)];
    let traces: [&[f64]; 6] =
        [&[], &[f64::NAN], &[0.0], &[1e150], &[1.0, 2.0, 3.0], &[f64::MIN, 5e-324, f64::MAX]];
    for axes in scales.iter().flat_map(|x| scales.iter().map(move |y| [x.clone(), y.clone()])) {
        for values in traces {
            let trace = |mark| Trace::numbered("", mark, values.iter().copied());
            let chart = chart(axes.clone(), [Mark::Line, Mark::Dots, Mark::Bars].map(trace).into());
            assert!(!chart.contains("NaN") && !chart.contains("inf"), "{chart}");
            assert_ne!(chart.contains("<circle"), chart.contains("nothing to draw"));
            let fits = |&[x, y, w, h]: &[f64; 4]| x.min(y) >= 0.0 && (x + w).max(y + h) < 100.02;
            assert!(bars(&chart).iter().all(fits), "{chart}");
        }
    }
}

#[test]
fn a_labelled_line_over_categories_is_a_dendrogram() {
    use rankwise_core::summary::{Axis, Chart, Plot, Scale, Summary, Trace};
    let names = Vec::from_iter((1..=100).map(|row| format!("<leaf {row}>")));
    let branch = |row: u32| [[0.0, 50.0], [1.0, row.into()], [f64::NAN; 2]];
    let labels = names.iter().flat_map(|name| ["", name, ""].map(String::from)).collect();
    let trace = Trace { points: (1..=100).flat_map(branch).collect(), labels, ..Trace::default() };
    let y = Axis { label: String::new(), scale: Scale::Categories(names) };
    let plots = vec![Plot::Chart(Chart { y, traces: vec![trace], ..Chart::default() })];
    let page = rankwise_report::html(&Summary { plots, ..Summary::default() });
    assert_eq!(page.matches("&lt;leaf").count(), 100);
    assert!(page.contains(r#"y="1990.0""#) && !page.contains("not finite"));
}
