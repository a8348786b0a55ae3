#compdef sqlattest
# Completion for zsh. Commands, options and their values are read from --help, so none is listed here.

local program=${~words[1]} line action
local -a specs match mbegin mend

if ((CURRENT == 2)); then
    for line in ${(f)"$($program --help)"}; do
        [[ $line =~ '^  ([a-z]+)  +(.*)' ]] && specs+="$match[1]:$match[2]"
    done
    _describe command specs
    return
fi

local arguments='*:file:_files'
for line in ${(f)"$($program $words[2] --help 2>/dev/null)"}; do
    [[ $line =~ '^Usage: sqlattest [a-z]+ ([a-z]+)' ]] && arguments="1:action:($match[1])"
    [[ $line =~ '^  ((-.), )?(--[-a-z]+)( ([^ ]+))?  +(.*)' ]] || continue
    local short=$match[2] long=$match[3] value=$match[5] about=${match[6]//(#m)[][]/\\$MATCH}
    [[ $line =~ '[a-z]+([|][a-z]+)+' ]] && value=$MATCH
    case $value in
    '') action= ;;
    *'|'*) action=":value:(${value//|/ })" ;;
    FILE) action=:file:_files ;;
    DIR | TREE) action=:folder:_directories ;;
    *) action=":$value: " ;;
    esac
    specs+="*$long${value:+=}[$about]$action"
    [[ $short ]] && specs+="${short}[$about]$action"
done

shift words
((CURRENT--))
_arguments : $specs $arguments
