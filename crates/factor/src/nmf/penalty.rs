//! Penalties. Moving a factor `c` from a component's `h` to its `w` leaves the loss alone, so the
//! iteration never does it: each component is charged as if it had its best scale already.

use rankwise_core::{Error, Result};
use rankwise_linalg::Mat;

use super::Loss;
use super::problem::Side;
use super::real::Real;

/// At unit scale, a weight that no component survives, and that `f32` still holds.
const PROHIBITIVE: f64 = 1e30;

/// `l1 · ‖v‖₁ + ½ l2 · ‖v‖₂²`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    pub fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// The same penalty as a function of `v / scale`.
    pub fn at(self, scale: f64) -> Self {
        Self { l1: self.l1 * scale, l2: self.l2 * scale * scale }
    }

    /// The penalty beside the loss of data times `unit`, as a function of `v · unit / scale`. The
    /// order of the products keeps them in range.
    pub fn at_unit(self, loss: Loss, unit: f64, scale: f64) -> Self {
        let Self { l1, l2 } = match loss {
            Loss::Frobenius => Self { l1: self.l1 * unit, l2: self.l2 },
            Loss::KullbackLeibler => Self { l1: self.l1, l2: self.l2 / unit },
        }
        .at(scale);
        Self { l1: l1.min(1e150), l2: l2.min(1e150) }
    }

    pub fn bounded(self) -> Self {
        Self { l1: self.l1.min(PROHIBITIVE), l2: self.l2.min(PROHIBITIVE) }
    }

    fn of(self, size: Size) -> f64 {
        self.l1 * size.sum + 0.5 * self.l2 * size.squares
    }

    /// The derivative of [`of`](Self::of) by the logarithm of the scale. It is also the ridge that
    /// holds a partner without a penalty at unit length.
    pub fn growth(self, size: Size) -> f64 {
        self.l1 * size.sum + self.l2 * size.squares
    }
}

/// The sum and the sum of squares of a component in one factor.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub sum: f64,
    pub squares: f64,
}

impl Size {
    pub fn of<T: Real>(values: &[T]) -> Self {
        let add = |size: Self, value: f64| Self {
            sum: size.sum + value,
            squares: size.squares + value * value,
        };
        values.iter().map(|&value| value.into()).fold(Self { sum: 0.0, squares: 0.0 }, add)
    }
}

/// The penalties on both factors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Penalties {
    pub w: Penalty,
    pub h: Penalty,
}

impl Penalties {
    pub fn weights(self) -> [f64; 4] {
        [self.w.l1, self.w.l2, self.h.l1, self.h.l2]
    }

    pub fn check(self) -> Result<()> {
        let names = [
            "the L1 penalty on w",
            "the L2 penalty on w",
            "the L1 penalty on h",
            "the L2 penalty on h",
        ];
        let mut weights = names.into_iter().zip(self.weights());
        match weights.find(|(_, weight)| !(0.0..f64::INFINITY).contains(weight)) {
            Some((name, weight)) => Err(Error::parameter(name, weight, "finite and at least 0")),
            None => Ok(()),
        }
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

/// The penalties as the iteration meets them, with factors whose product is the data times `unit`.
pub(super) struct Charges {
    given: Penalties,
    scaled: Penalties,
    /// What undoes `unit` in `h`.
    h_scale: f64,
}

impl Charges {
    pub fn new(given: Penalties, loss: Loss, unit: f64) -> Self {
        // A factor of unit length carries none of the data's scale; two with penalties carry half
        // each.
        let (scale, h_scale) = match (given.w.is_zero(), given.h.is_zero()) {
            (_, true) => (1.0, 1.0),
            (true, false) => (1.0, unit.recip()),
            (false, false) => (unit.sqrt(), unit.sqrt().recip()),
        };
        let [w, h] = [given.w, given.h].map(|penalty| penalty.at_unit(loss, unit, scale));
        Self { given, scaled: Penalties { w, h }, h_scale }
    }

    pub fn total<T: Real>(&self, w: &Mat<T>, h: &Mat<T>) -> f64 {
        if self.given.is_zero() {
            return 0.0;
        }
        let charges = self.components(w, h).flatten();
        charges.map(|(w, h, c)| self.scaled.w.at(c).of(w) + self.scaled.h.at(c.recip()).of(h)).sum()
    }

    /// For each component, a penalty on one factor whose decrease is sure to lower the total too.
    pub fn on<T: Real>(&self, side: Side, w: &Mat<T>, h: &Mat<T>) -> Vec<Penalty> {
        if self.given.is_zero() {
            return vec![Penalty::default(); w.ncols()];
        }
        let penalty = |(w, h, c): (Size, Size, f64)| {
            let (on_w, on_h) = ((self.scaled.w.at(c), w), (self.scaled.h.at(c.recip()), h));
            let (given, (own, size), (other, partner)) = match side {
                Side::Rows => (self.given.w, on_w, on_h),
                Side::Columns => (self.given.h, on_h, on_w),
            };
            if given.is_zero() {
                Penalty { l1: 0.0, l2: other.growth(partner) / size.squares }
            } else {
                own
            }
        };
        let dead = Penalty { l1: PROHIBITIVE, l2: 0.0 };
        self.components(w, h).map(|sizes| sizes.map_or(dead, penalty).bounded()).collect()
    }

    /// The model's k × d components, in the data's units.
    pub fn components_in_units(&self, w: &Mat<f64>, h: &Mat<f64>) -> Mat<f64> {
        let scale = |sizes: Option<(Size, Size, f64)>| sizes.map_or(0.0, |(_, _, c)| c.recip());
        let scales = Vec::from_iter(self.components(w, h).map(scale));
        Mat::from_fn(h.ncols(), h.nrows(), |a, j| h[(j, a)] * scales[a] * self.h_scale)
    }

    /// The sizes of each live component, and its `c`.
    fn components<T: Real>(
        &self,
        w: &Mat<T>,
        h: &Mat<T>,
    ) -> impl Iterator<Item = Option<(Size, Size, f64)>> {
        (0..w.ncols()).map(|a| {
            let (w, h) = (Size::of(w.col_as_slice(a)), Size::of(h.col_as_slice(a)));
            (w.squares > 0.0 && h.squares > 0.0).then(|| (w, h, self.best_scale(w, h)))
        })
    }

    fn best_scale(&self, w: Size, h: Size) -> f64 {
        if self.given.h.is_zero() {
            return h.squares.sqrt();
        } else if self.given.w.is_zero() {
            return w.squares.sqrt().recip();
        }
        // The ratio of the growths goes as a power of `c` from 2 to 4, so its cube root is a
        // contraction.
        let mut c: f64 = 1.0;
        for _ in 0..40 {
            let growths = [self.scaled.h.at(c.recip()).growth(h), self.scaled.w.at(c).growth(w)];
            let [down, up] = growths.map(|growth| growth.max(f64::MIN_POSITIVE).cbrt());
            c = (c * down / up).clamp(1e-50, 1e50);
            if (down - up).abs() <= 1e-9 * up {
                break;
            }
        }
        c
    }
}
