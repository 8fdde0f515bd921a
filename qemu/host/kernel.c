#include "qemu/host/kernel.h"

#include "qemu/host/process.h"
#include "qemu/host/status.h"
#include "qemu/model/model.h"

#include <argz.h>
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#define MULTIBOOT_MAGIC UINT32_C(0x1BADB002)

/* Offsets are those of Linux's boot protocol. */
enum {
    SETUP_SECTORS = 0x1F1,
    SETUP_PARAGRAPHS = 0x1F4,
    SETUP_SIGNATURE = 0x202,
    SETUP_VERSION = 0x206,
    SETUP_LOAD_FLAGS = 0x236,
    SETUP_LONGEST_COMMAND_LINE = 0x238,
    SETUP_UNPACKED_SIZE = 0x260,
    FIRST_VERSION_WITH_FLAGS = 0x20C,
    LOAD_FLAG_64_BIT = 1,
};

enum {
    HEAD_BYTES = 8192, /* a multiboot header lies within them */
    MIB = 1 << 20,
    MOST_KERNEL_MIB = 512,
    MOST_INITRD_MIB = 256,
    /* The initrd is in RAM once packed and once unpacked, and Linux lets its files fill only half. */
    RAM_PER_INITRD_BYTE = 8,
    LONGEST_MULTIBOOT_COMMAND_LINE = 4095,
};

struct head {
    const char *path;
    uint8_t bytes[HEAD_BYTES];
    size_t file_size;
};

/* Linux's NMI watchdog keeps a counter running, so with it the whole boot would be followed. */
static const char default_linux_arguments[] = "console=ttyS0 nmi_watchdog=0 panic=-1";

static uint32_t field(const struct head *head, size_t offset, size_t size)
{
    uint32_t value = 0;

    memcpy(&value, head->bytes + offset, size);
    return value;
}

static const char *join(char *const *words, size_t longest)
{
    char *line = NULL;
    size_t size = 0;

    if (argz_create(words, &line, &size) != 0 || size > longest + 1)
        refuse("the kernel's command line is longer than %zu bytes", longest);
    argz_stringify(line, size, ' ');
    return size > 0 ? line : "";
}

static void inspect_linux(struct kernel_image *image, const struct head *head, const struct options *options)
{
    const uint64_t size =
        (field(head, SETUP_SECTORS, 1) + UINT64_C(1)) * 512 + field(head, SETUP_PARAGRAPHS, 4) * UINT64_C(16);
    const size_t unpacked_mib = field(head, SETUP_UNPACKED_SIZE, 4) / MIB;

    if (field(head, SETUP_VERSION, 2) < FIRST_VERSION_WITH_FLAGS ||
        !(field(head, SETUP_LOAD_FLAGS, 2) & LOAD_FLAG_64_BIT))
        refuse("%s is not an x86-64 kernel of Linux 3.8 or later", head->path);
    /* The size is rounded up to a paragraph. */
    if (head->file_size + 16 <= size)
        refuse("the kernel %s is cut short", head->path);
    if (unpacked_mib > MOST_KERNEL_MIB)
        refuse("the kernel %s unpacks to more than %d MiB", head->path, MOST_KERNEL_MIB);
    /* A second core would start with no IDT, which patched sites need; without patches the boot takes minutes. */
    if (options->cpu != NULL && model_core_count(options->cpu) > 1)
        refuse("Linux runs only on a CPU with one core, which %s is not; try alder-lake", options->cpu);
    image->kind = IMAGE_LINUX;
    image->ram_mib += unpacked_mib;
    image->command_line = options->guest_arguments[0] != NULL
                              ? join(options->guest_arguments, field(head, SETUP_LONGEST_COMMAND_LINE, 2))
                              : default_linux_arguments;
    if (strstr(image->command_line, "console=ttyS0") == NULL)
        complain("without console=ttyS0 among its arguments, Linux may print nothing");
    if (options->cpu != NULL && strstr(image->command_line, "nmi_watchdog=0") == NULL &&
        strstr(image->command_line, "nowatchdog") == NULL)
        complain("without nmi_watchdog=0 among its arguments, Linux may keep a counter on, and run very slowly");
}

static bool has_multiboot_header(const struct head *head)
{
    for (size_t offset = 0; offset + 12 <= HEAD_BYTES; offset += 4)
        if (field(head, offset, 4) == MULTIBOOT_MAGIC &&
            MULTIBOOT_MAGIC + field(head, offset + 4, 4) + field(head, offset + 8, 4) == 0)
            return true;
    return false;
}

static void add_segment(struct kernel_image *image, const struct head *head, const Elf32_Phdr *segment)
{
    if ((uint64_t)segment->p_offset + segment->p_filesz > head->file_size)
        refuse("%s is cut short", head->path);
    if ((uint64_t)segment->p_paddr + segment->p_memsz > (uint64_t)LEAST_MEMORY_MIB * MIB ||
        segment->p_filesz > segment->p_memsz)
        refuse("%s has a segment that does not fit in the first %d MiB", head->path, LEAST_MEMORY_MIB);
    if (image->entry - segment->p_vaddr < segment->p_filesz && image->code_count == 0)
        image->entry = image->entry - segment->p_vaddr + segment->p_paddr;
    if (!(segment->p_flags & PF_X))
        return;
    if (image->code_count == MOST_CODE_SEGMENTS)
        refuse("%s has more than %d executable segments", head->path, MOST_CODE_SEGMENTS);
    image->code[image->code_count++] =
        (struct code_segment){.virtual = segment->p_vaddr, .physical = segment->p_paddr, .size = segment->p_filesz};
}

static void inspect_multiboot(struct kernel_image *image, const struct head *head, const struct options *options)
{
    Elf32_Ehdr header;

    memcpy(&header, head->bytes, sizeof header);
    if (!has_multiboot_header(head))
        refuse("%s is an ELF file without a multiboot header; of Linux, give the bzImage", head->path);
    if (header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_machine != EM_386)
        refuse("QEMU loads only 32-bit multiboot files; convert %s with objcopy -O elf32-i386", head->path);
    if (header.e_phentsize != sizeof(Elf32_Phdr) || header.e_phoff + header.e_phnum * sizeof(Elf32_Phdr) > HEAD_BYTES)
        refuse("%s does not have its program headers in its first %d bytes", head->path, HEAD_BYTES);
    image->kind = IMAGE_MULTIBOOT;
    image->entry = header.e_entry;
    image->command_line = join(options->guest_arguments, LONGEST_MULTIBOOT_COMMAND_LINE);
    for (size_t index = 0; index < header.e_phnum; index++) {
        Elf32_Phdr segment;

        memcpy(&segment, head->bytes + header.e_phoff + index * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD)
            add_segment(image, head, &segment);
    }
    if (image->code_count == 0)
        refuse("%s has no executable segment", head->path);
}

struct kernel_image kernel_image_inspect(const struct options *options)
{
    struct kernel_image image = {.kind = IMAGE_UEFI, .ram_mib = options->memory_mib};
    struct head head = {.path = options->image};
    const int file = open_input(head.path, &head.file_size);

    if (read(file, head.bytes, sizeof head.bytes) < 0)
        refuse("cannot read %s: %s", head.path, strerror(errno));
    close(file);
    if (memcmp(head.bytes + SETUP_SIGNATURE, "HdrS", 4) == 0)
        inspect_linux(&image, &head, options);
    else if (memcmp(head.bytes, ELFMAG, SELFMAG) == 0)
        inspect_multiboot(&image, &head, options);
    if (image.kind != IMAGE_UEFI && options->files.count > 0)
        refuse("--file needs a UEFI application; a kernel takes its files from --initrd");
    if (options->initrd == NULL)
        return image;
    if (image.kind == IMAGE_UEFI)
        refuse("--initrd needs a Linux bzImage or a multiboot ELF, and %s is neither", options->image);

    size_t size;

    image.initrd = path_of(open_input(options->initrd, &size));
    if (size == 0 || size > (size_t)MOST_INITRD_MIB * MIB)
        refuse("the initrd %s must hold from 1 byte to %d MiB", options->initrd, MOST_INITRD_MIB);
    image.ram_mib += RAM_PER_INITRD_BYTE * size / MIB;
    return image;
}
