use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::Documents;
use crate::Format;
use crate::error::{Outcome, Problem, counted, listed, quoted, refuse};
use crate::input::Source;

/// What lies below a folder, hidden files aside, sorted by name at each level.
#[derive(Default)]
pub(crate) struct Listing {
    pub files: Vec<PathBuf>,
    /// Devices, pipes, broken links, and links to folders that are listed already.
    others: Vec<PathBuf>,
}

pub(crate) fn list_folder(root: &Path) -> Outcome<Listing> {
    let (mut listing, mut folders) = (Listing::default(), HashSet::new());
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
    while let Some(entry) = walk.next() {
        match entry {
            Ok(entry) if entry.file_type().is_file() => listing.files.push(entry.into_path()),
            Ok(entry) if entry.file_type().is_dir() => {
                if !folders.insert(entry.path().canonicalize()?) {
                    walk.skip_current_dir();
                    listing.others.push(entry.into_path());
                }
            }
            Ok(entry) => listing.others.push(entry.into_path()),
            Err(error) => match error.path() {
                Some(path) if path != root && is_hidden(path) => {}
                Some(path) if path != root && path.is_symlink() => listing.others.push(path.into()),
                _ => return Err(Problem::new(error)),
            },
        }
    }
    Ok(listing)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Reads each text file as a document, named by its path below `root`.
pub(crate) fn read_folder(root: &Path, notes: &mut Vec<String>) -> Outcome<Documents> {
    let name_of = |path: &PathBuf| {
        let steps = path.strip_prefix(root).unwrap_or(path).iter();
        steps.map(|step| step.to_string_lossy()).collect::<Vec<_>>().join("/")
    };
    let Listing { files, others } = list_folder(root)?;
    let texts: Vec<_> = files.par_iter().map(|path| Source::open(path)?.try_into_text()).collect();

    let (mut pairs, mut binary, mut guessed, mut tables) = (vec![], vec![], vec![], vec![]);
    for (path, text) in files.iter().zip(texts) {
        let name = name_of(path);
        match text {
            Err(Problem { cause, .. }) => refuse!("cannot read {}: {cause}", quoted(&name)),
            Ok(Err(_)) => binary.push(name),
            Ok(Ok(text)) => {
                guessed.extend(text.doubtful_encoding.map(|_| name.clone()));
                tables.extend(Format::from_file_name(path).map(|_| name.clone()));
                pairs.push((text.content, name));
            }
        }
    }
    if pairs.is_empty() && !binary.is_empty() {
        refuse!("none of its files is plain text: {}; export their text first", listed(binary));
    }
    for (names, before, after) in [
        (binary, "skipped", "without plain text"),
        (
            others.iter().map(name_of).collect(),
            "skipped",
            "(special, broken or repeating a folder)",
        ),
        (guessed, "guessed the encoding of", "not in UTF-8"),
        (tables, "read as one document each", "named like whole corpora"),
    ] {
        if !names.is_empty() {
            let count = counted(names.len(), "file");
            notes.push(format!("{before} {count} {after}: {}", listed(names)));
        }
    }
    Ok(Documents::from_pairs(pairs))
}
