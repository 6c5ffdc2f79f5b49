//! Resampling, and the checks on an assisted fit.

use omeganet::assess::{Plan, Tally, combine, replicate};
use omeganet::data::Level;
use omeganet::linalg::Cholesky;
use omeganet::random::subsample;
use omeganet::result::Seconds;
use omeganet::settings::Margins;
use omeganet::simulate::{Design, Graph, simulate};
use omeganet::{Dataset, Fit, Mat, Settings, Silent, fit, fit_before_resampling};

use crate::support;

fn data(design: Design) -> Dataset {
    simulate(&design, 1, 0).unwrap().dataset
}

fn chain() -> (Dataset, Settings) {
    let design = Design { genes: 12, samples: vec![60], ..Design::new(Graph::Chain) };
    let margins = Margins::Normal;
    (data(design), Settings { lambda: Some(0.2), resamples: 7, margins, ..Default::default() })
}

fn says(fit: &Fit, level: Level, words: &[&str]) -> bool {
    let says_all = |text: &str| words.iter().all(|word| text.contains(word));
    fit.notes.iter().any(|note| note.level == level && says_all(&note.text))
}

#[test]
fn stability_and_loss_match_separate_fits_of_each_split() {
    let (dataset, settings) = chain();
    let whole = fit(&dataset, &settings, &Silent).unwrap();
    let (edges, mut loss) = (&whole.networks[0].edges, 0.0);
    let mut counts = vec![0.0; edges.len()];
    for index in 0..7 {
        let taken = subsample(&dataset, 0.8, settings.seed, index);
        let (training, held): (Vec<usize>, Vec<usize>) = (0..60).partition(|&row| taken[row]);
        let once = Settings { resamples: 0, ..settings.clone() };
        let network = &fit(&dataset.subset(&training), &once, &Silent).unwrap().networks[0];
        for (count, edge) in counts.iter_mut().zip(edges) {
            *count += f64::from(network.edge(edge.gene_a, edge.gene_b).is_some());
        }
        let nodes = &network.nodes;
        let theta = Mat::from_fn(12, 12, |a, b| {
            let edge = network.edge(a.min(b), a.max(b)).map_or(0.0, |edge| edge.precision);
            nodes[a].sd * nodes[b].sd * if a == b { nodes[a].precision } else { edge }
        });
        let z = Mat::from_fn(12, 12, |i, j| {
            (dataset.values[(held[i], j)] - nodes[j].mean) / nodes[j].sd
        });
        let trace = (&z * &theta * z.transpose()).diagonal().column_vector().sum() / 12.0;
        loss += (trace - Cholesky::new(theta.as_ref()).unwrap().log_det()) / 7.0;
    }
    assert!(edges.iter().zip(&counts).all(|(edge, count)| edge.stability == Some(count / 7.0)));
    assert!(counts.contains(&7.0) && counts.iter().any(|&count| count < 7.0));
    assert!((whole.resampling.unwrap().held_out[0].mean - loss).abs() < 1e-9);
}

#[test]
fn replicates_from_anywhere_in_any_order_give_the_same_fit() {
    let design =
        Design { genes: 12, regulators: 4, samples: vec![60, 40], ..Design::new(Graph::Hub) };
    let (dataset, settings) = (data(design), Settings { resamples: 6, ..Default::default() });
    let whole = fit(&dataset, &settings, &Silent).unwrap();
    let mut shared = fit_before_resampling(&dataset, &settings, &Silent).unwrap();
    let sent = serde_json::to_string(&Plan::new(&shared)).unwrap();
    let reversed = dataset.subset(&(0..100).rev().collect::<Vec<_>>());
    let elsewhere = |index| -> Tally {
        let tally = replicate(&reversed, &serde_json::from_str(&sent).unwrap(), index, &Silent);
        serde_json::from_str(&serde_json::to_string(&tally.unwrap()).unwrap()).unwrap()
    };
    let tallies = [4, 1, 5, 0, 3, 2].map(elsewhere).to_vec();
    let refusal =
        |tallies: Vec<Tally>| combine(&mut shared.clone(), tallies).unwrap_err().to_string();
    assert!(refusal(tallies[2..].to_vec()).contains("missing: 1 and 4"));
    assert!(refusal([&tallies[..], &tallies[..1]].concat()).contains("4 was given twice"));
    combine(&mut shared, tallies).unwrap();
    let seconds = Seconds::default();
    assert_eq!(Fit { seconds, ..shared }, Fit { seconds, ..whole });
}

#[test]
fn awkward_resamples_are_counted_and_do_not_stop_the_run() {
    // The second gene is constant without its first sample, which leaves no pair to fit.
    let values =
        Mat::from_fn(20, 2, |i, j| if j == 0 { (i * i % 7) as f64 } else { f64::from(i == 0) });
    let samples = (0..20).map(|i| i.to_string()).collect();
    let dataset = Dataset::new(samples, vec!["A".into(), "B".into()], values);
    let settings = Settings { resamples: 30, ..chain().1 };
    let fit = fit(&dataset, &settings, &Silent).unwrap();
    let lacking = (0..30).filter(|&index| !subsample(&dataset, 0.8, 1, index)[0]).count();
    assert!(says(&fit, Level::Warning, &[&format!("{lacking} of the 30"), "B is constant"]));
    assert_eq!(fit.resampling.map(|r| (r.used, r.failed)), Some((30 - lacking, lacking)));
}

fn assisted(violations: usize) -> Design {
    Design {
        genes: 20,
        regulators: 6,
        violations,
        samples: vec![1500],
        ..Design::new(Graph::Noise)
    }
}

#[test]
fn edges_between_genes_of_one_regulator_are_explained_away() {
    let simulation = simulate(&assisted(0), 1, 0).unwrap();
    let settings = Settings::default().at([0.12, 0.0, 0.1, 0.2].into());
    let fit = fit(&simulation.dataset, &settings, &Silent).unwrap();
    let explained = fit.networks[0].edges.iter().filter(|edge| edge.explained_away);
    let truth: Vec<_> = simulation.truth.networks[0].edges().map(|e| (e.gene, e.other)).collect();
    assert!(truth.len() > 3);
    assert_eq!(explained.map(|edge| (edge.gene_a, edge.gene_b)).collect::<Vec<_>>(), truth);
    assert!(says(&fit, Level::Info, &["Nothing speaks against the hierarchy"]));
}

#[test]
fn copy_numbers_on_one_amplicon_count_as_a_shared_cause() {
    let (copies, noise) = (support::chain(2000, 2, 0.85, 1), support::noise(2000, 2, 2));
    let mut dataset = support::dataset(&copies + &noise);
    dataset.regulators = support::columns("R", copies);
    let settings = Settings::default().at([0.12, 0.0, 0.2, 0.2].into());
    let fit = fit(&dataset, &settings, &Silent).unwrap();
    assert!(says(&fit, Level::Info, &["explain away 1 of the 1", "In 1 of those"]));
}

#[test]
fn a_violated_hierarchy_is_named() {
    let fit = fit(&data(assisted(1)), &Settings::default(), &Silent).unwrap();
    assert!(says(&fit, Level::Warning, &["hardly without them: G19–G20."]));
}

#[test]
fn regulators_with_complementary_effects_are_named() {
    let mut dataset = data(assisted(0));
    let noise = data(Design { genes: 8, samples: vec![1500], ..Design::new(Graph::Noise) }).values;
    for i in 0..1500 {
        let (first, second) = (noise[(i, 0)], noise[(i, 1)]);
        dataset.values[(i, 0)] = first + second + noise[(i, 2)];
        dataset.values[(i, 1)] = first - second + noise[(i, 3)];
        let regulators = &mut dataset.regulators.as_mut().unwrap().values;
        (regulators[(i, 0)], regulators[(i, 1)]) = (first, second);
    }
    let fit = fit(&dataset, &Settings::default(), &Silent).unwrap();
    assert!(says(&fit, Level::Warning, &["complementary", "R1 with R2 on G01–G02."]));
}
