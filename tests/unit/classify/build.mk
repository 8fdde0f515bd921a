$(call unit_tests,classify,$(call sources_in,lib/classify))
