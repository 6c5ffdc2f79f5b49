//! The mean and variance of a gene or a regulator.

/// The mean of the values and their mean squared distance from it, NaN aside. Both are 0 for none.
pub(crate) fn mean_and_variance(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let known = values.filter(|value| !value.is_nan());
    let count = known.clone().count().max(1) as f64;
    let mean = known.clone().sum::<f64>() / count;
    (mean, known.map(|value| (value - mean).powi(2)).sum::<f64>() / count)
}
