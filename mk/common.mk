# The toolchain, and the rules that every part of the build shares.

.DELETE_ON_ERROR:
.PHONY: always

ifneq ($(filter test test-% lint,$(MAKECMDGOALS)),)
MAKEFLAGS += --output-sync=target
endif
# Nothing may run beside these.
ifneq ($(filter clean bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

Q := $(if $(V),,@)
COMMA := ,

# The output folder is part of every target's name, so it must be plain to both make and the shell.
override BUILD := $(patsubst %/,%,$(patsubst ~/%,$(HOME)/%,$(value BUILD)))
ifneq ($(shell mk/folder.sh is-plain $(call quoted,$(BUILD)) && echo yes),yes)
$(error BUILD must name a folder, with no space and no punctuation but / . _ - + @ ~, not '$(BUILD)')
endif

BUILD_MARK := $(BUILD)/.made-by-lbrlab
$(BUILD_MARK):
	@mk/folder.sh claim $(BUILD)

CFLAGS ?= -O2 -g
export NASM OBJCOPY IMAGE_CC

WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual \
            -Wwrite-strings -Wvla -Wundef -Wformat=2
HOST_FLAGS := -std=c11 -I. -D_GNU_SOURCE -DLBRLAB_VERSION='"$(VERSION)"' $(WARNINGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call setting,VARIABLE) is a file that holds the variable's value, and so is newer than all that was made with
# another. It is rewritten only when the value, or a makefile, has changed.
setting = $(eval SETTINGS += $1)$(BUILD)/settings/$1
define setting_rule
ifneq ($$(strip $$(file <$$(BUILD)/settings/$1)),$$(strip $$($1)))
$$(BUILD)/settings/$1: always
endif
$$(BUILD)/settings/$1: $$(filter-out %.d,$$(MAKEFILE_LIST)) | $$(BUILD_MARK)
	@$$(call quietly_produce,printf '%s\n' $$(call quoted,$$($1)) >$$(NEW))

endef
setting_rules = $(foreach variable,$(sort $(SETTINGS)),$(call setting_rule,$(variable)))

TOOLCHAIN := $(foreach variable,VERSION CC CPPFLAGS CFLAGS LDFLAGS LDLIBS AR IMAGE_CC EFI_INCLUDE LD NASM OBJCOPY, \
                       $(variable)=$($(variable))) \
             $(shell for tool in $(foreach variable,CC IMAGE_CC LD NASM,$(call quoted,$($(variable)))); do \
                         $$tool --version 2>/dev/null | head -n 1; done)
sources_in = $(sort $(wildcard $(foreach folder,$1,$(folder)/*.c $(folder)/*/*.c)))
SOURCES := $(sort $(shell find arch boot kernel lib mk qemu tests tools -name '*.c' -o -name '*.asm' -o -name '*.inc'))

# Whatever is compiled depends on the first. Whatever is linked depends on the second, and so notices a deleted file.
TOOLCHAIN_SETTING := $(call setting,TOOLCHAIN)
SOURCES_SETTING := $(call setting,SOURCES)

# $(call produce,COMMAND) makes the target from what COMMAND writes to $(NEW). No file is ever seen half written, so
# several makes can share a folder.
MAKE_PID := $(shell echo $$PPID)
NEW = $@.$(MAKE_PID)
quietly_produce = mkdir -p $(@D) && { $1; } && mv -f $(NEW) $@ || { rm -rf $(NEW) $(NEW).*; exit 1; }
produce = $(Q)$(call quietly_produce,$1)

# $(call with_headers,COMPILER) runs it, and notes the headers that it read.
with_headers = $1 -MMD -MP -MT $@ -MF $(NEW).read && mv -f $(NEW).read $(basename $@).d
compile = $(call produce,$(call with_headers,$1 -c $< -o $(NEW)))
assemble = $(call produce,$(NASM) -w+error -I. $1 $< -o $(NEW))
# The %defines for nasm that a *.constants.c file exports.
export_constants = $(call produce,$(call with_headers,$1 -S $< -o $(NEW).s) && \
    sed -n 's/.*"export \([A-Z0-9_]*\) \$$\(.*\)".*/%define \1 (\2)/p' $(NEW).s >$(NEW) && rm $(NEW).s)

# nasm 2.16 does not list the files that it includes, so all assembly depends on all that might be.
NASM_INPUTS := $(filter-out lib/events/tables/%,$(filter %.inc,$(SOURCES))) $(TOOLCHAIN_SETTING) $(SOURCES_SETTING)

host_objects = $(patsubst %.c,$(BUILD)/host/%.o,$1)
sanitized_objects = $(patsubst %.c,$(BUILD)/sanitized/%.o,$1)

$(BUILD)/host/%.o: %.c $(TOOLCHAIN_SETTING)
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS))

$(BUILD)/sanitized/%.o: %.c $(TOOLCHAIN_SETTING)
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(SANITIZE))

# $(call program,FILE,OBJECTS,LIBRARIES) links $(BUILD)/FILE. So does sanitized_program, from sanitized objects.
define program_rule
$$(BUILD)/$1: $2 $$(SOURCES_SETTING)
	$$(call produce,$$(CC) $$($4) $$(LDFLAGS) $$(filter %.o %.a,$$^) $3 $$(LDLIBS) -o $$(NEW))
endef
program = $(eval $(call program_rule,$1,$2,$3,CFLAGS))
sanitized_program = $(eval $(call program_rule,$1,$2,$3,SANITIZE))

-include $(shell find $(addprefix $(BUILD)/,host sanitized image library witness lint) -name '*.d' 2>/dev/null)
