use faer::{ColRef, MatMut};

/// Entries this close in magnitude count as tied, so that rounding does not decide a sign.
const TIE: f64 = 1e-6;

/// Negates each column whose entry of largest magnitude is negative, and the same column of
/// `partners`. Among tied entries the first decides.
pub(crate) fn fix_signs(vectors: MatMut<'_, f64>, mut partners: Option<MatMut<'_, f64>>) {
    for (index, mut vector) in vectors.col_iter_mut().enumerate() {
        if leads_negative(vector.as_ref()) {
            vector *= -1.0;
            if let Some(partners) = &mut partners {
                let mut partner = partners.as_mut().col_mut(index);
                partner *= -1.0;
            }
        }
    }
}

fn leads_negative(vector: ColRef<'_, f64>) -> bool {
    let largest = vector.norm_max() * (1.0 - TIE);
    vector.iter().find(|entry| entry.abs() >= largest).is_some_and(|&entry| entry < 0.0)
}
