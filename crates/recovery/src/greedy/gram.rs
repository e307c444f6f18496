//! The inner products of unit atoms with each other: all at once for many signals, or as they are needed for few.

use rankwise_core::check_memory;
use rankwise_linalg::{Accum, Mat, MatRef, gram, multiply_serial, product};

use super::correlations::{PADDING, leaders};
use super::unit::UnitAtoms;

/// The most atoms whose Gram matrix is formed: 2 GB of it.
const MOST_ATOMS: usize = 1 << 14;

/// The most entries of a sparse or implicit dictionary that are written out.
const MOST_ENTRIES: usize = 1 << 21;

/// A product with dense atoms waits on memory, so this many columns cost little more than one.
const FETCHED: usize = 4;

/// Atoms of no more entries than this stay in the cache, where each column costs as much as the first.
const CACHED: usize = 1 << 17;

/// The most columns that are kept in case their atoms are chosen later.
const KEPT: usize = 64;

/// Up to this length of atom, mirroring a triangle of the Gram matrix takes longer than computing it.
const SHORT: usize = 256;

/// Columns of the Gram matrix, and correlations, have zeros added up to a multiple of [`PADDING`].
pub(super) struct Gram<'a> {
    pub atoms: &'a UnitAtoms<'a>,
    whole: Option<Whole>,
}

struct Whole {
    /// The unit atoms: as rows if they are short, and otherwise as columns.
    atoms: Mat<f64>,
    gram: Mat<f64>,
}

/// Columns of a Gram matrix that is not formed, by atom. Their last bits depend on which were computed together,
/// so they serve one block of signals, whatever thread takes the next.
#[derive(Default)]
pub(super) struct Fetched(Vec<(usize, Vec<f64>)>);

impl<'a> Gram<'a> {
    /// Prepares for about this many steps, over all signals.
    pub fn new(atoms: &'a UnitAtoms<'a>, steps: usize) -> Self {
        let (count, dimension) = (atoms.factors.len(), atoms.dictionary.dimension());
        let width = count.next_multiple_of(PADDING);
        // A step that fetches its column takes about as long as `FETCHED` columns of the whole matrix.
        let formed = steps >= count / FETCHED
            && count <= MOST_ATOMS
            && (atoms.is_dense() || count * dimension <= MOST_ENTRIES)
            && check_memory("the Gram matrix", width, width + 2 * dimension).is_ok();
        let whole = formed.then(|| {
            let mut columns = Mat::zeros(dimension, width);
            (0..count).for_each(|atom| atoms.write(atom, columns.col_as_slice_mut(atom)));
            if dimension > SHORT {
                return Whole { gram: gram(columns.as_ref()), atoms: columns };
            }
            let rows = columns.transpose().to_owned();
            Whole { gram: product(rows.as_ref(), columns.as_ref()), atoms: rows }
        });
        Self { atoms, whole }
    }

    pub fn is_whole(&self) -> bool {
        self.whole.is_some()
    }

    pub fn width(&self) -> usize {
        self.atoms.factors.len().next_multiple_of(PADDING)
    }

    /// Writes the correlations of each signal, a column, to that column of `out`.
    pub fn correlate(&self, signals: MatRef<'_, f64>, out: &mut Mat<f64>) {
        out.resize_with(self.width(), signals.ncols(), |_, _| 0.0);
        match &self.whole {
            Some(Whole { atoms, .. }) => {
                let rows = if signals.nrows() > SHORT { atoms.transpose() } else { atoms.as_ref() };
                multiply_serial(out.as_mut(), Accum::Replace, rows, signals, 1.0);
            }
            None => {
                let products = self.atoms.correlate(signals);
                out.get_mut(..products.nrows(), ..).copy_from(products);
            }
        }
    }

    /// The column of `atom`. If it must be computed, so are those of the atoms with the next largest `correlations`,
    /// which the `steps` to come are likely to choose.
    pub fn column<'s>(
        &'s self,
        atom: usize,
        fetched: &'s mut Fetched,
        correlations: &[f64],
        steps: usize,
    ) -> &'s [f64] {
        if let Some(whole) = &self.whole {
            return whole.gram.col_as_slice(atom);
        }
        let place = fetched.place(atom).unwrap_or_else(|| {
            let mut wanted = vec![atom];
            if self.atoms.is_dense() && self.width() * self.atoms.dictionary.dimension() > CACHED {
                let new =
                    leaders(correlations).filter(|&a| a != atom && fetched.place(a).is_none());
                wanted.extend(new.take(steps.min(FETCHED) - 1));
            }
            self.fetch(&wanted, fetched)
        });
        &fetched.0[place].1
    }

    /// Adds the columns of these atoms in place of the oldest, and gives the place of the first.
    fn fetch(&self, wanted: &[usize], Fetched(kept): &mut Fetched) -> usize {
        let mut entries = Mat::zeros(self.atoms.dictionary.dimension(), wanted.len());
        for (j, &atom) in wanted.iter().enumerate() {
            self.atoms.write(atom, entries.col_as_slice_mut(j));
        }
        let products = self.atoms.correlate(entries.as_ref());
        let room = if self.atoms.is_dense() { KEPT } else { 1 };
        kept.drain(..(kept.len() + wanted.len()).saturating_sub(room));
        for (j, &atom) in wanted.iter().enumerate() {
            let mut column = Vec::with_capacity(self.width());
            column.extend_from_slice(products.col_as_slice(j));
            column.resize(self.width(), 0.0);
            kept.push((atom, column));
        }
        kept.len() - wanted.len()
    }
}

impl Fetched {
    fn place(&self, atom: usize) -> Option<usize> {
        self.0.iter().position(|column| column.0 == atom)
    }
}
