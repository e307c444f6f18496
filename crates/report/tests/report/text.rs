use rankwise_core::summary::Value;
use rankwise_report::text;
use unicode_width::UnicodeWidthStr;

use crate::sample;

#[test]
fn without_a_width_each_row_is_one_line() {
    insta::assert_snapshot!(text(&sample::topics(), None));
}

#[test]
fn a_width_wraps_figures_and_words() {
    insta::assert_snapshot!(text(&sample::topics(), Some(60)));
}

#[test]
fn every_width_keeps_every_word_and_fits_if_it_can() {
    for width in 0..120 {
        let shown = text(&sample::topics(), Some(width));
        for whole in ["satellite", "特徴量", "-0.042", "1,834,221"] {
            assert!(shown.contains(whole), "{shown}");
        }
        // The numbers, the anchors and the narrowest column of words take 48 cells.
        assert!(shown.lines().all(|line| line.width() <= usize::from(width.max(48))), "{shown}");
    }
}

#[test]
fn numbers_are_rounded_by_their_column() {
    let rows = [
        [123_456.789, 0.5, f64::NAN],
        [999.96, 0.012_345, -0.0],
        [12.5, 0.000_000_12, f64::NEG_INFINITY],
        [-1000.0, 0.0, 6.02e23],
    ];
    let rows = rows.map(|row| row.map(Value::Number).to_vec()).to_vec();
    let mut summary = sample::of_table(&["large", "small", "odd"], rows);
    summary.tables.push(sample::table(&["empty"], Vec::new()));
    insta::assert_snapshot!(text(&summary, None));
}

#[test]
fn text_cannot_command_the_terminal() {
    let shown = text(&sample::saying("\u{1b}[2J\u{9b}\u{202e}a\r\n\u{2028}b"), None);
    assert_eq!(shown.lines().next(), Some(r"\u{1b}[2J\u{9b}\u{202e}a   b"));
    assert_eq!(shown.lines().count(), text(&sample::saying("a"), None).lines().count());
    assert!(shown.chars().all(|c| c.is_ascii_graphic() || " \n─".contains(c)), "{shown:?}");
}

#[test]
fn a_cell_wider_than_any_terminal_is_kept() {
    let rows = vec![vec![1.into(), "z".repeat(70_000).into()]];
    let summary = sample::of_table(&["n", "word"], rows);
    for width in [None, Some(80)] {
        assert_eq!(text(&summary, width).matches('z').count(), 70_000);
    }
}

#[test]
fn no_number_or_share_is_rounded_to_nothing_or_to_all() {
    let shares = [1.0 - f64::EPSILON, 0.9999, 0.0006, 2e-5, 1e-14, -1e-9];
    let numbers = [
        [1234.5, 87.0, 0.52, 3.1e-4, 1e-14, 0.0],
        [2.5e150, 1.125e150, 1e150, 9.9e149, 3e149, -1e149],
        [900.0, 512.25, 300.0, 120.0, 1.4, 0.06],
        [0.306, 0.25, 0.18, 0.0042, 0.000_03, -0.000_2],
    ];
    let row = |row: usize| {
        numbers.iter().map(|column| column[row].into()).chain([Value::Share(shares[row])]).collect()
    };
    let names = ["spread", "huge", "falling", "coherence", "share"];
    insta::assert_snapshot!(text(&sample::of_table(&names, (0..6).map(row).collect()), None));
}
