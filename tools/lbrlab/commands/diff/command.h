#ifndef COMMANDS_DIFF_COMMAND_H
#define COMMANDS_DIFF_COMMAND_H

/* `lbrlab diff`. argv[0] is its name; returns the exit status. */
int diff_command(int argc, char **argv);

#endif
