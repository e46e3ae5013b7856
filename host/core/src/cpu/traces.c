/* The registers that a callee must save hold the caller's values again, and need no wiping. */
#include "cpu/traces.h"

#include "cpu/features.h"
#include "wipe.h"

/* The compiler learns of each register, since it may inline this at link time. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): an asm statement takes bare strings */
#define CLOBBER(instruction, name)       __asm__ volatile(instruction : : : name, "cc");
#define EIGHT(F, a, b, c, d, e, f, g, h) F(a) F(b) F(c) F(d) F(e) F(f) F(g) F(h)
#define LOW_SIXTEEN(F)                   EIGHT(F, 0, 1, 2, 3, 4, 5, 6, 7) EIGHT(F, 8, 9, 10, 11, 12, 13, 14, 15)
#define HIGH_SIXTEEN(F)                                                                            \
    EIGHT(F, 16, 17, 18, 19, 20, 21, 22, 23) EIGHT(F, 24, 25, 26, 27, 28, 29, 30, 31)

#if defined(MKL_X86_64)
#define ZERO(name)  CLOBBER("xor %%" #name ", %%" #name, #name)
#define ZERO_XMM(n) CLOBBER("pxor %%xmm" #n ", %%xmm" #n, "xmm" #n)
#define ZERO_ZMM(n) CLOBBER("vpxord %%zmm" #n ", %%zmm" #n ", %%zmm" #n, "xmm" #n)

/* The C library's memcpy() uses these too, whichever back end has run. */
static __attribute__((target("avx512f"))) void wipe_high_registers(void) {
    HIGH_SIXTEEN(ZERO_ZMM);
}

static void wipe_registers(unsigned features) {
    if (features & MKL_CPU_AVX512) {
        wipe_high_registers();
    }
    if (features & MKL_CPU_AVX2) {
        __asm__ volatile("vzeroupper");
    }
    LOW_SIXTEEN(ZERO_XMM);
    EIGHT(ZERO, rcx, rdx, rsi, rdi, r8, r9, r10, r11); /* rax has held the features */
}
#elif defined(MKL_ARMV8)
#define ZERO(n)        CLOBBER("mov x" #n ", #0", "x" #n)
#define ZERO_VECTOR(n) CLOBBER("movi v" #n ".16b, #0", "v" #n)

static void wipe_registers(unsigned features) {
    (void)features;
    LOW_SIXTEEN(ZERO_VECTOR);
    HIGH_SIXTEEN(ZERO_VECTOR);
    LOW_SIXTEEN(ZERO);
    ZERO(16);
    ZERO(17);
#if defined(__linux__) && !defined(__ANDROID__) /* other systems reserve it */
    ZERO(18);
#endif
}
#elif defined(MKL_ARMV7)
#define ZERO(n)        CLOBBER("mov r" #n ", #0", "r" #n)
#define ZERO_VECTOR(n) CLOBBER("vmov.i32 d" #n ", #0", "d" #n)

static void wipe_registers(unsigned features) {
    if (features & MKL_CPU_NEON) {
        LOW_SIXTEEN(ZERO_VECTOR);
        HIGH_SIXTEEN(ZERO_VECTOR);
    }
    ZERO(1); /* r0 has held the features */
    ZERO(2);
    ZERO(3);
    ZERO(12);
}
#else
static void wipe_registers(unsigned features) {
    (void)features;
}
#endif

void mkl_wipe_traces(void) {
    wipe_registers(mkl_cpu_features());
    mkl_wipe_stack();
}
