#!/bin/sh
# write_manual.sh FOLDER [EMULATOR ...] BANDWISE: writes the man page of every command.
set -eu
folder=$1
shift
rm -f "$folder"/bandwise*.1
mkdir -p "$folder"
commands=$("$@" --complete '')
for command in $commands; do
    subcommands=$("$@" --complete "$command" '')
    [ -n "$subcommands" ] || "$@" "$command" --manual >"$folder/bandwise-$command.1"
    for subcommand in $subcommands; do
        "$@" "$command" "$subcommand" --manual >"$folder/bandwise-$command-$subcommand.1"
    done
done
"$@" --manual >"$folder/bandwise.1"
