//! The exact solution from a Gram matrix.
//!
//! The lasso's dual projects the signal on a polytope, and this is Goldfarb and Idnani's method for that projection.
//! The atom furthest above its threshold enters, while the active atoms' correlations are held at theirs; an atom
//! whose weight reaches zero on the way leaves. An atom in the span of the active ones is exchanged for one of them.

use bytemuck::cast_slice;
use rankwise_linalg::simd::{Isa, Kernel, Lanes, Rows, Simd};

use super::inverse::Inverse;
use super::penalty::{BARRED, ROUNDING};

/// The vectors of correlations that are summed in registers.
const TILE: usize = 4;

/// The rows of a Gram matrix are padded with zeros to a multiple of this.
pub(super) const PADDING: usize = 8 * TILE;

/// A unit atom whose squared distance from a span is below this cannot be told to lie outside it.
const DEPENDENT: f64 = 1e-13;

/// A lasso over unit atoms, known through inner products.
#[derive(Clone, Copy)]
pub(super) struct Products<'a> {
    pub gram: &'a Rows<f64>,
    /// The atoms' inner products with the signal, in one row as long as the Gram matrix's.
    pub targets: &'a Rows<f64>,
    pub thresholds: &'a [f64],
    pub signal_length: f64,
    pub nonnegative: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub atom: usize,
    pub weight: f64,
    sign: f64,
}

/// Independent atoms with their weights, from which the next solution starts.
#[derive(Default)]
pub(super) struct ActiveSet {
    terms: Vec<Term>,
    inverse: Inverse,
    correlations: Rows<f64>,
    thresholds: Rows<f64>,
    /// How far each active atom's correlation is from its threshold.
    drifts: Vec<f64>,
}

impl ActiveSet {
    pub fn clear(&mut self) {
        self.terms.clear();
        self.inverse.clear();
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Moves to the solution, and says whether rounding error let it get there.
    pub fn solve(&mut self, products: Products<'_>) -> bool {
        self.correlations.reshape(1, products.gram.stride());
        self.thresholds.reshape(1, products.gram.stride());
        let (thresholds, padding) =
            self.thresholds.row_mut(0).split_at_mut(products.thresholds.len());
        thresholds.copy_from_slice(products.thresholds);
        padding.fill(BARRED);
        Isa::best().run(Solve(self, products))
    }

    /// Computes the correlations with the residual, and gives the atom furthest above its threshold, with that excess.
    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S, products: Products<'_>) -> (usize, f64) {
        let gram = products.gram.flat::<S::f64s>().as_chunks::<TILE>().0;
        let targets = products.targets.flat::<S::f64s>().as_chunks::<TILE>().0;
        let thresholds = self.thresholds.flat::<S::f64s>().as_chunks::<TILE>().0;
        let correlations = self.correlations.flat_mut::<S::f64s>().as_chunks_mut::<TILE>().0;
        correlations.copy_from_slice(targets);
        // Few rows at a time, so that the processor can fetch ahead in each.
        for terms in self.terms.chunks(16) {
            for (tile, correlations) in correlations.iter_mut().enumerate() {
                let mut sums = *correlations;
                for term in terms {
                    let weight = simd.splat_f64s(-term.weight);
                    for (sum, &entry) in
                        sums.iter_mut().zip(&gram[term.atom * targets.len() + tile])
                    {
                        *sum = simd.mul_add_e_f64s(weight, entry, *sum);
                    }
                }
                *correlations = sums;
            }
        }
        let mirror = simd.splat_f64s(if products.nonnegative { 1.0 } else { -1.0 });
        let [mut most, mut places, mut place] = [simd.splat_f64s(0.0); 3];
        for (&value, &threshold) in
            correlations.as_flattened().iter().zip(thresholds.as_flattened())
        {
            let pull = simd.max_f64s(value, simd.mul_f64s(mirror, value));
            let excess = simd.sub_f64s(pull, threshold);
            places = simd.select_f64s(simd.greater_than_f64s(excess, most), place, places);
            most = simd.max_f64s(most, excess);
            place = simd.add_f64s(place, simd.splat_f64s(S::F64_LANES as f64));
        }
        let (excess, most, places) = (simd.reduce_max_f64s(most), [most], [places]);
        let lane = cast_slice::<_, f64>(&most).iter().position(|&most| most == excess).unwrap_or(0);
        (cast_slice::<_, f64>(&places)[lane] as usize + lane, excess)
    }

    /// Adds to the weights the inverse's image times `direction`, for a step of `limit` or until one reaches zero.
    /// Gives the step, and the place of that weight.
    #[inline(always)]
    fn advance(&mut self, direction: f64, limit: f64) -> (f64, Option<usize>) {
        let (mut step, mut blocker) = (limit, None);
        let image = self.inverse.image();
        for (place, (term, rate)) in self.terms.iter().zip(image).enumerate() {
            let (room, fall) = ((term.sign * term.weight).max(0.0), -direction * term.sign * rate);
            if room < step * fall {
                (step, blocker) = (room / fall, Some(place));
            }
        }
        if step.is_finite() {
            for (term, rate) in self.terms.iter_mut().zip(image) {
                term.weight += step * direction * rate;
            }
        }
        (step, blocker)
    }

    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, place: usize) {
        self.terms.swap_remove(place);
        self.inverse.swap_remove(simd, place);
    }

    /// Brings the active atoms' correlations back to their thresholds, after these change or errors add up.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S) {
        loop {
            self.inverse.apply(simd, self.drifts.iter().copied());
            let (step, Some(place)) = self.advance(1.0, 1.0) else { return };
            self.remove(simd, place);
            self.drifts.swap_remove(place);
            self.drifts.iter_mut().for_each(|drift| *drift *= 1.0 - step);
        }
    }

    /// Raises an atom's weight until its excess is gone, or says that this cannot be done.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, gram: &Rows<f64>, atom: usize, mut excess: f64) -> bool {
        let (row, sign) = (gram.row(atom), self.correlations.row(0)[atom].signum());
        let mut weight = 0.0;
        loop {
            let inside = self.inverse.apply(simd, self.terms.iter().map(|term| row[term.atom]));
            let outside = row[atom] - inside;
            let limit = if outside > DEPENDENT { excess / outside } else { f64::INFINITY };
            let (step, blocker) = self.advance(-sign, limit);
            if !step.is_finite() {
                return false;
            }
            weight += sign * step;
            let Some(place) = blocker else {
                self.inverse.push(outside.sqrt());
                self.terms.push(Term { atom, weight, sign });
                return true;
            };
            excess = (excess - step * outside).max(0.0);
            self.remove(simd, place);
        }
    }
}

struct Solve<'a>(&'a mut ActiveSet, Products<'a>);

impl Kernel for Solve<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> bool {
        let Self(set, products) = self;
        let mut exact = true;
        // Only cycling, which rounding error can cause, takes this many steps.
        for _ in 0..100 + 20 * products.thresholds.len() {
            let (atom, excess) = set.correlate(simd, products);
            let correlations = set.correlations.row(0);
            let drift =
                |term: &Term| correlations[term.atom] - term.sign * products.thresholds[term.atom];
            let size: f64 = set.terms.iter().map(|term| term.weight.abs()).sum();
            let slack = ROUNDING * products.signal_length + 4.0 * f64::EPSILON * size;
            if set.terms.iter().any(|term| drift(term).abs() > slack) {
                set.drifts.clear();
                set.drifts.extend(set.terms.iter().map(drift));
                set.settle(simd);
            } else if excess <= slack {
                return exact;
            } else if !set.enter(simd, products.gram, atom, excess) {
                set.thresholds.row_mut(0)[atom] = BARRED;
                exact = false;
            }
        }
        false
    }
}
