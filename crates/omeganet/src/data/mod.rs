//! The data set that every model is fitted to.

mod by_columns;
mod dataset;
mod note;
mod scale;
mod size;
mod spread;

pub use dataset::{Cell, Columns, Covariance, Dataset, PriorEdge};
pub use note::{Level, Note, counted, name_some, thousands};
pub use scale::{Scale, Units};
pub use size::{MAX_CELLS, MAX_GENES, check_cells, check_genes};
pub(crate) use spread::mean_and_variance;
