//! A magnet that drives flux through iron and across a gap.

use super::Magnet;

/// A magnet in series with a gap, solved by its load line.
#[derive(Clone, Debug, PartialEq)]
pub struct MagneticCircuit {
    /// The magnet.
    pub magnet: Magnet,
    /// The gap's length along the flux, m.
    pub gap: f64,
    /// The magnet's area across the flux, m². If only one area is given the other equals it, and
    /// with neither there is no flux or volume to report.
    pub magnet_area: Option<f64>,
    /// The gap's area across the flux, m².
    pub gap_area: Option<f64>,
    /// The magnet's flux over the gap's, at least 1.
    pub leakage_factor: f64,
    /// The whole mmf drop outside the magnet over the gap's, at least 1.
    pub reluctance_factor: f64,
    /// The largest mmf that a winding sets against the magnet, A.
    pub opposing_mmf: f64,
    /// A gap field, T, for which to find the smallest magnet.
    pub target_flux_density: Option<f64>,
}

impl MagneticCircuit {
    /// A magnet and a gap of this length, m, with equal areas, ideal iron and no leakage.
    pub fn new(magnet: Magnet, gap: f64) -> Self {
        Self {
            magnet,
            gap,
            magnet_area: None,
            gap_area: None,
            leakage_factor: 1.0,
            reluctance_factor: 1.0,
            opposing_mmf: 0.0,
            target_flux_density: None,
        }
    }
}
