//! The commands for motors and magnets.

mod recording;

use crate::manual::run_page;
use crate::{Folder, assert_close, numbers};

const MANUAL: &str = include_str!("../../../../docs/machines.md");

/// R = 2 Ω and K = 0.05 N m/A on 12 V, with no friction.
const IDEAL: &str = "voltage = \"12 V\"\nresistance = \"2 ohm\"\ntorque_constant = \"50 mNm/A\"\nno_load_current = \"0 A\"\n";

fn figures<const N: usize>(json: &serde_json::Value, keys: [&str; N]) -> [f64; N] {
    keys.map(|key| json[key].as_f64().unwrap())
}

#[test]
fn the_commands_in_the_manual_run() {
    assert!(run_page(MANUAL).len() >= 9);
}

#[test]
fn the_manual_has_every_key() {
    for (table, keys) in rankwise_machines::MOTOR_KEYS.iter().chain(rankwise_machines::MAGNET_KEYS)
    {
        let absent = keys.split_whitespace().find(|key| !MANUAL.contains(&format!("`{key}`")));
        assert_eq!(absent, None, "[{table}]");
    }
}

#[test]
fn the_text_gives_figures_points_and_losses() {
    let folder = Folder::new();
    insta::assert_snapshot!(
        folder.ok("motor motors/datasheet.toml") + &folder.ok("magnet magnets/circuit.toml")
    );
}

#[test]
fn a_datasheet_gives_its_closed_forms_and_null_for_the_rest() {
    let folder = Folder::new();
    let json = folder.json("motor motors/datasheet.toml");
    let (stall, idle) = (24.0 / 4.2, 0.03_f64);
    let expected = [
        (24.0 - 4.2 * idle) / 0.036,
        0.036 * (stall - idle),
        (1.0 - (idle / stall).sqrt()).powi(2),
        4.2 * 14e-7 / (0.036 * 0.036),
    ];
    let keys = ["no_load_speed", "stall_torque", "max_efficiency", "mechanical_time_constant"];
    assert_close(&figures(&json, keys), &expected, 1e-8);
    assert_eq!(json["warnings"], serde_json::json!([]));
    assert_eq!(
        folder.json("motor motors/endpoints.toml").get(keys[3]),
        Some(&serde_json::Value::Null)
    );
}

#[test]
fn the_curves_run_between_the_given_ends() {
    let folder = Folder::new();
    folder.ok("motor motors/endpoints.toml --out curves.csv");
    let rows = numbers(&folder.text("curves.csv"));
    assert_close(&rows[0][1..4], &[0.0, 0.054 * 9.80665, 32.0], 1e-9);
    assert_close(&rows[rows.len() - 1][1..4], &[6000.0, 0.0, 0.9], 1e-6);
}

#[test]
fn a_transient_is_written_whole_across_batches() {
    let folder = Folder::new();
    folder.write("a.toml", format!("{IDEAL}inertia = \"1000 gcm^2\""));
    let json = folder
        .json("motor a.toml --simulate 400ms --interval 1e-5 --out run.csv --report run.html");
    let text = folder.text("run.csv");
    let rows = numbers(&text);
    assert_eq!((rows.len(), text.contains("temperature")), (40_001, false));
    let speed = |time: f64| 240.0 * (1.0 - (-time / 0.08).exp());
    rows.iter().for_each(|row| assert_close(&[row[4]], &[speed(row[0])], 1e-7));
    assert_close(&figures(&json, ["final_speed", "no_load_speed"]), &[speed(0.4), 240.0], 1e-7);
    assert!(
        ["Speed in time", "Efficiency"].iter().all(|part| folder.text("run.html").contains(part))
    );
}

#[test]
fn a_file_gives_the_same_motor_however_it_is_typed() {
    let folder = Folder::new();
    folder.write("a.toml", IDEAL);
    let typed = "\u{feff}voltage = '12V'\r\nresistance = \"2,0 Ω\"\r\ntorque_constant = \"5 N·cm/A\"\r\nno_load_current = \"0 mA\"";
    folder.write("b.toml", typed);
    let piped = folder.command("motor -").write_stdin(typed).output().unwrap().stdout;
    assert_eq!(
        [folder.ok("motor b.toml"), String::from_utf8(piped).unwrap()],
        [(); 2].map(|()| folder.ok("motor a.toml"))
    );
}

#[test]
fn hazards_are_results_with_a_warning() {
    let folder = Folder::new();
    let universal = folder.text("motors/universal.toml");
    folder.write("free.toml", universal.split("[load]").next().unwrap());
    folder.write("hot.toml", folder.text("magnets/circuit.toml").replace("70 °C", "170 °C"));
    folder.write("odd.toml", format!("{IDEAL}stall_current = \"9 A\""));
    let hazards = [
        ("motor free.toml", "runs away"),
        ("magnet hot.toml", "damaged"),
        ("motor odd.toml", "contradict"),
        ("motor motors/drive.toml", "[[step]]"),
    ];
    for (command, word) in hazards {
        assert!(folder.json(command)["warnings"].to_string().contains(word), "{command}");
    }
    assert!(folder.json("magnet hot.toml")["demagnetization_margin"].as_f64().unwrap() < 0.0);
}

#[test]
fn errors_name_the_file_the_line_and_the_key() {
    let folder = Folder::new();
    folder.write("bare.toml", IDEAL.replace("\"2 ohm\"", "2"));
    folder.write("unquoted.toml", IDEAL.replace("\"2 ohm\"", "2 ohm"));
    folder.write("misspelt.toml", IDEAL.replace("resistance", "resistence"));
    folder.write("late.toml", format!("{IDEAL}[load]\ntorque = \"1 mNm\"\nbrush_drop = \"1 V\""));
    folder.write("empty.toml", "");
    insta::assert_snapshot!(folder.failures(&[
        "motor bare.toml --out a.csv",
        "motor unquoted.toml",
        "motor misspelt.toml",
        "motor late.toml",
        "motor empty.toml",
        "magnet empty.toml",
        "motor magnets/circuit.toml",
        "magnet motors/drawing.toml",
        "motor motors/endpoints.toml --simulate 1 --out a.csv",
        "motor motors/drive.toml --simulate 1e9 --out a.csv",
        "motor motors/drive.toml --simulate -1",
        "motor motors/drive.toml --interval 1",
        "motor motors/drive.toml --report motors/drive.toml",
    ]));
}
