//! Orthogonal matching pursuit of one signal, from columns of the Gram matrix or from products alone.

use rankwise_linalg::MatRef;
use rankwise_linalg::simd::{Isa, Rows};

use super::batch::Code;
use super::correlations::{Orthogonalise, PADDING, Subtract};
use super::factor::Factor;
use super::goal::Course;
use super::gram::{Fetched, Gram};
use super::unit::UnitAtoms;

/// The memory of a pursuit that never forms the residual, reused from signal to signal.
#[derive(Default)]
pub(super) struct Pursuer {
    factor: Factor,
    fetched: Fetched,
    /// The inner products of each orthonormal direction, a row, with all atoms.
    directions: Rows<f64>,
    overlaps: Vec<f64>,
    distances: Vec<f64>,
}

impl Pursuer {
    /// Starts from the signal's `correlations`, and leaves them spent.
    pub fn pursue(
        &mut self,
        gram: &Gram<'_>,
        correlations: &mut [f64],
        mut course: Course,
        order_recursive: bool,
    ) -> Code {
        let Self { factor, fetched, directions, overlaps, distances } = self;
        let (isa, width) = (Isa::best(), correlations.len());
        // An odd number of tiles keeps the rows from competing for the same sets of the cache.
        let stride = width | PADDING;
        factor.clear();
        distances.clear();
        distances.resize(if order_recursive { width } else { 0 }, 1.0);
        let mut atom = isa.run(Subtract { correlations, term: None });
        while !course.is_over() && !course.is_negligible(correlations[atom]) {
            let (chosen, products) = (factor.atoms().len(), directions.flat::<f64>());
            overlaps.clear();
            overlaps.extend((0..chosen).map(|i| products[i * stride + atom]));
            let Some((pivot, length)) = factor.push(atom, overlaps, correlations[atom]) else {
                break;
            };
            course.advance(length);
            if course.is_over() {
                break;
            }
            directions.reshape(chosen + 1, stride);
            atom = isa.run(Orthogonalise {
                column: gram.column(atom, fetched, correlations, course.steps_left()),
                overlaps,
                pivot,
                length,
                directions: directions.flat_mut(),
                correlations,
                distances: order_recursive.then_some(distances),
            });
        }
        course.finish(factor.terms())
    }
}

/// The pursuit for atoms whose products are cheap. Beyond the triangular factor it keeps only a few vectors.
pub(super) fn pursue_by_products(
    atoms: &UnitAtoms<'_>,
    signal: MatRef<'_, f64>,
    mut course: Course,
) -> Code {
    let (mut factor, mut entries) = (Factor::default(), signal.to_owned());
    while !course.is_over() {
        let residual = signal - atoms.combine(&factor.terms());
        let correlations = atoms.correlate(residual.as_ref());
        let larger = |best: (usize, f64), (atom, &correlation): (usize, &f64)| {
            if correlation.abs() > best.1.abs() { (atom, correlation) } else { best }
        };
        let (atom, correlation) =
            correlations.col_as_slice(0).iter().enumerate().fold((0, 0.0), larger);
        if course.is_negligible(correlation) {
            break;
        }
        atoms.write(atom, entries.col_as_slice_mut(0));
        let mut overlaps = atoms.correlate_some(factor.atoms(), entries.as_ref());
        factor.solve(&mut overlaps);
        let Some((_, length)) = factor.push(atom, &overlaps, correlation) else { break };
        course.advance(length);
    }
    course.finish(factor.terms())
}
