//! The simulation of Sottile, Augugliaro and Vinciotti (2022): censored against limit-as-value fits.

use anyhow::Result;
use omeganet::data::Cell;
use omeganet::result::Lambdas;
use omeganet::settings::{Margins, Shape};
use omeganet::simulate::{Design, Graph, NetworkScore, Truth, score, simulate};
use omeganet::{Dataset, Settings, Silent, fit_path};

use crate::Study;
use crate::page::{table, verdict};
use crate::results::{Figures, Results, certificates};

/// The path falls in steps of 5% of the empty graph's ρ to this percentage. Fits without shrinkage
/// stop earlier, well past their best point: beyond it they are dense, and may not exist.
fn last_percentage(method: &str) -> usize {
    if [MCP, REFIT].contains(&method) { 20 } else { 10 }
}

/// Where the error is still falling at the end, the path goes on by this factor until it rises.
const FURTHER: f64 = 0.7;

const PRINTED_AT: [usize; 5] = [10, 25, 50, 75, 100];

/// A scenario's genes, then for their censored and their limit-as-value fit the printed errors
/// and area under the curve.
const SCENARIOS: [(usize, [[f64; 6]; 2]); 2] = [
    (50, [[4.65, 8.06, 12.10, 12.92, 12.81, 0.97], [10.19, 13.67, 16.56, 16.84, 16.76, 0.83]]),
    (200, [[17.65, 34.85, 52.84, 55.18, 54.65, 0.96], [45.32, 62.55, 75.53, 75.50, 75.32, 0.81]]),
];

const CENSORED: &str = "Censored";
const STANDARDISED: &str = "Censored, standardised";
const MCP: &str = "Censored, MCP";
const REFIT: &str = "Censored, refitted";
const THEIRS: &str = "Censored, their objective";
const EMPTY: &str = "Empty graph";
const BASELINE: &str = "Limit as value";

fn methods() -> [(&'static str, Settings); 6] {
    let usual = || Settings { margins: Margins::Normal, ..Default::default() };
    let their_estimator = Settings { margins: Margins::Joint, no_standardize: true, ..usual() };
    [
        (CENSORED, Settings { no_standardize: true, ..usual() }),
        (STANDARDISED, usual()),
        (MCP, Settings { penalty: Some(Shape::Mcp), ..usual() }),
        (REFIT, Settings { refit: true, ..usual() }),
        (THEIRS, their_estimator),
        (BASELINE, Settings { no_standardize: true, ..usual() }),
    ]
}

/// α = 0.5 makes the two lambdas equal.
fn tied(lambda: f64) -> Lambdas {
    Lambdas { lambda, lambda_joint: lambda, ..Default::default() }
}

/// The smallest tied lambda that leaves no edge, to within half a percent.
pub fn emptying(dataset: &Dataset, settings: &Settings) -> Result<f64> {
    let lasso = Settings { penalty: None, refit: false, ..settings.clone() };
    let is_empty = |lambda: f64| -> Result<bool> {
        let fits = fit_path(dataset, &lasso, &[tied(lambda)], &Silent)?;
        Ok(fits[0].networks.iter().all(|network| network.edges.is_empty()))
    };
    let (mut high, mut factor) = (1.0, 2.0);
    while !is_empty(high)? {
        high *= factor;
    }
    while factor > 1.005 {
        if is_empty(high / factor)? { high /= factor } else { factor = f64::sqrt(factor) }
    }
    Ok(high)
}

pub fn limit_as_value(dataset: &Dataset) -> Dataset {
    Dataset { cells: vec![Cell::Observed; dataset.cells.len()], ..dataset.clone() }
}

fn follow_path(
    method: &str,
    dataset: &Dataset,
    settings: &Settings,
    truth: &Truth,
    figures: &mut Figures,
) -> Result<()> {
    let top = emptying(dataset, settings)?;
    let percentages = || (last_percentage(method)..=100).rev().step_by(5);
    let path: Vec<_> = percentages().map(|at| tied(top * at as f64 / 100.0)).collect();
    let (mut fits, mut percentages) = (fit_path(dataset, settings, &path, &Silent)?, percentages());
    fits.reverse();
    let (mut best, mut area, mut last) = (f64::INFINITY, 0.0, (0.0, 1.0));
    while let Some(fit) = fits.pop() {
        figures.count(&fit);
        let groups = score(truth, &fit)?;
        let mean = |of: fn(&NetworkScore) -> f64| groups.iter().map(of).sum::<f64>() / 3.0;
        let error = mean(|s| s.fit.frobenius.map_or(f64::NAN, |norm| norm * norm));
        let point = (mean(|s| s.fit.edges.recall()), mean(|s| s.fit.edges.precision()));
        area += (point.0 - last.0) * (point.1 + last.1) / 2.0;
        if fits.is_empty() && error < best {
            fits = fit_path(dataset, settings, &[tied(FURTHER * fit.lambdas.lambda)], &Silent)?;
        }
        (best, last) = (best.min(error), point);
        if let Some(at) = percentages.next() {
            figures.set(method, &at.to_string(), error);
        }
        figures.set(EMPTY, "best", mean(|s| s.empty.frobenius.map_or(f64::NAN, |n| n * n)));
    }
    figures.set(method, "best", best);
    figures.set(method, "area", area);
    Ok(())
}

pub struct Table1 {
    pub replicates: usize,
}

impl Study for Table1 {
    fn settings(&self) -> usize {
        SCENARIOS.len()
    }

    fn replicates(&self) -> usize {
        self.replicates
    }

    fn run(&self, scenario: usize, seed: u64, replicate: u64) -> Result<Figures> {
        let design = Design { genes: SCENARIOS[scenario].0, ..Design::new(Graph::Sottile) };
        let simulation = simulate(&design, seed, replicate)?;
        let filled = limit_as_value(&simulation.dataset);
        let mut figures = Figures::default();
        for (method, settings) in methods() {
            let dataset = if method == BASELINE { &filled } else { &simulation.dataset };
            follow_path(method, dataset, &settings, &simulation.truth, &mut figures)?;
        }
        Ok(figures)
    }

    fn tables(&self, results: &[Results]) -> String {
        let mut rows = Vec::new();
        for ((genes, printed), results) in SCENARIOS.iter().zip(results) {
            let mut scenario = genes.to_string();
            for method in methods().map(|method| method.0).into_iter().chain([EMPTY]) {
                let errors = PRINTED_AT.map(|at| results.cell(method, &at.to_string(), 2));
                let summary = ["best", "area"].into_iter().zip([2, 3]);
                let summary = summary.map(|(measure, d)| results.cell_with_sd(method, measure, d));
                let labels = [std::mem::take(&mut scenario), method.into()];
                rows.push(labels.into_iter().chain(errors).chain(summary).collect());
            }
            for (method, printed) in [CENSORED, BASELINE].into_iter().zip(printed) {
                let cells = [0, 1, 2, 3, 4, 0, 5].map(|at| format!("{:.2}", printed[at]));
                rows.push(
                    [vec![String::new(), format!("*{method}, printed*")], cells.into()].concat(),
                );
            }
        }
        format!(
            "Means over replicates, {} of each scenario (the paper has 50), with the standard \
             deviation in brackets. {}\n\n{}\nThe error at five values of ρ / ρ_max:\n\n{}",
            self.replicates,
            certificates(results),
            claims(results),
            table("p | Fit | 0.10 | 0.25 | 0.50 | 0.75 | 1.00 | Best on the path | Area", rows),
        )
    }
}

fn claims(results: &[Results]) -> String {
    let mut rows = Vec::new();
    for ((genes, [censored, baseline]), results) in SCENARIOS.iter().zip(results) {
        let mut claim =
            |text: String, methods: [&str; 2], measure: &dyn Fn(&str) -> (f64, bool)| {
                let cells = methods.map(|method| {
                    let (measured, holds) = measure(method);
                    format!("{method}: {measured:.3}, {}", verdict(holds))
                });
                rows.push([vec![genes.to_string(), text], cells.into()].concat());
            };
        let best = |method: &str| results.mean(method, "best");
        let area = |method: &str| results.mean(method, "area");
        let (error, least_area, ratio) = (censored[0], censored[5], censored[0] / baseline[0]);
        let text = format!("Area at least the printed {least_area}");
        claim(text, [CENSORED, STANDARDISED], &|m| (area(m), area(m) >= least_area));
        let text = format!("Best error at most the printed {ratio:.2} of the limit as value's");
        let share = |method: &str| best(method) / best(BASELINE);
        claim(text, [CENSORED, STANDARDISED], &|m| (share(m), share(m) <= ratio));
        let text = format!("Best error below the printed {error}");
        claim(text, [MCP, REFIT], &|m| (best(m), best(m) < error));
    }
    table("p | Claim | Measured, and whether it holds | The same for another fit", rows)
}
