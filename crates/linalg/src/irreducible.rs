//! The block triangular form that a permutation alone can reach.

use faer::MatRef;

/// The strongly connected components of a square matrix's graph (Tarjan, 1972), each with its indices
/// rising. Taking rows and columns in this order makes the matrix block upper triangular.
///
/// # Panics
/// If the matrix has fewer rows than columns.
pub fn irreducible_blocks(matrix: MatRef<'_, f64>) -> Vec<Vec<usize>> {
    const UNSEEN: usize = usize::MAX;
    const PLACED: usize = usize::MAX - 1;
    let n = matrix.ncols();
    // For each index in `open`, the earliest place there that it is known to reach.
    let mut earliest = vec![UNSEEN; n];
    let (mut blocks, mut open, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..n {
        if earliest[root] == UNSEEN {
            path.push((root, 0, 0));
        }
        while let Some((column, place, resume)) = path.pop() {
            if earliest[column] == UNSEEN {
                earliest[column] = place;
                open.push(column);
            }
            let mut least = earliest[column];
            let unseen = (resume..n).filter(|&row| matrix[(row, column)] != 0.0).find(|&row| {
                least = least.min(earliest[row]);
                earliest[row] == UNSEEN
            });
            earliest[column] = least;
            if let Some(row) = unseen {
                path.extend([(column, place, row), (row, open.len(), 0)]);
            } else if least == place {
                let mut block = open.split_off(place);
                block.iter().for_each(|&index| earliest[index] = PLACED);
                block.sort_unstable();
                blocks.push(block);
            }
        }
    }
    blocks
}
