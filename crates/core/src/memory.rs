use crate::{Error, Result};

/// Refuses a `rows` × `columns` array of `f64` for which the system will not give the memory. `what`
/// names it in the message.
///
/// A failed allocation ends the process, so call this before any whose size the input does not bound.
pub fn check_memory(what: &str, rows: usize, columns: usize) -> Result<()> {
    let mut probe = Vec::<f64>::new();
    let reserved = probe.try_reserve_exact(rows.saturating_mul(columns));
    // An allocation that is never used may be optimised away, and would then always succeed.
    std::hint::black_box(&probe);
    reserved.map_err(|_| {
        let gigabytes = rows as f64 * columns as f64 * 8e-9;
        Error::Data(format!(
            "{what}, {rows} × {columns} numbers or {gigabytes:.1} GB, cannot fit in memory"
        ))
    })
}
