use rand::RngExt;
use rankwise_core::{Result, stream};
use rankwise_linalg::{
    Disc, Mat, MatRef, condition_number, gershgorin_discs, product, pseudo_inverse, scale_columns,
};

use super::{mapped, used, with_filled};
use crate::jennrich::{TRIALS, least_gap, longest_two};
use crate::{CpModel, Tensor};

/// What governs how far noise can move the answer of [`Jennrich`](crate::Jennrich)'s method, and so how firmly the data
/// holds a model's components apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Stability {
    /// The condition numbers of the factors of the two longest modes. Errors grow with both.
    pub condition_numbers: [f64; 2],
    /// The least angle, in radians, between the eigenvalues taken as slopes. Errors grow as it shrinks.
    pub gap: f64,
    /// The Gershgorin discs of the data's pencil, in the model's basis. Without noise they are the eigenvalues.
    pub discs: Vec<Disc>,
}

impl Stability {
    /// The figures for the best separated of a few random contractions. It is `None` where the method does not apply:
    /// with fewer than three modes or two components, or with more components than the second longest mode has entries.
    pub fn of<'t>(
        tensor: impl Into<Tensor<'t>>,
        model: &CpModel,
        seed: u64,
    ) -> Result<Option<Self>> {
        let ((factors, weights), shape) = (used(model), model.shape());
        let k = weights.len();
        let applies =
            |&[_, second]: &[usize; 2]| shape.len() > 2 && (2..=shape[second]).contains(&k);
        let Some([a, b]) = longest_two(&shape).filter(applies) else { return Ok(None) };
        let inverses = factors
            .iter()
            .map(|factor| pseudo_inverse(factor.as_ref()))
            .collect::<Result<Vec<_>>>()?;
        let others = Vec::from_iter((0..shape.len()).filter(|&mode| mode != a && mode != b));

        let mut random = stream(seed, 0);
        let mut contraction = || {
            let (mut maps, mut diagonal) = (vec![Mat::new(); shape.len()], vec![1.0; k]);
            for &mode in &others {
                maps[mode] = product(
                    Mat::from_fn(1, k, |_, _| random.random_range(-1.0..1.0)).as_ref(),
                    inverses[mode].as_ref(),
                );
                let gains = product(maps[mode].as_ref(), factors[mode].as_ref());
                diagonal
                    .iter_mut()
                    .zip(gains.row(0).iter())
                    .for_each(|(entry, gain)| *entry *= gain);
            }
            (maps, diagonal)
        };
        let trial = |_| {
            let ((above, x), (below, y)) = (contraction(), contraction());
            (least_gap(&Vec::from_iter(x.iter().zip(y).map(|(x, y)| x / y))), [above, below])
        };
        let (gap, mut maps) =
            (0..TRIALS).map(trial).max_by(|x, y| x.0.total_cmp(&y.0)).expect("some trial");

        for maps in &mut maps {
            (maps[a], maps[b]) = (inverses[a].clone(), inverses[b].clone());
        }
        let pencil = with_filled(tensor.into(), model, |tensor| {
            let slice = |maps: &[Mat<f64>]| -> Result<Mat<f64>> {
                let mut slice =
                    MatRef::from_row_major_slice(mapped(tensor, maps)?.values(), k, k).to_owned();
                scale_columns(&mut slice, weights.iter().map(|weight| weight.recip()));
                Ok(slice)
            };
            Ok(product(
                slice(&maps[0])?.as_ref(),
                pseudo_inverse(slice(&maps[1])?.as_ref())?.as_ref(),
            ))
        })?;
        let condition_numbers =
            [condition_number(factors[a].as_ref())?, condition_number(factors[b].as_ref())?];
        Ok(Some(Self { condition_numbers, gap, discs: gershgorin_discs(&pencil)? }))
    }

    /// The number of discs that meet no other. Each holds exactly one eigenvalue, which is therefore real.
    pub fn isolated(&self) -> usize {
        let meetings = |disc: &Disc| self.discs.iter().filter(|other| disc.meets(**other)).count();
        self.discs.iter().filter(|disc| meetings(disc) == 1).count()
    }
}
