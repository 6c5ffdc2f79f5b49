//! The smallest eigenvalue of a sparse symmetric matrix, without anything genes × genes.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::random::Stream;
use crate::solve::Entry;
use crate::vector::{add_scaled, dot};

/// The smallest eigenvalue of the symmetric matrix with these entries and a zero diagonal.
///
/// Lanczos without reorthogonalisation: that repeats converged eigenvalues but does not move them.
pub(super) fn smallest_eigenvalue(size: usize, edges: &[Entry], stream: &mut Stream) -> f64 {
    const STEPS: usize = 400;
    let mut next: Vec<f64> = (0..size).map(|_| stream.sample(StandardNormal)).collect();
    let mut current = vec![0.0; size];
    let mut tridiagonal = Vec::new();
    while tridiagonal.len() < STEPS {
        let norm = dot(&next, &next).sqrt();
        if norm < 1e-10 {
            break;
        }
        std::mem::swap(&mut current, &mut next);
        current.iter_mut().for_each(|x| *x /= norm);
        next.iter_mut().for_each(|x| *x *= -norm);
        for edge in edges {
            next[edge.gene] += edge.value * current[edge.other];
            next[edge.other] += edge.value * current[edge.gene];
        }
        let diagonal = dot(&next, &current);
        add_scaled(&mut next, -diagonal, &current);
        tridiagonal.push((diagonal, norm));
    }
    // The tridiagonal matrix minus `shift` is positive definite while all its pivots are positive.
    let is_below = |shift: f64| {
        let mut pivot = f64::INFINITY;
        tridiagonal.iter().all(|(diagonal, beside)| {
            pivot = diagonal - shift - beside * beside / pivot;
            pivot > 0.0
        })
    };
    let (mut low, mut high) = (-edges.iter().map(|e| e.value.abs()).sum::<f64>(), 0.0);
    for _ in 0..64 {
        let middle = 0.5 * (low + high);
        *(if is_below(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}
