use base64::{Engine, engine::general_purpose::STANDARD};
use rankwise_core::summary::{Component, Components, Series, Summary};
use rankwise_report::html;
use sha2::{Digest, Sha256};

use crate::sample;

/// Every stretch of `page` between `start` and the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

/// The centre and radius of each circle on the map of components with these sizes and positions.
fn circles(items: impl IntoIterator<Item = (f64, [f64; 2])>) -> Vec<[f64; 3]> {
    let item = |(size, position)| Component { size, position, ..Component::default() };
    let items = items.into_iter().map(item).collect();
    let components = Some(Components { items, ..Components::default() });
    let page = html(&Summary { components, ..Summary::default() });
    let centres = between(&page, "<g transform=\"translate(", ")");
    let radii = between(&page, "class=\"disc\" r=\"", "\"");
    let circle = |(centre, radius): (&str, &str)| {
        let (x, y) = centre.split_once(' ').unwrap();
        [x, y, radius].map(|number| number.parse().unwrap())
    };
    centres.into_iter().zip(radii).map(circle).collect()
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

fn chart(points: &[[f64; 2]]) -> String {
    let series = vec![Series { points: points.to_vec(), ..Series::default() }];
    between(&html(&Summary { series, ..Summary::default() }), "<main>", "</main>")[0].to_owned()
}

#[test]
fn the_page_holds_every_part() {
    let page = html(&sample::saying("word"));
    insta::assert_snapshot!(between(&page, "<body>", "</main>")[0]);
}

#[test]
fn text_adds_no_markup() {
    let text = "</script></title></noscript><!-- <img src=x> \"' onload='x' &amp; {{ 1 }} \u{2028}";
    let [page, harmless] = [text, "word"].map(|text| html(&sample::saying(text)));
    let data = between(&page, "type=\"application/json\">", "</script>")[0];
    let parsed: serde_json::Value = serde_json::from_str(data).unwrap();
    assert_eq!(parsed["items"][0]["examples"][0]["text"], text);
    assert_eq!(page.matches('<').count(), harmless.matches('<').count());

    let quotes = |page: &str| between(page, "<head>", "<script id")[0].matches(['"', '\'']).count();
    assert_eq!(quotes(&page), quotes(&harmless));
}

#[test]
fn the_policy_admits_only_the_pages_own_script_and_style() {
    for summary in [Summary::default(), sample::saying("word")] {
        let page = html(&summary);
        let hash = |start, end| STANDARD.encode(Sha256::digest(between(&page, start, end)[0]));
        let (script, style) = (hash("type=\"module\">", "</script>"), hash("<style>", "</style>"));
        let policy = format!(
            "default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}';"
        );
        assert!(page.contains(&policy));
        assert!(!page.contains("://") && !page.contains(" style="));
        assert_eq!(page, html(&summary));
    }
}

#[test]
fn the_map_keeps_areas_and_distances_where_there_is_room() {
    let found = circles([(0.1, [0.0, 0.0]), (0.4, [4.0, 0.0]), (0.5, [0.0, 3.0])]);
    let [a, b, c] = found[..] else { panic!("{found:?}") };
    assert!((b[2] / a[2] - 2.0).abs() < 1e-3);
    assert!((distance(a, b) / distance(a, c) - 4.0 / 3.0).abs() < 1e-3);
    assert!((distance(b, c) / distance(a, c) - 5.0 / 3.0).abs() < 1e-3);
}

#[test]
fn no_circle_hides_another() {
    type SizeAndPosition = (f64, [f64; 2]);
    let layouts: [fn(f64) -> SizeAndPosition; 4] = [
        |_| (1.0, [0.0, 0.0]),
        |i| (1.0 / i, [i, 0.0]),
        |i| (0.5f64.powf(i), [i.sin() / i, i.cos() / i]),
        |i| (0.0, [f64::NAN, 1.0 / (i - 1.0)]),
    ];
    for layout in layouts {
        for k in [1, 2, 20, 300] {
            let found = circles((1..=k).map(|i| layout(i as f64)));
            assert_eq!(found.len(), k);
            for (index, &a) in found.iter().enumerate() {
                assert!(a.iter().all(|x| x.is_finite()));
                // Even the smallest circles leave room for their numbers.
                let is_clear = |&b: &[f64; 3]| distance(a, b) >= a[2].max(11.0) + b[2].max(11.0);
                assert!(found[..index].iter().all(is_clear), "circle {index} of {k}");
            }
        }
    }
}

#[test]
fn a_line_breaks_where_a_point_is_not_finite() {
    let chart = chart(&[[0.0, 0.0], [1.0, 5.0], [2.0, f64::NAN], [3.0, 2.0], [4.0, 1.0]]);
    let lines = between(&chart, "points=\"", " \"");
    assert_eq!(lines, ["0.0,100.0 25.0,0.0", "75.0,60.0 100.0,80.0"]);
    assert!(chart.contains("not finite: 1"));
}

#[test]
fn ticks_are_round_and_distinct_at_any_scale() {
    let ranges = [
        [2288.0, 2510.0],
        [-9.35, -8.33],
        [7.0, 7.0],
        [0.0, 0.0],
        [0.3, 0.1 + 0.2],
        [1.000_001, 1.000_003],
        [1e-9, 1.2e-8],
        [f64::MIN, f64::MAX],
        [f64::NAN, f64::NAN],
    ];
    let ticks = ranges.map(|[low, high]| {
        let chart = chart(&[[1.0, low], [2.0, high]]);
        format!("{low:?} to {high:?}: {}", between(&chart, "\"end\">", "<").join("  "))
    });
    insta::assert_snapshot!(ticks.join("\n"));
}
