#include "tools/lbrlab/commands/history/path.h"

#include "tools/lbrlab/common/safe_text.h"

struct repetition {
    size_t length, iterations;
    size_t span; /* the records that it stands for */
    bool open;
};

/* The repetition at the start of `records` that explains most of them; of equals, the shortest. */
static struct repetition find_repetition(const struct flow_record *records, size_t count)
{
    struct repetition best = {.length = 1, .iterations = 1, .span = 1};

    for (size_t length = 1; length <= PATH_LONGEST_LOOP && 2 * length <= count && !best.open; length++) {
        size_t end = length;

        while (end < count && records[end].branch == records[end - length].branch)
            end++;

        /* Part of an iteration is the way into the loop, unless the stack is what cut it short. */
        const size_t span = end == count ? end : end - end % length;

        if (end >= 2 * length && span > best.span)
            best =
                (struct repetition){.length = length, .iterations = end / length, .span = span, .open = end == count};
    }
    return best;
}

static void count_record(struct step_counts *counts, const struct flow_record *record)
{
    counts->records[record->prediction]++;
    counts->aborts += record->aborted;
    counts->timed += record->cycles > 0;
    counts->cycles += record->cycles;
}

static void count_loop(struct path_step *head, const struct flow_record *records, const struct repetition *loop)
{
    head->key.loop_length = loop->length;
    head->counts.iterations = loop->iterations;
    head->counts.open_loops = loop->open;
    for (size_t i = 0; i < loop->iterations; i++) {
        const struct flow_record *iteration = records + i * loop->length;
        uint64_t cycles = 0;
        size_t timed = 0;

        for (; timed < loop->length && iteration[timed].cycles > 0; timed++)
            cycles += iteration[timed].cycles;
        if (timed == loop->length) {
            head->counts.timed_iterations++;
            head->counts.iteration_cycles += cycles;
        }
    }
}

void path_of_branches(struct path *path, const struct flow_sample *sample)
{
    path->count = 0;
    for (size_t next = 0; next < sample->count;) {
        const struct flow_record *records = sample->records + next;
        const struct repetition found = find_repetition(records, sample->count - next);
        struct path_step *steps = path->steps + path->count;

        if (path->count + found.length > PATH_MAX_STEPS)
            return;
        for (size_t i = 0; i < found.length; i++) {
            steps[i] = (struct path_step){.key.branch = records[i].branch};
            for (size_t repeat = i; repeat < found.span; repeat += found.length)
                count_record(&steps[i].counts, &records[repeat]);
        }
        if (found.iterations > 1)
            count_loop(steps, records, &found);
        path->count += found.length;
        next += found.span;
    }
}

static void add_frame(struct path *path, const struct place *place)
{
    path->steps[path->count++] = (struct path_step){.key = {.symbol = place->symbol, .object = place->object}};
}

static bool is_in_kernel(const struct place *place)
{
    return place->address > INT64_MAX;
}

void path_of_calls(struct path *path, const struct flow_sample *sample, bool is_truncated)
{
    const size_t room = PATH_MAX_STEPS - 3;

    path->count = 0;
    if (is_truncated || sample->count > room)
        path->steps[path->count++] = (struct path_step){.key.is_gap = true};
    /* A caller is known by its call's FROM, which passes over stubs and tail calls as a frame pointer would. */
    for (size_t i = sample->count < room ? sample->count : room; i-- > 0;)
        add_frame(path, &sample->records[i].branch->from);
    /* No call leads into the kernel, so only a TO names the function that was left for it. */
    if (sample->count > 0 && is_in_kernel(&sample->ip) && !is_in_kernel(&sample->records->branch->to))
        add_frame(path, &sample->records->branch->to);
    add_frame(path, &sample->ip);
}

const char *frame_name(const struct step_key *key)
{
    if (key->is_gap)
        return "[truncated]";
    if (key->symbol != NULL)
        return safe_text(symbol_name(key->symbol));

    const char *object = safe_text(object_name(key->object));

    return object[0] == '[' ? object : intern_format("[%s]", object);
}
