//! Which entries of an expression are quadratic, and which are a line in one coordinate.

use std::cell::RefCell;
use std::rc::Rc;

use rankwise_core::Result;
use rustc_hash::FxHashMap;

use crate::graph::{Id, Lowered, Op};
use crate::minimize::algebra::Row;
use crate::{Expr, Interval, Variables};

/// `slope` · x + `offset` in one coordinate x. The slope is not zero.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub coordinate: usize,
    pub slope: f64,
    pub offset: f64,
}

impl Line {
    pub fn at(self, x: f64) -> f64 {
        self.slope * x + self.offset
    }

    pub fn over(self, bounds: Interval) -> Interval {
        Interval::point(self.at(bounds.low)).hull(Interval::point(self.at(bounds.high)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Constant,
    /// A coordinate and its slope.
    Line(usize, f64),
    Affine,
    Quadratic,
    Other,
}

impl Form {
    fn times(self, factor: f64) -> Self {
        match self {
            Self::Line(..) if factor == 0.0 => Self::Constant,
            Self::Line(coordinate, slope) => Self::Line(coordinate, slope * factor),
            form => form,
        }
    }

    fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Constant, form) | (form, Self::Constant) => form,
            (Self::Line(a, first), Self::Line(b, second)) if a == b => {
                Self::Line(a, 1.0).times(first + second)
            }
            (Self::Other, _) | (_, Self::Other) => Self::Other,
            (Self::Quadratic, _) | (_, Self::Quadratic) => Self::Quadratic,
            _ => Self::Affine,
        }
    }

    pub fn is_affine(self) -> bool {
        !matches!(self, Self::Quadratic | Self::Other)
    }
}

/// A graph, with the form of each node and its value at the origin.
pub(crate) struct Forms<'a> {
    pub lowered: Lowered<'a>,
    pub origin: Vec<f64>,
    forms: Vec<Form>,
    values: Vec<f64>,
    /// Those of the long sums that have been met inside others.
    pub rows: RefCell<FxHashMap<Id, Rc<Row>>>,
}

impl<'a> Forms<'a> {
    pub fn new(variables: &'a Variables) -> Self {
        let origin = vec![0.0; variables.dimension()];
        Self {
            lowered: Lowered::new(variables),
            origin,
            forms: Vec::new(),
            values: Vec::new(),
            rows: RefCell::default(),
        }
    }

    pub fn add(&mut self, expr: &Expr) -> Result<Vec<Id>> {
        let ids = self.lowered.add(expr)?.ids;
        self.update();
        Ok(ids)
    }

    /// Takes in the nodes that were added to the graph since the last time.
    pub fn update(&mut self) {
        let graph = &self.lowered.graph;
        let mut new =
            Vec::from_iter(graph.ids().rev().take_while(|id| id.index() >= self.forms.len()));
        new.reverse();
        graph.evaluate(&new, &self.origin, &mut self.values);
        for id in new {
            self.forms.push(self.form_of(graph.op(id)));
        }
    }

    pub fn form(&self, id: Id) -> Form {
        self.forms[id.index()]
    }

    pub fn at_origin(&self, id: Id) -> f64 {
        self.values[id.index()]
    }

    pub fn line(&self, id: Id) -> Option<Line> {
        let (Form::Line(coordinate, slope), offset) = (self.form(id), self.at_origin(id)) else {
            return None;
        };
        (slope.is_finite() && offset.is_finite()).then_some(Line { coordinate, slope, offset })
    }

    fn form_of(&self, op: &Op) -> Form {
        let is_constant = |id: Id| self.form(id) == Form::Constant;
        let is_affine = |id: Id| self.form(id).is_affine();
        match *op {
            Op::Coordinate(index) => Form::Line(index, 1.0),
            _ if op.operands().all(is_constant) => Form::Constant,
            Op::Linear(ref terms) => {
                let terms = terms.iter().map(|&(weight, id)| self.form(id).times(weight));
                terms.fold(Form::Constant, Form::plus)
            }
            Op::Product(a, b) if is_constant(a) => self.form(b).times(self.at_origin(a)),
            Op::Product(a, b) if is_constant(b) => self.form(a).times(self.at_origin(b)),
            Op::Quotient(a, b) if is_constant(b) => self.form(a).times(self.at_origin(b).recip()),
            Op::Product(a, b) if is_affine(a) && is_affine(b) => Form::Quadratic,
            Op::Power(base, p) if p == 2.into() && is_affine(base) => Form::Quadratic,
            _ => Form::Other,
        }
    }
}
