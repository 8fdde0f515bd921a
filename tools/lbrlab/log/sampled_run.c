#include "tools/lbrlab/log/sampled_run.h"

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/numbers.h"

enum { BROKEN_POINTS_NAMED = 3 };

struct search {
    uint32_t wanted;
    uint32_t runs;
    struct sampled_run current;
    struct sampled_run *found;
};

static void take_core(void *context, const struct core_evidence *core, const struct core_judgement *judgement)
{
    struct sampled_run *current = &((struct search *)context)->current;

    (void)judgement;
    current->has_identity = true;
    current->identity = core->identity;
}

static bool take_record(void *context, const char *text, struct text *error)
{
    return sampling_take(&((struct search *)context)->current.sampling, text, error);
}

static void end_run(void *context, const struct log_run *run)
{
    struct search *search = context;
    const bool has_session = search->current.sampling.has_session;
    const uint32_t sampling_runs = search->found->sampling_runs + has_session;

    /* A run without samples is kept too while there is no better, to say why there are none. */
    if (search->wanted != 0 ? run->number == search->wanted : has_session || sampling_runs == 0) {
        sampling_clear(&search->found->sampling);
        *search->found = search->current;
        search->found->run = *run;
    } else {
        sampling_clear(&search->current.sampling);
    }
    search->found->sampling_runs = sampling_runs;
    search->runs = run->number;
    search->current = (struct sampled_run){0};
}

static bool is_of_another_command(const struct log_run *run)
{
    for (enum method method = METHOD_SAMPLE; method <= METHOD_COUNT; method++) {
        if (text_equal(run->start.command, method_names[method]))
            return false;
    }
    return run->has_start;
}

bool sampled_run_read(struct sampled_run *sampled, int descriptor, uint32_t run_number,
                      const struct sample_visitor *observer, struct error *error)
{
    struct search search = {.wanted = run_number, .found = sampled};
    const struct log_visitor visitor = {
        .core = take_core, .other_record = take_record, .end_run = end_run, .context = &search};
    const struct log_run *run = &sampled->run;

    *sampled = (struct sampled_run){0};
    if (!log_read(&(struct log_input){.descriptor = descriptor}, &visitor, error))
        return false;
    sampling_finish(&sampled->sampling, observer);
    if (run_number > search.runs)
        error_add(error, "it has no run %u, only %u", run_number, search.runs);
    else if (sampled->sampling.has_session)
        return true;
    else if (is_of_another_command(run) && run->start.command[0] != '\0')
        error_add(error, "it has no samples: it is a log of '%s', not of 'sample'", run->start.command);
    else if (run->has_end && run->end.verdict != VERDICT_DONE)
        error_add(error, "it has no samples: the run ended in %s %s", verdict_name(run->end.verdict), run->end.reason);
    else
        error_add(error, "it has no samples that can be read; see what lbrlab check says of it");
    return false;
}

bool sampled_run_check_point(const struct sampled_run *sampled, struct point_choice choice, struct error *error)
{
    const struct logged_sampling *sampling = &sampled->sampling;

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (is_chosen_point(choice, &sampling->repeats[i].logged.repeat))
            return true;
    }
    return !choice.is_made ||
           error_add(error, "it has no point arg=%lu; lbrlab check lists those that it has", choice.arg);
}

bool sampled_run_check_method(const struct sampled_run *sampled, struct error *error)
{
    return sampled->sampling.session.method != METHOD_COUNT ||
           error_add(error, "it is a log of 'count', which has no branch stacks; lbrlab report shows its counts");
}

/* The verdict names only the first. */
static void warn_of_broken_points(const struct logged_sampling *sampling, struct strings *warnings)
{
    struct text names = LOCAL_TEXT(TEXT_LINE_SIZE);
    uint32_t broken = 0;

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        const struct sample_repeat *repeat = &sampling->repeats[i].logged.repeat;

        if (ending_is_broken(repeat->ending) && ++broken <= BROKEN_POINTS_NAMED) {
            text_add(&names, "%s", broken > 1 ? ", " : "");
            point_add_name(&names, &sampling->session, &sampling->benches[repeat->bench], repeat->arg);
        }
    }
    if (broken > 1)
        strings_add_format(warnings, "%u measurements crashed or timed out: %s%s", broken, names.data,
                           broken > BROKEN_POINTS_NAMED ? " and more; lbrlab check lists them" : "");
}

static void warn_of_calls(const struct sample_session *session, struct spoilt_calls calls, struct strings *warnings)
{
    if (calls.left_out > 0)
        strings_add_format(warnings, "left out: %lu call%s that an SMI or NMI disturbed", calls.left_out,
                           plural(calls.left_out));
    if (calls.cut > 0)
        strings_add_format(warnings, "the oldest records of %lu call%s were lost to the depth of %u", calls.cut,
                           plural(calls.cut), session->depth);
}

void sampled_run_list_warnings(const struct sampled_run *sampled, struct spoilt_calls calls, struct strings *warnings)
{
    const struct log_run *run = &sampled->run;

    if (sampling_losses(&sampled->sampling) != NULL)
        strings_add(warnings, sampling_losses(&sampled->sampling));
    if (run->damage_count > run->loss_count)
        strings_add(warnings, "the log is cut off or was changed; lbrlab check says where");
    else if (run->has_end && run->end.verdict != VERDICT_DONE)
        strings_add_format(warnings, "the run ended in %s %s", verdict_name(run->end.verdict), run->end.reason);
    warn_of_broken_points(&sampled->sampling, warnings);
    warn_of_calls(&sampled->sampling.session, calls, warnings);
}

bool sampled_run_is_of_another_command(const struct sampled_run *sampled)
{
    return sampled->sampling_runs == 0 && is_of_another_command(&sampled->run);
}
