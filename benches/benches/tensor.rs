//! Tensor decompositions.

mod common;

use rankwise_tensor::{Cp, CpModel, Tucker};

fn main() {
    let factors = [60, 61, 62].map(|length| common::random(length, 8)).to_vec();
    let tensor = CpModel::new(factors.clone()).unwrap().to_dense().unwrap();
    common::bench("tensor: MTTKRP, 60³, k = 8", || tensor.mttkrp(&factors, 1).unwrap());
    common::bench("tensor: CP, 60³, k = 8", || Cp::new(8).fit(&tensor).unwrap());
    common::bench("tensor: Tucker, 60³, ranks 5", || Tucker::new(&[5; 3]).fit(&tensor).unwrap());
}
