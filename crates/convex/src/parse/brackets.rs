//! Lists, matrices and indices.

use std::ops::Range;

use rankwise_core::Result;

use super::reader::Reader;
use super::token::Token;
use crate::{Array, Expr, Kind, Shape};

impl Reader<'_> {
    /// A vector [a, b], or a matrix as a list of such rows.
    pub fn list(&mut self) -> Result<Expr> {
        let place = self.tokens.place;
        self.tokens.advance()?;
        let has_rows = self.tokens.token == Token::Sign('[');
        let mut items = vec![self.inner()?];
        while self.tokens.take(',')? && self.tokens.token != Token::Sign(']') {
            let (start, item) = (self.tokens.place, self.inner()?);
            let (first, this) = (items[0].shape(), item.shape());
            if has_rows && first != this {
                let cause = format!("this row is {this}, but the first is {first}");
                return Err(self.tokens.fault_at(start, cause));
            }
            items.push(item);
        }
        if matches!(self.tokens.token, Token::Number(_) | Token::Sign(';')) {
            return Err(self.tokens.expected("a comma, as in [1, 2] or [[1, 2], [3, 4]]"));
        }
        self.tokens.close(']', place)?;
        if has_rows && items[0].shape().columns > 1 {
            return Err(self.tokens.fault_at(place, "a row of a matrix cannot be a matrix"));
        }
        let size = items.iter().map(|item| item.shape().size()).sum();
        let rows = if has_rows { items.len() } else { size };
        self.checked(arranged(items, Shape { rows, columns: size / rows }), place)
    }

    /// Entries of `source`, as in x[0], x[1:], X[0, 1] and X[:, 0]. One row or column is a vector.
    pub fn indexed(&mut self, source: &Expr) -> Result<Expr> {
        let (place, shape) = (self.tokens.place, source.shape());
        if let (Kind::Variable(name), Shape::SCALAR) = (source.kind(), shape)
            && !self.parser.is_declared(name)
        {
            let cause = format!("{name} is a scalar; declare it first, as in \"{name}:vec(3)\"");
            return Err(self.tokens.fault(cause));
        }
        self.tokens.advance()?;
        let first = self.span(if shape.rows == 1 { shape.columns } else { shape.rows })?;
        let (rows, columns) = match self.tokens.take(',')? {
            true if shape.rows == 1 && first.end > 1 => {
                return Err(self.tokens.fault_at(place, format!("{shape} has only row 0")));
            }
            true => (first, self.span(shape.columns)?),
            false if shape.rows == 1 => (0..1, first),
            false => (first, 0..shape.columns),
        };
        self.tokens.close(']', place)?;
        let picked = match rows.len() {
            1 => Shape::vector(columns.len()),
            rows => Shape { rows, columns: columns.len() },
        };
        let places = rows.flat_map(|row| columns.clone().map(move |j| row * shape.columns + j));
        Ok(Expr::gather(vec![source.clone()], places.collect(), picked))
    }

    /// An index or a slice among so many.
    fn span(&mut self, length: usize) -> Result<Range<usize>> {
        let (place, start) = (self.tokens.place, self.index(length)?);
        let span = match (self.tokens.take(':')?, start) {
            (true, _) => start.unwrap_or(0)..self.index(length)?.unwrap_or(length),
            (false, Some(start)) => start..start.saturating_add(1),
            (false, None) => return Err(self.tokens.expected("a whole number as an index")),
        };
        if span.is_empty() || span.end > length {
            let cause = format!("this is outside the indices, which run from 0 to {}", length - 1);
            return Err(self.tokens.fault_at(place, cause));
        }
        Ok(span)
    }

    /// A whole number, if one is here. A negative one counts from the end.
    fn index(&mut self, length: usize) -> Result<Option<usize>> {
        let is_negative = self.tokens.take('-')?;
        match self.tokens.token {
            Token::Number(value) if value.fract() == 0.0 => {
                self.tokens.advance()?;
                let back = length.checked_sub(value as usize).unwrap_or(usize::MAX);
                Ok(Some(if is_negative { back } else { value as usize }))
            }
            _ if is_negative => Err(self.tokens.expected("a whole number as an index")),
            _ => Ok(None),
        }
    }
}

/// All entries of the items in this shape, as one constant if they are numbers.
fn arranged(items: Vec<Expr>, shape: Shape) -> Expr {
    let numbers = items.iter().map(|item| match item.kind() {
        Kind::Constant(array) => Some(array.values()),
        _ => None,
    });
    let array =
        numbers.collect::<Option<Vec<_>>>().and_then(|all| Array::new(shape, all.concat()).ok());
    array.map_or_else(|| Expr::gather(items, (0..shape.size()).collect(), shape), Expr::from)
}
