//! `motor-fit`, on records whose motor is known.

use crate::{Folder, assert_close, numbers};

const STEPS: &str = "motors/steps.csv";

/// The fixture under another header, with each row changed.
fn rewritten(folder: &Folder, header: &str, row: fn(&[f64]) -> String) -> String {
    let rows = numbers(&folder.text(STEPS)).into_iter().map(|values| row(&values) + "\n");
    format!("{header}\n{}", String::from_iter(rows))
}

fn plain(row: &[f64]) -> String {
    format!("{},{},{},{}", row[0], row[1], row[2], row[3])
}

#[test]
fn a_record_becomes_a_file_that_motor_reads() {
    let folder = Folder::new();
    let fit = folder.json(&format!("motor-fit {STEPS} --save fitted.toml --out simulated.csv"));
    let keys = [
        "resistance",
        "inductance",
        "torque_constant",
        "inertia",
        "friction_torque",
        "viscous_friction",
        "brush_drop",
    ];
    for (key, truth) in keys.into_iter().zip([2.2, 1.5e-3, 0.023, 3e-6, 1.2e-3, 2e-6, 0.3]) {
        let error = fit["standard_errors"][key].as_f64().unwrap();
        assert_close(&[fit[key].as_f64().unwrap()], &[truth], (4.0 * error).min(0.3 * truth));
    }
    let currents = |name, column: usize| {
        Vec::from_iter(numbers(&folder.text(name)).iter().map(|row| row[column]))
    };
    assert_close(&currents("simulated.csv", 1), &currents(STEPS, 2), 0.06);

    let heating = folder.json("motor-fit motors/locked.csv --locked --save thermal.toml");
    assert_close(&[heating["housing_to_ambient"].as_f64().unwrap()], &[8.0], 0.2);
    folder.write("both.toml", folder.text("fitted.toml") + &folder.text("thermal.toml"));
    let speed = (11.7 * 0.023 - 2.2 * 1.2e-3) / (0.023 * 0.023 + 2.2 * 2e-6);
    assert_close(
        &[folder.json("motor both.toml")["no_load_speed"].as_f64().unwrap()],
        &[speed],
        2.0,
    );
}

#[test]
fn columns_are_found_by_name_by_unit_or_by_choice() {
    let folder = Folder::new();
    let inertia = |arguments: &str| {
        folder.json(&format!("motor-fit {arguments}"))["inertia"].as_f64().unwrap()
    };
    let other = |row: &[f64]| {
        let speed = row[3] * std::f64::consts::TAU / 60.0;
        format!("{speed};run;{};{};{};12", row[0] / 1e3, row[2] * 1e3, row[1]).replace('.', ",")
    };
    folder.write(
        "other.csv",
        rewritten(&folder, "omega_rad_per_s;note;Zeit [s];I/mA;voltage_V;supply_V", other),
    );
    folder.write("bare.csv", rewritten(&folder, "t,u,i,encoder", plain));
    folder.write(
        "loaded.csv",
        rewritten(&folder, "t_ms,V,A,rpm,load (mNm)", |row| plain(row) + ",0.5"),
    );
    let found = [
        "other.csv --skip note",
        "bare.csv --speed encoder --current 3 --units time=ms,voltage=V,current=A,speed=rpm",
    ];
    assert_close(&found.map(inertia), &[inertia(STEPS); 2], 1e-10);
    assert_eq!(inertia("loaded.csv"), inertia(&format!("{STEPS} --load-torque 0.5mNm")));
    assert_ne!(inertia("loaded.csv"), inertia(STEPS));
}

#[test]
fn errors_name_the_column_and_the_way_out() {
    let folder = Folder::new();
    folder.write("bare.csv", rewritten(&folder, "time,voltage,current,speed", plain));
    folder.write("twice.csv", rewritten(&folder, "t_ms,in_V,current_A,out_V", plain));
    folder.write("gap.csv", folder.text(STEPS).replace("\n2,6,", "\n2,,"));
    folder.write("repeat.csv", folder.text(STEPS).replace("\n2,6,", "\n1.5,6,"));
    insta::assert_snapshot!(folder.failures(&[
        "motor-fit bare.csv --save a.toml",
        "motor-fit twice.csv",
        "motor-fit gap.csv",
        "motor-fit repeat.csv",
        "motor-fit motors/locked.csv",
        "motor-fit motors/steps.csv --speed tacho",
        "motor-fit motors/steps.csv --units speed=V",
        "motor-fit motors/steps.csv --brush-drop 0.3",
        "motor-fit motors/steps.csv --save motors/steps.csv",
    ]));
}
