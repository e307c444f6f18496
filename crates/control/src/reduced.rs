//! The result of a model reduction.

use rankwise_core::{Error, Part, Parts, Persist, Result};
use rankwise_linalg::stored::{read_count, vector_part};

use crate::{Method, StateSpace};

/// A reduced system, and how far it can be from the full one.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduced {
    pub(crate) system: StateSpace,
    pub(crate) hankel_singular_values: Vec<f64>,
    pub(crate) error_bound: f64,
    pub(crate) method: Method,
    pub(crate) full_order: usize,
    pub(crate) unstable_order: usize,
}

impl Reduced {
    /// The reduced system. Its stable states come first.
    pub fn system(&self) -> &StateSpace {
        &self.system
    }

    /// Every Hankel singular value that was computed of the full system's stable part, falling.
    pub fn hankel_singular_values(&self) -> &[f64] {
        &self.hankel_singular_values
    }

    /// The most that the two frequency responses differ by, in the 2-norm and rounding aside.
    pub fn error_bound(&self) -> f64 {
        self.error_bound
    }

    /// The first Hankel singular value left out. No system of this order has a smaller H∞ error.
    pub fn least_error(&self) -> f64 {
        self.hankel_singular_values.get(self.stable_order()).copied().unwrap_or(0.0)
    }

    /// The method that was used.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The number of states of the full system.
    pub fn full_order(&self) -> usize {
        self.full_order
    }

    /// The number of poles that were kept because they are unstable or on the stability boundary.
    pub fn unstable_order(&self) -> usize {
        self.unstable_order
    }

    pub(crate) fn stable_order(&self) -> usize {
        self.system.states() - self.unstable_order
    }
}

impl Persist for Reduced {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new("reduced");
        self.system.add_to(&mut parts);
        parts.insert("hankel_singular_values", vector_part(&self.hankel_singular_values));
        parts.insert("error_bound", Part::Number(self.error_bound));
        parts.insert("method", Part::Text(self.method.name().into()));
        parts.insert("full_order", Part::Number(self.full_order as f64));
        parts.insert("unstable_order", Part::Number(self.unstable_order as f64));
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind("reduced")?;
        let name = parts.text("method")?;
        let method = Method::ALL.into_iter().find(|method| method.name() == name);
        let model = Self {
            system: StateSpace::read(parts)?,
            hankel_singular_values: parts.array::<1>("hankel_singular_values")?.1.to_vec(),
            error_bound: parts.number("error_bound")?,
            method: method.ok_or_else(|| Error::Model(format!("{name:?} is not a method")))?,
            full_order: read_count(parts, "full_order")?,
            unstable_order: read_count(parts, "unstable_order")?,
        };
        let is_size = |size: &f64| (0.0..f64::INFINITY).contains(size);
        if !(model.hankel_singular_values.iter().all(is_size) && is_size(&model.error_bound)) {
            let fault = "a Hankel singular value or the error bound is negative or not finite";
            return Err(Error::Model(fault.into()));
        }
        if !(model.unstable_order..=model.full_order).contains(&model.system.states())
            || model.stable_order() > model.hankel_singular_values.len()
        {
            return Err(Error::Model("its orders do not agree with its matrices".into()));
        }
        Ok(model)
    }
}
