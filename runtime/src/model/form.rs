use serde::{Deserialize, Serialize};

use super::is_default;

/// What one usage line says of a command's positionals, as far as any `--`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Form {
    /// It applies once an option of each of these sets is given. Members are option keys.
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Vec<Vec<String>>,
    /// Its places, in order.
    pub places: Vec<Place>,
}

/// The place of one positional in a [`Form`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Place {
    /// A positional's label, or the name that only this line uses.
    pub label: String,
    /// It may be left out.
    #[serde(skip_serializing_if = "is_default")]
    pub optional: bool,
    /// It takes any number of words.
    #[serde(skip_serializing_if = "is_default")]
    pub repeats: bool,
}

impl Form {
    /// It in the usual notation: `-d|-D`, `NAME`, `[NAME]` and `NAME...`.
    pub(crate) fn words(&self) -> Vec<String> {
        let place = |Place { label, optional, repeats }: &Place| {
            let dots = if *repeats { "..." } else { "" };
            if *optional { format!("[{label}]{dots}") } else { format!("{label}{dots}") }
        };
        self.needs.iter().map(|keys| keys.join("|")).chain(self.places.iter().map(place)).collect()
    }
}

impl Place {
    /// How a parser shares `words` out among `places`: each place that gets some, with how many.
    /// `None` if they are too few or too many.
    pub(crate) fn share<'a>(places: &[&'a Self], words: usize) -> Option<Vec<(&'a Self, usize)>> {
        let needed = places.iter().filter(|place| !place.optional).count();
        let mut spare = words.checked_sub(needed)?;
        let mut shares = Vec::new();
        for place in places {
            let extra = match place {
                Self { repeats: true, .. } => spare,
                Self { optional: true, .. } => spare.min(1),
                _ => 0,
            };
            spare -= extra;
            let count = if place.optional { extra } else { extra + 1 };
            if count > 0 {
                shares.push((*place, count));
            }
        }
        (spare == 0).then_some(shares)
    }
}
