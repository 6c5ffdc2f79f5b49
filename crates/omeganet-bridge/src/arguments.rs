//! Reads named arguments into the settings types, which alone know the options and their defaults.

use std::sync::LazyLock;

use omeganet::Settings;
use omeganet::assemble::DataSettings;
use omeganet_io::read::Sources;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::{Failure, Language, Result, Value, packing};

/// The arguments of one call. A job takes those that it knows, and [`finish`](Self::finish)es.
pub(crate) struct Arguments {
    pub language: Language,
    /// The call as source code.
    pub call: String,
    left: Vec<(String, Value)>,
    asked: Vec<String>,
}

/// The name of every option of a fit.
pub(crate) fn fit_options() -> &'static [String] {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        let types =
            [json!(Sources::default()), json!(DataSettings::default()), json!(Settings::default())];
        let names = types.iter().flat_map(fields).filter(|name| name != "expression");
        names.chain(["out", "no_report", "figure", "shard"].map(String::from)).collect()
    });
    &NAMES
}

fn fields(object: &Json) -> Vec<String> {
    object.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}

impl Arguments {
    pub fn new(language: Language, job: &str, mut given: Vec<(String, Value)>) -> Result<Self> {
        given.retain(|(_, value)| !matches!(value, Value::Null));
        for (name, _) in given.iter_mut().filter(|(name, _)| name == language.spell("lambda")) {
            *name = "lambda".into();
        }
        for (k, (name, _)) in given.iter().enumerate() {
            if name.is_empty() {
                refuse!("an option has no name; write it as name = value");
            } else if given[..k].iter().any(|(earlier, _)| earlier == name) {
                refuse!("{name} is given twice; give it once");
            }
        }
        // A fit on a cluster is recorded as the same fit on one machine.
        let call = language.call(if job == "plan" { "fit" } else { job }, &given);
        Ok(Self { language, call, left: given, asked: Vec::new() })
    }

    /// Settings with the thread count alone, which is needed before the job starts.
    pub fn threads(&self) -> Result<Settings> {
        let given = self.peek("threads").map(|value| self.read("threads", value, parse));
        Ok(Settings { threads: given.transpose()?, ..Settings::default() })
    }

    pub fn peek(&self, name: &str) -> Option<&Value> {
        self.left.iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    /// The argument as it is; [`Value::Null`] if it is not given.
    pub fn take(&mut self, name: &str) -> Value {
        self.asked.push(name.into());
        let at = self.left.iter().position(|(given, _)| given == name);
        at.map_or(Value::Null, |at| self.left.remove(at).1)
    }

    /// Gives an argument another value.
    pub fn put(&mut self, name: &str, value: Value) {
        self.take(name);
        self.left.push((name.into(), value));
    }

    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        match self.take(name) {
            Value::Null => Ok(None),
            value => self.read(name, &value, parse).map(Some),
        }
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let Some(found) = self.optional(name)? else {
            refuse!("{} is needed; give it", self.language.spell(name));
        };
        Ok(found)
    }

    /// An object that an earlier job packed.
    pub fn packed<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let Value::Bytes(bytes) = self.take(name) else {
            refuse!("{name} is not an object that omeganet made; give one");
        };
        packing::unpack(&bytes)
    }

    /// `defaults` with each field that has an argument of its name replaced.
    pub fn over<T: Serialize + DeserializeOwned>(&mut self, defaults: T) -> Result<T> {
        let mut object = json!(defaults);
        let given: Vec<(Value, String)> = (fields(&object).into_iter())
            .map(|name| (self.take(&name), name))
            .filter(|(value, _)| !matches!(value, Value::Null))
            .collect();
        if given.is_empty() {
            return Ok(defaults);
        }
        let set = |(value, name): &(Value, String)| value.json().map(|json| object[name] = json);
        if given.iter().try_for_each(set).is_some()
            && let Ok(settings) = T::deserialize(&object)
        {
            return Ok(settings);
        }
        // One by one, to find the argument that needs another reading or is wrong.
        let mut object = json!(defaults);
        given.iter().try_fold(defaults, |_, (value, name)| {
            self.read(name, value, |json| {
                object[name] = json;
                T::deserialize(&object)
            })
        })
    }

    /// Refuses the arguments that the job has not asked for.
    pub fn finish(&self) -> Result<()> {
        let Some((name, _)) = self.left.first() else { return Ok(()) };
        let likeness = |known: &&String| (1000.0 * strsim::jaro_winkler(known, name)) as u32;
        match self.asked.iter().max_by_key(likeness).filter(|known| likeness(known) >= 850) {
            Some(known) => {
                refuse!("there is no option {name}; did you mean {}?", self.language.spell(known))
            }
            None => refuse!("there is no option {name} here; leave it out"),
        }
    }

    /// Reads a value as it is, else as a list of one, else in lower case as the command line does.
    fn read<T>(
        &self,
        name: &str,
        value: &Value,
        mut parse: impl FnMut(Json) -> serde_json::Result<T>,
    ) -> Result<T> {
        let refusal = |why: &dyn std::fmt::Display| {
            let (shown, name) = (self.language.show("that", value), self.language.spell(name));
            Failure::from(omeganet::Error::Settings(format!("{name} cannot be {shown}: {why}")))
        };
        let json = value.json().ok_or_else(|| refusal(&"give a finite number, a flag or text"))?;
        parse(json.clone()).or_else(|error| {
            let lower = json.as_str().map(|text| text.to_lowercase().into());
            let mut others = [json!([json])].into_iter().chain(lower);
            others.find_map(|json| parse(json).ok()).ok_or_else(|| refusal(&expectation(&error)))
        })
    }
}

fn parse<T: DeserializeOwned>(json: Json) -> serde_json::Result<T> {
    serde_json::from_value(json)
}

/// What serde expected, without the names of Rust's types.
fn expectation(error: &serde_json::Error) -> String {
    let text = error.to_string();
    match text.rsplit_once("expected ").map(|(_, expected)| expected) {
        Some("usize" | "u64" | "u8") => "give a whole number, 0 or more".into(),
        Some("f64") => "give a number".into(),
        Some("string or map") => "give the name of one of its choices".into(),
        Some(expected) => format!("give {}", expected.replace('`', "\"")),
        None => text,
    }
}
