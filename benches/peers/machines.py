"""One simulated second of each DC connection at 10 kHz, beside gym-electric-motor. See suite.py."""

import time
from collections.abc import Iterator

import gym_electric_motor as gem
import numpy as np
from common import Dense
from gym_electric_motor.physical_systems import (
    DcMotorSystem,
    EulerSolver,
    PolynomialStaticLoad,
    ScipyOdeSolver,
)
from suite import Row, Suite, duration, least, output, times

STEP, STEPS, SUPPLY = 1e-4, 10_000, 60.0
LOAD = {"a": 0.0, "b": 0.05, "c": 0.0, "j_load": 1e-4}
CONNECTIONS = {"magnet": "PermEx", "separate": "ExtEx", "shunt": "Shunt", "series": "Series"}
VOLTAGES = {
    "a start-up": np.full(STEPS, 15.0),
    "a new voltage at every step": 15.0 + 5.0 * np.sin(2 * np.pi * 7 * STEP * np.arange(STEPS)),
}


def drive(connection: str, solver: object) -> DcMotorSystem:
    """Return the peer's default motor, without the rewards and plots of its environment."""
    load = PolynomialStaticLoad(load_parameter=LOAD)
    name = f"Cont-SC-{CONNECTIONS[connection]}Dc-v0"
    supply = {"u_nominal": SUPPLY}
    made = gem.make(name, load=load, ode_solver=solver, supply=supply, tau=STEP, visualization=())
    return made.unwrapped.physical_system


def simulate(system: DcMotorSystem, voltages: Dense) -> tuple[float, Dense]:
    """Return the peer's best time, and its current and speed after each step."""
    names = system.state_names
    columns = [names.index("i_a" if "i_a" in names else "i"), names.index("omega")]
    # A separate field stays on the first voltage.
    both = np.column_stack([voltages, np.full_like(voltages, voltages[0])]) / SUPPLY
    actions = list(both[:, : system.action_space.shape[0]])
    states: list[Dense] = []

    def seconds() -> float:
        system.reset()
        start = time.perf_counter()
        states[:] = [system.simulate(action) for action in actions]
        return time.perf_counter() - start

    return least(seconds), (np.array(states) * system.limits)[:, columns]


def constants(system: DcMotorSystem) -> list[float]:
    motor = system.electrical_motor.motor_parameter
    field = motor.get("r_e", 0.0), motor.get("l_e", 0.0), motor.get("psi_e") or motor["l_e_prime"]
    return [motor["r_a"], motor["l_a"], *field, motor["j_rotor"] + LOAD["j_load"], LOAD["b"]]


def difference(ours: Dense, theirs: Dense) -> str:
    """Write the largest gap in current or speed, relative to that quantity's peak."""
    return f"{(np.abs(ours - theirs).max(axis=0) / np.abs(ours).max(axis=0)).max():.0e}"


def transients(suite: Suite) -> Iterator[Row]:
    for work, voltages in VOLTAGES.items():
        np.savetxt("voltages.txt", voltages)
        for connection in CONNECTIONS:
            system = drive(connection, ScipyOdeSolver())
            printed = output(suite.example, connection, "voltages.txt", *constants(system))
            seconds, *lines = printed.splitlines()
            ours = np.loadtxt(lines)
            theirs, trajectory = simulate(system, voltages)
            euler, rough = simulate(drive(connection, EulerSolver()), voltages)
            yield {
                "Work": f"{connection}, {work}",
                **times(float(seconds), "gym-electric-motor", theirs),
                "Largest difference": difference(ours, trajectory),
                "Its time with Euler's method": duration(euler),
                "Difference then": difference(ours, rough),
            }


if __name__ == "__main__":
    Suite().publish({"machines": transients})
