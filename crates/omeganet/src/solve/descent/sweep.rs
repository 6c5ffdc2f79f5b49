//! One pass over all genes of a component.
//!
//! A gene's regression reads the covariance only among its neighbours, so genes that are not
//! neighbours can be solved at once with the result of solving them in turn. They form a *round*.
//! Rounds depend on the data alone, never on the thread count. They also let the new rows of the
//! covariance be written a cache line at a time.

use std::collections::VecDeque;
use std::sync::Mutex;

use pulp::Simd;
use rayon::prelude::*;

use super::pace::{Effort, Progress};
use super::visit::{Update, Visitor};
use crate::Monitor;
use crate::solve::Stop;
use crate::solve::block::Dual;
use crate::solve::column::Column;
use crate::solve::lanes::Real;
use crate::solve::scope::{Scope, worst};

/// Updates every column once.
pub fn sweep<T: Real, S: Simd>(
    simd: S,
    scope: &Scope,
    duals: &mut [Dual<T>],
    columns: &mut [Column],
    mut effort: Effort,
    monitor: &dyn Monitor,
) -> Result<Progress, Stop> {
    let width = match scope.members.len() {
        0..150 => 1,
        150..256 => 4,
        256..1000 => 16,
        _ => 32,
    };
    let threads = if width < 16 { 1 } else { rayon::current_num_threads() };
    let visitors: Vec<_> = (0..threads).map(|_| Mutex::new(Visitor::new(simd, scope))).collect();
    let mut updates: Vec<Update<T>> = (0..width).map(|_| Update::new(scope)).collect();
    let mut taken = vec![false; scope.members.len()];
    let mut waiting: VecDeque<usize> = (0..scope.genes).collect();
    let (mut progress, mut rows, least_room) = (Progress::default(), 0, effort.room);
    while !waiting.is_empty() {
        if monitor.cancelled() {
            return Err(Stop::Cancelled);
        }
        let count = choose(&mut waiting, columns, &mut updates, &mut taken);
        let round = &mut updates[..count];
        // Each thread takes the next unsolved gene, because their costs differ a hundredfold.
        let queue = Mutex::new(round.iter_mut());
        let work = |visitor: &Mutex<Visitor<T, S>>| {
            let mut visitor = visitor.lock().expect("no visit panics");
            while let Some(update) = { queue.lock().expect("no visit panics").next() } {
                visitor.visit(scope, duals, effort, update);
            }
        };
        if threads.min(count) == 1 {
            work(&visitors[0]);
        } else {
            visitors.par_iter().with_max_len(1).for_each(work);
        }
        let accepted = reconcile(round, columns, &mut waiting, &mut taken);
        for update in &round[..accepted] {
            progress.change = worst(progress.change, update.change);
            progress.unrest = worst(progress.unrest, update.unrest);
            progress.total += update.change;
            progress.capped |= update.capped;
            rows += columns[update.gene].rows.len();
        }
        // The next genes probably need about as many rows as those before them.
        effort.room = least_room.max(4 * rows / 3 / (scope.genes - waiting.len()));
        for (m, dual) in duals.iter_mut().enumerate() {
            write(dual, m, &round[..accepted], threads > 1);
        }
    }
    Ok(progress)
}

/// Moves waiting genes that are not each other's neighbours into `updates`, and counts them.
fn choose<T>(
    waiting: &mut VecDeque<usize>,
    columns: &mut [Column],
    updates: &mut [Update<T>],
    taken: &mut [bool],
) -> usize {
    let (mut count, mut passed) = (0, 0);
    while count < updates.len() && passed < waiting.len().min(2 * updates.len()) {
        let j = waiting[passed];
        if count > 0 && leans_on(&columns[j], taken) {
            passed += 1;
        } else {
            waiting.remove(passed);
            updates[count].gene = j;
            std::mem::swap(&mut updates[count].column, &mut columns[j]);
            (taken[j], count) = (true, count + 1);
        }
    }
    updates[..count].iter().for_each(|update| taken[update.gene] = false);
    count
}

/// Whether `column` has a row for a gene that is `taken` into the round.
fn leans_on(column: &Column, taken: &[bool]) -> bool {
    column.rows.iter().fold(false, |any, &i| any | taken[i])
}

/// Brings the round's usable updates to its front, in order, and counts them.
///
/// A gene that has just gained a neighbour earlier in the round read stale entries: it waits again.
fn reconcile<T: Real>(
    round: &mut [Update<T>],
    columns: &mut [Column],
    waiting: &mut VecDeque<usize>,
    taken: &mut [bool],
) -> usize {
    let mut accepted = 0;
    for at in 0..round.len() {
        let (earlier, later) = round.split_at_mut(at);
        let (earlier, update) = (&mut earlier[..accepted], &mut later[0]);
        let stale = update.leaned && leans_on(&update.column, taken);
        std::mem::swap(&mut update.column, &mut columns[update.gene]);
        if stale {
            waiting.insert(waiting.partition_point(|&j| j < update.gene), update.gene);
        } else {
            earlier.iter_mut().for_each(|other| update.follow(other));
            taken[update.gene] = true;
            if accepted < at {
                round.swap(accepted, at);
            }
            accepted += 1;
        }
    }
    round[..accepted].iter().for_each(|update| taken[update.gene] = false);
    accepted
}

/// Writes the round's new columns of network `m`, and the same numbers as rows.
fn write<T: Real>(dual: &mut Dual<T>, m: usize, round: &[Update<T>], parallel: bool) {
    const BATCH: usize = 256;
    const TILE: usize = 64;
    let (size, stride) = (dual.w.size(), dual.w.stride());
    let write_batch = |(batch, entries): (usize, &mut [T])| {
        let first = batch * BATCH;
        for (tile, entries) in entries.chunks_mut(TILE * stride).enumerate() {
            let (fours, rest) = round.as_chunks::<4>();
            fours.iter().for_each(|four| write_rows(entries, stride, four, m, first + TILE * tile));
            rest.as_chunks::<1>()
                .0
                .iter()
                .for_each(|one| write_rows(entries, stride, one, m, first + TILE * tile));
        }
        for update in round.iter().filter(|update| update.gene / BATCH == batch) {
            entries[(update.gene - first) * stride..][..size]
                .copy_from_slice(&update.networks[m].covariance[..size]);
        }
    };
    let entries = dual.w.entries_mut();
    if parallel {
        entries.par_chunks_mut(BATCH * stride).enumerate().for_each(write_batch);
    } else {
        entries.chunks_mut(BATCH * stride).enumerate().for_each(write_batch);
    }
}

/// Writes a few genes' rows into the columns from `first` on, which `entries` holds.
#[inline(always)]
fn write_rows<T: Real, const N: usize>(
    entries: &mut [T],
    stride: usize,
    updates: &[Update<T>; N],
    m: usize,
    first: usize,
) {
    let count = entries.len() / stride;
    let mut rows = [(0, &[][..]); N];
    for (row, update) in rows.iter_mut().zip(updates) {
        assert!(update.gene < stride);
        *row = (update.gene, &update.networks[m].covariance[first..first + count]);
    }
    for (k, column) in (0..count).zip(entries.chunks_exact_mut(stride)) {
        for &(gene, row) in &rows {
            column[gene] = row[k];
        }
    }
}
