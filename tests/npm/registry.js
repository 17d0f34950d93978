// Serves the tarballs of a folder as an npm registry on loopback, and prints its address.

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

/** @typedef {{ name: string, version: string }} Manifest */

const folder = process.argv[2] ?? ".";

/** @type {Map<string, Manifest>} */
const manifests = new Map();
for (const file of fs.readdirSync(folder).sort()) {
  const text = execFileSync("tar", ["-xzOf", path.join(folder, file), "package/package.json"]);
  manifests.set(file, JSON.parse(text.toString()));
}

/**
 * @param {string} name
 * @param {string} origin
 * @returns {object | undefined} What npm reads about a package's versions.
 */
function describe(name, origin) {
  /** @type {Record<string, object>} */
  const versions = {};
  for (const [file, manifest] of manifests) {
    if (manifest.name === name) {
      versions[manifest.version] = { ...manifest, dist: { tarball: `${origin}/${file}` } };
    }
  }
  const latest = Object.keys(versions).at(-1);
  return latest ? { name, versions, "dist-tags": { latest } } : undefined;
}

const server = http.createServer((request, response) => {
  const name = (request.url ?? "/").slice(1);
  if (manifests.has(name)) {
    fs.createReadStream(path.join(folder, name)).pipe(response);
    return;
  }
  const description = describe(name, `http://${request.headers.host}`);
  response.writeHead(description ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(description ?? {}));
});

server.listen(0, "127.0.0.1", () => {
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${address.port}`);
});
