//! The integration tests of the core, one module for each topic.

mod assemble;
mod assess;
mod graph;
mod incomplete;
mod moments;
mod predict;
mod prepare;
mod properties;
mod random;
mod selection;
mod significance;
mod simulate;
mod solver;
mod support;
