# make lint. Each file has a stamp, so only what has changed is looked at again.

# Other versions lay code out differently, and find other things. These are Debian 12's.
LLVM_VERSION := 14
SHELLCHECK_VERSION := 0.9
CLANG_FORMAT ?= $(shell command -v clang-format-$(LLVM_VERSION) || echo clang-format)
CLANG_TIDY ?= $(shell command -v clang-tidy-$(LLVM_VERSION) || echo clang-tidy)
SHELLCHECK ?= shellcheck

# $(call need_version,VARIABLE,TOOL,VERSION)
need_version = $($1) --version 2>/dev/null | grep -qE 'version:? $3\.' || \
    { echo "make lint needs $2 $3, and $($1) is another version; name one with $1=" >&2; status=2; }

.PHONY: lint-versions
lint-versions:
	@status=0; $(call need_version,CLANG_FORMAT,clang-format,$(LLVM_VERSION)); \
	    $(call need_version,CLANG_TIDY,clang-tidy,$(LLVM_VERSION)); \
	    $(call need_version,SHELLCHECK,shellcheck,$(SHELLCHECK_VERSION)); exit $$status

LINT_FILES := $(sort $(shell find lib arch kernel boot mk qemu tools tests docs .ci -type f \
                                  \( -name '*.[ch]' -o -name '*.sh' -o -path .ci/run \)))
LINT_SCRIPTS := $(filter-out %.c %.h,$(LINT_FILES))

# Code of the image has its flags, a benchmark's runtime has not, and examples include the installed header.
LINT_FLAGS = $(if $(filter arch/% kernel/% boot/% tests/firmware/% $(LINT_AS_IMAGE),$(<:kernel/workloads/runtime/%=)), \
                  $(IMAGE_FLAGS),$(HOST_FLAGS) -O2 $(if $(filter docs/%,$<),-Ilib))

# Paths explored in each function. The default of 225000 takes four times as long.
ANALYZER_BUDGET ?= -Xclang -analyzer-config -Xclang max-nodes=40000

$(BUILD)/lint/%.h.ok: %.h .clang-format | lint-versions $(BUILD_MARK)
	$(call produce,$(CLANG_FORMAT) --dry-run --Werror $< && touch $(NEW))

$(BUILD)/lint/%.c.ok: %.c .clang-format .clang-tidy mk/lint.mk | lint-versions $(BUILD_MARK)
	$(call produce,$(CLANG_FORMAT) --dry-run --Werror $< && \
	    $(call with_headers,gcc $(LINT_FLAGS) -Werror -S $< -o $(NEW)) && \
	    clang $(LINT_FLAGS) -Werror -fsyntax-only $< && \
	    $(CLANG_TIDY) --quiet $< -- $(LINT_FLAGS) -fno-caret-diagnostics $(ANALYZER_BUDGET))

# Scripts source one another, so they are checked together.
$(BUILD)/lint/scripts.ok: $(LINT_SCRIPTS) | lint-versions $(BUILD_MARK)
	$(call produce,$(SHELLCHECK) --external-sources $^ && touch $(NEW))

.PHONY: lint lint-layers
lint-layers:
	$(Q)mk/layers.sh mk/layers.txt $(filter-out tests/% docs/%,$(sort $(SOURCES) $(filter %.h,$(LINT_FILES))))

lint: lint-layers $(BUILD)/lint/scripts.ok $(patsubst %,$(BUILD)/lint/%.ok,$(filter %.c %.h,$(LINT_FILES)))
	@echo "lint: $(words $(LINT_FILES)) files are clean"
