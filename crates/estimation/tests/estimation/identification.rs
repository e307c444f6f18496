use rand::RngExt;
use rankwise_core::{Persist, stream};
use rankwise_estimation::{Arx, ArxModel, Orders, excitation_order, realize};
use rankwise_linalg::Mat;

#[test]
fn a_planted_system_is_found_stored_and_realised() {
    let mut random = stream(1, 0);
    let u = Mat::from_fn(4000, 2, |_, _| random.random_range(-1.0..1.0));
    let mut y = Mat::<f64>::zeros(4000, 2);
    for t in 3..4000 {
        y[(t, 0)] = 0.5 * y[(t - 1, 0)] + 0.2 * y[(t - 1, 1)] + u[(t - 3, 1)];
        y[(t, 1)] = -0.4 * y[(t - 1, 1)] + 2.0 * u[(t - 3, 0)];
        (0..2).for_each(|j| y[(t, j)] += random.random_range(-0.1..0.1));
    }
    for arx in [Arx::new(), Arx::new().recursive(0.999)] {
        let model = arx.fit(u.as_ref(), y.as_ref()).unwrap().model;
        assert_eq!(model.orders(), Orders { na: 1, nb: 1, nk: 3 });
        assert!((model.a(0)[(0, 1)] + 0.2).abs() < 0.01 && (model.b(0)[(1, 0)] - 2.0).abs() < 0.01);
        let reloaded = ArxModel::from_parts(&model.to_parts()).unwrap();
        assert_eq!(reloaded.simulate(u.as_ref()), model.simulate(u.as_ref()));
        let response = model.state_space(1.0).unwrap().impulse_response(30, None).unwrap();
        assert!((&response[3] - model.b(0)).norm_max() < 1e-12);
        let again = realize(&response, None, 1.0).unwrap().system.impulse_response(30, None);
        assert!(again.unwrap().iter().zip(&response).all(|(a, b)| (a - b).norm_max() < 1e-9));
    }
}

#[test]
fn a_sinusoid_excites_two_directions() {
    assert_eq!(excitation_order(Mat::from_fn(200, 1, |t, _| (t as f64).sin()).as_ref(), 9), Ok(2));
}
