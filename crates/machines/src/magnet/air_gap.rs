//! The space between an armature and its poles.

/// The cross-section that every round machine has: an armature, a gap and poles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AirGap {
    /// Half the number of poles.
    pub pole_pairs: u32,
    /// The radius of the armature's iron where it faces the gap, m.
    pub armature_radius: f64,
    /// The distance from that iron to the poles, m. It includes a winding that lies in the gap.
    pub gap: f64,
    /// The mechanical angle that one pole covers, rad.
    pub pole_arc: f64,
    /// The armature's slots, unless it is smooth.
    pub slots: Option<Slots>,
    /// The mmf drop in gap and iron over that in the gap alone, at least 1.
    pub reluctance_factor: f64,
}

/// Evenly spaced slots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slots {
    /// How many there are.
    pub count: u32,
    /// The width of each at the gap, m.
    pub opening: f64,
}

impl AirGap {
    /// A smooth armature of ideal iron, with lengths in m and the arc in rad.
    pub fn new(pole_pairs: u32, armature_radius: f64, gap: f64, pole_arc: f64) -> Self {
        Self { pole_pairs, armature_radius, gap, pole_arc, slots: None, reluctance_factor: 1.0 }
    }
}
