//! Tests against oracles that share no code with the library: enumeration, and `num-bigint`.

/// Declares a test for each property, which gets random shapes and a budget. The fuzzer has its
/// own version of this macro.
macro_rules! properties {
    ($($cases:literal: fn $name:ident($($shape:ident: $dims:literal),+; $budget:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn property($($shape: Shape<$dims>),+) -> Result<()> {
                let $budget = &super::budget();
                $body
                Ok(())
            }
            super::check($cases, property as fn($(Shape<$dims>),+) -> Result<()>);
        }
    )*};
}

mod counting;
mod examples;
mod flow;
mod functions;
mod generator;
mod numbers;
mod operations;
mod rows;
mod shapes;

use super::Budget;
use quickcheck::{Gen, QuickCheck, Testable};

/// Runs a property on seeded inputs. `QUICKCHECK_TESTS` asks for more of them.
fn check(cases: u64, property: impl Testable) {
    let cases = std::env::var("QUICKCHECK_TESTS").map_or(cases, |text| text.parse().unwrap());
    let generator = Gen::from_size_and_seed(100, 0x5e75);
    QuickCheck::new().rng(generator).tests(cases).max_tests(cases).quickcheck(property);
}

fn budget() -> Budget {
    Budget::default()
}
