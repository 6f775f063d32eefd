/** Each script asks lmctl for the candidates, so it stays right when lmctl is upgraded. */

const BASH = `_lmctl() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$candidate")
  done < <(command lmctl internal-complete --bash="$2" -- "\${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  [[ \${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _lmctl lmctl`;

const ZSH = `_lmctl() {
  local -a found typed=("\${(@Q)words[2,CURRENT-1]}" "\${(Q)PREFIX}")
  local any_case='m:{[:lower:][:upper:]}={[:upper:][:lower:]}'
  found=(\${(f)"$(command lmctl internal-complete -- "\${typed[@]}" 2>/dev/null)"})
  (( $#found )) || { compset -P 1 '-*='; _files; return }
  # compadd would quote the tilde.
  compset -P '\\~/' && found=(\${found#\\~/})
  compadd -M $any_case -S '' -- \${(M)found:#*/}
  compadd -M $any_case -- \${found:#*/}
  (( compstate[nmatches] ))
}
compdef _lmctl lmctl`;

const FISH = `function __lmctl_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct | string unescape)
    set -e words[1]
    command lmctl internal-complete -- $words "$word" 2>/dev/null | string match -e ''
    and return
    set -l flag (string match -r -- '^-[^=]*=' "$word")
    set -l path (string replace -r -- '^-[^=]*=' '' "$word")
    string join \\n -- "$flag"(__fish_complete_path "$path")
end
complete -c lmctl -f -a '(__lmctl_complete)'`;

export const SCRIPTS: ReadonlyMap<string, string> = new Map([
  ["bash", BASH],
  ["zsh", ZSH],
  ["fish", FISH],
]);
