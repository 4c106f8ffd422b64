# shellcheck shell=bash
# Bash completion for hopstep. It reads the program's help and lists, so it knows plug-ins too.

# The first words of the indented entries on standard input.
_hopstep_names() {
    sed -n 's/^  \([[:alnum:]][[:alnum:]_-]*:\{0,1\}\).*/\1/p'
}

# These read the variables of _hopstep.
_hopstep_list() {
    "${COMP_WORDS[0]}" "${plugins[@]}" list "$1" 2>/dev/null
}

_hopstep_offer() {
    local word
    for word; do
        [[ $word == "$current"* ]] && COMPREPLY+=("$word")
    done
}

_hopstep_offer_names() {
    local names
    mapfile -t names < <(_hopstep_names)
    _hopstep_offer "${names[@]}"
}

_hopstep_offer_files() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    compopt -o filenames 2>/dev/null
}

_hopstep_offer_topologies() {
    _hopstep_offer_names < <(_hopstep_list topologies)
    _hopstep_offer_files
    [[ ${COMPREPLY[0]-} == *: ]] && compopt +o filenames -o nospace 2>/dev/null
}

# $1 is the option, and $2 what the help calls its value.
_hopstep_offer_values() {
    local choices
    case $1:$2 in
    *:*'|'*)
        IFS='|' read -ra choices <<<"$2"
        _hopstep_offer "${choices[@]}"
        ;;
    --router:* | --pattern:* | --program:*) _hopstep_offer_names < <(_hopstep_list "${1#--}s") ;;
    --graph-format:*) _hopstep_offer_names < <(_hopstep_list formats) ;;
    *:HOST) _hopstep_offer_topologies ;;
    *:*FILE* | *:MODEL | *:RESULTS) _hopstep_offer_files ;;
    esac
}

_hopstep() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local words=() plugins=() options help value i
    COMPREPLY=()
    # Bash splits --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $current == = ]] && current=
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == = ]] && continue
        [[ ${words[*]: -1} == --plugin ]] && plugins+=(--plugin "${COMP_WORDS[i]}")
        words+=("${COMP_WORDS[i]}")
    done
    # The program knows best which of the words are the command and the algorithm.
    [[ ${words[0]-} == help ]] || words=(--help "${words[@]}")
    help=$("${COMP_WORDS[0]}" "${words[@]}" 2>/dev/null)
    mapfile -t options < <(sed -nE '/^More options/q; s/^  (-., |    )(--[a-z0-9-]+).*/\2/p' <<<"$help"
        sed -n '/^More options/,$p' <<<"$help" | grep -oE -- '--[a-z0-9-]+')
    [[ $previous == -[a-z] ]] && previous=$(sed -nE "s/^  $previous, (--[a-z-]+).*/\1/p" <<<"$help")
    value=$(awk -v name="$previous" 'match($0, /^  (-., |    )--[^ ]+ [^ ]+/) {
        split(substr($0, 7, RLENGTH - 6), words, " "); if (words[1] == name) { print words[2]; exit } }' \
        <<<"$help"$'\n'"$(_hopstep_list options)")

    if [[ $value ]]; then
        _hopstep_offer_values "$previous" "$value"
    elif [[ $current == -* ]]; then
        _hopstep_offer "${options[@]}"
    elif [[ $help == *$'\nCommands:'* || $help == *$'\nAlgorithms'* ]]; then
        _hopstep_offer_names < <(sed -nE '/^(Commands|Algorithms)/,/^$/p' <<<"$help")
    elif [[ $help == 'Usage: hopstep list '* ]]; then
        _hopstep_offer topologies algorithms methods routers patterns programs protocols formats \
            options nodes links buffers faults debugging files ranks
    elif [[ $help == *' --graph-format '* ]]; then
        _hopstep_offer_topologies
    else
        _hopstep_offer_files
    fi
    return 0
}

complete -F _hopstep hopstep
