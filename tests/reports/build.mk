# report, script and diff, beside the real perf.

$(call program,tests/reports/compose, \
       $(call host_objects,tests/reports/compose.c tests/reports/walk.c tests/support/program.c),$(TOOL_LIBRARIES))

$(call script_tests,reports,lbrlab.efi lbrlab lbrlab-qemu sanitized/lbrlab tests/reports/compose \
                            tests/unit/perfdata/seeds/perf.data)
$(call script_goals,reports): $(BUILTIN_BENCH_FILES)

$(call program,tests/bench/repeat_samples,$(call host_objects,tests/bench/repeat_samples.c))

.PHONY: bench-reports
bench-reports: $(BUILD)/tests/reports/compose $(BUILD)/tests/bench/repeat_samples $(BUILD)/lbrlab
	$(Q)tests/bench/reports.sh
