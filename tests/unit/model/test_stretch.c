/* Blocks taken at once against the same steps one by one, on random code. */
#include "tests/support/random.h"
#include "tests/unit/model/support.h"

enum { MOST_BLOCKS = 300, ROUNDS = 40, CYCLES = 0x3C, INSERTS = 0x20CC, BOTH_RINGS = 0x430000, WITH_PMI = 0x100000 };

struct setting {
    const char *cpu, *quirk;
    uint32_t filter_msr;
    uint64_t filter;
};

static const struct setting settings[] = {
    {"knl", NULL, SELECT, 0},
    {"haswell", NULL, SELECT, 0x3C4},
    {"skylake", NULL, SELECT, 0},
    {"skylake", NULL, SELECT, 0x1F5},
    {"skylake", NULL, SELECT, 0x1FF},
    {"skylake", "kvm", SELECT, 0},
    {"ice-lake", "fused-from-compare", SELECT, 0},
    {"alder-lake", NULL, ARCH_CTL, ARCH_EVERYTHING},
    {"lunar-lake", NULL, ARCH_CTL, 0x38000F},
};

static struct model_block random_block(uint64_t *seed, uint8_t ring)
{
    const uint64_t from = 0x1000 + UINT64_C(16) * random_below(seed, 40);

    return (struct model_block){.plain = (unsigned)random_below(seed, 3) * 4,
                                .last = {.kind = (enum model_kind)random_below(seed, MODEL_FAR),
                                         .from = from,
                                         .to = from + 2 + UINT64_C(16) * random_below(seed, 3),
                                         .length = 2,
                                         .from_ring = ring,
                                         .to_ring = ring,
                                         .fused_length = 3}};
}

static void retire_one_by_one(const struct model_block *block)
{
    for (unsigned index = 0; index < block->plain; index++)
        retire_across(MODEL_PLAIN, block->last.from_ring, block->last.from_ring);
    model_retire(cpu, &block->last);
}

static uint64_t digest_of_registers(uint64_t digest)
{
    static const uint32_t bases[] = {PMC, FIXED_COUNTER, TOS, FROM, TO, INFO, ARCH_FROM, ARCH_TO, ARCH_INFO, LER_FROM};
    uint64_t value;

    for (size_t base = 0; base < COUNT(bases); base++)
        for (uint32_t msr = bases[base]; msr < bases[base] + 32 && model_rdmsr(cpu, msr, &value) == MODEL_OK; msr++)
            digest = (digest << 7 | digest >> 57) * 1000003 + value;
    return digest;
}

static uint64_t digest_of_run(const struct setting *setting, bool at_once)
{
    static const uint64_t events[] = {CYCLES, 0xC0, 0xC4, 0xC5, 0x20C4, INSERTS, 0x01E4};
    struct model_block blocks[MOST_BLOCKS];
    uint64_t seed = 1;
    uint64_t digest = 0;

    power_on(setting->cpu, setting->quirk);
    wrmsr(DEBUGCTL, setting->filter_msr == SELECT);
    wrmsr(setting->filter_msr, setting->filter);
    wrmsr(FIXED_CONTROL, 0x32);
    wrmsr(GLOBAL_CONTROL, BIT(33) | BIT(32) | 1);
    for (unsigned round = 0; round < ROUNDS; round++) {
        const size_t count = random_below(&seed, round % 2 ? MOST_BLOCKS : 3);
        const uint8_t ring = (uint8_t)(3 * random_below(&seed, 2));

        wrmsr(EVENT_SELECT, BOTH_RINGS | events[round % COUNT(events)]);
        for (size_t index = 0; index < count; index++)
            blocks[index] = random_block(&seed, ring);
        if (at_once)
            model_retire_blocks(cpu, blocks, count);
        for (size_t index = 0; !at_once && index < count; index++)
            retire_one_by_one(&blocks[index]);
        digest = digest_of_registers(digest);
        if (random_below(&seed, 2))
            retire_across(MODEL_FAULT, ring, 0);
    }
    return digest_of_registers(digest);
}

TEST(blocks_at_once_leave_what_their_steps_do)
{
    for (size_t index = 0; index < COUNT(settings); index++)
        assert_int_equal(digest_of_run(&settings[index], true), digest_of_run(&settings[index], false));
}

/* The worst that a stretch may hold: a far transfer, an event, and mispredicts for its other branches. */
static void retire_worst(const struct model_stretch *stretch)
{
    static uint64_t target;

    for (uint64_t index = 0; index < stretch->instructions; index++) {
        retire(index >= stretch->branches ? MODEL_PLAIN : index == 0 ? MODEL_FAR : MODEL_IND_JMP, 0x100, target += 16);
        if (index == 0)
            retire(MODEL_INTERRUPT, 0x100, 0x200);
    }
}

TEST(a_quiet_stretch_overflows_no_counter)
{
    static const uint64_t events[] = {CYCLES, 0xC0, 0xC4, 0xC5, INSERTS};
    uint64_t seed = 1;
    unsigned quiet = 0;

    for (unsigned round = 0; round < 2000; round++) {
        const uint64_t instructions = 1 + random_below(&seed, 6);
        const struct model_stretch stretch = {.instructions = instructions,
                                              .branches = random_below(&seed, instructions + 1)};

        power_on("skylake", NULL);
        wrmsr(DEBUGCTL, 1);
        wrmsr(EVENT_SELECT, BOTH_RINGS | WITH_PMI | events[round % COUNT(events)]);
        retire(round % 2 ? MODEL_RET : MODEL_PLAIN, 0x100, 0x200);
        wrmsr(PMC, UINT32_MAX - random_below(&seed, round % 3 ? 8 : 160));
        if (!model_is_quiet(cpu, &stretch))
            continue;
        quiet++;
        retire_worst(&stretch);
        assert_int_equal(rdmsr(GLOBAL_STATUS), 0);
    }
    assert_in_range(quiet, 500, 1500);
}

TEST(ring_0_is_quiet_for_a_counter_of_the_outer_rings)
{
    power_on("knl", NULL);
    wrmsr(PMC, UINT32_MAX);
    wrmsr(EVENT_SELECT, BRANCHES_WITH_PMI & ~BIT(17));
    assert_true(model_is_quiet(cpu, &(struct model_stretch){.instructions = 9, .branches = 9, .in_ring_0 = true}));
    assert_false(model_is_quiet(cpu, &(struct model_stretch){.instructions = 9, .branches = 9}));
    wrmsr(EVENT_SELECT, BRANCHES_WITH_PMI);
    assert_false(model_is_quiet(cpu, &(struct model_stretch){.instructions = 9, .branches = 9, .in_ring_0 = true}));
}
