$(call unit_tests,log,$(TOOL_SOURCES),$(TOOL_LIBRARIES))
