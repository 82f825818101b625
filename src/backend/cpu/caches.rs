//! The sizes of the data caches, on processors that tell them only to the system.

/// In bytes, as `Machine` has them.
type Sizes = [Option<usize>; 3];

#[cfg(not(any(target_arch = "x86_64", target_vendor = "apple")))]
pub(super) fn sizes() -> Sizes {
    described_in("/sys/devices/system/cpu/cpu0/cache".as_ref())
}

/// Reads a folder in the layout of Linux.
#[cfg(any(test, not(target_vendor = "apple")))]
fn described_in(folder: &std::path::Path) -> Sizes {
    let cache = |index: usize| {
        let read = |name| std::fs::read_to_string(folder.join(format!("index{index}/{name}"))).ok();
        let kibibytes: usize = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        let level: usize = read("level")?.trim().parse().ok()?;
        (read("type")?.trim() != "Instruction" && kibibytes >= 4)
            .then_some((level, kibibytes << 10))
    };
    let caches = Vec::from_iter((0..6).filter_map(cache));
    [1, 2, 3].map(|level| caches.iter().find(|own| own.0 == level).map(|own| own.1))
}

/// Those of the fastest cores. A cluster of them shares the second cache, and there is no third.
#[cfg(all(not(target_arch = "x86_64"), target_vendor = "apple"))]
pub(super) fn sizes() -> Sizes {
    use std::ffi::{CStr, c_char, c_int};
    unsafe extern "C" {
        fn sysctlbyname(
            name: *const c_char,
            old: *mut usize,
            size: *mut usize,
            new: *mut u8,
            new_size: usize,
        ) -> c_int;
    }
    let read = |name: &CStr| {
        let (mut value, mut size) = (0, size_of::<usize>());
        // SAFETY: the name ends in a zero, and at most `size` bytes are written to `value`.
        let status =
            unsafe { sysctlbyname(name.as_ptr(), &mut value, &mut size, std::ptr::null_mut(), 0) };
        (status == 0 && value > 0).then_some(value)
    };
    let (shared, cores) = (read(c"hw.perflevel0.l2cachesize"), read(c"hw.perflevel0.cpusperl2"));
    [
        read(c"hw.perflevel0.l1dcachesize"),
        shared.zip(cores).map(|(bytes, cores)| bytes / cores),
        shared,
    ]
}

#[test]
fn the_data_caches_are_read_from_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let caches = [
        ["1", "Instruction", "192K"],
        ["1", "Data", "128K"],
        ["2", "Unified", "2048K"],
        ["3", "Unified", ""],
    ];
    for (index, values) in caches.iter().enumerate() {
        let own = folder.path().join(format!("index{index}"));
        std::fs::create_dir(&own).unwrap();
        for (name, value) in ["level", "type", "size"].iter().zip(values) {
            std::fs::write(own.join(name), format!("{value}\n")).unwrap();
        }
    }
    assert_eq!(described_in(folder.path()), [Some(128 << 10), Some(2 << 20), None]);
}
