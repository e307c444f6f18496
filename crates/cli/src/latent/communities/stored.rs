//! Saves, shows and applies communities.

use anyhow::{Context, ensure};
use rankwise_core::{CsrView, Part, Parts, Persist, Summary};
use rankwise_io::{RowNames, Rows};
use rankwise_latent::communities::{CommunityModel, Description};

use super::file::{Kinds, graph, places, read};
use crate::factor::{Picture, Request, Saved};
use crate::outputs::{Clock, Outputs, numbered};

/// A model with the names of its nodes.
pub struct Stored {
    pub model: CommunityModel,
    pub names: Vec<String>,
    pub kinds: Kinds,
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    if parts.kind() != CommunityModel::KIND {
        return Ok(None);
    }
    let (model, kinds) = (CommunityModel::from_parts(parts)?, parts.text("node_kinds")?);
    let kinds =
        Kinds::ALL.into_iter().find(|own| own.1 == kinds).context("`node_kinds` is unknown")?.0;
    Ok(Some(Box::new(Stored { model, names: parts.strings("nodes")?.to_vec(), kinds })))
}

impl Stored {
    pub fn write(
        &self,
        summary: Summary,
        memberships: CsrView<'_>,
        names: &[String],
        outputs: &Outputs<'_>,
        clock: Clock,
    ) -> anyhow::Result<()> {
        let parts = || {
            let mut parts = self.model.to_parts();
            parts.insert("nodes", Part::Strings(self.names.clone()));
            let kinds = Kinds::ALL.into_iter().filter(|own| own.0 == self.kinds);
            parts.insert("node_kinds", Part::Text(kinds.map(|own| own.1).collect()));
            parts
        };
        let rows = Rows {
            count: names.len(),
            columns: &numbered("c", self.model.k()),
            fill: &|node, shares| CommunityModel::fill(memberships, node, shares),
            names: &[RowNames { header: "node", names }],
        };
        outputs.write(summary, parts, Some(rows), clock)
    }
}

impl Saved for Stored {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        ensure!(*picture == Picture::default(), "--image is for models of matrices");
        let names = Some(self.names.as_slice());
        Ok(self.model.summary(&Description { names, plots, ..Description::default() })?)
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        let Request { input, table, picture, outputs, .. } = *request;
        let own = self.summary(outputs.presentation.report.is_some(), picture)?;
        let file = read(input, table, self.kinds != Kinds::One, false)?;
        clock.lap("read");
        let (names, places) = (self.kinds.names(&file), places(&self.names));
        let known = Vec::from_iter(names.iter().map(|name| places.get(name.as_str()).copied()));
        ensure!(
            known.iter().any(Option::is_some),
            "{}: it has none of the model's nodes",
            input.name()
        );
        let placed = graph(&file, self.model.is_directed())
            .and_then(|graph| self.model.extend(&graph, &known));
        let placed = placed.with_context(|| input.name())?;
        clock.lap("fit");

        let new = known.iter().filter(|place| place.is_none()).count();
        let mut summary = outputs.applied(own, ["nodes", "Nodes"], names.len());
        summary.figure("new_nodes", "New to the model", new);
        summary.warnings.splice(0..0, file.notes);
        let lost = placed.view().rows().filter(|row| row.0.is_empty()).count();
        if lost > 0 {
            summary
                .warnings
                .push(format!("nodes without an edge to the model's have equal shares: {lost}"));
        }
        self.write(summary, placed.view(), &names, outputs, clock)
    }
}
