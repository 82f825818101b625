//! How memory grows with the compiles of a process, and what loading a saved kernel takes.

use std::time::Instant;
use std::{env, fs};

use polylift::frontend::c;
use polylift::{Kernel, Options, args};

const COMPILES: usize = 100_000;

fn compile(source: &str, options: &Options) -> Kernel {
    let function = c::parse(source, None).expect("the source to parse");
    polylift::compile(&function, options).expect("the function to compile")
}

fn fastest_milliseconds(source: &str, options: &Options) -> f64 {
    let once = |_| {
        let start = Instant::now();
        compile(source, options);
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..3).map(once).fold(f64::INFINITY, f64::min)
}

/// The resident and the mapped memory of this process, where Linux tells them.
fn memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let lines =
        status.lines().filter(|line| line.starts_with("VmRSS") || line.starts_with("VmSize"));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

fn main() {
    if !env::args().any(|argument| argument == "--bench") {
        return;
    }
    let parts: [(&str, fn()); 2] = [("drop", compile_and_drop), ("load", load_saved)];
    let named = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    for (name, part) in parts {
        if named.is_empty() || named.iter().any(|word| word == name) {
            part();
        }
    }
}

fn load_saved() {
    let mut shares = Vec::new();
    for set in ["polybench", "apps", "everyday"] {
        let folder = format!("{}/benches/kernels/{set}", env!("CARGO_MANIFEST_DIR"));
        for file in fs::read_dir(folder).expect("the kernels") {
            let source = fs::read_to_string(file.expect("a kernel").path()).expect("its source");
            let bytes = compile(&source, &Options::new()).save().expect("the kernel to be saved");
            let once = |_| {
                let start = Instant::now();
                // SAFETY: the bytes are this program's own.
                let _kernel = unsafe { Kernel::load(&bytes) }.expect("the kernel to load");
                start.elapsed().as_secs_f64() * 1e3
            };
            let loading = (0..3).map(once).fold(f64::INFINITY, f64::min);
            shares.push(100.0 * loading / fastest_milliseconds(&source, &Options::new()));
        }
    }
    shares.sort_by(f64::total_cmp);
    let (median, most) = (shares[shares.len() / 2], shares[shares.len() - 1]);
    println!(
        "loading a saved kernel takes {median:.1}% of its compile time, and at most {most:.1}%"
    );
}

/// This comes first, while no freed memory could hide a leak.
fn compile_and_drop() {
    let mut a = vec![0; 1000];
    for k in 1..=COMPILES {
        let source =
            format!("void f(int n, int a[n]) {{ for (int i = 0; i < n; i++) a[i] = i + {k}; }}");
        compile(&source, &Options::new()).call(args![1000, &mut a]).expect("the call to succeed");
        assert_eq!(a[7], 7 + k as i32);
        if k == COMPILES / 100 || k == COMPILES {
            println!("after {k} compiles, calls and drops: {}", memory());
        }
    }
}
