//! The components, ready for the template and for the page's script.

use std::collections::BTreeMap;

use rankwise_core::summary::{Component, Components, Value};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::{map::Map, rounded};
use crate::display::{self, plain};

#[derive(Serialize)]
pub struct Explorer<'a> {
    noun: &'a str,
    term: &'a str,
    example: &'a str,
    entries: Vec<Entry>,
    map: Map,
    /// JSON that is safe inside a `script` element.
    data: String,
}

/// One line of the list of components.
#[derive(Serialize)]
struct Entry {
    label: String,
    size: String,
    /// Its size as a percentage of the largest.
    bar: f64,
}

impl<'a> Explorer<'a> {
    pub fn new(components: &'a Components) -> Self {
        let items = &components.items;
        let largest = items.iter().map(|item| item.size).fold(f64::MIN_POSITIVE, f64::max);
        let entry = |item: &Component| Entry {
            label: plain(&item.label),
            size: share(item.size),
            bar: rounded(100.0 * (item.size / largest).max(0.0)),
        };
        Self {
            noun: &components.noun,
            term: &components.term_noun,
            example: &components.example_noun,
            entries: items.iter().map(entry).collect(),
            map: Map::new(items),
            // Only `<` can end a script element or open a comment in one.
            data: data(components).to_string().replace('<', "\\u003c"),
        }
    }
}

fn data(components: &Components) -> Json {
    let terms = components.terms.iter().map(|term| {
        let spread: Vec<_> = term.spread.iter().map(|&(item, part)| (item, short(part))).collect();
        json!({ "name": plain(&term.name), "total": short(term.total), "spread": spread })
    });
    json!({
        "noun": components.noun,
        "termNoun": components.term_noun,
        "steps": components.relevance_steps,
        "initialStep": components.initial_step,
        "terms": terms.collect::<Json>(),
        "items": components.items.iter().map(item_data).collect::<Json>(),
    })
}

fn item_data(item: &Component) -> Json {
    // A term recurs at most steps, so its weight is stored once.
    let weights: BTreeMap<_, _> =
        item.rankings.iter().flatten().map(|&(term, weight)| (term, short(weight))).collect();
    let rankings =
        item.rankings.iter().map(|ranking| ranking.iter().map(|entry| entry.0).collect::<Json>());
    let companions = item.companions.iter().map(|&(other, lift)| json!([other, short(lift)]));
    let examples = item.examples.iter().map(|example| {
        json!({ "name": plain(&example.name), "share": share(example.share), "text": example.text })
    });
    json!({
        "label": plain(&item.label),
        "weights": weights,
        "rankings": rankings.collect::<Json>(),
        "companions": companions.collect::<Json>(),
        "examples": examples.collect::<Json>(),
    })
}

fn share(fraction: f64) -> String {
    display::value(&Value::Share(fraction))
}

/// Seven significant digits: exact for counts below ten million, and short in JSON.
fn short(x: f64) -> f64 {
    format!("{x:.6e}").parse().unwrap_or(x)
}
