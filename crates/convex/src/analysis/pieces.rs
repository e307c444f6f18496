//! Functions with kinks, cut along hyperplanes into pieces that are analytic.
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

/// Where two pieces meet, and agree.
pub struct Joint {
    face: Cell,
    /// The face's equation.
    place: String,
    /// How much the slope grows in crossing it.
    jump: Poly,
}

/// A function on a cell.
pub struct Pieces {
    /// Those on which it is defined.
    pub pieces: Vec<Piece>,
    /// Where they meet.
    pub joints: Vec<Joint>,
    /// Whether they fill the cell. The function is undefined on the rest.
    pub are_all: bool,
}

impl Algebra {
    /// Cuts a cell until a node has one formula on each part, and proves that they join up.
    pub fn pieces(&mut self, source: &Source, root: Id, cell: Cell) -> Option<Pieces> {
        let mut all = Pieces { pieces: Vec::new(), joints: Vec::new(), are_all: true };
        let (mut pending, mut cuts_left) = (vec![(cell, Vec::<Poly>::new())], MAX_CUTS);
        while let Some((mut cell, cuts)) = pending.pop() {
            let switch = match self.translate(source, root, &mut cell) {
                Ok(formula) => {
                    all.pieces.push(Piece { cell, formula, cuts });
                    continue;
                }
                Err(Obstacle::Edge(u))
                    if self.prove(&-u.clone(), &mut cell, Claim::Positive).is_some() =>
                {
                    all.are_all = false;
                    continue;
                }
                Err(Obstacle::Edge(u) | Obstacle::Kink(u)) => u,
                Err(Obstacle::Other) => return None,
            };
            let cut = self.cut(&switch, &mut cell)?;
            cuts_left = cuts_left
                .checked_sub(1)
                .filter(|_| !cuts.contains(&cut) && !cuts.contains(&-cut.clone()))?;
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
                self.join(a, b, &mut all.joints)?;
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
                // The square of an affine formula has that as its derivative.
                _ => self
                    .gradient(&factor)?
                    .into_values()
                    .find(|it| self.is_affine(it) && it.as_number().is_none()),
            }
        })
    }

    /// Adds the joint of two pieces, unless they are seen not to meet.
    fn join(&mut self, a: &Piece, b: &Piece, joints: &mut Vec<Joint>) -> Option<()> {
        let cut = a.cuts.iter().zip(&b.cuts).find(|pair| pair.0 != pair.1)?.0;
        let (lead, slope) = cut.leading()?;
        let x = lead.powers().first()?.0;
        let on_face = [(x, Poly::from(x) - cut.scaled(&slope.recip()))];
        let mut face = Cell::new(a.cell.spans().filter(|it| it.0 != x));
        for (y, span) in b.cell.spans().filter(|it| it.0 != x) {
            for direction in Sign::BOTH {
                let wall = span
                    .start(direction)
                    .map(|end| direction.of(Poly::from(y) - end.clone().into()));
                if wall.is_some_and(|wall| !self.assume(&wall, &mut face)) {
                    return Some(());
                }
            }
        }
        if !self.carry(&a.cell, &on_face, &mut face) || !self.carry(&b.cell, &on_face, &mut face) {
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
        let place = format!("{} = {}", self.show_symbol(x), self.show(&on_face[0].1));
        joints.push(Joint { jump: self.simplified(&jump, &mut face), face, place });
        Some(())
    }

    /// Proves that a function is convex if the sign is plus, or else concave.
    pub fn pieces_bend(&mut self, all: &mut Pieces, sign: Sign) -> Option<Vec<Step>> {
        let (mut steps, is_cut) = (Vec::new(), all.pieces.len() > 1);
        for Joint { face, jump, .. } in &mut all.joints {
            (!self.dips(&sign.of(jump.clone()), face)).then_some(())?;
        }
        for Piece { cell, formula, .. } in &mut all.pieces {
            if is_cut {
                let claim =
                    format!("it is {}{}", self.show(formula), self.show_cell(formula, cell));
                steps.push(Step { claim, reason: "no kink lies there".into() });
            }
            steps.extend(self.bends(formula, cell, sign)?);
        }
        for Joint { face, jump, place } in &mut all.joints {
            steps.extend(self.prove(&sign.of(jump.clone()), face, Claim::Nonnegative)?);
            steps.push(Step {
                claim: format!(
                    "the slope does not {} across {place}{}",
                    sign.pick("fall", "rise"),
                    self.show_cell(jump, face)
                ),
                reason: format!("the pieces agree there, and it changes by {}", self.show(jump)),
            });
        }
        Some(steps)
    }
}
