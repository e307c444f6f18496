//! The circular functions, entry by entry.

use super::abs;
use super::entrywise::{bending, entrywise};
use crate::Monotonicity::{Rising, Unknown};
use crate::atom::sloping;
use crate::graph::Unary::{Atan, Cos, Sin};
use crate::{Curvature, Expr, Interval};

entrywise! {
    /// The sine.
    sin {
        formula: |x| x.then(Sin),
        rule: |x| (bending(-Sin.enclose(x)), sloping(Cos.enclose(x)), Sin.enclose(x)),
    }
    /// The cosine.
    cos {
        formula: |x| x.then(Cos),
        rule: |x| (bending(-Cos.enclose(x)), sloping(-Sin.enclose(x)), Cos.enclose(x)),
    }
    /// The tangent, where the cosine is not zero.
    tan {
        formula: |x| x.then(Sin) / x.then(Cos),
        rule: |x| match [Sin.enclose(x), Cos.enclose(x)] {
            [_, cosine] if cosine.contains(0.0) => (Curvature::Unknown, Unknown, Interval::ALL),
            [sine, cosine] => (bending(sine / cosine), Rising, sine / cosine),
        },
        domain: |x| abs(cos(x)).above(0.0),
    }
    /// The inverse of [`tan`].
    atan {
        formula: |x| x.then(Atan),
        rule: |x| (bending(-x), Rising, Atan.enclose(x)),
    }
}
