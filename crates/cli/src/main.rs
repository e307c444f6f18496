//! The `rankwise` command. It parses, calls the libraries and presents; it holds no mathematics.

mod completions;
mod control;
mod convex;
mod corpus;
mod estimation;
mod factor;
mod input;
mod latent;
mod machines;
mod matrix;
mod options;
mod outputs;
mod progress;
mod recovery;
mod rules;
mod saved;
mod search;
mod tensor;
mod topics;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

// A command runs once, so all its memory is fresh. With the system's allocator, faults on small pages take up to a
// third of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds low-dimensional structure in data.
#[derive(Parser)]
#[command(name = "rankwise", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    /// Learn topics from documents or word counts
    Topics(topics::Topics),
    /// Find the documents nearest in meaning to a query, by latent semantic indexing
    Search(search::Search),
    /// Find the largest singular values and vectors of a matrix
    Svd(factor::Svd),
    /// Find principal components
    Pca(factor::Pca),
    /// Factorise a nonnegative matrix into nonnegative parts
    Nmf(factor::Nmf),
    /// Find the pure rows of which all others are mixtures
    Unmix(factor::Unmix),
    /// Fill in missing entries, or predict ratings
    Complete(factor::Complete),
    /// Split a matrix into a low-rank part and sparse gross errors
    RobustPca(factor::RobustPca),
    /// Decompose a tensor into a sum of outer products (CP, or PARAFAC)
    Cp(tensor::Cp),
    /// Compress a tensor to a small core and a basis for each mode
    Tucker(tensor::Tucker),
    #[command(flatten)]
    Estimation(estimation::Command),
    #[command(flatten)]
    Control(control::Command),
    #[command(flatten)]
    Machines(machines::Command),
    #[command(flatten)]
    Convex(convex::Command),
    #[command(flatten)]
    Latent(latent::Command),
    #[command(flatten)]
    Recovery(recovery::Command),
    /// Describe a saved model
    Show(saved::Show),
    /// Apply a saved model to new data
    Apply(saved::Apply),
    /// Print a script that completes these commands in a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tell(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from));
    // Running on the pool, not beside it, spares every parallel step a hand-over between threads.
    pool.build()?.install(|| match arguments.command {
        Command::Topics(command) => command.run(),
        Command::Search(command) => command.run(),
        Command::Svd(command) => command.run(),
        Command::Pca(command) => command.run(),
        Command::Nmf(command) => command.run(),
        Command::Unmix(command) => command.run(),
        Command::Complete(command) => command.run(),
        Command::RobustPca(command) => command.run(),
        Command::Cp(command) => command.run(),
        Command::Tucker(command) => command.run(),
        Command::Estimation(command) => command.run(),
        Command::Control(command) => command.run(),
        Command::Machines(command) => command.run(),
        Command::Convex(command) => command.run(),
        Command::Latent(command) => command.run(),
        Command::Recovery(command) => command.run(),
        Command::Show(command) => command.run(),
        Command::Apply(command) => command.run(),
        Command::Completions(command) => command.run(),
    })
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
fn tell(message: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stderr(), "{message}");
}
