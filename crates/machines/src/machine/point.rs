//! The figures of a machine that has settled.

/// Where a machine's input goes, other than to the load: powers, W, or energies, J.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Losses {
    /// In the copper of the armature and of any series winding, with that of a chopper's ripple.
    pub armature: f64,
    /// In a shunt or separate field winding.
    pub field: f64,
    /// In the brushes' voltage drop.
    pub brushes: f64,
    /// In the machine's own friction.
    pub friction: f64,
    /// In the gearbox.
    pub gearbox: f64,
}

impl Losses {
    /// The names of [`values`](Self::values).
    pub(crate) const NAMES: [&str; 5] =
        ["Armature copper", "Field copper", "Brushes", "Friction", "Gearbox"];

    pub(crate) fn values(&self) -> [f64; 5] {
        [self.armature, self.field, self.brushes, self.friction, self.gearbox]
    }

    /// Their sum.
    pub fn total(&self) -> f64 {
        self.values().iter().sum()
    }

    /// What heats the winding, and what heats the housing.
    pub(crate) fn heat(&self) -> [f64; 2] {
        [self.armature + self.brushes, self.field + self.friction]
    }
}

/// Which way power flows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regime {
    /// The shaft is at rest.
    Stalled,
    /// From the supply to the load.
    Motoring,
    /// From the load to the supply.
    Generating,
    /// From the load into the losses, with nothing left for the supply.
    Braking,
}

impl Regime {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stalled => "stalled",
            Self::Motoring => "motoring",
            Self::Generating => "generating",
            Self::Braking => "braking",
        }
    }
}

/// A machine at a steady speed. On AC, voltage and current are rms and the rest are means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OperatingPoint {
    /// The machine's speed, rad/s.
    pub speed: f64,
    /// The torque at the machine's shaft, after its friction, N m.
    pub torque: f64,
    /// The armature circuit's voltage, V. From the current limit on it is what the regulator applies.
    pub voltage: f64,
    /// The armature current, A: its mean, behind a chopper.
    pub current: f64,
    /// The current in a shunt or separate field winding, A.
    pub field_current: f64,
    /// The electrical power into armature and field, W.
    pub input_power: f64,
    /// The mechanical power into the load, beyond any gearbox, W.
    pub output_power: f64,
    /// The losses, W.
    pub losses: Losses,
    /// The power factor, on AC.
    pub power_factor: Option<f64>,
}

impl OperatingPoint {
    /// The names of the values in a [`row`](Self::row), with their units.
    pub const COLUMNS: [&str; 12] = [
        "speed_rad_per_s",
        "speed_rpm",
        "torque_Nm",
        "current_A",
        "field_current_A",
        "input_W",
        "output_W",
        "efficiency",
        "armature_loss_W",
        "field_loss_W",
        "brush_loss_W",
        "friction_loss_W",
    ];

    /// The point as a row of a table of curves.
    pub fn row(&self) -> [f64; 12] {
        [
            self.speed,
            super::describe::rpm(self.speed),
            self.torque,
            self.current,
            self.field_current,
            self.input_power,
            self.output_power,
            self.efficiency(),
            self.losses.armature,
            self.losses.field,
            self.losses.brushes,
            self.losses.friction,
        ]
    }

    /// Which way power flows. A machine that turns with no load is motoring.
    pub fn regime(&self) -> Regime {
        if self.speed == 0.0 {
            Regime::Stalled
        } else if self.output_power >= 0.0 {
            Regime::Motoring
        } else if self.input_power < 0.0 {
            Regime::Generating
        } else {
            Regime::Braking
        }
    }

    /// The power delivered over the power taken, as a motor or as a generator; otherwise zero.
    pub fn efficiency(&self) -> f64 {
        match self.regime() {
            Regime::Motoring if self.input_power > 0.0 => self.output_power / self.input_power,
            Regime::Generating => self.input_power / self.output_power,
            _ => 0.0,
        }
    }
}
