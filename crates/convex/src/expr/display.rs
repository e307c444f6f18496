//! Expressions as text.

use std::fmt::{self, Formatter, Write};

use super::{Expr, Kind, Shape};

/// An expression in a proof is cut short after so many bytes.
const BRIEF: usize = 100;

/// The most entries of a constant that are written out.
const LISTED: usize = 16;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Sum,
    Product,
    Sign,
    Power,
    Primary,
}

impl Expr {
    /// Its text, cut short if it is long. The time that this takes does not grow with the expression.
    pub fn brief(&self) -> String {
        struct Limited(String);
        impl Write for Limited {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                if self.0.len() > BRIEF { Err(fmt::Error) } else { self.0.write_str(text) }
            }
        }
        let mut text = Limited(String::new());
        if write!(text, "{self}").is_err() { text.0 + "…" } else { text.0 }
    }

    fn binding(&self) -> Binding {
        match self.kind() {
            Kind::Sum(_) => Binding::Sum,
            Kind::Product(_) | Kind::Quotient(_) | Kind::MatrixProduct(_) => Binding::Product,
            Kind::Constant(array) if matches!(array.values(), [x] if *x < 0.0) => Binding::Sign,
            Kind::Negation(_) => Binding::Sign,
            Kind::Power([_, exponent]) if !is_half(exponent) => Binding::Power,
            _ => Binding::Primary,
        }
    }

    /// Its text, in parentheses if it binds less tightly than `least`.
    fn bound(&self, least: Binding) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if self.binding() < least { write!(f, "({self})") } else { write!(f, "{self}") }
        })
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let infix = |f: &mut Formatter<'_>, [a, b]: &[Expr; 2], sign: &str| {
            write!(f, "{}{sign}{}", a.bound(Binding::Product), b.bound(Binding::Power))
        };
        match self.kind() {
            Kind::Constant(array) if array.values().len() > LISTED => {
                write!(f, "<{}>", array.shape())
            }
            Kind::Constant(array) => {
                write_entries(f, array.shape(), |f, at| write_number(f, array.values()[at]))
            }
            Kind::Variable(name) => f.write_str(name),
            Kind::Sum(terms) => {
                terms.iter().enumerate().try_for_each(|(at, term)| match term.kind() {
                    _ if at == 0 => write!(f, "{term}"),
                    Kind::Negation([term]) => write!(f, " - {}", term.bound(Binding::Product)),
                    _ if term.binding() == Binding::Sign => write!(f, " - {}", -term),
                    _ => write!(f, " + {}", term.bound(Binding::Product)),
                })
            }
            Kind::Negation([operand]) => write!(f, "-{}", operand.bound(Binding::Power)),
            Kind::Product(pair) => infix(f, pair, "*"),
            Kind::Quotient(pair) => infix(f, pair, "/"),
            Kind::MatrixProduct(pair) => infix(f, pair, " @ "),
            Kind::Power([base, exponent]) if is_half(exponent) => write!(f, "sqrt({base})"),
            Kind::Power([base, exponent]) => {
                write!(f, "{}^{}", base.bound(Binding::Primary), exponent.bound(Binding::Power))
            }
            Kind::Gather(sources, _) if matches!(&sources[..], [only] if only.transpose() == *self) =>
            {
                write!(f, "{}'", sources[0].bound(Binding::Primary))
            }
            Kind::Gather(sources, places) => {
                write_entries(f, self.shape(), |f, at| write_entry(f, sources, places[at]))
            }
            Kind::Apply(atom, arguments) if arguments.is_empty() => f.write_str(atom.name()),
            Kind::Apply(atom, arguments) => {
                write!(f, "{}(", atom.name())?;
                write_list(f, 0..arguments.len(), |f, at| write!(f, "{}", arguments[at]))?;
                f.write_char(')')
            }
            Kind::Invalid(cause) => write!(f, "<{cause}>"),
        }
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.brief())
    }
}

fn is_half(exponent: &Expr) -> bool {
    matches!(exponent.kind(), Kind::Constant(array) if array.values() == [0.5])
}

fn write_number(f: &mut Formatter<'_>, x: f64) -> fmt::Result {
    if x == 0.0 || (1e-4..1e9).contains(&x.abs()) {
        write!(f, "{}", x + 0.0)
    } else {
        write!(f, "{x:e}")
    }
}

fn write_list(
    f: &mut Formatter<'_>,
    places: std::ops::Range<usize>,
    item: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    places.clone().try_for_each(|at| {
        f.write_str(if at == places.start { "" } else { ", " })?;
        item(f, at)
    })
}

/// A scalar as it is, a vector as a list, and a matrix as a list of its rows.
fn write_entries(
    f: &mut Formatter<'_>,
    Shape { rows, columns }: Shape,
    entry: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    if rows * columns == 1 {
        return entry(f, 0);
    }
    let [open, close] = if columns == 1 { ["", ""] } else { ["[", "]"] };
    f.write_char('[')?;
    write_list(f, 0..rows, |f, row| {
        f.write_str(open)?;
        write_list(f, row * columns..(row + 1) * columns, &entry)?;
        f.write_str(close)
    })?;
    f.write_char(']')
}

/// Indices count from 0, as CVXPY's do.
fn write_entry(f: &mut Formatter<'_>, sources: &[Expr], mut place: usize) -> fmt::Result {
    for source in sources {
        let (shape, name) = (source.shape(), source.bound(Binding::Primary));
        match shape {
            _ if place >= shape.size() => place -= shape.size(),
            Shape::SCALAR => return write!(f, "{source}"),
            Shape { columns: 1, .. } => return write!(f, "{name}[{place}]"),
            Shape { columns, .. } => {
                return write!(f, "{name}[{}, {}]", place / columns, place % columns);
            }
        }
    }
    Ok(())
}
