#ifndef COMMANDS_CHECK_COMMAND_H
#define COMMANDS_CHECK_COMMAND_H

/* `lbrlab check`. argv[0] is the subcommand's name. Returns the exit status. */
int check_command(int argc, char **argv);

#endif
