# make mutants, which docs/mutants.md describes, and the tests of its parts.

MUTANTS := $(BUILD)/tests/mutants

$(call program,tests/mutants/enumerate,$(call host_objects,$(wildcard tests/mutants/enumerate/*.c)))

# The model without debugging information, so that two objects are equal if their code is.
MUTANT_COMPILER = $(CC) $(HOST_FLAGS) $(CPPFLAGS) $(CFLAGS) -g0 -fno-lto
MUTANT_MODEL := $(MODEL_SOURCES:%.c=$(BUILD)/host/plain/%.o)
$(BUILD)/host/plain/%.o: %.c $(TOOLCHAIN_SETTING)
	$(call compile,$(MUTANT_COMPILER))

$(MUTANTS)/runner.o: $(RUNNER_OBJECTS) $(SOURCES_SETTING)
	$(call produce,$(LD) -r -S $(filter %.o,$^) -o $(NEW))

# These touch no core's registers, decide only who runs the code, or serve guests that ask for the raw stack.
NOT_TAPED := list find core_count fault_as_quirk destroy is_quiet is_skidding read_stack
$(MUTANTS)/taped-runner.o: $(MUTANTS)/runner.o
	$(call produce,$(OBJCOPY) $$(nm -u $< | grep -owE 'model_\w+|_exit' | grep -vx $(NOT_TAPED:%=-e model_%) | \
	                             sed 's/.*/--redefine-sym &=taped_&/') $< $(NEW))

MUTANT_RUNNER_LIBRARIES := -lZydis -pthread
MUTANT_REPLAY := $(call host_objects,tests/mutants/tape/replay.c tests/mutants/tape/call.c)
$(call program,tests/mutants/replay,$(MUTANT_REPLAY) $(MUTANT_MODEL))
$(call program,tests/mutants/record,$(MUTANTS)/taped-runner.o $(MUTANT_MODEL) \
       $(call host_objects,tests/mutants/tape/record.c tests/mutants/tape/call.c),$(MUTANT_RUNNER_LIBRARIES))

MUTANT_NEEDS := lbrlab.efi lbrlab $(addprefix tests/mutants/,enumerate record replay)
$(call script_tests,mutants,$(MUTANT_NEEDS))

# The user's text. Other projects leave such names in the environment, so only the command line counts.
from_command_line = $(if $(filter command line,$(origin $1)),$(value $1))
unexport SEED COUNT ONLY

.PHONY: mutants
mutants: export MUTANT_SEED := $(call from_command_line,SEED)
mutants: export MUTANT_COUNT := $(call from_command_line,COUNT)
mutants: export MUTANT_NAMES := $(call from_command_line,ONLY)
mutants: export MUTANT_CPUS := $(CPU)
mutants: export COMPILE = $(MUTANT_COMPILER)
mutants: export MODEL_OBJECTS = $(MUTANT_MODEL)
mutants: export LINK_REPLAY = $(CC) $(CFLAGS) $(LDFLAGS) "$$@" $(MUTANT_REPLAY) $(LDLIBS)
mutants: export LINK_RUNNER = $(CC) $(CFLAGS) $(LDFLAGS) "$$@" $(MUTANTS)/runner.o $(MUTANT_RUNNER_LIBRARIES) $(LDLIBS)
mutants: $(addprefix $(BUILD)/,$(MUTANT_NEEDS))
	$(Q)tests/mutants/run/mutants.sh
