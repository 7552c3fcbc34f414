#compdef tucana
# Completion for zsh. The program knows its own options; where it offers nothing, file names are offered.
local -a found=(${(f)"$(${~words[1]} --complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (($#found)); then compadd -a found; else _files; fi
