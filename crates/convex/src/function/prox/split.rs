//! Takes a function apart into bounds, a quadratic and atoms.

use std::sync::Arc;

use rankwise_core::{Error, Result};
use rustc_hash::FxHashMap;

use super::forms::{Form, Forms, Line};
use super::weights::passed_down;
use super::{Coordinate, Proximal, ROUNDING, Term, refusal};
use crate::graph::Id;
use crate::{
    Argument, Array, Atom, Constraint, Curvature, Expr, Function, Interval, Kind, Relation, Shape,
    atoms,
};

pub(super) struct Splitter<'a> {
    pub forms: Forms<'a>,
    pub coordinates: Vec<Coordinate>,
    pub quadratic: Vec<(f64, Id)>,
    terms: Vec<Term>,
    /// The term in which each coordinate is.
    pub owners: Vec<Option<usize>>,
}

pub(super) fn split(function: &Function) -> Result<Proximal> {
    let free = |mass| Coordinate { mass, slope: 0.0, bend: 0.0, bounds: Interval::ALL };
    let mut splitter = Splitter {
        forms: Forms::new(function.variables()),
        coordinates: function.multiplicities().into_iter().map(free).collect(),
        quadratic: Vec::new(),
        terms: Vec::new(),
        owners: vec![None; function.variables().dimension()],
    };
    function.constraints().iter().try_for_each(|constraint| splitter.bound(constraint))?;
    splitter.collect(function.expr(), vec![1.0])?;
    let coupled = splitter.take_quadratic(function.expr())?;
    let Splitter { coordinates, mut terms, .. } = splitter;
    terms.iter_mut().try_for_each(|term| balance(term, &coordinates))?;
    Ok(Proximal { coordinates, terms, coupled })
}

impl Splitter<'_> {
    fn bound(&mut self, constraint: &Constraint) -> Result<()> {
        let no_box = || refusal(constraint.slack(), "is constrained, and is no single coordinate");
        for Line { coordinate, slope, offset } in
            self.lines(constraint.slack())?.ok_or_else(no_box)?
        {
            let (end, bounds) = (-offset / slope + 0.0, &mut self.coordinates[coordinate].bounds);
            *bounds = bounds.meet(match constraint.relation() {
                Relation::Equal => Interval::point(end),
                Relation::Semidefinite | Relation::Definite => return Err(no_box()),
                _ if slope > 0.0 => Interval::new(end, f64::INFINITY),
                _ => Interval::new(f64::NEG_INFINITY, end),
            });
            if bounds.is_empty() {
                return Err(Error::Data(format!("the domain is empty, because of {constraint}")));
            }
        }
        Ok(())
    }

    fn lines(&mut self, expr: &Expr) -> Result<Option<Vec<Line>>> {
        Ok(self.forms.add(expr)?.into_iter().map(|id| self.forms.line(id)).collect())
    }

    fn range(&self, lines: &[Line]) -> Interval {
        let ranges = lines.iter().map(|line| line.over(self.coordinates[line.coordinate].bounds));
        ranges.fold(Interval::EMPTY, Interval::hull)
    }

    /// Takes in the sum of the entries times their weights, by passing those down through what is linear.
    fn collect(&mut self, expr: &Expr, weights: Vec<f64>) -> Result<()> {
        let mut pending = FxHashMap::from_iter([(expr.address(), weights)]);
        for part in Expr::parts([expr]).into_iter().rev() {
            let Some(weights) = pending.remove(&part.address()) else { continue };
            let ids = self.forms.add(part)?;
            if ids.iter().all(|&id| self.forms.form(id) != Form::Other) {
                self.quadratic.extend(weights.into_iter().zip(ids));
            } else if let Some(passed) = passed_down(part, &weights) {
                for (operand, weights) in passed {
                    let zeros = || vec![0.0; operand.shape().size()];
                    let totals = pending.entry(operand.address()).or_insert_with(zeros);
                    (0..).zip(weights).for_each(|(at, w)| totals[at % operand.shape().size()] += w);
                }
            } else if let Some(other) = self.rewritten(part)? {
                self.collect(&other, weights)?;
            } else if let Kind::Apply(atom, _) = part.kind() {
                self.take_atom(part, atom, &weights)?;
            } else {
                return Err(refusal(part, "is not a convex or concave atom of single coordinates"));
            }
        }
        Ok(())
    }

    /// The same in atoms whose first argument is all that varies, and which work entry by entry if they can.
    fn rewritten(&mut self, part: &Expr) -> Result<Option<Expr>> {
        let mut power = |base: &Expr, p: &[f64]| -> Result<Option<Expr>> {
            let (Some(lines), &[p]) = (self.lines(base)?, p) else { return Ok(None) };
            Ok(atoms::power_branch(base, p, self.range(&lines)))
        };
        Ok(match part.kind() {
            Kind::Power([base, p]) => {
                power(base, p.constant_value().as_ref().map_or(&[], Array::values))?
            }
            Kind::Quotient([top, base]) if top.is_constant() => {
                power(base, &[-1.0])?.map(|it| top * it)
            }
            Kind::Apply(atom, arguments) => {
                let (varying, fixed): (Vec<_>, Vec<_>) =
                    arguments.iter().cloned().partition(|it| !it.is_constant());
                let is_hinge = varying.len() == 1 && !fixed.is_empty();
                match atom.name() {
                    "norm1" => Some(arguments.iter().map(|x| atoms::sum(atoms::abs(x))).sum()),
                    "max" if is_hinge => atoms::named("maximum", [varying, fixed].concat()),
                    "min" if is_hinge => atoms::named("minimum", [varying, fixed].concat()),
                    name @ ("maximum" | "minimum") if is_hinge && arguments[0].is_constant() => {
                        atoms::named(name, [varying, fixed].concat())
                    }
                    _ => atom
                        .vector_form(arguments)
                        .map(|stacked| Expr::apply(atom.clone(), stacked)),
                }
            }
            _ => None,
        })
    }

    fn take_atom(&mut self, part: &Expr, atom: &Arc<dyn Atom>, weights: &[f64]) -> Result<()> {
        let (first, rest) = (&part.operands()[0], &part.operands()[1..]);
        let parameters: Option<Vec<_>> = rest.iter().map(Expr::constant_value).collect();
        let mut weighted = Vec::from_iter(weights.iter().copied().enumerate());
        let (entries, mut inner) = (self.forms.add(part)?, self.forms.add(first)?);
        if atom.is_entrywise() {
            weighted.retain(|&(at, _)| self.forms.form(entries[at]) != Form::Constant);
            inner = weighted.iter().map(|(at, _)| inner[at % inner.len()]).collect();
        }
        let lines: Option<Vec<_>> = inner.into_iter().map(|id| self.forms.line(id)).collect();
        let (Some(lines), Some(parameters)) = (lines, parameters) else {
            let cause = "needs single coordinates as its first argument, and constants after";
            return Err(refusal(part, cause));
        };
        let rule = |range: Interval| {
            let fixed = rest.iter().map(|expr| Argument { expr, range: Interval::ALL });
            atom.rule(&Vec::from_iter([Argument { expr: first, range }].into_iter().chain(fixed)))
        };
        let sign = if rule(Interval::ALL).curvature == Curvature::Concave { -1.0 } else { 1.0 };
        if weights.iter().any(|weight| sign * weight < 0.0 || !weight.is_finite()) {
            return Err(refusal(part, "has a weight of the sign that does not make it convex"));
        }
        let is_bounded = |line: &&Line| self.coordinates[line.coordinate].bounds != Interval::ALL;
        if lines.iter().filter(is_bounded).any(|&line| rule(self.range(&[line])).range.is_empty()) {
            return Err(Error::Data(format!(
                "the domain is empty: {part:?} is not defined within the bounds"
            )));
        }
        let term = |weight: f64, shape, lines, parameters| Term {
            expr: part.clone(),
            atom: atom.clone(),
            weight: sign * weight,
            shape,
            lines,
            repeats: 1.0,
            parameters,
        };
        if weights.iter().all(|&weight| weight == 0.0) && !atom.domain(part.operands()).is_empty() {
            Err(refusal(part, "has no weight, and only restricts the domain"))
        } else if atom.is_entrywise() {
            weighted.into_iter().zip(lines).try_for_each(|((at, weight), line)| {
                let own = parameters.iter().map(|it| it.values()[at % it.values().len()].into());
                self.take_term(term(weight, Shape::SCALAR, vec![line], own.collect()))
            })
        } else if weights.iter().all(|&weight| weight == weights[0]) {
            self.take_term(term(weights[0], first.shape(), lines, parameters))
        } else {
            Err(refusal(part, "has entries of different weights"))
        }
    }

    fn take_term(&mut self, term: Term) -> Result<()> {
        let mut owners = term.lines.iter().filter_map(|line| self.owners[line.coordinate]);
        let identity =
            |it: &Term| (it.atom.name().to_owned(), it.lines.clone(), it.parameters.clone());
        match owners.next().map(|owner| &mut self.terms[owner]) {
            _ if term.weight == 0.0 => {}
            Some(other) if identity(other) == identity(&term) => other.weight += term.weight,
            Some(other) => {
                return Err(refusal(
                    &term.expr,
                    &format!("shares a coordinate with {:?}", other.expr),
                ));
            }
            None => {
                term.lines
                    .iter()
                    .for_each(|line| self.owners[line.coordinate] = Some(self.terms.len()));
                self.terms.push(term);
            }
        }
        Ok(())
    }
}

/// Checks that one step suits all the entries of an atom that takes them together, and counts its repeats.
fn balance(term: &mut Term, coordinates: &[Coordinate]) -> Result<()> {
    if term.lines.len() == 1 {
        return Ok(());
    }
    let mut seen = FxHashMap::<usize, (Line, f64)>::default();
    term.lines.iter().for_each(|&line| seen.entry(line.coordinate).or_insert((line, 0.0)).1 += 1.0);
    let stiffness = |line: &Line| {
        let (own, repeats) = (&coordinates[line.coordinate], seen[&line.coordinate].1);
        [own.mass, own.bend].map(|it| it / (line.slope * line.slope * repeats))
    };
    for line in &term.lines {
        let (own, (first, repeats)) = (&coordinates[line.coordinate], seen[&line.coordinate]);
        let mut pairs = stiffness(line).into_iter().zip(stiffness(&term.lines[0]));
        let cause = match () {
            () if own.bounds != Interval::ALL => "has bounds, and does not work entry by entry",
            () if first != *line || repeats > own.mass => "takes a coordinate twice",
            () if pairs.any(|(a, b)| (a - b).abs() > ROUNDING * a) => {
                "scales its entries unequally"
            }
            () => continue,
        };
        return Err(refusal(&term.expr, cause));
    }
    term.repeats = seen[&term.lines[0].coordinate].1;
    Ok(())
}
