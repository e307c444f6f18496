//! The fibres along one mode, where many entries share each.

use super::records::Records;
use super::slices::{distributed, offsets};
use super::{Sparse, picked};
use crate::shape::size;

/// If about `most` or fewer fibres along `mode` have an entry: those fibres, and the tensor with a 1 for each, whose
/// index in that mode is the fibre's number.
pub(super) fn contracted(tensor: &Sparse, mode: usize, most: usize) -> Option<(Records, Sparse)> {
    let (mut keys, count) = labels(tensor, &tensor.others(mode), most)?;
    let (mut lengths, mut members) = (vec![0_u32; count], vec![0; count]);
    for (entry, &key) in keys.iter().enumerate() {
        lengths[key as usize] += 1;
        members[key as usize] = entry as u32;
    }
    // In order of length, the processor foresees where each fibre ends.
    let by_length = offsets(&lengths, *lengths.iter().max()? as usize + 1);
    let order = distributed(&Vec::from_iter(0..count as u32), &lengths, &by_length);
    let order = &order[by_length[1]..];
    let (mut numbers, mut starts) = (vec![0; count], vec![0]);
    for (number, &key) in order.iter().enumerate() {
        numbers[key as usize] = number as u32;
        starts.push(starts[number] + lengths[key as usize] as usize);
    }
    keys.iter_mut().for_each(|key| *key = numbers[*key as usize]);
    let members = picked(&members, order);
    let mut rest = Sparse {
        shape: tensor.shape.clone(),
        indices: tensor.indices.iter().map(|list| picked(list, &members)).collect(),
        values: vec![1.0; order.len()],
    };
    (rest.shape[mode], rest.indices[mode]) = (order.len(), (0..order.len() as u32).collect());
    Some((Records::new(tensor, &keys, starts, vec![mode]), rest))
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
