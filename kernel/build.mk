# The assembly half of the image. boot/build.mk compiles the C and links both.

# Files of cases to add to the suite from outside the tree.
EXTRA_CASES ?=

CASE_FILES := $(addprefix kernel/cases/,$(addsuffix .asm,branch int fault ring stack filter callstack pmi debug tsx timing \
              msr virt)) $(EXTRA_CASES)
IMAGE_NASM_FLAGS := -f elf64 -I$(BUILD)/image
IMAGE_ASM_OBJECTS := $(patsubst %.asm,$(BUILD)/image/%.o,$(wildcard arch/*.asm) kernel/cases/suite.asm kernel/sampler/harness.asm)
IMAGE_CONSTANTS := $(BUILD)/image/arch/trap.constants.inc $(BUILD)/image/kernel/cases/suite.constants.inc

$(IMAGE_CONSTANTS): $(BUILD)/image/%.inc: %.c $(TOOLCHAIN_SETTING)
	$(call export_constants,$(IMAGE_CC) $(IMAGE_FLAGS))

$(BUILD)/image/%.o: %.asm $(NASM_INPUTS) $(IMAGE_CONSTANTS)
	$(call assemble,$(IMAGE_NASM_FLAGS))

$(BUILD)/image/case-files.inc: $(call setting,CASE_FILES)
	$(call produce,printf 'include_cases "%s"\n' $(CASE_FILES) >$(NEW))

# There is no telling what the user's own files include.
$(BUILD)/image/kernel/cases/suite.o: $(CASE_FILES) $(BUILD)/image/case-files.inc $(if $(EXTRA_CASES),always)
