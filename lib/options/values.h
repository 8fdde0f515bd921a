/* The types of those of the image's keys whose values are spelt in a way of their own. */
#ifndef LIB_OPTIONS_VALUES_H
#define LIB_OPTIONS_VALUES_H

#include "lib/options/key.h"
#include "lib/sample/sample.h"

/* A struct core_option: a number up to the key's `most`, or one of its names, which go by enum core_choice. */
extern const struct key_type key_core;
/* A pointer to a struct lbr_layout, or NULL for "auto". Its names come from layout_name_at. */
extern const struct key_type key_layout;
const char *layout_name_at(const void *unused, size_t index);
/* A struct serial_options, but for baud and flow. Its names go by enum serial_choice, and then are COM1 to COM4. */
extern const struct key_type key_serial;

/* A struct bench_names. */
extern const struct key_type key_benches;
/* A char array of EVENT_NAME_SIZE. */
extern const struct key_type key_event;
/* A char array, with names of events that have commas between. */
extern const struct key_type key_events;
/* Takes such a list apart, keeping each name once. Returns how many there are, or 0 if it is no such list. */
uint32_t split_events(char names[MAX_EVENTS][EVENT_NAME_SIZE], const char *list);
/* A uint32_t, with a set of enum branch_filter. */
extern const struct key_type key_filter;
/* A uint32_t, which is 0 or 3. */
extern const struct key_type key_ring;

#endif
