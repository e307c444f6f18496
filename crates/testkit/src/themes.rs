//! Text whose topics a person can recognise.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::Distribution;
use rand_distr::weighted::WeightedIndex;
use rankwise_core::{Stream, stream};

use crate::planted::dirichlet;

/// Each theme's name and words, commonest first. A few words, such as "root", belong to two themes.
pub const THEMES: [(&str, &str); 8] = [
    (
        "astronomy",
        "star planet telescope orbit galaxy moon comet light nebula gravity eclipse observatory \
         asteroid spectrum crater horizon supernova satellite lens meteor dust cluster mirror \
         constellation radiation sky equinox pulsar field zenith",
    ),
    (
        "cooking",
        "recipe oven butter flour sauce garlic onion dough salt pan pepper soup sugar kitchen lemon \
         bread cheese broth knife oil pastry vinegar herb crust spoon ginger yeast skillet root stock",
    ),
    (
        "football",
        "goal team match striker league coach penalty keeper season stadium defender referee pitch \
         midfield ball corner transfer captain trophy tackle score header winger supporter derby \
         substitute offside field kickoff injury",
    ),
    (
        "gardening",
        "soil seed garden compost root flower leaf shrub bulb greenhouse mulch weed seedling rose \
         hedge frost blossom spade lawn stem orchard pollen fern trellis herb light moss tulip season \
         branch",
    ),
    (
        "medicine",
        "patient doctor hospital symptom treatment vaccine nurse surgery infection dose diagnosis \
         blood clinic fever therapy virus heart antibiotic injury lung prescription ward tissue \
         allergy pulse recovery kidney radiation trial bandage",
    ),
    (
        "music",
        "song melody guitar orchestra rhythm piano chord concert album violin singer tempo choir drum \
         harmony composer score band symphony pitch lyric cello trumpet stage ballad conductor flute \
         octave encore bridge",
    ),
    (
        "finance",
        "market bank investor stock loan inflation profit bond currency tax budget dividend credit \
         mortgage revenue debt fund price pension asset trader audit savings equity deficit insurance \
         transfer branch recovery ledger",
    ),
    (
        "sailing",
        "boat sail wind harbour anchor mast tide crew deck hull wave rudder rope voyage keel compass \
         captain island gale cabin buoy yacht knot lighthouse stern horizon chart mooring reef bridge",
    ),
];

const LINKS: [&str; 12] = [
    "and the",
    "with a",
    "of the",
    "for the",
    "after the",
    "before a",
    "in the",
    "on the",
    "from a",
    "or the",
    "by the",
    "about the",
];
const OPENINGS: [&str; 5] = ["The", "This", "That", "Each", "Our"];

/// One generated document.
#[derive(Clone, Debug)]
pub struct ThemedDocument {
    /// Sentences of theme words, joined by stop words.
    pub text: String,
    /// The share of each of the [`THEMES`] that it was drawn with.
    pub shares: Vec<f64>,
}

/// Draws documents from an LDA model over the [`THEMES`].
pub fn themed_documents(count: usize, seed: u64) -> Vec<ThemedDocument> {
    let mut random = stream(seed, 0);
    let themes = THEMES.map(|(_, words)| {
        let words: Vec<&str> = words.split(' ').collect();
        let ranks = WeightedIndex::new((0..words.len()).map(|rank| 1.0 / (rank as f64 + 4.0)));
        (words, ranks.expect("positive weights"))
    });
    let alpha = [0.16, 0.14, 0.13, 0.12, 0.11, 0.1, 0.09, 0.08];
    let document = |_| {
        let shares = dirichlet(&alpha, &mut random);
        let mixture = WeightedIndex::new(&shares).expect("positive shares");
        let word = |random: &mut Stream| {
            let (words, ranks) = &themes[mixture.sample(random)];
            words[ranks.sample(random)]
        };
        let pick =
            |choices: &[&'static str], random: &mut Stream| *choices.choose(random).expect("some");
        let sentences = (0..random.random_range(3..9)).map(|_| {
            let mut parts = vec![pick(&OPENINGS, &mut random), word(&mut random)];
            for _ in 0..random.random_range(2..5) {
                parts.extend([pick(&LINKS, &mut random), word(&mut random), word(&mut random)]);
            }
            parts.join(" ") + "."
        });
        ThemedDocument { text: sentences.collect::<Vec<_>>().join(" "), shares }
    };
    (0..count).map(document).collect()
}
