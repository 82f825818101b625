//! Identifiers that stay as near to the user's names as C and WGSL allow.

use std::collections::BTreeSet;

/// The identifiers in scope.
#[derive(Clone)]
pub(super) struct Names(BTreeSet<String>);

impl Names {
    pub fn without(reserved: impl IntoIterator<Item = String>) -> Names {
        Names(reserved.into_iter().collect())
    }

    /// An identifier like `wanted` that is not in scope, and from now on is.
    pub fn claim(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if stem == "_" || stem.starts_with("__") || !stem.starts_with(|c: char| !c.is_ascii_digit())
        {
            stem.insert(0, 'v');
        }
        let mut name = stem.clone();
        for number in 1.. {
            if self.0.insert(name.clone()) {
                break;
            }
            name = format!("{stem}_{number}");
        }
        name
    }

    /// Keeps `name` from being claimed.
    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    pub fn release(&mut self, name: &str) {
        self.0.remove(name);
    }
}
