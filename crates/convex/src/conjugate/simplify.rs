//! Tidies a formula and its conditions, without changing its values.

use super::combination::{Combination, power, short_fraction};
use crate::number::plain;
use crate::{Array, Constraint, Expr, Function, Kind, Relation, Shape, atoms};

/// The most terms of a sum whose square is multiplied out.
const EXPANDED: usize = 4;

/// Atoms with f(a·x) = |a|·f(x) in their first argument.
const NORMS: [&str; 7] = ["abs", "norm1", "norm2", "norm_inf", "pnorm", "sigma_max", "normNuc"];

/// Those for which that holds if a > 0.
const HOMOGENEOUS: [&str; 5] = ["pos", "neg", "geo_mean", "det_rootn", "trace"];

#[derive(Clone, Copy)]
struct Style {
    /// Whether squares of sums are multiplied out.
    expands: bool,
    /// Whether `entr` is written with a logarithm, which leaves 0 ln 0 = 0 to the reader.
    spells_entropy: bool,
}

/// The same function, as a textbook would write it.
pub(super) fn simplified(function: &Function) -> Option<Function> {
    let conditions = function.constraints().iter().flat_map(conditions);
    Function::on(shortest(function.expr(), false), conditions).ok()
}

/// A formula for people to read.
pub(super) fn formula_text(expr: &Expr) -> String {
    shortest(expr, true).to_string()
}

/// Conditions for people to read. Two bounds on one expression make a chain.
pub(super) fn domain_text(conditions: &[Constraint]) -> String {
    let chain = |lower: &Constraint, upper: &Constraint| {
        let ([middle, low], [high, same]) = (lower.sides(), upper.sides());
        let are_weak = [lower, upper].iter().all(|it| it.relation() == Relation::AtLeast);
        (are_weak && middle == same && low.is_constant() && high.is_constant())
            .then(|| format!("{low} <= {upper}"))
    };
    let (mut texts, mut rest) = (Vec::new(), conditions);
    while let Some(first) = rest.first() {
        let both = rest.get(1).and_then(|next| chain(first, next).or_else(|| chain(next, first)));
        rest = &rest[1 + usize::from(both.is_some())..];
        texts.push(both.unwrap_or_else(|| first.to_string()));
    }
    texts.join(", ")
}

/// The shortest way to write it: with squares multiplied out or not, and with a common factor taken out or not.
fn shortest(expr: &Expr, spells_entropy: bool) -> Expr {
    let ways = [true, false].into_iter().flat_map(|expands| {
        let terms = Style { expands, spells_entropy }.terms(expr);
        let (content, rest) = terms.clone().factored(false);
        [terms.written(), Combination::of(rest.written()).times(content).written()]
    });
    let valid = ways.filter(|it| it.check().is_ok());
    valid.min_by_key(|it| it.to_string().len()).unwrap_or_else(|| expr.clone())
}

/// A condition with its variables on the left and their coefficient divided out, for each entry if it lists them.
fn conditions(condition: &Constraint) -> Vec<Constraint> {
    let (style, relation) = (Style { expands: false, spells_entropy: false }, condition.relation());
    if condition.allowed().is_some() {
        let [greater, lesser] = condition.sides();
        let each = |list: &Expr, other: &Expr| listed(list).filter(|_| other.shape().size() == 1);
        let pairs = match (each(greater, lesser), each(lesser, greater)) {
            (Some(all), _) => Vec::from_iter(all.into_iter().map(|it| (it, lesser.clone()))),
            (_, Some(all)) => Vec::from_iter(all.into_iter().map(|it| (greater.clone(), it))),
            _ => Vec::new(),
        };
        if !pairs.is_empty() {
            let all = pairs.into_iter().map(|(a, b)| Constraint::new(a, relation, b));
            return all.flat_map(|it| conditions(&it)).collect();
        }
    }
    let (content, slack) = style.terms(condition.slack()).factored(true);
    let (mut left, constant) = slack.split();
    let mut right = constant.times(-1.0);
    if right.0.is_empty() {
        let (positive, negative) = left.0.into_iter().partition(|term| term.0 > 0.0);
        (left, right) = (Combination(positive), Combination(negative).times(-1.0));
    }
    let [left, right] = [left.written(), right.written()];
    let tidied = match content > 0.0 || relation == Relation::Equal {
        true => Constraint::new(left, relation, right),
        false => Constraint::new(right, relation, left),
    };
    vec![if tidied.slack().shape() == condition.slack().shape() {
        tidied
    } else {
        condition.clone()
    }]
}

/// The entries of a list of scalars, or of an atom that is taken of each.
fn listed(expr: &Expr) -> Option<Vec<Expr>> {
    match expr.kind() {
        Kind::Gather(all, places)
            if all.len() > 1 && all.iter().all(|it| it.shape().size() == 1) =>
        {
            Some(places.iter().map(|&place| all[place].clone()).collect())
        }
        Kind::Apply(atom, all) if atom.is_entrywise() && all.len() == 1 => {
            Some(listed(&all[0])?.into_iter().map(|it| expr.with_operands(vec![it])).collect())
        }
        Kind::Negation([list]) => Some(listed(list)?.into_iter().map(|it| -it).collect()),
        _ => None,
    }
}

impl Style {
    fn tidy(self, expr: &Expr) -> Expr {
        // Terms that cancel could take the shape with them.
        Some(self.terms(expr).written())
            .filter(|it| it.shape() == expr.shape() && it.check().is_ok())
            .unwrap_or_else(|| expr.clone())
    }

    fn terms(self, expr: &Expr) -> Combination {
        if let Some(array) = expr.constant_value() {
            return constant(array);
        }
        match expr.kind() {
            Kind::Sum(all) => Combination::total(all.iter().map(|it| self.terms(it))),
            Kind::Negation([operand]) => self.terms(operand).times(-1.0),
            Kind::Product([a, b]) => product(self.terms(a), self.terms(b)),
            Kind::Quotient([a, b]) => match self.terms(b) {
                divisor if divisor.as_number().is_some() || b.shape().size() == 1 => {
                    product(self.terms(a), self.power(divisor, -1.0))
                }
                _ => self.inside(expr),
            },
            Kind::Power([base, p]) => match plain(p) {
                Some(p) => self.power(self.terms(base), p),
                None => self.inside(expr),
            },
            Kind::Apply(atom, all) => {
                self.atom(expr, atom.name(), all).unwrap_or_else(|| self.inside(expr))
            }
            _ => self.inside(expr),
        }
    }

    /// The same operation on tidy operands.
    fn inside(self, expr: &Expr) -> Combination {
        let tidy = |it: &Expr| if it.is_constant() { it.clone() } else { self.tidy(it) };
        Combination::of(expr.with_operands(expr.operands().iter().map(tidy).collect()))
    }

    fn power(self, base: Combination, p: f64) -> Combination {
        if let Some(number) = base.as_number() {
            return Combination::number(libm::pow(number, p));
        } else if self.expands
            && p == 2.0
            && (2..=EXPANDED).contains(&base.0.len())
            && base.written().shape().size() == 1
        {
            let term = |at: usize| Combination(vec![base.0[at].clone()]);
            let pairs = (0..base.0.len()).flat_map(|i| (i..base.0.len()).map(move |j| (i, j)));
            return Combination::total(pairs.map(|(i, j)| match i == j {
                true => self.power(term(i), 2.0),
                false => product(term(i), term(j)).times(2.0),
            }));
        }
        let (content, rest) = base.clone().factored(p.fract() == 0.0);
        let outside = libm::pow(content, p);
        match outside.is_normal() && (p.fract() == 0.0 || short_fraction(outside).is_some()) {
            _ if p == 1.0 => base,
            true => Combination::of(power(&rest.written(), p)).times(outside),
            false => Combination::of(power(&base.written(), p)),
        }
    }

    fn atom(self, expr: &Expr, name: &str, all: &[Expr]) -> Option<Combination> {
        let (first, parameters) = all.split_first()?;
        parameters.iter().all(Expr::is_constant).then_some(())?;
        let argument = self.terms(first);
        (argument.written().shape() == first.shape()).then_some(())?;
        let with = |argument: Expr| expr.with_operands([&[argument], parameters].concat());
        Some(match (name, parameters) {
            ("sum", []) => {
                let count = first.shape().size() as f64;
                Combination::total(argument.0.into_iter().map(|(weight, factors)| {
                    let term = Combination(vec![(1.0, factors)]).written();
                    self.sum(&term).times(weight * count / term.shape().size() as f64)
                }))
            }
            ("sum_squares", []) if first.shape() == Shape::SCALAR => self.power(argument, 2.0),
            ("sum_squares", []) => {
                let (content, rest) = argument.factored(true);
                Combination::of(with(rest.written())).times(content * content)
            }
            ("entr", []) if self.spells_entropy => {
                let log = Combination::of(atoms::log(argument.written()));
                product(argument, log).times(-1.0)
            }
            ("maximum" | "minimum", [limit]) => {
                let ((content, rest), limit) = (argument.factored(false), plain(limit)?);
                let (rest, is_greatest) = (rest.written(), name == "maximum");
                Combination::of(match (limit == 0.0, is_greatest) {
                    (true, true) => atoms::pos(rest),
                    _ => expr
                        .with_operands(vec![rest, Combination::number(limit / content).written()]),
                })
                .times(content)
            }
            // Below the order 1 it is no norm, and needs its argument's sign.
            ("pnorm", [p]) if plain(p)? < 1.0 => return None,
            _ if NORMS.contains(&name) && (parameters.is_empty() || name == "pnorm")
                || HOMOGENEOUS.contains(&name) && parameters.is_empty() =>
            {
                let (content, rest) = argument.factored(NORMS.contains(&name) || name == "trace");
                let factor = if name == "trace" { content } else { content.abs() };
                Combination::of(with(rest.written())).times(factor)
            }
            _ => return None,
        })
    }

    /// The sum of the entries of a tidy term.
    fn sum(self, term: &Expr) -> Combination {
        match (listed(term), term.constant_value()) {
            (_, Some(array)) => Combination::number(array.values().iter().sum()),
            (Some(entries), _) => Combination::total(entries.iter().map(|it| self.terms(it))),
            _ => match term.kind() {
                Kind::Power([base, p]) if plain(p) == Some(2.0) && base.shape().size() > 1 => {
                    Combination::of(atoms::sum_squares(base))
                }
                _ => Combination::of(atoms::sum(term)),
            },
        }
    }
}

/// An array that has no positive entry is subtracted.
fn constant(array: Array) -> Combination {
    let columns = array.shape().columns;
    match array.values() {
        &[number] => Combination::number(number),
        values if values.iter().all(|&x| x <= 0.0) => {
            let sizes = Array::from_fn(array.shape(), |i, j| values[i * columns + j].abs());
            Combination::of(sizes.into()).times(-1.0)
        }
        _ => Combination::of(array.into()),
    }
}

fn product(a: Combination, b: Combination) -> Combination {
    match (a.as_number(), b.as_number()) {
        (Some(number), _) => b.times(number),
        (_, Some(number)) => a.times(number),
        _ => {
            let [(left, first), (right, second)] = [a, b].map(Combination::into_term);
            Combination(vec![(left * right, [first, second].concat())])
        }
    }
}
