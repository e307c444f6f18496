//! What heat, cold and opposing currents do to a magnet.

use super::{DemagnetizationCurve, MagnetPoint};

/// What works against a magnet, besides its own gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MagnetLoad {
    /// Nothing.
    Unloaded,
    /// The opposing mmf of a circuit.
    Opposed,
    /// The armature of a motor that is held at rest.
    Stall,
    /// The armature of a motor whose supply is reversed at full speed.
    Reversal,
    /// The armature of a motor whose load or steps take it beyond the current at stall.
    Operating,
}

impl MagnetLoad {
    /// Its name for people and programs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unloaded => "no load",
            Self::Opposed => "opposing mmf",
            Self::Stall => "stall",
            Self::Reversal => "reversal",
            Self::Operating => "with the load",
        }
    }
}

/// A fresh magnet under one load at one temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    /// The load.
    pub load: MagnetLoad,
    /// Its mmf, A. That of an armature is the peak, between the poles.
    pub mmf: f64,
    /// The magnet's curve at the temperature.
    pub curve: DemagnetizationCurve,
    /// Where the hardest pressed part of the magnet works. For a surface magnet that is one of 768
    /// cells; in a still smaller corner the field may be stronger.
    pub point: MagnetPoint,
    /// The opposing field there, A/m, if the magnet gave way no further than at its knee. Past the
    /// knee it goes on growing with the load, while the field of `point` hardly does.
    pub imposed_field: f64,
    /// The share of its remanence, and so of its flux, that the whole magnet keeps afterwards. It
    /// is negative if the magnet is reversed.
    pub retained: f64,
}

impl Exposure {
    /// The share of the knee's field that the imposed one leaves unused; negative if the magnet is damaged.
    pub fn margin(&self) -> f64 {
        self.curve.margin(self.imposed_field)
    }
}

/// Every load at every temperature.
#[derive(Clone, Debug, PartialEq)]
pub struct Demagnetization {
    /// The cases, from cold to hot. There is at least one.
    pub exposures: Vec<Exposure>,
    /// The largest mmf that damages the magnet at none of the temperatures, A; zero if it is
    /// damaged without any.
    pub safe_mmf: f64,
}

impl Demagnetization {
    /// The case with the least margin.
    pub fn worst(&self) -> Option<&Exposure> {
        self.exposures.iter().min_by(|a, b| a.margin().total_cmp(&b.margin()))
    }

    /// The least margin.
    pub fn margin(&self) -> f64 {
        self.worst().map_or(1.0, Exposure::margin)
    }

    /// The least margin under one load, if it was applied.
    pub fn margin_under(&self, load: MagnetLoad) -> Option<f64> {
        self.exposures
            .iter()
            .filter(|case| case.load == load)
            .map(Exposure::margin)
            .reduce(f64::min)
    }

    /// Whether some case drives the magnet past its knee.
    pub fn is_damaged(&self) -> bool {
        self.margin() < 0.0
    }

    /// The least share of its flux that the magnet keeps.
    pub fn retained(&self) -> f64 {
        self.exposures.iter().map(|case| case.retained).fold(1.0, f64::min)
    }
}
