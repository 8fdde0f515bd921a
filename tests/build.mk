# make test and make bench. Each folder's fragment has its own goals, such as test-suite and test-suite-faults.

# Data from outside the project, which some tests need. docs/contributing.md says where each file comes from.
RECORDINGS ?= ../shared/recordings
CPU_IDENTITIES ?= ../shared/reference/cpu-identities.tsv

# The scripts' environment.
export BUILD CC RECORDINGS CPU_IDENTITIES

# $(call unit_tests,AREA,SOURCES,LIBRARIES) makes a cmocka program of each tests/unit/AREA/test_*.c, linked with the
# folder's other C files and SOURCES. `make test-unit-AREA` runs them.
unit_programs = $(basename $(wildcard tests/unit/$1/test_*.c))
unit_support = $(filter-out tests/unit/$1/test_%,$(wildcard tests/unit/$1/*.c))
define unit_test_rules
.PHONY: test-unit-$1
test-unit-$1: $$(addprefix $$(BUILD)/,$$(call unit_programs,$1))
	$$(Q)tests/support/cmocka.sh tests/unit/$1 $$^
endef
unit_tests = $(foreach name,$(call unit_programs,$1), \
                 $(call sanitized_program,$(name),$(call sanitized_objects,$(name).c $(call unit_support,$1) $2),-lcmocka $3)) \
             $(eval $(call unit_test_rules,$1))

UNIT_TESTS := $(patsubst tests/unit/%/,%,$(sort $(dir $(filter tests/unit/%,$(SOURCES)))))
include $(patsubst %,tests/%/build.mk,bench $(COMMAND_TESTS) $(addprefix unit/,$(UNIT_TESTS)))

.PHONY: test test-unit bench
test-unit: $(UNIT_TESTS:%=test-unit-%)

test: all
	+$(Q)$(if $(ONLY_PRINTING),,tests/support/totals.sh) $(MAKE) --keep-going test-unit $(COMMAND_TESTS:%=test-%)

# One at a time, so that none disturbs another's timing.
bench:
	$(Q)status=0; for part in $(BENCHMARKS); do $(MAKE) bench-$$part || status=1; done; exit $$status
