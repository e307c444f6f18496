//! The commands that factorise a matrix.

use serde_json::json;

use crate::{Folder, assert_close, list, numbers};

const KINDS: [(&str, &str); 6] = [
    ("svd", "svd spectra.csv -k 3"),
    ("pca", "pca spectra.csv -k 2 --scale --whiten"),
    ("nmf", "nmf spectra.csv -k 3"),
    ("unmix", "unmix spectra.csv -k 3"),
    ("completion", "complete spectra.csv"),
    ("robust-pca", "robust-pca spectra.csv"),
];

/// A multiplication table, as CSV with names, whose cells pass through `cell`.
fn products(cell: impl Fn(usize, usize, usize) -> String) -> String {
    let header: String = (1..=9).map(|j| format!(",c{j}")).collect();
    let row = |i| {
        format!("r{i}{}\n", String::from_iter((1..=9).map(|j| format!(",{}", cell(i, j, i * j)))))
    };
    format!("name{header}\n{}", String::from_iter((1..=12).map(row)))
}

#[test]
fn a_matrix_has_the_same_singular_values_in_every_format() {
    let folder = Folder::new();
    let files = [
        ("a.csv", "3,0\n4,5\n0,0\n"),
        ("b.csv", "x;y\r\n3,0;0\r\n4,0;5\r\n0;0\r\n"),
        ("c.txt --transpose", "3 4 0\n0 5 0\n"),
        ("d.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 3\n1 1 3\n2 1 4\n2 2 5\n"),
        ("e.csv --format triplets", "b,y,5\na,x,3\nb,x,4\n"),
    ];
    for (arguments, content) in files {
        folder.write(arguments.split(' ').next().unwrap(), content);
        let result = folder.json(&format!("svd {arguments} -k 1"));
        assert_close(&list(&result["singular_values"]), &[45f64.sqrt()], 1e-14);
        let errors = json!([result["frobenius_error"], result["operator_error"]]);
        assert_close(&list(&errors), &[5f64.sqrt(); 2], 1e-13);
    }
}

#[test]
fn a_saved_model_shows_and_applies_as_it_was_fitted() {
    let folder = Folder::new();
    for (kind, command) in KINDS {
        let fitted =
            folder.json(&format!("{command} --save model.npz --out fit.csv --report fit.html"));
        assert!(["read", "fit", "write"].iter().all(|stage| fitted["seconds"][stage].is_f64()));
        let shown = folder.json("show model.npz --report shown.html");
        assert_eq!(shown["kind"], kind);
        for (key, value) in shown.as_object().unwrap() {
            let of_the_run = ["kind", "seconds", "status", "iterations", "warnings"];
            assert!(of_the_run.contains(&key.as_str()) || fitted[key] == *value, "{kind}: {key}");
        }
        folder.ok("apply model.npz spectra.csv --out applied.csv --report applied.html");
        let [fit, applied] = ["fit.csv", "applied.csv"].map(|name| folder.text(name));
        assert!(
            fit.starts_with("sample,") && fit.lines().next() == applied.lines().next(),
            "{kind}"
        );
        assert_close(&numbers(&applied).concat(), &numbers(&fit).concat(), 1e-12);
        for page in ["fit.html", "shown.html", "applied.html"] {
            assert!(folder.text(page).contains("<svg"), "{kind}: {page}");
        }
        folder.ok(&format!("{command} --threads 1 --save again.npz"));
        assert!(folder.read("again.npz") == folder.read("model.npz"), "{kind}");
    }
}

#[test]
fn models_of_the_first_format_still_open() {
    let folder = Folder::new();
    let stored = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models");
    let others = ["ratings", "lsi", "least-squares", "balanced"];
    let shown = KINDS.map(|(kind, _)| kind).into_iter().chain(others).map(|kind| {
        folder.write(
            "model.npz",
            std::fs::read(stored.join(format!("{kind}-format-1.npz"))).unwrap(),
        );
        let input = match kind {
            "ratings" | "least-squares" => "ratings.csv",
            "lsi" => "themes.jsonl",
            _ => "spectra.csv",
        };
        folder.ok(&format!("apply model.npz {input} --out rows.csv"));
        let first = numbers(&folder.text("rows.csv")).swap_remove(0);
        format!("{}{:.3?}\n", folder.ok("show model.npz"), &first[..first.len().min(3)])
    });
    insta::assert_snapshot!(Vec::from_iter(shown).join("\n"));
}

#[test]
fn new_columns_are_matched_by_name_and_labels_are_left_out() {
    let folder = Folder::new();
    folder.write("fit.csv", "x,y,kind\n1,2,a\n3,4,b\n5,6,a\n");
    folder.write("new.csv", "Y,note,X\n6,far,5\n");
    let fitted = folder.json("pca fit.csv --skip kind -k 1 --save model.npz");
    assert_close(&list(&fitted["explained_variance"]), &[8.0], 1e-13);
    let applied = folder.json("apply model.npz new.csv --out scores.csv");
    assert_close(&numbers(&folder.text("scores.csv")).concat(), &[8f64.sqrt()], 1e-13);
    assert!(applied["warnings"][0].as_str().unwrap().contains("\"note\""));
}

#[test]
fn the_pure_samples_of_the_fixture_are_its_endmembers() {
    let folder = Folder::new();
    let result = folder.json("unmix spectra.csv -k 3 --out abundances.csv");
    assert_eq!(
        (&result["rows"], &result["endmembers"][1]["name"]),
        (&json!([1, 2, 3]), &json!("s02"))
    );
    let totals =
        Vec::from_iter(numbers(&folder.text("abundances.csv")).iter().map(|row| row.iter().sum()));
    assert_close(&totals, &[1.0; 90], 1e-12);
}

#[test]
fn gaps_and_gross_errors_in_a_multiplication_table_are_mended() {
    let folder = Folder::new();
    let truth = numbers(&products(|_, _, product| product.to_string())).concat();
    let spoilt =
        |text: &'static str| {
            products(move |i, j, product| {
                if [(3, 4), (7, 8)].contains(&(i, j)) { text.into() } else { product.to_string() }
            })
        };
    folder.write("gaps.csv", spoilt(""));
    folder.write("errors.csv", spoilt("999"));
    for command in ["complete gaps.csv", "robust-pca gaps.csv", "robust-pca errors.csv"] {
        folder.ok(&format!("{command} --out mended.csv"));
        assert!(folder.text("mended.csv").starts_with("name,c1,c2,"));
        assert_close(&numbers(&folder.text("mended.csv")).concat(), &truth, 1e-3);
    }
    let result = folder.json("robust-pca errors.csv");
    assert_eq!((&result["rank"], &result["corrupted"]), (&json!(1), &json!(2)));
    assert_eq!(result["largest_errors"][0]["column"], "c4");
    assert!(folder.json("nmf gaps.csv -k 1")["relative_error"].as_f64().unwrap() < 1e-6);

    folder.ok("complete gaps.csv --save model.npz");
    folder.write("pairs.csv", "r7,c8\n");
    folder.ok("apply model.npz pairs.csv --format triplets --out pairs-out.csv");
    assert_close(&numbers(&folder.text("pairs-out.csv")).concat(), &[56.0], 1e-3);
}

#[test]
fn a_row_of_empty_cells_is_kept_only_where_it_is_filled_in() {
    let folder = Folder::new();
    folder.write("table.csv", "a,b\n1,2\n,\n2,4\n3,6\n");
    for (command, rows) in [("complete", 4), ("robust-pca", 4), ("pca", 3), ("nmf -k 1", 3)] {
        let result = folder.json(&format!("{command} table.csv --out rows.csv"));
        assert_eq!(numbers(&folder.text("rows.csv")).len(), rows, "{command}");
        assert!(rows == 4 || result["warnings"][0].as_str().unwrap().contains("skipped"));
    }
}

#[test]
fn held_out_ratings_are_predicted_and_unseen_ids_get_the_biases() {
    let folder = Folder::new();
    let ratings = folder.text("ratings.csv");
    let part = |held_out: bool| {
        let lines =
            ratings.lines().enumerate().filter(|(i, _)| *i == 0 || (i % 7 == 0) == held_out);
        String::from_iter(lines.map(|(_, line)| format!("{line}\n")))
    };
    folder.write("train.csv", part(false));
    folder.write("test.csv", part(true));
    folder.ok("complete train.csv --format triplets --save model.npz");
    // Rounding and noise alone give 0.34; the mean rating gives about 1.
    assert!(folder.json("apply model.npz test.csv")["rmse"].as_f64().unwrap() < 0.45);

    folder.write("pairs.csv", "u01,i02\nnew,i02\nnew,=new\n");
    assert_eq!(folder.json("apply model.npz pairs.csv --out predictions.csv")["unseen"], 2);
    let predictions = folder.text("predictions.csv");
    assert!(
        predictions.starts_with("user,item,prediction\nu01,i02,") && predictions.contains("'=new")
    );
    assert_close(&numbers(&predictions)[2], &[3.0], 0.15);

    folder.write("newcomer.csv", "new,i01,5\nnew,i02,1\n");
    folder.ok("apply model.npz newcomer.csv --fold-in --out row.csv");
    let row = numbers(&folder.text("row.csv")).swap_remove(0);
    assert_eq!((row.len(), row[0], row[1]), (50, 5.0, 1.0));
}

#[test]
fn the_fixtures_need_no_warning() {
    let folder = Folder::new();
    for command in ["pca spectra.csv --save model.npz", "apply model.npz spectra.csv --out a.csv"] {
        assert_eq!(folder.json(command)["warnings"], json!([]), "{command}");
    }
    assert!(folder.ok("svd ratings.csv --format triplets").contains("of an 80 × 50 matrix"));
}

#[test]
fn a_header_of_numbers_is_known_again_or_doubted_aloud() {
    let folder = Folder::new();
    folder.write("table.csv", "5,3,9\n4,1,7\n2,8,6\n");
    folder.ok("svd table.csv --header --save model.npz");
    let applied = folder.json("apply model.npz table.csv --out rows.csv");
    assert_eq!((&applied["rows"], &applied["warnings"]), (&json!(2), &json!([])));
    for narrow in ["0\n1.5\n2.5\n", "0,1\n1.5,2.5\n3.5,4.0\n"] {
        folder.write("pandas.csv", narrow);
        assert!(folder.json("svd pandas.csv")["warnings"].to_string().contains("give --header"));
    }
}

#[test]
fn a_column_of_keys_names_the_rows() {
    let folder = Folder::new();
    for (header, width) in [("patient_id", 2), ("userId", 2), ("row", 2), ("acid", 3), ("LIPID", 3)]
    {
        folder.write("table.csv", format!("{header},a,b\n1001,1,2\n1002,3,5\n1007,2,2\n"));
        assert_eq!(folder.json("pca table.csv")["shape"], json!([3, width]), "{header}");
    }
}

#[test]
fn ids_that_went_through_floating_point_keep_their_order() {
    let folder = Folder::new();
    folder.write("ids.txt", "1.000000000000000000e+01 1.0 3\n2.000000000000000000e+00 1 4\n");
    folder.ok("complete ids.txt --format triplets --out filled.csv");
    assert_eq!(numbers(&folder.text("filled.csv")), [[2.0, 4.0], [10.0, 3.0]]);
}

#[test]
fn pairs_are_found_by_their_headers() {
    let folder = Folder::new();
    folder.ok("complete ratings.csv --format triplets --save model.npz");
    let predicted = |pairs: &str| {
        folder.write("pairs.csv", pairs);
        folder.ok("apply model.npz pairs.csv --out predictions.csv");
        folder.text("predictions.csv")
    };
    let plain = predicted("u01,i02\nu03,i04\n");
    assert!(folder.json("apply model.npz pairs.csv")["warnings"].to_string().contains("--out"));
    for pairs in [
        "id,user,item\n1,u01,i02\n2,u03,i04\n",
        "item,user,remark\ni02,u01,new\ni04,u03,old\n",
        "Wanted,\nuser,item\nu01,i02\nu03,i04\n",
    ] {
        assert_eq!(predicted(pairs), plain, "{pairs}");
    }
}

#[test]
fn warnings_use_the_names_in_the_file() {
    let folder = Folder::new();
    let cell =
        |i, j, product: usize| if i == 3 || j == 5 { String::new() } else { product.to_string() };
    folder.write("gaps.csv", products(cell));
    let warnings = |command| folder.json(command)["warnings"].to_string().replace("\\\"", "'");
    let named = warnings("complete gaps.csv");
    assert!(named.contains("row 'r3'") && named.contains("column 'c5'"), "{named}");
    assert!(warnings("nmf gaps.csv -k 1 --unlisted missing").contains("changes nothing"));
}

#[test]
fn images_are_drawn_for_columns_or_for_rows() {
    let folder = Folder::new();
    for command in ["nmf -k 3 --image 1x41", "unmix -k 3 --image 9x10", "robust-pca --image 9x10"] {
        folder.ok(&format!("{command} spectra.csv --report page.html"));
        assert!(folder.text("page.html").matches("data:image/png").count() >= 3, "{command}");
    }
}

#[test]
fn errors_name_the_place_in_the_file() {
    let folder = Folder::new();
    folder.ok("pca spectra.csv -k 2 --save pca.npz");
    folder.ok("complete spectra.csv -k 2 --save completion.npz");
    folder.write("negative.csv", "My table\nname,a,b\nx,1,2\ny,3,-4\n");
    folder.write("ids.csv", "user,item,rating\n1,1,5\n1,2,3\n2,1,4\n");
    folder.write("swapped.csv", "item,user,rating\n2,1,3\n");
    folder.ok("svd ids.csv --format triplets --save ids.npz");
    folder.write("gap.csv", "a,b\n1,2\n3,NA\n");
    folder.write("infinite.csv", "1,2\ninf,4\n5,6\n");
    folder.write("twice.csv", "ann,tea,1\nbob,tea,-2\nann,tea,3\n");
    folder.write("once.csv", "ann,tea,1\nbob,tea,-2\n");
    folder
        .write("twice.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 3\n1 1 4\n");
    folder.write(
        "huge.mtx",
        "%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n1 1 3\n",
    );
    insta::assert_snapshot!(folder.failures(&[
        "nmf negative.csv --out w.csv",
        "nmf negative.csv --transpose",
        "nmf once.csv --format triplets",
        "svd gap.csv",
        "pca gap.csv",
        "unmix gap.csv -k 1",
        "complete infinite.csv",
        "complete twice.csv --format triplets",
        "complete twice.mtx",
        "robust-pca huge.mtx",
        "complete huge.mtx --out filled.csv",
        "svd spectra.csv -k 42",
        "svd spectra.csv -k 0",
        "pca spectra.csv -k 2 --variance 0.9",
        "pca spectra.csv --out spectra.csv",
        "nmf spectra.csv --l1-w=-1",
        "nmf spectra.csv --image 5x5 --report page.html",
        "svd themes.jsonl",
        "apply pca.npz gap.csv",
        "apply pca.npz spectra.csv --top 3",
        "apply pca.npz spectra.csv --fold-in",
        "apply completion.npz once.csv",
        "apply completion.npz once.csv --format triplets --image 1x41 --report page.html",
        "apply pca.npz spectra.csv --transpose",
        "apply ids.npz swapped.csv",
    ]));
}

#[test]
fn complete_takes_a_full_table_that_looks_like_triplets_for_them() {
    let folder = Folder::new();
    let ratings = folder.text("ratings.csv");
    let numbered = ratings.replace("\nu", "\n1").replace(",i", ",1").replace("1tem", "item");
    folder.write("numbered.csv", &numbered);
    for name in ["ratings.csv", "numbered.csv"] {
        let fit = folder.json(&format!("complete {name}"));
        assert_eq!(fit["shape"], json!([80, 50]), "{name}");
        assert!(fit["warnings"].to_string().contains("read as triplets"), "{name}");
    }
    folder.write("gap.csv", numbered + "999,101,\n");
    for command in ["complete numbered.csv --format csv", "complete gap.csv", "svd numbered.csv"] {
        assert_eq!(folder.json(command)["shape"][1], 3, "{command}");
    }
}
