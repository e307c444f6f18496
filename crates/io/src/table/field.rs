use crate::error::{Outcome, Problem, listed, quoted, refuse};

/// A column or JSON field as the user asks for it: by name, or by number from 1.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Field<'a> {
    pub(super) name: &'a str,
    /// The option that asks for it.
    pub(super) option: &'static str,
}

impl<'a> Field<'a> {
    pub const TEXT: Self = Self { name: "text", option: "--text" };
    pub const ID: Self = Self { name: "id", ..Self::TEXT };

    pub fn new(name: &'a str, option: &'static str) -> Self {
        Self { name: name.trim(), option }
    }

    /// Whether this is its name, letter case and padding aside.
    pub fn is(self, name: &str) -> bool {
        if name.is_ascii() && self.name.is_ascii() {
            return name.trim().eq_ignore_ascii_case(self.name);
        }
        name.trim().to_lowercase() == self.name.to_lowercase()
    }

    /// Its position from 0, if it is given as a number.
    pub fn position(self) -> Option<usize> {
        self.name.parse::<usize>().ok()?.checked_sub(1)
    }

    /// The position that bears its name. Where several do, the exact spelling decides.
    pub fn find<'n>(
        self,
        names: impl Iterator<Item = (usize, &'n str)> + Clone,
    ) -> Outcome<Option<usize>> {
        let alike = names.filter(|(_, name)| self.is(name));
        let any_exact = alike.clone().any(|(_, name)| name == self.name);
        let mut found = alike.filter(|&(_, name)| !any_exact || name == self.name);
        match (found.next(), found.next()) {
            (Some((first, _)), Some((second, _))) => refuse!(
                "fields {} and {} are both named {}; choose one by its number with {}",
                first + 1,
                second + 1,
                quoted(self.name),
                self.option
            ),
            (only, _) => Ok(only.map(|(position, _)| position)),
        }
    }

    /// The complaint that it is not among `names`.
    pub fn missing<'n>(self, names: impl Iterator<Item = (usize, &'n str)>) -> Problem {
        let (field, names) = (quoted(self.name), listed(names.map(|(_, name)| name)));
        Problem::new(format!(
            "there is no field {field}, only {names}; choose one with {}",
            self.option
        ))
    }
}
