use rankwise_io::{Format, MatrixOptions, Values};

use crate::support::{Scratch, auto, fortran, gzip, market, npy, scipy, shown, zip};

#[test]
fn every_real_type_is_read() {
    let cases: [(&str, Vec<u8>, &str); _] = [
        ("<f8", [1.5, f64::NAN].map(f64::to_le_bytes).concat(), "1.5 NaN"),
        (">f8", [1.5, f64::INFINITY].map(f64::to_be_bytes).concat(), "1.5 inf"),
        ("<f4", [1.5, -2.0].map(f32::to_le_bytes).concat(), "1.5 -2"),
        ("<f2", vec![0, 0x3e, 0, 0xc0], "1.5 -2"),
        (">f2", vec![0x3e, 0, 0x7e, 0], "1.5 NaN"),
        ("<i8", [-1, 1 << 40].map(i64::to_le_bytes).concat(), "-1 1099511627776"),
        (">i4", [-1, 2].map(i32::to_be_bytes).concat(), "-1 2"),
        ("<i2", vec![0xff, 0xff, 0, 1], "-1 256"),
        ("|i1", vec![0xff, 2], "-1 2"),
        ("<u8", [1 << 63, 2].map(u64::to_le_bytes).concat(), "9223372036854776000 2"),
        ("<u4", [u32::MAX, 2].map(u32::to_le_bytes).concat(), "4294967295 2"),
        (">u2", vec![0xff, 0xff, 0, 1], "65535 1"),
        ("|u1", vec![0xff, 2], "255 2"),
        ("|b1", vec![1, 0], "1 0"),
    ];
    for (element, data, expected) in cases {
        let file = Scratch::new().matrix("piped", npy(element, "(1, 2)", data), &auto()).unwrap();
        assert_eq!((shown(&file).as_str(), file.format), (expected, Format::Npy), "{element}");
    }
}

#[test]
fn orders_and_containers_give_the_same_matrix() {
    let by_rows = npy("|u1", "(2, 3)", 1..=6);
    let files = [
        gzip(&by_rows),
        zip(&[("arr_0.npy", by_rows)]),
        fortran(npy("|u1", "(2, 3)", [1, 4, 2, 5, 3, 6])),
        market("array real general", "2 3\n1\n4\n2\n0.5D+01\n3\n6\n"),
        market("coordinate integer general", "2 3 6\n2 1 4\n1 1 1\n1 2 2\n1 3 3\n2 2 5\n2 3 6\n"),
        "2\n3\n6\n1 1 1\n1 2 2\n1 3 3\n2 1 4\n2 2 5\n2 3 6\n".into(),
        "3 0:1 1:2 2:3\n3 0:4 1:5 2:6\n".into(),
    ];
    for content in files {
        for (transpose, expected) in [(false, "1 2 3; 4 5 6"), (true, "1 4; 2 5; 3 6")] {
            let file =
                Scratch::new().matrix("piped", &content, &MatrixOptions { transpose, ..auto() });
            assert_eq!(shown(&file.unwrap()), expected);
        }
    }
}

#[test]
fn an_array_of_many_chunks_is_read_whole() {
    let content = npy("<i4", "(300000,)", (0..300_000).flat_map(i32::to_le_bytes));
    let file = Scratch::new().matrix("a.npy", content, &auto()).unwrap();
    let Values::Dense { rows: 300_000, columns: 1, values, .. } = file.values else {
        panic!("not a column")
    };
    assert!(values.into_iter().eq((0..300_000).map(f64::from)));
}

#[test]
fn signs_zeros_and_symmetries_are_kept() {
    let places = [("row.npy", &[0, 0, 2][..]), ("col.npy", &[0, 3, 1])];
    for (content, expected) in [
        (market("coordinate real symmetric", "2 2 2\n1 1 0\n2 1 -3\n"), "0 -3; -3 ."),
        (market("coordinate real skew-symmetric", "2 2 1\n2 1 3\n"), ". -3; 3 ."),
        (market("coordinate pattern general", "2 2 1\n1 2\n"), ". 1; . ."),
        (market("array real symmetric", "2 2\n1\n-2\n0\n"), "1 -2; -2 0"),
        (market("array real skew-symmetric", "3 3\n1\n2\n3\n"), "0 -1 -2; 1 0 -3; 2 3 0"),
        (scipy("coo", &places, &[0.0, -1.5, f32::NAN]), "0 . . -1.5; . . . .; . NaN . ."),
    ] {
        assert_eq!(shown(&Scratch::new().matrix("piped", content, &auto()).unwrap()), expected);
    }
}

#[test]
fn doubtful_and_bad_arrays_are_explained() {
    let scratch = Scratch::new();
    let words = || MatrixOptions { vocabulary: Some(scratch.file("v", "ant\nbee\n")), ..auto() };
    let repeated = || market("coordinate real general", "1 2 2\n1 2 1\n1 2 -3\n");
    let cases = [
        ("repeat.mtx", repeated(), words()),
        ("refused.mtx", repeated(), MatrixOptions { refuse_repeats: true, ..auto() }),
        ("turned.ldac", "1 0:3\n".into(), MatrixOptions { transpose: true, ..words() }),
        ("words.npy", npy("|u1", "(2, 1)", [1, 2]), words()),
        ("cube.npy", npy("|u1", "(1, 1, 1)", [1]), auto()),
        ("none.npy", npy("<f8", "(0, 3)", []), auto()),
        ("cut.npy", npy("<f8", "(2, 2)", [0; 20]), auto()),
        ("long.npy", npy("|u1", "(1, 1)", [0; 2]), auto()),
        ("huge.npy", npy("<f8", "(1000000000, 1000000000)", []), auto()),
        ("complex.npy", npy("<c16", "(1, 1)", [0; 16]), auto()),
        ("text.npy", "1,2\n".into(), auto()),
        ("two.npz", zip(&[("x.npy", vec![]), ("y.npy", vec![])]), auto()),
        ("huge.mtx", market("array real general", "1000000000 1000000000\n1\n"), auto()),
        ("tall.mtx", market("coordinate real general", "1000000000 1 1\n1 1 1\n"), auto()),
        ("outside.mtx", market("coordinate real general", "2 2 1\n1 3 1\n"), auto()),
    ];
    let outcomes = cases.map(|(name, content, options)| scratch.outcome(name, content, &options));
    insta::assert_snapshot!(outcomes.concat());
}

#[test]
fn a_long_array_of_doubles_is_read_whole_or_refused() {
    let (scratch, count) = (Scratch::new(), 900_001);
    let numbers = || (0..count).map(f64::from);
    let content = npy("<f8", &format!("({count},)"), numbers().flat_map(f64::to_le_bytes));
    let file = scratch.matrix("a.npy", &content, &auto()).unwrap();
    assert!(
        matches!(file.values, Values::Dense { values, .. } if values.iter().copied().eq(numbers()))
    );
    for (content, held) in [
        (content[..content.len() - 3].to_vec(), 7_200_005),
        ([content, vec![0; 8]].concat(), 7_200_016),
    ] {
        let error = scratch.error(scratch.matrix("a.npy", content, &auto()));
        assert!(error.contains(&format!("but {held} bytes follow")), "{error}");
    }
}
