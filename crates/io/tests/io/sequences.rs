use rankwise_io::{Observations, SequenceOptions, Split, read_fasta, read_sequences};

use crate::support::{Scratch, fortran, gzip, npy, shown, utf16};

#[test]
fn every_way_of_saving_fasta_gives_the_same_records() {
    let clean = ">a first\nACGT-N\n>b\nGG\n";
    let files: [Vec<u8>; _] = [
        clean.into(),
        gzip(clean),
        utf16(clean),
        "\u{feff}; a comment\r\n\r\n> a first \r\nacg\r\nT -n\r\n\r\n>b\r\ngg\u{1a}".into(),
        ">a first\rAC\rGT\r-N\r>b\rG\u{a0}G".into(),
    ];
    for content in files {
        let records = read_fasta(&Scratch::new().file("a.txt", content)).unwrap().records;
        let found = records.iter().map(|record| (record.name(), &*record.header, &*record.letters));
        assert!(found.eq([("a", "a first", &b"ACGT-N"[..]), ("b", "b", b"GG")]));
    }
}

#[test]
fn files_are_read_as_what_they_show_or_explained() {
    let scratch = Scratch::new();
    let plain = SequenceOptions::default;
    let symbolic = |symbolic| SequenceOptions { symbolic: Some(symbolic), ..plain() };
    let split = |split| SequenceOptions { split: Some(split), ..plain() };
    let files: [(&str, Vec<u8>, SequenceOptions); _] = [
        ("dna.txt", ">x one\nga\nT\n>y\nA\n".into(), plain()),
        ("letters.txt", "abBa\r\n\r\né\r\n".into(), plain()),
        ("digits.txt", "0110\n11\n".into(), plain()),
        ("words.txt", "# weather\nsun rain  sun\nfog\n".into(), plain()),
        ("prose.txt", "well , it is so ; it is\n".into(), plain()),
        ("integers.txt", "10 9\t-1\n9\n".into(), plain()),
        ("savetxt.txt", "1.0e+00\n1.2e+01\n1.0e+00\n".into(), plain()),
        ("column.txt", "H\nT\nH\n".into(), plain()),
        ("sheet.csv", "\"light rain\",sun,sun\n,,\nsun,,\n".into(), plain()),
        ("header.csv", "power,load\n".into(), plain()),
        ("weather.csv", "weather\nsun\nrain\nsun\nsun\n".into(), plain()),
        ("weather.txt", "weather\nsun\nrain\nsun\nsun\n".into(), split(Split::Lines)),
        ("days.csv", "day,weather\n1,sun\n2,rain\n".into(), plain()),
        ("spaced.csv", "0, 1, 2\n2, 1\n".into(), plain()),
        ("repeated.txt", "up\nup\nup\n".into(), plain()),
        ("repeated.txt", "up\nup\nup\n".into(), split(Split::Lines)),
        ("grouped.txt", "AC GT\n".into(), split(Split::Letters)),
        ("vector.npy", npy("|u1", "(3,)", [10, 9, 10]), plain()),
        ("rows.npy", fortran(npy("|u1", "(2, 3)", 1..=6)), plain()),
        ("rows.npy", npy("|u1", "(2, 3)", 1..=6), symbolic(false)),
        ("table.txt", "1.5 2\n3 4.5\n".into(), plain()),
        ("commas.csv", "1,5;2\n3;4,5\n".into(), plain()),
        ("headed.csv", "roll\n6\n1\n".into(), plain()),
        ("headed.csv", "roll\n6\n1\n".into(), symbolic(true)),
        ("fraction.csv", "1,2.5\n3,4.5\n".into(), symbolic(true)),
        ("letters.fa", ">x\nAC\n".into(), symbolic(false)),
        ("headless.fasta", "ACGT\n".into(), plain()),
        ("nameless.fasta", ">\nACGT\n".into(), plain()),
        ("hollow.fasta", ">x\n>y\nAC\n".into(), plain()),
        ("joined.fasta", ">x\nAC>y\nAC\n".into(), plain()),
        ("dash.fasta", ">x\nAC\nA–C\n".into(), plain()),
        ("empty.txt", "\n".into(), plain()),
    ];
    let outcomes = files.map(|(name, content, options)| {
        let (what, notes) = match read_sequences(&scratch.file(name, content), &options) {
            Ok(Observations::Symbols(file)) => {
                let (alphabet, symbols, lengths) = (file.alphabet, file.symbols, file.lengths);
                (format!("{alphabet:?} {symbols:?} in {lengths:?}"), file.notes)
            }
            Ok(Observations::Measurements(file)) => (format!("table {}", shown(&file)), file.notes),
            Err(error) => return scratch.line(&format!("error: {error}")),
        };
        let notes = notes.iter().map(|note| scratch.line(&format!("    {note}")));
        format!("{name}: {what}\n{}", String::from_iter(notes))
    });
    insta::assert_snapshot!(outcomes.concat());
}
