use rankwise_core::{Result, check_memory};
use rankwise_linalg::{Mat, MatRef, Whitening, product, scale_columns, significant_count, svd};

use super::third::mapped;
use super::{
    ThirdMoment, add_to, check_rank, check_views, check_width, column_sums, means, share, whiten,
};

/// The sums that give the means and cross moments of three views of the same samples. The views may differ in
/// width.
#[derive(Clone, Debug)]
pub struct ViewMoments {
    count: usize,
    sums: [Vec<f64>; 3],
    /// Of the views (0, 1), (0, 2) and (1, 2).
    products: [Mat<f64>; 3],
}

/// Three views brought into the coordinates of the last, and whitened.
///
/// If E\[x₁ ⊗ x₂ ⊗ x₃\] = Σ w a ⊗ b ⊗ c, and likewise for each pair, the moments become M2 = Σ w c ⊗ c and
/// M3 = Σ w c ⊗ c ⊗ c (Anandkumar, Ge, Hsu, Kakade and Telgarsky, 2014).
#[derive(Clone, Debug)]
pub struct Symmetrized {
    /// M2.
    pub second: Mat<f64>,
    /// The whitening of M2.
    pub whitening: Whitening,
    /// For each view, the matrix that takes its rows to the whitened coordinates.
    pub maps: [Mat<f64>; 3],
}

impl ViewMoments {
    /// Summarises samples, each a row of all three views.
    pub fn of(views: [MatRef<'_, f64>; 3]) -> Result<Self> {
        check_views(views)?;
        let cross = |a: usize, b: usize| {
            check_memory("a cross moment", views[a].ncols(), views[b].ncols())
                .map(|()| product(views[a].transpose(), views[b]))
        };
        let products = [cross(0, 1)?, cross(0, 2)?, cross(1, 2)?];
        Ok(Self { count: views[0].nrows(), sums: views.map(column_sums), products })
    }

    /// Adds the summary of other samples.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        (0..3).try_for_each(|view| check_width(other.sums[view].len(), self.sums[view].len()))?;
        self.count += other.count;
        for index in 0..3 {
            add_to(&mut self.sums[index], &other.sums[index]);
            self.products[index] += &other.products[index];
        }
        Ok(())
    }

    /// M1 of each view.
    pub fn first(&self) -> [Vec<f64>; 3] {
        self.sums.each_ref().map(|sums| means(sums, self.count))
    }

    /// E\[x ⊗ y\] for the views (0, 1), (0, 2) and (1, 2).
    pub fn cross(&self) -> [Mat<f64>; 3] {
        self.products.each_ref().map(|products| products * share(self.count))
    }

    /// Symmetrises the views at rank `k`. If the moments have a lower rank, the error says which.
    pub fn symmetrize(&self, k: usize) -> Result<Symmetrized> {
        let [first_two, first_last, second_last] = self.cross();
        let mut triplets = svd(first_two.as_ref())?;
        let rank = significant_count(&triplets.s, first_two.shape());
        check_rank(k, rank, "dimensions that the first two views share")?;
        triplets.truncate(k);
        // The inverse of the first two views' moment at rank k is then v uᵀ.
        scale_columns(&mut triplets.v, triplets.s.iter().map(|value| value.recip()));
        let (u, v) = (triplets.u.as_ref(), triplets.v.as_ref());
        let from_first = product(v.transpose(), second_last.as_ref());
        let from_second = product(u.transpose(), first_last.as_ref());
        check_memory("the second moment", 3 * first_last.ncols(), first_last.ncols())?;
        let second = product(from_first.transpose(), from_second.as_ref());
        let second = (&second + second.transpose()) * 0.5;
        let whitening = whiten(second.as_ref(), k)?;
        let map = |basis, onward: Mat<f64>| {
            product(basis, product(onward.as_ref(), whitening.forward.as_ref()).as_ref())
        };
        let maps = [map(u, from_first), map(v, from_second), whitening.forward.clone()];
        Ok(Symmetrized { second, whitening, maps })
    }
}

impl Symmetrized {
    /// Summarises the whitened M3 of samples.
    pub fn third(&self, views: [MatRef<'_, f64>; 3]) -> Result<ThirdMoment> {
        let white = |view: usize| mapped(views[view], self.maps[view].as_ref());
        ThirdMoment::of_white([white(0)?.as_ref(), white(1)?.as_ref(), white(2)?.as_ref()])
    }
}
