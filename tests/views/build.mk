# annotate, history and the HTML pages: beside perf, and in a browser.

VIEW_TESTS := $(addprefix test-views-,pages annotate history)

.PHONY: test-views $(VIEW_TESTS)
test-views: $(VIEW_TESTS)

$(VIEW_TESTS): test-views-%: $(BUILTIN_BENCH_FILES) $(addprefix $(BUILD)/,lbrlab.efi lbrlab-qemu lbrlab \
                             sanitized/lbrlab tests/reports/compose tests/check/reseal)
	$(Q)tests/views/$*.sh
