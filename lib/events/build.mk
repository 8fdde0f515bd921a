# The event tables of the image and of `lbrlab events list`: the shipped ones, and before them those of EVENTS=.

EVENT_TABLES := $(BUILD)/events/tables.inc
EVENT_READERS := $(addprefix tools/lbrlab/events/,compile.c entries.c limits.c mapfile.c rules.c tree.c) \
                 lib/events/select.c
EVENT_TABLE_USERS := $(BUILD)/image/lib/events/shipped.o $(call host_objects,tools/lbrlab/commands/events/list.c) \
                     $(call sanitized_objects,tools/lbrlab/commands/events/list.c)
EVENTS_TO_COMPILE := $(or $(EVENTS),$(shell mk/events-tables.sh is-current || echo shipped))

$(call program,events-table,$(call host_objects,mk/events-table.c $(EVENT_READERS) lib/text.c lib/verdict.c \
                              $(addprefix tools/lbrlab/common/,chunks.c error.c json.c key_map.c memory.c) \
                              $(addprefix tools/lbrlab/common/,safe_text.c strings.c) \
                              tools/lbrlab/terminal/messages.c), \
               $(shell $(PKG_CONFIG) --libs jansson 2>/dev/null))

# Files that have to be compiled are compiled every time, so that any change to them is noticed.
$(EVENT_TABLES): lib/events/tables/shipped.inc $(call setting,EVENTS_TO_COMPILE) \
                 $(if $(EVENTS_TO_COMPILE),$(BUILD)/events-table always)
	$(call produce,mk/events-tables.sh all $(BUILD)/events-table >$(NEW))

$(EVENT_TABLE_USERS): $(EVENT_TABLES)
$(EVENT_TABLE_USERS): private IMAGE_FLAGS += -DEVENT_TABLES='"$(EVENT_TABLES)"'
$(EVENT_TABLE_USERS): private HOST_FLAGS += -DEVENT_TABLES='"$(EVENT_TABLES)"'

.PHONY: update-events
update-events: $(BUILD)/events-table
	$(Q)mk/events-tables.sh shipped $< > $(BUILD)/shipped.inc
	$(Q)mv $(BUILD)/shipped.inc lib/events/tables/shipped.inc
