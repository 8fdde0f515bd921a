#ifndef COMMANDS_HISTORY_COMMAND_H
#define COMMANDS_HISTORY_COMMAND_H

/* `lbrlab history`. argv[0] is the subcommand's name. Returns the exit status. */
int history_command(int argc, char **argv);

#endif
