//! The fibres along one mode, where many entries share each.

use super::records::Records;
use super::slices::{distributed, offsets};
use super::{Sparse, picked};
use crate::shape::size;

/// The fibres that have an entry, numbered in order of length so that the processor foresees where each ends.
pub(super) struct Fibres<'a> {
    tensor: &'a Sparse,
    mode: usize,
    /// The label of each entry's fibre.
    labels: Vec<u32>,
    /// For each label, the number of its entries, and one of them.
    lengths: Vec<u32>,
    members: Vec<u32>,
    /// The label of each fibre.
    order: Vec<u32>,
}

impl<'a> Fibres<'a> {
    /// Those along `mode`, if there are about `most` or fewer.
    pub fn new(tensor: &'a Sparse, mode: usize, most: usize) -> Option<Self> {
        let (labels, count) = labels(tensor, &tensor.others(mode), most)?;
        let (mut lengths, mut members) = (vec![0_u32; count], vec![0; count]);
        for (entry, &label) in labels.iter().enumerate() {
            lengths[label as usize] += 1;
            members[label as usize] = entry as u32;
        }
        let by_length = offsets(&lengths, *lengths.iter().max()? as usize + 1);
        let mut order = distributed(&Vec::from_iter(0..count as u32), &lengths, &by_length);
        order.drain(..by_length[1]);
        Some(Self { tensor, mode, labels, lengths, members, order })
    }

    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// The entries of each.
    pub fn records(&self) -> Records {
        let (mut starts, mut offsets) = (vec![0; self.lengths.len()], vec![0]);
        for (fibre, &label) in self.order.iter().enumerate() {
            starts[label as usize] = offsets[fibre];
            offsets.push(offsets[fibre] + self.lengths[label as usize] as usize);
        }
        Records::new(self.tensor, vec![self.mode], offsets, (&self.labels, starts))
    }

    /// The tensor with a 1 for each fibre, whose index in the fibres' mode is its number.
    pub fn contracted(&self) -> Sparse {
        let (members, count) = (picked(&self.members, &self.order), self.count());
        let mut rest = Sparse {
            shape: self.tensor.shape.clone(),
            indices: self.tensor.indices.iter().map(|list| picked(list, &members)).collect(),
            values: vec![1.0; count],
        };
        (rest.shape[self.mode], rest.indices[self.mode]) = (count, (0..count as u32).collect());
        rest
    }
}

/// For each entry a label, shared by those that agree in these `modes`, and a bound on the labels; or nothing, if
/// more than about `most` would be in use.
fn labels(tensor: &Sparse, modes: &[usize], most: usize) -> Option<(Vec<u32>, usize)> {
    let places = size(&Vec::from_iter(modes.iter().map(|&mode| tensor.shape[mode])));
    if places > most && !are_few(tensor, modes, most) {
        return None;
    }
    let mut labels = vec![0; tensor.nnz()];
    if places <= tensor.nnz() {
        for &mode in modes {
            let (pairs, length) =
                (labels.iter_mut().zip(&tensor.indices[mode]), tensor.shape[mode]);
            pairs.for_each(|(label, index)| *label = *label * length as u32 + index);
        }
        return Some((labels, places));
    }
    let (order, starts) = tensor.grouped(modes);
    for (label, run) in starts.windows(2).enumerate() {
        order[run[0]..run[1]].iter().for_each(|&entry| labels[entry as usize] = label as u32);
    }
    Some((labels, starts.len() - 1))
}

/// Whether the entries have about `most` or fewer places in these `modes`. Hashing tells without a sort, and soon if
/// not.
fn are_few(tensor: &Sparse, modes: &[usize], most: usize) -> bool {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let bits = (8 * most).max(64).next_power_of_two();
    let (mut seen, mut count) = (vec![0_u64; bits / 64], 0);
    (0..tensor.nnz()).all(|entry| {
        let mix = |hash: u64, &mode: &usize| {
            (hash.rotate_left(32) ^ u64::from(tensor.indices[mode][entry])).wrapping_mul(GOLDEN)
        };
        let bit = (modes.iter().fold(0, mix) >> (64 - bits.ilog2())) as usize;
        count += (!seen[bit / 64] >> (bit % 64) & 1) as usize;
        seen[bit / 64] |= 1 << (bit % 64);
        count <= most
    })
}
