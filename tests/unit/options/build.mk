$(call unit_tests,options,$(OPTIONS_SOURCES) tools/witness/options.c)
