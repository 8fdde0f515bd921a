#include <string.h>

#include "lib/text.h"
#include "tools/lbrlab/commands/accuracy/report.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/score/instruction.h"

enum { ROW_HEADING_WIDTH = 14 };

/* Rounds down, so that only a perfect score reads 100.0%. */
static void print_share(size_t part, size_t whole, int width)
{
    char share[sizeof "100.0%"] = "-";

    if (whole)
        text_set(share, sizeof share, "%zu.%zu%%", 100 * part / whole, 1000 * part / whole % 10);
    printf("%*s", width, share);
}

static bool has_column(const struct score *score, label answer)
{
    return score->answered[answer] || score->expected[answer];
}

static int column_width(const struct score *score, label answer)
{
    const int digits = snprintf(NULL, 0, "%zu", score->answered[answer]);
    const int letters = (int)strlen(label_name(answer));
    const int widest = digits > letters ? digits : letters;

    return widest + 1;
}

static void print_matrix_row(const struct score *score, label truth)
{
    printf("%-*s", ROW_HEADING_WIDTH, label_name(truth));
    for (label answer = 0; answer < LABEL_COUNT; answer++) {
        if (score->matrix[truth][answer])
            printf("%*zu", column_width(score, answer), score->matrix[truth][answer]);
        else if (has_column(score, answer))
            printf("%*s", column_width(score, answer), ".");
    }
    fputs(" |", stdout);
    print_share(score->matrix[truth][truth], score->answered[truth], 10);
    print_share(score->matrix[truth][truth], score->expected[truth], 7);
    putchar('\n');
}

static void print_matrix(const struct score *score)
{
    printf("%-*s", ROW_HEADING_WIDTH, "truth \\ answer");
    for (label answer = 0; answer < LABEL_COUNT; answer++)
        if (has_column(score, answer))
            printf("%*s", column_width(score, answer), label_name(answer));
    puts(" | precision recall");
    for (label truth = 0; truth < LABEL_COUNT; truth++)
        if (score->expected[truth])
            print_matrix_row(score, truth);
}

static void print_misses(const struct dataset *dataset, const struct score *score)
{
    const char *log = NULL;

    for (size_t i = 0; i < dataset->count; i++) {
        const struct labelled_record *entry = &dataset->entries[i];

        if (!is_miss(entry, score->classifier))
            continue;
        if (entry->log != log) {
            log = entry->log;
            fputs("\nMisses in ", stdout);
            print_safely(stdout, log);
            printf(":\n%7s %-8s %-8s %-34s %-16s %-16s %s\n", "id", "truth", "answer", "case", "from", "to",
                   "instruction at FROM");
        }

        const struct instruction_text instruction = describe_instruction(entry);

        printf("%7zu %-8s %-8s %-34s %16lx %16lx %s\n", i + 1, label_name(truth_for(entry, score->classifier)),
               label_name(entry->answers[score->classifier]), entry->case_name, entry->record.from, entry->record.to,
               instruction.assembly);
    }
}

static void print_headline(const struct score *score)
{
    print_safely(stdout, score->name);
    if (!score->records) {
        puts(": no types to score; only Architectural LBR records them");
        return;
    }
    printf(": %zu of %zu right (", score->right, score->records);
    print_share(score->right, score->records, 0);
    puts(")");
}

void report_as_text(const struct dataset *dataset, const struct score *scores, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!scores[i].records)
            continue;
        fputs("== ", stdout);
        print_safely(stdout, scores[i].name);
        putchar('\n');
        print_matrix(&scores[i]);
        print_misses(dataset, &scores[i]);
        putchar('\n');
    }
    for (size_t i = 0; i < count; i++)
        print_headline(&scores[i]);
    if (count > CLASSIFIER_OUTSIDE)
        printf("Of %zu captured records, it agrees with exact on %zu and with perf on %zu.\n", dataset->captured,
               outside_agreement(dataset, &scores[CLASSIFIER_OUTSIDE], CLASSIFIER_EXACT),
               outside_agreement(dataset, &scores[CLASSIFIER_OUTSIDE], CLASSIFIER_PERF));
    if (dataset->virtual_count)
        printf("%zu of the %zu records come from the virtual LBR, not from silicon.\n", dataset->virtual_count,
               dataset->count);
}
