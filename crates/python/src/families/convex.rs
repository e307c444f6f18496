//! `rankwise.convex`.

use rankwise_convex::{
    Array, Function, MAX_ENTRIES, Minimize, Parser, Point, Shape, Step, Witness,
};
use rankwise_core::{Error, Fit, Result, Summary};
use rankwise_linalg::MatRef;

use crate::output::record;
use crate::registry::Family;
use crate::{Argument, Call, Output};

pub const FAMILY: Family = Family {
    name: "convex",
    operations: &[
        ("check", |call| answer(call, check)),
        ("conjugate", |call| answer(call, conjugate)),
        ("minimize", |call| answer(call, minimize)),
    ],
    kinds: &[],
};

/// A record of the result, and its description with or without plots, which cost more than a small problem.
type Answer = Result<(Output, Box<dyn Fn(&Function, bool) -> Summary + Send + Sync>)>;

#[derive(Clone, Copy)]
enum Property {
    Convex,
    Quasiconvex,
    LogConcave,
}

const PROPERTIES: [(&str, Property); 6] = [
    ("convex", Property::Convex),
    ("concave", Property::Convex),
    ("quasiconvex", Property::Quasiconvex),
    ("quasiconcave", Property::Quasiconvex),
    ("log-concave", Property::LogConcave),
    ("log-convex", Property::LogConcave),
];

fn answer(call: Call<'_>, work: fn(Call<'_>, &Function, &mut Parser) -> Answer) -> Result<Output> {
    let mut parser = Parser::default();
    for declaration in call.get::<Vec<&str>>("variables")? {
        parser.declare(declaration)?;
    }
    for (name, values) in arrays(call, "data")? {
        parser.data(&name, values)?;
    }
    let conditions = call.get::<Vec<&str>>("where")?.join("; ");
    let function = parser.function(call.get("expression")?, &conditions)?;
    let (result, describe) = work(call, &function, &mut parser)?;
    let warnings = parser.warnings().to_vec();
    let summary = move |plots| {
        let mut summary = describe(&function, plots);
        summary.warnings.splice(..0, warnings.iter().cloned());
        summary
    };
    let described =
        Output::described(&summary(false), move || rankwise_report::html(&summary(true)));
    Ok(result.and(record! { "summary": described }))
}

fn check(call: Call<'_>, function: &Function, _: &mut Parser) -> Answer {
    Ok(match call.choice("property", &PROPERTIES)? {
        Property::Convex => {
            let it = function.check_matrix_convex()?;
            let witnesses = [&it.not_convex, &it.not_concave];
            (
                finding(it.verdict, it.proof(), witnesses),
                Box::new(move |function, plots| it.summary(function, plots)),
            )
        }
        Property::Quasiconvex => {
            let it = function.check_quasiconvex()?;
            let witnesses = [&it.not_quasiconvex, &it.not_quasiconcave];
            (
                finding(it.verdict, it.proof(), witnesses),
                Box::new(move |function, plots| it.summary(function, plots)),
            )
        }
        Property::LogConcave => {
            let it = function.check_log_concave()?;
            let witnesses = [&it.not_log_convex, &it.not_log_concave];
            (
                finding(it.verdict, it.proof(), witnesses),
                Box::new(move |function, plots| it.summary(function, plots)),
            )
        }
    })
}

fn finding(verdict: impl ToString, proof: Vec<Step>, witnesses: [&Option<Witness>; 2]) -> Output {
    let step = |step: Step| vec![step.claim, step.reason];
    let witness = |it: &Witness| {
        record! {
            "ends": Output::list(it.ends.iter().map(point)),
            "values": Output::list(it.values),
            "excess": it.excess,
        }
    };
    record! {
        "verdict": verdict.to_string(),
        "proof": Output::list(proof.into_iter().map(step)),
        "witnesses": Output::list(witnesses.map(|it| it.as_ref().map(witness))),
    }
}

fn conjugate(call: Call<'_>, function: &Function, parser: &mut Parser) -> Answer {
    let at = match call.get::<&Argument<'_>>("at")? {
        Argument::Nothing => None,
        Argument::Text(text) => Some(parser.point(text)?),
        _ => Some(arrays(call, "at")?),
    };
    let summary = function.conjugate()?.summary(function, at.as_ref(), true)?;
    Ok((record! {}, Box::new(move |_, _| summary.clone())))
}

fn minimize(call: Call<'_>, function: &Function, _: &mut Parser) -> Answer {
    let Fit { model, report } = match (call.get::<bool>("local")?, call.get("quasiconvex")?) {
        (true, true) => return Err(Error::parameter("local", "True", "False with quasiconvex")),
        (false, true) => function.minimize_quasiconvex()?,
        (local, false) => Minimize::new().local(local).solve(function)?,
    };
    let minimum = record! {
        "value": model.value + 0.0,
        "point": point(&model.point),
        "gap": model.gap,
        "report": report.clone(),
    };
    let describe = move |function: &Function, plots| {
        let mut summary = model.summary(function, plots);
        summary.add_report(&report);
        summary
    };
    Ok((minimum, Box::new(describe)))
}

fn point(point: &Point) -> Output {
    let value = |array: &Array| match array.shape() {
        Shape::SCALAR => Output::from(array.values()[0] + 0.0),
        Shape { columns: 1, .. } => array.values().into(),
        Shape { rows, columns } => {
            MatRef::from_row_major_slice(array.values(), rows, columns).into()
        }
    };
    Output::Record(point.iter().map(|(name, array)| (name.clone(), value(array))).collect())
}

/// A dictionary of numbers, vectors and matrices.
fn arrays(call: Call<'_>, argument: &'static str) -> Result<Point> {
    let entries = match call.get::<&Argument<'_>>(argument)? {
        Argument::Nothing => return Ok(Point::new()),
        Argument::Record(entries) => entries,
        other => return Err(Error::parameter(argument, other, "a dictionary")),
    };
    let read = |(name, value): &(&str, Argument<'_>)| match array(value) {
        Some(array) => Ok((name.to_string(), array)),
        None => Err(Error::Data(format!(
            "{argument}[{name:?}] is {value}, but it must be a number, or a dense vector or matrix \
             with 1 to {MAX_ENTRIES} entries, all finite"
        ))),
    };
    entries.iter().map(read).collect()
}

fn array(value: &Argument<'_>) -> Option<Array> {
    let fits = |size: usize| (1..=MAX_ENTRIES).contains(&size);
    let array = match value {
        Argument::Number(number) => Array::from(*number),
        Argument::Integer(integer) => Array::from(*integer as f64),
        Argument::Array(it) if it.shape.len() < 2 && fits(it.values.len()) => {
            Array::from(it.values.to_vec())
        }
        Argument::Dense(it) if fits(it.nrows() * it.ncols()) => {
            Array::from_fn(Shape { rows: it.nrows(), columns: it.ncols() }, |i, j| it[(i, j)])
        }
        _ => return None,
    };
    MatRef::from_column_major_slice(array.values(), array.values().len(), 1)
        .is_all_finite()
        .then_some(array)
}
