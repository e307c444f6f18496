//! An armature winding.

/// Equal coils, each joined to two segments of the commutator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winding {
    /// How the coils are joined.
    pub kind: WindingKind,
    /// The number of coils, which is also that of the commutator's segments.
    pub coils: u32,
    /// The turns in each coil.
    pub turns_per_coil: u32,
    /// 1 for a simplex winding, 2 for a duplex one, and so on.
    pub multiplicity: u32,
    /// The mechanical angle between a coil's sides, rad. If absent it is the pole pitch, rounded
    /// down to a whole number of slots.
    pub coil_span: Option<f64>,
    /// The copper's cross-section. The resistance needs it.
    pub wire: Option<Wire>,
    /// The length that each conductor has beyond the iron, m: one end turn. If absent it is a
    /// half circle over the coil's chord, taken at four fifths of the armature's radius.
    pub end_length: Option<f64>,
}

/// How coils are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WindingKind {
    /// As many parallel paths as poles.
    #[default]
    Lap,
    /// Two parallel paths, whatever the number of poles.
    Wave,
}

/// The size of the wire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    /// The diameter of the bare copper, m.
    Diameter(f64),
    /// Whatever fills the slots.
    Fill {
        /// The area of one slot, m².
        slot_area: f64,
        /// The share of it that is copper.
        fill_factor: f64,
    },
}

impl Winding {
    /// A simplex winding of full pitch, whose wire is not yet chosen.
    pub fn new(kind: WindingKind, coils: u32, turns_per_coil: u32) -> Self {
        Self {
            kind,
            coils,
            turns_per_coil,
            multiplicity: 1,
            coil_span: None,
            wire: None,
            end_length: None,
        }
    }
}
