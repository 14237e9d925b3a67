#!/bin/sh
# Times tflint beside other tools on a tree of Nix files, and prints the ratios.
# It needs hyperfine. rg, ast-grep, statix, deadnix and GNU time are used where installed.
# The tree is only read: everything runs on a copy.
set -eu

fail() {
	echo "$0: $1" >&2
	exit 2
}
has() { command -v "$1" >/dev/null; }

[ -d "${1:-}" ] || fail "usage: [TFLINT=PROGRAM] [RUNS=5] $0 TREE [FOLDER within it, such as pkgs]"
has hyperfine || fail "hyperfine is not installed"
tflint=$(command -v "${TFLINT:-tflint}") || fail "tflint is not installed; name it in TFLINT"
[ -d "$1/${2:-.}" ] || fail "$1 has no folder $2"

scratch=$(mktemp -d)
trap 'cd /; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
mkdir "$scratch/bin" "$scratch/original"
ln -s "$(realpath "$tflint")" "$scratch/bin/tflint"
cp -R "$1/." "$scratch/original"
chmod -R u+w "$scratch/original"
cp -R "$scratch/original" "$scratch/tree"
cd "$scratch/tree"
PATH=$scratch/bin:$PATH

# quote makes one word of its argument, for hyperfine and for the shell.
quote() { printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
folder=$(quote "./${2:-.}")
file=$(grep -rlF --include='*.nix' stdenv.lib "./${2:-.}" | sort | head -n 1)
[ -n "$file" ] || file=$(find "./${2:-.}" -name '*.nix' -type f | sort | head -n 1)
[ -n "$file" ] || fail "there is no Nix file in $1/${2:-.}"

# compare TITLE PREPARE COMMAND... times the installed commands. The first is the measure of the others.
compare() {
	printf '\n%s\n' "$1"
	prepare=$2
	shift 2
	for command; do
		shift
		if has "${command%% *}"; then set -- "$@" "$command"; else echo "  ${command%% *} is not installed"; fi
	done
	# Findings make a linter exit with 1.
	hyperfine --shell=none --ignore-failure --style none --warmup 1 --runs "${RUNS:-5}" \
		--prepare "sh -c $(quote "$prepare")" --export-csv "$scratch/times" "$@" 2>"$scratch/log" ||
		fail "$(cat "$scratch/log")"
	row=1
	for command; do
		row=$((row + 1))
		sh -c "$prepare"
		peak=
		if env time -f %M true 2>/dev/null; then
			sh -c "env time -f %M -o ../peak $command" >/dev/null 2>&1 || [ $? -lt 2 ] || echo "  this failed: $command"
			peak=$(tail -n 1 ../peak)
		fi
		# Of the last seven columns, the first is the mean and the second its deviation.
		awk -F, -v row="$row" -v name="${command%% *}" -v peak="$peak" '
			NR == 2 { first = $(NF - 6) }
			NR == row {
				printf "  %-9s %9.1f ms +- %6.1f %7.2f x", name, 1000 * $(NF - 6), 1000 * $(NF - 5), $(NF - 6) / first
				print peak == "" ? "" : sprintf(" %6.0f MB", peak * 1024 / 1e6)
			}' "$scratch/times"
	done
}

compare "Check the tree" : \
	"tflint check --nixpkgs 26.05 --format json $folder" \
	"rg -c -F stdenv.lib $folder" \
	"ast-grep run -l nix -p stdenv.lib --json=stream $folder" \
	"statix check $folder" \
	"deadnix $folder"

compare "Check $file, beside a search of the tree" : \
	"tflint check --nixpkgs 26.05 $(quote "$file")" \
	"rg -c -F stdenv.lib $folder"

compare "Fix a fresh copy of the tree" "find . -mindepth 1 -delete && cp -R ../original/. . && sync" \
	"tflint fix --nixpkgs 26.05 --write --select stdenv-lib $folder" \
	"ast-grep run -l nix -p stdenv.lib -r lib -U $folder"
