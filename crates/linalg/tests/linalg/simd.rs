use rankwise_linalg::simd::{BATCH, Isa, Kernel, Lanes, Rows};

struct Check;

impl Kernel for Check {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let mut table = Rows::<f32>::zeros(BATCH, S::F32_LANES);
        for (i, value) in table.flat_mut::<f32>().iter_mut().enumerate() {
            *value = (i * i) as f32 + 0.25;
        }
        let sums = simd.sums(table.flat().try_into().unwrap());
        for (row, sum) in sums.0.into_iter().enumerate() {
            assert_eq!(sum, table.row(row).iter().sum::<f32>(), "{}", S::NAME);
        }
        for (value, nearest) in [(0.0, 0.0), (0.49, 0.0), (2.6, 3.0), (1e9, 1e9)] {
            let rounded = simd.to_float(simd.round(simd.splat_f32s(value)));
            assert_eq!(simd.reduce_max_f32s(rounded), nearest, "{}", S::NAME);
        }
        for value in (-600..600).map(|step| 1.13f32.powi(step)) {
            let log = simd.reduce_max_f32s(simd.ln(simd.splat_f32s(value)));
            assert!((log - value.ln()).abs() <= 1e-6 * value.ln().abs(), "ln {value}: {log}");
        }
    }
}

#[test]
fn every_instruction_set_agrees_with_plain_arithmetic() {
    Isa::available().into_iter().for_each(|isa| isa.run(Check));
    assert_eq!(Isa::available().last().unwrap().lanes(), 1);
}
