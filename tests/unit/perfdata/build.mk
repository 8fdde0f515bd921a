$(call unit_tests,perfdata,$(TOOL_SOURCES),$(TOOL_LIBRARIES))

PERFDATA_SEEDS := $(BUILD)/tests/unit/perfdata/seeds
test-unit-perfdata: export SEEDS := $(PERFDATA_SEEDS)
test-unit-perfdata: | $(PERFDATA_SEEDS)/perf.data

$(PERFDATA_SEEDS)/perf.data: tests/unit/perfdata/seeds.sh tests/reports/maze.S $(BUILD)/tests/reports/compose
	$(Q)$< $(@D)
