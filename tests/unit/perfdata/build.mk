PERFDATA_SOURCES := $(call sources_in,lib tools/common tools/log tools/perfdata tools/symbols tools/profile)
$(call unit_tests,perfdata,$(PERFDATA_SOURCES) tools/diff/noise.c,$(TOOL_LIBRARIES))

PERFDATA_SEEDS := $(BUILD)/tests/unit/perfdata/seeds
test-unit-perfdata: export SEEDS := $(PERFDATA_SEEDS)
test-unit-perfdata: | $(PERFDATA_SEEDS)/perf.data

$(PERFDATA_SEEDS)/perf.data: tests/unit/perfdata/seeds.sh tests/reports/maze.S $(BUILD)/tests/reports/compose
	$(Q)$< $(@D)
