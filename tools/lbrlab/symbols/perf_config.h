/* The settings that perf config keeps. */
#ifndef TOOLS_SYMBOLS_PERF_CONFIG_H
#define TOOLS_SYMBOLS_PERF_CONFIG_H

/* From the file that PERF_CONFIG names, or else ~/.perfconfig before /etc/perfconfig. Interned; NULL if it is not set.
 */
const char *perf_setting(const char *section, const char *key);

#endif
