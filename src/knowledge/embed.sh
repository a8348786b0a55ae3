#!/bin/sh
# Turns the entries of a folder into C. Usage: embed.sh FOLDER OUTPUT DEPFILE
set -eu
folder=$1 output=$2 depfile=$3
export LC_ALL=C

{
    echo '#include "knowledge/entry.h"'
    echo 'const EntryFile BUILT_IN_ENTRIES[] = {'
    for file in "$folder"/*.md; do
        echo "{\"${file##*/}\","
        sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
        echo '},'
    done
    echo '{0}};'
} >"$output"

# The folder is listed too: its time changes when a file is added.
{
    printf '%s:' "$output"
    printf '%s\n' "$folder" "$folder"/*.md | sed 's/ /\\ /g; s/^/ /' | tr -d '\n'
    echo
} >"$depfile"
