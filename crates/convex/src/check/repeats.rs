//! Long separable sums, most of whose parts repeat others in new variables.
//!
//! Terms and conditions fall into blocks that share no coordinate. Where every block takes the values of the first of
//! its outline, the sum is those first blocks, each times the total weight of its like. That short sum has the curvature
//! of the whole, since either is convex just if every block is, and its chords are chords of the whole.

use rankwise_core::Result;
use rustc_hash::FxHashMap;

use super::{Check, Verdict};
use crate::rules::Links;
use crate::{
    Budget, Constraint, Curvature, Expr, Function, Kind, Point, Relation, Shape, Step, Variables,
};

/// A sum with fewer blocks is checked as it is written.
const LEAST_BLOCKS: usize = 128;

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
    weights: Vec<f64>,
}

impl Class<'_> {
    /// Its terms times all the weights, of which only those are added up that cannot be rounded.
    fn total(&self) -> Option<Expr> {
        let is_whole = |weight: &&f64| weight.fract() == 0.0 && **weight < 1e9;
        let (whole, others): (Vec<f64>, Vec<f64>) = self.weights.iter().partition(is_whole);
        let count = (!whole.is_empty()).then(|| whole.iter().sum());
        let weight: Expr = count.into_iter().chain(others).map(Expr::from).sum();
        let sum = self.terms.iter().cloned().reduce(|sum, term| sum + term)?;
        Some(if self.weights == [1.0] { sum } else { weight * sum })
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
        let mut renamer = Renamer {
            variables,
            budget,
            done: FxHashMap::default(),
            used: Vec::new(),
            names: Vec::new(),
            places: vec![None; variables.dimension()],
        };
        let (mut places, mut classes, mut originals) =
            (FxHashMap::default(), Vec::new(), Vec::new());
        for block in &blocks {
            let (weight, terms) = match block.terms[..] {
                [term] if let Some((weight, rest)) = weighted(term) => (weight, vec![rest]),
                _ => (1.0, block.terms.iter().copied().cloned().collect()),
            };
            let outline = renamer.outline(&terms, &block.constraints);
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
        Some(Self { whole, short, originals })
    }

    /// The verdict on the whole sum.
    pub fn check(&self, budget: Budget) -> Result<Check> {
        let mut check = self.short.check_within(budget)?;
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
        check.opening = Some(Step {
            claim: format!("it is enough to check {:?}", self.short.expr()),
            reason: "the sum only repeats its terms and their conditions in other variables, with positive weights".into(),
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

/// A term that starts with a number, as a positive weight and the rest.
fn weighted(term: &Expr) -> Option<(f64, Expr)> {
    match (term.kind(), term.operands()) {
        (Kind::Product(_), [first, rest]) if let Kind::Constant(array) = first.kind() => {
            let weight = Some(array.values()[0]).filter(|&it| it != 0.0)?;
            Some((weight.abs(), if weight < 0.0 { -rest } else { rest.clone() }))
        }
        (Kind::Product(_) | Kind::Quotient(_) | Kind::Negation(_), [first, others @ ..]) => {
            let (weight, rest) = weighted(first)?;
            Some((weight, term.with_operands([&[rest], others].concat())))
        }
        _ => None,
    }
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
}

impl Renamer<'_> {
    fn outline(&mut self, terms: &[Expr], constraints: &[&Constraint]) -> Outline {
        self.used.clear();
        self.done = FxHashMap::default();
        let terms = terms.iter().map(|term| (term, None));
        let slacks = constraints.iter().map(|it| (it.slack(), Some(it.relation())));
        terms.chain(slacks).map(|(expr, relation)| (self.renamed(expr), relation)).collect()
    }

    /// Several entries of a variable keep their name, so their block is like no other.
    fn renamed(&mut self, expr: &Expr) -> Expr {
        self.budget.owe(PART_COST);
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
