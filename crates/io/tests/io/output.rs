use std::fs;

use rankwise_io::{RowNames, Rows, write_rows};

use crate::support::Scratch;

#[test]
fn names_stay_text_in_csv() {
    let names = ["=1+1", "-5", "007", "-inf", " @x", "a,\"b\"\n", "x;=1"].map(String::from);
    let values = [0.1, 1e-300, 1.0 / 3.0, 0.0, -2.5, 1e21, f64::NAN];
    let names = Some(RowNames { header: "id", names: &names });
    let scratch = Scratch::new();
    let path = scratch.path("a.CSV");
    write_rows(&path, &Rows { values: &values, columns: &["+share".into()], names }).unwrap();
    insta::assert_snapshot!(fs::read_to_string(path).unwrap());
}

#[test]
fn many_rows_come_back_exactly() {
    let values: Vec<f64> = (1..=300_000).map(|n| f64::from(n).sqrt().recip()).collect();
    let rows = Rows { values: &values, columns: &["a", "b", "c"].map(String::from), names: None };
    let scratch = Scratch::new();
    let (csv, npy) = (scratch.path("a.csv"), scratch.path("a.npy"));
    write_rows(&csv, &rows).unwrap();
    write_rows(&npy, &rows).unwrap();
    let csv = fs::read_to_string(csv).unwrap();
    let cells = csv.lines().skip(1).flat_map(|line| line.split(','));
    assert!(cells.map(|cell| cell.parse::<f64>().unwrap()).eq(values.iter().copied()));
    let npy = fs::read(npy).unwrap();
    let (header, data) = npy.split_at(npy.len() - 8 * values.len());
    assert!(String::from_utf8_lossy(header).contains("(100000, 3"));
    assert!(data.iter().copied().eq(values.iter().flat_map(|value| value.to_le_bytes())));
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{FileTypeExt, symlink};

    use rankwise_io::{Output, check_outputs, write_bytes};

    use crate::support::Scratch;

    #[test]
    fn links_and_pipes_are_written_through() {
        let scratch = Scratch::new();
        let (link, pipe) = (scratch.path("link"), scratch.path("pipe"));
        symlink("target", &link).unwrap();
        for content in ["new", "replaced"] {
            write_bytes(&link, content.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(scratch.path("target")).unwrap(), content);
        }
        assert!(link.is_symlink());

        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        check_outputs(&[Output::Rows(&pipe), Output::File(&scratch.path("later"))], &[]).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| write_bytes(&pipe, b"piped").unwrap());
            assert_eq!(fs::read(&pipe).unwrap(), b"piped");
        });
        assert!(pipe.metadata().unwrap().file_type().is_fifo());
        assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 3);
    }

    #[test]
    fn harmful_outputs_are_refused() {
        let scratch = Scratch::new();
        let at = |name| scratch.path(name);
        let (input, folder) = (scratch.file("in.csv", ""), at("folder"));
        scratch.file("folder/old.csv", "");
        scratch.file("linked.csv", "");
        fs::hard_link(&input, at("hard.csv")).unwrap();
        for (target, link) in [
            ("in.csv", "soft.csv"),
            ("../linked.csv", "folder/link"),
            ("first.html", "second.csv"),
            ("circle.csv", "circle.csv"),
        ] {
            symlink(target, at(link)).unwrap();
        }
        let check = |name| {
            let outputs = [Output::File(&at("first.html")), Output::Rows(&at(name))];
            check_outputs(&outputs, &[&input, &folder])
        };
        check("folder/new.csv").unwrap();
        let names = [
            "in.csv",
            "soft.csv",
            "hard.csv",
            "folder/old.csv",
            "linked.csv",
            "second.csv",
            "circle.csv",
            "folder",
            "absent/a.csv",
            "a.xlsx",
        ];
        insta::assert_snapshot!(names.map(|name| scratch.error(check(name))).concat());
    }
}
