#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| polylift_fuzz::parsers::notation(text));
