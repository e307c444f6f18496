//! Where a machine's field comes from.

use rankwise_core::{Error, Result};

use super::range::{not_negative, positive};

/// The source of the field, and how its windings are connected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Excitation {
    /// Permanent magnets.
    Magnet {
        /// The machine constant K, N m/A or V s/rad.
        constant: f64,
    },
    /// A winding with a supply of its own.
    Separate(Field),
    /// A winding across the terminals.
    Shunt(Field),
    /// A winding that carries the armature current. On AC this is the universal motor.
    Series(Field),
    /// One winding across the terminals and one that carries the armature current (a long shunt).
    /// The transformer coupling between the two is neglected.
    Compound {
        /// The winding across the terminals.
        shunt: Field,
        /// The winding that carries the armature current.
        series: Field,
        /// Whether the series winding helps the other or opposes it.
        compounding: Compounding,
    },
}

impl Excitation {
    pub(super) fn validate(&self) -> Result<()> {
        match self {
            Self::Magnet { constant } => positive("torque_constant", *constant),
            Self::Separate(field) | Self::Shunt(field) => field.validate_parallel(),
            Self::Series(field) => field.validate_series(),
            Self::Compound { shunt, series, .. } => {
                shunt.validate_parallel().and(series.validate_series())
            }
        }
    }
}

/// The sense of a compound machine's series winding while it motors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compounding {
    /// It strengthens the field.
    #[default]
    Cumulative,
    /// It weakens the field.
    Differential,
}

/// A field winding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// Its resistance, Ω.
    pub resistance: f64,
    /// Its inductance, H, which may be zero.
    pub inductance: f64,
    /// G, the machine constant for each ampere in this winding before the iron saturates, H.
    pub mutual_inductance: f64,
}

impl Field {
    fn validate_parallel(&self) -> Result<()> {
        positive("field.resistance", self.resistance)?;
        not_negative("field.inductance", self.inductance)?;
        positive("field.mutual_inductance", self.mutual_inductance)
    }

    fn validate_series(&self) -> Result<()> {
        not_negative("series_field.resistance", self.resistance)?;
        not_negative("series_field.inductance", self.inductance)?;
        positive("series_field.mutual_inductance", self.mutual_inductance)
    }
}

/// The open-circuit curve: the machine constant against the field current.
///
/// Straight lines join the origin and the points, and the last line goes on. The curve takes the
/// place of G; the windings' inductances stay constant. In a compound machine the current is the
/// shunt winding's, to which the series winding adds its own in the ratio of their G.
#[derive(Clone, Debug, PartialEq)]
pub struct Saturation {
    /// Pairs of field current, A, and machine constant, V s/rad. The origin may be left out.
    pub points: Vec<(f64, f64)>,
}

impl Saturation {
    pub(super) fn validate(&self) -> Result<()> {
        let refuse = |value| {
            Err(Error::parameter(
                "saturation",
                value,
                "a curve on which both field current and constant rise from zero",
            ))
        };
        let mut last = (0.0, 0.0);
        for &(current, constant) in self.beyond_origin() {
            if !(current > last.0 && constant > last.1 && (current + constant).is_finite()) {
                return refuse(format!(
                    "({current} A, {constant} V s/rad) after ({} A, {} V s/rad)",
                    last.0, last.1
                ));
            }
            last = (current, constant);
        }
        if last.0 == 0.0 { refuse("empty".into()) } else { Ok(()) }
    }

    pub(super) fn beyond_origin(&self) -> &[(f64, f64)] {
        self.points.strip_prefix(&[(0.0, 0.0)]).unwrap_or(&self.points)
    }
}
