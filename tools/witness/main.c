/* lbrlab-witness: the suite's ring-3 cases, with Linux's perf driver in place of ours. See docs/linux.md. */
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

#include "lib/check/explain.h"
#include "lib/check/tally.h"
#include "lib/log/writer.h"
#include "tools/witness/attempt.h"
#include "tools/witness/options.h"

/* The linker's note: three words, "GNU", and the id. */
extern const struct build_note {
    uint32_t name_size, id_size, type;
    char name[4];
    uint8_t id[];
} build_note __asm__("witness_build_note");

enum { BUILD_ID_BYTES = 8 };

struct session {
    struct witness_options options;
    struct log_writer log;
    struct tally tally;
    struct agreement agreement;
};

static void print_line(void *context, const char *line)
{
    fprintf(context, "%s\n", line);
}

static void begin_log(struct session *session, char *const *arguments)
{
    char options[TEXT_LINE_SIZE / 2];
    char build_id[2 * BUILD_ID_BYTES + 1]; /* the rest is cut off */
    struct text options_text = text_over(options, sizeof options);
    struct text id_text = text_over(build_id, sizeof build_id);

    for (; *arguments != NULL; arguments++)
        text_add(&options_text, "%s%s", options_text.length != 0 ? " " : "", *arguments);
    text_add_hex(&id_text, build_note.id, build_note.id_size);
    log_begin(&session->log, (struct line_sink){print_line, stdout},
              &(struct log_header){LBRLAB_VERSION, build_id, "check", options, __rdtsc()});
}

static void examine_core(struct session *session, struct core *core)
{
    const struct line_sink notes = log_notes(&session->log);

    fflush(stdout);
    if (!system_move_to(core))
        sink_line(&notes, "warning: cannot keep to core %u", core->evidence.number);
    system_identify(core);
    if (identity_is_intel(&core->evidence.identity))
        attempt_probe(core);
    judge_core(&core->judgement, &core->evidence);
    log_core(&session->log, &core->evidence);
    explain_core(&notes, &core->evidence, &core->judgement);
    tally_core(&session->tally, &core->judgement);
}

static void note_observation(void *context, const char *name, const char *value)
{
    const struct line_sink notes = log_notes(context);

    sink_line(&notes, "observed %s: %s", name, value);
}

static void add_agreement(struct agreement *total, const struct agreement *part)
{
    total->kept += part->kept;
    total->dropped += part->dropped;
    total->differing += part->differing;
    total->kept_types |= part->kept_types;
}

/* True if it was the last attempt. */
static bool try_subject(struct session *session, const struct core *core, const struct subject *subject,
                        uint32_t number)
{
    const struct line_sink notes = log_notes(&session->log);
    const struct lbr_caps *caps = &core->judgement.caps;
    struct attempt attempt = {core, subject, session->options.strict, notes, .evidence = {.attempt = number}};
    const struct evidence *evidence = &attempt.evidence;
    struct judgement judgement;
    char reason[TEXT_LINE_SIZE / 2];
    struct text text = text_over(reason, sizeof reason);

    text_set(attempt.evidence.name, CASE_NAME_SIZE, "%s", subject->name);
    attempt_run(&attempt);
    judge_attempt(&judgement, &core->evidence, caps, evidence);

    const bool last = number == MAX_ATTEMPTS || !outcome_wants_retry(judgement.outcome);
    const enum outcome outcome = tally_attempt(&session->tally, evidence, &judgement, last);

    add_agreement(&session->agreement, &attempt.agreement);
    log_attempt(&session->log, core->evidence.number, evidence);
    list_observations(&(struct observer){note_observation, &session->log}, caps, evidence, &judgement);
    explain_briefly(&text, evidence, &judgement);
    if (!last) {
        sink_line(&notes, "%s, attempt %u: %s; trying again", evidence->name, number, reason);
        return false;
    }
    if (outcome != OUTCOME_PASS && outcome != OUTCOME_SKIP)
        explain_failure(&notes, caps, evidence, &judgement);
    log_result(&session->log, core->evidence.number, evidence->name, outcome, reason,
               tally_has_failed(&session->tally));
    return true;
}

static void run_on_core(struct session *session, const struct core *core)
{
    struct subject subject;

    system_move_to(core);
    for (uint32_t position = 0; catalog_next(&subject, &position, &session->options.selection);) {
        fflush(stdout);
        for (uint32_t number = 1; !try_subject(session, core, &subject, number);)
            number++;
    }
}

static void explain_agreement(const struct line_sink *sink, const struct agreement *agreement)
{
    const uint32_t agreed = agreement->kept + agreement->dropped;
    char types[TEXT_LINE_SIZE / 2];
    struct text text = text_over(types, sizeof types);

    if (agreed + agreement->differing == 0)
        return;
    for (uint32_t type = 0; type < LINUX_TYPE_COUNT; type++) {
        if (agreement->kept_types >> type & 1)
            text_add(&text, " %s", linux_type_name(type));
    }
    sink_line(sink, "types: Linux and the perf policy agree on %u of %u records; both drop %u", agreed,
              agreed + agreement->differing, agreement->dropped);
    sink_line(sink, "types seen:%s", types);
}

static enum verdict run_session(struct session *session, char *const *arguments, struct text *reason)
{
    const struct line_sink notes = log_notes(&session->log);
    struct core cores[MAX_CORE_TYPES];

    if (!witness_options_parse(&session->options, arguments, reason))
        return VERDICT_USAGE;

    const uint32_t count = system_find_cores(cores);

    for (uint32_t i = 0; i < count; i++)
        examine_core(session, &cores[i]);
    if (session->tally.usable_cores != 0)
        log_plan(&session->log, session->tally.usable_cores * catalog_count(&session->options.selection));
    for (uint32_t i = 0; i < count; i++) {
        if (cores[i].judgement.verdict == VERDICT_PASS)
            run_on_core(session, &cores[i]);
    }
    explain_tally(&notes, &session->tally);
    explain_agreement(&notes, &session->agreement);
    return tally_verdict(&session->tally, reason);
}

/* The kernel gives init the words of its own command line that it has no use for, such as nokaslr. */
static void drop_bare_words(char **arguments)
{
    char **kept = arguments;

    for (; *arguments != NULL; arguments++) {
        if (strchr(*arguments, '=') != NULL)
            *kept++ = *arguments;
    }
    *kept = NULL;
}

int main(int count, char **arguments)
{
    static struct session session;
    const bool is_init = system_is_init();
    char reason[TEXT_LINE_SIZE];
    struct text text = text_over(reason, sizeof reason);

    if (count > 1 && !is_init && (text_equal(arguments[1], "--help") || text_equal(arguments[1], "-h")))
        return fputs(witness_usage, stdout) == EOF;
    if (count > 1 && !is_init && text_equal(arguments[1], "--version"))
        return puts("lbrlab-witness " LBRLAB_VERSION) == EOF;
    arguments += count > 0;
    if (is_init) {
        system_start_as_init();
        drop_bare_words(arguments);
    }
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    begin_log(&session, arguments);

    const enum verdict verdict = run_session(&session, arguments, &text);

    log_end(&session.log, verdict, reason);
    fflush(stdout);
    if (is_init)
        system_power_off();
    if (!ferror(stdout))
        return verdict_exit_status(verdict);
    fputs("lbrlab-witness: the log could not be written\n", stderr);
    return verdict_exit_status(VERDICT_BROKEN);
}
