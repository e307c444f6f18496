use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

use crate::{Error, Result};

/// Refuses a `rows` × `columns` array of `f64` for which the system will not give the memory. `what`
/// names it in the message.
///
/// A failed allocation ends the process, so call this before any whose size the input does not bound.
pub fn check_memory(what: &str, rows: usize, columns: usize) -> Result<()> {
    if is_granted(rows.saturating_mul(columns)) {
        return Ok(());
    }
    let gigabytes = rows as f64 * columns as f64 * 8e-9;
    Err(Error::Data(format!(
        "{what}, {rows} × {columns} numbers or {gigabytes:.1} GB, cannot fit in memory"
    )))
}

/// For much, it asks the system itself, since a program's own allocator may promise memory that does not exist. For
/// less, that allocator may hold room that the system no longer has.
#[allow(unsafe_code, reason = "no safe call chooses an allocator")]
fn is_granted(numbers: usize) -> bool {
    const MUCH: usize = 1 << 27;
    // An allocation that is never used may be optimised away, and would then always succeed.
    if numbers < MUCH {
        let mut probe = Vec::<f64>::new();
        return probe.try_reserve_exact(numbers).is_ok() && black_box(probe).capacity() >= numbers;
    }
    let Ok(layout) = Layout::array::<f64>(numbers) else { return false };
    // SAFETY: the layout is not empty, and what is allocated is freed with the same layout.
    unsafe {
        let start = black_box(System.alloc(layout));
        if !start.is_null() {
            System.dealloc(start, layout);
        }
        !start.is_null()
    }
}

/// So many zeros, on huge pages if they fill any. They take up memory only as they are written.
pub fn huge_zeros<T: Clone + Default>(count: usize) -> Vec<T> {
    let items = vec![T::default(); count];
    prefer_huge_pages(items.as_ptr(), count);
    items
}

/// Asks Linux to back a large allocation, not yet written to, with huge pages. Elsewhere it does nothing.
///
/// With small pages, faults are five sixths of the time that it takes to fill fresh memory.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn prefer_huge_pages<T>(start: *const T, count: usize) {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "the standard library has no call for it")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let first = start.addr().next_multiple_of(HUGE_PAGE);
        let bytes = start.wrapping_add(count).addr().saturating_sub(first) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: this advice changes neither the content nor the validity of any memory, and a refusal only
            // leaves the pages small.
            unsafe {
                libc::madvise(start.with_addr(first).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE)
            };
        }
    }
}
