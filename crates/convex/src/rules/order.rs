//! Orders of convexity and concavity, which [`super::means`] explains and proves.

use num_traits::Signed;

use super::polynomial::{Number, divide};
use super::proof::LineId;
use crate::Curvature;

/// An order that is proved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Order {
    pub power: Number,
    pub line: LineId,
}

/// Which way an inequality with a mean goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Bend {
    Convex,
    Concave,
}

impl Bend {
    pub const BOTH: [Self; 2] = [Self::Convex, Self::Concave];

    pub fn opposite(self) -> Self {
        if self == Self::Convex { Self::Concave } else { Self::Convex }
    }

    /// An order on a scale on which more says more.
    pub fn strength(self, power: Number) -> Number {
        if self == Self::Convex { -power } else { power }
    }

    pub fn holds(self, curvature: Curvature) -> bool {
        if self == Self::Convex { curvature.is_convex() } else { curvature.is_concave() }
    }
}

/// The best orders that are known of the size of each entry, for each [`Bend`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Means(pub [Option<Order>; 2]);

impl Means {
    pub fn get(self, bend: Bend) -> Option<Order> {
        self.0[bend as usize]
    }

    /// Its order for this bend, if that says as much as the order `power`.
    pub fn reaching(self, bend: Bend, power: Number) -> Option<Order> {
        self.get(bend).filter(|order| bend.strength(order.power) >= bend.strength(power))
    }

    pub fn from_fn(order: impl FnMut(Bend) -> Option<Order>) -> Self {
        Self(Bend::BOTH.map(order))
    }

    pub fn or_better(self, other: Self) -> Self {
        Self::from_fn(|bend| match other.get(bend) {
            Some(new) => self.reaching(bend, new.power).or(Some(new)),
            None => self.get(bend),
        })
    }

    /// What a curvature says of a size, or with `power` 0 what it says of an exponential.
    pub fn of(curvature: Curvature, power: Number, line: LineId) -> Self {
        Self::from_fn(|bend| bend.holds(curvature).then_some(Order { power, line }))
    }
}

/// The orders of a power, from those of its base.
pub(super) fn raised(base: Means, exponent: Number) -> Means {
    Means::from_fn(|bend| {
        let order = base.get(if exponent.is_negative() { bend.opposite() } else { bend })?;
        Some(Order { power: divide(order.power, exponent)?, ..order })
    })
}
