use crate::Folder;

#[test]
fn the_commands_in_the_manual_run() {
    let folder = Folder::new();
    for name in ["fixtures/themes.jsonl", "posts.jsonl", "new-posts.jsonl"] {
        folder.write(name, folder.read("themes.jsonl"));
    }
    for page in [include_str!("../../../../README.md"), include_str!("../../../../docs/topics.md")]
    {
        let lines = page.lines().filter_map(|line| {
            line.strip_prefix("rankwise ").or(line.strip_prefix("cargo run --release -- "))
        });
        let printed: Vec<String> =
            lines.filter_map(|line| line.split('#').next()).map(|line| folder.ok(line)).collect();
        assert!(printed.len() >= 3 && printed.iter().all(|text| text.contains("telescope")));
    }
}
