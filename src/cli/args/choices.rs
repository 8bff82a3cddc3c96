//! Options that are one word from a list.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::Target;
use crate::options::named::Named;

fn choice<T: Named + Send + Sync>(
    value: impl Fn(&'static str, T) -> PossibleValue,
) -> impl TypedValueParser<Value = T> {
    let values = T::NAMES.iter().map(|&(name, variant)| value(name, variant));
    PossibleValuesParser::new(values).try_map(|name: String| T::from_name(&name))
}

pub fn named<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    choice(|name, _| PossibleValue::new(name))
}

pub fn target() -> impl TypedValueParser<Value = Target> {
    choice(|name, target: Target| PossibleValue::new(name).help(target.describe()))
}
