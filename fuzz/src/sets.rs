//! Operations on sets against enumeration.

/// Makes a table of the properties, each of which draws its shapes.
macro_rules! properties {
    ($($cases:literal: fn $name:ident($($shape:ident: $dims:literal),+; $budget:ident) $body:block)*) => {
        pub const PROPERTIES: &[fn(&mut crate::Rng) -> Result<()>] = &[$(|random| {
            $(let $shape: Shape<$dims> = crate::Arbitrary::arbitrary(random);)+
            println!("{}: {:#?}", stringify!($name), ($(&$shape),+));
            let $budget = &super::budget();
            $body
            Ok(())
        }),*];
    };
}

#[path = "../../src/presburger/tests/generator.rs"]
pub mod generator;
#[path = "../../src/presburger/tests/operations.rs"]
mod operations;

use crate::Rng;
use crate::presburger::{Budget, Error};

fn budget() -> Budget {
    Budget::new(3_000_000)
}

pub fn check(bytes: &[u8]) {
    let mut random = Rng::from_bytes(bytes);
    let property = random.choose(operations::PROPERTIES).unwrap();
    match property(&mut random) {
        Ok(()) | Err(Error::BudgetExhausted) => {}
        Err(error) => panic!("{error}"),
    }
}
