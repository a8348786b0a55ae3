#!/bin/sh
# Turns text files into C. Usage: embed.sh OUTPUT FILE...
set -eu
output=$1
shift

{
    echo '#include "harness/kit.h"'
    echo 'const KitFile KIT_FILES[] = {'
    for file; do
        echo "{\"${file##*/}\","
        LC_ALL=C sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
        echo '},'
    done
    echo '{0}};'
} >"$output"
