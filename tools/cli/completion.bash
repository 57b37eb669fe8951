# shellcheck shell=bash
# Bash completion for bandwise. The command itself says what may come next.
_bandwise() {
    # COMP_WORDS is split at each '=', so the line is split again here.
    local line=${COMP_LINE:0:COMP_POINT} words word
    read -ra words <<<"$line"
    [[ $line != *' ' ]] || words+=('')
    if [[ ${words[-1]} == --*=* ]]; then
        words=("${words[@]:0:${#words[@]}-1}" "${words[-1]%%=*}" "${words[-1]#*=}")
    fi
    local current=${words[-1]}
    # Bash replaces only what follows the last '='.
    local kept=${current%"${current##*=}"}
    COMPREPLY=()
    while read -r word; do
        [[ $word != "$current"* ]] || COMPREPLY+=("${word#"$kept"}")
    done < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)
}
complete -o bashdefault -o default -F _bandwise bandwise
