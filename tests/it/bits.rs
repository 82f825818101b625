//! Counts of bits, in the interpreter and at each width of vectors.

use polylift::ir::build::Builder;
use polylift::{Options, args, compile};

#[test]
fn bits_are_counted_as_rust_counts_them() {
    macro_rules! check {
        ($($ty:ty)*) => {$(
            let b = Builder::new("counts");
            let n = b.scalar::<i64>("n");
            let (x, counts) = (b.array::<$ty, 1>("x", n), b.array::<u32, 2>("counts", (3, n)));
            b.for_range(0, n, |i| {
                counts.set((0, i), x.get(i).count_ones());
                counts.set((1, i), x.get(i).leading_zeros());
                counts.set((2, i), x.get(i).trailing_zeros());
            });
            let function = b.finish().unwrap();
            let near_powers = (0..64).flat_map(|bit| [1u64 << bit, (1 << bit) - 1, !0 << bit, 0x1ff_ffff << bit]);
            let x = Vec::from_iter(near_powers.map(|bits| bits as $ty));
            let oracles = [<$ty>::count_ones, <$ty>::leading_zeros, <$ty>::trailing_zeros];
            let expected = Vec::from_iter(oracles.iter().flat_map(|count| x.iter().map(|x| count(*x))));
            let mut found = vec![0u32; expected.len()];
            function.interpret(args![x.len() as i64, &x[..], &mut found[..]]).unwrap();
            assert_eq!(found, expected, "{}", stringify!($ty));
            for bits in [0, 128, 256, 512] {
                let kernel = compile(&function, &Options::new().verify(true).max_vector_bits(bits)).unwrap();
                found.fill(99);
                kernel.call(args![x.len() as i64, &x[..], &mut found[..]]).unwrap();
                assert_eq!(found, expected, "{} at {bits} bits", stringify!($ty));
            }
        )*};
    }
    check!(i8 u8 i16 u16 i32 u32 i64 u64);
}
