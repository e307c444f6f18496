//! Formulas as text.

use num_traits::{One, Signed, ToPrimitive};

use super::rational::{Rational, bits, widen};
use super::{Algebra, Cell, Exponent, Kernel, Monomial, Poly, Span, Symbol};

/// A formula in a proof is cut short after about so many bytes.
const BRIEF: usize = 240;

impl Algebra {
    /// A formula, with its common factors outside a bracket.
    pub fn show(&mut self, p: &Poly) -> String {
        let Some(factors) = self.common_factors(p).filter(|it| it.powers != Monomial::default())
        else {
            return self.sum(p, BRIEF);
        };
        if let &[symbol] = &p.symbols()[..]
            && self.kernel(symbol) == Kernel::Group
            && *p == symbol.into()
        {
            return self.sum(&self.argument(symbol), BRIEF);
        } else if p.len() == 1 {
            return self.sum(p, BRIEF);
        }
        let is_negative = factors.rest.terms().all(|term| term.1.is_negative());
        let (sign, rest) = if is_negative { ("-", -factors.rest) } else { ("", factors.rest) };
        let bracket = format!("({})", self.sum(&rest, BRIEF));
        format!("{sign}{}", self.term(&factors.powers, &factors.scale, Some(bracket), BRIEF))
    }

    /// A symbol.
    pub fn show_symbol(&self, symbol: Symbol) -> String {
        self.sum(&symbol.into(), BRIEF)
    }

    /// The part of a cell that bears on a formula, to follow a claim: " for 0 < x < 1".
    pub fn show_cell(&self, p: &Poly, cell: &Cell) -> String {
        self.show_conditions(&self.variables(p), cell)
    }

    /// The same for some variables.
    pub fn show_conditions(&self, variables: &[Symbol], cell: &Cell) -> String {
        let spans = variables.iter().filter_map(|&variable| {
            let (name, Span { low, high }) = (self.name(variable), cell.span(variable));
            match (low.as_ref().map(number), high.as_ref().map(number)) {
                (Some(low), Some(high)) => Some(format!("{low} < {name} < {high}")),
                (Some(low), None) => Some(format!("{name} > {low}")),
                (None, high) => high.map(|high| format!("{name} < {high}")),
            }
        });
        let bears = |fact: &&Poly| self.variables(fact).iter().any(|it| variables.contains(it));
        let facts = cell.facts().iter().filter(bears).map(|it| self.sum(it, BRIEF) + " > 0");
        let mut conditions = Vec::from_iter(spans.chain(facts).take(7));
        conditions.iter_mut().skip(6).for_each(|last| *last = "…".into());
        if conditions.is_empty() {
            String::new()
        } else {
            format!(" for {}", conditions.join(", "))
        }
    }

    /// A sum in about so much `room`. One that is nested gets less, so that the text of shared symbols stays short.
    fn sum(&self, p: &Poly, room: usize) -> String {
        let mut terms = Vec::from_iter(p.terms().rev());
        let first = terms.iter().position(|term| term.1.is_positive()).unwrap_or(0);
        terms[..p.len().min(first + 1)].rotate_right(usize::from(first > 0));
        let mut text = String::new();
        for (monomial, number) in terms {
            text += match (text.is_empty(), number.is_negative()) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            if text.len() >= room {
                return text + "…";
            }
            text += &self.term(monomial, &number.abs(), None, room - text.len());
        }
        if text.is_empty() { "0".into() } else { text }
    }

    fn term(
        &self,
        powers: &Monomial,
        scale: &Rational,
        last: Option<String>,
        room: usize,
    ) -> String {
        let [mut above, mut below] = match scale.is_integer() || bits(scale) > 10 {
            true => [vec![number(scale)], Vec::new()],
            false => [vec![scale.numer().to_string()], vec![scale.denom().to_string()]],
        };
        above.retain(|factor| factor != "1");
        let (mut logarithm, mut room) = (Poly::default(), room.saturating_sub(16));
        for &(symbol, exponent) in powers.powers() {
            if self.kernel(symbol) == Kernel::Exp {
                logarithm = logarithm + self.argument(symbol).scaled(&widen(exponent));
            } else {
                let factor = self.raised(symbol, exponent.abs(), room);
                room = room.saturating_sub(factor.len());
                if exponent.is_positive() { &mut above } else { &mut below }.push(factor);
            }
        }
        above
            .extend((!logarithm.is_zero()).then(|| format!("exp({})", self.sum(&logarithm, room))));
        above.extend(last);
        let above = if above.is_empty() { "1".into() } else { above.join("*") };
        match &below[..] {
            [] => above,
            [only] => format!("{above}/{only}"),
            _ => format!("{above}/({})", below.join("*")),
        }
    }

    fn raised(&self, symbol: Symbol, exponent: Exponent, room: usize) -> String {
        let (kernel, argument) = (self.kernel(symbol), self.argument(symbol));
        let inside = match kernel {
            Kernel::Variable => self.name(symbol).into(),
            Kernel::Pi => "pi".into(),
            _ => self.sum(&argument, room),
        };
        let has_brackets = |symbol: &Symbol| {
            self.kernel(*symbol) == Kernel::Group && self.argument(*symbol).as_number().is_none()
        };
        let is_bare = matches!(kernel, Kernel::Variable | Kernel::Pi | Kernel::Group);
        let base = match kernel {
            _ if is_bare && exponent == Exponent::new(1, 2) => return format!("sqrt({inside})"),
            _ if has_brackets(&symbol) => format!("({inside})"),
            _ if is_bare => inside,
            Kernel::Log if argument.symbols().iter().all(has_brackets) => format!("log{inside}"),
            Kernel::NormalCdf => format!("normcdf({inside})"),
            _ => format!("{}({inside})", format!("{kernel:?}").to_lowercase()),
        };
        match exponent.is_integer() {
            true if exponent.is_one() => base,
            true => format!("{base}^{exponent}"),
            false => format!("{base}^({exponent})"),
        }
    }
}

/// A short fraction as it is, and any other number as the nearest decimal.
pub fn number(x: &Rational) -> String {
    match x.to_f64().unwrap_or(f64::NAN) {
        _ if bits(x) <= 10 => x.to_string(),
        near if (1e-4..1e12).contains(&near.abs()) => near.to_string(),
        near => format!("{near:e}"),
    }
}
