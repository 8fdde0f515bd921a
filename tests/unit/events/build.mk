$(call unit_tests,events,lib/events/shipped.c $(call sources_in,lib/events) lib/lbr/identity.c lib/lbr/layout.c \
                         lib/text.c)
