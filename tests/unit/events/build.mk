$(call unit_tests,events,arch/events/events.c $(call sources_in,lib/events) lib/lbr/identity.c lib/lbr/layout.c \
                         lib/text.c)
