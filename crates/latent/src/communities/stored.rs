//! Communities as the parts of a model file.

use rankwise_core::{Csr, Error, Part, Parts, Persist, Result};
use rankwise_linalg::Mat;
use rankwise_linalg::stored::{matrix_part, read_count, read_matrix, read_vector, vector_part};

use super::rates::Rates;
use super::{CommunityModel, Start};

impl Persist for CommunityModel {
    fn to_parts(&self) -> Parts {
        let (mut parts, rows) = (Parts::new(Self::KIND), self.memberships().rows());
        let ends = rows.clone().scan(0.0, |end, row| {
            *end += row.0.len() as f64;
            Some(*end)
        });
        let indices = Vec::from_iter(rows.flat_map(|row| row.0).map(|&at| f64::from(at)));
        parts.insert("indptr", vector_part(&Vec::from_iter([0.0].into_iter().chain(ends))));
        parts.insert("indices", vector_part(&indices));
        parts.insert("shares", vector_part(self.memberships().values()));
        let degrees =
            Mat::from_fn(self.degrees.len(), self.nodes(), |side, node| self.degrees[side][node]);
        parts.insert("degrees", matrix_part(degrees.as_ref()));
        match &self.rates {
            Rates::General(all) => parts.insert("affinities", matrix_part(all.as_ref())),
            Rates::Assortative { within, between } => {
                parts.insert("within", vector_part(within));
                parts.insert("between", Part::Number(*between));
            }
        }
        parts.insert("mean_weight", Part::Number(self.unit));
        parts.insert("first_column", Part::Number(self.first_column as f64));
        parts.insert("start", Part::Text(self.start.name().into()));
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let rates = read_rates(parts)?;
        let degrees = read_matrix(parts, "degrees", [None, None])?;
        let (sides, nodes) = degrees.shape();
        let degrees =
            Vec::from_iter(degrees.row_iter().map(|side| Vec::from_iter(side.iter().copied())));
        let is_usable =
            |side: &Vec<f64>| side.iter().all(|&x| x >= 0.0) && side.iter().any(|&x| x > 0.0);
        require("degrees", sides <= 2 && degrees.iter().all(is_usable))?;
        let offsets =
            read_vector(parts, "indptr", Some(nodes + 1))?.into_iter().map(|x| x as usize);
        let indices = read_vector(parts, "indices", None)?.into_iter().map(|x| x as u32);
        let shares = read_vector(parts, "shares", None)?;
        require("shares", shares.iter().all(|&share| share > 0.0 && share <= 1.0))?;
        let memberships = Csr::new(rates.k(), offsets.collect(), indices.collect(), shares);
        let memberships = memberships.map_err(|error| Error::Model(error.to_string()))?;
        let (unit, first_column) =
            (parts.number("mean_weight")?, read_count(parts, "first_column")?);
        require("mean_weight", unit > 0.0)?;
        require("first_column", first_column < nodes)?;
        let name = parts.text("start")?;
        let start = [Start::Spectral, Start::Tensor, Start::Multilevel]
            .into_iter()
            .find(|start| start.name() == name);
        let start = start.ok_or_else(|| Error::Model(format!("there is no start {name:?}")))?;
        Ok(Self { memberships, rates, degrees, unit, first_column, start })
    }
}

fn read_rates(parts: &Parts) -> Result<Rates> {
    if parts.contains("affinities") {
        let all = read_matrix(parts, "affinities", [None, None])?;
        let is_positive = all.col_iter().flat_map(|column| column.iter()).all(|&rate| rate > 0.0);
        require("affinities", all.nrows() == all.ncols() && is_positive)?;
        return Ok(Rates::General(all));
    }
    let (within, between) = (read_vector(parts, "within", None)?, parts.number("between")?);
    require("within", within.iter().all(|&rate| rate > 0.0))?;
    require("between", between > 0.0)?;
    Ok(Rates::Assortative { within, between })
}

fn require(name: &str, holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Model(format!("`{name}` is out of range"))) }
}
