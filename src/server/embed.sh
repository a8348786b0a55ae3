#!/bin/sh
# Writes the C that defines ASSETS to hold the files. Usage: embed.sh FILE...
set -eu

echo '#include "server/assets.h"'
echo 'const Asset ASSETS[] = {'
for file; do
    echo "{\"${file##*/}\", $(wc -c <"$file"), \"\""
    od -An -v -tx1 "$file" | sed 's/  *$//; s/  */\\x/g; s/.*/"&"/'
    echo '},'
done
echo '{0}};'
