# shellcheck shell=bash
# A `twinbench` command for a checkout's build, in the folder where another machine's Twinbench looks first over ssh.
# It is a script and not a link, since Qt finds a Mac's bundle by the path that the program was started with.
# Sourced after packages.sh.

launcher=$HOME/.local/bin/twinbench
launcher_mark="# Written by Twinbench's installers/bootstrap.sh."

launcher_is_ours() {
    [ ! -L "$launcher" ] && grep -qsxF "$launcher_mark" "$launcher"
}

# write_launcher PROGRAM
write_launcher() {
    local quoted script
    quoted=$(printf '%s\n' "$1" | sed "s/'/'\\\\''/g")
    script="#!/bin/sh
$launcher_mark
program='$quoted'
[ -x \"\$program\" ] || { echo \"\$program is gone. Run installers/bootstrap.sh again.\" >&2; exit 127; }
exec \"\$program\" \"\$@\""
    if launcher_is_ours; then
        [ "$(cat "$launcher")" != "$script" ] || return 0
    elif [ -e "$launcher" ] || [ -L "$launcher" ]; then
        return 0
    fi
    say "Writing $launcher, through which other machines run this build over ssh."
    mkdir -p "$(dirname "$launcher")" && printf '%s\n' "$script" >"$launcher" && chmod +x "$launcher" &&
        # `cmake --install` takes a file that is as old as the build, to the second, for the program itself.
        touch -t 200001010000 "$launcher"
}

remove_launcher() {
    if launcher_is_ours; then
        rm "$launcher"
    fi
}
