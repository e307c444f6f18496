//! Functions with kinks, cut into pieces that are analytic.
//!
//! Such a function is convex if each piece is, neighbours agree where they meet, and the slope across does not fall.

use num_traits::Signed;

use super::algebra::{Algebra, Cell, Poly, Sign};
use super::sign::Claim;
use super::translate::{Obstacle, Source};
use crate::Step;
use crate::graph::Id;

/// The most cuts that are made.
const MAX_CUTS: usize = 40;

/// A part of a cell on which a function has one formula.
pub struct Piece {
    /// The part.
    pub cell: Cell,
    /// The formula.
    pub formula: Poly,
    /// The affine formulas that cut it off, in order. Each is positive on it.
    cuts: Vec<Poly>,
}

/// What a kink needs if it is to be convex: that a formula is not negative on a cell.
struct Joint {
    cell: Cell,
    jump: Poly,
    /// The equation of a flat kink. Then the cell is that face, and the formula is what the slope gains across it.
    /// At a curved kink the cell is one side, and the formula is by how much its piece lies above the other.
    face: Option<String>,
}

/// A function on a cell.
#[derive(Default)]
pub struct Pieces {
    /// The parts on which it is defined.
    pub pieces: Vec<Piece>,
    /// The parts on which it is not.
    pub outside: Vec<Cell>,
    joints: Vec<Joint>,
}

impl Algebra {
    /// Cuts a cell until a node has one formula on each part, and proves that they join up.
    pub fn pieces(&mut self, source: &Source, root: Id, cell: Cell) -> Option<Pieces> {
        let (mut all, mut cuts_left) = (Pieces::default(), MAX_CUTS);
        let mut pending = vec![(cell, Vec::<Poly>::new())];
        while let Some((mut cell, cuts)) = pending.pop() {
            let obstacle = match self.translate(source, root, &mut cell) {
                Ok(formula) => {
                    all.pieces.push(Piece { cell, formula, cuts });
                    continue;
                }
                Err(obstacle) => obstacle,
            };
            let (Obstacle::Edge(switch) | Obstacle::Kink(switch)) = &obstacle else { return None };
            let is_edge = matches!(obstacle, Obstacle::Edge(_));
            if is_edge && self.prove(&-switch.clone(), &mut cell, Claim::Positive).is_some() {
                all.outside.push(cell);
                continue;
            }
            let is_new = |cut: &Poly| !cuts.contains(cut) && !cuts.contains(&-cut.clone());
            cuts_left = cuts_left.checked_sub(1)?;
            let Some(cut) = self.cut(switch, &mut cell).filter(is_new) else {
                let sides = Sign::BOTH.map(|sign| {
                    let mut side = cell.part();
                    self.assume(&sign.of(switch.clone()), &mut side).then_some(())?;
                    let formula = self.translate(source, root, &mut side).ok()?;
                    Some(Piece { cell: side, formula, cuts: cuts.clone() })
                });
                let [a, b] = sides;
                self.join_curved([a?, b?], &mut cell, &mut all)?;
                continue;
            };
            for sign in Sign::BOTH {
                let (mut part, cut) = (cell.part(), sign.of(cut.clone()));
                let is_ruled_out = !cell.facts().is_empty()
                    && self
                        .lend(1, |it| it.prove(&-cut.clone(), &mut cell, Claim::Nonnegative))
                        .is_some();
                if !is_ruled_out && self.assume(&cut, &mut part) {
                    pending.push((part, [&cuts[..], &[cut]].concat()));
                }
            }
        }
        for (place, a) in all.pieces.iter().enumerate() {
            for b in &all.pieces[..place] {
                self.join_flat(a, b, &mut all.joints)?;
            }
        }
        Some(all)
    }

    /// A hyperplane on which a formula may be zero. Any would be sound.
    fn cut(&mut self, switch: &Poly, cell: &mut Cell) -> Option<Poly> {
        let (factors, _) = self.bracket(switch, cell)?;
        let unsigned = factors.only(|symbol| self.sign_of(symbol, cell, Claim::Positive).is_none());
        unsigned.powers().iter().find_map(|&(symbol, _)| {
            let factor = self.expand(&symbol.into())?;
            match self.variables(&factor)[..] {
                _ if self.is_affine(&factor) => Some(factor),
                [x] => Some(Poly::from(x) - self.rational_zero(&factor, x, cell)?.into()),
                _ if Sign::BOTH.iter().all(|sign| self.dips(&sign.of(factor.clone()), cell)) => {
                    None
                }
                // The square of an affine formula has that as its derivative.
                _ => self
                    .gradient(&factor)?
                    .into_values()
                    .find(|it| self.is_affine(it) && it.as_number().is_none()),
            }
        })
    }

    /// Adds the two sides of a curved kink, if both formulas are analytic across it. The kink is convex if the
    /// function is the greater of them.
    fn join_curved(
        &mut self,
        mut sides: [Piece; 2],
        whole: &mut Cell,
        all: &mut Pieces,
    ) -> Option<()> {
        for side in &mut sides {
            self.substitute(&side.formula, &[], whole)?;
            self.samples(&mut side.cell).first()?;
        }
        for (own, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let mut cell = own.cell.part();
            let lead =
                self.substitute(&(own.formula.clone() - other.formula.clone()), &[], &mut cell)?;
            all.joints.push(Joint { cell, jump: lead, face: None });
        }
        all.pieces.extend(sides);
        Some(())
    }

    /// Adds the joint of two pieces that a hyperplane parts, unless they are seen not to meet.
    fn join_flat(&mut self, a: &Piece, b: &Piece, joints: &mut Vec<Joint>) -> Option<()> {
        let Some((cut, _)) = a.cuts.iter().zip(&b.cuts).find(|pair| pair.0 != pair.1) else {
            return Some(());
        };
        let (lead, slope) = cut.leading()?;
        let x = lead.powers().first()?.0;
        let on_face = [(x, Poly::from(x) - cut.scaled(&slope.recip()))];
        self.spend(100 + 50 * a.cell.spans().len())?;
        let shared =
            a.cell.spans().filter(|it| it.0 != x).map(|(y, span)| (y, span.meet(&b.cell.span(y))));
        let mut face = Cell::new(shared);
        if face.spans().any(|it| it.1.is_empty())
            || [a, b].iter().any(|it| !self.carry(&it.cell, &on_face, &mut face))
        {
            return Some(());
        }
        // Each side is evaluated alone, since a pole that both have would cancel.
        let [first, second] = [a, b].map(|piece| {
            let slope = self.derivative(&piece.formula, x)?;
            let value = self.substitute(&piece.formula, &on_face, &mut face)?;
            Some((value, self.substitute(&slope, &on_face, &mut face)?))
        });
        let (first, second) = (first?, second?);
        self.vanishes(&(first.0 - second.0), &mut face).then_some(())?;
        let jump = if slope.is_positive() { first.1 - second.1 } else { second.1 - first.1 };
        let equation = format!("{} = {}", self.show_symbol(x), self.show(&on_face[0].1));
        joints.push(Joint {
            jump: self.simplified(&jump, &mut face),
            cell: face,
            face: Some(equation),
        });
        Some(())
    }

    /// Proves that a function is convex if the sign is plus, or else concave.
    pub fn pieces_bend(&mut self, all: &mut Pieces, sign: Sign) -> Option<Vec<Step>> {
        let (mut steps, is_cut) = (Vec::new(), all.pieces.len() > 1);
        for Joint { cell, jump, .. } in &mut all.joints {
            (!self.dips(&sign.of(jump.clone()), cell)).then_some(())?;
        }
        for Piece { cell, formula, .. } in &mut all.pieces {
            if is_cut {
                let claim = format!(
                    "it is {}{}",
                    self.show(formula),
                    self.show_conditions(&Vec::from_iter(cell.spans().map(|it| it.0)), cell)
                );
                steps.push(Step { claim, reason: "no kink lies there".into() });
            }
            steps.extend(self.bends(formula, cell, sign)?);
        }
        for Joint { cell, jump, face } in &mut all.joints {
            steps.extend(self.prove(&sign.of(jump.clone()), cell, Claim::Nonnegative)?);
            let (place, jump) = (self.show_cell(jump, cell), self.show(jump));
            steps.push(match face {
                Some(face) => Step {
                    claim: format!(
                        "the slope does not {} across {face}{place}",
                        sign.pick("fall", "rise")
                    ),
                    reason: format!("the pieces agree there, and it changes by {jump}"),
                },
                None => Step {
                    claim: format!(
                        "it is the {} of its two formulas{place}",
                        sign.pick("greater", "lesser")
                    ),
                    reason: format!("they differ by {jump}"),
                },
            });
        }
        Some(steps)
    }
}
