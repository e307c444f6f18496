//! The command that finds communities.

use crate::manual::run_page;
use crate::{Folder, assert_close, numbers};

const TRIANGLES: [[usize; 2]; 7] =
    [[2, 10], [10, 7], [2, 7], [7, 30], [30, 41], [41, 100], [30, 100]];

/// What `--out` holds for the triangles, under a head and with each edge written so.
fn shares(head: &str, line: fn([usize; 2]) -> String) -> String {
    let folder = Folder::new();
    folder.write("graph.txt", head.to_owned() + &String::from_iter(TRIANGLES.map(line)));
    folder.ok("communities graph.txt -k 2 --out shares.csv");
    folder.text("shares.csv")
}

#[test]
fn the_commands_in_the_manual_run() {
    let pages = run_page(include_str!("../../../../../docs/communities.md"));
    insta::assert_snapshot!(pages[1]);
}

#[test]
fn lists_as_people_save_them_give_one_result() {
    let clean = shares("", |[a, b]| format!("{a} {b}\n"));
    assert_eq!(
        Vec::from_iter(numbers(&clean).iter().map(|row| row[0])),
        [2.0, 7.0, 10.0, 30.0, 41.0, 100.0]
    );
    for found in [
        shares("# Nodes: 6\n# FromNodeId\tToNodeId\n", |[a, b]| format!("{a}\t{b}\n{b}\t{a}\n")),
        shares("% sym unweighted\n% 7 6 6\n", |[a, b]| format!("{a} {b} \n{a} {b} \n")),
        shares("from;to;strength\r\n", |[a, b]| format!("{a};{b};0,5\r\n")),
        shares("Source,Target,Type,Weight\n", |[a, b]| format!("{a},{b},Undirected,3\n")),
        shares("", |[a, b]| format!("{a} {b} {{}}\n")),
        shares("source,target,Time stamp\n", |[a, b]| format!("{a},{b},{}\n", (a * b).pow(3))),
    ] {
        assert_eq!(found, clean);
    }
    let named = shares("source,target\n", |[a, b]| format!("stop {a:03},stop {b:03}\n"));
    assert_eq!(named, shares("", |[a, b]| format!("stop {a:03}\tstop {b:03}\n")));
    assert_eq!(named, shares("Halt 1,Halt 2\n", |[a, b]| format!("stop {a:03},stop {b:03}\n")));
    assert_eq!(named.lines().count(), 7);
}

#[test]
fn unix_times_are_not_taken_for_weights() {
    let folder = Folder::new();
    let line = |[a, b]: [usize; 2]| format!("{a} {b} {}\n", 1_600_000_000 + a * b);
    folder.write("graph.txt", String::from_iter(TRIANGLES.map(line)));
    assert!(folder.failures(&["communities graph.txt -k 2"]).contains("times or weights"));
    assert_eq!(folder.json("communities graph.txt -k 2 --unweighted")["edges"], 7);
}

#[test]
fn a_square_table_is_an_adjacency_matrix() {
    let folder = Folder::new();
    folder.write("square.csv", ",a,b,c,d\na,0,1,0,0\nb,1,0,0,0\nc,0,0,0,1\nd,0,0,1,0\n");
    let fit = folder.json("communities square.csv -k 2");
    assert!(fit["edges"] == 2 && fit["modularity"] == 0.5);
}

#[test]
fn users_and_businesses_may_share_numbers() {
    let folder = Folder::new();
    folder.write("reviews.csv", "1,1\n1,2\n2,1\n2,2\n3,3\n3,4\n4,3\n4,4\n");
    folder.write("labels.csv", "node,label\nrow:1,a\nrow:2,a\nrow:3,b\ncolumn:1,a\ncolumn:4,b\n");
    let fit = folder.json("communities reviews.csv -k 2 --bipartite --labels labels.csv");
    assert_eq!(fit["nodes"], 8);
    assert_close(&[fit["scores"][0]["nmi"].as_f64().unwrap()], &[1.0], 1e-12);
}

#[test]
fn a_stored_model_places_new_nodes_among_their_neighbours() {
    let folder = Folder::new();
    folder.write("model.npz", include_bytes!("../../models/communities-format-1.npz"));
    assert_eq!(folder.json("apply model.npz network-new.csv --out new.csv")["new_nodes"], 2);
    let rows = numbers(&folder.text("new.csv"));
    let of = |node| &rows.iter().find(|row| row[0] == node).unwrap()[1..];
    assert_close(of(120.0), of(4.0), 0.2);
    assert_eq!(of(121.0).iter().filter(|&&share| share > 0.3).count(), 2);
}

#[test]
fn errors_name_their_cause() {
    let folder = Folder::new();
    folder.write("negative.txt", "1 2 1\n2 3 -1\n3 1 2\n");
    folder.write("gap.csv", "1,2,1\n2,3,\n3,1,2\n");
    folder.write("loops.txt", "1 1\n2 2\n");
    folder.write("strangers.txt", "a x\nb y\n");
    insta::assert_snapshot!(folder.failures(&[
        "communities negative.txt -k 2",
        "communities gap.csv -k 2",
        "communities loops.txt -k 1",
        "communities network.csv -k 121",
        "communities network.csv -k 4 --alpha0 1",
        "communities network.csv -k 4 --labels strangers.txt",
        "communities network.csv -k 4 --labels gap.csv --out gap.csv",
    ]));
}
