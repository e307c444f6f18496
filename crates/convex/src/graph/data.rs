//! A factor of a matrix product that is plain data, however it is written.

use std::borrow::Cow;

use crate::{Array, Expr, Kind};

/// Smaller data is written out like any other expression.
pub(crate) const FEW_ENTRIES: usize = 64;

/// Numbers as they were given, and the scalars that multiply or divide them all. Nothing has been rounded.
pub(super) struct Data<'a> {
    pub array: Cow<'a, Array>,
    pub factors: Vec<&'a Expr>,
    pub divisors: Vec<&'a Expr>,
}

impl<'a> Data<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let is_scalar = |expr: &Expr| expr.is_constant() && expr.shape().size() == 1;
        let rebuilt = |inner: Self, values| {
            Some(Self { array: Cow::Owned(Array::new(expr.shape(), values).ok()?), ..inner })
        };
        match expr.kind() {
            Kind::Constant(array) => Some(Self {
                array: Cow::Borrowed(array),
                factors: Vec::new(),
                divisors: Vec::new(),
            }),
            _ if expr.shape().size() <= FEW_ENTRIES || !expr.is_constant() => None,
            Kind::Negation([inner]) => {
                let inner = Self::of(inner)?;
                let values = inner.array.values().iter().map(|value| -value).collect();
                rebuilt(inner, values)
            }
            Kind::Gather(sources, picks) if sources.len() == 1 => {
                let inner = Self::of(&sources[0])?;
                let values = picks.iter().map(|&place| inner.array.values()[place]).collect();
                rebuilt(inner, values)
            }
            Kind::Apply(atom, entries) if atom.name() == "diag" && expr.shape().columns > 1 => {
                let (inner, n) = (Self::of(&entries[0])?, expr.shape().rows);
                let mut values = vec![0.0; n * n];
                values
                    .iter_mut()
                    .step_by(n + 1)
                    .zip(inner.array.values())
                    .for_each(|(to, from)| *to = *from);
                rebuilt(inner, values)
            }
            Kind::Product([scalar, inner]) | Kind::Product([inner, scalar])
                if is_scalar(scalar) =>
            {
                let mut data = Self::of(inner)?;
                data.factors.push(scalar);
                Some(data)
            }
            Kind::Quotient([inner, scalar]) if is_scalar(scalar) => {
                let mut data = Self::of(inner)?;
                data.divisors.push(scalar);
                Some(data)
            }
            _ => None,
        }
    }

    pub fn is_large(&self) -> bool {
        self.array.values().len() > FEW_ENTRIES
    }
}
