$(call unit_tests,samples,$(call sources_in,lib tools/lbrlab/log tools/lbrlab/common) tools/lbrlab/commands/check/report.c \
                          tools/lbrlab/commands/check/sampling.c tools/lbrlab/commands/check/verdict.c)
