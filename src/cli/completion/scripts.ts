import type { Shell } from '../../engine/features/accounts/shell.ts';

// Each script passes the words so far to `ccx completion --words`, and reads back "value<TAB>description" lines.
// The output is never evaluated; if it is empty the shell completes file names.
export const COMPLETION_SCRIPTS: Readonly<Record<Shell, string>> = {
  zsh: `#compdef ccx
_ccx() {
  local line
  local -a found
  for line in \${(f)"$(command ccx completion --words -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
    found+=("\${\${line%%$'\\t'*}//:/\\\\:}:\${line#*$'\\t'}")
  done
  if (( $#found )); then _describe -V ccx found; else _files; fi
}
if [[ $funcstack[1] == _ccx ]]; then
  _ccx "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
  compdef _ccx ccx
fi`,

  bash: `_ccx() {
  local value quoted _
  COMPREPLY=()
  while IFS=$'\\t' read -r value _; do
    printf -v quoted %q "$value"
    COMPREPLY+=("$quoted")
  done < <(command ccx completion --words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ccx ccx`,

  fish: `function __ccx_complete
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -l found (command ccx completion --words -- $before[2..-1] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c ccx -f -k -a '(__ccx_complete)'`,
};
