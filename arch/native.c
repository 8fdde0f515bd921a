#include "arch/native.h"

/* In native_ops.asm, so that each of these instructions exists once. */
bool native_read_msr(void *unused, uint32_t msr, uint64_t *value);
bool native_write_msr(void *unused, uint32_t msr, uint64_t value);
struct cpuid_leaf native_cpuid(void *unused, uint32_t leaf);

static uint32_t read_mmio(void *unused, uint64_t address)
{
    (void)unused;
    return *(const volatile uint32_t *)(uintptr_t)address;
}

static void write_mmio(void *unused, uint64_t address, uint32_t value)
{
    (void)unused;
    *(volatile uint32_t *)(uintptr_t)address = value;
}

static uint64_t read_tsc(void *unused)
{
    (void)unused;
    return __builtin_ia32_rdtsc();
}

struct cpu native_cpu(void)
{
    static const struct cpu_ops ops = {
        .read_msr = native_read_msr,
        .write_msr = native_write_msr,
        .cpuid = native_cpuid,
        .read_mmio = read_mmio,
        .write_mmio = write_mmio,
        .read_tsc = read_tsc,
    };

    return (struct cpu){.ops = &ops};
}
