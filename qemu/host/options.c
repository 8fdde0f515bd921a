#include "qemu/host/options.h"

#include "qemu/host/log_file.h"
#include "qemu/host/status.h"
#include "qemu/model/model.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_IDLE = 300,
    LONGEST_TIMEOUT = 1000000,
};

static const char help[] = "Usage: lbrlab-qemu [OPTION]... [IMAGE] [ARG...]\n"
                           "Run a guest under QEMU on a CPU with a virtual LBR. IMAGE is a UEFI application\n"
                           "(lbrlab.efi unless given), a Linux bzImage or a multiboot ELF. The ARGs are its\n"
                           "load options, after its name, or the kernel's command line.\n"
                           "\n"
                           "  --cpu NAME       the CPU to imitate (haswell); none is plain QEMU\n"
                           "  --accel kvm      use the host's own LBR through KVM, with no model (tcg)\n"
                           "  --fault NAME     give it a bug that a test suite should catch\n"
                           "  --quirk NAME     give it behaviour that a test suite should put up with\n"
                           "  --seed N         vary skid, delays and disturbances (1)\n"
                           "  --file FILE      put FILE beside the image\n"
                           "  --initrd FILE    the kernel's initial RAM disk, or multiboot module\n"
                           "  --pass TEXT      end with status 0 once the guest has printed TEXT\n"
                           "  --strict         fail if the model faults or does not know an MSR access\n"
                           "  --log FILE       also write the serial output to FILE; the last one becomes FILE.old\n"
                           "  --idle S         give up after S seconds of silence that the guest did not announce\n"
                           "                   (300, unless there is a --timeout)\n"
                           "  --timeout S      give up after S seconds in all; 0 waits for ever\n"
                           "  --stats          end with the most MSR accesses and instructions that a PMI took\n"
                           "  --step-all       let QEMU execute every instruction; much slower\n"
                           "  --qemu PATH      the QEMU to run (qemu-system-x86_64)\n"
                           "  --qemu-arg ARG   add ARG to its command line\n"
                           "  --firmware FILE  the UEFI firmware (OVMF)\n"
                           "  --list-cpus, --list-faults, --list-quirks, --help, --version\n"
                           "\n"
                           "--fault, --quirk, --file and --qemu-arg may be repeated.\n"
                           "The guest's serial output goes to standard output. The run ends at a line that\n"
                           "starts with \"# lbrlab: \" and a verdict, which gives the exit status:\n"
                           "0 PASS or DONE, 1 FAIL, 2 USAGE, 3 BROKEN or no verdict, 4 SKIP.\n";

static const struct option known_options[] = {
    {"cpu", required_argument, NULL, 'c'},
    {"fault", required_argument, NULL, 'f'},
    {"quirk", required_argument, NULL, 'q'},
    {"seed", required_argument, NULL, 's'},
    {"file", required_argument, NULL, 'i'},
    {"log", required_argument, NULL, 'l'},
    {"timeout", required_argument, NULL, 't'},
    {"stats", no_argument, NULL, 'T'},
    {"step-all", no_argument, NULL, 'S'},
    {"qemu", required_argument, NULL, 'e'},
    {"qemu-arg", required_argument, NULL, 'a'},
    {"firmware", required_argument, NULL, 'w'},
    {"list-cpus", no_argument, NULL, 'C'},
    {"list-faults", no_argument, NULL, 'F'},
    {"list-quirks", no_argument, NULL, 'Q'},
    {"help", no_argument, NULL, 'h'},
    {"initrd", required_argument, NULL, 'r'},
    {"pass", required_argument, NULL, 'p'},
    {"strict", no_argument, NULL, 'x'},
    {"accel", required_argument, NULL, 'k'},
    {"version", no_argument, NULL, 'V'},
    {"idle", required_argument, NULL, 'I'},
    {0},
};

static _Noreturn void exit_after_printing(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("cannot write to standard output: %s", strerror(errno));
    exit(STATUS_PASS);
}

static _Noreturn void print_list(enum model_list list)
{
    struct model_listing listing;

    for (size_t index = 0; model_list(list, index, &listing); index++)
        if (listing.cpu)
            printf("%-31s %-13s %s\n", listing.name, listing.cpu, listing.description);
        else
            printf("%-16s %s\n", listing.name, listing.description);
    exit_after_printing();
}

static const char *listed_name(enum model_list list, const char *kind, const char *name)
{
    if (model_find(list, name) < 0)
        refuse("there is no %s '%s'; --list-%ss names them", kind, name, kind);
    return name;
}

static void append(struct words *words, const char *option, const char *word)
{
    if (words->count == MAX_REPEATS)
        refuse("%s can be given at most %d times", option, MAX_REPEATS);
    words->word[words->count++] = word;
}

static uint64_t number(const char *option, const char *text, uint64_t greatest)
{
    char *end = NULL;

    errno = 0;

    const uint64_t value = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);

    if (!isdigit((unsigned char)text[0]) || *end || errno || value > greatest)
        refuse("%s needs a whole number from 0 to %" PRIu64 ", not '%s'", option, greatest, text);
    return value;
}

static const char *own_image(void)
{
    static const char *const places[] = {"lbrlab.efi", "../share/lbrlab/lbrlab.efi"};
    static char path[PATH_MAX + 32];
    char folder[PATH_MAX] = "";

    if (readlink("/proc/self/exe", folder, sizeof folder - 1) <= 0)
        refuse("cannot tell where this program is (%s); name the IMAGE", strerror(errno));

    char *name = strrchr(folder, '/');

    if (name)
        *name = '\0';
    for (size_t index = 0; index < sizeof places / sizeof places[0]; index++) {
        snprintf(path, sizeof path, "%s/%s", folder, places[index]);
        if (access(path, F_OK) == 0)
            return path;
    }
    refuse("there is no lbrlab.efi in %s or in %s/../share/lbrlab; run 'make image', or name an IMAGE", folder, folder);
}

/* Whether the first word can only be meant for lbrlab.efi, so that IMAGE has been left out. */
static bool is_guest_argument(const char *word)
{
    static const char *const commands[] = {"check", "info", "list", "sample"};

    if (access(word, F_OK) == 0)
        return false;
    for (size_t index = 0; index < sizeof commands / sizeof commands[0]; index++)
        if (strcmp(word, commands[index]) == 0)
            return true;
    return word[strspn(word, "abcdefghijklmnopqrstuvwxyz")] == '=';
}

static void take_option(struct options *options, int letter, const char *word)
{
    switch (letter) {
    case 'c':
        options->cpu = strcmp(optarg, "none") == 0 ? NULL : listed_name(MODEL_CPUS, "cpu", optarg);
        break;
    case 'k':
        options->kvm = strcmp(optarg, "kvm") == 0;
        if (!options->kvm && strcmp(optarg, "tcg") != 0)
            refuse("--accel is kvm or tcg, not '%s'", optarg);
        break;
    case 'f':
        append(&options->faults, "--fault", listed_name(MODEL_FAULTS, "fault", optarg));
        break;
    case 'q':
        append(&options->quirks, "--quirk", listed_name(MODEL_QUIRKS, "quirk", optarg));
        break;
    case 's':
        options->seed = number("--seed", optarg, UINT64_MAX);
        break;
    case 'i':
        append(&options->files, "--file", optarg);
        break;
    case 'r':
        options->initrd = optarg;
        break;
    case 'p':
        if (!*optarg || strlen(optarg) > LONGEST_PASS_TEXT)
            refuse("--pass needs a text of 1 to %d bytes", LONGEST_PASS_TEXT);
        options->pass = optarg;
        break;
    case 'x':
        options->strict = true;
        break;
    case 'l':
        break; /* see open_log() */
    case 'I':
        options->idle = (unsigned)number("--idle", optarg, LONGEST_TIMEOUT);
        break;
    case 't':
        options->timeout = (unsigned)number("--timeout", optarg, LONGEST_TIMEOUT);
        break;
    case 'T':
        options->stats = true;
        break;
    case 'S':
        options->step_all = true;
        break;
    case 'e':
        options->qemu = optarg;
        break;
    case 'a':
        append(&options->qemu_arguments, "--qemu-arg", optarg);
        break;
    case 'w':
        options->firmware = optarg;
        break;
    case 'C':
        print_list(MODEL_CPUS);
    case 'F':
        print_list(MODEL_FAULTS);
    case 'Q':
        print_list(MODEL_QUIRKS);
    case 'h':
        fputs(help, stdout);
        exit_after_printing();
    case 'V':
        puts("lbrlab-qemu " LBRLAB_VERSION);
        exit_after_printing();
    case ':':
        refuse("%s needs a value; see --help", word);
    default:
        refuse("unknown option '%s'; see --help", word);
    }
}

/* This comes before any other option can be refused, since a refused run must not leave an older log in place. */
static int open_log(int count, char *arguments[])
{
    const char **inputs = calloc((size_t)count + 2, sizeof *inputs);
    const char *path = NULL;
    size_t input_count = 0;
    bool only_prints = false;

    if (!inputs)
        refuse("out of memory");
    for (int letter; (letter = getopt_long(count, arguments, "+:h", known_options, NULL)) >= 0;) {
        only_prints |= strchr("CFQhV", letter) != NULL;
        if (letter == 'l')
            path = optarg;
        else if (strchr("irwea", letter)) /* these may name files */
            inputs[input_count++] = optarg;
    }
    inputs[input_count] = arguments[optind];

    const int log = path && !only_prints ? log_file_create(path, arguments[optind], inputs) : -1;

    free(inputs);
    optind = 0;
    return log;
}

void options_parse(struct options *options, int count, char *arguments[])
{
    const char *model_option = NULL;
    bool has_limit = false;

    *options = (struct options){.cpu = "haswell", .qemu = "qemu-system-x86_64", .seed = 1};
    options->log = open_log(count, arguments);
    for (;;) {
        const char *word = arguments[optind > 0 ? optind : 1];
        const int letter = getopt_long(count, arguments, "+:h", known_options, NULL);

        if (letter < 0)
            break;
        take_option(options, letter, word);
        if (strchr("cfqsTSx", letter))
            model_option = word;
        has_limit |= letter == 't' || letter == 'I';
    }
    if (!has_limit)
        options->idle = DEFAULT_IDLE;
    if (options->kvm && model_option)
        refuse("%s is for the virtual LBR; --accel kvm runs on the host's own CPU", model_option);
    if (options->kvm)
        options->cpu = NULL;
    if (!options->cpu && options->faults.count + options->quirks.count > 0)
        refuse("--fault and --quirk need a virtual LBR, which --cpu none leaves out");
    if (!options->cpu && options->strict)
        refuse("--strict needs a virtual LBR");
    options->image = optind < count && !is_guest_argument(arguments[optind]) ? arguments[optind++] : own_image();
    options->guest_arguments = arguments + optind;
}
