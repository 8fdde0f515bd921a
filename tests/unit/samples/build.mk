$(call unit_tests,samples,$(TOOL_SOURCES),$(TOOL_LIBRARIES))
