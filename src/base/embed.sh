#!/bin/sh
# Writes the C for an array of EmbeddedFile. Usage: embed.sh ARRAY FILE...
set -eu

echo '#include "base/embedded.h"'
echo "const EmbeddedFile $1[] = {"
shift
for file; do
    echo "{\"${file##*/}\", $(wc -c <"$file"), \"\""
    od -An -v -tx1 "$file" | sed 's/  *$//; s/  */\\x/g; s/.*/"&"/'
    echo '},'
done
echo '{0}};'
