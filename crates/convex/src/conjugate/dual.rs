//! The conjugate of Σ w·g(Mx + b) + c·x + d, if the rows of all the M are independent.
//!
//! It is Σ (w·g*(z/w) − b·z) − d, for the one z that has Σ Mᵀz = y − c, and +∞ if there is none.

use super::terms::Sum;
use crate::minimize::algebra::Row;
use crate::minimize::flat::{Reduced, reduce};
use crate::{Array, Expr, Function, Shape, Variable, Variables};

/// The most coordinates that a closed form ties together. Its size goes as their square.
pub(super) const MOST_TIED: usize = 300;

pub(super) fn formula(sum: &Sum, variables: &Variables) -> Option<Function> {
    let writer = Writer::new(variables);
    let (duals, conditions) = solve(sum, &writer)?;
    let (mut duals, mut parts, mut domain) = (duals.into_iter(), Vec::new(), Vec::new());
    let mut affine = Row { slopes: Vec::new(), offset: -sum.constant };
    for term in &sum.terms {
        let mut own = Vec::new();
        for (row, dual) in term.rows.iter().zip(duals.by_ref()) {
            affine.add(-row.offset, &dual);
            own.push(Row::default());
            own.last_mut()?.add(term.weight.recip(), &dual);
        }
        let (value, finite) = term.outer.conjugate(&writer.array(&own, term.shape))?;
        parts.push(scaled(term.weight, value));
        domain.extend(finite);
    }
    affine.merge();
    parts.extend(writer.summands(&affine));
    domain.extend(conditions.iter().map(|row| writer.scalar(row).equals(0.0)));
    Function::on(parts.into_iter().filter(|part| *part != 0.0.into()).sum::<Expr>(), domain).ok()
}

/// Each entry of z as a function of y, and the functions of y that must be zero.
fn solve(sum: &Sum, writer: &Writer<'_>) -> Option<(Vec<Row>, Vec<Row>)> {
    let terms = sum.terms.iter().enumerate();
    let rows =
        Vec::from_iter(terms.flat_map(|(k, term)| term.rows.iter().map(move |row| (k, row))));
    let mut users = vec![Vec::new(); sum.slopes.len()];
    for (place, (_, row)) in rows.iter().enumerate() {
        row.slopes.iter().for_each(|&(at, _)| users[at].push(place));
    }
    // The two mirrored entries of a matrix in one term share their coordinate equally.
    let is_alone = |at: usize| match users[at][..] {
        [only] => rows[only].1.slopes.len() == 1,
        [a, b] => {
            let (term, first) =
                (&sum.terms[rows[a].0], rows.partition_point(|it| it.0 < rows[a].0));
            let (Shape { rows: size, columns }, (i, j)) = (term.shape, (a - first, b - first));
            rows[a] == rows[b]
                && rows[a].1.slopes.len() == 1
                && size == columns
                && j == i % size * size + i / size
        }
        _ => false,
    };
    let (alone, tied): (Vec<_>, Vec<_>) = (0..users.len()).partition(|&at| is_alone(at));
    let mut duals = vec![None; rows.len()];
    for at in alone {
        let divisor = rows[users[at][0]].1.slopes[0].1 * users[at].len() as f64;
        let slopes = vec![(at, writer.counts[at] / divisor)];
        let dual = Row { slopes, offset: -sum.slopes[at] / divisor };
        users[at].iter().for_each(|&place| duals[place] = Some(dual.clone()));
    }
    let unknown = Vec::from_iter((0..rows.len()).filter(|&place| duals[place].is_none()));
    let (k, n) = (unknown.len(), tied.len());
    if k > n || n > MOST_TIED {
        return None;
    }
    let equations = tied.iter().enumerate().map(|(i, &at)| {
        let mut equation = Vec::from_iter(unknown.iter().map(|&place| rows[place].1.slope(at)));
        equation.resize(k + n, 0.0);
        equation[k + i] = -writer.counts[at];
        equation.push(sum.slopes[at]);
        equation
    });
    let Reduced { solved, left, .. } = reduce(equations, k);
    let other_side = |equation: &[f64]| {
        let mut row = Row::default();
        row.add(-1.0, &Row::sparse(&tied, &equation[k..k + n], equation[k + n]));
        row
    };
    solved.iter().for_each(|(pivot, equation)| duals[unknown[*pivot]] = Some(other_side(equation)));
    let conditions = left.iter().map(|equation| other_side(equation)).collect();
    Some((duals.into_iter().collect::<Option<_>>()?, conditions))
}

/// A multiple of an expression, written as a person would.
pub(super) fn scaled(factor: f64, expr: Expr) -> Expr {
    match factor {
        _ if factor == 0.0 || expr == 0.0.into() => 0.0.into(),
        ..0.0 => -scaled(-factor, expr),
        1.0 => expr,
        _ if factor.recip().fract() == 0.0 => expr / factor.recip(),
        _ => factor * expr,
    }
}

/// Writes affine functions of the coordinates as expressions in the variables.
struct Writer<'a> {
    /// The variable of each coordinate, and its place there.
    places: Vec<(&'a Variable, usize)>,
    /// How many entries each coordinate stands for.
    counts: Vec<f64>,
}

impl<'a> Writer<'a> {
    fn new(variables: &'a Variables) -> Self {
        let (mut places, mut counts) = (Vec::new(), vec![0.0; variables.dimension()]);
        for variable in variables.list() {
            places.resize(variable.first + variable.dimension(), (variable, 0));
            for place in 0..variable.expr.shape().size() {
                places[variable.coordinate(place)].1 = place;
                counts[variable.coordinate(place)] += 1.0;
            }
        }
        Self { places, counts }
    }

    fn summands(&self, row: &Row) -> impl Iterator<Item = Expr> {
        let terms = row.slopes.iter().map(|&(at, slope)| {
            let (Variable { expr, .. }, place) = self.places[at];
            let entry = match expr.shape() {
                Shape::SCALAR => expr.clone(),
                Shape { columns, .. } => expr.entry(place / columns, place % columns),
            };
            scaled(slope, entry)
        });
        terms.chain((row.offset != 0.0).then(|| row.offset.into()))
    }

    fn scalar(&self, row: &Row) -> Expr {
        self.summands(row).sum()
    }

    fn array(&self, rows: &[Row], shape: Shape) -> Expr {
        match rows {
            [only] => self.scalar(only),
            _ => self.whole(rows, shape).unwrap_or_else(|| {
                let entries = rows.iter().map(|row| self.scalar(row)).collect();
                Expr::gather(entries, (0..rows.len()).collect(), shape)
            }),
        }
    }

    /// The same, if it is a multiple of a whole variable plus constants.
    fn whole(&self, rows: &[Row], shape: Shape) -> Option<Expr> {
        let &(first, slope) = rows[0].slopes.first()?;
        let variable = Some(self.places[first].0).filter(|it| it.expr.shape() == shape)?;
        let is_whole =
            (0..).zip(rows).all(|(at, row)| row.slopes == [(variable.coordinate(at), slope)]);
        let multiple = is_whole.then(|| scaled(slope, variable.expr.clone()))?;
        let offsets = Vec::from_iter(rows.iter().map(|row| row.offset));
        Some(match offsets.iter().all(|&offset| offset == offsets[0]) {
            true if offsets[0] == 0.0 => multiple,
            true => multiple + offsets[0],
            false => multiple + Array::new(shape, offsets).ok()?,
        })
    }
}
