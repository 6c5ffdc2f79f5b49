//! One solver for the whole model family, with its certificate.
//!
//! The solver works on the covariance `W` that the estimate implies, one gene's column at a
//! time. Regulators are extra rows of `W` that are never swept.

mod block;
mod certificate;
mod column;
mod components;
mod descent;
mod factor;
mod kernels;
mod lanes;
mod penalty;
mod precision;
mod problem;
mod scan;
mod scope;
mod solver;
mod square;

pub use certificate::residual;
pub use factor::Factor;
pub use penalty::Penalty;
pub use precision::{Entry, Precision};
pub use problem::{Moments, Problem};
pub use solver::{Goal, Solution, Solver, Stop};
