$(call unit_tests,log,$(call sources_in,lib tools/log tools/common) tools/check/report.c tools/check/verdict.c)
