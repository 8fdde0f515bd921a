$(call unit_tests,views,$(TOOL_SOURCES),$(TOOL_LIBRARIES))
