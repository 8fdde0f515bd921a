# shellcheck shell=bash
# shellcheck disable=SC2034 # for the scripts that source this
# What the scripts know of a log, they know from `lbrlab check --plain`.

declare -A facts=()
comments=()  # what the log says to people
built_ins=() # the names of the built-in benchmarks that were sampled

# read_facts BUILD LOG: sets the variables above. They are empty for a file that is not yet a log.
read_facts() {
    local line

    facts=() comments=() built_ins=()
    while IFS= read -r line; do
        case ${line%% *} in
        comment) comments+=("${line#* }") ;;
        built_in) built_ins+=("${line#* }") ;;
        *) facts[${line%% *}]=${line#* } ;;
        esac
    done < <("$1/lbrlab" check --plain "$2" 2>/dev/null)
}
