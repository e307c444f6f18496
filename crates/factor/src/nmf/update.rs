//! Half an iteration: one factor improved while the other stays fixed.

use std::ops::Range;

use rankwise_linalg::Mat;
use rankwise_linalg::simd::{Isa, Kernel, Lanes};

use super::bands::for_bands;
use super::hals;
use super::line::{Basis, Line, Scratch};
use super::penalty::Penalty;
use super::problem::{Problem, Side};
use super::products::Products;
use super::real::{Real, by_rows, store_rows, zeros};
use super::table::{Entries, Table};

/// A way to improve a factor, with its view of the data. Its arrays are for rows, then for columns.
pub(super) enum Updater<'a, T> {
    /// Lines share a Gram matrix.
    Together { data: Products<'a, T>, targets: [Mat<T>; 2], half_squares: f64 },
    /// Lines are taken singly.
    Singly { table: Table<'a, T>, bands: [Vec<Range<usize>>; 2] },
}

impl<'a, T: Real> Updater<'a, T> {
    /// It uses `products`, if there are any already and it has need of them.
    pub fn new(
        problem: &Problem<'a>,
        products: Option<Products<'a, T>>,
        k: usize,
        squares: f64,
    ) -> Self {
        let sides = [Side::Rows, Side::Columns];
        if problem.shares_gram() {
            let data = products.unwrap_or_else(|| Products::new(problem, k));
            let targets = sides.map(|side| zeros(problem.lines(side), k));
            return Self::Together { data, targets, half_squares: 0.5 * squares };
        }
        drop(products);
        let table = Table::new(problem.data, problem.unit);
        Self::Singly { bands: sides.map(|side| table.bands(side, k)), table }
    }

    /// Improves `moving`. For the columns it returns the new loss.
    pub fn improve(
        &mut self,
        problem: &Problem<'_>,
        side: Side,
        fixed: &Mat<T>,
        moving: &mut Mat<T>,
        penalties: &[Penalty],
    ) -> f64 {
        let (table, bands) = match self {
            Self::Together { data, targets, half_squares } => {
                let targets = &mut targets[side as usize];
                data.multiply(side, fixed, targets);
                let (lines, k) = moving.shape();
                let sweeps = hals::worthwhile_sweeps(problem.stored() / lines, k);
                return *half_squares + hals::improve(fixed, targets, sweeps, moving, penalties);
            }
            Self::Singly { table, bands } => (&*table, &bands[side as usize]),
        };
        let basis = &Basis::new(problem, fixed);
        let losses = for_bands(moving.as_mut(), bands, |band, moving| {
            let (scratch, codes, mut loss) = (&mut Scratch::new(), &mut vec![0.0; basis.k], 0.0);
            let mut rows = by_rows(moving.as_ref());
            table.visit(side, band, &mut |line, entries| {
                let row = rows.row_mut(line);
                codes.iter_mut().zip(&*row).for_each(|(to, &from)| *to = from.into());
                loss += Isa::best().run(Step { basis, entries, scratch, codes, penalties, side });
                row.iter_mut().zip(&*codes).for_each(|(to, &from)| *to = T::of(from));
            });
            store_rows(rows.flat(), rows.stride(), moving);
            loss
        });
        losses.iter().sum()
    }
}

struct Step<'a, T> {
    basis: &'a Basis<T>,
    entries: Entries<'a, T>,
    scratch: &'a mut Scratch<T>,
    codes: &'a mut [f64],
    penalties: &'a [Penalty],
    side: Side,
}

impl<T: Real> Kernel for Step<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> f64 {
        let Self { basis, entries, scratch, codes, penalties, side } = self;
        let mut line = Line::new(simd, basis, entries, scratch);
        line.fit(codes);
        line.sweep(codes, penalties);
        if side == Side::Rows {
            return 0.0;
        }
        line.fit(codes);
        line.loss(codes)
    }
}
