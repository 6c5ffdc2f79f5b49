//! Sentences on what was read, fitted and found, and on how far to trust it.

use omeganet::Fit;
use omeganet::data::name_some;
use omeganet::result::{Network, Status};
use omeganet::settings::{Margins, Shape};

use super::{
    FALSE_DISCOVERY_RATE, STABLE, counted, criterion_name, is_assisted, network_name,
    one_for_each_group, percent, short, thousands,
};

pub fn samples(fit: &Fit) -> usize {
    one_for_each_group(fit).map(|network| network.samples).sum()
}

pub fn data(fit: &Fit) -> Vec<String> {
    let mut size =
        format!("{} in {}", counted(fit.genes.len(), "gene"), counted(samples(fit), "sample"));
    if fit.groups.len() > 1 {
        let groups = one_for_each_group(fit).map(|network| {
            format!("{} ({})", fit.groups[network.group], thousands(network.samples))
        });
        size += &format!(", in {} groups: {}", fit.groups.len(), name_some(groups));
    }
    if !fit.regulators.is_empty() {
        size += &format!("; {}", counted(fit.regulators.len(), "regulator"));
    }
    let mut sentences = vec![size + "."];

    let nodes = || one_for_each_group(fit).flat_map(|network| &network.nodes);
    let cells = one_for_each_group(fit).map(|n| n.samples * n.nodes.len()).sum();
    let gaps = [
        (nodes().map(|node| node.censored).sum(), "beyond a detection limit"),
        (nodes().map(|node| node.missing).sum(), "missing"),
    ];
    for (count, what) in gaps.into_iter().filter(|(count, _)| *count > 0) {
        let share = percent(count, cells);
        sentences.push(format!("{} {what} ({share} of those fitted).", counted(count, "value")));
    }
    sentences
}

/// Such as `censored joint graphical lasso`.
pub fn model_name(fit: &Fit) -> String {
    let censored = fit.networks.iter().flat_map(|n| &n.nodes).any(|node| node.censored > 0);
    let family = match (fit.model.expression, fit.model.adjusted) {
        (true, true) => "assisted graphical model",
        (false, _) => "conditional graphical model",
        _ if fit.model.shape == Shape::Lasso => "graphical lasso",
        _ => "Gaussian graphical model",
    };
    let joint = if fit.model.joint.is_some() { "joint " } else { "" };
    format!("{}{joint}{family}", if censored { "censored " } else { "" })
}

pub fn penalty_name(fit: &Fit) -> String {
    let gamma = fit.model.gamma.map_or(String::new(), |gamma| format!(" with gamma {gamma}"));
    match fit.model.shape {
        Shape::Lasso => "lasso penalty".into(),
        shape => format!("{} penalty{gamma}", shape.to_string().to_uppercase()),
    }
}

/// The model's lambdas: each one's name and value, and whether the user gave it.
pub fn lambdas(fit: &Fit) -> Vec<(&'static str, f64, bool)> {
    let (used, given) = (fit.lambdas, &fit.settings);
    [
        (true, "lambda", used.lambda, given.lambda),
        (fit.model.joint.is_some(), "lambda-joint", used.lambda_joint, given.lambda_joint),
        (is_assisted(fit), "lambda-adjusted", used.lambda_adjusted, given.lambda_adjusted),
        (fit.model.adjusted, "lambda-regulators", used.lambda_regulators, given.lambda_regulators),
    ]
    .into_iter()
    .filter_map(|(applies, name, value, given)| applies.then_some((name, value, given.is_some())))
    .collect()
}

pub fn model(fit: &Fit) -> Vec<String> {
    let mut parts = vec![capitalised(&model_name(fit))];
    if !parts[0].ends_with("lasso") {
        parts.push(penalty_name(fit));
    }
    parts.extend(fit.model.joint.map(|joint| format!("{joint} penalty across groups")));
    parts.push(match fit.model.margins {
        Margins::Rank => "rank margins (normal scores)".into(),
        margins => format!("{margins} margins"),
    });
    if !fit.covariates.is_empty() {
        parts.push(format!("adjusted for {}", name_some(&fit.covariates)));
    }
    if fit.settings.refit {
        parts.push("refitted without the penalty".into());
    }
    let mut sentences = vec![parts.join(", ") + "."];
    sentences.extend(tuning(fit));
    sentences
}

pub fn tuning(fit: &Fit) -> Vec<String> {
    let chosen = fit.selection.as_ref().map_or("Set".into(), |selection| {
        let how = match (selection.criterion, fit.settings.edges) {
            (Some(criterion), _) => format!("by {}", criterion_name(criterion)),
            (None, edges) => format!("to give about {}", counted(edges.unwrap_or(0), "edge")),
        };
        format!("Chosen {how} among {}", counted(selection.path.len(), "candidate"))
    });
    let sentence = |(given, opening): (bool, &str)| {
        let values: Vec<String> = (lambdas(fit).into_iter().filter(|lambda| lambda.2 == given))
            .map(|(name, value, _)| format!("{name} {}", short(value)))
            .collect();
        (!values.is_empty()).then(|| format!("{opening}: {}.", values.join(", ")))
    };
    [(true, "Given"), (false, &chosen)].into_iter().filter_map(sentence).collect()
}

/// Only how many: the fit's warnings name the genes and the reasons.
pub fn left_out(fit: &Fit) -> Vec<String> {
    let of_group = |(group, name): (usize, &String)| {
        let genes = fit.left_out.iter().filter(|left| left.group == group).count();
        let from = if fit.groups.len() > 1 { format!(" from {name}") } else { String::new() };
        (genes > 0).then(|| counted(genes, "gene") + &from)
    };
    let counts = name_some(fit.groups.iter().enumerate().filter_map(of_group));
    (!counts.is_empty()).then(|| counts + ". The warnings name them.").into_iter().collect()
}

/// One sentence for each network, and the reason if all are empty.
pub fn found(fit: &Fit) -> Vec<String> {
    let sentence = |network| match network_name(fit, network) {
        Some(name) => format!("{name}: {}.", network_contents(fit, network)),
        None => capitalised(&network_contents(fit, network)) + ".",
    };
    // Where lambda was chosen, the selection's own note gives the reason.
    let unexplained = fit.selection.is_none() && fit.networks.iter().all(|n| n.edges.is_empty());
    fit.networks
        .iter()
        .map(sentence)
        .chain(unexplained.then(|| super::trust::why_empty(fit)))
        .collect()
}

pub fn network_contents(fit: &Fit, network: &Network) -> String {
    let mut parts = vec![match network.edges.len() {
        0 => "no edges".into(),
        edges => {
            let linked = network.nodes.iter().filter(|node| node.degree > 0).count();
            format!("{} among {}", counted(edges, "edge"), counted(linked, "gene"))
        }
    }];
    if let Some(modules @ 2..) = network.nodes.iter().filter_map(|node| node.module).max() {
        parts[0] += &format!(" in {}", counted(modules, "module"));
    }
    let away = network.edges.iter().filter(|edge| edge.explained_away).count();
    if away > 0 {
        parts.push(format!("regulators explain away {}", thousands(away)));
    }
    if !network.links.is_empty() {
        parts.push(counted(network.links.len(), "gene-regulator link"));
    }
    let mut hubs: Vec<_> = network.nodes.iter().filter(|node| node.hub).collect();
    hubs.sort_by_key(|node| std::cmp::Reverse(node.degree));
    let names = |count| name_some(hubs[..count].iter().map(|node| &fit.genes[node.gene]));
    match hubs.len() {
        0 => {}
        1 => parts.push(format!("hub {}", names(1))),
        few @ 2..=4 => parts.push(format!("hubs {}", names(few))),
        many => parts.push(format!("{many} hubs, led by {}", names(3))),
    }
    parts.join("; ")
}

/// What resampling and tests say, where they were asked for.
pub fn evidence(fit: &Fit) -> Vec<String> {
    let edges = || fit.networks.iter().flat_map(|network| &network.edges);
    let all = counted(edges().count(), "edge");
    let rate = format!("at a false discovery rate of {:.0}%", 100.0 * FALSE_DISCOVERY_RATE);
    let mut sentences = Vec::new();
    if let Some(resampling) = fit.resampling.as_ref().filter(|_| edges().next().is_some()) {
        let stable = edges().filter(|edge| edge.stability.is_some_and(|s| s >= STABLE)).count();
        let (share, resamples) = (100.0 * STABLE, counted(resampling.used, "resample"));
        let stable = thousands(stable);
        sentences
            .push(format!("Stable in at least {share:.0}% of {resamples}: {stable} of {all}."));
    }
    if !fit.tests.is_empty() {
        let called = fit.tests.iter().filter(|test| test.q_value <= FALSE_DISCOVERY_RATE).count();
        let tests = crate::tables::tests_of_edges(fit);
        let drawn = tests.values().filter(|test| test.q_value <= FALSE_DISCOVERY_RATE).count();
        let others = counted(called - drawn, "other pair");
        sentences.push(format!("Significant {rate}: {} of {all}, and {others}.", thousands(drawn)));
    }
    if !fit.differences.is_empty() {
        let called = fit.differences.iter().filter(|d| d.q_value <= FALSE_DISCOVERY_RATE).count();
        sentences.push(format!("{} between groups {rate}.", counted(called, "difference")));
    }
    sentences
}

pub fn certificate(fit: &Fit) -> String {
    let tolerance = format!("the tolerance of {:e}", fit.settings.tol);
    let caution = format!("The networks are the best found, but may be wrong. {}", obstacle(fit));
    match (fit.status, fit.residual) {
        (Status::Converged, residual) => format!(
            "Converged: the optimality residual is {:.1e}, within {tolerance}.",
            residual.unwrap_or(f64::NAN)
        ),
        (Status::NotConverged, Some(residual)) => {
            format!(
                "NOT CONVERGED: the optimality residual is {residual:.1e}, against {tolerance}. {caution}"
            )
        }
        (Status::NotConverged, None) => {
            format!("NOT CONVERGED: a precision matrix is not positive definite. {caution}")
        }
    }
}

/// Why such a fit fails to converge, and what helps.
fn obstacle(fit: &Fit) -> String {
    let (cause, remedy) = if fit.model.incomplete {
        let joint = fit.model.margins == Margins::Joint;
        let remedy = if joint {
            "use --margins normal"
        } else {
            "leave out the genes with the fewest values"
        };
        ("too little is observed for so weak a penalty", remedy)
    } else if fit.model.shape != Shape::Lasso {
        ("nearly identical genes keep a concave penalty from settling", "use --penalty lasso")
    } else {
        ("the arithmetic cannot reach the tolerance", "raise --tol")
    };
    let first = if fit.settings.refit { "leave out --refit" } else { "raise --lambda" };
    format!("As a rule {cause}: {first}, or {remedy}.")
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
