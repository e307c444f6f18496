//! What every command says of its input file.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
use rankwise_io::Format;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Input")]
pub struct Layout {
    /// The input's format, if its name does not say
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<Format>,

    /// The names of the columns, such as the words of a file of counts, one a line
    #[arg(long, value_name = "FILE")]
    pub vocab: Option<PathBuf>,

    /// The file has its observations or documents in columns
    #[arg(long)]
    pub transpose: bool,
}

// What a fit starts from. Each command says what its input is.
#[derive(Args)]
pub struct Source {
    input: PathBuf,

    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,

    #[command(flatten)]
    layout: Layout,
}

impl Source {
    pub fn file(&self) -> Input<'_> {
        Input { path: &self.input, layout: &self.layout }
    }
}

/// Lets `--format` take these names.
pub fn formats(names: impl Iterator<Item = &'static str>) -> impl FnOnce(Arg) -> Arg {
    |format| {
        format.value_parser(PossibleValuesParser::new(names).try_map(|name| name.parse::<Format>()))
    }
}

/// An input file, and how it is laid out.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub path: &'a Path,
    pub layout: &'a Layout,
}

impl<'a> Input<'a> {
    pub fn paths(self) -> impl Iterator<Item = &'a Path> {
        [Some(self.path), self.layout.vocab.as_deref()].into_iter().flatten()
    }

    /// Its name in messages.
    pub fn name(self) -> String {
        if self.path == Path::new("-") {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }
}
