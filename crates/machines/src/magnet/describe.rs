//! What a magnet's field has to say, as a [`Summary`].

use rankwise_core::Summary;
use rankwise_core::summary::{Column, Mark, Plot, Table, Trace, Value};

use super::plot::{chart, line, sampled, straight};
use super::{
    CircuitField, Demagnetization, DemagnetizationCurve, Exposure, MU_0, MagnetLoad,
    MagnetMaterial, MagnetPoint, MagnetSize, SATURATED, SurfaceField,
};

/// The older units, in SI.
const GAUSS: f64 = 1e-4;
const OERSTED: f64 = GAUSS / MU_0;
const MEGAGAUSS_OERSTED: f64 = 1e6 * GAUSS * OERSTED;

impl CircuitField {
    /// Its figures, tables, plots and warnings.
    pub fn summary(&self) -> Summary {
        let (circuit, material) = (&self.circuit, &self.circuit.magnet.material);
        let mut summary =
            Summary { title: format!("{} magnet and gap", material.name), ..Summary::default() };
        add_gap_field(&mut summary, self.gap_flux_density);
        if let Some(area) = circuit.gap_area.or(circuit.magnet_area) {
            summary.figure("gap_flux", "Gap flux (Wb)", self.gap_flux_density * area);
        }
        summary.figure(
            "permeance_coefficient",
            "Permeance coefficient",
            self.permeance_coefficient,
        );
        summary.figure(
            "magnet_flux_density",
            "Flux density in the magnet (T)",
            self.point.flux_density,
        );
        summary.figure(
            "magnet_field",
            "Opposing field in the magnet (A/m)",
            self.point.opposing_field,
        );
        let used = self.point.energy_product() / self.curve.best_point().energy_product();
        summary.figure("energy_product_used", "Share of (BH)max used", Value::Share(used));
        summary.figure("safe_mmf", "Largest safe opposing mmf (A)", self.demagnetization.safe_mmf);
        self.demagnetization.describe(&mut summary, material, self.retained_flux_density);
        summary.tables.push(material_table(&self.curve));
        let strongest = self.gap_flux_density.max(circuit.target_flux_density.unwrap_or(0.0));
        if strongest > SATURATED {
            summary.warnings.push(format!(
                "steel poles saturate near {SATURATED} T, so they cannot give a gap field of {strongest:.2} T as these figures assume"
            ));
        }
        summary.tables.extend(self.smallest.as_ref().map(size_table));

        let mut lines = vec![("Load line", 0.0)];
        if circuit.opposing_mmf > 0.0 {
            lines.push((
                "Load line with the opposing mmf",
                circuit.opposing_mmf / circuit.magnet.thickness,
            ));
        }
        summary.plots.push(self.demagnetization.chart(self.permeance_coefficient, &lines));
        summary
    }
}

impl SurfaceField {
    /// Its figures, tables, plots and warnings.
    pub fn summary(&self) -> Summary {
        let (poles, name) =
            (2 * self.magnets.air_gap.pole_pairs, &self.magnets.magnet.material.name);
        let mut summary =
            Summary { title: format!("{poles} surface magnets of {name}"), ..Summary::default() };
        self.describe(&mut summary);
        summary.figure(
            "flux_per_pole_per_length",
            "Flux per pole and length (Wb/m)",
            self.flux_per_pole(),
        );
        summary.figure(
            "thin_gap_flux_density",
            "By the thin-gap formula (T)",
            self.thin_gap_flux_density(),
        );
        summary.figure(
            "surface_current",
            "Equivalent surface current (A/m)",
            self.surface_current(),
        );
        summary.figure(
            "safe_mmf",
            "Largest safe peak of armature mmf (A)",
            self.demagnetization.safe_mmf,
        );
        summary
    }

    /// Adds what a motor with these magnets shows too.
    pub(crate) fn describe(&self, summary: &mut Summary) {
        add_gap_field(summary, self.gap_flux_density());
        summary.figure("fundamental_flux_density", "Its fundamental (T)", self.fundamental());
        summary.figure("carter_coefficient", "Carter's coefficient", self.carter_coefficient());
        summary.figure(
            "permeance_coefficient",
            "Lowest permeance coefficient",
            self.permeance_coefficient,
        );
        let kept = self.retained() * self.gap_flux_density();
        self.demagnetization.describe(summary, &self.magnets.magnet.material, kept);
        summary.warnings.extend(self.doubts());
        summary.tables.push(material_table(&self.curve));

        let pitch = self.magnets.air_gap.pole_pitch();
        let field = sampled(-0.5 * pitch, 1.5 * pitch, |angle| {
            [angle.to_degrees(), self.flux_density(angle)]
        });
        summary.plots.push(chart(
            ["Gap field", "At the armature's surface, averaged over its slots, without current."],
            ["Angle from a pole's centre (°)", "Radial flux density (T)"],
            vec![line("", field)],
        ));
        summary.plots.push(
            self.demagnetization.chart(self.permeance_coefficient, &[("Lowest load line", 0.0)]),
        );
    }
}

impl Demagnetization {
    /// Adds the margins and any damage, which leaves the gap field `kept`, T.
    fn describe(&self, summary: &mut Summary, material: &MagnetMaterial, kept: f64) {
        summary.figure(
            "demagnetization_margin",
            "Demagnetisation margin",
            Value::Share(self.margin()),
        );
        summary.figure(
            "magnet_state",
            "Magnet",
            if self.is_damaged() { "damaged" } else { "sound" },
        );
        let key = "retained_flux_density";
        if let Some(worst) = self.worst().filter(|_| self.is_damaged()) {
            summary.figure(key, "Gap flux density after the damage (T)", kept);
            summary.warnings.push(format!(
                "the magnet is damaged: it is driven past its knee at {} °C ({}), {}",
                worst.curve.temperature,
                worst.load.name(),
                damage(self.retained())
            ));
        } else {
            summary.detail(key, kept);
        }
        summary.warnings.extend(material.doubts());
        let hottest = self.exposures.last().map(|case| case.curve.temperature);
        if let Some((hot, limit)) =
            hottest.zip(material.max_temperature).filter(|(hot, limit)| hot > limit)
        {
            summary.warnings.push(format!("{hot} °C is above the {limit} °C for which the magnet's material is made, so its curve there is a guess"));
        }
        summary.tables.push(self.table());
    }

    fn table(&self) -> Table {
        let column = |key, label, meaning, value: fn(&Exposure) -> Value| {
            (Column::new(key, label, meaning), self.exposures.iter().map(value).collect())
        };
        let columns = vec![
            column("temperature", "°C", "", |case| case.curve.temperature.into()),
            column("load", "Load", "", |case| case.load.name().into()),
            column("mmf", "Mmf (A)", "", |case| case.mmf.into()),
            column("flux_density", "B (T)", "In the hardest pressed part of the magnet.", |case| {
                case.point.flux_density.into()
            }),
            column("opposing_field", "H (A/m)", "The opposing field there.", |case| {
                case.point.opposing_field.into()
            }),
            column(
                "knee",
                "Knee (A/m)",
                "The field that costs 2 % of the remanence for good.",
                |case| case.curve.knee().into(),
            ),
            column(
                "margin",
                "Margin",
                "The unused share of the knee's field, or the excess that the load would impose.",
                |case| Value::Share(case.margin()),
            ),
            column(
                "retained",
                "Flux kept",
                "By the whole magnet, afterwards; negative if it is reversed.",
                |case| Value::Share(case.retained),
            ),
        ];
        Table::from_columns("demagnetization", "Demagnetisation", columns)
    }

    /// The curves, with load lines of one slope, each named and with its applied field, A/m.
    fn chart(&self, permeance: f64, load_lines: &[(&str, f64)]) -> Plot {
        let placed = |point: MagnetPoint| [-point.opposing_field / 1e3, point.flux_density];
        let at =
            |opposing_field, flux_density| placed(MagnetPoint { opposing_field, flux_density });
        let unloaded = self.exposures.iter().filter(|case| case.load == MagnetLoad::Unloaded);
        let points = Vec::from_iter(self.exposures.iter().map(|case| case.point));
        let deepest = points.iter().map(|point| point.opposing_field).fold(0.0, f64::max);
        let lowest = points.iter().map(|point| point.flux_density).fold(0.0, f64::min);
        let highest = unloaded.clone().map(|case| case.curve.remanence).fold(0.0, f64::max);

        let mut traces = Vec::from_iter(unloaded.map(|Exposure { curve, .. }| {
            let end = curve.relieved((curve.remanence - lowest) / curve.slope(), 0.0);
            line(
                &format!("{} °C", curve.temperature),
                sampled(0.0, end, |field| placed(curve.at(field))),
            )
        }));
        for &(name, applied) in load_lines {
            let top = highest.min(1.2 * MU_0 * permeance * (deepest - applied).max(deepest));
            let foot = if applied > 0.0 { lowest } else { 0.0 };
            traces
                .push(straight(name, [foot, top].map(|b| at(applied + b / (MU_0 * permeance), b))));
        }
        if let Some(Exposure { curve, point, .. }) = self.worst().filter(|_| self.is_damaged()) {
            let kept = curve.recoil_remanence(point.opposing_field);
            traces.push(straight("Recoil line", [placed(*point), at(0.0, kept)]));
        }
        let label =
            |case: &Exposure| format!("{} °C, {}", case.curve.temperature, case.load.name());
        traces.push(Trace {
            name: "Operating points".into(),
            mark: Mark::Dots,
            points: points.into_iter().map(placed).collect(),
            labels: self.exposures.iter().map(label).collect(),
        });
        chart(
            [
                "Demagnetisation curves",
                "A point beyond the bend of its curve returns along a lower line.",
            ],
            ["Field H (kA/m)", "Flux density B (T)"],
            traces,
        )
    }
}

/// What it means to keep this share of the flux.
fn damage(retained: f64) -> String {
    match 100.0 * retained {
        kept @ ..0.0 => {
            format!("and is reversed, with {:.1} % of its flux in the opposite sense", -kept)
        }
        kept @ ..99.9 => format!("and on its recoil line it keeps {kept:.1} % of its flux"),
        _ => "but in so small a part that it loses less than 0.1 % of its flux".into(),
    }
}

fn add_gap_field(summary: &mut Summary, flux_density: f64) {
    summary.figure("gap_flux_density", "Gap flux density (T)", flux_density);
    summary.figure("gap_flux_density_gauss", "Gap flux density (G)", flux_density / GAUSS);
}

fn material_table(curve: &DemagnetizationCurve) -> Table {
    let field = ("A/m", "Oe", OERSTED);
    let rows = [
        ("Remanence Br", curve.remanence, ("T", "G", GAUSS)),
        ("Coercivity HcB", curve.coercivity(), field),
        ("Intrinsic coercivity HcJ", curve.intrinsic_coercivity, field),
        ("Knee", curve.knee(), field),
        (
            "Energy product (BH)max",
            curve.best_point().energy_product(),
            ("J/m³", "MGOe", MEGAGAUSS_OERSTED),
        ),
    ];
    let columns = [
        ("quantity", "Quantity"),
        ("value", "SI"),
        ("unit", "Unit"),
        ("cgs_value", "CGS"),
        ("cgs_unit", "Unit"),
    ];
    let row = |(name, value, (si, cgs, size)): (&str, f64, (&str, &str, f64))| {
        vec![name.into(), value.into(), si.into(), (value / size).into(), cgs.into()]
    };
    Table {
        key: "material".into(),
        title: format!("The magnet's material at {} °C", curve.temperature),
        columns: columns.map(|(key, label)| Column::new(key, label, "")).into(),
        rows: rows.map(row).into(),
    }
}

fn size_table(sizes: &[MagnetSize; 2]) -> Table {
    let column = |key, label, value: fn(&MagnetSize) -> Value| {
        (Column::new(key, label, ""), sizes.iter().map(value).collect())
    };
    let columns = vec![
        (
            Column::new("design", "Design", ""),
            vec!["least volume".into(), "least undamaged".into()],
        ),
        column("thickness", "Thickness (m)", |size| size.thickness.into()),
        column("area_ratio", "Area over the gap's", |size| size.area_ratio.into()),
        column("volume", "Volume (m³)", |size| size.volume.into()),
        column("margin", "Margin", |size| Value::Share(size.margin)),
    ];
    Table::from_columns("smallest_magnet", "The smallest magnet for the target field", columns)
}
