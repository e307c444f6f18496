use std::collections::BTreeMap;

use proptest::prelude::*;
use rankwise_io::{Format, Order, Result, TensorFile, TensorOptions, TensorValues, read_tensor};

use crate::support::{Scratch, fortran, gzip, npy, seeded, utf16, zip};

fn read(name: &str, content: impl AsRef<[u8]>, transpose: bool) -> Result<TensorFile> {
    read_tensor(&Scratch::new().file(name, content), &TensorOptions { format: None, transpose })
}

fn sparse(indices: &[&[u32]], values: &[f64]) -> TensorValues {
    let indices = indices.iter().map(|list| list.to_vec()).collect();
    TensorValues::Sparse { indices, values: values.into() }
}

#[test]
fn arrays_keep_their_shape_and_order() {
    let array = npy("|u1", "(2, 1, 3, 2)", 1..=12);
    let values = Vec::from_iter((1..=12).map(f64::from));
    for (content, transpose, shape, order) in [
        (gzip(&array), false, [2, 1, 3, 2], Order::RowMajor),
        (zip(&[("arr_0.npy", array.clone())]), true, [2, 3, 1, 2], Order::ColumnMajor),
        (fortran(array.clone()), false, [2, 1, 3, 2], Order::ColumnMajor),
        (fortran(array), true, [2, 3, 1, 2], Order::RowMajor),
    ] {
        let file = read("piped", content, transpose).unwrap();
        assert_eq!(file.shape, shape);
        assert_eq!(file.values, TensorValues::Dense { order, values: values.clone() });
    }
}

#[test]
fn every_way_of_saving_entries_gives_the_same_tensor() {
    let clean = "1 2 3 1.5\n2 1 4 -2\n";
    let files: [Vec<u8>; _] = [
        clean.into(),
        gzip(clean),
        utf16(clean),
        "\u{feff}# a comment\r\n\r\n 1\t2\t3\t1.5 \r\n% another\r\n2  1  4  -2".into(),
        "1,2,3,1.5\r,,,\r2, 1 ,4,-2,\r".into(),
        "user;item;day;count\n1;2;3;1.5\n2;1;4;-2\n".into(),
        "1.0e+00 2.0e+00 3.0e+00 1.5e+00 # first\n2 1 4 -2 # second\n".into(),
    ];
    for content in files {
        let file = read("a.tns", content, false).unwrap();
        assert_eq!(file.shape, [2, 2, 4]);
        assert_eq!(file.values, sparse(&[&[0, 1], &[1, 0], &[2, 3]], &[1.5, -2.0]));
    }
    let turned = read("piped", clean, true).unwrap();
    assert_eq!(turned.shape, [4, 2, 2]);
    assert_eq!(turned.values, sparse(&[&[2, 3], &[1, 0], &[0, 1]], &[1.5, -2.0]));
}

#[test]
fn entries_whose_places_differ_by_two_to_the_64_are_not_repeats() {
    let last = "65536 65536 65536 65536";
    let file = read("a.tns", format!("1 {last} 1\n2 {last} 2\n1 {last} 4\n"), false).unwrap();
    let ends: &[u32] = &[65535; 2];
    assert_eq!(file.values, sparse(&[&[0, 1], ends, ends, ends, ends], &[5.0, 2.0]));
}

#[test]
fn doubtful_and_bad_tensors_are_explained() {
    let scratch = Scratch::new();
    let long = "1 2 3 4\n".repeat(200_000) + "1 2 0 4\n";
    let files: [(&str, Vec<u8>); _] = [
        ("repeats.tns", "i j value\n1 1 1\n2 1 1\n1 1 2\n".into()),
        ("zero.tns", "# from NumPy\n0 1 1 2.5\n".into()),
        ("late.tns", long.into()),
        ("fraction.tns", "1 1 1 2\n1 1.5 1 2\n".into()),
        ("negative.tns", "1 1 -1 2\n".into()),
        ("short.tns", "1 1 1 2\n\n1 1 2.5\n".into()),
        ("long.tns", "1 1 1 2\n1 1 1 1 2\n".into()),
        ("comma.tns", "1 1 1 2,5\n".into()),
        ("gap.tns", "1,1,1,2\n1,,1,2\n".into()),
        ("valueless.tns", "1,1,1,\n1,2,1,\n".into()),
        ("sizes.tns", "3 1\n2 2 2\n1 1 1 2\n".into()),
        ("huge.tns", "1 4000000000 1 2\n".into()),
        ("vast.tns", "1 5000000000 1 2\n".into()),
        ("empty.tns", "# nothing\n".into()),
        ("table.csv", "1,2,3\n".into()),
        ("scalar.npy", npy("|u1", "()", [1])),
        ("hollow.npy", npy("|u1", "(2, 0, 2)", [])),
        ("truncated.npy", npy("|u1", "(2, 2, 2)", [1])),
        ("two.npz", zip(&[("a.npy", vec![]), ("b.npy", vec![])])),
    ];
    let outcomes = files.map(|(name, content)| {
        match read_tensor(&scratch.file(name, content), &TensorOptions::default()) {
            Ok(file) => file.notes.iter().map(|note| scratch.line(note)).collect(),
            Err(error) => scratch.line(&format!("error: {error}")),
        }
    });
    insta::assert_snapshot!(outcomes.concat());
    let named = TensorOptions { format: Some(Format::Tns), transpose: false };
    assert_eq!(read_tensor(&scratch.path("table.csv"), &named).unwrap().shape, [1, 2]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn repeats_are_added_up(entries in prop::collection::vec(([0..3u32, 0..4, 0..2], -9..9), 1..40)) {
        let (mut text, mut sums) = (String::new(), BTreeMap::new());
        for &([i, j, k], value) in &entries {
            text += &format!("{} {} {} {value}\n", i + 1, j + 1, k + 1);
            *sums.entry([i, j, k]).or_default() += f64::from(value);
        }
        let file = read("a.tns", text, false).unwrap();
        let TensorValues::Sparse { indices, values } = file.values else { panic!("not sparse") };
        let entry = |at: usize| ([0, 1, 2].map(|mode| indices[mode][at]), values[at]);
        prop_assert_eq!(values.len(), sums.len());
        prop_assert_eq!(file.notes.is_empty(), sums.len() == entries.len());
        prop_assert_eq!(BTreeMap::from_iter((0..values.len()).map(entry)), sums);
    }
}
