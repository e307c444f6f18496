//! Tests of the three renderers.

mod html;
mod json;
mod sample;
mod text;
