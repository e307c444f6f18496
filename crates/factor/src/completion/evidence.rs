//! Whether the observed entries can determine a model.

use rankwise_core::CsrView;

/// What the user should know of the entries, given by row and by column. `unpenalised` is the number
/// of components that they alone must determine, if no penalty helps.
pub(super) fn gaps(
    sides: [CsrView<'_>; 2],
    biases: bool,
    unpenalised: Option<usize>,
) -> Vec<String> {
    let (rows, columns, count) = (sides[0].nrows(), sides[1].nrows(), sides[0].nnz());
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
    for (entries, name) in sides.into_iter().zip(["row", "column"]) {
        let which = |sizes: std::ops::Range<usize>| {
            let mut lines =
                (0..entries.nrows()).filter(|&i| sizes.contains(&entries.row(i).0.len()));
            let first = lines.next()? + 1;
            Some(match lines.count() {
                0 => format!("{name} {first} has"),
                others => format!("{} {name}s, starting with {name} {first}, have", others + 1),
            })
        };
        let guess = if biases { "the biases alone" } else { "zero" };
        warnings
            .extend(which(0..1).map(|s| format!("{s} no observed entry, and will get {guess}")));
        let short = which(1..rank).filter(|_| count >= freedom);
        warnings.extend(short.map(|s| format!("{s} too few entries to determine {rank} factors")));
    }
    let groups = linked_groups(sides[0]);
    if groups > 1 {
        warnings.push(format!(
            "the observed entries fall into {groups} groups that share no row or column; nothing \
             determines the entries between groups"
        ));
    }
    warnings
}

/// The number of sets of entries that no shared row or column joins.
fn linked_groups(entries: CsrView<'_>) -> usize {
    let mut parents: Vec<u32> = (0..entries.ncols() as u32).collect();
    let root = |parents: &mut [u32], mut column: u32| {
        while parents[column as usize] != column {
            parents[column as usize] = parents[parents[column as usize] as usize];
            column = parents[column as usize];
        }
        column
    };
    let mut seen = vec![false; entries.ncols()];
    for (columns, _) in entries.rows() {
        for &column in columns {
            seen[column as usize] = true;
            let joined = root(&mut parents, column);
            parents[joined as usize] = root(&mut parents, columns[0]);
        }
    }
    (0..entries.ncols()).filter(|&j| seen[j] && parents[j] as usize == j).count()
}
