#ifndef COMMANDS_ACCURACY_COMMAND_H
#define COMMANDS_ACCURACY_COMMAND_H

/* `lbrlab accuracy`. argv[0] is the subcommand's name; returns the exit status. */
int accuracy_command(int argc, char **argv);

#endif
