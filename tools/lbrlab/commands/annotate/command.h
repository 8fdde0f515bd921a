#ifndef COMMANDS_ANNOTATE_COMMAND_H
#define COMMANDS_ANNOTATE_COMMAND_H

/* `lbrlab annotate`. argv[0] is the subcommand's name. Returns the exit status. */
int annotate_command(int argc, char **argv);

#endif
