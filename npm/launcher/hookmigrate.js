#!/usr/bin/env node
// Is on PATH only if no install script has run. Does that script's work, then starts the program.

const { spawnSync } = require("node:child_process");
const { findProgram, putOnPath } = require("./native.js");

/**
 * @param {string[]} args
 * @returns {number} The exit code. Only a failure makes an entry refuse a guarded call.
 */
function launch(args) {
  const program = findProgram();
  try {
    putOnPath(program);
  } catch (error) {
    // A host would show the bridge's warning on every call.
    if (args[0] !== "run") {
      console.error(`hookmigrate starts through Node, which slows every tool call: ${error}`);
      console.error("To mend that, run it once as the user who installed it.");
    }
  }
  const result = spawnSync(program, args, { stdio: "inherit" });
  if (result.error) {
    throw result.error;
  }
  return result.status ?? 1;
}

try {
  process.exitCode = launch(process.argv.slice(2));
} catch (error) {
  console.error(`hookmigrate: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
