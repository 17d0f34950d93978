// Finds the native program, and puts it on PATH in the launcher's place.
// The bridge starts on every tool call, and Node alone takes many times as long as the bridge.

const fs = require("node:fs");
const path = require("node:path");

const NAME = "hookmigrate";
const IS_WINDOWS = process.platform === "win32";
const FILE = IS_WINDOWS ? `${NAME}.exe` : NAME;

/** @returns {string} The program in this package, or else in the package for this platform. */
function findProgram() {
  const own = path.join(__dirname, "bin", FILE);
  if (fs.existsSync(own)) {
    return own;
  }
  const platformPackage = `${NAME}-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${platformPackage}/bin/${FILE}`);
  } catch {
    throw new Error(
      `${platformPackage} is not installed. Install ${NAME} again, with optional dependencies. ` +
        "If there is no such package, run `cargo install --path . --locked` in a clone.",
    );
  }
}

/**
 * Does nothing unless npm installed this package globally.
 * @param {string} program
 * @returns {void}
 */
function putOnPath(program) {
  if (IS_WINDOWS) {
    replaceShims(program, path.resolve(__dirname, "../.."));
  } else {
    replaceLink(program, path.resolve(__dirname, "../../../bin", NAME));
  }
}

/**
 * @param {string} program
 * @param {string} link
 * @returns {void}
 */
function replaceLink(program, link) {
  const launcher = path.join(__dirname, `${NAME}.js`);
  if (fs.existsSync(link) && fs.realpathSync(link) === launcher) {
    const target = path.relative(fs.realpathSync(path.dirname(link)), program);
    replace(link, (staged) => fs.symlinkSync(target, staged));
  }
}

/**
 * PowerShell prefers npm's `.ps1` shim to a program, and its `Restricted` policy refuses scripts.
 * @param {string} program
 * @param {string} folder
 * @returns {void}
 */
function replaceShims(program, folder) {
  if (!fs.existsSync(path.join(folder, `${NAME}.cmd`))) {
    return;
  }
  // npm removes or replaces only the files that `bin` names. Naming this one from the start would
  // put a shell script called `hookmigrate.exe` on the PATH of those who run no install scripts.
  const manifestFile = path.join(__dirname, "package.json");
  /** @type {{ bin: Record<string, string> }} */
  const manifest = JSON.parse(fs.readFileSync(manifestFile, "utf8"));
  manifest.bin[FILE] = `${NAME}.js`;
  replace(manifestFile, (staged) => fs.writeFileSync(staged, JSON.stringify(manifest, null, 2)));

  // `npm rebuild` fails on a file that lacks this line of a shim. Windows ignores trailing bytes.
  const owner = `\n"$basedir/node_modules/${NAME}/${NAME}.js" "$@"\n`;
  replace(path.join(folder, FILE), (staged) => {
    fs.copyFileSync(program, staged);
    fs.appendFileSync(staged, owner);
  });

  // The `.cmd` shim stays, since it may be running now and every shell prefers the program to it.
  for (const shim of [NAME, `${NAME}.ps1`, `${FILE}.ps1`, `${FILE}.cmd`]) {
    fs.rmSync(path.join(folder, shim), { force: true });
  }
}

/**
 * Replaces a file in one step, so that a host never starts half of it.
 * @param {string} file
 * @param {(staged: string) => void} create
 * @returns {void}
 */
function replace(file, create) {
  const staged = `${file}.${process.pid}.tmp`;
  try {
    create(staged);
    fs.renameSync(staged, file);
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

module.exports = { findProgram, putOnPath };
