// An error here fails the install, so that a package without a program never looks installed.

const { findProgram, putOnPath } = require("./native.js");

putOnPath(findProgram());
