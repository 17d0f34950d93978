# shellcheck shell=bash
# What the tests of the npm packages share. Source it from the repository's root.

scratch=$(cd "$(mktemp -d)" && pwd -P)
registry=
trap '[ -z "$registry" ] || kill "$registry"; rm -rf "$scratch"' EXIT
export npm_config_cache=$scratch/cache npm_config_audit=false npm_config_fund=false \
  npm_config_update_notifier=false npm_config_loglevel=error

fail() {
  echo "$0: $*" >&2
  exit 1
}

# Packs a release of PROGRAM for OS and CPU, and makes it all that npm's registry has.
serve() {
  echo 'No notices in a test.' > "$scratch/notices"
  export DIST=$scratch/registry NOTICES=$scratch/notices
  npm/pack --platform "$@" > /dev/null
  # npm must leave out another platform's package.
  npm/pack --platform "$NOTICES" darwin "$([ "$3" = x64 ] && echo arm64 || echo x64)" > /dev/null
  npm/pack --main > /dev/null
  mkfifo "$scratch/address"
  node tests/npm/registry.js "$DIST" > "$scratch/address" &
  registry=$!
  read -r npm_config_registry < "$scratch/address"
  export npm_config_registry npm_config_noproxy=127.0.0.1 DIST=$scratch
}

# Enters a project whose rule denies `rm`.
enter_project() {
  mkdir -p "$scratch/project/.git" "$scratch/project/.claude"
  cd "$scratch/project" || exit
  echo '{"permissions": {"deny": ["Bash(rm *)"]}}' > .claude/settings.json
}

# Prints the command of Gemini CLI's first entry for an event.
entry() {
  node -p "require('./.gemini/settings.json').hooks.$1[0].hooks[0].command"
}

# Prints Gemini CLI's payload for an event in a folder, with a shell command.
payload() {
  node -p 'const [, hook_event_name, cwd, command] = process.argv;
    JSON.stringify({ session_id: "one", hook_event_name, cwd, prompt: "go",
      tool_name: "run_shell_command", tool_input: { command } })' "$@"
}

# Fails unless standard input has this text.
expect() {
  local text
  text=$(cat)
  [[ $text == *"$1"* ]] || fail "no \`$1\` in: $text"
}
