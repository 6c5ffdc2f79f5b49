//! Plates and limits as plain data. Files are tested with the command line.

use omeganet::assemble::{
    DataSettings, Inputs, Limit, Measured, Outcome, Plate, Reaction, assemble,
};

/// Four samples with these assays, at Ct values from 20 to 25.
fn plate(assays: &[&str]) -> Inputs {
    let reaction = |k: usize| Reaction {
        well: format!("A{k}"),
        sample: format!("s{}", k / assays.len()),
        gene: assays[k % assays.len()].into(),
        kind: String::new(),
        outcome: Outcome::Ct(20.1 + 0.23 * k as f64),
        labels: Vec::new(),
    };
    let reactions = (0..4 * assays.len()).map(reaction).collect();
    let plate = Plate { source: "plate".into(), reactions, ..Plate::default() };
    Inputs { expression: vec![Measured::Plate(plate)], ..Inputs::default() }
}

#[test]
fn genes_that_are_spelt_like_numbered_controls_stay() {
    let inputs = plate(&["NRT1.1", "NAC1", "NRT", "NTC2", "ACT2"]);
    let dataset = assemble(inputs, &DataSettings::default()).unwrap();
    assert_eq!(dataset.genes, ["NRT1.1", "NAC1", "ACT2"]);
}

#[test]
fn a_limit_that_leaves_no_value_is_named() {
    let limit = |value| Some(Limit::Value(value));
    let wrong_side = Inputs { lower_limit: limit(40.0), ..plate(&["A", "B"]) };
    let wrong_scale = Inputs { upper_limit: limit(4.0), ..plate(&["A", "B"]) };
    for (inputs, flag) in [(wrong_side, "--lower-limit"), (wrong_scale, "--upper-limit")] {
        let message = assemble(inputs, &DataSettings::default()).unwrap_err().to_string();
        assert!(message.contains(&format!("no value is left within {flag}")), "{message}");
    }
}
