//! Expressions and constraints in forms that exact algebra can read.

use rustc_hash::FxHashMap;

use super::interior::Condition;
use crate::graph::{Entries, Graph, Id, Op, Unary};
use crate::{Expr, Kind, Relation, Shape, atoms};

/// The most rows of a matrix whose minors are written out.
const MOST_ROWS: usize = 3;

/// The most inequalities into which one is split.
const MOST_BRANCHES: usize = 16;

/// The most nodes that are looked at to split one.
const MOST_VISITS: usize = 256;

/// An expression with polynomials for the determinants inside atoms of small matrices.
pub fn with_determinants(expr: &Expr) -> Expr {
    let mut changed = FxHashMap::<_, Expr>::default();
    for part in Expr::parts([expr]) {
        let new = |operand: &Expr| changed.get(&operand.address()).unwrap_or(operand).clone();
        let small = match part.kind() {
            Kind::Apply(atom, all) if all.first().is_some_and(|x| x.shape().rows <= MOST_ROWS) => {
                Some((atom.name(), &all[0]))
            }
            _ => None,
        };
        let restated = match small {
            Some(("log_det", x)) => atoms::log(atoms::det(new(x))),
            Some(("det_rootn", x)) => atoms::det(new(x)).pow(1.0 / x.shape().rows as f64),
            Some(("tr_inv", x)) => atoms::trace(atoms::inv(new(x))),
            _ if part.operands().iter().any(|it| changed.contains_key(&it.address())) => {
                part.with_operands(part.operands().iter().map(new).collect())
            }
            _ => continue,
        };
        changed.insert(part.address(), restated);
    }
    changed.remove(&expr.address()).unwrap_or_else(|| expr.clone())
}

/// Conditions that together say the same as one: an inequality for each branch of an absolute value or maximum, and
/// for each leading minor of a small definite matrix.
pub fn conditions(graph: &mut Graph, (slack, relation): Condition) -> Vec<Condition> {
    let column = |ids: Vec<Id>| Entries { shape: Shape { rows: ids.len(), columns: 1 }, ids };
    let n = slack.shape.rows;
    match relation {
        Relation::AtLeast | Relation::Above => {
            let split = |&id: &Id| {
                branches(graph, id, false, &mut MOST_VISITS.clone()).unwrap_or_else(|| vec![id])
            };
            vec![(column(slack.ids.iter().flat_map(split).collect()), relation)]
        }
        Relation::Definite if n <= MOST_ROWS => {
            let mean =
                |at: usize| graph.linear([at, at % n * n + at / n].map(|at| (0.5, slack.ids[at])));
            let entries = Vec::from_iter((0..n * n).map(mean));
            let rows = Vec::from_iter(entries.chunks(n));
            let minors = (1..=n).map(|size| minor(graph, &rows[..size], &Vec::from_iter(0..size)));
            vec![(column(minors.collect()), Relation::Above), (slack, relation)]
        }
        _ => vec![(slack, relation)],
    }
}

fn minor(graph: &mut Graph, rows: &[&[Id]], columns: &[usize]) -> Id {
    let Some((first, others)) = rows.split_first() else { return graph.constant(1.0) };
    let terms =
        Vec::from_iter(columns.iter().zip([1.0, -1.0].into_iter().cycle()).map(|(&j, sign)| {
            let rest = Vec::from_iter(columns.iter().copied().filter(|&other| other != j));
            let cofactor = minor(graph, others, &rest);
            (sign, graph.product(first[j], cofactor))
        }));
    graph.linear(terms)
}

/// Nodes of which this one is the greatest, or else the least, unless there are too many.
fn branches(graph: &mut Graph, id: Id, is_greatest: bool, visits: &mut usize) -> Option<Vec<Id>> {
    *visits = visits.checked_sub(1)?;
    let all = match graph.op(id).clone() {
        Op::Max(a, b) if is_greatest => {
            [branches(graph, a, true, visits)?, branches(graph, b, true, visits)?].concat()
        }
        Op::Unary(Unary::Abs, x) if is_greatest => {
            let negative = graph.linear([(-1.0, x)]);
            [branches(graph, x, true, visits)?, branches(graph, negative, true, visits)?].concat()
        }
        Op::Quotient(top, bottom) if graph.as_constant(bottom).is_some_and(|it| it > 0.0) => {
            let tops = branches(graph, top, is_greatest, visits)?;
            tops.into_iter().map(|top| graph.quotient(top, bottom)).collect()
        }
        Op::Linear(terms) => {
            let mut sums = vec![Vec::new()];
            for (weight, term) in terms {
                let choices = branches(graph, term, is_greatest == (weight > 0.0), visits)?;
                (sums.len() * choices.len() <= MOST_BRANCHES).then_some(())?;
                let with = |choice: Id| {
                    sums.iter().map(move |sum| [sum, &[(weight, choice)][..]].concat())
                };
                sums = choices.into_iter().flat_map(with).collect();
            }
            if sums.len() == 1 {
                return Some(vec![id]);
            }
            sums.into_iter().map(|sum| graph.linear(sum)).collect()
        }
        _ => vec![id],
    };
    (all.len() <= MOST_BRANCHES).then_some(all)
}
