#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| polylift_fuzz::saved::check(bytes));
