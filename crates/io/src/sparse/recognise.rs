use crate::Format;
use crate::input::Scanner;

/// UCI or LDA-C, if the first lines of a file look like one of them.
pub(crate) fn count_format(start: &str) -> Option<Format> {
    let mut uci = Scanner::new(start);
    let has_header = (0..3).all(|_| uci.next_line() && uci.numbers::<1>().is_some());
    if has_header && uci.next_line() && uci.numbers::<3>().is_some() {
        return Some(Format::Uci);
    }
    let mut ldac = Scanner::new(start);
    while ldac.next_line() {
        let declared = ldac.number()?;
        let pairs = std::iter::from_fn(|| ldac.pair()).count();
        if pairs > 0 && ldac.at_line_end() {
            return Some(Format::Ldac);
        } else if declared != 0.0 {
            break;
        }
    }
    None
}
