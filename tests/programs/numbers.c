/* Complex numbers, halves and the built-in functions on bits. */
#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static float complex turn(float complex z) { return z * I; }
static void show(double complex z) { printf("%.17g %.17g\n", isnan(creal(z)) ? 0.5 : creal(z), isnan(cimag(z)) ? 0.5 : cimag(z)); }

int main(void)
{
    double edges[] = { 0, 1.5, -3, INFINITY, NAN };
    uint64_t hash = 0;
    for (int k = 0; k < 625; k++) {
        double complex a = CMPLX(edges[k % 5], edges[k / 5 % 5]), b = CMPLX(edges[k / 25 % 5], edges[k / 125]);
        double complex results[] = { a * b, a / b, (float complex)a * (float complex)b, (float complex)a / (float complex)b, a * 2 - b, 1 - a };
        for (int r = 0; r < 6; r++) {
            double parts[2];
            memcpy(parts, results + r, sizeof parts);
            for (int part = 0; part < 2; part++)
                hash = hash * 31 + (isnan(parts[part]) ? 1 : isinf(parts[part]) ? 2 + (parts[part] > 0) : (int64_t)(parts[part] * 1e6));
        }
    }
    printf("%lu\n", hash);
    float complex wave[33], total = 0;
    for (int i = 0; i < 33; i++)
        wave[i] = i + 0.5f * I * (i % 4);
    for (int i = 0; i < 33; i++)
        total += wave[i] *= conjf(turn(wave[32 - i])) / 64;
    __imag__ total += 1;
    show(total);
    show(cabs(3 + 4 * I) + (total == 0 ? 1 : -I));

    hash = 0;
    for (uint32_t bits = 0; bits < 0x10000; bits += 29) {
        _Float16 half[3];
        uint16_t raw[3] = { bits };
        memcpy(half, raw, 2);
        float wide = half[0];
        half[1] = wide * 1.0004883f, half[2] = wide * (1 + 0x1p-11 + 0x1p-40);
        half[0] += 3;
        memcpy(raw, half, sizeof raw);
        if (!isnan(wide))
            hash = hash * 31 + raw[0] + 3 * raw[1] + 5 * raw[2] + (isinf(wide) ? 1 : (int64_t)(wide * 0x1p24));
    }
    printf("%lu\n", hash);

    hash = 0;
    for (uint64_t k = 1, x = 1; k < 300; k++, x = x * 6364136223846793005u + 1442695040888963407u) {
        uint64_t y = (x | 1) << k % 31 >> k % 7 | 1u << 30;
        hash = hash * 31 + __builtin_popcount(y) + 2 * __builtin_popcountll(y) + 3 * __builtin_clz(y) + 5 * __builtin_clzl(y >> k % 30)
            + 7 * __builtin_ctz(y) + 11 * __builtin_ctzll(y << k % 33) + 13 * __builtin_ffs(y & 0xff) + __builtin_parityl(y)
            + __builtin_bswap16(y) + __builtin_bswap32(y) + __builtin_bswap64(y);
    }
    printf("%lu\n", hash);
    return 0;
}
