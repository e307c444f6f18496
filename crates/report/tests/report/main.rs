//! Tests of the three renderers.

mod chart;
mod gallery;
mod html;
mod json;
mod sample;
mod text;

/// Every stretch of `page` between `start` and the next `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    page.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}
