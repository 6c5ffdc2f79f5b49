//! The sparse Cholesky factor of a precision matrix, for likelihoods and for sampling.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::SupernodalLltRef;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, Mat, MatMut, MatRef, Par, Side};

use super::Precision;

/// The Cholesky factor of a positive definite Θ.
#[derive(Debug)]
pub struct Factor {
    pattern: SymbolicCholesky<usize>,
    values: Vec<f64>,
}

impl Factor {
    pub(super) fn new(precision: &Precision) -> Option<Self> {
        Self::with(precision, SupernodalThreshold::AUTO)
    }

    /// A factor that can [`colour`](Self::colour), which faer offers only for supernodal ones.
    pub(crate) fn for_sampling(precision: &Precision) -> Option<Self> {
        // faer's own `FORCE_SUPERNODAL` is 0, which a diagonal matrix does not exceed.
        Self::with(precision, SupernodalThreshold(-1.0))
    }

    fn with(precision: &Precision, threshold: SupernodalThreshold) -> Option<Self> {
        let size = precision.diagonal.len();
        let (mut starts, mut rows, mut entries) = (vec![0], Vec::new(), Vec::new());
        let mut edges = precision.edges.iter().peekable();
        for (j, &d) in precision.diagonal.iter().enumerate() {
            rows.push(j);
            entries.push(d);
            while let Some(edge) = edges.next_if(|edge| edge.gene == j) {
                rows.push(edge.other);
                entries.push(edge.value);
            }
            starts.push(rows.len());
        }
        let lower = SymbolicSparseColMatRef::new_checked(size, size, &starts, None, &rows);
        let params = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: threshold,
            ..Default::default()
        };
        let pattern =
            factorize_symbolic_cholesky(lower, Side::Lower, SymmetricOrdering::Amd, params).ok()?;
        let mut values = vec![0.0; pattern.len_val()];
        let mut memory = MemBuffer::new(
            pattern.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()),
        );
        let (theta, stack) = (SparseColMatRef::new(lower, &entries), MemStack::new(&mut memory));
        pattern
            .factorize_numeric_llt(
                &mut values,
                theta,
                Side::Lower,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .ok()?;
        Some(Self { pattern, values })
    }

    /// `log det Θ`.
    pub fn log_det(&self) -> f64 {
        let half: f64 = match self.pattern.raw() {
            SymbolicCholeskyRaw::Simplicial(pattern) => pattern.col_ptr()[..pattern.ncols()]
                .iter()
                .map(|&first| self.values[first].ln())
                .sum(),
            SymbolicCholeskyRaw::Supernodal(pattern) => {
                let factor = SupernodalLltRef::new(pattern, &self.values);
                let blocks = (0..pattern.n_supernodes()).map(|s| factor.supernode(s).val());
                blocks.flat_map(|block| (0..block.ncols()).map(move |j| block[(j, j)].ln())).sum()
            }
        };
        2.0 * half
    }

    /// `Θ⁻¹ b`.
    pub fn solve(&self, b: MatRef<'_, f64>) -> Mat<f64> {
        let mut x = b.to_owned();
        let mut memory = self.scratch(b.ncols());
        LltRef::new(&self.pattern, &self.values).solve_in_place_with_conj(
            Conj::No,
            x.as_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
        );
        x
    }

    /// Shows `visit` each column of Θ⁻¹ with its index, without ever holding them all.
    pub(crate) fn covariance_columns(&self, mut visit: impl FnMut(usize, &[f64])) {
        const BLOCK: usize = 64;
        let size = self.pattern.nrows();
        for first in (0..size).step_by(BLOCK) {
            let units =
                Mat::from_fn(size, BLOCK.min(size - first), |i, j| f64::from(i == first + j));
            let block = self.solve(units.as_ref());
            (0..block.ncols()).for_each(|j| visit(first + j, block.col_as_slice(j)));
        }
    }

    /// Turns rows of independent standard normal `draws` into rows with the covariance Θ⁻¹.
    pub(crate) fn colour(&self, mut draws: MatMut<'_, f64>) -> Mat<f64> {
        let SymbolicCholeskyRaw::Supernodal(pattern) = self.pattern.raw() else {
            unreachable!("the factor was made for sampling");
        };
        let mut memory = self.scratch(draws.nrows());
        SupernodalLltRef::new(pattern, &self.values).l_transpose_solve_with_conj(
            Conj::No,
            draws.as_mut().transpose_mut(),
            Par::Seq,
            MemStack::new(&mut memory),
        );
        let place = self.pattern.perm().expect("the factor is ordered").arrays().1;
        Mat::from_fn(draws.nrows(), draws.ncols(), |i, j| draws[(i, place[j])])
    }

    fn scratch(&self, columns: usize) -> MemBuffer {
        MemBuffer::new(self.pattern.solve_in_place_scratch::<f64>(columns, Par::Seq))
    }
}
