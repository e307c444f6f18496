//! Latent-variable models on planted data.

mod common;

use rankwise_latent::communities::{Communities, Graph};
use rankwise_latent::hmm::{Hmm, HmmModel};
use rankwise_latent::ica::Ica;
use rankwise_latent::mixture::GaussianMixture;
use rankwise_latent::multiview::MultiView;
use rankwise_latent::tree::{Alphabet, MarkovTree, Phylogeny, Tree};
use rankwise_linalg::{Mat, Matrix, mat};

fn main() {
    let (centres, noise) = (common::random(8, 60), common::random(20_000, 60));
    let rows = Mat::from_fn(20_000, 60, |i, j| 2.0 * centres[(i % 8, j)] + noise[(i, j)]);
    let views = [0, 20, 40].map(|first| rows.subcols(first, 20));
    common::bench("latent: three views of 20,000 × 20, k = 8", || {
        MultiView::new(8).fit(views.map(Matrix::from)).unwrap()
    });
    common::bench("latent: mixture of 20,000 × 20, k = 8", || {
        GaussianMixture::new(8).fit(views[0]).unwrap()
    });

    let mixed = noise.subcols(0, 16) * common::random(16, 16);
    common::bench("latent: ICA of 20,000 × 16", || Ica::new().fit(&mixed).unwrap());

    let (switches, dice) =
        (mat![[0.98, 0.02], [0.05, 0.95]], mat![[0.4, 0.3, 0.3], [0.1, 0.1, 0.8]]);
    let casino = HmmModel::discrete(&[1.0, 0.0], switches.as_ref(), dice.as_ref()).unwrap();
    let rolls = casino.sample(&[100_000], 0).unwrap().sequences;
    common::bench("latent: HMM of 100,000 symbols, k = 2", || Hmm::new(2).fit(&rolls).unwrap());

    let ladder = (1..50).fold("t0".to_owned(), |rest, leaf| format!("({rest}:0.02,t{leaf}:0.05)"));
    let tree = Tree::from_newick(&(ladder + ";")).unwrap();
    let alignment = MarkovTree::uniform(&tree, Alphabet::Dna).sample(2_000, 0).unwrap();
    common::bench("latent: tree of 50 × 2,000", || Phylogeny::new().fit(&alignment).unwrap());

    let draws = common::random(1_000, 1_000);
    let chance = |i: usize, j: usize| if i % 10 == j % 10 { 0.15 } else { 0.005 };
    let edges = Mat::from_fn(1_000, 1_000, |i, j| f64::from(i < j && draws[(i, j)] < chance(i, j)));
    let graph = Graph::undirected((&edges).into()).unwrap();
    common::bench("latent: 10 communities of 1,000 nodes", || {
        Communities::new(10).fit(&graph).unwrap()
    });
}
