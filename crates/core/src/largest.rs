/// The places of the `count` largest positive scores, largest first; the earlier place wins a tie. It holds
/// no more than twice that many at a time.
pub fn largest(scores: impl Iterator<Item = f64>, count: usize) -> Vec<usize> {
    let (mut best, mut bar) = (Vec::new(), 0.0);
    let trim = |best: &mut Vec<(f64, usize)>| {
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.truncate(count);
    };
    for (place, score) in scores.enumerate() {
        if score > bar {
            best.push((score, place));
            if best.len() / 2 > count {
                trim(&mut best);
                bar = best.last().map_or(f64::INFINITY, |last| last.0);
            }
        }
    }
    trim(&mut best);
    best.into_iter().map(|(_, place)| place).collect()
}
