//! Norms and model reduction of a dense system.

mod common;

use rankwise_control::{Method, Reduction, StateSpace, Time};
use rankwise_linalg::Mat;

fn main() {
    let (n, mut a) = (200, common::random(200, 200));
    a -= Mat::full(n, n, 0.5) + Mat::<f64>::identity(n, n) * 5.0;
    let (b, c) = (common::random(n, 2), common::random(2, n));
    let system = StateSpace::new(a, b, c, Mat::zeros(2, 2), Time::Continuous).unwrap();
    common::bench("control: H∞ norm, 200 states", || system.h_infinity_norm().unwrap());
    for method in Method::ALL {
        let name = format!("control: {} reduction, 200 states to 6", method.name());
        common::bench(&name, || Reduction::to_order(6).method(method).fit(&system).unwrap());
    }
}
