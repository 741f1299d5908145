#!/bin/sh
# Adds this folder's cpcer-desktop to your application menu. With --remove, takes it out again.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/cpcer-desktop.desktop
icon=$data/icons/hicolor/256x256/apps/cpcer-desktop.png

case "$*" in
"")
    mkdir -p "$(dirname "$entry")" "$(dirname "$icon")"
    cp "$here/cpcer-desktop.png" "$icon"
    # A desktop entry escapes twice: once inside the quotes, and once more as a value.
    program=$(printf '%s' "$here/cpcer-desktop" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/cpcer-desktop.desktop"; printf 'Exec="%s" %%F\n' "$program"; } >"$entry"
    echo "Added $entry"
    ;;
--remove)
    rm -f "$entry" "$icon"
    echo "Removed $entry"
    ;;
*)
    echo "usage: $0 [--remove]" >&2
    exit 2
    ;;
esac
