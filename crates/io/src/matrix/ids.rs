use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Whole numbers of this many digits are looked up by position, which is faster than hashing.
const DIRECT_DIGITS: usize = 7;

/// Numbers the ids of triplets as they come.
#[derive(Default)]
pub(super) struct Ids {
    names: Vec<String>,
    /// One more than the number of each short whole id, or 0.
    direct: Vec<u32>,
    hashed: FxHashMap<Box<str>, u32>,
}

impl Ids {
    #[inline]
    pub fn number(&mut self, id: &str) -> u32 {
        let next = self.names.len() as u32;
        let number = match short_whole(id) {
            Some(whole) => {
                if whole >= self.direct.len() {
                    self.direct.resize(whole + 1, 0);
                }
                if self.direct[whole] == 0 {
                    self.direct[whole] = next + 1;
                }
                self.direct[whole] - 1
            }
            None => self.hashed.get(id).copied().unwrap_or_else(|| {
                self.hashed.insert(id.into(), next);
                next
            }),
        };
        if number == next {
            self.names.push(id.into());
        }
        number
    }

    /// The ids in order, by value if all are integers and otherwise by text, and the position that
    /// each number has there.
    pub fn into_sorted(self) -> (Vec<String>, Vec<u32>) {
        let integers = self.names.iter().all(|id| id.parse::<i128>().is_ok());
        let value = |id: &str| if integers { id.parse::<i128>().unwrap_or(0) } else { 0 };
        let mut ids: Vec<_> =
            self.names.into_iter().zip(0..).map(|(id, number)| (value(&id), id, number)).collect();
        ids.par_sort_unstable();
        let mut positions = vec![0; ids.len()];
        ids.iter().zip(0..).for_each(|(&(_, _, number), position): (&(_, _, usize), _)| {
            positions[number] = position
        });
        (ids.into_iter().map(|(_, id, _)| id).collect(), positions)
    }
}

/// The value of an id that is the one spelling of a small whole number.
#[inline]
fn short_whole(id: &str) -> Option<usize> {
    if id.len() > DIRECT_DIGITS || (id.len() > 1 && id.starts_with('0')) {
        return None;
    }
    id.bytes().try_fold(0, |whole, byte| {
        byte.is_ascii_digit().then(|| 10 * whole + usize::from(byte - b'0'))
    })
}
