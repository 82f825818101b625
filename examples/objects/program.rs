unsafe extern "C" {
    fn blur(h: i32, w: i32, out: *mut f32, source: *const f32);
}

fn main() {
    let (mut source, mut out) = (vec![0.0; 600 * 800], vec![0.0; 600 * 800]);
    source[300 * 800 + 400] = 8.0;
    // SAFETY: each array has 600 rows of 800 elements.
    unsafe { blur(600, 800, out.as_mut_ptr(), source.as_ptr()) };
    println!("{}", out[300 * 800 + 401]);
}
