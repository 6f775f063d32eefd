/** Each script asks lmctl for the candidates, so it stays right when lmctl is upgraded. */

const BASH = `_lmctl() {
  local words word candidate cut=
  # COMP_WORDS is split at colons. The x keeps an empty last word.
  read -a words <<< "\${COMP_LINE:0:COMP_POINT}x"
  word=\${words[\${#words[@]}-1]%x}
  words[\${#words[@]}-1]=$word
  [[ $COMP_WORDBREAKS == *:* ]] && cut=\${word%"\${word##*:}"}
  COMPREPLY=()
  while IFS= read -r candidate; do
    printf -v candidate %q "\${candidate:\${#cut}}"
    COMPREPLY+=("\${candidate/#\\\\~/\\~}")
  done < <(command lmctl internal-complete -- "\${words[@]:1}" 2>/dev/null)
  [[ \${COMPREPLY[0]-} == */ ]] && compopt -o nospace 2>/dev/null
  return 0
}
complete -o default -F _lmctl lmctl`;

const ZSH = `_lmctl() {
  local -a found
  found=(\${(f)"$(command lmctl internal-complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) || { _files; return }
  compadd -S '' -- \${(M)found:#*/}
  compadd -- \${found:#*/}
}
compdef _lmctl lmctl`;

const FISH = `function __lmctl_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct | string unescape)
    set -e words[1]
    command lmctl internal-complete -- $words "$word" 2>/dev/null | string match -e ''
    or __fish_complete_path "$word"
end
complete -c lmctl -f -a '(__lmctl_complete)'`;

export const SCRIPTS: ReadonlyMap<string, string> = new Map([
  ["bash", BASH],
  ["zsh", ZSH],
  ["fish", FISH],
]);
