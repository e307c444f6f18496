//! A finite-difference solution for the vector potential on a polar grid.
//!
//! It shares nothing with the library's series: magnets end at their arcs with air between them,
//! and slots are cut in the armature's iron.

use std::f64::consts::TAU;

use rankwise_machines::{Magnetization, Placement, SurfaceMagnets};

use super::MU_0;

const GAP_LAYERS: usize = 12;
const MAGNET_LAYERS: usize = 16;
const SLOT_LAYERS: usize = 10;
const STEPS_PER_POLE: f64 = 200.0;
const IRON_PERMEABILITY: f64 = 1e6;

pub struct Grid {
    /// From the back of the armature to the magnets' yoke.
    radii: Vec<f64>,
    /// The last is the first again, one period on.
    angles: Vec<f64>,
    /// −1 if that period is a pole pitch, 1 if it is a whole turn.
    period_sign: f64,
    /// The index of the armature's surface among the radii.
    surface: usize,
    cells: Vec<Cell>,
    /// The Cholesky factor: for each node, its entries from the diagonal leftwards.
    factor: Vec<Vec<f64>>,
}

#[derive(Clone, Copy)]
struct Cell {
    layer: usize,
    column: usize,
    permeability: f64,
    /// The radial and tangential parts of its direction of magnetisation, or zeros.
    direction: [f64; 2],
}

/// The flux density along one axis is `scale` times the difference between two nodes.
struct Edge {
    nodes: [(usize, f64); 2],
    axis: usize,
    scale: f64,
    weight: f64,
}

impl Grid {
    /// The grid with a slot, if there are slots, centred at `slot_angle`.
    pub fn new(magnets: &SurfaceMagnets, slot_angle: f64) -> Self {
        let air_gap = magnets.air_gap;
        let (radius, pitch) = (air_gap.armature_radius, air_gap.pole_pitch());
        let sign = if magnets.placement == Placement::Outside { 1.0 } else { -1.0 };
        let poles = 2 * air_gap.pole_pairs;
        let repeats = air_gap.slots.is_none_or(|slots| slots.count.is_multiple_of(poles));
        let (start, period) = (-0.5 * pitch, if repeats { pitch } else { TAU });

        let mut heights = Vec::new();
        let mut edges = Vec::from_iter((0..poles).flat_map(|pole| {
            [-0.5, 0.5].map(|side| f64::from(pole) * pitch + side * air_gap.pole_arc)
        }));
        if let Some(slots) = air_gap.slots {
            let depth = (1.5 * slots.opening).min(0.6 * radius);
            heights.push(-1.1 * depth);
            heights.extend(
                (1..=SLOT_LAYERS)
                    .rev()
                    .map(|layer| -depth * (layer as f64 / SLOT_LAYERS as f64).powi(2)),
            );
            let centres = (0..slots.count).map(|slot| slot_angle + f64::from(slot) * slots.pitch());
            edges.extend(
                centres.flat_map(|centre| {
                    [-0.5, 0.5].map(|side| centre + side * slots.opening / radius)
                }),
            );
        }
        let surface = heights.len();
        heights.extend(steps(0.0, air_gap.gap, GAP_LAYERS));
        let yoke = air_gap.gap + magnets.magnet.thickness;
        heights.extend(steps(air_gap.gap, yoke, MAGNET_LAYERS).chain([yoke]));

        edges = edges
            .iter()
            .map(|edge| start + (edge - start).rem_euclid(period))
            .chain([start, start + period])
            .collect();
        edges.sort_by(f64::total_cmp);
        edges.dedup_by(|a, b| *a - *b < 1e-9);
        let divided = |ends: &[f64]| {
            steps(ends[0], ends[1], ((ends[1] - ends[0]) / pitch * STEPS_PER_POLE).ceil() as usize)
        };
        let angles = Vec::from_iter(edges.windows(2).flat_map(divided).chain([start + period]));

        let cell = |layer: usize, column: usize| {
            let angle = 0.5 * (angles[column] + angles[column + 1]);
            let pole = (angle / pitch).round();
            let (off_centre, sense) = (angle - pole * pitch, 1.0 - 2.0 * pole.rem_euclid(2.0));
            let in_slot = air_gap.slots.is_some_and(|slots| {
                let along = (angle - slot_angle) / slots.pitch();
                layer > 0
                    && (along - along.round()).abs() * slots.pitch() * radius < 0.5 * slots.opening
            });
            let (permeability, direction) = if layer < surface && !in_slot {
                (IRON_PERMEABILITY, [0.0; 2])
            } else if layer >= surface + GAP_LAYERS && off_centre.abs() < 0.5 * air_gap.pole_arc {
                let tilt =
                    if magnets.magnetization == Magnetization::Parallel { off_centre } else { 0.0 };
                (
                    magnets.magnet.material.recoil_permeability,
                    [sense * tilt.cos(), -sense * tilt.sin()],
                )
            } else {
                (1.0, [0.0; 2])
            };
            Cell { layer, column, permeability, direction }
        };
        let layers = heights.len() - 1;
        let cells = (0..layers * (angles.len() - 1))
            .map(|index| cell(index % layers, index / layers))
            .collect();
        let radii = heights.iter().map(|height| radius + sign * height).collect();
        let period_sign = if repeats { -1.0 } else { 1.0 };
        let mut grid = Self { radii, angles, period_sign, surface, cells, factor: Vec::new() };
        grid.factor = grid.factorised();
        grid
    }

    /// The potential for a remanence, T, in each magnet cell, and a current, A/rad, on a smooth
    /// armature's surface that changes its sense from pole to pole.
    pub fn solve(&self, remanences: impl IntoIterator<Item = f64>, current: f64) -> Vec<f64> {
        let mut x = vec![0.0; self.factor.len()];
        for (cell, remanence) in self.magnet_cells().zip(remanences) {
            for edge in self.edges(cell) {
                for (node, sign) in edge.nodes {
                    x[node] +=
                        sign * edge.weight * edge.scale * remanence * cell.direction[edge.axis];
                }
            }
        }
        for (column, ends) in self.angles.windows(2).enumerate() {
            for (node, sign) in [column, column + 1].map(|column| self.node(self.surface, column)) {
                x[node] += sign * MU_0 * current * 0.5 * (ends[1] - ends[0]);
            }
        }
        for (i, row) in self.factor.iter().enumerate() {
            x[i] = (x[i]
                - row[1..].iter().zip(x[..i].iter().rev()).map(|(l, x)| l * x).sum::<f64>())
                / row[0];
        }
        for (i, row) in self.factor.iter().enumerate().rev() {
            x[i] /= row[0];
            let solved = x[i];
            x[..i].iter_mut().rev().zip(&row[1..]).for_each(|(x, l)| *x -= l * solved);
        }
        x
    }

    /// The flux, Wb/m, between two angles at the armature's surface, or at the bottom of its slots.
    pub fn flux(&self, potential: &[f64], from: f64, to: f64) -> f64 {
        let at = |angle: f64| {
            let period = self.angles[self.angles.len() - 1] - self.angles[0];
            let periods = ((angle - self.angles[0]) / period).floor();
            let angle = angle - periods * period;
            let column =
                self.angles.partition_point(|&a| a <= angle).clamp(1, self.angles.len() - 1) - 1;
            let share =
                (angle - self.angles[column]) / (self.angles[column + 1] - self.angles[column]);
            let value = |column| {
                let (node, sign) = self.node(self.surface.min(1), column);
                sign * potential[node]
            };
            self.period_sign.powi(periods as i32)
                * ((1.0 - share) * value(column) + share * value(column + 1))
        };
        at(to) - at(from)
    }

    /// The flux density along the magnetisation in each magnet cell, T, column by column.
    pub fn magnet_flux_densities(&self, potential: &[f64]) -> Vec<f64> {
        let along = |cell: &Cell| {
            let part = |edge: &Edge| {
                let difference: f64 =
                    edge.nodes.iter().map(|&(node, sign)| sign * potential[node]).sum();
                0.5 * edge.scale * difference * cell.direction[edge.axis]
            };
            self.edges(cell).iter().map(part).sum()
        };
        self.magnet_cells().map(along).collect()
    }

    fn magnet_cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.direction != [0.0; 2])
    }

    /// A node's number and sign. Columns are numbered from both ends in turn, to keep the band narrow.
    fn node(&self, layer: usize, column: usize) -> (usize, f64) {
        let columns = self.angles.len() - 1;
        let (column, sign) = if column == columns { (0, self.period_sign) } else { (column, 1.0) };
        ((2 * column).min(2 * (columns - column) - 1) * self.radii.len() + layer, sign)
    }

    /// A cell's energy is the sum over these of `weight (B − Br)² / 2 μ0`.
    fn edges(&self, cell: &Cell) -> [Edge; 4] {
        let (i, j) = (cell.layer, cell.column);
        let (dr, radius) =
            (self.radii[i + 1] - self.radii[i], 0.5 * (self.radii[i + 1] + self.radii[i]));
        let width = radius * (self.angles[j + 1] - self.angles[j]);
        let edge = |from: (usize, usize), to: (usize, usize), axis, scale| {
            let (first, sign) = self.node(from.0, from.1);
            let weight = 0.5 * width * dr.abs() / cell.permeability;
            Edge { nodes: [(first, -sign), self.node(to.0, to.1)], axis, scale, weight }
        };
        [
            edge((i, j), (i, j + 1), 0, 1.0 / width),
            edge((i + 1, j), (i + 1, j + 1), 0, 1.0 / width),
            edge((i, j), (i + 1, j), 1, -1.0 / dr),
            edge((i, j + 1), (i + 1, j + 1), 1, -1.0 / dr),
        ]
    }

    fn factorised(&self) -> Vec<Vec<f64>> {
        let (nodes, band) = (self.radii.len() * (self.angles.len() - 1), 2 * self.radii.len());
        let mut rows = Vec::from_iter((0..nodes).map(|node| vec![0.0; node.min(band) + 1]));
        for edge in self.cells.iter().flat_map(|cell| self.edges(cell)) {
            let ([(a, sign_a), (b, sign_b)], stiffness) =
                (edge.nodes, edge.weight * edge.scale.powi(2));
            rows[a][0] += stiffness;
            rows[b][0] += stiffness;
            rows[a.max(b)][a.abs_diff(b)] += sign_a * sign_b * stiffness;
        }
        // Round a whole turn the potential is free by a constant.
        if self.period_sign > 0.0 {
            rows[0][0] += 1.0;
        }
        for i in 0..nodes {
            let (above, rest) = rows.split_at_mut(i);
            let row = &mut rest[0];
            for back in (1..row.len()).rev() {
                let other = &above[i - back];
                row[back] = (row[back]
                    - row[back + 1..].iter().zip(&other[1..]).map(|(a, b)| a * b).sum::<f64>())
                    / other[0];
            }
            row[0] = (row[0] - row[1..].iter().map(|x| x * x).sum::<f64>()).sqrt();
        }
        rows
    }
}

fn steps(from: f64, to: f64, count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| from + (to - from) * step as f64 / count as f64)
}
