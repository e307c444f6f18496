//! Times a motor stepped at 10 kHz, for `peers/machines.py`.
//!
//! `machines CONNECTION VOLTAGES RA LA RF LF K J VISCOUS`, where the file VOLTAGES has one number
//! for each step and K is G for a wound field. It prints its best time, then the current and the
//! speed after each step.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use rankwise_machines::{Excitation, Field, Load, Machine, Simulator, Supply};

const STEP: f64 = 1e-4;
const RUNS: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [connection, file, constants @ ..] = &arguments[..] else {
        return Err("give a connection, a file of voltages and seven constants".into());
    };
    let voltages: Vec<f64> =
        std::fs::read_to_string(file)?.lines().map(str::parse).collect::<Result<_, _>>()?;
    let constants: Vec<f64> =
        constants.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
    let [ra, la, resistance, inductance, constant, inertia, viscous] = constants[..] else {
        return Err("give seven constants".into());
    };
    let field = Field { resistance, inductance, mutual_inductance: constant };
    let (excitation, field_voltage) = match connection.as_str() {
        "magnet" => (Excitation::Magnet { constant }, None),
        "separate" => (Excitation::Separate(field), Some(voltages[0])),
        "shunt" => (Excitation::Shunt(field), None),
        "series" => (Excitation::Series(field), None),
        other => return Err(format!("{other} is not a connection").into()),
    };
    let machine =
        Machine { inductance: Some(la), inertia: Some(inertia), ..Machine::new(ra, excitation) };
    let (supply, load) =
        (Supply { field_voltage, ..Supply::dc(0.0) }, Load { viscous, ..Load::default() });

    let mut trajectory = vec![[0.0; 2]; voltages.len()];
    let mut best = f64::INFINITY;
    for _ in 0..RUNS {
        let start = Instant::now();
        let mut simulator = Simulator::new(&machine, &supply, &load)?;
        for (&voltage, state) in voltages.iter().zip(&mut trajectory) {
            simulator.set_voltage(voltage)?;
            let sample = black_box(simulator.step(STEP)?);
            *state = [sample.current, sample.speed];
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best}");
    for [current, speed] in trajectory {
        println!("{current} {speed}");
    }
    Ok(())
}
