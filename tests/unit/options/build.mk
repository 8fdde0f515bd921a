$(call unit_tests,options,$(OPTIONS_SOURCES))
