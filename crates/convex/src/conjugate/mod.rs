//! Conjugates: f*(y) = sup (y·x − f(x)).

use rankwise_core::{Error, Result};

use crate::{Function, Point};

/// The conjugate of a convex function. Each dual variable has the name and shape of its primal one.
#[derive(Clone, Debug)]
pub struct Conjugate {
    primal: Function,
    formula: Option<Function>,
}

impl Function {
    /// Its conjugate.
    pub fn conjugate(&self) -> Result<Conjugate> {
        self.require_scalar("a conjugate")?;
        Ok(Conjugate { primal: self.clone(), formula: None })
    }
}

impl Conjugate {
    /// Its closed form, if one is known. It is +∞ where the constraints of that fail.
    pub fn formula(&self) -> Option<&Function> {
        self.formula.as_ref()
    }

    /// Its value, which may be +∞.
    pub fn value(&self, point: &Point) -> Result<f64> {
        self.primal.variables().coordinates(point)?;
        Err(Error::Data(format!("no method finds the conjugate of {:?}", self.primal.expr())))
    }
}
