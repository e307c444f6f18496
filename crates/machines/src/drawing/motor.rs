//! A permanent-magnet motor from its drawing.

use rankwise_core::Result;

use super::armature::Armature;
use super::{Ripple, Winding};
use crate::machine::range::{if_given, not_negative, positive, require};
use crate::magnet::air_gap::factor;
use crate::{Friction, Machine, MagnetLoad, SurfaceField, SurfaceMagnets};

/// Below this temperature, °C, copper's resistance is far from its linear law.
const COLDEST: f64 = -200.0;

/// A permanent-magnet commutator motor as it is drawn. The winding is at the magnets' temperature.
#[derive(Clone, Debug, PartialEq)]
pub struct MotorDrawing {
    /// The cross-section.
    pub magnets: SurfaceMagnets,
    /// The active length of armature and magnets, m.
    pub length: f64,
    /// The armature winding, with its wire.
    pub winding: Winding,
    /// The supply, V, which sets the currents at stall and on reversal.
    pub voltage: f64,
    /// The most current that the supply gives, A.
    pub current_limit: Option<f64>,
    /// The flux of the cross-section over what the coils link, at least 1. It allows for the ends.
    pub leakage_factor: f64,
    /// The voltage lost across both brushes together, V.
    pub brush_drop: f64,
    /// The armature's inductance, H. The drawing gives only the gap's part of it.
    pub inductance: Option<f64>,
    /// The rotor's moment of inertia, kg m².
    pub inertia: Option<f64>,
    /// The motor's own friction.
    pub friction: Friction,
}

impl MotorDrawing {
    /// A motor of this active length, m, for this supply, V, whose only loss is in its copper.
    pub fn new(magnets: SurfaceMagnets, length: f64, winding: Winding, voltage: f64) -> Self {
        Self {
            magnets,
            length,
            winding,
            voltage,
            current_limit: None,
            leakage_factor: 1.0,
            brush_drop: 0.0,
            inductance: None,
            inertia: None,
            friction: Friction::default(),
        }
    }

    /// Finds the motor's field and constants, and what its currents do to the magnets.
    ///
    /// At stall the resistance alone limits the current. On reversal from full speed the back
    /// voltage joins the supply, which doubles it.
    pub fn solve(&self) -> Result<DrawnMotor> {
        self.solve_operating(|_, _| Ok(0.0))
    }

    /// The same, with the largest current in service, A, at each temperature and resistance.
    pub(super) fn solve_operating(
        &self,
        operating: impl Fn(f64, f64) -> Result<f64>,
    ) -> Result<DrawnMotor> {
        let SurfaceMagnets { magnet, air_gap, placement, .. } = &self.magnets;
        let armature = Armature::new(self.winding, *air_gap, self.length, *placement)?;
        factor("leakage_factor", self.leakage_factor)?;
        not_negative("brush_drop", self.brush_drop)?;
        if_given("current_limit", self.current_limit, positive)?;
        let drive = self.voltage.abs() - self.brush_drop;
        require("voltage", self.voltage, drive > 0.0, "larger in size than the brush drop")?;

        let turns = self.winding.turns_per_pole(air_gap.pole_pairs);
        let field = self.magnets.solve_loaded(|temperature| {
            let is_usual = temperature == magnet.temperature;
            let name = if is_usual { "magnet.temperature" } else { "magnet.cold_temperature" };
            require(
                name,
                temperature,
                temperature >= COLDEST,
                "at least −200 °C for a copper winding",
            )?;
            let resistance = armature.resistance(temperature);
            let stall = drive / resistance;
            let mmf =
                |current: f64| turns * current.min(self.current_limit.unwrap_or(f64::INFINITY));
            let mut loads =
                vec![(MagnetLoad::Stall, mmf(stall)), (MagnetLoad::Reversal, mmf(2.0 * stall))];
            let in_service = turns * operating(temperature, resistance)?;
            if in_service > mmf(stall) * (1.0 + 1e-9) {
                loads.push((MagnetLoad::Operating, in_service));
            }
            Ok(loads)
        })?;

        let constant = armature.constant(|angle| self.linked_length() * field.flux_up_to(angle));
        let machine = Machine {
            inductance: self.inductance,
            brush_drop: self.brush_drop,
            inertia: self.inertia,
            friction: self.friction,
            ..Machine::permanent_magnet(armature.resistance(magnet.temperature), constant)
        };
        machine.validate()?;
        let coil_span = armature.coil_span;
        Ok(DrawnMotor {
            drawing: self.clone(),
            machine,
            constant,
            coil_span,
            copper_share: armature.copper_share,
            gap_inductance: turns * turns * self.length * field.armature_permeance(coil_span),
            ripple: armature.ripple(|angle| self.coil_voltage(&field, coil_span, angle), constant),
            field,
        })
    }

    fn coil_voltage(&self, field: &SurfaceField, span: f64, angle: f64) -> f64 {
        let sides = field.flux_density(angle - 0.5 * span) - field.flux_density(angle + 0.5 * span);
        let turns = f64::from(self.winding.turns_per_coil);
        turns * self.linked_length() * self.magnets.air_gap.armature_radius * sides
    }

    /// The length whose flux the coils link, m.
    fn linked_length(&self) -> f64 {
        self.length / self.leakage_factor
    }
}

/// A solved [`MotorDrawing`], at the magnets' usual temperature.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawnMotor {
    /// What was solved.
    pub drawing: MotorDrawing,
    /// The motor by its constants, before any damage.
    pub machine: Machine,
    /// Its K, N m/A or V s/rad.
    pub constant: f64,
    /// The angle between a coil's sides, rad.
    pub coil_span: f64,
    /// The share of the cross-section within the magnets that is copper; zero if they are inside.
    pub copper_share: f64,
    /// The part of the inductance that is due to gap and magnets, H. Slots and end turns add to it.
    pub gap_inductance: f64,
    /// The voltage between the brushes as the shaft turns.
    pub ripple: Ripple,
    /// The magnets' field, and their margins at stall and on reversal.
    pub field: SurfaceField,
}

impl DrawnMotor {
    /// The voltage of a coil whose centre is at an angle, rad, from a pole's, in V s/rad.
    pub fn coil_voltage(&self, angle: f64) -> f64 {
        self.drawing.coil_voltage(&self.field, self.coil_span, angle)
    }

    /// The flux that one pole sends through the armature, Wb.
    pub fn flux_per_pole(&self) -> f64 {
        self.drawing.linked_length() * self.field.flux_per_pole()
    }

    /// The largest current that damages the magnets at none of their temperatures, A.
    pub fn safe_current(&self) -> f64 {
        let pole_pairs = self.drawing.magnets.air_gap.pole_pairs;
        self.field.demagnetization.safe_mmf / self.drawing.winding.turns_per_pole(pole_pairs)
    }
}
