#!/bin/sh
# Embeds whatever entries a folder holds. Usage: embed.sh FOLDER OUTPUT DEPFILE
set -eu
folder=$1 output=$2 depfile=$3
export LC_ALL=C

"$(dirname "$0")/../base/embed.sh" BUILT_IN_ENTRIES "$folder"/*.md >"$output"

# The folder is listed too: its time changes when a file is added.
{
    printf '%s:' "$output"
    printf '%s\n' "$folder" "$folder"/*.md | sed 's/ /\\ /g; s/^/ /' | tr -d '\n'
    echo
} >"$depfile"
