//! Entries grouped by their index in one mode.

use std::borrow::Cow;

use super::Sparse;

/// Group i owns `offsets[i]..offsets[i + 1]` of the values, and of each list of indices.
pub(crate) struct Slices<'a> {
    pub(super) offsets: Vec<usize>,
    pub(super) values: Cow<'a, [f64]>,
    /// Each other mode, and the entries' indices in it.
    pub(super) indices: Vec<(usize, Cow<'a, [u32]>)>,
}

impl<'a> Slices<'a> {
    /// The slices of `mode`. Within each, entries are in row-major order.
    pub fn new(tensor: &'a Sparse, mode: usize) -> Self {
        let keys = &tensor.indices[mode];
        let offsets = offsets(keys, tensor.shape[mode]);
        let indices = tensor.others(mode).into_iter().map(|other| {
            let list = &tensor.indices[other];
            (other, if mode == 0 { list.into() } else { distributed(list, keys, &offsets).into() })
        });
        let values = match mode {
            0 => Cow::from(&tensor.values),
            _ => distributed(&tensor.values, keys, &offsets).into(),
        };
        Self { indices: indices.collect(), values, offsets }
    }

    pub(super) fn count(&self) -> usize {
        self.offsets.len() - 1
    }
}

/// Where each key below `count` starts once the `keys` are sorted, and where the last ends.
pub(super) fn offsets(keys: &[u32], count: usize) -> Vec<usize> {
    let mut offsets = vec![0; count + 1];
    keys.iter().for_each(|&key| offsets[key as usize + 1] += 1);
    (0..count).for_each(|key| offsets[key + 1] += offsets[key]);
    offsets
}

/// The items in the stable order of their `keys`, which have these [`offsets`].
pub(super) fn distributed<T: Copy + Default>(
    items: &[T],
    keys: &[u32],
    offsets: &[usize],
) -> Vec<T> {
    let (mut next, mut out) = (offsets.to_vec(), vec![T::default(); items.len()]);
    for (&item, &key) in items.iter().zip(keys) {
        let slot = &mut next[key as usize];
        out[*slot] = item;
        *slot += 1;
    }
    out
}
