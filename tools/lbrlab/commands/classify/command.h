#ifndef COMMANDS_CLASSIFY_COMMAND_H
#define COMMANDS_CLASSIFY_COMMAND_H

/* `lbrlab classify`. argv[0] is the subcommand's name; returns the exit status. */
int classify_command(int argc, char **argv);

#endif
