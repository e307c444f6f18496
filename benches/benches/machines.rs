//! One simulated second of a motor at 10 kHz, and its steady curves.

mod common;

use std::hint::black_box;

use rankwise_machines::{Chopper, Excitation, Field, Load, Machine, Simulator, Supply};

const STEPS: u32 = 10_000;

fn second(machine: &Machine, supply: &Supply, voltage: impl Fn(u32) -> f64) {
    let load = Load { viscous: 0.05, ..Load::default() };
    let mut simulator = Simulator::new(machine, supply, &load).unwrap();
    for step in 0..STEPS {
        simulator.set_voltage(voltage(step)).unwrap();
        black_box(simulator.step(1.0 / f64::from(STEPS)).unwrap());
    }
}

fn main() {
    let field = Field { resistance: 0.048, inductance: 5.4e-3, mutual_inductance: 1.7e-3 };
    let (direct, chopped) = (Supply::dc(15.0), Supply::chopped(60.0, Chopper::switched(0.25, 2e4)));
    for (name, excitation) in
        [("magnet", Excitation::Magnet { constant: 0.165 }), ("series", Excitation::Series(field))]
    {
        let machine = Machine {
            inductance: Some(19e-6),
            inertia: Some(0.0025),
            ..Machine::new(0.016, excitation)
        };
        let name = |work| format!("machines: {name}, {work}");
        common::bench(&name("start-up"), || second(&machine, &direct, |_| 15.0));
        common::bench(&name("a ramp of voltage"), || {
            second(&machine, &direct, |step| 2e-3 * f64::from(step))
        });
        common::bench(&name("switched at 20 kHz"), || second(&machine, &chopped, |_| 60.0));
        common::bench(&name("curves"), || machine.characteristic(&direct).unwrap());
    }
}
