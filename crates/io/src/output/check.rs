use std::path::{Path, PathBuf};

use same_file::{Handle, is_same_file};

use super::rows::RowFormat;
use super::target::Target;
use crate::Result;
use crate::documents::list_folder;
use crate::error::{Outcome, refuse};
use crate::input::is_stdin;

/// A file that is to be written.
#[derive(Clone, Copy, Debug)]
pub enum Output<'a> {
    /// By [`write_rows`](crate::write_rows), which goes by its extension.
    Rows(&'a Path),
    /// By [`write_model`](crate::write_model) or [`write_bytes`](crate::write_bytes).
    File(&'a Path),
}

/// Finds out, before the work starts, whether every output can be written without harm: its folder
/// takes new files, and it is neither another output, nor an input, nor a file in an input folder.
pub fn check_outputs(outputs: &[Output], inputs: &[&Path]) -> Result<()> {
    let mut earlier = Vec::new();
    for &output in outputs {
        let (Output::Rows(path) | Output::File(path)) = output;
        check(path, output, inputs, &mut earlier).map_err(|problem| problem.in_file(path))?;
    }
    Ok(())
}

fn check(path: &Path, output: Output, inputs: &[&Path], earlier: &mut Vec<PathBuf>) -> Outcome<()> {
    let target = Target::of(path)?;
    if path.is_file() && inputs.iter().any(|input| is_part_of(path, input)) {
        refuse!("this file is part of the input; choose another name");
    }
    if let Output::Rows(_) = output {
        RowFormat::of(path, &target)?;
    }
    target.probe()?;
    if let Target::File(file) = target {
        if earlier.iter().any(|other| *other == file || is_one_file(other, &file)) {
            refuse!("two outputs would go to this file; give each its own");
        }
        earlier.push(file);
    }
    Ok(())
}

fn is_part_of(file: &Path, input: &Path) -> bool {
    if is_stdin(input) {
        matches!((Handle::stdin(), Handle::from_path(file)), (Ok(a), Ok(b)) if a == b)
    } else if input.is_dir() {
        matches!((file.canonicalize(), input.canonicalize()), (Ok(a), Ok(b)) if a.starts_with(&b))
            || list_folder(input).is_ok_and(|all| all.files.iter().any(|a| is_one_file(a, file)))
    } else {
        is_one_file(file, input)
    }
}

/// Comparing opens both files, which would wait on a pipe; hence only regular ones are compared.
fn is_one_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && is_same_file(a, b).unwrap_or(false)
}
