//! The tables that describe a magnet and its circuit.

use rankwise_core::Summary;

use super::drawing::air_gap;
use super::entries::Sheet;
use super::error::{Outcome, SheetError};
use super::keys::MAGNET_KEYS;
use super::quantity::Quantity;
use super::table::Table;
use crate::magnet::material::REFERENCE;
use crate::{
    CircuitField, Magnet, MagnetMaterial, MagneticCircuit, Magnetization, Placement, SurfaceField,
    SurfaceMagnets,
};

/// Makers differ on the sign of a temperature coefficient this small, 1/K, as for Alnico's HcJ.
const EITHER_SIGN: f64 = 1.5e-4;

/// The magnet of a sheet, solved.
#[derive(Clone, Debug, PartialEq)]
pub struct MagnetStudy {
    /// What the sheet calls it.
    pub name: Option<String>,
    /// Its field.
    pub field: MagnetField,
}

/// The field of a magnet, by the place that it is in.
#[derive(Clone, Debug, PartialEq)]
pub enum MagnetField {
    /// In series with a gap.
    Circuit(Box<CircuitField>),
    /// On the surface of a round machine.
    Surface(Box<SurfaceField>),
}

impl MagnetStudy {
    /// Its figures, tables, plots and warnings.
    pub fn summary(&self) -> Summary {
        let summary = match &self.field {
            MagnetField::Circuit(field) => field.summary(),
            MagnetField::Surface(field) => field.summary(),
        };
        super::named(summary, self.name.as_deref())
    }
}

impl Sheet {
    /// Reads the sheet as a magnet, with the keys of [`MAGNET_KEYS`], and solves it.
    pub fn magnet(&self) -> Result<MagnetStudy, SheetError> {
        if let Some(entry) = self.entry("voltage") {
            return Err(entry.fault("shows that this file describes a motor, not a magnet alone"));
        }
        self.read(MAGNET_KEYS, |top| {
            let field = match (top.has("circuit"), top.has("geometry")) {
                (true, _) => {
                    top.forbid("geometry", "beside [circuit]")?;
                    MagnetField::Circuit(top.checked(circuit(top)?.solve())?.into())
                }
                (false, true) => MagnetField::Surface(top.checked(surface_magnets(top)?.solve())?.into()),
                (false, false) => return Err(top.missing_or("[circuit]", "[geometry] for the poles of a machine")),
            };
            Ok(MagnetStudy { name: top.text("name")?, field })
        })
    }
}

pub(super) fn surface_magnets(top: &Table) -> Outcome<SurfaceMagnets> {
    let table = top.table("magnet")?;
    let sides = [("outside", Placement::Outside), ("inside", Placement::Inside)];
    let directions = [("radial", Magnetization::Radial), ("parallel", Magnetization::Parallel)];
    Ok(SurfaceMagnets {
        magnet: magnet(top)?,
        air_gap: air_gap(&top.table("geometry")?)?,
        placement: table.choice("placement", &sides)?.unwrap_or_default(),
        magnetization: table.choice("magnetization", &directions)?.unwrap_or_default(),
    })
}

fn circuit(top: &Table) -> Outcome<MagneticCircuit> {
    let (piece, table) = (top.table("magnet")?, top.table("circuit")?);
    let ideal = MagneticCircuit::new(magnet(top)?, table.required("gap", Quantity::LENGTH)?);
    Ok(MagneticCircuit {
        magnet_area: piece.optional("area", Quantity::AREA)?,
        gap_area: table.optional("gap_area", Quantity::AREA)?,
        leakage_factor: table.or("leakage_factor", Quantity::NUMBER, ideal.leakage_factor)?,
        reluctance_factor: table.or(
            "reluctance_factor",
            Quantity::NUMBER,
            ideal.reluctance_factor,
        )?,
        opposing_mmf: table.or("opposing_mmf", Quantity::CURRENT, ideal.opposing_mmf)?,
        target_flux_density: table.optional("target_flux_density", Quantity::FLUX_DENSITY)?,
        ..ideal
    })
}

fn magnet(top: &Table) -> Outcome<Magnet> {
    let table = top.table("magnet")?;
    let usual = Magnet::new(material(&table)?, table.required("thickness", Quantity::LENGTH)?);
    let magnet = Magnet {
        temperature: table.or("temperature", Quantity::TEMPERATURE, usual.temperature)?,
        cold_temperature: table.optional("cold_temperature", Quantity::TEMPERATURE)?,
        hot_temperature: table.optional("hot_temperature", Quantity::TEMPERATURE)?,
        ..usual
    };
    let coefficients = ["remanence_coefficient", "coercivity_coefficient"];
    let temperatures = [Some(magnet.temperature), magnet.cold_temperature, magnet.hot_temperature];
    let needs_both = top.has("thermal")
        || temperatures.into_iter().flatten().any(|temperature| temperature != REFERENCE)
        || coefficients.iter().any(|key| table.has(key));
    match coefficients.iter().find(|key| !table.has(key)) {
        Some(key) if needs_both && !table.has("grade") => {
            Err(table.missing_or(key, "a grade, to judge the magnet at any temperature but 20 °C"))
        }
        _ => Ok(magnet),
    }
}

/// A built-in grade with any figures that replace its own, or figures alone.
fn material(table: &Table) -> Outcome<MagnetMaterial> {
    let remanence = table.optional("remanence", Quantity::FLUX_DENSITY)?;
    let coercivity = table.optional("intrinsic_coercivity", Quantity::FIELD_STRENGTH)?;
    let base = match (table.text("grade")?, remanence, coercivity) {
        (Some(grade), ..) => table.checked(MagnetMaterial::grade(&grade))?,
        (None, Some(remanence), Some(coercivity)) => MagnetMaterial::new(remanence, coercivity),
        (None, Some(_), None) => return Err(table.missing("intrinsic_coercivity")),
        (None, None, _) => {
            return Err(table.missing_or("grade", "remanence and intrinsic_coercivity"));
        }
    };
    let change = |key, own: f64| match table.or(key, Quantity::TEMPERATURE_COEFFICIENT, own)? {
        given if given * own < 0.0 && own.abs() > EITHER_SIGN => {
            let (name, usual) = (&base.name, Quantity::TEMPERATURE_COEFFICIENT.show(own));
            Err(table.fault(
                key,
                &format!("has the wrong sign for {name}, whose usual figure is {usual}"),
            ))
        }
        given => Ok(given),
    };
    Ok(MagnetMaterial {
        remanence: remanence.unwrap_or(base.remanence),
        intrinsic_coercivity: coercivity.unwrap_or(base.intrinsic_coercivity),
        recoil_permeability: table.or(
            "recoil_permeability",
            Quantity::NUMBER,
            base.recoil_permeability,
        )?,
        energy_product: table
            .optional("energy_product", Quantity::ENERGY_PRODUCT)?
            .or(base.energy_product),
        squareness: table.or("squareness", Quantity::NUMBER, base.squareness)?,
        remanence_coefficient: change("remanence_coefficient", base.remanence_coefficient)?,
        coercivity_coefficient: change("coercivity_coefficient", base.coercivity_coefficient)?,
        max_temperature: table
            .optional("max_temperature", Quantity::TEMPERATURE)?
            .or(base.max_temperature),
        name: base.name.clone(),
    })
}
