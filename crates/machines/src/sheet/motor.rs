//! All that a motor's sheet describes.

use rankwise_core::{Result, Summary};

use super::constants::{Connection, machine};
use super::drawing::commutation;
use super::drive::{changes, first_load, first_supply, harshest, stages};
use super::entries::Sheet;
use super::error::SheetError;
use super::keys::MOTOR_KEYS;
use crate::{
    Change, CommutationAnalysis, Datasheet, DrawnMotor, Excitation, Load, Machine, Scenario,
    Supply, Transient, WoundMachine,
};

/// A machine with what feeds it and what it drives.
#[derive(Clone, Debug, PartialEq)]
pub struct MotorStudy {
    /// What the sheet calls it.
    pub name: Option<String>,
    /// The machine.
    pub machine: Machine,
    /// Where its constants come from.
    pub origin: Origin,
    /// The supply at the start.
    pub supply: Supply,
    /// The load at the start, if there is one.
    pub load: Option<Load>,
    /// Later changes of supply and load, in order.
    pub changes: Vec<Change>,
    /// Its commutation, if the sheet asks for it.
    pub commutation: Option<CommutationAnalysis>,
}

/// Where a machine's constants come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// They are given.
    Constants,
    /// From a permanent-magnet motor's datasheet.
    Datasheet(Box<Datasheet>),
    /// From a permanent-magnet motor's drawing.
    Drawing(Box<DrawnMotor>),
    /// From a wound-field machine's drawing.
    WoundDrawing(Box<WoundMachine>),
}

impl Sheet {
    /// Reads the sheet as a motor, with the keys of [`MOTOR_KEYS`].
    pub fn motor(&self) -> Result<MotorStudy, SheetError> {
        if let Some(entry) = self.entry("circuit") {
            return Err(entry.fault("shows that this file describes a magnet, not a motor"));
        }
        self.read(MOTOR_KEYS, |top| {
            let connection = Connection::of(top)?;
            let (supply, load) = (first_supply(top, connection)?, first_load(top)?);
            let changes = changes(top, connection, supply, load)?;
            let (machine, mut origin) = machine(top, connection, &harshest(supply, &changes))?;
            let load = (top.has("load") || top.has("gearbox")).then_some(load);
            if let Origin::Drawing(drawn) = &mut origin {
                **drawn =
                    top.checked(drawn.in_service(&machine, &stages(supply, load, &changes)))?;
            }
            if !top.has("commutation") {
                top.forbid("interpoles", "without [commutation]")?;
            }
            Ok(MotorStudy {
                name: top.text("name")?,
                machine,
                origin,
                supply,
                load,
                changes,
                commutation: top.has("commutation").then(|| commutation(top)).transpose()?,
            })
        })
    }
}

impl MotorStudy {
    /// A run of this many seconds from rest, with the sheet's changes.
    pub fn scenario(&self, duration: f64) -> Scenario {
        let start = Scenario::new(self.supply, self.load.unwrap_or_default(), duration);
        Scenario { changes: self.changes.clone(), ..start }
    }

    /// One description of a run, if there was one, and of the settled machine, its origin and its commutation.
    pub fn summary(&self, run: Option<&Transient>) -> Result<Summary> {
        let origin = match &self.origin {
            Origin::Constants => None,
            Origin::Datasheet(datasheet) => Some(datasheet.summary()?),
            Origin::Drawing(drawn) => Some(drawn.summary()),
            Origin::WoundDrawing(drawn) => Some(drawn.summary()),
        };
        let settled = self.machine.summary(&self.supply, self.load.as_ref())?;
        let (mut summary, settled) = match run {
            Some(run) => (run.summary(), Some(settled)),
            None => (settled, None),
        };
        let commutation = self.commutation.as_ref().map(CommutationAnalysis::summary);
        for part in [settled, origin, commutation].into_iter().flatten() {
            append(&mut summary, part);
        }
        summary.warnings.extend(self.saturation()?);
        if run.is_none() && !self.changes.is_empty() {
            summary.warnings.push(
                "these figures hold before the first [[step]]; simulate to see the steps".into(),
            );
        }
        Ok(super::named(summary, self.name.as_deref()))
    }

    /// A warning if a drawn field winding saturates iron that has no saturation curve.
    fn saturation(&self) -> Result<Option<String>> {
        let (Origin::WoundDrawing(drawn), None) = (&self.origin, &self.machine.saturation) else {
            return Ok(None);
        };
        let settled = self.machine.operating_point(&self.supply, &self.load.unwrap_or_default())?;
        Ok(settled.point().and_then(|point| {
            let is_series = matches!(self.machine.excitation, Excitation::Series(_));
            let current = if is_series { point.current } else { point.field_current };
            drawn.drawing.air_gap.saturation(drawn.flux_density_per_ampere * current)
        }))
    }
}

fn append(summary: &mut Summary, mut part: Summary) {
    part.warnings.retain(|warning| !summary.warnings.contains(warning));
    summary.figures.extend(part.figures);
    summary.details.extend(part.details);
    summary.tables.extend(part.tables);
    summary.plots.extend(part.plots);
    summary.warnings.extend(part.warnings);
}
