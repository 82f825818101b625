//! Code that C calls, whose pointers have no lengths, on arrays that end where their memory does.

use super::widths;
use crate::frontend::c::parse;
use crate::ir::{RawArgument, RemarkKind, Value};
use crate::{Options, compile};

/// A multiple of any system's page.
const PAGE: usize = 1 << 16;

/// Bytes that lie just before a page that cannot be touched.
fn before_a_guard(bytes: &[u8]) -> (memmap2::MmapMut, RawArgument) {
    let mut memory = memmap2::MmapMut::map_anon(2 * PAGE).unwrap();
    memory[PAGE - bytes.len()..PAGE].copy_from_slice(bytes);
    // SAFETY: the page is part of the mapping, and no reference to it is used afterwards.
    let status =
        unsafe { libc::mprotect(memory[PAGE..].as_mut_ptr().cast(), PAGE, libc::PROT_NONE) };
    assert_eq!(status, 0);
    let first = RawArgument::array(memory.as_mut_ptr().wrapping_add(PAGE - bytes.len()), 0);
    (memory, first)
}

/// Calls `int f(int n, ..)` with `n` at 1000, and gives whether it ran in vectors.
#[track_caller]
fn returns(source: &str, arrays: &[&[u8]], expected: i32) -> bool {
    let (function, mut has_vectors) = (parse(source, None).unwrap().linked(), true);
    for bits in widths() {
        let kernel =
            compile(&function, &Options::new().verify(true).max_vector_bits(bits)).unwrap();
        let guarded = Vec::from_iter(arrays.iter().map(|bytes| before_a_guard(bytes)));
        let mut arguments = vec![RawArgument::scalar(1000)];
        arguments.extend(guarded.iter().map(|own| own.1));
        arguments.resize(function.arguments.len(), RawArgument::array(std::ptr::null::<u64>(), 0));
        // SAFETY: the arrays hold all that the source touches.
        let outcome = unsafe { kernel.call_raw(&arguments) }.unwrap();
        assert_eq!(outcome.value(), Some(Value::from(expected)), "at {bits} bits");
        has_vectors &= outcome.optimized()
            && kernel.report().remarks().iter().any(|own| own.kind() == RemarkKind::Vectorized);
    }
    has_vectors
}

/// Every third of the first 101 is set.
fn flags() -> Vec<u8> {
    Vec::from_iter((0..1000).map(|i| u8::from(i % 3 == 1 && i <= 100)))
}

#[test]
fn a_guarded_load_stays_in_its_array() {
    let sum = |element: &str| {
        format!(
            "int f(int n, char *on, char *a) {{ int s = 0; for (int i = 0; i < n; i++) if (on[i]) s += {element}; return s; }}"
        )
    };
    assert!(returns(&sum("a[i]"), &[&flags(), &[2; 101]], 68));
    returns(&sum("a[3 * i]"), &[&flags(), &[2; 301]], 68);
    returns(&sum("a[9 * i]"), &[&flags(), &[2; 901]], 68);
    returns(&sum("a[100 - i]"), &[&flags(), &[2; 100]], 68);
}

#[test]
fn a_guarded_store_stays_in_its_array() {
    let source = "int f(int n, char *on, unsigned char *a) {
        for (int i = 0; i < n; i++) if (on[i]) a[i] = (on[i] * 5 + 3) / 2 + i * i;
        return a[0] + a[1] + a[99] + a[100];
    }";
    returns(source, &[&flags(), &[9; 101]], 9 + 5 + 9 + 10_004 % 256);
}

#[test]
fn restrict_lets_a_gather_do_without_a_length() {
    let source = |qualifier: &str| {
        format!(
            "int f(int n, char *on, int *at, float *table, float *{qualifier} y) {{
                for (int i = 0; i < n; i++) {{
                    float x = on[i] ? table[at[i] - 2] : 1;
                    y[i] = x / (1 + x * x) + __builtin_sqrtf(x);
                }}
                return y[0] + y[100] + y[999];
            }}"
        )
    };
    let at = Vec::from_iter(flags().into_iter().map(|on| if on == 1 { 3 } else { 1 << 30 }));
    let arrays: [&[u8]; 4] =
        [&flags(), bytemuck::cast_slice(&at), bytemuck::cast_slice(&[0f32, 16.0]), &[0; 4000]];
    assert!(returns(&source("restrict"), &arrays, 7));
    assert!(!returns(&source(""), &arrays, 7));
}

fn address(array: &[i32], at: usize) -> usize {
    array[at..].as_ptr().expose_provenance()
}

#[test]
fn what_is_read_early_may_lie_before_its_pointer() {
    let (numbers, x) = (Vec::from_iter(0..2000), [0; 4000]);
    let rows = [address(&numbers, 0), address(&numbers, 1000), address(&numbers, 0)];
    let tensor = [address(&numbers, 501), rows[1..].as_ptr().expose_provenance()];
    for (body, expected) in [
        ("for (int i = 0; i < t->shape[-1]; i++) x[i] = i + 1;", 500),
        ("for (int i = 0; i < t->shape[n - 1001]; i++) x[i] = i + 1;", 500),
        ("for (int i = 0; i < n; i++) x[i] = t->rows[-1][i] * 3;", 1497),
        ("for (int r = -1; r < 1; r++) for (int i = 0; i < n; i++) x[i] += t->rows[r][i];", 1998),
        ("for (int i = 0; i < n; i++) if (t->shape[-2]) x[i] = t->rows[0][i];", 1499),
    ] {
        let source = format!(
            "struct tensor {{ int *shape; int **rows; }};
            int f(int n, struct tensor *t, int *x) {{ {body} return x[499]; }}"
        );
        returns(&source, &[bytemuck::cast_slice(&tensor), &x], expected);
    }
}

#[test]
fn a_jump_that_is_not_taken_leaves_a_pointer_in_use() {
    let source = "struct list { int *d; };
        int f(int n, struct list *t, int *x) {
            for (int r = 0; r < n; r++) { if (n > 5) { if (n > 5000) continue; } x[r] += t->d[r]; }
            return x[999];
        }";
    let numbers = Vec::from_iter(0..1000);
    returns(source, &[bytemuck::cast_slice(&[address(&numbers, 0)]), &[0; 4000]], 999);
}

#[test]
fn a_structure_is_read_only_if_the_source_reads_it() {
    for member in ["long", "int"] {
        let source = |rows: &str| {
            format!(
                "struct shape {{ {member} columns; long other; }};
                int f(int n, struct shape *t, int *x) {{
                    for (int r = 0; r < {rows}; r++)
                        for (int i = 0; i < t->columns; i++) x[r * t->columns + i] += r + i;
                    return x[999];
                }}"
            )
        };
        returns(&source("n - 1000"), &[&[], &[0; 4000]], 0);
        let shape = bytemuck::cast_slice(&[100i64, 0]);
        assert!(returns(&source("n - 990"), &[shape, &[0; 4000]], 108));
    }
}

#[test]
fn a_bound_that_the_source_does_not_read_is_not_read_early() {
    let (memory, _) = before_a_guard(&[1, 0, 0, 0]);
    let shape = memory.as_ptr().addr() + PAGE - 4;
    for bound in ["t->shape[1]", "t[1].rank"] {
        let source = format!(
            "struct tensor {{ int *shape; long rank; }};
            int f(int n, struct tensor *t, int *x) {{
                for (int r = 0; r < n; r++) {{
                    x[r] += t->shape[0];
                    if (n > 5000) for (int i = 0; i < {bound}; i++) x[i]++;
                }}
                return x[999];
            }}"
        );
        returns(&source, &[bytemuck::cast_slice(&[shape, 1]), &[0; 4000]], 1);
    }
}
