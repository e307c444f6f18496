//! Typical grades, and their names as people type them.
//!
//! Remanences, coercivities and most temperature limits follow the tables that suppliers publish:
//! shanghaimagnet.com and chinamagnetfactory.com (NdFeB), magnetsales.com (SmCo), tmcmagnetics.com
//! (Alnico 5 and 8) and magneticalloy.com (ferrite). The other figures are usual for the family.
//! Remanence is the middle of a grade's range, and coercivity the least that is promised.

use rankwise_core::{Error, Result};

use super::MagnetMaterial;

/// The number in the name, and Br in T.
const NEODYMIUM: [(u32, f64); 12] = [
    (28, 1.06),
    (30, 1.105),
    (33, 1.15),
    (35, 1.195),
    (38, 1.235),
    (40, 1.265),
    (42, 1.30),
    (45, 1.345),
    (48, 1.395),
    (50, 1.415),
    (52, 1.44),
    (55, 1.485),
];

/// The suffix, HcJ in kA/m, its change in %/K, the limit in °C, and the highest number made.
const NEODYMIUM_CLASSES: [(&str, f64, f64, f64, u32); 7] = [
    ("", 955.0, -0.76, 80.0, 55),
    ("M", 1114.0, -0.68, 100.0, 52),
    ("H", 1353.0, -0.60, 120.0, 52),
    ("SH", 1592.0, -0.55, 150.0, 52),
    ("UH", 1990.0, -0.51, 180.0, 48),
    ("EH", 2388.0, -0.47, 200.0, 42),
    ("AH", 2706.0, -0.42, 220.0, 38),
];

/// The name, Br in T, HcJ in kA/m, the change of Br in %/K, and the limit in °C.
const SAMARIUM: [(&str, f64, f64, f64, f64); 6] = [
    ("SmCo 18", 0.86, 716.0, -0.04, 250.0),
    ("SmCo 22", 0.985, 955.0, -0.03, 250.0),
    ("SmCo 26", 1.05, 796.0, -0.03, 350.0),
    ("SmCo 26HS", 1.06, 1432.0, -0.03, 380.0),
    ("SmCo 27H", 1.10, 2069.0, -0.03, 350.0),
    ("SmCo 32H", 1.16, 1114.0, -0.03, 350.0),
];

/// The spellings of each samarium-cobalt alloy, and its grades.
const ALLOYS: [([&str; 2], &str); 2] = [
    (["sm2co17", "smco217"], "SmCo 26, SmCo 26HS, SmCo 27H and SmCo 32H"),
    (["sm1co5", "smco5"], "SmCo 18 and SmCo 22"),
];

/// The name, Br in T, HcJ in kA/m, the recoil permeability, and (BH)max in kJ/m³.
const ALNICO: [(&str, f64, f64, f64, f64); 5] = [
    ("Alnico 2", 0.75, 46.0, 6.4, 13.5),
    ("Alnico 5", 1.275, 49.0, 3.6, 41.0),
    ("Alnico 6", 1.05, 64.0, 5.0, 31.0),
    ("Alnico 8", 0.865, 118.0, 2.1, 40.6),
    ("Alnico 9", 1.06, 120.0, 1.3, 72.0),
];

/// The name, Br in T, HcJ in kA/m, the recoil permeability, and the squareness.
const FERRITE: [(&str, f64, f64, f64, f64); 9] = [
    ("Y10T", 0.218, 210.0, 1.2, 0.7),
    ("Y25", 0.37, 140.0, 1.1, 0.95),
    ("Y30", 0.385, 199.0, 1.1, 0.95),
    ("Y30BH", 0.39, 231.0, 1.1, 0.95),
    ("Y33", 0.42, 225.0, 1.1, 0.95),
    ("Y35", 0.41, 180.0, 1.1, 0.95),
    ("C1", 0.218, 210.0, 1.2, 0.7),
    ("C5", 0.385, 199.0, 1.1, 0.95),
    ("C8", 0.39, 242.0, 1.1, 0.95),
];

impl MagnetMaterial {
    /// A built-in grade, such as "N42", "n 42 sh", "SmCo 26", "Alnico 5", "Y30" or "Ceramic 8".
    /// Letter case, spaces and hyphens do not matter. The figures are typical: a maker's may differ.
    pub fn grade(name: &str) -> Result<Self> {
        let (typed, grades) = (spelling(name), Self::grades());
        if let Some(found) = grades.iter().find(|grade| spelling(&grade.name) == typed) {
            return Ok(found.clone());
        }
        // Among names that are as few slips away, swapped digits are likeliest, then a close number.
        let distance = |grade: &Self| {
            let known = spelling(&grade.name);
            let slips = strsim::damerau_levenshtein(&typed, &known);
            let (number, theirs) = (number_in(&typed), number_in(&known));
            let is_swap = number == theirs % 10 * 10 + theirs / 10;
            let unmatched = typed.chars().filter(|&c| !known.contains(c)).count();
            (slips, !is_swap, number.abs_diff(theirs), unmatched)
        };
        let nearest = grades.iter().min_by_key(|grade| distance(grade));
        let hint = nearest.filter(|grade| 2 * distance(grade).0 <= typed.len());
        let family = ALLOYS.iter().find(|(names, _)| names.iter().any(|name| typed.contains(name)));
        let hint = match (family, hint) {
            (Some((_, grades)), _) => format!("; the grades of that alloy are {grades}"),
            (None, Some(grade)) => format!("; the nearest is {}", grade.name),
            (None, None) => String::new(),
        };
        Err(Error::parameter(
            "magnet.grade",
            format!("{name:?}"),
            format!("a built-in grade, such as N42, N35SH, SmCo 26, Alnico 5, Y30 or C8{hint}"),
        ))
    }

    /// Every built-in grade.
    pub fn grades() -> Vec<Self> {
        let typical = |name: &str, remanence, coercivity: f64, changes: [f64; 2], limit| Self {
            name: name.into(),
            remanence_coefficient: changes[0] / 100.0,
            coercivity_coefficient: changes[1] / 100.0,
            max_temperature: Some(limit),
            ..Self::new(remanence, coercivity * 1e3)
        };
        let mut grades = Vec::new();
        for (suffix, coercivity, change, limit, highest) in NEODYMIUM_CLASSES {
            let made = NEODYMIUM.iter().filter(|(number, _)| *number <= highest);
            grades.extend(made.map(|&(number, remanence)| {
                typical(
                    &format!("N{number}{suffix}"),
                    remanence,
                    coercivity,
                    [-0.12, change],
                    limit,
                )
            }));
        }
        grades.extend(SAMARIUM.map(|(name, remanence, coercivity, change, limit)| {
            typical(name, remanence, coercivity, [change, -0.2], limit)
        }));
        grades.extend(ALNICO.map(|(name, remanence, coercivity, recoil, energy)| Self {
            recoil_permeability: recoil,
            energy_product: Some(energy * 1e3),
            ..typical(name, remanence, coercivity, [-0.02, 0.01], 450.0)
        }));
        grades.extend(FERRITE.map(|(name, remanence, coercivity, recoil, squareness)| Self {
            recoil_permeability: recoil,
            squareness,
            ..typical(name, remanence, coercivity, [-0.2, 0.3], 250.0)
        }));
        grades
    }
}

/// One spelling for all the ways of typing a grade.
fn spelling(name: &str) -> String {
    // A point stays, so that N4.2 is not taken for N42.
    let kept = |c: &char| c.is_alphanumeric() || *c == '.';
    let mut text: String = name.to_lowercase().chars().filter(kept).take(40).collect();
    let says_neodymium = text.contains("ndfeb") || text.contains("neodymium");
    for word in ["grade", "sintered", "cast", "ferrite", "ndfeb", "neodymium"] {
        text = text.replace(word, "");
    }
    // NdFeB often goes without its letter, as in 42SH.
    let is_bare = text.starts_with(|c: char| c.is_ascii_digit());
    if is_bare && (says_neodymium || text.ends_with(['m', 'h'])) {
        text.insert(0, 'n');
    }
    text.replace("ceramic", "c").replace("samariumcobalt", "smco")
}

fn number_in(text: &str) -> u32 {
    String::from_iter(text.chars().filter(char::is_ascii_digit)).parse().unwrap_or(0)
}
