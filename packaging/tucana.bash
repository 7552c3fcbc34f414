# shellcheck shell=bash
# Completion for bash. The program knows its own options; where it offers nothing, file names are offered.
_tucana() { mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }
complete -o default -F _tucana tucana
