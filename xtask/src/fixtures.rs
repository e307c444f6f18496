use std::collections::BTreeMap;
use std::fs;

use rand::RngExt;
use rankwise_core::stream;
use rankwise_testkit::themed_documents;

use crate::root;

/// Every fixture's name and content.
fn generate() -> BTreeMap<String, String> {
    let documents = (1..).zip(themed_documents(500, 0));
    let lines = documents.map(|(number, document)| {
        format!(
            "{}\n",
            serde_json::json!({ "id": format!("note-{number:03}"), "text": document.text })
        )
    });
    let fixtures = [
        ("themes.jsonl", lines.collect()),
        ("spectra.csv", spectra()),
        ("ratings.csv", ratings()),
        ("visits.tns", visits()),
    ];
    fixtures.map(|(name, content)| (name.into(), content)).into()
}

/// Mixtures of three peaks, with a little noise. The first three samples are pure.
fn spectra() -> String {
    let mut random = stream(0, 0);
    let wavelengths = (400..=800).step_by(10);
    let header: String = wavelengths.clone().map(|wavelength| format!(",{wavelength}")).collect();
    let mut table = format!("sample{header}\n");
    for sample in 0..90 {
        let amounts = [0, 1, 2].map(|peak| {
            if sample < 3 { f64::from(peak == sample) } else { 0.1 + random.random::<f64>() }
        });
        table += &format!("s{:02}", sample + 1);
        for wavelength in wavelengths.clone() {
            let height = |centre: i32| 900.0 / f64::from(900 + (wavelength - centre).pow(2));
            let peaks = amounts.iter().zip([480, 590, 710]).map(|(amount, at)| amount * height(at));
            let level = peaks.sum::<f64>() / amounts.iter().sum::<f64>();
            table += &format!(",{:.4}", level + 0.004 * random.random::<f64>());
        }
        table.push('\n');
    }
    table
}

/// Two in five of the ratings that 80 users, with two tastes each, would give to 50 items.
fn ratings() -> String {
    let mut random = stream(0, 1);
    let mut draw = || 2.0 * random.random::<f64>() - 1.0;
    let [users, items] = [80, 50].map(|count| Vec::from_iter((0..count).map(|_| [draw(), draw()])));
    let mut table = String::from("user,item,rating\n");
    for (user, tastes) in (1..).zip(users) {
        for (item, traits) in (1..).zip(&items) {
            let liking = 3.0 + 2.0 * (tastes[0] * traits[0] + tastes[1] * traits[1]) + 0.3 * draw();
            if draw() < -0.2 {
                table += &format!("u{user:02},i{item:02},{}\n", liking.round().clamp(1.0, 5.0));
            }
        }
    }
    table
}

/// Counts by person, place and hour. Each of three habits has its places and hours, and people mix them.
fn visits() -> String {
    let mut random = stream(0, 2);
    let near = |at: i32, centre: i32| f64::from((4 - (at - centre).abs()).max(0));
    let mut entries = String::from("# person place hour visits\n");
    for person in 1..=20 {
        let habits = [(2, 3), (5, 10), (8, 6)].map(|peak| (random.random::<f64>().powi(2), peak));
        for (place, hour) in (1..=9).flat_map(|place| (1..=12).map(move |hour| (place, hour))) {
            let rates =
                habits.map(|(share, peak)| share * near(place, peak.0) * near(hour, peak.1));
            let count = (2.0 * rates.iter().sum::<f64>() + random.random::<f64>()).floor();
            if count > 0.0 {
                entries += &format!("{person} {place} {hour} {count}\n");
            }
        }
    }
    entries
}

pub fn write() -> anyhow::Result<()> {
    for (name, content) in generate() {
        fs::write(root().join("fixtures").join(name), content)?;
    }
    Ok(())
}

/// A complaint for each fixture that is missing, changed or not generated.
pub fn faults() -> anyhow::Result<Vec<String>> {
    let (mut expected, mut faults) = (generate(), Vec::new());
    for entry in fs::read_dir(root().join("fixtures"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if expected.remove(&name) != Some(fs::read_to_string(entry.path())?) {
            faults.push(format!("fixtures/{name} is not what `cargo xtask fixtures` writes"));
        }
    }
    faults.extend(expected.keys().map(|name| format!("fixtures/{name} is missing")));
    Ok(faults)
}
