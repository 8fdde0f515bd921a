#ifndef COMMANDS_EXPORT_COMMAND_H
#define COMMANDS_EXPORT_COMMAND_H

/* `lbrlab export`. argv[0] is its name; returns the exit status. */
int export_command(int argc, char **argv);

#endif
