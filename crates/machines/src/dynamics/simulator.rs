//! A machine stepped through time, for control loops.

use rankwise_core::{Error, Result};

use super::collocation::{self, Piece};
use super::heat::Warming;
use super::linear::{self, Flows, Glide};
use super::plant::{Mode, Plant, State};
use super::source::{REACHED, Source, edges_per_second};
use super::stretch::Stretch;
use super::{Energy, Sample};
use crate::machine::circuit::{Circuit, UNBOUNDED};
use crate::machine::range::{finite, not_negative, require};
use crate::machine::shaft::Shaft;
use crate::{Load, Machine, Supply};

/// The most steps that one nonlinear piece is solved ahead for.
const LOOK_AHEAD: f64 = 1000.0;

/// A linear stretch is solved ahead after so many equal steps on one supply and load, if it holds as many more.
const CALM_STEPS: u32 = 4;

/// After every so many stretches, a step is given up if at their pace it would pass the limit.
const REVIEW: u32 = 200_000;

/// A machine with its supply and load, which may change between steps.
///
/// The length of a step decides only when the state is reported. Switching edges, sticking,
/// breakaway and the current meeting zero or its limit are located inside it. Linear stretches are
/// exact, and the others are within about a millionth. Nothing allocates after [`new`](Self::new),
/// except to report an error.
#[derive(Clone, Debug)]
pub struct Simulator {
    plant: Plant,
    rotor_inertia: Option<f64>,
    warming: Option<Warming>,
    flows: Flows,
    /// The length to try for the next nonlinear piece.
    stride: f64,
    /// Whether the last step ran on the present supply and load, so that the next may well too.
    undisturbed: bool,
    /// The length of the last step, and how many like it have run on them.
    calm: (f64, u32),
    /// What reaches past the present. The fields below describe its start.
    ahead: Option<Ahead>,
    time: f64,
    state: State,
    angle: f64,
    peak_current: f64,
    /// Its stored terms hold minus their values at the start.
    energy: Energy,
}

#[derive(Clone, Debug)]
enum Ahead {
    /// With how much of it has passed.
    Curved(Piece, f64),
    Linear(Glide),
}

impl Simulator {
    /// The most stretches between events in one step, and the most samples and switching edges in
    /// one [`Scenario`](super::Scenario).
    pub const MAX_STEPS: u32 = 1_000_000_000;

    /// A machine with no current, at ambient temperature, and at rest unless the load holds a speed.
    pub fn new(machine: &Machine, supply: &Supply, load: &Load) -> Result<Self> {
        let mut circuit = Circuit::new(machine)?;
        circuit.accept(supply)?;
        let shaft = Shaft::new(machine.friction, load)?;
        let warming = machine.thermal.map(Warming::new);
        if let Some(warming) = &warming {
            circuit.set_temperatures(&warming.thermal, warming.temperatures);
        }
        let inertia = total_inertia(machine.inertia, &shaft)?;
        let source = Source { supply: *supply, phase: 0.0 };
        let mut simulator = Self {
            plant: Plant { circuit, shaft, source, inertia, mode: Mode::default() },
            rotor_inertia: machine.inertia,
            warming,
            flows: Flows::default(),
            stride: f64::INFINITY,
            undisturbed: false,
            calm: (0.0, 0),
            ahead: None,
            time: 0.0,
            state: [0.0; 3],
            angle: 0.0,
            peak_current: 0.0,
            energy: Energy::default(),
        };
        simulator.set_state(0.0, 0.0, 0.0)?;
        Ok(simulator)
    }

    /// Sets the armature and field currents, A, and the speed, rad/s, as far as supply and load
    /// allow. The energy that this takes is left out of the account.
    pub fn set_state(&mut self, current: f64, field_current: f64, speed: f64) -> Result<()> {
        finite("current", current)?;
        finite("field_current", field_current)?;
        finite("speed", speed)?;
        self.interrupt();
        let before = self.plant.stored(self.state);
        let [lowest, highest] = self.plant.source.supply.conducted(f64::INFINITY);
        self.state = [
            current.clamp(lowest, highest),
            field_current,
            self.plant.shaft.held_speed.unwrap_or(speed),
        ];
        self.plant.enter(&mut self.state);
        let after = self.plant.stored(self.state);
        self.energy.magnetic -= after[0] - before[0];
        self.energy.kinetic -= after[1] - before[1];
        Ok(())
    }

    /// Changes the source's voltage, V, and leaves the rest of the supply as it is. This is also
    /// all that a current limit has to work with; to keep a source in reserve, change a duty ratio.
    #[inline]
    pub fn set_voltage(&mut self, voltage: f64) -> Result<()> {
        let supply = self.plant.source.supply;
        if voltage != supply.voltage {
            finite("voltage", voltage)?;
            self.connect(Supply { voltage, ..supply });
        }
        Ok(())
    }

    /// Changes the supply. A chopper or an alternating source keeps its place in its period.
    pub fn set_supply(&mut self, supply: &Supply) -> Result<()> {
        if *supply != self.plant.source.supply {
            self.plant.circuit.accept(supply)?;
            self.connect(*supply);
        }
        Ok(())
    }

    #[inline]
    fn connect(&mut self, supply: Supply) {
        self.interrupt();
        self.plant.source.supply = supply;
        let ([lowest, highest], current) = (supply.conducted(f64::INFINITY), self.state[0]);
        if current < lowest || current > highest {
            // The supply takes back the energy of a current that its diode blocks.
            let before = self.plant.stored(self.state)[0];
            self.state[0] = current.clamp(lowest, highest);
            self.energy.input += self.plant.stored(self.state)[0] - before;
        }
        self.plant.enter(&mut self.state);
    }

    /// Changes the load. It supplies or takes the kinetic energy of a new inertia or held speed.
    pub fn set_load(&mut self, load: &Load) -> Result<()> {
        let shaft = Shaft::new(self.plant.shaft.friction, load)?;
        let inertia = total_inertia(self.rotor_inertia, &shaft)?;
        self.interrupt();
        let before = self.plant.stored(self.state)[1];
        (self.plant.shaft, self.plant.inertia) = (shaft, inertia);
        self.state[2] = shaft.held_speed.unwrap_or(self.state[2]);
        self.energy.output -= self.plant.stored(self.state)[1] - before;
        self.plant.enter(&mut self.state);
        Ok(())
    }

    /// Lets this many seconds pass, and returns the state then.
    #[inline]
    pub fn step(&mut self, duration: f64) -> Result<Sample> {
        match &mut self.ahead {
            Some(Ahead::Curved(piece, passed))
                if duration >= 0.0
                    && *passed + duration < piece.stretch.length * (1.0 - REACHED) =>
            {
                *passed += duration;
            }
            Some(Ahead::Linear(glide)) => {
                if !glide.try_step(duration) {
                    self.advance(duration)?;
                }
            }
            _ => self.advance(duration)?,
        }
        Ok(self.sample())
    }

    /// The present state.
    #[inline]
    pub fn sample(&self) -> Sample {
        let Plant { circuit, source, mode, .. } = &self.plant;
        let (passed, [current, field_current, speed], turned) = match &self.ahead {
            Some(Ahead::Linear(glide)) => {
                (glide.passed, self.plant.confine(glide.state()), glide.turned)
            }
            Some(Ahead::Curved(piece, passed)) => {
                (*passed, self.plant.confine(piece.cubic.at(*passed)), piece.cubic.angle(*passed))
            }
            None => (0.0, self.state, 0.0),
        };
        let constant = circuit.constant(current, field_current);
        let voltage = if mode.pinned {
            circuit.voltage_for([current, field_current, speed])
        } else {
            self.plant.armature_voltage(source.voltage(passed))
        };
        Sample {
            time: self.time + passed,
            voltage,
            current,
            field_current,
            speed,
            angle: self.angle + turned,
            torque: constant * current,
            temperatures: self.warming.as_ref().map(|warming| warming.temperatures),
        }
    }

    /// Where the energy has gone since the start.
    pub fn energy(&self) -> Energy {
        let Self { plant, state, energy, .. } = self.caught_up();
        let [magnetic, kinetic] = plant.stored(state);
        Energy { magnetic: energy.magnetic + magnetic, kinetic: energy.kinetic + kinetic, ..energy }
    }

    /// The largest magnitude of the armature current so far, A, between steps too.
    pub fn peak_current(&self) -> f64 {
        self.caught_up().peak_current
    }

    /// When the winding first passed its greatest allowed temperature, s.
    pub fn overheated_at(&self) -> Option<f64> {
        self.warming.as_ref()?.overheated
    }

    /// The fewest stretches that a second on this supply takes.
    pub(super) fn stretches_per_second(&self, supply: &Supply) -> f64 {
        edges_per_second(supply) + self.warming.as_ref().map_or(0.0, |warming| 1.0 / warming.tick)
    }

    fn caught_up(&self) -> Self {
        let mut copy = self.clone();
        copy.interrupt();
        copy
    }

    /// Gives up what was solved beyond the present.
    #[inline]
    fn interrupt(&mut self) {
        (self.undisturbed, self.calm.1) = (false, 0);
        if self.ahead.is_some() {
            self.catch_up();
        }
    }

    fn catch_up(&mut self) {
        let stretch = match self.ahead.take() {
            Some(Ahead::Curved(piece, passed)) => {
                collocation::shortened(&self.plant, &piece, passed)
            }
            Some(Ahead::Linear(glide)) => self.flows.stretch(&self.plant, self.state, glide.passed),
            None => return,
        };
        self.complete(&stretch);
    }

    /// Takes a step as the first of many along a linear stretch, if there is one that long.
    fn start_glide(&mut self, duration: f64, until_edge: f64) -> bool {
        // Half a step keeps the end clear of any sample.
        let length = until_edge.min((LOOK_AHEAD - 0.5) * duration);
        let mut glide = Glide::new(&mut self.flows, &self.plant, self.state, length, duration);
        let has_started = glide.try_step(duration);
        self.ahead = has_started.then_some(Ahead::Linear(glide));
        has_started
    }

    fn advance(&mut self, duration: f64) -> Result<()> {
        not_negative("step", duration)?;
        let few = duration * self.stretches_per_second(&self.plant.source.supply)
            <= f64::from(Self::MAX_STEPS);
        require(
            "step",
            duration,
            few,
            "short enough to hold at most a billion switching edges and thermal updates",
        )?;
        let mut left = duration;
        let is_repeat = (duration - self.calm.0).abs() <= REACHED * duration;
        self.calm = (duration, if is_repeat { self.calm.1.saturating_add(1) } else { 0 });
        match self.ahead {
            Some(Ahead::Linear(Glide { stretch, passed, .. }))
                if passed + duration < stretch.length * (1.0 - REACHED) =>
            {
                self.catch_up()
            }
            Some(
                Ahead::Curved(Piece { stretch, .. }, passed)
                | Ahead::Linear(Glide { stretch, passed, .. }),
            ) => {
                left -= stretch.length - passed;
                self.ahead = None;
                self.complete(&stretch);
            }
            None => {}
        }
        let mut left_at_review = left;
        for count in 1..=Self::MAX_STEPS {
            if count % REVIEW == 0 {
                if (left_at_review - left) * f64::from(Self::MAX_STEPS / REVIEW) < left {
                    break;
                }
                left_at_review = left;
            }
            if !(self.state[0].abs() < UNBOUNDED && self.state[2].abs() < UNBOUNDED) {
                return Err(self.unbounded());
            }
            if left <= f64::EPSILON * duration {
                self.undisturbed = true;
                return Ok(());
            }
            let until_tick =
                self.warming.as_ref().map_or(f64::INFINITY, |warming| warming.until_tick);
            let until_edge = self.plant.source.until_edge().min(until_tick);
            let horizon = if until_edge < left * (1.0 - REACHED) { until_edge } else { left };
            if linear::applies(&self.plant, self.state) {
                if self.calm.1 >= CALM_STEPS
                    && left == duration
                    && until_edge > f64::from(CALM_STEPS) * duration
                    && self.start_glide(duration, until_edge)
                {
                    return Ok(());
                }
                let stretch = self.flows.stretch(&self.plant, self.state, horizon);
                left -= stretch.length;
                self.complete(&stretch);
                continue;
            }
            let horizon = if self.undisturbed {
                until_edge.min(LOOK_AHEAD * duration).max(horizon)
            } else {
                horizon
            };
            let piece = collocation::next_piece(&self.plant, self.state, horizon, &mut self.stride)
                .ok_or_else(|| self.unbounded())?;
            if left < piece.stretch.length * (1.0 - REACHED) {
                (self.ahead, left) = (Some(Ahead::Curved(piece, left)), 0.0);
            } else {
                left -= piece.stretch.length;
                self.complete(&piece.stretch);
            }
        }
        Err(Error::Data(format!(
            "at {:.3e} s the machine changes so fast that a step would take over a billion stretches; if an inductance is zero or left out, give it",
            self.time
        )))
    }

    #[inline(always)]
    fn complete(&mut self, stretch: &Stretch) {
        self.energy.add(&self.plant, &stretch.integrals);
        let start = self.state[0];
        self.state = self.plant.confine(stretch.end);
        self.peak_current =
            self.peak_current.max(start.abs().max(stretch.peak_current).max(self.state[0].abs()));
        self.time += stretch.length;
        self.angle += stretch.integrals.speed;
        self.plant.source.pass(stretch.length);
        if let Some(warming) = &mut self.warming
            && warming.pass(stretch.length, self.time, &self.energy.losses)
        {
            self.plant.circuit.set_temperatures(&warming.thermal, warming.temperatures);
        }
        self.plant.enter(&mut self.state);
    }

    #[cold]
    fn unbounded(&self) -> Error {
        Error::Data(format!(
            "the machine runs away: at {:.3e} s its current or speed grows without bound; give it a load, a current limit or a saturation curve",
            self.time
        ))
    }
}

pub(super) fn total_inertia(rotor: Option<f64>, shaft: &Shaft) -> Result<f64> {
    let total = rotor.unwrap_or(0.0) + shaft.load_inertia;
    if total > 0.0 || shaft.held_speed.is_some() {
        Ok(total)
    } else {
        Err(Error::parameter("inertia", "missing", "given to follow a shaft that is free to turn"))
    }
}
