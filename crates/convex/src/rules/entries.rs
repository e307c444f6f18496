//! Vectors and matrices entry by entry, for when their entries differ in sign or curvature.

use super::Prover;
use super::algebra::TERM_COST;
use crate::{Expr, Kind, Shape};

/// The most entries that are written out.
const MOST_ENTRIES: usize = 1024;

impl Prover<'_, '_> {
    /// An expression that combines or picks entries, in terms of scalars.
    pub(super) fn written_out(&mut self, expr: &Expr) -> Option<Expr> {
        let has_entries = |expr: &Expr| expr.shape() != Shape::SCALAR;
        (expr.operands().iter().any(has_entries)
            || matches!(super::applied(expr), Some(("sum", _))))
        .then_some(())?;
        let mut entries = self.entries(expr)?;
        if has_entries(expr) { Some(Expr::stack(entries)) } else { entries.pop() }
    }

    pub(super) fn entries(&mut self, expr: &Expr) -> Option<Vec<Expr>> {
        let size = expr.shape().size();
        (size <= MOST_ENTRIES).then(|| (0..size).map(|place| self.entry(expr, place)).collect())?
    }

    /// The entry at this place, with the index moved as far inside as it goes. A scalar is at every place.
    pub(super) fn entry(&mut self, expr: &Expr, place: usize) -> Option<Expr> {
        self.budget.spend(TERM_COST).then_some(())?;
        let Shape { columns, .. } = expr.shape();
        let place = place % expr.shape().size();
        let (row, column) = (place / columns, place % columns);
        let picked =
            || if expr.shape() == Shape::SCALAR { expr.clone() } else { expr.entry(row, column) };
        Some(match expr.kind() {
            Kind::Constant(array) => array.values()[place].into(),
            Kind::Variable(_) if row < column => expr.entry(column, row),
            Kind::Gather(sources, places) => {
                let mut place = places[place];
                let source = sources.iter().find(|source| {
                    place.checked_sub(source.shape().size()).map(|rest| place = rest).is_none()
                })?;
                self.entry(source, place)?
            }
            Kind::MatrixProduct([a, b]) => {
                let inner = Some(a.shape().columns).filter(|&inner| inner <= MOST_ENTRIES)?;
                let term = |at| {
                    Some(self.entry(a, row * inner + at)? * self.entry(b, at * columns + column)?)
                };
                (0..inner).map(term).sum::<Option<_>>()?
            }
            Kind::Apply(atom, arguments) if atom.name() == "sum" => arguments
                .iter()
                .map(|it| Some(self.entries(it)?.into_iter().sum::<Expr>()))
                .sum::<Option<_>>()?,
            _ if is_entrywise(expr) => {
                let operands = expr.operands().iter().map(|operand| self.entry(operand, place));
                expr.with_operands(operands.collect::<Option<_>>()?)
            }
            _ => picked(),
        })
    }
}

/// Whether each entry is one and the same function of the operands' entries at its place.
pub(super) fn is_entrywise(expr: &Expr) -> bool {
    match expr.kind() {
        Kind::Sum(_)
        | Kind::Negation(_)
        | Kind::Product(_)
        | Kind::Quotient(_)
        | Kind::Power(_) => true,
        Kind::Apply(atom, _) => atom.is_entrywise(),
        _ => false,
    }
}
