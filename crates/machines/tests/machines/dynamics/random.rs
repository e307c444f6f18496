//! Machines, supplies and loads drawn at random.

use rand::RngExt;
use rankwise_core::{Stream, stream};
use rankwise_machines::{
    Chopper, Compounding, Excitation, Field, Friction, Gearbox, Load, Machine, Saturation,
    Simulator, Supply, Thermal, Waveform,
};

use crate::machine::{SERIES, SHUNT, compound, thermal, wound};

/// Zero half of the time, and otherwise up to `most`.
fn some(random: &mut Stream, most: f64) -> f64 {
    if random.random() { most * random.random_range(0.1..1.0) } else { 0.0 }
}

fn machine(random: &mut Stream) -> Machine {
    let shunt = Field { inductance: some(random, 2.0), ..SHUNT };
    let series = Field { inductance: some(random, 0.004), ..SERIES };
    let connections = [
        Excitation::Magnet { constant: 0.5 },
        Excitation::Separate(shunt),
        Excitation::Shunt(shunt),
        Excitation::Series(series),
        compound(Compounding::Cumulative),
        compound(Compounding::Differential),
    ];
    let index = random.random_range(0..connections.len());
    let knee = if index == 3 { 30.0 } else { 0.6 };
    Machine {
        inductance: Some(some(random, 0.005)),
        brush_drop: some(random, 3.0),
        friction: Friction {
            coulomb: some(random, 1.0),
            viscous: some(random, 0.01),
            per_ampere: some(random, 0.05),
        },
        saturation: (index > 0 && random.random())
            .then(|| Saturation { points: vec![(knee, 0.3), (3.0 * knee, 0.5)] }),
        ..wound(connections[index])
    }
}

fn supply(random: &mut Stream, machine: &Machine) -> Supply {
    let voltage = random.random_range(-100.0..100.0);
    let chopper =
        Chopper { regenerative: random.random(), ..Chopper::switched(random.random(), 500.0) };
    let supply = match random.random_range(0..4) {
        0 if matches!(machine.excitation, Excitation::Series(_)) => {
            return Supply::ac(voltage, 50.0);
        }
        1 => Supply::chopped(voltage, chopper),
        _ => Supply::dc(voltage),
    };
    Supply {
        current_limit: random.random_bool(0.3).then(|| random.random_range(5.0..40.0)),
        ..supply
    }
}

fn load(random: &mut Stream) -> Load {
    Load {
        torque: some(random, 1.0) - some(random, 1.0),
        friction: some(random, 8.0),
        viscous: some(random, 0.02),
        fan: some(random, 1e-3),
        inertia: some(random, 0.004),
        held_speed: random.random_bool(0.1).then(|| some(random, 100.0)),
        gearbox: Gearbox { ratio: 1.0 + some(random, 2.0), efficiency: 1.0 - some(random, 0.4) },
    }
}

#[test]
fn energy_balances_and_the_step_does_not_matter() {
    for seed in 0..400 {
        let random = &mut stream(seed, 0);
        let machine = machine(random);
        let machine = Machine {
            thermal: (seed % 4 == 0)
                .then(|| Thermal { winding_time_constant: Some(30.0), ..thermal() }),
            ..machine
        };
        let mut coarse = Simulator::new(&machine, &Supply::dc(0.0), &Load::default()).unwrap();
        let mut fine = coarse.clone();
        for _ in 0..4 {
            let (supply, load) = (supply(random, &machine), load(random));
            let ends = [(&mut coarse, 1), (&mut fine, 37)].map(|(simulator, steps)| {
                simulator.set_supply(&supply)?;
                simulator.set_load(&load)?;
                (0..steps)
                    .try_fold(simulator.sample(), |_, _| simulator.step(0.0213 / f64::from(steps)))
            });
            let [Ok(one), Ok(many)] = ends else {
                // Turned backwards, a series field excites itself.
                assert!(
                    ends.iter().all(Result::is_err)
                        && matches!(machine.excitation, Excitation::Series(_)),
                    "{seed} {ends:?}"
                );
                break;
            };
            let near = |a: f64, b: f64| (a - b).abs() < 1e-4 * (1.0 + a.abs());
            assert!(
                near(one.speed, many.speed) && near(one.current, many.current),
                "{seed}: {one:?} {many:?}"
            );
            for energy in [coarse.energy(), fine.energy()] {
                assert!(energy.imbalance() < 1e-6, "{seed}: {} {energy:?}", energy.imbalance());
            }
        }
    }
}

/// Current, field current and speed by a million Euler steps, with each discontinuity as a
/// threshold.
fn by_small_steps(
    machine: &Machine,
    supplies: [Supply; 2],
    load: &Load,
    duration: f64,
) -> [f64; 3] {
    let none = Field { resistance: 0.0, inductance: 0.0, mutual_inductance: 0.0 };
    let (magnet, shunt, series, sense) = match machine.excitation {
        Excitation::Magnet { constant } => (constant, none, none, 0.0),
        Excitation::Separate(field) | Excitation::Shunt(field) => (0.0, field, none, 0.0),
        Excitation::Series(field) => (0.0, none, field, 1.0),
        Excitation::Compound { shunt, series, compounding } => {
            (0.0, shunt, series, if compounding == Compounding::Cumulative { 1.0 } else { -1.0 })
        }
    };
    let shrink = |value: f64, by: f64| (value.abs() - by).max(0.0).copysign(value);
    let (resistance, inductance) =
        (machine.resistance + series.resistance, machine.inductance.unwrap() + series.inductance);
    let (step, inertia) = (duration / 1e6, machine.inertia.unwrap() + load.inertia);
    let [mut current, mut field, mut speed] = [0.0, 0.0, load.held_speed.unwrap_or(0.0)];
    for index in 0..1_000_000 {
        let (time, supply) = ((index as f64 + 0.5) * step, supplies[index / 500_000]);
        let (voltage, diode) = match supply.waveform {
            Waveform::Direct => (supply.voltage, false),
            Waveform::Alternating { .. } => {
                (supply.voltage * 2f64.sqrt() * (std::f64::consts::TAU * 50.0 * time).sin(), false)
            }
            Waveform::Chopped(chopper) => (
                supply.voltage * f64::from((500.0 * time).fract() < chopper.duty),
                !chopper.regenerative,
            ),
        };
        let mut constant =
            magnet + shunt.mutual_inductance * field + sense * series.mutual_inductance * current;
        if machine.saturation.is_some() {
            constant = constant.abs().min(0.2 + constant.abs() / 3.0).copysign(constant);
        }
        if shunt != none {
            let across = if matches!(machine.excitation, Excitation::Separate(_)) {
                supply.voltage.abs()
            } else {
                voltage
            };
            field = (shunt.inductance * field + step * across)
                / (shunt.inductance + step * shunt.resistance);
        }
        let flux = shrink(
            inductance * current + step * (voltage - constant * speed),
            step * machine.brush_drop,
        );
        let limit = supply.current_limit.unwrap_or(f64::INFINITY);
        let (before, free) = (current, flux / (inductance + step * resistance));
        current = free;
        if free.abs().max(if inductance > 0.0 { before.abs() } else { 0.0 }) > limit {
            // The regulator has the supply's voltage to set against the current, or behind a diode none.
            let sign = free.signum();
            let opposing = if diode { 0.0 } else { -sign * supply.voltage.abs() };
            let least =
                sign * (flux + step * (opposing - voltage)) / (inductance + step * resistance);
            current = sign * least.max(limit.min(free.abs()));
        }
        if diode && current * supply.voltage < 0.0 {
            current = 0.0;
        }
        let Friction { coulomb, viscous, per_ampere } = machine.friction;
        let torque = constant * current
            - load.torque
            - (viscous + load.viscous + load.fan * speed.abs()) * speed;
        let grip = coulomb + load.friction + per_ampere * current.abs();
        speed = load
            .held_speed
            .unwrap_or(shrink(speed + step * torque / inertia, step * grip / inertia));
    }
    [current, field, speed]
}

#[test]
fn start_up_and_reversal_match_a_million_small_steps() {
    for seed in 0..60 {
        let random = &mut stream(seed, 1);
        let machine = machine(random);
        let (first, load) =
            (supply(random, &machine), Load { gearbox: Gearbox::default(), ..load(random) });
        let supplies = [first, Supply { voltage: -0.7 * first.voltage, ..first }];
        let mut simulator = Simulator::new(&machine, &first, &load).unwrap();
        simulator.step(0.0217).unwrap();
        simulator.set_supply(&supplies[1]).unwrap();
        let last = simulator.step(0.0217).unwrap();
        let truth = by_small_steps(&machine, supplies, &load, 0.0434);
        for (found, truth) in [last.current, last.field_current, last.speed].into_iter().zip(truth)
        {
            assert!(
                (found - truth).abs() < 5e-4 * (1.0 + truth.abs()),
                "{seed}: {found} is not {truth}"
            );
        }
    }
}
