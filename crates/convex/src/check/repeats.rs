//! Long separable sums, most of whose parts repeat others in new variables.
//!
//! Terms and conditions fall into blocks that share no coordinate. Where every block takes the values of the first of
//! its outline, the sum is those first blocks, each times the total weight of its like. That short sum has the curvature
//! of the whole, since either is convex just if every block is, and its chords are chords of the whole.
//!
//! An affine change of each variable keeps the curvature too, but would round a chord, so it serves only for proofs.

use rankwise_core::Result;
use rustc_hash::FxHashMap;

use super::{Check, Verdict};
use crate::graph::Lowered;
use crate::number::is_exact;
use crate::rules::Links;
use crate::{
    Budget, Constraint, Curvature, Expr, Function, Kind, Point, Relation, Shape, Step, Variables,
};

/// A sum with fewer blocks is checked as it is written.
const LEAST_BLOCKS: usize = 32;

/// So is one with more outlines.
const MOST_OUTLINES: usize = 4096;

/// The budget for renaming one part.
const PART_COST: usize = 12;

/// A sum, and the short one that stands for it.
pub(super) struct Repeats<'a> {
    whole: &'a Function,
    short: Function,
    /// For each coordinate of a block that is left out, the one that stands for it.
    originals: Vec<(usize, usize)>,
    /// Whether blocks are alike only after an affine change of their variables.
    is_shifted: bool,
}

/// Terms and conditions that share no coordinate with the others.
#[derive(Default)]
struct Block<'a> {
    terms: Vec<&'a Expr>,
    constraints: Vec<&'a Constraint>,
}

/// The blocks of one outline, by the first of them.
struct Class<'a> {
    /// Without their weight.
    terms: Vec<Expr>,
    constraints: &'a [&'a Constraint],
    coordinates: Vec<usize>,
    /// Of each block.
    weights: Vec<Expr>,
}

impl Class<'_> {
    /// Its terms times all the weights, of which only those are added up that cannot be rounded.
    fn total(&self) -> Option<Expr> {
        let whole = |weight: &Expr| match weight.kind() {
            Kind::Constant(array) => {
                Some(array.values()[0]).filter(|&it| it.fract() == 0.0 && it < 1e9)
            }
            _ => None,
        };
        let count = self.weights.iter().filter_map(whole).reduce(|a, b| a + b).map(Expr::from);
        let others = self.weights.iter().filter(|weight| whole(weight).is_none()).cloned();
        let weight: Expr = count.into_iter().chain(others).sum();
        let sum = self.terms.iter().cloned().reduce(|sum, term| sum + term)?;
        Some(if weight == Expr::from(1.0) { sum } else { weight * sum })
    }
}

/// The terms of a block and the slacks of its conditions, with coordinates named in their order of use.
type Outline = Vec<(Expr, Option<Relation>)>;

impl<'a> Repeats<'a> {
    /// It is `None` unless the function is a long sum in which some blocks repeat.
    pub fn of(whole: &'a Function, budget: &mut Budget) -> Option<Self> {
        let Kind::Sum(terms) = whole.expr().kind() else { return None };
        let variables = whole.variables();
        // The links and the witnesses take time for each coordinate.
        let is_long = terms.len().min(variables.dimension()) >= LEAST_BLOCKS;
        (is_long && variables.dimension() <= budget.left() / (4 * PART_COST)).then_some(())?;
        let blocks =
            Some(blocks(terms, whole, budget)).filter(|blocks| blocks.len() >= LEAST_BLOCKS)?;
        [false, true]
            .into_iter()
            .find_map(|is_shifted| Self::among(whole, &blocks, is_shifted, budget))
    }

    fn among(
        whole: &'a Function,
        blocks: &[Block<'_>],
        is_shifted: bool,
        budget: &mut Budget,
    ) -> Option<Self> {
        let variables = whole.variables();
        let mut renamer = Renamer {
            variables,
            takes_lines: false,
            forms: Vec::new(),
            is_consistent: true,
            budget,
            done: FxHashMap::default(),
            used: Vec::new(),
            names: Vec::new(),
            places: vec![None; variables.dimension()],
        };
        let (mut places, mut classes, mut originals) =
            (FxHashMap::default(), Vec::new(), Vec::new());
        for block in blocks {
            let (weight, terms) = match block.terms[..] {
                [term] if let Some((weight, rest)) = weighted(term, renamer.budget) => {
                    (weight, vec![rest])
                }
                _ => (1.0.into(), block.terms.iter().copied().cloned().collect()),
            };
            let outline = renamer.outline(&terms, &block.constraints, is_shifted);
            let place = *places.entry(outline).or_insert(classes.len());
            (place < MOST_OUTLINES).then_some(())?;
            match classes.get_mut(place) {
                None => classes.push(Class {
                    terms,
                    constraints: &block.constraints,
                    coordinates: renamer.used.clone(),
                    weights: vec![weight],
                }),
                Some(Class { coordinates, weights, .. }) => {
                    originals.extend(renamer.used.iter().copied().zip(coordinates.iter().copied()));
                    weights.push(weight);
                }
            }
        }
        (classes.len() < blocks.len()).then_some(())?;
        let constraints =
            classes.iter().flat_map(|class| class.constraints.iter().copied().cloned());
        let short =
            Function::on(classes.iter().filter_map(Class::total).sum::<Expr>(), constraints)
                .ok()?;
        Some(Self { whole, short, originals, is_shifted })
    }

    /// The verdict on the whole sum.
    pub fn check(&self, mut budget: Budget) -> Result<Check> {
        let mut check =
            self.short.check_within(budget.split(if self.is_shifted { 4 } else { 1 }))?;
        if self.is_shifted && matches!(check.verdict, Verdict::Neither | Verdict::Unknown) {
            return self.whole.check_within(budget);
        }
        for witness in [&mut check.not_convex, &mut check.not_concave].into_iter().flatten() {
            for end in &mut witness.ends {
                *end = self.spread(end);
            }
        }
        let curvature = match check.verdict {
            Verdict::Affine => Curvature::Affine,
            Verdict::Convex => Curvature::Convex,
            Verdict::Concave => Curvature::Concave,
            Verdict::Neither | Verdict::Unknown => return Ok(check),
        };
        let others = if self.is_shifted { "affine functions of other" } else { "other" };
        check.opening = Some(Step {
            claim: format!("it is enough to check {:?}", self.short.expr()),
            reason: format!(
                "the sum only repeats its terms and their conditions in {others} variables, with positive weights"
            ),
        });
        check.proof.conclude(self.whole.expr(), curvature, "it stands for the whole sum");
        Ok(check)
    }

    /// The point of the whole sum for which one of the short sum stands.
    fn spread(&self, point: &Point) -> Point {
        let variables = self.whole.variables();
        let mut coordinates = vec![0.0; variables.dimension()];
        for variable in variables.list() {
            let values = point.get(&*variable.name).map_or(&[][..], |array| array.values());
            for (place, &value) in values.iter().enumerate() {
                coordinates[variable.coordinate(place)] = value;
            }
        }
        for &(copy, original) in &self.originals {
            coordinates[copy] = coordinates[original];
        }
        variables.point(&coordinates)
    }
}

/// The blocks of a sum, in the order of their first terms. All constants are in one.
fn blocks<'a>(terms: &'a [Expr], function: &'a Function, budget: &mut Budget) -> Vec<Block<'a>> {
    let mut links = Links::new(function.variables(), budget);
    let subjects = terms.iter().chain(function.constraints().iter().map(Constraint::slack));
    let members = Vec::from_iter(subjects.map(|subject| links.join(subject)));
    let (mut blocks, mut places) = (Vec::new(), FxHashMap::default());
    for (at, member) in members.into_iter().enumerate() {
        let place = *places.entry(member.map(|it| links.root(it))).or_insert(blocks.len());
        blocks.resize_with(blocks.len().max(place + 1), Block::default);
        match terms.get(at) {
            Some(term) => blocks[place].terms.push(term),
            None => blocks[place].constraints.push(&function.constraints()[at - terms.len()]),
        }
    }
    blocks
}

/// A term with a constant factor of known sign, as a positive weight and the rest.
fn weighted(term: &Expr, budget: &mut Budget) -> Option<(Expr, Expr)> {
    match (term.kind(), term.operands()) {
        (Kind::Product(_), [factor, rest] | [rest, factor]) if factor.is_constant() => {
            let (size, is_negative) = signed_size(factor, budget)?;
            Some((size, if is_negative { -rest } else { rest.clone() }))
        }
        (Kind::Product(_) | Kind::Quotient(_) | Kind::Negation(_), [first, others @ ..]) => {
            let (weight, rest) = weighted(first, budget)?;
            Some((weight, term.with_operands([&[rest], others].concat())))
        }
        _ => None,
    }
}

/// The size of a scalar constant that is sure not to be zero, and whether it is negative.
fn signed_size(constant: &Expr, budget: &mut Budget) -> Option<(Expr, bool)> {
    if let Kind::Constant(array) = constant.kind() {
        let &[number] = array.values() else { return None };
        return (number != 0.0).then(|| (number.abs().into(), number < 0.0));
    }
    Lowered::pay([constant], budget)?;
    let (none, mut ranges) = (Variables::default(), Vec::new());
    let mut lowered = Lowered::new(&none);
    let &[root] = &lowered.add(constant).ok()?.ids[..] else { return None };
    lowered.graph.enclose(&lowered.graph.needed(&[root]), &[], &mut ranges).then_some(())?;
    let range = Some(ranges[root.index()]).filter(|it| !it.contains(0.0) && !it.is_empty())?;
    let size = match range.high < 0.0 {
        _ if range.low == range.high && is_exact(range.low) => range.low.abs().into(),
        true => -constant,
        false => constant.clone(),
    };
    Some((size, range.high < 0.0))
}

/// Writes blocks in variables that do not tell them apart.
struct Renamer<'a> {
    variables: &'a Variables,
    budget: &'a mut Budget,
    /// The parts of the last block that are renamed.
    done: FxHashMap<Expr, Expr>,
    /// The coordinates of the last block, in their order of use.
    used: Vec<usize>,
    /// The variable for each place in that order.
    names: Vec<Expr>,
    /// The place of each coordinate in that order.
    places: Vec<Option<usize>>,
    /// Whether an affine function of one coordinate is renamed as a whole.
    takes_lines: bool,
    /// What each name stands for in the last block, and whether that was always the same.
    forms: Vec<Expr>,
    is_consistent: bool,
}

impl Renamer<'_> {
    fn outline(
        &mut self,
        terms: &[Expr],
        constraints: &[&Constraint],
        takes_lines: bool,
    ) -> Outline {
        self.used.drain(..).for_each(|coordinate| self.places[coordinate] = None);
        self.forms.clear();
        (self.done, self.takes_lines, self.is_consistent) =
            (FxHashMap::default(), takes_lines, true);
        let parts = terms.iter().map(|term| (term, None));
        let slacks = constraints.iter().map(|it| (it.slack(), Some(it.relation())));
        let outline =
            parts.chain(slacks).map(|(expr, relation)| (self.renamed(expr), relation)).collect();
        if self.is_consistent { outline } else { self.outline(terms, constraints, false) }
    }

    /// The coordinate of a scalar that is a multiple of one, other than zero, plus numbers.
    fn line(&self, expr: &Expr) -> Option<usize> {
        let number = |it: &Expr| match it.kind() {
            Kind::Constant(array) => Some(array.values()[0]),
            _ => None,
        };
        (expr.shape() == Shape::SCALAR).then_some(())?;
        let mut others = expr.operands().iter().filter(|it| number(it).is_none());
        match expr.kind() {
            Kind::Product(pair) if pair.iter().any(|it| number(it) == Some(0.0)) => None,
            Kind::Sum(_) | Kind::Negation(_) | Kind::Product(_) => {
                let (Some(only), None) = (others.next(), others.next()) else { return None };
                self.line(only)
            }
            _ => self.variables.coordinates_in(expr)?.next(),
        }
    }

    /// Several entries of a variable keep their name, so their block is like no other.
    fn renamed(&mut self, expr: &Expr) -> Expr {
        self.budget.owe(PART_COST);
        if self.takes_lines
            && let Some(coordinate) = self.line(expr)
        {
            let name = self.name(coordinate);
            self.forms.resize(self.used.len(), expr.clone());
            self.is_consistent &= self.places[coordinate].is_some_and(|at| self.forms[at] == *expr);
            return name;
        }
        let variables = self.variables;
        match variables.coordinates_in(expr).and_then(|mut all| all.next()) {
            Some(coordinate) if expr.shape() == Shape::SCALAR => return self.name(coordinate),
            None if !expr.is_constant() => {}
            _ => return expr.clone(),
        }
        if let Some(renamed) = self.done.get(expr) {
            return renamed.clone();
        }
        let renamed =
            expr.with_operands(expr.operands().iter().map(|it| self.renamed(it)).collect());
        self.done.insert(expr.clone(), renamed.clone());
        renamed
    }

    fn name(&mut self, coordinate: usize) -> Expr {
        let place = *self.places[coordinate].get_or_insert_with(|| {
            self.used.push(coordinate);
            self.used.len() - 1
        });
        if place == self.names.len() {
            self.names.push(Expr::scalar(&place.to_string()));
        }
        self.names[place].clone()
    }
}
