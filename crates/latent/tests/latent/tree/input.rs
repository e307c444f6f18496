//! Alignments and Newick, good and bad.

use rand::RngExt;
use rankwise_core::stream;
use rankwise_latent::tree::{Alphabet, Phylogeny, Polish, Start, Tree};

use super::align;

#[test]
fn the_letters_decide_the_alphabet() {
    let alphabet = |letters| align(&[letters]).unwrap().alphabet();
    let expected = [Alphabet::Dna, Alphabet::Rna, Alphabet::Protein];
    assert_eq!(["acgtRYN-", "ACGU.", "MKVLE*"].map(alphabet), expected);
}

#[test]
fn bad_alignments_are_explained() {
    let cases: [&[&str]; 5] =
        [&[], &["ACGT", "ACG"], &["AC", "A7"], &["AC", "AG"], &["AC", "AG", "-N"]];
    let errors =
        cases.map(|it| align(it).and_then(|it| Phylogeny::new().fit(&it)).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"), @r#"
    there are no sequences
    the sequences are of unequal length: "a" has 4 sites and "b" has 3; align them first
    "b" has '7' at site 2, which is no DNA letter, ambiguity code or gap
    the number of sequences is 2, but it must be at least 3
    "c" has only gaps and ambiguity codes; remove it
    "#);
}

#[test]
fn any_small_alignment_gives_a_finite_tree() {
    let mut random = stream(0, 0);
    for case in 0..120 {
        let letters = ["A", "AC--", "ACGT", "ACGTRN-", "ELVISK-"][case % 5].as_bytes();
        let (taxa, sites) = (random.random_range(3..10), random.random_range(1..20));
        let mut letter = || char::from(letters[random.random_range(0..letters.len())]);
        let sequences =
            Vec::from_iter((0..taxa).map(|_| String::from_iter((0..sites).map(|_| letter()))));
        let start = [Start::Joining, Start::Quartets][case % 2];
        let polish = [Polish::None, Polish::Distances, Polish::Likelihood][case % 3];
        let alignment = align(&Vec::from_iter(sequences.iter().map(String::as_str))).unwrap();
        match Phylogeny::new().start(start).polish(polish).bootstrap(3).fit(&alignment) {
            Ok(fit) => {
                assert_eq!(Tree::from_newick(&fit.model.tree.newick()), Ok(fit.model.tree));
                assert!(fit.report.objective.iter().all(|value| value.is_finite()));
            }
            Err(error) => assert!(error.to_string().contains("only gaps"), "{error}"),
        }
    }
}

#[test]
fn newick_keeps_names_lengths_and_support() {
    let text = "[&U] (('it''s (x)':1e-1, b_c [a [nested] note]: 2)95:0.5,\n (d,e,f)clade);\r\n";
    let written = Tree::from_newick(text).unwrap().newick();
    assert_eq!(written, "(('it''s (x)':0.1,b_c:2)95:0.5,(d,e,f)clade);");
}

#[test]
fn a_deep_tree_needs_no_stack_and_a_huge_one_is_refused() {
    let text = "(".repeat(100_000)
        + "a"
        + &String::from_iter((0..100_000).map(|it| format!(",t{it})")))
        + ";";
    let tree = Tree::from_newick(&text).unwrap();
    assert!(tree.newick() == text && tree.compare(&tree).unwrap().shared == 100_001 - 3);
    let error = Tree::from_newick(&"(".repeat(Tree::MAX_NODES + 1)).unwrap_err();
    assert!(error.to_string().contains("at most"));
}

#[test]
fn bad_newick_is_explained() {
    let texts =
        ["", "(a,b;", "(a b,c);", "(a:x,b);", "('a,b);", "(a,b)[;", "(a,b);\n(c,d);", "(a,a);"];
    insta::assert_snapshot!(texts.map(|text| Tree::from_newick(text).unwrap_err().to_string()).join("\n"), @r#"
    line 1, column 1: expected the name of a leaf, or '('
    line 1, column 5: the tree ends before every '(' is closed
    line 1, column 4: expected ',' or ')'; a name with spaces needs 'quotes'
    line 1, column 5: a branch length must be a number
    line 1, column 3: this quote is never closed
    line 1, column 6: this comment is never closed
    line 2, column 1: more follows the tree's ';', but only one tree is read
    two leaves have the name "a"
    "#);
}

#[test]
fn robinson_foulds_counts_splits_whatever_the_root() {
    let compare =
        |other| Tree::from_newick("((a,b),(c,(d,e_f)));")?.compare(&Tree::from_newick(other)?);
    let others =
        ["('e f',d,(c,(b,a)));", "((a,c),b,(d,e_f));", "(a,b,c,d,e_f);", "((a,d),b,(c,e_f));"];
    assert_eq!(others.map(|other| compare(other).unwrap().robinson_foulds()), [0, 2, 2, 4]);
    let error = compare("(a,b,d,e_f,g);").unwrap_err();
    assert_eq!(error.to_string(), "\"c\" is in the tree but not in the reference");
}
