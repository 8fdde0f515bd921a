#include "tools/lbrlab/judge/sampling.h"

#include "lib/sample/explain.h"

void explain_sampling(const struct line_sink *sink, const struct run_report *report)
{
    const struct logged_sampling *sampling = &report->sampling;

    /* Where there is a core, its description says the same. */
    if (sampling->synthetic && report->core_count == 0)
        sink_line(sink, "from the virtual LBR: mispredict flags and cycle counts are synthetic");
    explain_session(sink, &sampling->session);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct sample_bench *bench = &sampling->benches[i];
        const char *build_id = hex_text(bench->build_id, bench->build_id_size);

        if (sampling->has_bench[i])
            sink_line(sink, "  %s: %s%s%s", bench->name, bench->built_in ? "built in, " : "",
                      build_id[0] != '\0' ? "build id " : "no build id", build_id);
    }
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        const struct logged_repeat *entry = &sampling->repeats[i];
        const struct sample_repeat *repeat = &entry->logged.repeat;

        explain_repeat(sink, &sampling->session, &sampling->benches[repeat->bench], repeat);
        if (entry->intact_samples < repeat->samples)
            sink_line(sink, "  warning: the log has lost %u of its samples", repeat->samples - entry->intact_samples);
    }
}
