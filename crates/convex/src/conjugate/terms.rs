//! Takes a function apart into Σ weight · outer(Mx + b), plus an affine function.

use num_traits::ToPrimitive;

use super::outer::{Applied, Outer};
use super::squares::Squares;
use crate::function::{Form, Forms};
use crate::graph::Id;
use crate::minimize::algebra::Row;
use crate::minimize::spelling::respelled;
use crate::rules::as_power;
use crate::{
    Argument, Constraint, Curvature, Expr, Function, Interval, Kind, Relation, Shape, atoms,
};

/// The most parts that it visits, for each distinct one. A part that is shared is visited once for each use.
const VISITS: usize = 16;

pub(super) struct Term {
    /// It is positive.
    pub weight: f64,
    pub outer: Outer,
    pub shape: Shape,
    /// The entries of the argument.
    pub rows: Vec<Row>,
}

pub(super) struct Sum {
    pub terms: Vec<Term>,
    pub slopes: Vec<f64>,
    pub constant: f64,
}

struct Splitter<'a> {
    forms: Forms<'a>,
    terms: Vec<Term>,
    polynomial: Vec<(f64, Id)>,
    bounds: Vec<Interval>,
    /// Whether a term has taken in each coordinate's bounds.
    is_bounded: Vec<bool>,
    visits: usize,
}

impl Sum {
    pub fn of(function: &Function) -> Option<Self> {
        let (n, parts) = (function.variables().dimension(), Expr::parts([function.expr()]));
        let mut splitter = Splitter {
            forms: Forms::new(function.variables()),
            terms: Vec::new(),
            polynomial: Vec::new(),
            bounds: vec![Interval::ALL; n],
            is_bounded: vec![false; n],
            visits: VISITS * parts.iter().map(|part| 1 + part.operands().len()).sum::<usize>(),
        };
        let natural = Vec::from_iter(parts.iter().flat_map(|part| match part.kind() {
            Kind::Apply(atom, arguments) if !atom.is_entrywise() => atom.domain(arguments),
            _ => Vec::new(),
        }));
        for constraint in function.constraints() {
            let is_repeated = |it: &Constraint| {
                it.sides() == constraint.sides() && it.allowed() == constraint.allowed()
            };
            if !natural.iter().any(is_repeated) {
                splitter.constrain(constraint)?;
            }
        }
        splitter.collect(function.expr(), 1.0)?;
        splitter.finish(function)
    }
}

impl Splitter<'_> {
    fn rows(&mut self, expr: &Expr) -> Option<Vec<Row>> {
        self.forms.add(expr).ok()?.into_iter().map(|id| self.forms.row(id)).collect()
    }

    fn push(&mut self, weight: f64, outer: Outer, argument: &Expr) -> Option<()> {
        let rows = self.rows(argument).filter(|_| weight > 0.0 && weight.is_finite())?;
        self.terms.push(Term { weight, outer, shape: argument.shape(), rows });
        Some(())
    }

    fn constrain(&mut self, constraint: &Constraint) -> Option<()> {
        let allowed = constraint.allowed()?;
        let Some(rows) = self.rows(constraint.slack()) else {
            let [radius, norm] = constraint.sides();
            let (norm, argument) =
                applied(norm).filter(|_| constraint.relation() != Relation::Equal)?;
            return self.push(
                1.0,
                Outer::Ball(norm, number(radius).filter(|&r| r > 0.0)?),
                &argument,
            );
        };
        if rows.iter().any(|row| row.slopes.len() != 1) {
            return self.push(1.0, Outer::Within(allowed), constraint.slack());
        }
        for Row { slopes, offset } in rows {
            let (at, slope) = slopes[0];
            let ends = [allowed.low, allowed.high].map(|end| (end - offset) / slope + 0.0);
            self.bounds[at] = self.bounds[at].meet(between(ends));
        }
        Some(())
    }

    /// The range to which the bounds hold each entry, if the entries are single coordinates and it is the same for all.
    fn range(&mut self, expr: &Expr) -> Option<Interval> {
        let rows = self.rows(expr)?;
        let mut ranges = rows.iter().map(|row| {
            let &[(at, slope)] = &row.slopes[..] else { return None };
            let Interval { low, high } = self.bounds[at];
            Some(between([low, high].map(|end| slope * end + row.offset)))
        });
        let first = ranges.next()?;
        first.filter(|_| ranges.all(|range| range == first))
    }

    /// Takes in the sum of an expression's entries, times a weight.
    fn collect(&mut self, expr: &Expr, weight: f64) -> Option<()> {
        self.visits = self.visits.checked_sub(1)?;
        let ids = self.forms.add(expr).ok()?;
        if ids.iter().all(|&id| self.forms.form(id) != Form::Other) {
            self.polynomial.extend(ids.into_iter().map(|id| (weight, id)));
            return Some(());
        }
        let size = |expr: &Expr| expr.shape().size() as f64;
        match expr.kind() {
            Kind::Sum(terms) => {
                terms.iter().try_for_each(|it| self.collect(it, weight * size(expr) / size(it)))
            }
            Kind::Negation([x]) => self.collect(x, -weight),
            Kind::Product([a, b]) if a.is_constant() => self.collect(b, weight * number(a)?),
            Kind::Product([a, b]) if b.is_constant() => self.collect(a, weight * number(b)?),
            Kind::Quotient([a, b]) if b.is_constant() => self.collect(a, weight / number(b)?),
            Kind::Quotient([a, b])
                if a.is_constant()
                    && let Some((base, p)) = as_power(b).filter(|it| it.1 > 0.into()) =>
            {
                self.collect(&base.pow(-p.to_f64()?), weight * number(a)?)
            }
            Kind::Apply(atom, terms) if atom.name() == "sum" => {
                terms.iter().try_for_each(|term| self.collect(term, weight))
            }
            _ => {
                if let Some((base, p)) = as_power(expr).filter(|power| power.1 > 1.into())
                    && let Some((norm, argument)) = applied(base)
                {
                    let p = *p.numer() as f64 / *p.denom() as f64;
                    let is_hinge = norm.atom.name() == "pos";
                    let outer =
                        if is_hinge { Outer::HingePower(p) } else { Outer::NormPower(norm, p) };
                    return self.push(weight, outer, &argument);
                } else if let Some((sign, constant, argument)) = conic(expr) {
                    return self.push(sign * weight, Outer::Conic(sign, constant), argument);
                }
                match respelled(expr, |part| self.range(part).unwrap_or(Interval::ALL)) {
                    Some(other) => self.collect(&other, weight),
                    None => self.take_atom(expr, weight),
                }
            }
        }
    }

    fn take_atom(&mut self, expr: &Expr, weight: f64) -> Option<()> {
        if let Kind::Apply(atom, arguments) = expr.kind()
            && ["quad_over_lin", "rel_entr", "kl_div"].contains(&atom.name())
            && expr.shape() == Shape::SCALAR
            && !arguments.last()?.is_constant()
        {
            // The atom keeps its last argument positive, and a bound that says so adds nothing.
            let scale = arguments.last()?;
            if self.range(scale) == Some(Interval::NONNEGATIVE) {
                self.take_bounds(scale)?;
            }
            return self.push(weight, Outer::Perspective(atom.clone()), &Expr::stack(arguments));
        }
        let (applied, argument) = applied(expr)?;
        let arguments = [&argument].into_iter().chain(&applied.parameters);
        let arguments =
            Vec::from_iter(arguments.map(|expr| Argument { expr, range: Interval::ALL }));
        let sign = match applied.atom.rule(&arguments).curvature {
            Curvature::Concave => -1.0,
            Curvature::Convex => 1.0,
            _ => return None,
        };
        let range = self.range(&argument).filter(|_| applied.atom.is_entrywise());
        if range.is_some() {
            self.take_bounds(&argument)?;
        }
        self.push(
            sign * weight,
            Outer::Atom(applied, sign, range.unwrap_or(Interval::ALL)),
            &argument,
        )
    }

    fn take_bounds(&mut self, argument: &Expr) -> Option<()> {
        let rows = self.rows(argument)?;
        rows.iter().flat_map(|row| &row.slopes).for_each(|&(at, _)| self.is_bounded[at] = true);
        Some(())
    }

    /// Adds the squares of the quadratic, and a term for each coordinate that has none or whose bounds are left.
    fn finish(mut self, function: &Function) -> Option<Sum> {
        let n = self.bounds.len();
        let Squares { own, mixed, slopes, constant } =
            Squares::of(&self.forms, &self.polynomial, n)?;
        let square = |range: Interval| {
            let branch = atoms::power_branch(&Expr::scalar("x"), 2.0, Interval::ALL)?;
            Some(Outer::Atom(applied(&branch)?.0, 1.0, range))
        };
        for (weight, row) in mixed {
            let outer = square(Interval::ALL)?;
            self.terms.push(Term { weight, outer, shape: Shape::SCALAR, rows: vec![row] });
        }
        let mut is_used = vec![false; n];
        let used = self.terms.iter().flat_map(|term| &term.rows).flat_map(|row| &row.slopes);
        used.for_each(|&(at, _)| is_used[at] = true);
        let need = |at: usize| {
            let bounds = if self.is_bounded[at] { Interval::ALL } else { self.bounds[at] };
            (own[at] != 0.0 || bounds != Interval::ALL || !is_used[at]).then_some((own[at], bounds))
        };
        for variable in function.variables().list() {
            let coordinates = Vec::from_iter(variable.first..variable.first + variable.dimension());
            for run in coordinates.chunk_by(|&a, &b| need(a) == need(b)) {
                let (weight, outer) = match need(run[0]) {
                    None => continue,
                    Some((0.0, bounds)) => (1.0, Outer::Within(bounds)),
                    Some((weight, bounds)) => (weight, square(bounds).filter(|_| weight > 0.0)?),
                };
                let rows = run.iter().map(|&at| Row { slopes: vec![(at, 1.0)], offset: 0.0 });
                let shape = Shape::vector(run.len());
                self.terms.push(Term { weight, outer, shape, rows: rows.collect() });
            }
        }
        Some(Sum { terms: self.terms, slopes, constant })
    }
}

fn between([a, b]: [f64; 2]) -> Interval {
    Interval::new(a.min(b), a.max(b))
}

fn number(expr: &Expr) -> Option<f64> {
    if let &[number] = expr.constant_value()?.values() { Some(number) } else { None }
}

/// The sign s, the constant c > 0 and the x of a scalar √(c + s·‖x‖²).
fn conic(expr: &Expr) -> Option<(f64, f64, &Expr)> {
    let (radicand, _) =
        as_power(expr).filter(|it| it.1 == (1, 2).into() && expr.shape().size() == 1)?;
    let (Kind::Sum(_), [a, b]) = (radicand.kind(), radicand.operands()) else { return None };
    let (constant, varying) = if a.is_constant() { (a, b) } else { (b, a) };
    let (sign, square) = match varying.kind() {
        Kind::Negation([square]) => (-1.0, square),
        _ => (1.0, varying),
    };
    let argument = match square.kind() {
        Kind::Apply(atom, all) if atom.name() == "sum_squares" && all.len() == 1 => &all[0],
        _ => as_power(square).filter(|it| it.1 == 2.into())?.0,
    };
    Some((sign, number(constant).filter(|&it| it > 0.0)?, argument))
}

/// An atom whose arguments are constant but for the first, and that argument.
fn applied(expr: &Expr) -> Option<(Applied, Expr)> {
    let Kind::Apply(atom, arguments) = expr.kind() else { return None };
    if let name @ ("max" | "min") = atom.name()
        && arguments.len() > 1
        && arguments.iter().filter(|it| !it.is_constant()).count() == 1
    {
        return applied(&atoms::named(&format!("{name}imum"), arguments.clone())?);
    }
    let mut all = atom.vector_form(arguments).unwrap_or_else(|| arguments.clone());
    if ["maximum", "minimum"].contains(&atom.name()) {
        all.sort_by_key(Expr::is_constant);
    }
    let (first, rest) = all.split_first()?;
    let applied = Applied { atom: atom.clone(), parameters: rest.to_vec() };
    rest.iter().all(Expr::is_constant).then(|| (applied, first.clone()))
}
