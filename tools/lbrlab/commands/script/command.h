#ifndef COMMANDS_SCRIPT_COMMAND_H
#define COMMANDS_SCRIPT_COMMAND_H

/* `lbrlab script`. argv[0] is its name; returns the exit status. */
int script_command(int argc, char **argv);

#endif
