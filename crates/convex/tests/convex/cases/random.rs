//! Random expressions, whose verdicts are tested by an evaluation that shares nothing with the crate.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rankwise_convex::{Function, Verdict, Witness};
use rankwise_core::{Stream, stream};

const EXPRESSIONS: u64 = 200;
const CHORDS: usize = 300;

/// An operation's text, in which A and B stand for its operands, and its value, which is not finite outside its domain.
type Operation = (&'static str, fn(f64, f64) -> f64);

const OPERATIONS: [Operation; 26] = [
    ("(A + B)", |a, b| a + b),
    ("(A + 2*B)", |a, b| a + 2.0 * b),
    ("(A - B)", |a, b| a - b),
    ("(A*B)", |a, b| a * b),
    ("(A/B)", |a, b| a / b),
    ("max(A, B)", f64::max),
    ("min(A, B)", f64::min),
    ("norm2(A, B)", f64::hypot),
    ("log_sum_exp(A, B)", |a, b| a.max(b) + (-(a - b).abs()).exp().ln_1p()),
    ("geo_mean(A, B)", |a, b| a.sqrt() * b.sqrt()),
    ("quad_over_lin(A, B)", |a, b| (a / b.sqrt()).powi(2)),
    ("(-A)", |a, _| -a),
    ("(1 + A)", |a, _| 1.0 + a),
    ("(A^2)", |a, _| a * a),
    ("(A^3)", |a, _| a.powi(3)),
    ("(A^1.5)", |a, _| a.powf(1.5)),
    ("sqrt(A)", |a, _| a.sqrt()),
    ("inv_pos(A)", |a, _| a.sqrt().powi(-2)),
    ("exp(A)", |a, _| a.exp()),
    ("log(A)", |a, _| a.ln()),
    ("entr(A)", |a, _| if a == 0.0 { 0.0 } else { -a * a.ln() }),
    ("abs(A)", |a, _| a.abs()),
    ("pos(A)", |a, _| a.max(0.0)),
    ("huber(A)", |a, _| if a.abs() < 1.0 { a * a } else { 2.0 * a.abs() - 1.0 }),
    ("logistic(A)", |a, _| a.max(0.0) + (-a.abs()).exp().ln_1p()),
    ("sin(A)", |a, _| a.sin()),
];

/// Conditions, and a box of their points from which to draw.
const DOMAINS: [(&str, [f64; 2]); 4] = [
    ("", [-4.0, 4.0]),
    ("x > 0, y > 0", [1e-9, 5.0]),
    ("0.5 <= x <= 2, 0.5 <= y <= 2", [0.5, 2.0]),
    ("-1 <= x <= 0.25, -1 <= y <= 0.25", [-1.0, 0.25]),
];

const NAMES: [&str; 2] = ["x", "y"];

enum Tree {
    Variable(usize),
    Number(f64),
    Apply(Operation, Vec<Tree>),
}

impl Tree {
    fn draw(random: &mut Stream, depth: usize) -> Self {
        if depth > 0 {
            let operation = *OPERATIONS.choose(random).unwrap();
            let mut operands = vec![Self::draw(random, depth - 1)];
            if operation.0.contains('B') {
                let depth = random.random_range(0..depth);
                operands.push(Self::draw(random, depth));
                operands.rotate_left(random.random_range(0..2));
            }
            return Self::Apply(operation, operands);
        }
        match random.random_range(0..8) {
            0 => Self::Number(*[0.5, 1.0, 3.0].choose(random).unwrap()),
            choice => Self::Variable(choice / 5),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Variable(index) => NAMES[*index].into(),
            Self::Number(number) => number.to_string(),
            Self::Apply((form, _), operands) => (operands.iter().zip(['A', 'B']))
                .fold(form.to_string(), |text, (operand, slot)| {
                    text.replace(slot, &operand.text())
                }),
        }
    }

    /// The value, if the point is in the domain. It raises `size` to that of the largest part.
    fn value(&self, point: [f64; 2], size: &mut f64) -> Option<f64> {
        let value = match self {
            Self::Variable(index) => point[*index],
            Self::Number(number) => *number,
            Self::Apply((_, operation), operands) => {
                let first = operands[0].value(point, size)?;
                operation(first, operands.get(1).map_or(Some(0.0), |it| it.value(point, size))?)
            }
        };
        *size = size.max(value.abs());
        value.is_finite().then_some(value)
    }

    /// The height above the middle of a chord, in units of what rounding could explain.
    fn height(&self, [from, to]: [[f64; 2]; 2]) -> Option<f64> {
        let (middle, mut size) = ([0, 1].map(|axis| from[axis].midpoint(to[axis])), 1.0);
        let [first, middle, second] = [from, middle, to].map(|at| self.value(at, &mut size));
        Some((middle? - first?.midpoint(second?)) / (1e-7 * size))
    }
}

fn ends(witness: &Witness) -> [[f64; 2]; 2] {
    witness
        .ends
        .each_ref()
        .map(|end| NAMES.map(|name| end.get(name).map_or(0.0, |it| it.values()[0])))
}

#[test]
fn proofs_hold_at_midpoints_and_witnesses_break_them() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..EXPRESSIONS {
        let random = &mut stream(7, seed);
        let tree = Tree::draw(random, 1 + seed as usize % 3);
        let &(conditions, [low, high]) = DOMAINS.choose(random).unwrap();
        let case = format!("{} where {conditions}", tree.text());
        let chords = [(); CHORDS]
            .map(|()| [(); 2].map(|()| [(); 2].map(|()| random.random_range(low..high))));
        let heights = Vec::from_iter(chords.into_iter().filter_map(|chord| tree.height(chord)));
        let check = match Function::parse(&tree.text(), conditions).and_then(|it| it.check()) {
            Ok(check) => check,
            Err(error) => {
                let message = error.to_string();
                assert!(heights.is_empty() || message.contains("not convex"), "{case}: {message}");
                continue;
            }
        };
        let is_convex = matches!(check.verdict, Verdict::Affine | Verdict::Convex);
        let is_concave = matches!(check.verdict, Verdict::Affine | Verdict::Concave);
        assert!(!is_convex || heights.iter().all(|&height| height <= 1.0), "{case} is not convex");
        assert!(
            !is_concave || heights.iter().all(|&height| height >= -1.0),
            "{case} is not concave"
        );
        for (witness, sign) in [(&check.not_convex, 1.0), (&check.not_concave, -1.0)] {
            let Some(witness) = witness else { continue };
            let height = tree.height(ends(witness));
            assert!(height.is_some_and(|height| sign * height > 0.0), "{case}: {witness:?}");
        }
        proved += u64::from(is_convex || is_concave);
        refuted += u64::from(check.verdict == Verdict::Neither);
    }
    assert!(proved.min(refuted) >= EXPRESSIONS / 10, "{proved} proved, {refuted} refuted");
}
