//! What a name stands for: a variable, data, a constant or a function.

use std::sync::Arc;

use rankwise_core::Result;

use super::reader::Reader;
use super::token::Token;
use crate::graph::{Entries, Graph, Id};
use crate::{Argument, Atom, Curvature, Expr, Interval, Relation, Rule, Shape, atoms};

/// Other spellings of atoms.
const ALIASES: [(&str, &str); 7] = [
    ("ln", "log"),
    ("pow", "power"),
    ("fabs", "abs"),
    ("logsumexp", "log_sum_exp"),
    ("logdet", "log_det"),
    ("softplus", "logistic"),
    ("tr", "trace"),
];

/// What people who come from Python write before a name and a dot.
const MODULES: [&str; 6] = ["cp", "cvx", "cvxpy", "math", "np", "numpy"];

/// The names of CVXPY's parameters that come second, and so mean the same with or without their name.
const KEYWORDS: [&str; 3] = ["M", "p", "k"];

/// How alike two names must be for one to be suggested for the other.
const LIKENESS: f64 = 0.5;

impl<'a> Reader<'a> {
    /// What the name here stands for, with its arguments if it is called.
    pub fn named(&mut self, name: &'a str) -> Result<Expr> {
        let place = self.tokens.place;
        self.tokens.advance()?;
        match self.tokens.token {
            Token::Sign('.') if MODULES.contains(&name) => match self.tokens.following() {
                Token::Name(name) if !MODULES.contains(&name) => {
                    self.tokens.advance().and_then(|_| self.named(name))
                }
                _ => Err(self.tokens.expected("an operator")),
            },
            Token::Sign('(') => {
                let arguments = self.arguments(matches!(name, "norm" | "pnorm"))?;
                self.call(name, arguments, place)
            }
            _ => self.parser.symbol(name).map_err(|cause| self.tokens.fault_at(place, cause)),
        }
    }

    fn arguments(&mut self, takes_word: bool) -> Result<Vec<Expr>> {
        let (opening, mut arguments) = (self.tokens.place, Vec::new());
        self.tokens.advance()?;
        while self.tokens.token != Token::Sign(')') {
            if !arguments.is_empty() {
                self.pass_keyword(arguments.len())?;
            }
            let word =
                if takes_word && !arguments.is_empty() { self.order_in_words()? } else { None };
            arguments.push(word.map_or_else(|| self.inner(), Ok)?);
            if !self.tokens.take(',')? {
                break;
            }
        }
        self.tokens.close(')', opening).map(|()| arguments)
    }

    /// The order of a norm, if it is one of the words that CVXPY takes: inf, "fro" or np.inf.
    fn order_in_words(&mut self) -> Result<Option<Expr>> {
        let mut ahead = self.tokens.clone();
        if matches!(ahead.token, Token::Name(module) if MODULES.contains(&module))
            && ahead.following() == Token::Sign('.')
        {
            ahead.advance()?;
            ahead.advance()?;
        }
        let is_quoted = ahead.take('"')? || ahead.take('\'')?;
        let Token::Name(word @ ("inf" | "Inf" | "fro" | "nuc")) = ahead.advance()? else {
            return Ok(None);
        };
        if is_quoted {
            ahead.advance()?;
        }
        self.tokens = ahead;
        Ok(Some(Expr::scalar(&word.to_lowercase())))
    }

    /// Passes the `M=` of huber(x, M=2), after so many arguments.
    fn pass_keyword(&mut self, earlier: usize) -> Result<()> {
        if let Token::Name(keyword) = self.tokens.token
            && self.tokens.following() == Token::Compare(Relation::Equal, true)
        {
            if earlier > 1 || !KEYWORDS.contains(&keyword) {
                return Err(self.tokens.fault(format!("no function here takes `{keyword}=`")));
            }
            self.tokens.advance()?;
            self.tokens.advance()?;
        }
        Ok(())
    }

    /// The function of this name, which stands at `place`.
    pub fn call(&self, name: &str, arguments: Vec<Expr>, place: usize) -> Result<Expr> {
        let own = self.parser.atoms.iter().find(|atom| atom.name() == name);
        let is_shouted =
            name.starts_with(char::is_uppercase) && !atoms::names().any(|it| it == name);
        let lowered = is_shouted.then(|| name.to_lowercase());
        let found = match own {
            Some(atom) => Some(Expr::apply(atom.clone(), arguments)),
            None => atoms::named(usual(lowered.as_deref().unwrap_or(name)), arguments),
        };
        let expr = found.ok_or_else(|| self.tokens.fault_at(place, self.unknown(name)))?;
        self.checked(expr, place)
    }

    fn unknown(&self, name: &str) -> String {
        if self.parser.symbols.contains_key(name) || name.chars().count() == 1 || name == "pi" {
            return format!("{name} is not a function; write {name}*(…) for a product");
        }
        let own = self.parser.atoms.iter().map(|atom| atom.name().to_owned());
        let known = atoms::names().map(str::to_owned).chain(own);
        let typed = String::from_iter(name.to_lowercase().chars().take(64));
        let scored = known.map(|it| (strsim::normalized_damerau_levenshtein(&typed, &it), it));
        match scored.min_by(|a, b| b.0.total_cmp(&a.0)) {
            Some((likeness, nearest)) if likeness >= LIKENESS => {
                format!("there is no function {name}; did you mean {nearest}?")
            }
            _ => format!("there is no function {name}"),
        }
    }
}

fn usual(name: &str) -> &str {
    ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1)
}

/// Whether a built-in function has this name.
pub(super) fn is_function(name: &str) -> bool {
    let could_be = name.len() > 1 && name.as_bytes()[1].is_ascii_lowercase();
    could_be && atoms::names().any(|it| it == usual(name))
}

/// The number π. As an atom it keeps its name, so that x ≤ pi bounds a sine exactly.
pub(crate) fn pi() -> Expr {
    Expr::apply(Arc::new(Pi), Vec::new())
}

struct Pi;

impl Atom for Pi {
    fn name(&self) -> &str {
        "pi"
    }

    fn shape(&self, _: &[Expr]) -> Result<Shape, String> {
        Ok(Shape::SCALAR)
    }

    fn formula(&self, graph: &mut Graph, _: &[Entries]) -> Vec<Id> {
        vec![graph.constant(std::f64::consts::PI)]
    }

    fn rule(&self, _: &[Argument<'_>]) -> Rule {
        let range = Interval::around(std::f64::consts::PI);
        Rule { curvature: Curvature::Affine, monotonicity: Vec::new(), range }
    }
}
