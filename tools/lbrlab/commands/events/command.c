#include "tools/lbrlab/commands/events/command.h"

#include <getopt.h>
#include <stdlib.h>

#include "tools/lbrlab/commands/events/list.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/events/compile.h"

static const char usage[] =
    "Usage: lbrlab events list [--cpu NAME] [DIR]\n"
    "       lbrlab events check DIR...\n"
    "DIR holds event files, laid out as perf's pmu-events or as Intel's perfmon.\n\n"
    "list shows the names that event= takes, with their raw codes; with DIR, as after 'make EVENTS=DIR'.\n"
    "  --cpu NAME  those of one CPU: skylake, alder-lake-e, GenuineIntel-6-55-4...\n\n"
    "check finds duplicate names, clashing codes, dangling references, and reserved or model-specific codes in a\n"
    "common file, for x86 and Arm. The exit status is 1 if it finds any, and 2 if there is nothing to read.\n";

static int list(const char *cpu, const char *folder)
{
    struct compiled_events own = {0};
    const struct event_catalog *catalog = folder != NULL ? &own.catalog : built_in_events();
    bool listed = folder == NULL || events_compile(&own, folder);

    own.catalog.next = built_in_events();
    if (listed && cpu != NULL)
        listed = list_events_of_cpu(catalog, cpu);
    else if (listed)
        list_all_events(catalog);
    compiled_events_free(&own);
    return listed ? EXIT_SUCCESS : EXIT_USAGE;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static size_t print_problems(const struct event_tree *tree, const char *path)
{
    size_t problems = 0;
    size_t events = tree->common.count;

    for (size_t severity = 0; severity < SEVERITY_COUNT; severity++) {
        for (size_t i = 0; i < tree->problems[severity].count; i++, problems++) {
            print_safely(stdout, tree->problems[severity].items[i]);
            putchar('\n');
        }
    }
    for (size_t i = 0; i < tree->set_count; i++)
        events += tree->sets[i].count;
    print_safely(stdout, path);
    printf(": %zu event%s in %zu file%s, %zu problem%s\n", events, plural(events), tree->file_count,
           plural(tree->file_count), problems, plural(problems));
    return problems;
}

static int check_tree(const char *path)
{
    struct event_tree tree;
    int status = EXIT_USAGE;

    if (tree_read(&tree, path)) {
        tree_check(&tree);
        status = print_problems(&tree, path) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    tree_free(&tree);
    return status;
}

static int worse(int left, int right)
{
    return left > right ? left : right;
}

/* perf's arch/ has no mapfile itself, but a tree for each architecture. */
static int check(const char *path)
{
    struct strings names = {0};
    bool has_trees = false;
    int status = EXIT_SUCCESS;

    if (!holds_mapfile(path))
        list_folder(&names, path);
    for (size_t i = 0; i < names.count; i++) {
        char *child = join_path(path, names.items[i]);

        if (holds_mapfile(child)) {
            has_trees = true;
            status = worse(status, check_tree(child));
        }
        free(child);
    }
    strings_clear(&names);
    return has_trees ? status : check_tree(path);
}

static int run(const char *action, const char *cpu, int count, char **folders)
{
    int status = EXIT_SUCCESS;

    if (text_equal(action, "list") && count <= 1)
        return list(cpu, count == 1 ? folders[0] : NULL);
    if (!text_equal(action, "check") || count == 0 || cpu != NULL) {
        print_error("say 'events list [--cpu NAME] [DIR]' or 'events check DIR...'");
        return EXIT_USAGE;
    }
    for (int i = 0; i < count; i++)
        status = worse(status, check(folders[i]));
    return status;
}

int events_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"cpu", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const char *cpu = NULL;

    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            cpu = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            return EXIT_SUCCESS;
        default:
            print_bad_option("events", option, argv[optind - 1]);
            return EXIT_USAGE;
        }
    }
    return optind < argc ? run(argv[optind], cpu, argc - optind - 1, argv + optind + 1) : run("", cpu, 0, NULL);
}
