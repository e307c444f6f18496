//! The Schur form, on matrices that are known to be hard, and the equations that it solves.

use rankwise_linalg::{
    Mat, Schur, diagonal_blocks, eigenvalues, irreducible_blocks, orthonormal_basis,
    solve_triangular_sylvester, triangular_eigenvalues,
};

use crate::random;

fn cycle(n: usize) -> Mat<f64> {
    Mat::from_fn(n, n, |i, j| f64::from(i == (j + 1) % n))
}

#[test]
fn the_form_is_quasi_triangular_and_gives_its_matrix_back() {
    for n in [0, 1, 2, 3, 12, 140] {
        let (g, q) = (random(n, n, 1), orthonormal_basis(random(n, n, 2).as_ref()));
        let jordan = &q * Mat::from_fn(n, n, |i, j| f64::from(j == i + 1)) * q.transpose();
        let sparse = Mat::from_fn(n, n, |i, j| {
            if g[(j, i)] * n as f64 > 0.5 * n as f64 - 2.0 { g[(i, j)] } else { 0.0 }
        });
        let (symmetric, skew, ones) = (&g + g.transpose(), &g - g.transpose(), Mat::ones(n, n));
        for a in [&g * 1e200, &g * 1e-200, symmetric, skew, ones, cycle(n), jordan, sparse, q] {
            let Schur { t, q, .. } = Schur::new(a.as_ref()).unwrap();
            assert!((&q * &t * q.transpose() - &a).norm_l2() <= 1e-13 * a.norm_l2());
            assert!((q.transpose() * &q - Mat::<f64>::identity(n, n)).norm_max() < 1e-13);
            let values = triangular_eigenvalues(t.as_ref());
            for block in diagonal_blocks(t.as_ref()) {
                assert_eq!(t.get(block.end.., block.clone()).norm_max(), 0.0);
                assert_eq!(values[block.start].im > 0.0, block.len() == 2);
            }
        }
    }
}

#[test]
fn the_eigenvalues_of_a_cycle_are_the_roots_of_unity() {
    for n in [5, 150] {
        let turns = eigenvalues(cycle(n).as_ref()).unwrap().into_iter().map(|value| {
            assert!((value.powu(n as u32) - 1.0).norm() < 1e-11);
            ((value.arg() / std::f64::consts::TAU * n as f64).round() as i64).rem_euclid(n as i64)
        });
        assert_eq!(turns.collect::<std::collections::BTreeSet<_>>().len(), n);
    }
}

#[test]
fn blocks_are_as_small_as_a_permutation_can_make_them() {
    let links = [(0, 3), (3, 0), (3, 1), (2, 0), (1, 4), (4, 5), (5, 1)];
    let a = Mat::from_fn(6, 6, |i, j| f64::from(links.contains(&(i, j))));
    assert_eq!(irreducible_blocks(a.as_ref()), [vec![2], vec![0, 3], vec![1, 4, 5]]);
}

#[test]
fn sylvester_equations_are_solved() {
    for (rows, columns) in [(1, 2), (40, 3), (21, 50)] {
        let form = |n| {
            Schur::new((random(n, n, 3) + Mat::<f64>::identity(n, n) * 3.0).as_ref()).unwrap().t
        };
        let (a, b, truth) = (form(rows), form(columns), random(rows, columns, 4));
        let mut x = &a * &truth + &truth * b.transpose();
        solve_triangular_sylvester(a.as_ref(), b.as_ref(), x.as_mut());
        assert!((x - truth).norm_max() < 1e-13);
    }
}
