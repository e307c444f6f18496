//! The grammar of expressions.

use rankwise_core::Result;

use super::Parser;
use super::token::{Token, Tokens};
use crate::{Expr, MAX_DEPTH, Shape, atoms};

/// Reads one text.
pub(super) struct Reader<'a> {
    pub parser: &'a mut Parser,
    pub tokens: Tokens<'a>,
    /// The brackets, signs and exponents that are open.
    depth: usize,
    /// Whether a bar would close the innermost of them.
    in_bars: bool,
    /// Whether the last condition had a constant on the left of `<`.
    pub is_bound_below: bool,
    pub in_conditions: bool,
}

impl<'a> Reader<'a> {
    pub fn new(parser: &'a mut Parser, text: &'a str) -> Result<Self> {
        Ok(Self {
            parser,
            tokens: Tokens::new(text)?,
            depth: 0,
            in_bars: false,
            is_bound_below: false,
            in_conditions: false,
        })
    }

    /// An expression that is all of the text.
    pub fn whole(&mut self) -> Result<Expr> {
        let expr = self.sum()?;
        Err(match self.tokens.token {
            Token::End => return Ok(expr),
            Token::Sign(')' | ']') => self.tokens.fault("this closes nothing"),
            Token::Sign(',') if matches!(self.tokens.following(), Token::Number(_)) => {
                self.tokens.fault("a number takes a decimal point and no commas, as in 1234.5")
            }
            Token::Compare(..) => self.tokens.fault(
                "an expression holds no comparison; give the formula alone, and conditions apart",
            ),
            _ => self.tokens.expected("an operator"),
        })
    }

    /// An expression inside brackets.
    pub fn inner(&mut self) -> Result<Expr> {
        self.enclosed(false)
    }

    fn enclosed(&mut self, in_bars: bool) -> Result<Expr> {
        let outside = std::mem::replace(&mut self.in_bars, in_bars);
        let expr = self.sum();
        self.in_bars = outside;
        expr
    }

    /// The result of the operation at this place, unless it is faulty.
    #[inline]
    pub fn checked(&self, expr: Expr, place: usize) -> Result<Expr> {
        expr.check().map(|()| expr).map_err(|cause| self.tokens.fault_at(place, cause))
    }

    fn sum(&mut self) -> Result<Expr> {
        let mut sum = self.product()?;
        while let Token::Sign(sign @ ('+' | '-')) = self.tokens.token {
            let place = self.tokens.place;
            self.tokens.advance()?;
            let term = self.product()?;
            sum = self.checked(if sign == '+' { sum + term } else { sum - term }, place)?;
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Expr> {
        let (mut product, mut last) = (self.signed()?, '*');
        loop {
            let place = self.tokens.place;
            last = match self.tokens.token {
                Token::Sign(sign @ ('*' | '/' | '@')) => self.tokens.advance().map(|_| sign)?,
                _ if !self.starts_factor() => return Ok(product),
                _ if last == '/' => {
                    let cause = "it is unclear whether this divides; write a/(b*c) or a/b*c";
                    return Err(self.tokens.fault(cause));
                }
                _ => '*',
            };
            let factor = self.signed()?;
            let next = match last {
                '/' => product / factor,
                '*' => self.times(product, factor),
                _ => product.matmul(factor),
            };
            product = self.checked(next, place)?;
        }
    }

    /// Whether a factor follows with no sign before it, as in 2x.
    fn starts_factor(&self) -> bool {
        match self.tokens.token {
            // In "x > 1 y > 0" the space is a missing comma.
            _ if self.in_conditions && self.depth == 0 && !self.tokens.is_joined() => false,
            Token::Name(name) => !matches!(name, "in" | "or" | "if" | "for" | "where"),
            Token::Sign('|' | '‖') => !self.in_bars,
            token => matches!(token, Token::Sign('(' | '√')),
        }
    }

    /// A product entry by entry, or a matrix product if only that fits, as in x'*A*x.
    fn times(&mut self, left: Expr, right: Expr) -> Expr {
        let (a, b) = (left.shape(), right.shape());
        if a.broadcast(b).is_err() && a.columns == b.rows {
            return left.matmul(right);
        }
        if is_square(a) && a == b {
            self.parser.warn("`*` multiplies matrices entry by entry; their product is A @ B");
        }
        left * right
    }

    /// Every way to nest passes through here.
    fn signed(&mut self) -> Result<Expr> {
        let place = self.tokens.place;
        if self.depth > MAX_DEPTH {
            return Err(self.tokens.fault(format!("this is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let expr = match self.tokens.token {
            Token::Sign(sign @ ('+' | '-' | '√')) => {
                self.tokens.advance()?;
                let operand = self.signed()?;
                match sign {
                    '+' => operand,
                    '-' => -operand,
                    _ => self.call("sqrt", vec![operand], place)?,
                }
            }
            _ => self.power()?,
        };
        self.depth -= 1;
        self.checked(expr, place)
    }

    fn power(&mut self) -> Result<Expr> {
        let is_euler = self.tokens.token == Token::Name("e") && self.parser.means_euler();
        if is_euler && self.tokens.following() == Token::Sign('^') {
            let place = self.tokens.place;
            self.tokens.advance()?;
            let exponent = self.exponent()?;
            if exponent.is_constant() {
                self.parser.warn_of_euler();
            }
            return self.call("exp", vec![exponent], place);
        }
        let base = self.primary().and_then(|primary| self.suffixed(primary))?;
        match self.tokens.token {
            Token::Sign('^') => {
                let place = self.tokens.place;
                let exponent = self.exponent()?;
                self.raise(&base, exponent, place)
            }
            _ => Ok(base),
        }
    }

    /// A caret and what follows it.
    fn exponent(&mut self) -> Result<Expr> {
        self.tokens.advance()?;
        let exponent = self.signed()?;
        match self.starts_factor() && self.tokens.is_joined() {
            true => Err(self
                .tokens
                .fault("it is unclear whether this is in the exponent; write a^(b*c) or a^b*c")),
            false => Ok(exponent),
        }
    }

    fn raise(&mut self, base: &Expr, exponent: Expr, place: usize) -> Result<Expr> {
        if is_square(base.shape()) {
            self.parser.warn("`^` raises a matrix entry by entry; its square is X @ X");
        }
        self.checked(base.pow(exponent), place)
    }

    /// An expression with the indices, transposes and raised exponents that follow it.
    fn suffixed(&mut self, mut expr: Expr) -> Result<Expr> {
        loop {
            let place = self.tokens.place;
            let next = match self.tokens.token {
                Token::Sign('[') => self.indexed(&expr)?,
                Token::Sign('\'') => self.tokens.advance().map(|_| expr.transpose())?,
                Token::Sign(sign @ ('.' | '^'))
                    if self.tokens.following() == Token::Name("T")
                        && (sign == '.' || expr.shape() != Shape::SCALAR) =>
                {
                    self.tokens.advance()?;
                    self.tokens.advance().map(|_| expr.transpose())?
                }
                Token::Raised(exponent) => {
                    self.tokens.advance()?;
                    self.raise(&expr, exponent.into(), place)?
                }
                _ => return Ok(expr),
            };
            expr = self.checked(next, place)?;
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let place = self.tokens.place;
        match self.tokens.token {
            Token::Number(value) => self.tokens.advance().map(|_| value.into()),
            Token::Name(name) => self.named(name),
            Token::Sign('[') => self.list(),
            Token::Sign('(') => {
                self.tokens.advance()?;
                let expr = self.inner()?;
                self.tokens.close(')', place).map(|()| expr)
            }
            Token::Sign(bar @ ('|' | '‖')) => self.barred(bar),
            _ => Err(self.tokens.expected("a number, a name or `(`")),
        }
    }

    /// |x| is an absolute value, and ‖x‖, ||x|| and ||x||_1 are norms.
    fn barred(&mut self, bar: char) -> Result<Expr> {
        let place = self.tokens.place;
        self.tokens.advance()?;
        let is_doubled = self.tokens.token == Token::Sign('|');
        let inside = self.enclosed(true)?;
        self.tokens.close(bar, place)?;
        let argument = match inside.operands() {
            _ if bar == '‖' => inside,
            [x] if is_doubled && atoms::abs(x) == inside => x.clone(),
            _ => return self.call("abs", vec![inside], place),
        };
        let name = match self.tokens.token {
            Token::Name(index) if index.starts_with('_') => {
                self.tokens.advance()?;
                match index {
                    "_1" => "norm1",
                    "_2" => "norm2",
                    "_inf" => "norm_inf",
                    _ => return Err(self.tokens.fault_at(place, "write this as norm(x, p)")),
                }
            }
            _ => "norm2",
        };
        self.call(name, vec![argument], place)
    }
}

fn is_square(shape: Shape) -> bool {
    shape.rows > 1 && shape.rows == shape.columns
}
