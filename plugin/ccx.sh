#!/bin/sh
# Starts ccx for the agents, and for timers and menus. `ccx setup` fills in the next lines of its own copies.
launcher=
node=
entry=
folders=
data=

[ -z "$folders" ] || PATH=$PATH:$folders
[ -z "$data" ] || export CCX_HOME="${CCX_HOME:-$data}"

# The plugin's copy sources the launcher that setup wrote, which avoids starting another shell.
launcher=${launcher:-${CCX_HOME:-$HOME/.ccx}/ccx-data/bin/ccx}
# shellcheck source=/dev/null
[ -z "$entry" ] && [ -r "$launcher" ] && . "$launcher"

# Succeeds if the cache on stdin is current for $input. See workflows/statusline/line-cache.ts for its format.
# shellcheck disable=SC3013 # Every supported sh has -nt.
print_cached_line() {
  rest=${input#*\"total_duration_ms\":}
  duration=${rest%%[!0-9]*}
  IFS= read -r key && read -r cached_at expires_at && read -r pids || return
  [ "$key" = "$COLUMNS ${input%%\"total_duration_ms\":*}${rest#"$duration"}" ] || return
  [ "$duration" -gt "$cached_at" ] && [ "$duration" -lt "$expires_at" ] || return
  for pid in $pids; do kill -0 "$pid" || return; done
  while IFS= read -r file && [ -n "$file" ]; do [ ! -e "$file" ] || [ "$cache" -nt "$file" ] || return; done
  while IFS= read -r line; do printf '%s\n' "$line"; done
}

if [ "$*" = statusline ] && [ ! -t 0 ]; then
  input=
  while IFS= read -r line; do input=$input$line; done
  input=$input$line
  rest=${input#*\"session_id\":\"}
  cache=${CCX_HOME:-$HOME/.ccx}/ccx-cache/status-lines/${rest%%[!0-9A-Za-z_-]*}
  # shellcheck disable=SC2094 # The function only compares the file's time.
  [ -f "$cache" ] && print_cached_line 2>/dev/null <"$cache" && exit
  exec <<EOF
$input
EOF
fi

# An upgrade can move Node or ccx. Other programs are called ccx too, so one found on PATH is verified first.
[ -x "$node" ] || node=$(command -v node)
if [ ! -r "$entry" ]; then
  entry=$(command -v ccx) && grep -q 'ccx needs Node' "$entry" && exec "$entry" "$@"
elif [ -n "$node" ]; then
  exec "$node" "$entry" "$@"
fi

# ccx was not found: do not block the prompt, and still run a wrapped status line.
[ "$1 $2" != 'statusline --wrap' ] || exec /bin/sh -c "$3"
case $1 in hook | statusline) exit 0 ;; esac
echo 'ccx or Node is not installed. Install ccx, then run: ccx setup' >&2
exit 1
