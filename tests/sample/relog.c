/*
 * Usage: relog DEPTH <TEXT >LOG
 * Makes a log of the samples in the output of `perf script -F ip,brstack`, keeping the newest DEPTH records of each.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/log/samples.h"
#include "tools/lbrlab/common/array.h"

enum field {
    FIELD_FROM,
    FIELD_TO,
    FIELD_PREDICTION,
    FIELD_TRANSACTION,
    FIELD_ABORT,
    FIELD_CYCLES,
    FIELD_TYPE,
    FIELD_COUNT,
};

static struct sample_record parse_record(char *text)
{
    const char *fields[FIELD_COUNT];

    for (size_t i = 0; i < FIELD_COUNT; i++)
        fields[i] = text != NULL ? strsep(&text, "/") : "";

    struct sample_record record = {
        .from = strtoull(fields[FIELD_FROM], NULL, 16),
        .to = strtoull(fields[FIELD_TO], NULL, 16),
        .mispredicted = *fields[FIELD_PREDICTION] == 'M',
        .in_transaction = *fields[FIELD_TRANSACTION] == 'X',
        .aborted = *fields[FIELD_ABORT] == 'A',
        .cycles = (uint16_t)strtoul(fields[FIELD_CYCLES], NULL, 10),
    };

    for (enum lbrlab_class type = LBRLAB_CLASS_LIMIT - 1; type > LBRLAB_UNKNOWN; type--) {
        if (strcasecmp(fields[FIELD_TYPE], lbrlab_class_name(type)) == 0)
            record.branch_class = type;
    }
    return record;
}

static void parse_sample(struct sample *sample, char *line, uint32_t depth)
{
    char *rest;

    *sample = (struct sample){.ip = strtoull(line, &line, 16)};
    for (char *word = strtok_r(line, " \n", &rest); word != NULL && sample->count < depth;
         word = strtok_r(NULL, " \n", &rest))
        sample->records[sample->count++] = parse_record(word);
}

static void get_sample(void *samples, uint32_t index, struct sample *sample)
{
    *sample = ((const struct sample *)samples)[index];
}

static void put_line(void *context, const char *line)
{
    fprintf(context, "%s\r\n", line);
}

int main(int argc, char **argv)
{
    static struct sample_writer writer;
    const unsigned long depth = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    struct sample_repeat repeat = {.number = 1};
    struct sample *samples = NULL;
    struct log_writer log;
    char line[8192];

    if (depth == 0 || depth > LBR_MAX_DEPTH) {
        fputs("Usage: relog DEPTH <TEXT >LOG\n", stderr);
        return EXIT_FAILURE;
    }
    while (fgets(line, sizeof line, stdin) != NULL) {
        APPEND(samples, repeat.samples, (struct sample){0});
        parse_sample(&samples[repeat.samples - 1], line, (uint32_t)depth);
    }
    log_begin(&log, (struct line_sink){.put = put_line, .context = stdout}, &(struct log_header){.command = "sample"});
    log_session(&writer, &log,
                &(struct sample_session){.event = "cycles",
                                         .period = 1,
                                         .filter = FILTER_ANY | FILTER_USER,
                                         .depth = (uint32_t)depth,
                                         .has_mispredict = true,
                                         .has_cycles = true});
    log_bench(&writer, &(struct sample_bench){.name = "recording"});
    log_repeat(&writer, &repeat, &(struct sample_source){.get = get_sample, .context = samples});
    log_end(&log, VERDICT_DONE, "");
    free(samples);
    return EXIT_SUCCESS;
}
