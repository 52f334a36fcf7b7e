//! Options as a map from names to values, read by the definitions of the command line's flags.

use clap::{Arg, ArgAction, Args, Command};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

/// An option, as the command line defines it.
pub struct Flag {
    /// The flag without its dashes, as in `min_score`.
    pub name: String,
    /// Its help, default and possible values.
    pub arg: Arg,
}

impl Flag {
    /// It takes no value on the command line, and true or false in a map.
    pub fn is_switch(&self) -> bool {
        !self.arg.get_action().takes_values()
    }

    /// It may be given several times, and so takes a list.
    pub fn is_repeatable(&self) -> bool {
        matches!(self.arg.get_action(), ArgAction::Append)
    }

    /// The words of a command line that give it `value`.
    fn words(&self, value: &Value) -> Result<Vec<String>, &'static str> {
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err("give a string or a number"),
        };
        let flag = self.arg.get_long().map(|long| format!("--{long}"));
        let values = match value {
            Value::Null => Vec::new(),
            Value::Bool(is_set) if self.is_switch() => return Ok(Vec::from_iter(flag.filter(|_| *is_set))),
            _ if self.is_switch() => return Err("give true or false"),
            Value::Array(all) if self.is_repeatable() => all.iter().map(text).collect::<Result<_, _>>()?,
            Value::Array(all) => {
                let entries = all.iter().map(text).collect::<Result<Vec<_>, _>>()?;
                if entries.iter().any(|entry| entry.contains(',')) {
                    return Err("an entry of this list cannot have a comma in it");
                }
                vec![entries.join(",")]
            }
            Value::Object(roles) if self.is_repeatable() && self.name == "model" => roles
                .iter()
                .map(|(role, model)| text(model).map(|model| format!("{role}={model}")))
                .collect::<Result<_, _>>()?,
            value => vec![text(value)?],
        };
        // With `=`, a value that starts with a dash stays a value.
        let start = flag.map(|flag| flag + "=").unwrap_or_default();
        Ok(values.iter().map(|value| format!("{start}{value}")).collect())
    }
}

fn command<T: Args>() -> Command {
    T::augment_args(Command::new("t2t").no_binary_name(true).disable_help_flag(true))
}

/// The options of `T`, in the order of its help.
pub fn flags<T: Args>() -> Vec<Flag> {
    let flag =
        |arg: &Arg| Flag { name: arg.get_long().unwrap_or(arg.get_id().as_str()).replace('-', "_"), arg: arg.clone() };
    command::<T>().get_arguments().map(flag).collect()
}

/// Reads options such as `{"task": "ner", "labels": ["city"], "min_score": 0.6}`, with the command line's checks.
///
/// A null is an option that is not given. A flag that can be repeated takes a list, and also answers to its plural.
/// `model` also takes a map from roles to models.
pub fn options<T: Args>(map: &Map<String, Value>) -> Result<T> {
    let (flags, mut words, mut operands) = (flags::<T>(), Vec::new(), vec!["--".to_owned()]);
    for (name, value) in map {
        let spelled = name.replace('-', "_");
        let by_plural =
            || flags.iter().find(|flag| flag.is_repeatable() && spelled.strip_suffix('s') == Some(&flag.name));
        let Some(flag) = flags.iter().find(|flag| flag.name == spelled).or_else(by_plural) else {
            let known = Vec::from_iter(flags.iter().map(|flag| flag.name.as_str())).join(", ");
            return Err(Error::Options(format!("`{name:.60}` is not an option; the options are {known}")));
        };
        let own =
            flag.words(value).map_err(|remedy| Error::Options(format!("invalid value for `{name}`: {remedy}")))?;
        if flag.arg.is_positional() { &mut operands } else { &mut words }.extend(own);
    }
    let matches = command::<T>().try_get_matches_from(words.into_iter().chain(operands));
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|error| {
        // The usage that follows is the command line's.
        let message = error.to_string();
        let cause = message.trim_start_matches("error: ").split("\nUsage:").next().unwrap_or_default();
        Error::Options(Vec::from_iter(cause.split_whitespace()).join(" "))
    })
}
