PERFDATA_SOURCES := $(call sources_in,lib tools/lbrlab/common tools/lbrlab/log tools/lbrlab/perfdata tools/lbrlab/symbols tools/lbrlab/profile)
$(call unit_tests,perfdata,$(PERFDATA_SOURCES) tools/lbrlab/commands/diff/noise.c,$(TOOL_LIBRARIES))

PERFDATA_SEEDS := $(BUILD)/tests/unit/perfdata/seeds
test-unit-perfdata: export SEEDS := $(PERFDATA_SEEDS)
test-unit-perfdata: | $(PERFDATA_SEEDS)/perf.data

$(PERFDATA_SEEDS)/perf.data: tests/unit/perfdata/seeds.sh tests/reports/maze.S $(BUILD)/tests/reports/compose
	$(Q)$< $(@D)
