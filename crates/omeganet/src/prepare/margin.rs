//! Fits the margin of one gene or regulator and standardises its column.

use super::ranks::Ranker;
use super::{Design, tobit};
use crate::data::Cell;
use crate::result::Margin;
use crate::vector::{add_scaled, dot, range};

/// A censored gene needs this many detected values in a group.
const MIN_DETECTED: usize = 5;
/// Covariates explain a column if they leave less than this share of its spread.
const EXPLAINED: f64 = 1e-7;

/// Why a column has no margin.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Unusable {
    Constant,
    Explained,
    Undetected(usize),
    Unmeasured(usize),
    /// Its squares would overflow or vanish.
    OutOfRange,
}

impl Unusable {
    /// A phrase that follows "is".
    pub fn reason(self) -> String {
        match self {
            Self::Constant => "constant".into(),
            Self::Explained => "determined by the covariates".into(),
            Self::Undetected(0) => "never detected".into(),
            Self::Undetected(_) => "detected in too few samples".into(),
            Self::Unmeasured(0) => "never measured".into(),
            Self::Unmeasured(_) => "measured in too few samples".into(),
            Self::OutOfRange => "beyond the range of the arithmetic".into(),
        }
    }
}

/// What all columns of one network share.
pub(super) struct MarginFitter<'a> {
    pub design: &'a Design,
    /// Present under rank margins.
    pub ranker: Option<Ranker>,
    /// Values may range over this much at most, and over its reciprocal at least.
    pub widest: f64,
}

impl MarginFitter<'_> {
    /// Standardises `values`, leaving 0 in missing cells. `cells` is empty for a complete column.
    pub fn fit(&self, values: &mut [f64], cells: &[Cell]) -> Result<Margin, Unusable> {
        self.check(values, cells)?;
        let scores = self.ranker.as_ref().map(|ranker| ranker.score(values, cells));
        Ok(Margin { scores, ..self.standardize(values, cells)? })
    }

    /// Whether the column holds enough to fit a margin.
    pub fn check(&self, values: &[f64], cells: &[Cell]) -> Result<(), Unusable> {
        let (low, high) = if cells.is_empty() {
            range(values)
        } else {
            let count = |cell| cells.iter().filter(|&&c| c == cell).count();
            let (observed, missing) = (count(Cell::Observed), count(Cell::Missing));
            let needed = self.design.terms() + 2;
            if observed + missing < cells.len() && observed < needed.max(MIN_DETECTED) {
                return Err(Unusable::Undetected(observed));
            }
            if observed < needed || (observed < MIN_DETECTED && observed <= missing) {
                return Err(Unusable::Unmeasured(observed));
            }
            let observed = values.iter().zip(cells).filter(|(_, c)| **c == Cell::Observed);
            range(&observed.map(|(v, _)| *v).collect::<Vec<_>>())
        };
        if is_constant(&[low, high]) {
            Err(Unusable::Constant)
        } else if self.ranker.is_none() && !(1.0 / self.widest..self.widest).contains(&(high - low))
        {
            Err(Unusable::OutOfRange)
        } else {
            Ok(())
        }
    }

    /// The normal margin of values that are already scores if they are to be.
    pub fn standardize(&self, values: &mut [f64], cells: &[Cell]) -> Result<Margin, Unusable> {
        let (coefficients, sd) = if cells.is_empty() {
            let coefficients = self.design.remove_from(values);
            (coefficients, (dot(values, values) / values.len() as f64).sqrt())
        } else {
            let (coefficients, sd) =
                tobit::fit(values, cells, self.design).ok_or(Unusable::Explained)?;
            for (term, coefficient) in coefficients.iter().enumerate() {
                add_scaled(values, -coefficient, self.design.basis.col_as_slice(term));
            }
            (coefficients, sd)
        };
        if !sd.is_finite() {
            return Err(Unusable::OutOfRange);
        }
        if sd <= EXPLAINED * dot(&coefficients[1..], &coefficients[1..]).sqrt() {
            return Err(Unusable::Explained);
        }
        let factor = 1.0 / sd;
        values.iter_mut().for_each(|value| *value *= factor);
        for (value, _) in values.iter_mut().zip(cells).filter(|(_, c)| **c == Cell::Missing) {
            *value = 0.0;
        }
        let slopes = self.design.slopes(&coefficients);
        Ok(Margin { mean: coefficients[0], sd, slopes, scores: None })
    }
}

/// Whether the values differ by no more than rounding does.
pub(super) fn is_constant(values: &[f64]) -> bool {
    let (low, high) = range(values);
    let size = low.abs().max(high.abs());
    size.is_finite() && high - low <= 16.0 * f64::EPSILON * size
}
