//! What the way in which a matrix is written shows: its factors, and whether it is symmetric.

use crate::graph::Lowered;
use crate::{Expr, Kind, Shape, Variables};

/// The most parts that one question visits. Shared parts could otherwise make that exponential.
const MOST_VISITS: usize = 1 << 20;

/// A product is split no further once it has so many factors.
const MOST_FACTORS: usize = 64;

/// An expression as scalars times a product of matrices.
#[derive(Default)]
pub(crate) struct Chain {
    pub scalars: Vec<Expr>,
    pub factors: Vec<Expr>,
}

impl Chain {
    pub fn of(expr: &Expr) -> Self {
        let mut chain = Self::default();
        chain.push(expr, false);
        chain
    }

    /// The product of the scalars.
    pub fn weight(&self) -> Expr {
        self.scalars.iter().cloned().reduce(|a, b| a * b).unwrap_or_else(|| 1.0.into())
    }

    /// Whether splitting found anything.
    pub fn is_split(&self) -> bool {
        self.scalars.len() + self.factors.len() > 1
    }

    fn push(&mut self, expr: &Expr, is_transposed: bool) {
        let scales = |by: &Expr, x: &Expr| by.shape() == Shape::SCALAR && x.shape() != by.shape();
        let has_room = self.factors.len() < MOST_FACTORS;
        let (scalar, rest) = match (expr.kind(), transposed_source(expr)) {
            (Kind::MatrixProduct([a, b]), _) if has_room => {
                let pair = if is_transposed { [b, a] } else { [a, b] };
                return pair.into_iter().for_each(|factor| self.push(factor, is_transposed));
            }
            (_, Some(source)) => return self.push(source, !is_transposed),
            (Kind::Negation([x]), _) => ((-1.0).into(), x),
            (Kind::Product([by, x]) | Kind::Product([x, by]), _) if scales(by, x) => {
                (by.clone(), x)
            }
            (Kind::Quotient([x, by]), _) if scales(by, x) => (1.0 / by, x),
            _ if is_transposed && !is_symmetric(expr) => {
                return self.factors.push(expr.transpose());
            }
            _ => return self.factors.push(expr.clone()),
        };
        self.scalars.push(scalar);
        self.push(rest, is_transposed);
    }
}

/// The expression of which this one is written as the transpose.
fn transposed_source(expr: &Expr) -> Option<&Expr> {
    let Kind::Gather(sources, _) = expr.kind() else { return None };
    let [source] = &sources[..] else { return None };
    (source.shape().size() == expr.shape().size() && source.transpose() == *expr).then_some(source)
}

/// Whether a matrix is proved symmetric wherever it is defined.
pub(crate) fn is_symmetric(x: &Expr) -> bool {
    are_transposes(x, x)
}

/// Whether one matrix is proved to be the transpose of another.
pub(crate) fn are_transposes(a: &Expr, b: &Expr) -> bool {
    Mirror { visits: 0 }.pair(a, b)
}

struct Mirror {
    visits: usize,
}

impl Mirror {
    fn pair(&mut self, a: &Expr, b: &Expr) -> bool {
        let Shape { rows, columns } = a.shape();
        self.visits += 1;
        if self.visits > MOST_VISITS || b.shape() != (Shape { rows: columns, columns: rows }) {
            return false;
        }
        if a.shape() == Shape::SCALAR {
            return a == b;
        }
        if transposed_source(a) == Some(b) || transposed_source(b) == Some(a) {
            return true;
        }
        let (left, right) = (Chain::of(a), Chain::of(b));
        if left.is_split() || right.is_split() {
            return left.scalars == right.scalars
                && left.factors.len() == right.factors.len()
                && self.pairs(&left.factors, right.factors.iter().rev());
        }
        let (a, b) = (&left.factors[0], &right.factors[0]);
        match (a.kind(), b.kind()) {
            (Kind::Variable(_), Kind::Variable(_)) => a == b,
            (Kind::Sum(a), Kind::Sum(b)) => self.sums(a, b),
            (Kind::Product(a), Kind::Product(b))
            | (Kind::Quotient(a), Kind::Quotient(b))
            | (Kind::Power(a), Kind::Power(b)) => self.pairs(a, b.iter()),
            (Kind::Apply(f, x), Kind::Apply(g, y)) if f.name() == g.name() => match f.name() {
                "diag" => x == y,
                name => {
                    (f.is_entrywise() || matches!(name, "inv" | "matrix_power"))
                        && x.len() == y.len()
                        && self.pairs(x, y.iter())
                }
            },
            _ => have_mirrored_nodes(a, b) == Some(true),
        }
    }

    fn pairs<'e>(&mut self, a: &[Expr], b: impl Iterator<Item = &'e Expr>) -> bool {
        a.iter().zip(b).all(|(a, b)| self.pair(a, b))
    }

    /// Whether the terms pair off, in any order.
    fn sums(&mut self, a: &[Expr], b: &[Expr]) -> bool {
        let mut unpaired = Vec::from_iter(b.iter().rev());
        a.len() == b.len()
            && a.iter().all(|term| {
                let place = unpaired.iter().rposition(|other| self.pair(term, other));
                place.map(|place| unpaired.remove(place)).is_some()
            })
    }
}

/// Whether the entries that face each other are the same scalar operations.
fn have_mirrored_nodes(a: &Expr, b: &Expr) -> Option<bool> {
    let variables = Variables::of([a, b]).ok()?;
    let mut lowered = Lowered::new(&variables);
    Some(lowered.add(a).ok()?.ids == lowered.add(&b.transpose()).ok()?.ids)
}
