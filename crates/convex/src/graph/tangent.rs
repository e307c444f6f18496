//! Derivatives along directions, in numbers. Applied to the nodes of a gradient they give the Hessian.

use rustc_hash::FxHashMap;

use super::{Graph, Id, Op};

/// So many directions share one pass over the graph.
const LANES: usize = 8;

type Lanes = [f64; LANES];

/// The derivative of each node that some roots need by each of its operands.
#[derive(Clone)]
pub(crate) struct Tangents {
    /// Each node, with its operands and the nodes of those derivatives. Sums and coordinates need none.
    steps: Vec<(Id, Vec<(Id, Id)>)>,
    needed: Vec<Id>,
}

impl Tangents {
    pub fn new(graph: &mut Graph, roots: &[Id]) -> Self {
        let nodes = graph.needed(roots);
        let partials = |id: Id| match graph.op(id).clone() {
            Op::Linear(_) => (id, Vec::new()),
            op => (id, graph.partials(id, op).unwrap_or_default()),
        };
        let steps = Vec::from_iter(nodes.into_iter().map(partials));
        let slopes = steps.iter().flat_map(|(_, partials)| partials).map(|&(_, slope)| slope);
        let needed = graph.needed(&Vec::from_iter(slopes.chain(roots.iter().copied())));
        Self { steps, needed }
    }

    /// The derivative of each output along each of so many directions, one direction after another.
    ///
    /// `direction` gives an entry from the direction's number and a coordinate. It is `None` if a
    /// [`Primitive`](super::Primitive) has no second derivative that is needed.
    pub fn along(
        &self,
        graph: &Graph,
        point: &[f64],
        outputs: &[Id],
        count: usize,
        direction: impl Fn(usize, usize) -> f64,
    ) -> Option<Vec<f64>> {
        let (mut values, mut results) = (Vec::new(), Vec::with_capacity(count * outputs.len()));
        graph.evaluate(&self.needed, point, &mut values);
        let mut tangents = vec![[0.0; LANES]; values.len()];
        for first in (0..count).step_by(LANES) {
            let used = LANES.min(count - first);
            let seed = |index: usize| {
                std::array::from_fn(
                    |lane| if lane < used { direction(first + lane, index) } else { 0.0 },
                )
            };
            self.pass(graph, &values, seed, &mut tangents)?;
            let found = Vec::from_iter(outputs.iter().map(|id| tangents[id.index()]));
            results.extend((0..used).flat_map(|lane| found.iter().map(move |lanes| lanes[lane])));
        }
        Some(results)
    }

    fn pass(
        &self,
        graph: &Graph,
        values: &[f64],
        seed: impl Fn(usize) -> Lanes,
        tangents: &mut [Lanes],
    ) -> Option<()> {
        let mut bends = FxHashMap::<Id, Option<Vec<Lanes>>>::default();
        for (id, partials) in &self.steps {
            let mut total = [0.0; LANES];
            match *graph.op(*id) {
                Op::Coordinate(index) => total = seed(index),
                Op::Linear(ref terms) => {
                    for &(weight, operand) in terms {
                        let moves = &tangents[operand.index()];
                        total.iter_mut().zip(moves).for_each(|(total, it)| *total += weight * it);
                    }
                }
                Op::Partial(node, place) => {
                    let known =
                        bends.entry(node).or_insert_with(|| bend(graph.op(node), values, tangents));
                    total = known.as_ref()?[place];
                }
                _ => {
                    for &(operand, slope) in partials {
                        let (slope, moves) = (values[slope.index()], &tangents[operand.index()]);
                        // What does not move, or does not matter, adds nothing even beside an infinity.
                        let change =
                            |it: f64| if it == 0.0 || slope == 0.0 { 0.0 } else { slope * it };
                        total.iter_mut().zip(moves).for_each(|(total, &it)| *total += change(it));
                    }
                }
            }
            tangents[id.index()] = total;
        }
        Some(())
    }
}

/// How each entry of a primitive's gradient moves with its arguments.
fn bend(op: &Op, values: &[f64], tangents: &[Lanes]) -> Option<Vec<Lanes>> {
    let Op::Opaque(primitive, arguments) = op else { return None };
    let at = Vec::from_iter(arguments.iter().map(|id| values[id.index()]));
    let mut bends = vec![[0.0; LANES]; at.len()];
    for lane in 0..LANES {
        let direction = Vec::from_iter(arguments.iter().map(|id| tangents[id.index()][lane]));
        if direction.iter().any(|&entry| entry != 0.0) {
            let product = primitive.hessian_times(&at, &direction)?;
            bends.iter_mut().zip(product).for_each(|(bend, entry)| bend[lane] = entry);
        }
    }
    Some(bends)
}
