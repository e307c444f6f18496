//! The way from a matrix back to its file, and on to a model's columns.

use rankwise_io::{Format, MatrixOptions};

use crate::support::{Scratch, auto, market, npy, shown, strings, xlsx};

#[test]
fn entries_are_placed_in_the_terms_of_their_file() {
    let scratch = Scratch::new();
    let words = MatrixOptions { vocabulary: Some(scratch.file("v", "ant\nbee\n")), ..auto() };
    let triplets = MatrixOptions { format: Some(Format::Triplets), ..auto() };
    let cases = [
        ("a.csv", "Title\n\nname,x,,y\u{1b}\nann,1,,2\n\nbo,3,,4\ncy,5,,6\n".into(), auto()),
        ("a.txt", "1 2\n3 4\n5 6\n".into(), auto()),
        ("a.xlsx", xlsx(&[("B2", "1"), ("C2", "2"), ("B3", "3"), ("B5", "5")]), auto()),
        ("a.npy", npy("|u1", "(3, 2)", 1..=6), auto()),
        ("a.mtx", market("coordinate real general", "3 2 0\n"), auto()),
        ("a.ldac", "0\n0\n1 1:2\n".into(), words),
        ("ratings", "user,film,stars\n1,up,1\n2,up,1\n3,jaws,1\n".into(), triplets),
    ];
    let places = cases.map(|(name, content, options): (_, Vec<u8>, _)| {
        let place = scratch.matrix(name, &content, &options).unwrap().place(2, 1);
        let turned = scratch.matrix(name, &content, &MatrixOptions { transpose: true, ..options });
        assert_eq!(turned.unwrap().place(1, 2), place);
        format!("{name}: {place}\n")
    });
    insta::assert_snapshot!(places.concat());
}

#[test]
fn columns_are_put_in_the_order_of_a_model() {
    let scratch = Scratch::new();
    let triplets = || MatrixOptions { format: Some(Format::Triplets), ..auto() };
    let turned = MatrixOptions { transpose: true, ..auto() };
    let cases: [(_, _, _, &[&str]); _] = [
        ("shuffled.csv", "C , extra,a,B\n3,0,1,2\n6,0,4,5\n", auto(), &["a", "b", "c"]),
        ("turned.csv", "c,3,6\na,1,4\nb,2,5\n", turned, &["a", "b", "c"]),
        ("cases.csv", "X,x,x\n3,1,2\n", auto(), &["x", "x", "X"]),
        ("unheaded.csv", "1,2,3\n", auto(), &["a", "b", "c"]),
        ("unnamed_model.csv", "c,b,a\n1,2,3\n", auto(), &[]),
        ("ratings", "u,c,3\nu,z,9\nv,a,4\n", triplets(), &["a", "b", "c"]),
        ("narrow.ldac", "1 1:2\n", auto(), &[]),
        ("wide.ldac", "1 3:2\n", auto(), &[]),
        ("missing.csv", "a,d,c\n1,2,3\n", auto(), &["a", "b", "c"]),
        ("narrow.csv", "1,2\n3,4\n5,6\n", auto(), &[]),
        ("strangers", "u,z,9\n", triplets(), &["a", "b", "c"]),
    ];
    let outcomes = cases.map(|(name, text, options, names)| {
        let mut file = scratch.matrix(name, text, &options).unwrap();
        scratch.line(&match file.align_columns(&strings(names), 3) {
            Ok(()) => format!(
                "{name}: [{}], first at {}, {:?}",
                shown(&file),
                file.place(0, 0),
                file.notes
            ),
            Err(error) => format!("error: {error}"),
        })
    });
    insta::assert_snapshot!(outcomes.concat());
}
