//! Communities of real graphs, against their published labels.

use std::path::Path;

use super::{Checks, Data};
use crate::programs::json;

/// Each graph, its number of labels, and the least NMI. The better of Leiden and spectral clustering has 0.632, 0.924
/// and 0.592.
const LABELLED: [(&str, usize, f64); 3] =
    [("polblogs", 2, 0.70), ("football", 12, 0.92), ("email-eu-core", 42, 0.70)];

/// Each ego network, its number of circles, and BigCLAM's overlapping NMI (Shchur and Günnemann, 2019).
const EGOS: [(usize, usize, f64); 6] = [
    (348, 14, 0.260),
    (414, 7, 0.483),
    (686, 14, 0.138),
    (698, 13, 0.456),
    (1684, 17, 0.327),
    (1912, 46, 0.214),
];

pub fn run(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let folder = data.folder().join("graphs");
    let scores = |arguments: String, key: &str| -> anyhow::Result<[f64; 2]> {
        let fit = json(program, &folder, &format!("communities {arguments}"))?;
        Ok([0, 1].map(|row| fit["scores"][row][key].as_f64().unwrap_or(f64::NAN)))
    };
    for (name, k, least) in LABELLED {
        let [nmi, random] = scores(format!("{name}.edges -k {k} --labels {name}.labels"), "nmi")?;
        checks.check(
            nmi >= least,
            format_args!("{name}: NMI {nmi:.3}, at least {least}; random {random:.3}"),
        );
    }
    let (mut ours, mut theirs) = (0.0, 0.0);
    for (ego, k, published) in EGOS {
        let arguments = format!("facebook/ego{ego}.edges -k {k} --groups facebook/ego{ego}.cmty");
        ours += scores(arguments, "overlapping_nmi")?[0] / EGOS.len() as f64;
        theirs += published / EGOS.len() as f64;
    }
    checks.check(
        ours > theirs,
        format_args!("ego networks: overlapping NMI {ours:.3}, above BigCLAM's {theirs:.3}"),
    );
    let fit =
        json(program, &folder, "communities com-dblp.edges.gz -k 100 --groups com-dblp.cmty.gz")?;
    let [[error, recovery], [random_error, random_recovery]] = [0, 1].map(|row| {
        ["error", "recovery_ratio"].map(|key| fit["scores"][row][key].as_f64().unwrap_or(f64::NAN))
    });
    checks.check(
        error < random_error && recovery > random_recovery,
        format_args!("com-dblp: E {error:.3} and R {recovery:.3}; random {random_error:.3} and {random_recovery:.3}"),
    );
    Ok(())
}
