#include "qemu/host/machine.h"

#include "qemu/host/process.h"
#include "qemu/host/status.h"
#include "qemu/model/model.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_OWN_ARGUMENTS = 64,
    LONGEST_START_MS = 30000,
};

/* embedded.asm */
extern const uint8_t plugin_image[];
extern const uint64_t plugin_image_size;

struct command {
    const char *word[MOST_OWN_ARGUMENTS + MAX_REPEATS];
    size_t count;
};

/* Adds nothing if the value is NULL. */
static void add(struct command *command, const char *option, const char *value)
{
    if (value == NULL)
        return;
    command->word[command->count++] = option;
    command->word[command->count++] = value;
}

/*
 * Some CPUIDs never reach the model: those of Linux's unpacker, which would turn on five-level paging, and most in
 * ring 3, from which perf picks its table of events. SMAP is off for Linux, because with it TCG faults a far CALL in
 * ring 3.
 */
static const char *cpu_for_kernel(const char *cpu, enum image_kind kind)
{
    struct model *model = allocated(model_create(&(struct model_options){.cpu = cpu}));
    struct model_cpuid leaf = {0};

    model_cpuid(model, 1, 0, &leaf);
    model_destroy(model);
    return formatted("max,vendor=GenuineIntel,la57=off,smap=%s,family=%u,model=%u,stepping=%u",
                     kind == IMAGE_LINUX ? "off" : "on", (leaf.eax >> 8 & 0xF) + (leaf.eax >> 20 & 0xFF),
                     (leaf.eax >> 4 & 0xF) | (leaf.eax >> 12 & 0xF0), leaf.eax & 0xF);
}

static void add_kernel(struct command *command, const struct options *options, const struct kernel_image *image)
{
    add(command, "-kernel", options->image);
    add(command, "-append", image->command_line);
    add(command, "-initrd", image->initrd);
    add(command, "-bios", options->firmware);
    if (options->cpu == NULL)
        return;
    add(command, "-cpu", cpu_for_kernel(options->cpu, image->kind));
    /* By the host's clock a followed kernel would do little but take timer ticks, so its clock counts instructions. */
    add(command, "-icount", "shift=0");
}

/* QEMU's ends of what it shares with us. */
struct ends {
    int ram, serial, exit_port, debugger, monitor;
};

static struct command command_for(const struct options *options, const struct kernel_image *image,
                                  const struct ends *ends)
{
    struct command command = {.word = {options->qemu, "-nodefaults", "-no-user-config", "-no-reboot"}, .count = 4};

    add(&command, "-display", "none");
    add(&command, "-machine", "q35,memory-backend=ram,sata=off,smbus=off,i8042=off");
    add(&command, "-accel", options->kvm ? "kvm" : "tcg");
    add(&command, "-cpu",
        options->kvm           ? "host,migratable=no"
        : options->cpu != NULL ? "max,vendor=GenuineIntel"
                               : "max");
    add(&command, "-smp", formatted("%u", options->cpu != NULL ? model_core_count(options->cpu) : 1));
    add(&command, "-object",
        formatted("memory-backend-file,id=ram,size=%zuM,mem-path=%s,share=on", image->ram_mib, path_of(ends->ram)));
    add(&command, "-serial", formatted("file:%s", path_of(ends->serial)));
    add(&command, "-chardev", formatted("file,id=exit,path=%s", path_of(ends->exit_port)));
    /* QEMU's own exit device gives a pass the status of a fatal error, so a UART passes the byte on. Linux would probe
     * it. */
    if (image->kind != IMAGE_LINUX)
        add(&command, "-device", "isa-serial,index=3,iobase=0xf4,chardev=exit");
    add(&command, "-chardev", formatted("socket,id=debugger,fd=%d", ends->debugger));
    add(&command, options->kvm ? "-qmp" : "-gdb", "chardev:debugger");
    add(&command, "-chardev", formatted("socket,id=monitor,fd=%d", ends->monitor));
    add(&command, "-monitor", "chardev:monitor");
    if (options->kvm)
        add(&command, "-device", "isa-debug-exit,iobase=0x501");
    else
        command.word[command.count++] = "-S";
    if (image->kind == IMAGE_UEFI) {
        add(&command, "-bios", path_of(firmware_create(options->firmware, options->kvm)));
        add(&command, "-drive",
            formatted("if=none,id=disk,format=raw,cache=unsafe,file.locking=off,file=%s",
                      path_of(disk_create(options))));
        add(&command, "-device", "virtio-blk-pci,drive=disk,bootindex=0");
    } else {
        add_kernel(&command, options, image);
    }
    memcpy(command.word + command.count, options->qemu_arguments.word, options->qemu_arguments.count * sizeof(char *));
    command.count += options->qemu_arguments.count;
    return command;
}

/* These return QEMU's end. */
static int open_pipe(int *ours)
{
    int ends[2];

    if (pipe(ends) != 0)
        refuse("cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    *ours = ends[0];
    return ends[1];
}

static int open_socket(int *ours)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        refuse("cannot make a socket: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    *ours = ends[0];
    return ends[1];
}

static void *map_file(int file, size_t size)
{
    void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    return allocated(mapping != MAP_FAILED ? mapping : NULL);
}

/* The plugin greets us once it is loaded. False, with QEMU gone, if it never does. */
static bool start_with_plugin(struct machine *machine, struct command command)
{
    const int plugin = anonymous_file(0);
    const int trace = anonymous_file(sizeof *machine->trace);
    const int socket = open_socket(&machine->plugin);
    char greeting;

    if (!write_fully(plugin, plugin_image, plugin_image_size))
        refuse("cannot make a file in memory: %s", strerror(errno));
    setenv(TRACE_VARIABLE, formatted("%d %d", trace, socket), true);
    add(&command, "-plugin", path_of(plugin));
    machine->qemu = process_start(command.word, "qemu-system-x86");
    close(socket);
    if (poll(&(struct pollfd){.fd = machine->plugin, .events = POLLIN}, 1, LONGEST_START_MS) == 1 &&
        read(machine->plugin, &greeting, 1) == 1)
        machine->trace = map_file(trace, sizeof *machine->trace);
    else
        machine_end(machine);
    close(trace);
    close(plugin);
    return machine->trace != NULL;
}

struct machine machine_start(const struct options *options, const struct kernel_image *image)
{
    struct machine machine = {.ram_size = image->ram_mib << 20, .image = image};
    const struct ends ends = {.ram = anonymous_file(machine.ram_size),
                              .serial = open_pipe(&machine.serial),
                              .exit_port = open_pipe(&machine.exit_port),
                              .debugger = open_socket(&machine.debugger),
                              .monitor = open_socket(&machine.monitor)};
    const struct command command = command_for(options, image, &ends);

    machine.ram = map_file(ends.ram, machine.ram_size);
    fcntl(machine.serial, F_SETPIPE_SZ, SERIAL_BUFFER_BYTES);
    machine.lacks_plugin = options->cpu != NULL && !options->step_all && !start_with_plugin(&machine, command);
    if (machine.trace == NULL)
        machine.qemu = process_start(command.word, "qemu-system-x86");
    close(ends.ram);
    close(ends.serial);
    close(ends.exit_port);
    close(ends.debugger);
    close(ends.monitor);
    return machine;
}

void machine_end(const struct machine *machine)
{
    kill(machine->qemu, SIGKILL);
    process_wait(machine->qemu);
}
