use std::collections::BTreeMap;
use std::fs;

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
    BTreeMap::from([("themes.jsonl".into(), lines.collect())])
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
