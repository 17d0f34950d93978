# shellcheck shell=bash
# As much of a few tools as the tests' hooks need, made of builtins. wine.rs says why.

# Sets `text` to all of standard input.
read_all() {
  local piece
  text=
  while IFS= read -r -N 65536 piece; do text+=$piece; done
  text+=$piece
}

cat() {
  local text file
  if [ $# -eq 0 ]; then
    read_all
    printf %s "$text"
  fi
  for file; do
    read_all < "$file" && printf %s "$text"
  done
}

# grep -q PATTERN [FILE], for a pattern that bash reads alike, but for `\|`.
grep() {
  local text
  if [ $# -gt 2 ]; then read_all < "$3"; else read_all; fi
  [[ $text =~ ${2//\\|/|} ]]
}

# head -c COUNT [/dev/zero], with spaces for zeros.
head() {
  local text
  if [ $# -gt 2 ]; then printf '%*s' "$2" ''; else IFS= read -r -N "$2" text && printf %s "$text"; fi
}

cp() { cat "$1" > "$2"; }

touch() {
  local file
  for file; do : >> "$file"; done
}

seq() {
  local number
  for ((number = 1; number <= $1; number++)); do echo "$number"; done
}

# Wine makes no symlinks.
readlink() { return 1; }

printenv() { echo "${!1}"; }

# It spins, since no builtin waits without a pipe to read from.
sleep() {
  local end
  printf -v end %.6f "$1"
  end=$((${EPOCHREALTIME/./} + 10#${end/./}))
  while ((${EPOCHREALTIME/./} < end)); do :; done
}

# A script with `#!/bin/sh` does not read this file.
export -f read_all cat cp grep head touch seq readlink printenv sleep
