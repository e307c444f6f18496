/// The best pairing of true rows with found ones.
#[derive(Clone, Debug)]
pub struct Matching {
    /// For each true row, the found row that it is paired with.
    pub partners: Vec<usize>,
    /// For each true row, its L1 distance from its partner.
    pub distances: Vec<f64>,
}

impl Matching {
    /// The mean distance.
    pub fn mean(&self) -> f64 {
        self.distances.iter().sum::<f64>() / self.distances.len() as f64
    }

    /// The largest distance.
    pub fn worst(&self) -> f64 {
        self.distances.iter().copied().fold(0.0, f64::max)
    }
}

/// Pairs each true row with a different found row, at the least total L1 distance.
pub fn match_rows<'a>(truth: &[Vec<f64>], found: impl IntoIterator<Item = &'a [f64]>) -> Matching {
    let found: Vec<&[f64]> = found.into_iter().collect();
    assert!(found.len() >= truth.len(), "fewer rows were found than planted");
    let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum();
    let costs: Vec<f64> =
        truth.iter().flat_map(|row| found.iter().map(|other| distance(row, other))).collect();
    let (_, partners) = lsap::solve(truth.len(), found.len(), &costs, false).expect("finite rows");
    let distances = partners.iter().enumerate().map(|(i, j)| costs[i * found.len() + j]).collect();
    Matching { partners, distances }
}
