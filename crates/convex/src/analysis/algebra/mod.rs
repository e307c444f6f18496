//! A normal form for functions, in which cancellation is exact.
//!
//! A function is a [`Poly`] in symbols: the variables, and kernels such as exp(u), log(u) or a bracketed sum. Exponents
//! may be negative or fractions, so quotients and roots need no form of their own and derivatives stay in it.
//!
//! A formula is made for a [`Cell`], and is analytic there: whatever has a fractional exponent or a logarithm is proved
//! positive on the cell, and whatever has a negative exponent keeps one sign.
//!
//! `None` always means that nothing was found, perhaps because the work ran out. It never says that a claim is false.

mod build;
mod cell;
mod display;
mod enclose;
mod factor;
mod poly;
pub mod rational;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::verdict::Budget;
pub use cell::{Cell, Sign, Span};
pub use display::number;
pub use enclose::Site;
pub use poly::{Exponent, Monomial, Poly, Symbol};
use rational::{Rational, cost, times, widen};

/// The most terms of a product before like ones are collected, which bounds memory.
const MAX_TERMS: usize = 200_000;

/// The deepest that one argument may call on another.
const MAX_NESTING: usize = 24;

/// What a symbol does to its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kernel {
    /// It has none, and is free.
    Variable,
    /// It has none, and is π.
    Pi,
    /// Nothing: it is the argument in brackets.
    Group,
    /// The exponential of one term.
    Exp,
    /// The logarithm of one symbol.
    Log,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The inverse tangent.
    Atan,
    /// The standard normal distribution function.
    NormalCdf,
}

/// The derivative by each variable by which it is not zero.
pub type Gradient = BTreeMap<Symbol, Poly>;

struct Definition {
    kernel: Kernel,
    argument: Rc<Poly>,
    name: String,
    variables: Vec<Symbol>,
    gradient: Option<Rc<Gradient>>,
}

/// The symbols of one proof, and the work that it may still do.
#[derive(Default)]
pub struct Algebra {
    definitions: Vec<Definition>,
    known: BTreeMap<(Kernel, Rc<Poly>), Symbol>,
    names: BTreeSet<String>,
    left: usize,
    ran_short: bool,
    nesting: usize,
}

impl Algebra {
    /// Runs a proof with a little work, so that no slow method delays a quick one, and again with more if need be.
    pub fn run<T>(budget: &mut Budget, proof: impl Fn(&mut Self) -> Option<T>) -> Option<T> {
        for parts in [100, 1] {
            let allowed = budget.left() / parts;
            let mut algebra = Self { left: allowed, ..Self::default() };
            let found = proof(&mut algebra);
            budget.spend(allowed - algebra.left);
            if found.is_some() || !algebra.ran_short {
                return found;
            }
        }
        None
    }

    /// Takes this much work, if there is as much.
    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.ran_short |= work > self.left;
        self.left = self.left.checked_sub(work)?;
        Some(())
    }

    /// Gives `work` so many quarters of what is left.
    pub fn lend<T>(
        &mut self,
        quarters: usize,
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.nesting == MAX_NESTING {
            return None;
        }
        let kept = self.left / 4 * (4 - quarters);
        (self.left, self.nesting) = (self.left - kept, self.nesting + 1);
        let found = work(self);
        (self.left, self.nesting) = (self.left + kept, self.nesting - 1);
        found
    }

    /// A new variable of this name.
    pub fn variable(&mut self, name: String) -> Symbol {
        let symbol = Symbol(self.definitions.len());
        self.names.insert(name.clone());
        self.definitions.push(Definition {
            kernel: Kernel::Variable,
            argument: Rc::default(),
            name,
            variables: vec![symbol],
            gradient: Some(Rc::new([(symbol, 1.into())].into())),
        });
        symbol
    }

    /// A new variable whose name differs from the function's own and from those that this `context` holds.
    pub fn fresh(&mut self, context: &[Symbol]) -> Symbol {
        let letters = ["t", "u", "v", "w", "s", "r"].map(String::from);
        let is_free = |name: &String| {
            !self.names.contains(name) && context.iter().all(|it| self.name(*it) != name)
        };
        let name = letters.into_iter().chain((1..).map(|count| format!("t{count}"))).find(is_free);
        let symbol = self.variable(name.unwrap_or_default());
        self.names.remove(&self.definitions[symbol.0].name);
        symbol
    }

    /// The symbol of a kernel of an argument, just as given.
    fn symbol(&mut self, kernel: Kernel, argument: Poly) -> Symbol {
        let (new, argument) = (Symbol(self.definitions.len()), Rc::new(argument));
        let symbol = *self.known.entry((kernel, argument.clone())).or_insert(new);
        if symbol == new {
            let (name, variables) = (String::new(), self.variables(&argument));
            self.definitions.push(Definition { kernel, argument, name, variables, gradient: None });
        }
        symbol
    }

    /// What a symbol does.
    pub fn kernel(&self, symbol: Symbol) -> Kernel {
        self.definitions[symbol.0].kernel
    }

    /// What it does that to.
    pub fn argument(&self, symbol: Symbol) -> Rc<Poly> {
        self.definitions[symbol.0].argument.clone()
    }

    fn name(&self, symbol: Symbol) -> &str {
        &self.definitions[symbol.0].name
    }

    /// The variables on which a formula depends, in order.
    pub fn variables(&self, p: &Poly) -> Vec<Symbol> {
        let all = p.symbols().into_iter().flat_map(|it| &self.definitions[it.0].variables);
        BTreeSet::from_iter(all.copied()).into_iter().collect()
    }

    /// Its symbols and those in their arguments, in order.
    pub fn nested_symbols(&self, p: &Poly) -> Vec<Symbol> {
        let (mut pending, mut found) = (BTreeSet::from_iter(p.symbols()), Vec::new());
        while let Some(symbol) = pending.pop_last() {
            pending.extend(self.argument(symbol).symbols());
            found.push(symbol);
        }
        found.reverse();
        found
    }

    /// Whether it is an ordinary polynomial in the variables.
    pub fn is_polynomial(&self, p: &Poly) -> bool {
        p.powers().all(|(symbol, exponent)| {
            self.kernel(symbol) == Kernel::Variable && exponent.is_integer() && exponent > 0.into()
        })
    }

    /// Whether it is a polynomial of degree one at most.
    pub fn is_affine(&self, p: &Poly) -> bool {
        self.is_polynomial(p)
            && p.powers().all(|power| power.1 == 1.into())
            && p.terms().all(|term| term.0.powers().len() <= 1)
    }

    /// Adds the product of `p` and a term to a sum.
    pub fn accumulate(
        &mut self,
        sum: &mut Poly,
        p: &Poly,
        (monomial, number): (&Monomial, &Rational),
    ) -> Option<()> {
        for (own, coefficient) in p.terms() {
            let product = own.times(monomial)?;
            self.spend(15 + 6 * product.powers().len() + cost(coefficient) + cost(number))?;
            self.spend(sum.add_term(product, times(coefficient, number)).map_or(0, cost))?;
        }
        Some(())
    }

    /// A product, multiplied out.
    pub fn multiply(&mut self, a: &Poly, b: &Poly) -> Option<Poly> {
        let mut product = (a.len() * b.len() <= MAX_TERMS).then(Poly::default)?;
        b.terms().try_for_each(|term| self.accumulate(&mut product, a, term))?;
        Some(product)
    }

    /// A whole power, multiplied out.
    pub fn raise(&mut self, base: &Poly, exponent: i64) -> Option<Poly> {
        self.spend(exponent as usize)?;
        (0..exponent).try_fold(1.into(), |power, _| self.multiply(&power, base))
    }

    /// Its derivatives.
    pub fn gradient(&mut self, p: &Poly) -> Option<Gradient> {
        let mut gradient = Gradient::new();
        for (monomial, coefficient) in p.terms() {
            for &(symbol, exponent) in monomial.powers() {
                let lower = monomial.times(&Monomial::of(symbol, (-1).into()))?;
                let factor = times(coefficient, &widen(exponent));
                for (variable, inner) in self.gradient_of(symbol)?.iter() {
                    let sum = gradient.entry(*variable).or_default();
                    self.accumulate(sum, inner, (&lower, &factor))?;
                }
            }
        }
        gradient.retain(|_, slope| !slope.is_zero());
        Some(gradient)
    }

    /// Its derivative by one variable.
    pub fn derivative(&mut self, p: &Poly, variable: Symbol) -> Option<Poly> {
        Some(self.gradient(p)?.remove(&variable).unwrap_or_default())
    }

    fn gradient_of(&mut self, symbol: Symbol) -> Option<Rc<Gradient>> {
        if self.definitions[symbol.0].gradient.is_none() {
            let mut gradient = self.gradient(&self.argument(symbol))?;
            let outer = self.outer_derivative(symbol)?;
            for slope in gradient.values_mut() {
                *slope = self.multiply(slope, &outer)?;
            }
            self.definitions[symbol.0].gradient = Some(Rc::new(gradient));
        }
        self.definitions[symbol.0].gradient.clone()
    }

    /// The derivative of a symbol by its argument.
    fn outer_derivative(&mut self, symbol: Symbol) -> Option<Poly> {
        let u = Poly::clone(&self.argument(symbol));
        Some(match self.kernel(symbol) {
            Kernel::Variable | Kernel::Pi | Kernel::Group => 1.into(),
            Kernel::Exp => symbol.into(),
            Kernel::Log => u.content().inverse().into(),
            Kernel::Sin => self.symbol(Kernel::Cos, u).into(),
            Kernel::Cos => -Poly::from(self.symbol(Kernel::Sin, u)),
            Kernel::Atan => {
                let divisor = self.raise(&u, 2)? + 1.into();
                Monomial::of(self.symbol(Kernel::Group, divisor), (-1).into()).into()
            }
            Kernel::NormalCdf => {
                let half = Exponent::new(-1, 2);
                let [two, pi] = [self.symbol(Kernel::Group, 2.into()), self.pi()];
                let scale = Monomial::of(two, half).times(&Monomial::of(pi, half))?;
                self.bell(&u)?.shifted(&scale)?
            }
        })
    }
}
