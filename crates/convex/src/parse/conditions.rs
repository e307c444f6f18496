//! The grammar of lists of conditions.

use rankwise_core::Result;

use super::reader::Reader;
use super::token::Token;
use crate::{Constraint, Expr, Kind, Point, Relation};

/// One side of a comparison.
#[derive(Clone)]
enum Side {
    Finite(Expr),
    Infinite { is_positive: bool },
}

impl Reader<'_> {
    /// The conditions that make up all of the text.
    pub fn conditions(&mut self) -> Result<Vec<Constraint>> {
        let mut all = Vec::new();
        self.in_conditions = true;
        while self.tokens.token != Token::End {
            if !self.tokens.take(',')? && !self.tokens.take(';')? {
                self.condition(&mut all)?;
            }
        }
        Ok(all)
    }

    /// The values of variables that make up all of the text.
    pub fn point(&mut self) -> Result<Point> {
        let mut point = Point::new();
        while self.tokens.token != Token::End {
            let (Token::Name(name), Token::Compare(Relation::Equal, _)) =
                (self.tokens.token, self.tokens.following())
            else {
                return Err(self.tokens.expected("a name and its value, as in x = 1.5"));
            };
            if point.contains_key(name) {
                return Err(self.tokens.fault(format!("{name} already has a value")));
            }
            self.tokens.advance()?;
            self.tokens.advance()?;
            let (place, value) = (self.tokens.place, self.inner()?.constant_value());
            let value = value.filter(|array| array.values().iter().all(|x| x.is_finite()));
            let value = value.ok_or_else(|| self.tokens.fault_at(place, "this is not a number"))?;
            point.insert(name.into(), value);
            let _is_parted = self.tokens.take(',')? || self.tokens.take(';')?;
        }
        Ok(point)
    }

    /// A chain such as 0 < x <= 1, or x in (0, 1]. Several variables may share what follows, as in x, y > 0.
    fn condition(&mut self, all: &mut Vec<Constraint>) -> Result<()> {
        let is_variable =
            |side: &Side| matches!(side, Side::Finite(x) if matches!(x.kind(), Kind::Variable(_)));
        let (start, mut lefts) = (self.tokens.place, vec![self.side()?]);
        while lefts.last().is_some_and(is_variable) && self.tokens.take(',')? {
            lefts.push(self.side()?);
        }
        let is_rising = matches!(self.tokens.token, Token::Compare(_, false));
        if is_rising && all.last().is_some_and(|last| self.leaves_open(last)) {
            if lefts.len() > 1 {
                let cause = "it is unclear which bounds hold of this; give each variable its own";
                return Err(self.tokens.fault_at(start, cause));
            } else if is_variable(&lefts[0]) {
                self.parser.warn(
                    "\"a < x, y < b\" is read as two conditions; to bound both variables on both \
                     sides, write \"a < x < b, a < y < b\"",
                );
            }
        }
        match self.tokens.token {
            Token::Name("in") => self.membership(&lefts, all)?,
            Token::Compare(..) => self.chain(lefts, all)?,
            _ => return Err(self.tokens.expected("a comparison, such as x > 0")),
        }
        match self.tokens.token {
            Token::End | Token::Sign(',' | ';') => Ok(()),
            Token::Name("or") => {
                Err(self.tokens.fault("`or` can make a domain that is not convex"))
            }
            _ => Err(self.tokens.expected("an operator or a comma")),
        }
    }

    fn chain(&mut self, mut lefts: Vec<Side>, all: &mut Vec<Constraint>) -> Result<()> {
        let mut direction = None;
        while let Token::Compare(relation, is_falling) = self.tokens.token {
            let place = self.tokens.place;
            if relation != Relation::Equal && *direction.get_or_insert(is_falling) != is_falling {
                return Err(self.tokens.fault("this points the other way; use two conditions"));
            }
            self.tokens.advance()?;
            let right = self.side()?;
            for left in &lefts {
                let sides = if is_falling { [left, &right] } else { [&right, left] };
                all.extend(self.compare(sides, relation, place)?);
            }
            self.is_bound_below = lefts.len() == 1 && !is_falling && {
                matches!((&lefts[0], &right), (Side::Finite(a), Side::Finite(_)) if a.is_constant())
            };
            lefts = vec![right];
        }
        Ok(())
    }

    /// Whether the last condition was written as a < x.
    fn leaves_open(&self, last: &Constraint) -> bool {
        self.is_bound_below && matches!(last.sides()[0].kind(), Kind::Variable(_))
    }

    fn membership(&mut self, members: &[Side], all: &mut Vec<Constraint>) -> Result<()> {
        let place = self.tokens.place;
        self.tokens.advance()?;
        let from = self.bracket('[', '(')?;
        let low = self.side()?;
        if !self.tokens.take(',')? {
            return Err(self.tokens.expected("a comma between the ends of the interval"));
        }
        let high = self.side()?;
        let to = self.bracket(']', ')')?;
        for member in members {
            all.extend(self.compare([member, &low], from, place)?);
            all.extend(self.compare([&high, member], to, place)?);
        }
        self.is_bound_below = false;
        Ok(())
    }

    /// How an interval's bracket compares its members with its end.
    fn bracket(&mut self, closed: char, open: char) -> Result<Relation> {
        match self.tokens.token {
            Token::Sign(sign) if sign == closed => self.tokens.advance().map(|_| Relation::AtLeast),
            Token::Sign(sign) if sign == open => self.tokens.advance().map(|_| Relation::Above),
            _ => Err(self.tokens.expected(&format!("`{closed}` or `{open}`, as in x in (0, 1]"))),
        }
    }

    fn side(&mut self) -> Result<Side> {
        let is_positive = self.tokens.token != Token::Sign('-');
        let is_signed = matches!(self.tokens.token, Token::Sign('+' | '-'));
        match if is_signed { self.tokens.following() } else { self.tokens.token } {
            Token::Name("inf" | "Inf" | "infinity") => {
                for _ in 0..=usize::from(is_signed) {
                    self.tokens.advance()?;
                }
                Ok(Side::Infinite { is_positive })
            }
            _ => self.inner().map(Side::Finite),
        }
    }

    /// The constraint between a greater side and a lesser, unless it bounds nothing.
    fn compare(
        &self,
        sides: [&Side; 2],
        relation: Relation,
        place: usize,
    ) -> Result<Option<Constraint>> {
        match sides {
            [Side::Finite(greater), Side::Finite(lesser)] => {
                let constraint = Constraint::new(greater, relation, lesser);
                self.checked(constraint.slack().clone(), place).map(|_| Some(constraint))
            }
            [Side::Infinite { is_positive: true }, Side::Finite(_)]
            | [Side::Finite(_), Side::Infinite { is_positive: false }]
                if relation != Relation::Equal =>
            {
                Ok(None)
            }
            _ => Err(self.tokens.fault_at(place, "no number meets this, so the domain is empty")),
        }
    }
}
