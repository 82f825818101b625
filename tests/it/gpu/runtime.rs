//! Transfers, buffers that stay on the device, a device's limits, falling back and failing.

use polylift::gpu::{self, Buffer, Device, Kernel, Target, wgpu};
use polylift::ir::{Argument, CallError, Type};
use polylift::{ErrorKind, Options, args};

use super::{compile, device, parse};

const ADD: &str =
    "void f(int n, const int a[n], int b[n]) { for (int i = 0; i < n; i++) b[i] += a[i]; }";

/// A device of the test's own, opened as an application would, with no 64-bit types.
fn open(limits: wgpu::Limits) -> Option<Device> {
    device()?;
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Some(Device::from_wgpu(device, queue).unwrap())
}

fn only_on(device: Option<&Device>, source: &str) -> Option<Kernel> {
    compile(&parse(source), &Options::new(), device).unwrap()
}

fn or_on_cpu(device: &Device, source: &str) -> Kernel {
    gpu::compile(&parse(source), &Options::new(), &Target::new(device.clone())).unwrap()
}

fn contents<T: polylift::ir::Element>(buffer: &Buffer) -> Vec<T> {
    buffer.read().unwrap().as_slice().unwrap().to_vec()
}

#[test]
fn only_what_is_read_goes_in_and_only_what_is_written_comes_out() {
    let source = "void f(int n, const float a[n], float out[n], float sum[n], float unused[n]) {
        float t[n];
        for (int i = 0; i < n; i++) t[i] = 2 * a[i];
        for (int i = 0; i < n; i++) { out[i] = t[n - 1 - i]; sum[i] += t[i]; }
    }";
    let Some(kernel) = only_on(device().as_ref(), source) else { return };
    let (a, mut out, mut sum) = ([1.0f32, 2.0, 3.0], vec![9.0f32; 3], [1.0f32; 3]);
    let run = kernel.call(args![3, &a, &mut out, &mut sum, &mut [0.0f32; 3]]).unwrap();
    assert_eq!((&out[..], sum), (&[6.0, 4.0, 2.0][..], [3.0, 5.0, 7.0]));
    assert_eq!((run.bytes_in(), run.bytes_out()), (24, 24));

    // What the loops do not reach stays, and no loops at all are no reason to fall back.
    out.push(9.0);
    for n in [3, 0] {
        kernel.call(args![n, &a, &mut out, &mut sum, &mut [0.0f32; 3]]).unwrap();
        assert_eq!(out, [6.0, 4.0, 2.0, 9.0]);
    }
    let mut empty: [[f32; 0]; 4] = [[]; 4];
    let [a, b, c, d] = &mut empty;
    assert_eq!(kernel.call(args![0, a, b, c, d]).unwrap().reason(), None);
}

#[test]
fn buffers_stay_on_the_device_while_threads_share_a_kernel() {
    let device = device();
    let (Some(kernel), Some(device)) = (only_on(device.as_ref(), ADD), device) else { return };
    let a = Buffer::from_slice(&device, &[1, 2, 3]).unwrap();
    let add = |times: i32| {
        let mut b = Buffer::zeroed(&device, Type::I32, 3).unwrap();
        for _ in 0..times {
            let run = kernel.call(args![3, &a, &mut b]).unwrap();
            assert_eq!((run.bytes_in(), run.bytes_out()), (0, 0));
        }
        assert_eq!(contents::<i32>(&b), [times, 2 * times, 3 * times]);
    };
    std::thread::scope(|scope| (2..6).for_each(|times| _ = scope.spawn(move || add(times))));
}

#[test]
fn an_application_passes_its_own_device_and_buffer() {
    let source = "void f(int n, uint8_t a[n]) { for (int i = 0; i < n; i++) a[i] = 50 * i; }";
    let device = open(wgpu::Limits::default());
    let (Some(kernel), Some(device)) = (only_on(device.as_ref(), source), device) else { return };
    let create = |usage| {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size: 12, usage, mapped_at_creation: false };
        device.wgpu_device().create_buffer(&descriptor)
    };
    use wgpu::BufferUsages as Usages;
    let own = create(Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST);
    device.wgpu_queue().write_buffer(&own, 0, &[7; 12]);
    let view = |len| Buffer::from_wgpu(&device, own.clone(), Type::U8, len);
    kernel.call(args![7, &mut view(7).unwrap()]).unwrap();
    view(1).unwrap().write(&[1u8]).unwrap();
    assert_eq!(contents::<u8>(&view(9).unwrap()), [1, 50, 100, 150, 200, 250, 44, 7, 7]);

    assert!(view(13).unwrap_err().to_string().contains("has 12 bytes"));
    assert!(view(2).unwrap().write(&[1u16]).unwrap_err().to_string().contains("holds 2 of u8"));
    let unusable = Buffer::from_wgpu(&device, create(Usages::STORAGE), Type::U8, 1);
    assert!(unusable.unwrap_err().to_string().contains("COPY_SRC"));
    assert!(
        Buffer::zeroed(&device, Type::F32, usize::MAX).unwrap_err().to_string().contains("limit")
    );
}

#[test]
fn buffers_are_checked_like_slices() {
    let (Some(device), Some(other)) = (device(), open(wgpu::Limits::default())) else { return };
    let kernel = or_on_cpu(&device, ADD);
    let [a, mut b, mut foreign] =
        [&device, &device, &other].map(|d| Buffer::from_slice(d, &[1, 2]).unwrap());
    let refusal = |arguments: [Argument; 3]| kernel.call(arguments).unwrap_err().to_string();
    assert!(refusal(args![3, &a, &mut b]).contains("has 2 elements"));
    assert!(refusal(args![2, &a, &b]).contains("mutably"));
    assert!(refusal(args![2, &a, &mut foreign]).contains("another device"));
    let on_host = parse(ADD).interpret(args![2, &a, &mut b]);
    assert!(on_host.unwrap_err().to_string().contains("is on a GPU"));
}

#[test]
fn subscripts_in_a_buffer_are_checked_before_they_are_used() {
    let source = "void f(int n, const int at[n], const int a[n], int b[n]) {
        for (int i = 0; i < n; i++) b[i] = a[at[i]];
    }";
    let Some(device) = device() else { return };
    let kernel = or_on_cpu(&device, source);
    let [mut at, mut b] = [[2, 0, 1], [0; 3]].map(|x| Buffer::from_slice(&device, &x).unwrap());
    assert_eq!(kernel.call(args![3, &at, &[10, 20, 30], &mut b]).unwrap().reason(), None);
    assert_eq!(contents::<i32>(&b), [30, 10, 20]);
    at.write(&[0, 3, 0]).unwrap();
    let error = kernel.call(args![3, &at, &[10, 20, 30], &mut b]).unwrap_err();
    assert!(matches!(error, CallError::OutOfBounds { .. }), "{error}");
    assert_eq!(contents::<i32>(&b), [10, 10, 20]);
}

#[test]
fn grids_and_counts_of_dispatches_may_pass_the_limits() {
    let source = "void f(int steps, int n, unsigned a[n][n], unsigned b[n][n]) {
        for (int t = 0; t < steps; t++) {
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) b[i][j] += a[j][i] + t;
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] ^= b[n - 1 - i][0];
        }
    }";
    let device =
        open(wgpu::Limits { max_compute_workgroups_per_dimension: 2, ..Default::default() });
    let (Some(kernel), Some(device)) = (only_on(device.as_ref(), source), device) else { return };
    for (steps, n) in [(1, 101), (2100, 2)] {
        let [mut a, mut b] =
            [1, 7].map(|factor| Vec::from_iter((0..n * n).map(|k: u32| k * factor)));
        let (mut on_device, mut on_host) = (Buffer::from_slice(&device, &a).unwrap(), b.clone());
        kernel.call(args![steps, n, &mut on_device, &mut on_host]).unwrap();
        parse(source).interpret(args![steps, n, &mut a, &mut b]).unwrap();
        assert!(contents::<u32>(&on_device) == a && on_host == b);
    }
}

#[test]
fn a_grid_may_pass_65535_workgroups() {
    let source = "void f(int n, uint8_t a[n]) { for (int i = 0; i < n; i++) a[i] = i >> 17; }";
    let device =
        open(wgpu::Limits { max_compute_invocations_per_workgroup: 32, ..Default::default() });
    let Some(kernel) = only_on(device.as_ref(), source) else { return };
    let mut a = vec![0u8; 32 * 70_000];
    kernel.call(args![a.len(), &mut a]).unwrap();
    assert!(a.chunks(1 << 17).zip(0..).all(|(part, k)| part == vec![k; part.len()]));
}

#[test]
fn arrays_may_outnumber_bindings() {
    let source = "void f(int n, const int a[n], const int b[n], const char c[n], const short d[n],
                         const float e[n], const float g[n], int x[n], uint8_t y[n]) {
        for (int i = 0; i < n; i++) y[i] = x[i] += a[i] - b[i] + c[i] * d[i] + (int)(e[i] * g[i]);
    }";
    let device =
        open(wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..Default::default() });
    let (Some(kernel), Some(device)) = (only_on(device.as_ref(), source), device) else { return };
    let [a, mut x] = [[10, 20, 30], [1; 3]].map(|x| Buffer::from_slice(&device, &x).unwrap());
    let (b, c, d, e, mut y) = ([1, 2, 3], [-1i8, 2, -3], [300i16, 4, 5], [2.0f32; 3], [0u8; 3]);
    kernel.call(args![3, &a, &b, &c, &d, &e, &[1.0f32, 2.0, 3.0], &mut x, &mut y]).unwrap();
    assert_eq!((contents::<i32>(&x), y), (vec![-288, 31, 19], [224, 31, 19]));
}

#[test]
fn the_cpu_runs_what_the_device_cannot_compile() {
    let Some(device) = open(wgpu::Limits::default()) else { return };
    for (body, reason, last) in [
        ("for (int i = 1; i < n; i++) a[i] = a[i - 1] * 3 + 1;", "no parallel band", 13),
        ("for (int i = 0; i < n; i++) a[i] = sqrt(a[i] * 2.1);", "no f64", 2),
        ("for (int i = 0; i < n; i++) a[i] = a[i] * 5000000000L >> 32;", "no 64-bit integers", 3),
    ] {
        let source = format!("void f(int n, int a[n]) {{ {body} }}");
        let (kernel, mut a) =
            (or_on_cpu(&device, &source), Buffer::from_slice(&device, &[1, 2, 3]).unwrap());
        let run = kernel.call(args![3, &mut a]).unwrap();
        assert!(
            run.reason().unwrap().contains(reason) && kernel.reason().unwrap().contains(reason)
        );
        assert_eq!((contents::<i32>(&a)[2], run.parallel_share()), (last, None));

        let error = compile(&parse(&source), &Options::new(), Some(&device)).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.message().contains(reason),
            "{error}"
        );
    }
}

#[test]
fn the_cpu_runs_calls_that_overlap_or_are_too_large() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 256, ..Default::default() };
    let Some(device) = open(limits) else { return };
    let (kernel, strict) = (or_on_cpu(&device, ADD), only_on(Some(&device), ADD).unwrap());
    let reason =
        |arguments: [Argument; 3]| kernel.call(arguments).unwrap().reason().unwrap().to_owned();

    let mut a = [1, 2, 3, 4];
    assert!(reason([3.into(), (&mut a).into(), Argument::alias(1, 1)]).contains("overlap"));
    assert_eq!(a, [1, 3, 6, 10]);
    assert!(reason([2.into(), (&mut a).into(), Argument::alias(1, 2)]).contains("overlap"));
    assert_eq!(a, [1, 3, 7, 13]);
    let mut a = Buffer::from_slice(&device, &[1, 2, 3, 4]).unwrap();
    assert!(reason([3.into(), (&mut a).into(), Argument::alias(1, 1)]).contains("overlap"));
    let mut same = Buffer::from_wgpu(&device, a.wgpu_buffer().clone(), Type::I32, 4).unwrap();
    assert!(reason(args![4, &a, &mut same]).contains("overlap"));
    assert_eq!(contents::<i32>(&a), [2, 6, 12, 20]);

    let mut b = [1; 65];
    let error = strict.call(args![65, &[1; 65], &mut b]).unwrap_err();
    assert!(matches!(error, CallError::NotOnDevice { .. }) && b == [1; 65], "{error}");
    assert!(reason(args![65, &[1; 65], &mut b]).contains("limit of 256"));
    assert_eq!(b, [2; 65]);
}

#[test]
fn a_long_loop_is_never_cut_short() {
    let source = "void f(int n, int m, unsigned a[n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i] = a[i] * a[i] + j;
    }";
    let Some(device) = device() else { return };
    let kernel = or_on_cpu(&device, source);
    for m in [60_000u32, 65_534, 65_535, 65_536, 65_537, 600_000] {
        let mut a = Buffer::from_slice(&device, &[3u32; 2]).unwrap();
        let run = kernel.call(args![2, m, &mut a]).unwrap();
        let want = (0..m).fold(3u32, |x, j| x.wrapping_mul(x).wrapping_add(j));
        assert_eq!(contents::<u32>(&a), [want; 2]);
        assert!(run.reason().is_none_or(|reason| m > 60_000 && reason.contains("65,535")));
    }
}

#[test]
fn a_lost_device_is_an_error_that_changes_nothing() {
    let Some(device) = open(wgpu::Limits::default()) else { return };
    let (kernel, mut b) = (or_on_cpu(&device, ADD), [1, 2]);
    let mut resident = Buffer::from_slice(&device, &b).unwrap();
    let destroyed = Buffer::from_slice(&device, &b).unwrap();
    let fails = |arguments: [Argument; 3]| {
        let error = kernel.call(arguments).unwrap_err();
        assert!(matches!(error, CallError::DeviceFailed { .. }), "{error}");
    };
    destroyed.wgpu_buffer().destroy();
    fails(args![2, &destroyed, &mut b]);
    fails(args![2, &destroyed, &mut resident]);
    assert_eq!(contents::<i32>(&resident), [1, 2]);

    device.wgpu_device().destroy();
    fails(args![2, &[5, 5], &mut b]);
    fails(args![2, &[5, 5], &mut resident]);
    assert_eq!(b, [1, 2]);
    assert!(resident.read().unwrap_err().to_string().contains("lost"));
}
