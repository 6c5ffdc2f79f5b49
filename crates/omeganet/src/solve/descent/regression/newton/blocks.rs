//! A preconditioner that solves exactly within each network, for columns that are nearly singular.

use faer::Mat;

use crate::linalg::Cholesky;
use crate::solve::descent::regression::Regression;
use crate::solve::lanes::Real;

/// The Hessian among the pools that one network leads, factored.
pub struct Block {
    leaders: Vec<usize>,
    factor: Cholesky,
}

impl Block {
    /// `pool` and `curvature`, the Hessian's diagonal, are laid out as in [`super::Newton`].
    pub fn new<T: Real>(
        m: usize,
        regressions: &[Regression<T>],
        pool: &[usize],
        curvature: &[f64],
    ) -> Option<Self> {
        let count = regressions.len();
        let last = pool.len() / count - 1;
        let leaders: Vec<usize> =
            (m..pool.len()).step_by(count).filter(|&at| pool[at] == at).collect();
        let mut hessian = Mat::<f64>::zeros(leaders.len(), leaders.len());
        for (l, regression) in regressions.iter().enumerate().skip(m) {
            let rows = leaders.iter().enumerate().filter(|&(_, &at)| pool[at - m + l] == at);
            let rows: Vec<(usize, usize)> = rows.map(|(place, at)| (place, at / count)).collect();
            let weight = regression.weight / regression.diagonal;
            for (first, &(b, k)) in rows.iter().enumerate() {
                // The ridge is what rounding leaves of the gram matrix's smallest eigenvalues.
                hessian[(b, b)] += curvature[k * count + l] * (1.0 + 100.0 * T::epsilon().wide());
                for &(a, i) in &rows[first + 1..] {
                    let entry = if i < last {
                        regression.gram.entry(i, k)
                    } else {
                        regression.target[k] - regression.gap[k]
                    };
                    hessian[(a, b)] += weight * entry.wide();
                }
            }
        }
        Some(Self { factor: Cholesky::new(hessian.as_ref())?, leaders })
    }

    /// Writes the solution for the leaders' entries of `right` to those of `out`.
    pub fn solve(&self, right: &[f64], out: &mut [f64]) {
        let right = Mat::from_fn(self.leaders.len(), 1, |k, _| right[self.leaders[k]]);
        let solution = self.factor.solve(right.as_ref());
        self.leaders.iter().zip(solution.col_as_slice(0)).for_each(|(&at, &x)| out[at] = x);
    }
}
