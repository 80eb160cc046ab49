#!/bin/sh
# Stands in for the program that it is named after, and notes in /calls what changes something.
name=${0##*/}
case "$name $1" in
"launchctl print") exec test -e "/jobs/$2" ;;
"ps "*) exec printf '%s\n' '    0 loginwindow' '  501 loginwindow' '  501 zsh' '  502 sshd' '1734567890 loginwindow' ;;
esac
echo "$name $*" >>/calls
case "$name $1" in
"launchctl bootout") rm "/jobs/$2" ;;
"launchctl bootstrap")
	job=/jobs/$2/$(basename "$3" .plist)
	[ -f "$3" ] && [ ! -e "$job" ] && [ ! -e "/refuse/$2" ] && mkdir -p "/jobs/$2" && touch "$job"
	;;
"halofy-agent "*) [ ! -e /refuse/unhook ] ;;
"sudo "*) shift 3 && HOME=/Users/ada "$@" ;;
esac
