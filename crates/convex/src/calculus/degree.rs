//! How an expression depends on some of its coordinates, as a polynomial.

use crate::graph::{Graph, Id, Op};

/// Upper bounds on degrees, which are infinite for what is no polynomial.
#[derive(Clone, Copy)]
pub(super) struct Degrees {
    /// That in the chosen coordinates.
    pub own: f64,
    /// That in all coordinates.
    whole: f64,
    /// That in all coordinates of the terms that have a chosen one, if there are any.
    pub tied: Option<f64>,
}

impl Degrees {
    const CONSTANT: Self = Self { own: 0.0, whole: 0.0, tied: None };

    /// Those of a node.
    pub fn of(graph: &Graph, root: Id, is_chosen: impl Fn(usize) -> bool) -> Self {
        let mut all = vec![Self::CONSTANT; graph.ids().len()];
        for id in graph.needed(&[root]) {
            let (op, of) = (graph.op(id), |id: Id| all[id.index()]);
            let sum = op.operands().map(of).fold(Self::CONSTANT, Self::plus);
            all[id.index()] = match *op {
                Op::Coordinate(at) if is_chosen(at) => {
                    Self { own: 1.0, whole: 1.0, tied: Some(1.0) }
                }
                Op::Coordinate(_) => Self { whole: 1.0, ..Self::CONSTANT },
                Op::Linear(_) => sum,
                Op::Product(a, b) => of(a).times(of(b)),
                Op::Quotient(a, b) => of(a).times(of(b).bent()),
                Op::Power(base, p) if p == 2.into() => of(base).times(of(base)),
                _ => sum.bent(),
            };
        }
        all[root.index()]
    }

    fn plus(self, other: Self) -> Self {
        Self {
            own: self.own.max(other.own),
            whole: self.whole.max(other.whole),
            tied: self.tied.into_iter().chain(other.tied).reduce(f64::max),
        }
    }

    fn times(self, other: Self) -> Self {
        let tied = [self.tied.map(|it| it + other.whole), other.tied.map(|it| it + self.whole)];
        Self {
            own: self.own + other.own,
            whole: self.whole + other.whole,
            tied: tied.into_iter().flatten().reduce(f64::max),
        }
    }

    /// Those of any function of it.
    fn bent(self) -> Self {
        let lost = |degree: f64| if degree > 0.0 { f64::INFINITY } else { 0.0 };
        Self { own: lost(self.own), whole: lost(self.whole), tied: self.tied.map(lost) }
    }
}
