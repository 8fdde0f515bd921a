/* Running the user's command, and passing on its output. */
#ifndef TOOLS_LINUX_RUN_COMMAND_H
#define TOOLS_LINUX_RUN_COMMAND_H

/* The file /job has these texts, each ended by a zero. */
enum {
    JOB_FOLDER,
    JOB_COMMAND,
    JOB_ERRORS, /* which file among the results takes standard error; `output` takes the other stream */
    JOB_IDS,    /* the user, the group and the other groups */
    JOB_ENVIRONMENT,
};

/* Returns its status, as a shell would give it, once no process is left. A line on /dev/ttyS1 interrupts it. */
int run_command(char **job, int results);

#endif
