/* lbrlab events list | check */
#ifndef COMMANDS_EVENTS_COMMAND_H
#define COMMANDS_EVENTS_COMMAND_H

/* Returns the exit status. */
int events_command(int argc, char **argv);

#endif
