$(call unit_tests,log,$(call sources_in,lib tools/lbrlab/log tools/lbrlab/common) tools/lbrlab/commands/check/report.c tools/lbrlab/commands/check/verdict.c)
