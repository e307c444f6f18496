//! The real types of NumPy, as `f64`.

use half::f16;
use npyz::{Endianness, TypeChar, TypeStr};

/// Appends the numbers that some whole elements stand for.
pub(super) type Decoder = fn(&[u8], &mut Vec<f64>);

/// The decoder of a type, unless it is not a real one.
pub(super) fn decoder(element: &TypeStr) -> Option<Decoder> {
    macro_rules! decode {
        ($type:ty, $widen:expr) => {
            if element.endianness() == Endianness::Big {
                decode!($type, $widen, from_be_bytes)
            } else {
                decode!($type, $widen, from_le_bytes)
            }
        };
        ($type:ty, $widen:expr, $read:ident) => {
            |bytes, values| {
                let elements = bytes.as_chunks().0.iter();
                values.extend(elements.map(|&element| <$type>::$read(element)).map($widen))
            }
        };
    }
    Some(match (element.type_char(), element.size_field()) {
        (TypeChar::Float, 8) => decode!(f64, f64::from),
        (TypeChar::Float, 4) => decode!(f32, f64::from),
        (TypeChar::Float, 2) => decode!(f16, f16::to_f64_const),
        (TypeChar::Int, 8) => decode!(i64, |value| value as f64),
        (TypeChar::Int, 4) => decode!(i32, f64::from),
        (TypeChar::Int, 2) => decode!(i16, f64::from),
        (TypeChar::Int, 1) => decode!(i8, f64::from),
        (TypeChar::Uint, 8) => decode!(u64, |value| value as f64),
        (TypeChar::Uint, 4) => decode!(u32, f64::from),
        (TypeChar::Uint, 2) => decode!(u16, f64::from),
        (TypeChar::Uint, 1) => decode!(u8, f64::from),
        (TypeChar::Bool, 1) => decode!(u8, |byte| f64::from(byte != 0)),
        _ => return None,
    })
}
