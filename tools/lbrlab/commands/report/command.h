#ifndef COMMANDS_REPORT_COMMAND_H
#define COMMANDS_REPORT_COMMAND_H

/* `lbrlab report`. argv[0] is its name; returns the exit status. */
int report_command(int argc, char **argv);

#endif
