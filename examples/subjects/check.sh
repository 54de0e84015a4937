#!/bin/sh
# Names every rule that the commit subject on standard input breaks.
subject=$(cat)
ticket=${RAMIFY_INPUT%% *}
status=0
complain() { printf '%s\n' "$1" && status=1; }

case $subject in "$ticket: "?*) ;; *) complain "It must begin with \"$ticket: \"." ;; esac
case $subject in *.) complain "It must not end with a full stop." ;; esac
case $subject in *'
'*) complain "It must be one line." ;; esac
[ ${#subject} -le 50 ] || complain "It has ${#subject} characters, and may have 50."

words=$(printf '%s\n' "${RAMIFY_INPUT#* }" | grep -Eo '[A-Za-z]{5,}')
printf '%s\n' "$subject" | grep -Fiq -e "$words" || complain "It must name what changed, in a word from the note."
exit $status
