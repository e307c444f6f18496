use rankwise_testkit::THEMES;

use crate::Folder;

#[track_caller]
fn assert_themes(json: &serde_json::Value) {
    let topics: Vec<Vec<String>> = serde_json::from_value(json["top_words"].clone()).unwrap();
    for (name, words) in THEMES {
        let of_theme =
            |topic: &&Vec<String>| topic.iter().all(|word| words.split(' ').any(|w| w == word));
        assert_eq!(topics.iter().filter(of_theme).count(), 1, "{name}");
    }
}

#[test]
fn the_fixture_gives_its_eight_themes() {
    let folder = Folder::new();
    let json = folder.json("topics themes.jsonl -k 8");
    assert_themes(&json);
    assert_eq!(
        (json["status"].as_str(), json["documents"].as_u64()),
        (Some("converged"), Some(500))
    );
    assert!(json["iterations"].is_u64() && json["warnings"].is_array());
    assert!(["read", "fit", "write"].iter().all(|stage| json["seconds"][stage].is_f64()));
    insta::assert_snapshot!(folder.ok("topics themes.jsonl -k 8 --top 6"));
}

#[test]
fn threads_change_no_byte_and_apply_repeats_the_shares() {
    let folder = Folder::new();
    let [one, three] = [1, 3].map(|n| {
        let files = format!("--save {n}.npz --out {n}.csv --report {n}.html");
        let printed = folder.ok(&format!("topics themes.jsonl -k 8 --stem --threads {n} {files}"));
        (printed, ["npz", "csv", "html"].map(|ending| folder.read(&format!("{n}.{ending}"))))
    });
    assert!(one == three);
    let applied = folder.json("apply 1.npz themes.jsonl --out applied.csv");
    assert_eq!(folder.text("applied.csv"), folder.text("1.csv"));
    assert!(folder.text("1.csv").starts_with("document,topic1,topic2,"));
    assert!(applied["perplexity"].as_f64().unwrap() < 100.0);
    assert_eq!(folder.json("show 1.npz --report show.html")["top_words"], applied["top_words"]);
}

#[test]
fn a_list_of_k_keeps_the_best_and_anchors_lead() {
    let folder = Folder::new();
    let json = folder.json("topics themes.jsonl -k 3..4,8,24");
    assert_eq!((json["k"].as_u64(), json["choices"].as_array().unwrap().len()), (Some(8), 4));
    let json = folder.json("topics themes.jsonl -k 8 --anchors violin,compost");
    assert_eq!([&json["top_words"][0][0], &json["top_words"][1][0]], ["song", "soil"]);
}

#[test]
fn third_moments_give_the_fixtures_themes_with_or_without_refinement() {
    let folder = Folder::new();
    for method in ["pure", "tensor", "tensor --alpha0 auto", "tensor --alpha0 0.5"] {
        for (option, status) in [("", "converged"), ("--no-refine", "direct")] {
            let json = folder
                .json(&format!("topics themes.jsonl -k 8 --top 3 --method {method} {option}"));
            assert_eq!(json["status"], status);
            assert_themes(&json);
        }
    }
    let json = folder.json("topics themes.jsonl -k 8 --method tensor --alpha0 0.5 --no-refine");
    let alpha: Vec<f64> = serde_json::from_value(json["alpha"].clone()).unwrap();
    assert!((alpha.iter().sum::<f64>() - 0.5).abs() < 1e-3);
}

#[test]
fn an_option_of_another_method_is_refused() {
    insta::assert_snapshot!(Folder::new().failures(&[
        "topics themes.jsonl --method pure --anchors violin",
        "topics themes.jsonl --method tensor --anchors violin",
        "topics themes.jsonl --alpha0 1",
        "topics themes.jsonl --method pure --alpha0 auto",
        "topics themes.jsonl --method tensor --alpha0 some",
        "topics themes.jsonl --method tensor --alpha0 -1",
    ]));
}

#[test]
fn text_options_reach_the_vocabulary() {
    let folder = Folder::new();
    folder.write("stop.txt", "# mine\r\nGoal, team\r\nstar\r\n");
    let words = |options: &str| {
        let json = folder.json(&format!("topics themes.jsonl -k 1 --top 1000 {options}"));
        serde_json::from_value::<Vec<String>>(json["top_words"][0].clone()).unwrap()
    };
    let has = |options: &str, word: &str| words(options).iter().any(|w| w == word);
    assert!(has("", "goal") && !has("", "before"));
    assert!(!has("--stop-words stop.txt", "goal") && has("--stop-words stop.txt", "before"));
    assert!(!has("--ignore goal,team", "team") && !has("--ignore goal", "before"));
    assert!(has("--language none --max-share 1", "the") && !has("--min-length 5", "goal"));
    assert!(has("", "zenith") && !has("--min-documents 60", "zenith"));
    assert_eq!(words("--max-words 30").len(), 30);
}

#[test]
fn chinese_text_gives_words() {
    let folder = Folder::new();
    folder.write("zh.txt", "比赛的球员和裁判\n银行的股票和投资\n".repeat(5));
    let topics = folder.json("topics zh.txt -k 2 --top 3")["top_words"].clone();
    let topics: Vec<Vec<String>> = serde_json::from_value(topics).unwrap();
    let together =
        |a: &str, b: &str| topics.iter().any(|t| t.contains(&a.into()) && t.contains(&b.into()));
    assert!(
        together("裁判", "球员") && together("银行", "投资") && !together("裁判", "银行"),
        "{topics:?}"
    );
}

#[test]
fn help() {
    let folder = Folder::new();
    let pages = [
        "",
        "topics",
        "search",
        "svd",
        "pca",
        "nmf",
        "unmix",
        "complete",
        "robust-pca",
        "show",
        "apply",
    ]
    .map(|command| folder.ok(&format!("{command} --help")));
    insta::assert_snapshot!(pages.join("\n").replace(".exe", ""));
}
