use std::io::Write;

use crate::Folder;

#[test]
fn bad_input_and_bad_usage_name_their_cause_and_write_nothing() {
    let folder = Folder::new();
    folder.ok("topics themes.jsonl -k 2 --save model.npz");
    folder.write("cut.npz", &folder.read("model.npz")[..2000]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&folder.read("themes.jsonl")).unwrap();
    folder.write("cut.jsonl.gz", &gzip.finish().unwrap()[..5000]);
    folder.write("stop.txt", "the and of\nit is\n");
    folder.write("empty.txt", "");
    folder.write("words.txt", "a\nb\n");
    folder.write("three.uci", "1\n3\n1\n1 3 2\n");
    folder.write("negative.uci", "1\n2\n1\n1 2 -2\n");
    folder.write("claims.uci", "1\n2\n900000000000\n1 2 2\n");
    folder.write("bare.ldac", "1 0:2\n");
    folder.write("nan.jsonl", "{\"text\": \"a\"}\n{\"text\": NaN}\n");
    folder.write("dense.npy", b"\x93NUMPY\x01\x00");

    let transcript = folder.failures(&[
        "topics themes.jsonl -k 0",
        "topics themes.jsonl -k -3",
        "topics themes.jsonl -k 1..500",
        "topics themes.jsonl -k 400 --save new.npz",
        "topics themes.jsonl --threads 0",
        "topics themes.jsonl --text body",
        "topics themes.jsonl --min-documents 501",
        "topics themes.jsonl --anchors zebra",
        "topics themes.jsonl --report themes.jsonl",
        "topics themes.jsonl --out shares.xlsx",
        "topics stop.txt",
        "topics empty.txt",
        "topics cut.jsonl.gz --out shares.csv",
        "topics three.uci --vocab words.txt",
        "topics three.uci --stem",
        "topics negative.uci",
        "topics claims.uci",
        "show cut.npz",
        "show themes.jsonl",
        "apply model.npz three.uci",
        "apply model.npz bare.ldac",
        "topics nan.jsonl",
        "topics dense.npy",
        "apply model.npz themes.jsonl --report model.npz",
    ]);
    insta::assert_snapshot!(transcript);
}
