use rankwise_core::Parts;
use rankwise_io::{
    Choice, Coding, Columns, Frame, MatrixOptions, RowWriter, Rows, Schema, read_frame, read_matrix,
};

use crate::support::{Scratch, auto, fortran, npy, shown, strings, xlsx};

fn response(name: &str) -> Choice {
    Choice { responses: strings(&[name]), ..Choice::default() }
}

/// Each variable with its values.
fn variables(frame: &Frame) -> String {
    let matrix = shown(&frame.file);
    let variables = frame.schema.variables().map(|variable| {
        let cells = matrix.split("; ").filter_map(|row| row.split(' ').nth(frame.column(variable)));
        let coding = match &variable.coding {
            Coding::Number => String::new(),
            Coding::Flag => "?".into(),
            Coding::Levels(levels) => format!("{levels:?}"),
        };
        format!("{}{coding} = {}", variable.name(), Vec::from_iter(cells).join(" "))
    });
    Vec::from_iter(variables).join("; ")
}

fn outcome(name: &str, content: impl AsRef<[u8]>, columns: Columns) -> String {
    let scratch = Scratch::new();
    match read_frame(&scratch.file(name, content), &auto(), columns) {
        Ok(frame) => {
            let rows = frame.file.names.rows.as_ref().map(|rows| format!("; rows {rows:?}"));
            let notes = frame.file.notes.iter().map(|note| scratch.line(&format!("    {note}")));
            let (rows, notes) = (rows.unwrap_or_default(), String::from_iter(notes));
            format!("{name}: {}{rows}\n{notes}", variables(&frame))
        }
        Err(error) => scratch.line(&format!("error: {error}")),
    }
}

#[test]
fn every_dialect_gives_the_same_variables() {
    let cells = [("A1", "g"), ("B1", "Y"), ("A2", "b"), ("B2", "1.5"), ("A3", "a"), ("B3", "2")];
    let sheet = xlsx(&[&cells[..], &[("A4", "b"), ("B4", "NA")]].concat());
    let scratch = Scratch::new();
    for content in [
        &b"g,Y\nb,1.5\na,2\nb,\n"[..],
        b"Trial of 2024\n\ng;Y\r\nb;1,5\r\n a ;2\r\nb;NA\r\n",
        b"\"\",\"g\",\"Y\"\n\"1\",\"b\",1.5\n\"2\",\"a\",2\n\"3\",\"b\",NA\n",
        b"g Y\nb 1.5\na 2\nb NaN",
        &sheet,
    ] {
        let path = scratch.file("table", content);
        let frame = read_frame(&path, &auto(), Columns::Chosen(&response("y"))).unwrap();
        assert_eq!(variables(&frame), r#"Y = 1.5 2 NaN; g["a", "b"] = 1 0 1"#);
    }
}

#[test]
fn columns_are_taken_for_what_they_hold() {
    let late = format!("y,x\n{}1,12.o\n", "1,2.5\n".repeat(150));
    let tables = [
        ("names", "name,y,x\nann,1,2\nbob,2,3\ncy,3,5\n"),
        ("namesakes", "name,y\nann,1\nbob,2\ncy,3\ndi,4\nann,5\n"),
        ("index", ",y,x\n0,1,2\n1,2,3\n"),
        ("free_text", "y,note,x\n1,a fine day,2\n2,rain,3\n3,,4\n"),
        ("flags", "a,b,y\nYes,TRUE,no\nno,FALSE,yes\nNA,true,yes\n"),
        ("only_words", "g,y\na,yes\nb,no\na,no\nb,no\n"),
        ("none", "y,dose\n1,none\n2,none\n3,low\n4,none\n5,NA\n"),
        ("cases", "y,g\n1,North\n2,north\n3,North\n4,north\n"),
        ("empty", "y,x,z\n1,,2\n2,NA,3\n"),
        ("typo", "y,x\n1,11.5\n2,12.o\n3,13.5\n"),
        ("late_typo", &late),
        ("dashes", "y,x\n1,-\n2,-\n3,-\n4,2.5\n5,3\n"),
        ("units", "y,x\n1,2.5 kg\n2,2.5 kg\n3,3.5 kg\n"),
        ("words", "x,y\n1,low\n2,high\n3,low\n"),
        ("unknown", "x,z\n1,2\n"),
        ("near", "x,yy\n1,2\n"),
    ];
    let choice = response("y");
    let outcomes = tables.map(|(name, table)| outcome(name, table, Columns::Chosen(&choice)));
    insta::assert_snapshot!(outcomes.concat());
}

#[test]
fn a_choice_overrides_what_columns_look_like() {
    let table = "y,site,w,note\n1,10,2,a\n2,9.0,1,b\n3,9,1,c\n";
    let base = || Choice { predictors: strings(&["SITE"]), ..response("1") };
    let levels = |levels| vec![("site".into(), strings(levels))];
    let choices = [
        Choice { categorical: strings(&["2"]), weights: Some("w".into()), ..base() },
        Choice { levels: levels(&["10", "9"]), ..base() },
        Choice { levels: levels(&["10"]), ..base() },
        Choice { predictors: strings(&["note"]), ..base() },
        Choice { predictors: strings(&["y"]), ..base() },
        Choice { categorical: strings(&["y"]), ..base() },
    ];
    let mut text = choices.map(|choice| outcome("t", table, Columns::Chosen(&choice))).concat();
    let array = npy("|u1", "(3, 2)", [7, 1, 5, 2, 7, 3]);
    let choice = Choice { categorical: strings(&["1"]), ..response("2") };
    for array in [array.clone(), fortran(array)] {
        text += &outcome("a.npy", array, Columns::Chosen(&choice));
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_stored_schema_finds_its_columns_in_new_data() {
    let scratch = Scratch::new();
    let path = scratch.file("old", "x,y,g\n1,2,north\n2,3,south\n3,4,north\n");
    let fitted = read_frame(&path, &auto(), Columns::Chosen(&response("y"))).unwrap().schema;
    let mut parts = Parts::new("model");
    fitted.add_to(&mut parts);
    let schema = Schema::from_parts(&parts).unwrap();
    assert_eq!(schema, fitted);
    let tables = [
        ("reordered", "name,G,x,more\na,south,5,text\n"),
        ("with_response", "y,g,x\n1,south,5\n"),
        ("unheaded", "5,1,south\n6,2,north\n"),
        ("predictors", "5,south\n6,north\n"),
        ("unseen", "x,g\n1,north\n1,soth\n"),
        ("lacking", "x,y\n1,2\n"),
        ("narrow", "1\n2\n"),
    ];
    let outcomes = tables.map(|(name, table)| outcome(name, table, Columns::Predictors(&schema)));
    insta::assert_snapshot!(outcomes.concat());
}

#[test]
fn a_long_table_keeps_its_categories_in_line() {
    let level = |row: usize| row * row % 7;
    let rows = (0..40_000).map(|row| format!("r{row},g{},{row},h{}\n", level(row), row % 2));
    let scratch = Scratch::new();
    let path = scratch.file("long.csv", format!("name,g,y,h\n{}", String::from_iter(rows)));
    let frame = read_frame(&path, &auto(), Columns::Chosen(&response("y"))).unwrap();
    let codes = (0..40_000).map(|row| format!("{row} {} {row} {}", level(row).min(3), row % 2));
    assert!(shown(&frame.file) == Vec::from_iter(codes).join("; "));
    assert_eq!(frame.file.names.rows.unwrap()[39_999], "r39999");
}

#[cfg(unix)]
#[test]
fn a_pipe_gives_each_row_before_the_next_is_written() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use rankwise_io::{Followed, follow_frame};

    let (reader, mut writer) = std::io::pipe().unwrap();
    let path = format!("/dev/fd/{}", reader.as_raw_fd());
    writer.write_all(b"Exported;2024\r\n\r\ntime;x;y\r\n12:00;1;2\r").unwrap();
    let followed = follow_frame(path.as_ref(), &auto(), Columns::Chosen(&response("y"))).unwrap();
    let Followed::Live(mut stream) = followed else { panic!("a pipe was read whole") };
    assert_eq!(variables(&stream.next().unwrap().unwrap()), "y = 2; x = 1");

    writer.write_all(b"\n# pause\r\n12:01;1,5;\r\n12:02;3").unwrap();
    let frame = stream.next().unwrap().unwrap();
    assert_eq!(variables(&frame), "y = NaN; x = 1.5");
    assert_eq!(frame.file.place(0, 1), r#"line 6 ("12:01"), column 3 ("y")"#);

    writer.write_all(b";4\r\n12:03;5;oops\r\n12:04;7;8\r\n").unwrap();
    assert_eq!(variables(&stream.next().unwrap().unwrap()), "y = 4; x = 3");
    assert_eq!(stream.next().unwrap().unwrap_err().line, Some(8));
    assert!(stream.next().is_none());
}

#[test]
fn a_growing_output_is_complete_after_each_write() {
    let (scratch, columns) = (Scratch::new(), strings(&["a"]));
    for name in ["rows.csv", "rows.npy"] {
        let (mut writer, mut expected) = (RowWriter::new(&scratch.path(name)), Vec::new());
        for count in [2, 0, 1000] {
            let fill = |row: usize, out: &mut [f64]| out[0] = row as f64 + 0.5;
            assert!(
                writer.write(&Rows { count, columns: &columns, fill: &fill, names: &[] }).unwrap()
            );
            expected.extend((0..count).map(|row| format!("{row}.5")));
            let file = read_matrix(&scratch.path(name), &MatrixOptions::default()).unwrap();
            assert_eq!(shown(&file), expected.join("; "));
        }
    }
}

#[test]
fn an_atomic_output_replaces_the_older_file_only_when_it_is_finished() {
    let (scratch, columns) = (Scratch::new(), strings(&["a"]));
    let path = scratch.path("rows.csv");
    std::fs::write(&path, "older").unwrap();
    let started = || {
        let mut writer = RowWriter::atomic(&path);
        let fill = |_, out: &mut [f64]| out[0] = 0.5;
        writer.write(&Rows { count: 1, columns: &columns, fill: &fill, names: &[] }).unwrap();
        writer
    };
    drop(started());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "older");
    started().finish().unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "a\n0.5\n");
}

#[test]
fn a_long_column_is_judged_by_all_its_length() {
    let read = |cell: fn(usize) -> String| {
        let rows = (0..50_000).map(|row| format!("{},{row}\n", cell(row)));
        let scratch = Scratch::new();
        let path = scratch.file("long.csv", format!("c,y\n{}", String::from_iter(rows)));
        read_frame(&path, &auto(), Columns::Chosen(&response("y")))
    };
    let again: [fn(usize) -> String; 2] =
        [|row| format!("c{}", row % 12_000), |row| format!("c{}", row / 3)];
    for name in again {
        let names = read(name).unwrap().file.names.rows.unwrap();
        assert!(names.into_iter().eq((0..50_000).map(name)));
    }
    let mostly_numbers = read(|row| if row < 11_000 { format!("c{row}") } else { row.to_string() });
    assert!(mostly_numbers.is_err_and(|error| error.to_string().contains("not a number")));
}
