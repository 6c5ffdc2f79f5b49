//! The intercept and the covariates of one network, as an orthogonal basis.

use faer::Mat;

use crate::data::Columns;
use crate::linalg::product;
use crate::vector::{add_scaled, dot};

/// A covariate adds nothing if the earlier ones leave less than this share of its spread.
const COLLINEAR: f64 = 1e-7;

/// The unpenalised part of every gene's mean.
#[derive(Debug, Clone)]
pub struct Design {
    /// Samples × terms: ones, then covariates made orthogonal, each with a mean square of 1.
    pub basis: Mat<f64>,
    /// Samples × covariates: the distance from `means`.
    pub centred: Mat<f64>,
    /// The mean of each covariate.
    pub means: Vec<f64>,
    /// Covariates that are constant or follow from earlier ones.
    pub redundant: Vec<usize>,
    /// Covariates × (terms − 1): takes `centred` to `basis`.
    rotation: Mat<f64>,
}

impl Design {
    pub(crate) fn new(covariates: Option<&Columns>, rows: &[usize]) -> Self {
        let n = rows.len() as f64;
        let count = covariates.map_or(0, |c| c.names.len());
        let (mut means, mut redundant) = (Vec::new(), Vec::new());
        let mut terms: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        for (c, all) in covariates.iter().flat_map(|c| c.values.col_iter()).enumerate() {
            let mut column: Vec<f64> = rows.iter().map(|&i| all[i]).collect();
            let mean = column.iter().sum::<f64>() / n;
            let reach = column.iter().fold(0.0, |far: f64, v| far.max((v - mean).abs()));
            means.push(mean);
            if super::margin::is_constant(&column) {
                redundant.push(c);
                continue;
            }
            column.iter_mut().for_each(|v| *v = (*v - mean) / reach);
            let mut recipe = vec![0.0; count];
            recipe[c] = 1.0 / reach;
            let whole = dot(&column, &column);
            // Gram-Schmidt keeps its accuracy when it is run twice.
            for (earlier, its_recipe) in terms.iter().chain(&terms) {
                let share = dot(earlier, &column) / n;
                add_scaled(&mut column, -share, earlier);
                add_scaled(&mut recipe, -share, its_recipe);
            }
            let left = dot(&column, &column);
            if left <= COLLINEAR * COLLINEAR * whole {
                redundant.push(c);
                continue;
            }
            column.iter_mut().chain(&mut recipe).for_each(|v| *v /= (left / n).sqrt());
            terms.push((column, recipe));
        }
        let rotation = Mat::from_fn(count, terms.len(), |c, t| terms[t].1[c]);
        Self::rotated(covariates, rows, means, rotation, redundant)
    }

    /// The same terms for other samples, in which they are no longer orthogonal.
    pub(crate) fn applied_to(&self, covariates: Option<&Columns>, rows: &[usize]) -> Self {
        Self::rotated(covariates, rows, self.means.clone(), self.rotation.clone(), Vec::new())
    }

    /// The intercept alone, for samples that margins with slopes will centre.
    pub(crate) fn around(means: &[f64], covariates: Option<&Columns>, rows: &[usize]) -> Self {
        Self::rotated(covariates, rows, means.to_vec(), Mat::zeros(means.len(), 0), Vec::new())
    }

    fn rotated(
        covariates: Option<&Columns>,
        rows: &[usize],
        means: Vec<f64>,
        rotation: Mat<f64>,
        redundant: Vec<usize>,
    ) -> Self {
        let centred = Mat::from_fn(rows.len(), means.len(), |i, c| {
            covariates.map_or(0.0, |all| all.values[(rows[i], c)] - means[c])
        });
        let mut basis = Mat::ones(rows.len(), rotation.ncols() + 1);
        basis
            .as_mut()
            .subcols_mut(1, rotation.ncols())
            .copy_from(product(centred.as_ref(), rotation.as_ref()));
        Self { basis, centred, means, redundant, rotation }
    }

    /// How many columns `basis` has.
    pub fn terms(&self) -> usize {
        self.basis.ncols()
    }

    /// Subtracts the least-squares fit from a complete column, and returns its coefficients.
    pub(crate) fn remove_from(&self, column: &mut [f64]) -> Vec<f64> {
        let remove = |term| {
            let term = self.basis.col_as_slice(term);
            let coefficient = dot(term, column) / column.len() as f64;
            add_scaled(column, -coefficient, term);
            coefficient
        };
        (0..self.terms()).map(remove).collect()
    }

    /// The slope on each covariate that coefficients on the terms amount to.
    pub(crate) fn slopes(&self, coefficients: &[f64]) -> Vec<f64> {
        let slope = |row: faer::RowRef<'_, f64>| {
            row.iter().zip(&coefficients[1..]).map(|(r, c)| r * c).sum()
        };
        self.rotation.row_iter().map(slope).collect()
    }
}
