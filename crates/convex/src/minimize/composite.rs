//! Takes a problem apart into a smooth function and a piece for each coordinate, for the proximal method.

use rankwise_linalg::{Mat, MatRef, dot, gram, product};

use super::algebra::{Row, add_cross_terms};
use super::newton::MOST;
use super::outcome::Found;
use super::problem::Problem;
use super::proximal::{Piece, Proximal, Smooth};
use super::tape::{Smoothed, Tape, column};
use crate::graph::{Id, Op, Unary};

/// Up to so many coordinates, Newton's method is the quicker for all but quadratics.
pub(super) const TINY: usize = 8;

/// The minimum of a convex problem, if it has this form and the method can vouch for it.
pub(super) fn solve(problem: &Problem<'_>) -> Option<Found> {
    let is_bound = |id: Id| problem.forms.line(id).is_some();
    let is_box = problem.slacks().all(|slack| !slack.is_strict && is_bound(slack.id))
        && problem.equalities.iter().copied().all(is_bound);
    let bounds = is_box.then(|| problem.bounds())?;
    if bounds.is_empty() || bounds.iter().any(|bounds| bounds.is_empty()) {
        return None;
    }
    let mut pieces = Vec::from_iter(bounds.into_iter().map(Piece::within));
    let terms = take_kinks(problem, &mut pieces);
    let mut found = match Quadratic::of(problem, &terms) {
        Some(quadratic) => Proximal::new(quadratic, pieces).solve(&problem.start)?,
        None if problem.dimension() <= TINY => return None,
        None => {
            let roots = Vec::from_iter(terms.curved.iter().map(|term| term.1));
            let mut smoothed = Smoothed::new(problem, &problem.graph().needed(&roots));
            let mut copies =
                Vec::from_iter(terms.curved.iter().map(|&(w, id)| (w, smoothed.copy(id))));
            let slopes = terms.affine.slopes.iter();
            copies.extend(slopes.map(|&(at, w)| (w, smoothed.graph.add(Op::Coordinate(at)))));
            copies.push((1.0, smoothed.graph.constant(terms.affine.offset)));
            let root = (!smoothed.has_kinks).then(|| smoothed.graph.linear(copies))?;
            Proximal::new(Tape::new(&smoothed, root)?, pieces).solve(&problem.start)?
        }
    };
    found.value = problem.values(&found.point)[problem.objective.index()];
    found.value.is_finite().then_some(found)
}

/// Moves the absolute values and hinges of single coordinates into their pieces, and gives the objective's other terms.
fn take_kinks(problem: &Problem<'_>, pieces: &mut [Piece]) -> Terms {
    let forms = &problem.forms;
    let (mut affine, curved) = forms.spread([(1.0, problem.objective)]);
    let mut terms = Vec::new();
    for (weight, id) in curved {
        // max(a, b) is (a + b + |a − b|) / 2.
        let (share, (lead, rest), mean) = match *problem.graph().op(id) {
            Op::Unary(Unary::Abs, x) => (weight, forms.spread([(1.0, x)]), None),
            Op::Max(a, b) => (weight / 2.0, forms.spread([(1.0, a), (-1.0, b)]), Some([a, b])),
            _ => (weight, Default::default(), None),
        };
        if let ([(at, slope)], []) = (&lead.slopes[..], &rest[..])
            && pieces[*at].add_kink(share * slope.abs(), -lead.offset / slope + 0.0)
        {
            terms.extend(mean.into_iter().flatten().map(|side| (share, side)));
        } else {
            terms.push((weight, id));
        }
    }
    let (means, curved) = forms.spread(terms);
    affine.add(1.0, &means);
    affine.merge();
    Terms { affine, curved }
}

/// An affine function plus nodes with weights.
struct Terms {
    affine: Row,
    curved: Vec<(f64, Id)>,
}

/// ½ xᵀHx + sᵀx + c.
struct Quadratic {
    hessian: Mat<f64>,
    slopes: Vec<f64>,
    constant: f64,
    floor: f64,
}

impl Quadratic {
    /// It is `None` too if the Hessian would be far larger than the graph.
    fn of(problem: &Problem<'_>, Terms { affine, curved }: &Terms) -> Option<Self> {
        let n = problem.dimension();
        if n > MOST || n * n > (8 * problem.graph().work()).max(1 << 16) {
            return None;
        }
        let (mut slopes, mut constant) = (affine.dense(n), affine.offset);
        let (mut hessian, mut long) = (Mat::<f64>::zeros(n, n), Vec::new());
        let mut is_squares = affine.slopes.is_empty();
        for &(weight, id) in curved {
            let (a, other) = problem.forms.factors(id)?;
            let (b, is_square) = (other.as_ref().unwrap_or(&a), other.is_none() && weight > 0.0);
            constant += add_cross_terms(&mut slopes, weight, &a, b);
            is_squares &= is_square;
            if is_square && 8 * a.slopes.len() > n {
                let (first, root) = (long.len(), (2.0 * weight).sqrt());
                long.resize(first + n, 0.0);
                a.slopes.iter().for_each(|&(at, slope)| long[first + at] = root * slope);
                continue;
            }
            for &(i, left) in &a.slopes {
                for &(j, right) in &b.slopes {
                    hessian[(i, j)] += weight * left * right;
                    hessian[(j, i)] += weight * left * right;
                }
            }
        }
        hessian += gram(MatRef::from_row_major_slice(&long, long.len() / n, n));
        let floor = if is_squares { affine.offset } else { f64::NEG_INFINITY };
        Some(Self { hessian, slopes, constant, floor })
    }
}

impl Smooth for Quadratic {
    fn value_and_gradient(&mut self, point: &[f64]) -> (f64, Vec<f64>) {
        let bent = product(self.hessian.as_ref(), column(point));
        let bent = bent.col_as_slice(0);
        let value = dot(point, bent) / 2.0 + dot(point, &self.slopes) + self.constant;
        (value, bent.iter().zip(&self.slopes).map(|(a, b)| a + b).collect())
    }

    fn hessian_in(&mut self, _: &[f64], free: &[usize]) -> Option<Mat<f64>> {
        Some(Mat::from_fn(free.len(), free.len(), |i, j| self.hessian[(free[i], free[j])]))
    }

    fn stiffness(&self, at: usize) -> f64 {
        Some(self.hessian[(at, at)]).filter(|&bend| bend > 0.0).unwrap_or(1.0)
    }

    fn floor(&self) -> f64 {
        self.floor
    }

    fn work(&self) -> usize {
        self.slopes.len().pow(2)
    }

    fn may_underflow(&self) -> bool {
        false
    }
}

impl Smooth for Tape<'_> {
    fn value_and_gradient(&mut self, point: &[f64]) -> (f64, Vec<f64>) {
        (self.evaluate(point), self.gradient())
    }

    fn hessian_in(&mut self, point: &[f64], free: &[usize]) -> Option<Mat<f64>> {
        self.evaluate(point);
        self.hessian(Mat::from_fn(point.len(), free.len(), |i, j| f64::from(i == free[j])).as_ref())
    }

    fn stiffness(&self, _: usize) -> f64 {
        1.0
    }

    fn floor(&self) -> f64 {
        self.least()
    }

    fn work(&self) -> usize {
        self.operations()
    }

    fn may_underflow(&self) -> bool {
        true
    }
}
