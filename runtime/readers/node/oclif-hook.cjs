// Stops an oclif program once it has loaded its own manifest and those of its plugins.
"use strict";

const Module = require("module");
const { conclude } = require("./report.cjs");

const CONFIG_FILE = /[\\/]@oclif[\\/](core[\\/]lib[\\/]config|config[\\/]lib)[\\/]config\.js$/;

function install() {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const loaded = load.call(this, file);
    if (CONFIG_FILE.test(file) && this.exports.Config) watch(this.exports.Config.prototype);
    return loaded;
  };
}

/** A plugin may add commands in the `init` hook, which is the last thing to run before help is printed. */
function watch(prototype) {
  const runHook = prototype.runHook;
  prototype.runHook = async function (event, ...rest) {
    const outcome = await runHook.call(this, event, ...rest);
    return event === "init" ? conclude(() => require("./oclif-commands.cjs").read(this)) : outcome;
  };
}

module.exports = { install };
