#!/bin/sh
# Names each test string that the expression on standard input gets wrong, and
# then prints the share that it gets right.
pattern=$(cat)
case $pattern in *'
'*) printf 'Give one expression, on one line.\n0\n' && exit ;; esac

right=0 all=0
while read -r want text; do
	all=$((all + 1))
	printf '%s\n' "$text" | grep -Eqx -e "$pattern"
	case $?,$want in
	0,match | 1,reject) right=$((right + 1)) ;;
	0,reject) printf 'It matches %s, and must not.\n' "$text" ;;
	1,match) printf 'It does not match %s.\n' "$text" ;;
	*) echo 0 && exit ;; # grep has said why the expression is not valid
	esac
done <strings.txt
echo "$right/$all"
