/* The subcommands, each in the folder of its name. argv[0] is that name. They return the exit status. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

int check_command(int argc, char **argv);
int classify_command(int argc, char **argv);
int accuracy_command(int argc, char **argv);
int report_command(int argc, char **argv);
int annotate_command(int argc, char **argv);
int history_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int script_command(int argc, char **argv);
int export_command(int argc, char **argv);
int events_command(int argc, char **argv);

#endif
