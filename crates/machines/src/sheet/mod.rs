//! Motors and magnets as people write them down: keys, and quantities with units.

mod constants;
mod drawing;
mod drive;
mod entries;
mod error;
mod keys;
mod magnet;
mod motor;
mod number;
mod quantity;
mod symbols;
mod table;
mod unit;

use rankwise_core::Summary;

pub use entries::{Keys, Sheet};
pub use error::SheetError;
pub use keys::{MAGNET_KEYS, MOTOR_KEYS};
pub use magnet::{MagnetField, MagnetStudy};
pub use motor::{MotorStudy, Origin};
pub use quantity::Quantity;

/// A summary with the sheet's name before its title.
fn named(summary: Summary, name: Option<&str>) -> Summary {
    let name =
        name.filter(|name| !name.is_empty()).map(|name| format!("{name}: ")).unwrap_or_default();
    Summary { title: name + &summary.title, ..summary }
}
