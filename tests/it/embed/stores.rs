//! No store appears where the source has none: the rest of an array lies on read-only pages.

use polylift::embed::cranelift::jit::JITModule;
use polylift::embed::{self, Embedder};
use polylift::frontend::c;
use polylift::{FloatMode, Options, Stage};

use super::text::{TwoArrays, define, native_builder, portable};

/// The bytes of each half of a mapping: a multiple of any page's size.
const HALF: usize = 4 << 20;
const N: usize = 403;

/// Runs a loop over `i < n` in which `a` is all zeros, and only `a[..writable]` may be stored to.
fn stores_only_to(writable: usize, (ty, size): (&str, usize), body: &str) {
    let source =
        format!("void f(int n, {ty} a[], {ty} b[]) {{ for (int i = 0; i < n; i++) {{ {body} }} }}");
    let mut b = vec![0u64; HALF / 8];
    // SAFETY: the mapping is new, and its second half lies within it.
    let middle = unsafe {
        let (open, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
        let middle = libc::mmap(std::ptr::null_mut(), 2 * HALF, open, kind, -1, 0).byte_add(HALF);
        assert_eq!(libc::mprotect(middle, HALF, libc::PROT_READ), 0);
        middle.cast::<u8>()
    };
    for bits in [512, 128] {
        let options = Options::new().max_vector_bits(bits).threads(2).float(FloatMode::Relaxed);
        let mut module = JITModule::new(native_builder());
        let embedder = Embedder::new(options.verify(true)).assume_no_faults();
        let (code, report) = define(&mut module, &embedder, portable(&source));
        // SAFETY: the function has this signature, and checks each access against its length.
        let ((), outcome) = embed::observe(|| unsafe {
            let (a, length) = (middle.sub(writable * size), HALF / size);
            let code = std::mem::transmute::<*const u8, TwoArrays>(code);
            code(N as i32, a, length, b.as_mut_ptr().cast(), length)
        });
        assert!(ran_lifted(&report, &outcome), "{source}: {:?}", report.fallback_reason(&outcome));
    }
    // SAFETY: nothing uses the mapping any more.
    unsafe { libc::munmap(middle.sub(HALF).cast(), 2 * HALF) };
}

#[test]
fn a_branch_that_is_never_taken_stores_nothing() {
    for ty in [("signed char", 1), ("int", 4), ("double", 8)] {
        for body in [
            "if (a[i] < 0) a[i] = 0;",
            "if (b[i] > a[0]) a[0] = b[i];",
            "b[i] += a[0]; if (b[i] < 0) a[0] += b[i];",
            "for (int j = 0; j < n; j++) if (a[i] > b[j]) a[i] = b[j];",
        ] {
            stores_only_to(0, ty, body);
        }
    }
}

#[test]
fn a_loop_that_never_runs_stores_nothing() {
    for body in [
        "b[i] = a[0]; for (int j = 1000; j < n; j++) a[0] += j;",
        "for (int j = 0; j < n; j++) { b[j] += a[i]; for (int k = 1000; k < n; k++) a[i] += k; }",
        "for (int j = 0; j < n; j++) for (int k = 1000; k < n; k++) a[i * n + j] += b[i * n + k] * b[k * n + j];",
    ] {
        stores_only_to(0, ("int", 4), body);
    }
}

#[test]
fn vectors_tiles_and_private_sums_stop_at_the_last_store() {
    for ty in [("unsigned char", 1), ("int", 4)] {
        stores_only_to(N, ty, "a[i] += b[i];");
        stores_only_to(3 * N - 1, ty, "a[3 * i] = b[i]; a[3 * i + 1] = b[i] + a[3 * i + 2];");
    }
    let histogram = "for (int j = 0; j < n; j++) a[b[i * n + j] & 255] += 1;";
    stores_only_to(1, ("int", 4), histogram);
    let triangle = "for (int j = 0; j < n; j++) for (int k = i + 1; k < n; k++)
        a[i * n + j] += b[i * n + k] * b[k * n + j];";
    stores_only_to(N * (N - 1), ("float", 4), triangle);
}

#[test]
fn emitted_c_keeps_a_store_behind_its_branch() {
    let source = "void f(int n, int a[n]) { for (int i = 0; i < n; i++) if (a[i] < 0) a[i] = 7; }";
    let text = polylift::emit(&c::parse(source, None).unwrap(), &Options::new(), Stage::C).unwrap();
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let stores: Vec<&[&str]> = lines.windows(2).filter(|pair| pair[1].starts_with("a[")).collect();
    assert_eq!(stores.len(), 1, "{text}");
    assert!(
        stores.iter().all(|pair| pair[0].starts_with("if (") && pair[1].ends_with("= 7;")),
        "{text}"
    );
}

/// Whether lifted loops ran, even if no plan could change them.
fn ran_lifted(report: &polylift::Report, outcome: &polylift::ir::Outcome) -> bool {
    let is_of_a_plan = |reason: String| {
        reason.contains("no transformation pays")
            || reason.contains("is not vectorised")
            || reason.contains("stays on one thread")
    };
    outcome.optimized() || report.fallback_reason(outcome).is_some_and(is_of_a_plan)
}
