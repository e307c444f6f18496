//! Materials, load lines and surface magnets.

mod circuits;
pub mod field_solver;
mod materials;
mod surfaces;

use std::f64::consts::PI;

use rankwise_core::Summary;
use rankwise_core::summary::{Plot, Value};
use rankwise_machines::{AirGap, Magnet, MagnetMaterial, SurfaceMagnets};

pub const MU_0: f64 = 4e-7 * PI;

pub fn magnet(grade: &str, thickness: f64) -> Magnet {
    Magnet::new(MagnetMaterial::grade(grade).unwrap(), thickness)
}

/// Magnets on a smooth armature, from its radius, the gap and their thickness in mm.
pub fn ring(grade: &str, pole_pairs: u32, millimetres: [f64; 3], coverage: f64) -> SurfaceMagnets {
    let [radius, gap, thickness] = millimetres.map(|length| length / 1e3);
    let arc = coverage * PI / f64::from(pole_pairs);
    SurfaceMagnets::new(magnet(grade, thickness), AirGap::new(pole_pairs, radius, gap, arc))
}

/// A summary with rounded numbers. Every point that it draws must be finite.
pub fn outline(summary: &Summary) -> String {
    let rounded = |value: &Value| match value {
        Value::Number(x) | Value::Share(x) => format!("{x:.3e}"),
        Value::Count(count) => count.to_string(),
        Value::Text(text) => text.clone(),
        _ => "-".into(),
    };
    let mut lines = vec![summary.title.clone()];
    lines.extend(
        summary.figures.iter().map(|figure| format!("{} = {}", figure.key, rounded(&figure.value))),
    );
    for table in &summary.tables {
        lines.push(format!("[{}]", table.key));
        lines.extend(
            table.rows.iter().map(|row| Vec::from_iter(row.iter().map(rounded)).join(" | ")),
        );
    }
    for plot in &summary.plots {
        let Plot::Chart(chart) = plot else { continue };
        assert!(chart.traces.iter().flat_map(|trace| trace.points.concat()).all(f64::is_finite));
        lines.push(format!(
            "{}: {:?}",
            chart.title,
            Vec::from_iter(chart.traces.iter().map(|trace| &trace.name))
        ));
    }
    lines.extend(summary.warnings.iter().map(|warning| format!("warning: {warning}")));
    lines.join("\n")
}

/// The message with which each change to a sound input is refused.
pub fn refusals<Input: Clone, Output>(
    sound: &Input,
    solve: fn(&Input) -> rankwise_core::Result<Output>,
    changes: &[fn(&mut Input)],
) -> String {
    let refusal = |change: &fn(&mut Input)| {
        let mut input = sound.clone();
        change(&mut input);
        solve(&input).err().expect("it is refused").to_string()
    };
    Vec::from_iter(changes.iter().map(refusal)).join("\n")
}
