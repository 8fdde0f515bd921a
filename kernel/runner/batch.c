#include "kernel/runner/batch.h"

#include "arch/borrow.h"
#include "arch/native.h"
#include "arch/window.h"
#include "kernel/runner/attempt.h"
#include "kernel/runner/measure.h"
#include "kernel/survey.h"

/* Copies, since a borrowed CPU sees only the image. */
static struct {
    struct image_layout image;
    struct options options;
    struct core_evidence core;
    struct lbr_caps caps;
    uint32_t position;
    bool on_boot_core;
    void (*work)(void);
    struct machine machine;
    bool finished;
    struct batch batch;
} job;

static void run_case(struct machine *machine, const struct catalog_entry *entry)
{
    bool last = false;

    for (uint32_t number = 1; !last; number++) {
        struct batch_attempt *attempt = &job.batch.attempts[job.batch.count++];

        attempt_run(machine, entry, number, &attempt->evidence);
        if (catalog_entry_holds(entry) && !job.on_boot_core)
            text_set(attempt->evidence.skipped, sizeof attempt->evidence.skipped,
                     "the firmware may reset or idle any but the boot core meanwhile");
        judge_attempt(&attempt->judgement, &job.core, &job.caps, &attempt->evidence);
        last = number == MAX_ATTEMPTS || attempt->evidence.skipped[0] != '\0' ||
               !outcome_wants_retry(attempt->judgement.outcome);
        attempt->last = last;
        job.batch.wants_hold = catalog_entry_holds(entry) && attempt->judgement.outcome == OUTCOME_PASS;
    }
}

static void run_cases(void)
{
    struct catalog_entry entry;

    while (!job.batch.wants_hold && job.batch.count + MAX_ATTEMPTS <= BATCH_ATTEMPTS &&
           catalog_next(&entry, &job.position, &job.options))
        run_case(&job.machine, &entry);
}

static void capture_again(void)
{
    struct batch_attempt *attempt = &job.batch.attempts[job.batch.count - 1];

    measure_capture(&job.machine, &attempt->evidence);
    attempt->evidence.fault = cpu_take_fault(&job.machine.cpu);
    attempt->evidence.smis = 0;
    judge_attempt(&attempt->judgement, &job.core, &job.caps, &attempt->evidence);
}

/* Whatever the work does, the firmware gets its APIC back: it needs its timer to show the verdict. */
static void run_borrowed(void)
{
    machine_take(&job.machine, native_cpu(), &job.core, &job.caps);
    job.finished = trap_guard(job.work);
    machine_give_back(&job.machine);
}

static void run_on_this_core(void)
{
    if (borrow_cpu(&job.image, run_borrowed) != BORROW_DONE)
        job.finished = false;
}

const struct batch *batch_run(const struct platform *platform, const struct options *options,
                              const struct core_evidence *core, const struct lbr_caps *caps, uint32_t *position)
{
    job.image = image_layout_of(platform);
    job.options = *options;
    job.core = *core;
    job.caps = *caps;
    job.position = *position;
    job.work = run_cases;
    job.batch.count = 0;
    job.batch.wants_hold = false;
    job.on_boot_core = core->number == platform->boot_core;
    if (!platform->run_on_core(core->number, run_on_this_core) || !job.finished)
        return NULL;
    *position = job.position;
    return &job.batch;
}

bool batch_capture_again(void)
{
    job.work = capture_again;
    run_on_this_core();
    return job.finished;
}
