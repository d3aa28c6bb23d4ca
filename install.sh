#!/bin/sh
# Installs ccx, then runs `ccx setup` and `ccx doctor`. Safe to repeat.
#
#   ./install.sh [--yes]           from the clone that holds this script
#   sh install.sh [--yes] GIT_URL  from a new clone in ~/.local/share/ccx (or $CCX_INSTALL_DIR)
#
# The ccx link goes into npm's global bin directory if that is writable, else ~/.local/bin (or $CCX_BIN_DIR).
set -eu

exit_with_error() {
  printf 'install.sh: %s\n' "$1" >&2
  exit "${2:-1}"
}

main() {
  yes=
  url=
  for argument in "$@"; do
    case $argument in
      -y | --yes) yes=--yes ;;
      -*) exit_with_error "unknown option $argument. Usage: install.sh [--yes] [GIT_URL]" 2 ;;
      *) url=${argument#git+} ;;
    esac
  done

  for program in node npm git; do
    command -v "$program" >/dev/null || exit_with_error "$program is not installed. ccx needs git, npm and Node 26 or later."
  done
  node -e 'process.exit(parseInt(process.versions.node, 10) >= 26 ? 0 : 1)' ||
    exit_with_error "ccx needs Node 26 or later; this is $(node --version)."

  if [ -n "$url" ]; then fetch_clone; else find_clone; fi
  resolve_link_path
  node "$clone/scripts/build-clone.mjs"
  ln -sf "$clone/bin/ccx.cjs" "$link"
  printf 'ccx %s is installed as %s\n' "$("$link" --version)" "$link"
  case :$PATH: in *:"$bin":*) ;; *) printf 'Add %s to your PATH.\n' "$bin" ;; esac

  # When this script is piped to sh, setup reads its prompts from the terminal.
  if [ -z "$yes" ] && (: </dev/tty) 2>/dev/null; then "$link" setup </dev/tty; else "$link" setup --yes; fi
  "$link" doctor
}

find_clone() {
  clone=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
  [ -f "$clone/bin/ccx.cjs" ] || exit_with_error "this is not a clone of ccx. Give its git URL: install.sh GIT_URL" 2
}

fetch_clone() {
  clone=${CCX_INSTALL_DIR:-${XDG_DATA_HOME:-$HOME/.local/share}/ccx}
  if [ -d "$clone/.git" ] && [ -f "$clone/bin/ccx.cjs" ]; then
    git -C "$clone" remote set-url origin "$url"
    git -C "$clone" pull --quiet --ff-only
  elif [ -n "$(ls -A "$clone" 2>/dev/null)" ]; then
    exit_with_error "$clone is not empty and is not a clone of ccx. Set CCX_INSTALL_DIR to another directory."
  else
    git clone --quiet -- "$url" "$clone"
  fi
  clone=$(CDPATH='' cd -- "$clone" && pwd)
}

resolve_link_path() {
  bin=${CCX_BIN_DIR:-$(npm prefix --global)/bin}
  [ -n "${CCX_BIN_DIR:-}" ] || [ -w "$bin" ] || bin=$HOME/.local/bin
  link=$bin/ccx
  mkdir -p "$bin"
  if [ -e "$link" ] && ! grep -q 'ccx needs Node' "$link"; then
    exit_with_error "$link is another program called ccx. Remove it, or set CCX_BIN_DIR to another directory."
  fi
}

main "$@"
