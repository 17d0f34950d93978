#!/bin/sh
if grep -Eq '"command": ?"[^"]*git push[^"]* (--force|-f)'; then
  echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No force pushes."}}'
fi
