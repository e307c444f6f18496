//! Whether the observed entries can determine a model.

use rankwise_core::CsrView;

use super::entries::Entries;
use super::occupied::Occupied;
use crate::input::lines_have;

/// What the user should know of the entries. `unpenalised` is the number
/// of components that they alone must determine, if no penalty helps.
pub(super) fn gaps(
    entries: &Entries<'_>,
    occupied: &Occupied,
    biases: bool,
    unpenalised: Option<usize>,
) -> Vec<String> {
    let (rows, columns, count) =
        (entries.counts[0].len(), entries.counts[1].len(), entries.by_column().nnz());
    let rank = unpenalised.unwrap_or(0).min(rows.min(columns) - usize::from(biases));
    let freedom = match biases {
        true => rows + columns - 1 + rank * (rows + columns - 2 - rank),
        false => rank * (rows + columns - rank),
    };
    let mut warnings = Vec::new();
    if unpenalised.is_some() && count < freedom {
        warnings.push(format!(
            "too few entries are observed to determine the model, {count} for {freedom} free \
             parameters, and no penalty makes up for it; lower the rank or raise the penalty"
        ));
    }
    for (side, name) in ["row", "column"].into_iter().enumerate() {
        let which = |sizes: std::ops::Range<usize>| {
            let size = |place: Option<usize>| place.map_or(0, |at| entries.counts[side][at]);
            let lines = occupied.places(side).enumerate();
            lines_have(
                name,
                lines.filter(|(_, place)| sizes.contains(&size(*place))).map(|(i, _)| i),
            )
        };
        let guess = if biases { "the biases alone" } else { "zero" };
        warnings
            .extend(which(0..1).map(|s| format!("{s} no observed entry, and will get {guess}")));
        let short = which(1..rank).filter(|_| count >= freedom);
        warnings.extend(short.map(|s| format!("{s} too few entries to determine {rank} factors")));
    }
    let groups = linked_groups(entries.by_column());
    if groups > 1 {
        warnings.push(format!(
            "the observed entries fall into {groups} groups that share no row or column; nothing \
             determines the entries between groups"
        ));
    }
    warnings
}

/// The number of sets of entries that no shared row or column joins. No column is empty.
fn linked_groups(entries: CsrView<'_>) -> usize {
    let mut parents: Vec<u32> = (0..entries.ncols() as u32).collect();
    let root = |parents: &mut [u32], mut column: u32| {
        while parents[column as usize] != column {
            parents[column as usize] = parents[parents[column as usize] as usize];
            column = parents[column as usize];
        }
        column
    };
    for (columns, _) in entries.rows() {
        for &column in columns {
            let joined = root(&mut parents, column);
            parents[joined as usize] = root(&mut parents, columns[0]);
        }
    }
    (0..entries.ncols()).filter(|&j| parents[j] as usize == j).count()
}
