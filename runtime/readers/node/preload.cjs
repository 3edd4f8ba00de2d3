// Runs when any Node starts with `--require` of this file, and arms the reader in the right process.
"use strict";

const report = require("./report.cjs");

if (report.openFor(process.argv.slice(2))) {
  require("./commander-hook.cjs").install();
  require("./oclif-hook.cjs").install();
  require("./yargs-hook.cjs").install();
}
