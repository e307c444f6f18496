use base64::{Engine, engine::general_purpose::STANDARD};
use rankwise_core::summary::{Component, Components, Summary};
use rankwise_report::html;
use sha2::{Digest, Sha256};

use crate::{between, sample};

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

#[test]
fn the_page_holds_every_part() {
    let page = html(&sample::saying("word"));
    // The bytes of an image depend on the compressor.
    let page = page.replace(between(&page, "base64,", "\"")[0], "…");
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
