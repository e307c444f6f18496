//! Showing and applying a saved model of a matrix.

use anyhow::Context;
use rankwise_core::{Fit, Names, Part, Parts, Persist, Summary};
use rankwise_factor::{
    CompletionModel, Description, LowRankModel, NmfModel, PcaModel, RobustPcaModel, UnmixingModel,
};
use rankwise_io::Format;

use super::answer::{self, Answer, Model};
use super::{Picture, pairs};
use crate::input::Input;
use crate::matrix::{Data, TableOptions};
use crate::outputs::{Clock, Outputs};
use crate::progress::Spinner;

const HEADERS: [&str; 2] = ["row_header", "column_header"];

/// What a model file says of the input that the model was fitted to.
pub struct Origin {
    pub names: Names,
    pub headers: [Option<String>; 2],
    pub triplets: bool,
}

impl Origin {
    pub fn of<M: Model>(data: &Data) -> Self {
        let file = &data.file;
        let rows = file.names.rows.as_ref().filter(|_| M::KEEPS_ROWS).cloned();
        Self {
            names: Names { rows, columns: file.names.columns.clone() },
            headers: [file.row_header.clone(), file.column_header.clone()],
            triplets: data.is_triplets(),
        }
    }

    pub fn add_to(self, mut parts: Parts) -> Parts {
        self.names.add_to(&mut parts);
        let input = self.triplets.then(|| Format::Triplets.to_string());
        for (name, text) in HEADERS.into_iter().zip(self.headers).chain([("input", input)]) {
            text.into_iter().for_each(|text| parts.insert(name, Part::Text(text)));
        }
        parts
    }

    fn from_parts(parts: &Parts, shape: (usize, usize)) -> rankwise_core::Result<Self> {
        let text =
            |name| parts.contains(name).then(|| parts.text(name).map(String::from)).transpose();
        Ok(Self {
            names: Names::from_parts(parts, shape)?,
            headers: [text(HEADERS[0])?, text(HEADERS[1])?],
            triplets: text("input")? == Some(Format::Triplets.to_string()),
        })
    }
}

/// What `apply` was asked to do.
pub struct Request<'a> {
    pub input: Input<'a>,
    pub table: &'a TableOptions,
    pub picture: &'a Picture,
    pub outputs: &'a Outputs<'a>,
    pub fold_in: bool,
}

/// A model of any kind that was fitted to a matrix.
pub trait Saved {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary>;

    fn apply(&self, request: &Request<'_>, clock: Clock) -> anyhow::Result<()>;
}

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Ok(Some(match parts.kind() {
        LowRankModel::KIND => Box::new(Loaded::<LowRankModel>::new(parts)?),
        PcaModel::KIND => Box::new(Loaded::<PcaModel>::new(parts)?),
        NmfModel::KIND => Box::new(Loaded::<NmfModel>::new(parts)?),
        UnmixingModel::KIND => Box::new(Loaded::<UnmixingModel>::new(parts)?),
        RobustPcaModel::KIND => Box::new(Loaded::<RobustPcaModel>::new(parts)?),
        CompletionModel::KIND => Box::new(Predictor(Loaded::new(parts)?)),
        _ => return Ok(None),
    }))
}

/// A model from outside `rankwise_factor`, wrapped so that it can be given `Describe` and [`Model`].
pub struct Foreign<M>(pub M);

impl<M: Persist> Persist for Foreign<M> {
    fn to_parts(&self) -> Parts {
        self.0.to_parts()
    }

    fn from_parts(parts: &Parts) -> rankwise_core::Result<Self> {
        M::from_parts(parts).map(Self)
    }
}

impl<M> Foreign<M>
where
    Self: Model + 'static,
{
    pub fn fitted(Fit { model, report }: Fit<M>) -> Fit<Self> {
        Fit { model: Self(model), report }
    }

    /// `None` if the parts are not of this `kind`.
    pub fn load(parts: &Parts, kind: &str) -> anyhow::Result<Option<Box<dyn Saved>>> {
        if parts.kind() != kind {
            return Ok(None);
        }
        Ok(Some(Box::new(Loaded::<Self>::new(parts)?)))
    }
}

struct Loaded<M> {
    model: M,
    origin: Origin,
}

impl<M: Model> Loaded<M> {
    fn new(parts: &Parts) -> rankwise_core::Result<Self> {
        let model = M::from_parts(parts)?;
        Ok(Self { origin: Origin::from_parts(parts, model.shape())?, model })
    }

    fn description(&self, plots: bool) -> Description<'_> {
        Description {
            names: &self.origin.names,
            ids: self.origin.triplets,
            plots,
            ..Description::default()
        }
    }
}

impl<M: Model> Saved for Loaded<M> {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        let (image, own) = (picture.checked(self.model.shape())?, self.model.own_rows());
        let scores = own
            .as_ref()
            .and_then(Answer::scores)
            .map(|scores| (scores, self.origin.names.rows.as_deref()));
        Ok(self.model.summary(&Description { scores, image, ..self.description(plots) }))
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        let Self { model, origin } = self;
        let mut options = request.table.options(request.input, model.gaps());
        options.format = options.format.or(origin.triplets.then_some(Format::Triplets));
        options.wanted_columns = origin.names.columns.clone().unwrap_or_default();
        let mut data = Data::read(request.input, &options)?;
        // Numbered ids would match, and give nonsense.
        if let [Some(rows), Some(columns)] = &origin.headers
            && data.is_triplets()
            && rows != columns
            && data.file.row_header.as_ref() == Some(columns)
            && data.file.column_header.as_ref() == Some(rows)
        {
            let verb = if options.transpose { "drop" } else { "give" };
            anyhow::bail!(
                "{}: the model has {rows:?} in rows and {columns:?} in columns, and this file the reverse; {verb} --transpose",
                request.input.name()
            );
        }
        data.file.align_columns(&options.wanted_columns, model.shape().1)?;
        clock.lap("read");
        let (shape, spinner) = (data.matrix().shape(), Spinner::new("applying the model"));
        let image = request.picture.checked(shape)?;
        let answer = model.new_rows(data.matrix()).map_err(|error| data.explain(error))?;
        clock.lap("fit");

        let scores = answer.scores().map(|scores| (scores, data.file.names.rows.as_deref()));
        let plots = request.outputs.presentation.report.is_some();
        let own = model.summary(&Description { scores, image, ..self.description(plots) });
        let summary = request.outputs.applied(own, ["rows", "Rows"], shape.0);
        drop(spinner);
        answer::write(request.outputs, summary, || model.to_parts(), (&data, Some(&answer)), clock)
    }
}

/// A completion model, which takes pairs as well as rows.
struct Predictor(Loaded<CompletionModel>);

impl Saved for Predictor {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        self.0.summary(plots, picture)
    }

    fn apply(&self, request: &Request<'_>, clock: Clock) -> anyhow::Result<()> {
        let Loaded { model, origin } = &self.0;
        let triplets = origin.triplets || request.input.layout.format == Some(Format::Triplets);
        if triplets && !request.fold_in {
            return pairs::predict(model, origin, request, clock);
        }
        let hint = "read as rows to fill in (pairs need --format triplets)";
        if triplets {
            self.0.apply(request, clock)
        } else {
            self.0.apply(request, clock).context(hint)
        }
    }
}
