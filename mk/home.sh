# shellcheck shell=bash

# expand_home PATH prints it with a leading ~/ expanded. Not every shell does that in make's PREFIX=~/.local.
expand_home() {
    printf %s "${1/#\~\//"$HOME/"}"
}
