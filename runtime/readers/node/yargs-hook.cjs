// Stops yargs just before it parses the probe's words, and gives one view of its internals in every version.
"use strict";

const { HELP, conclude, whenAssigned } = require("./report.cjs");

const watched = new WeakSet();
let isReading = false;
/** What to run, in place of the parser, between the freezing and the restoring of an instance's state. */
let substitute = null;

function install() {
  // Up to version 16 an instance is a plain object. Later it belongs to a class with symbols for method names.
  whenAssigned(Object.prototype, "_parseArgs", (yargs) => {
    if (typeof yargs.getCommandInstance === "function") watch(yargs, "_parseArgs");
  });
  whenAssigned(Object.prototype, "$0", (yargs) => {
    const prototype = Object.getPrototypeOf(yargs);
    const run = Object.getOwnPropertySymbols(prototype).find(
      (key) => key.description === "runYargsParserAndExecuteCommands",
    );
    if (run && !watched.has(prototype)) watch(prototype, run);
  });
}

function watch(owner, method) {
  watched.add(owner);
  const original = owner[method];
  owner[method] = function (args, shortCircuit, ...rest) {
    const yargs = method === "_parseArgs" ? owner : this;
    if (substitute) {
      const run = substitute;
      substitute = null;
      return run();
    }
    // Some builders parse. They get the values, without the help and the commands that would follow.
    if (isReading) return original.call(this, args, true);
    if (shortCircuit || !answersHelp(yargs, args)) return original.call(this, args, shortCircuit, ...rest);
    isReading = true;
    conclude(() => require("./yargs-commands.cjs").read(new Instance(yargs)));
    // Only an asynchronous builder gets here. The program must not go on while it is awaited.
    return haltCaller();
  };
}

function answersHelp(yargs, args) {
  const { key, configObjects = [] } = yargs.getOptions();
  const words = typeof args === "string" ? args.split(/\s+/) : args || process.argv;
  const knowsHelp = "help" in key || Object.values(yargs.getOptions().alias).some((names) => names.includes("help"));
  return knowsHelp && (words.includes(HELP) || configObjects.some((settings) => settings?.help));
}

function haltCaller() {
  const ignore = () => {};
  process.on("uncaughtException", ignore).on("unhandledRejection", ignore);
  process.exit = ignore;
  throw new Error("stopped while its parser is read");
}

class Instance {
  constructor(yargs) {
    this.yargs = yargs;
    this.internals = yargs.getInternalMethods ? yargs.getInternalMethods() : yargs;
  }

  /** The result of `change`, after which the instance is as it was before. */
  temporarily(change) {
    let result;
    substitute = () => {
      result = change();
      return result instanceof Promise ? result.catch(() => ({})) : {};
    };
    const restored = this.yargs.parse([], true);
    return result instanceof Promise ? Promise.resolve(restored).then(() => result) : result;
  }

  /** Does what yargs does on meeting a command's name, short of parsing. It may return a promise. */
  enter(handler) {
    const { fullCommands } = this.internals.getContext();
    fullCommands.splice(0, fullCommands.length, handler.original);
    const aliases = aliasTable(this.yargs.getOptions().alias);
    const inner = this.internals.reset(aliases);
    return typeof handler.builder === "function" ? handler.builder(inner, true) : inner.options(handler.builder || {});
  }
}

/** Each name with all of its aliases, whichever of them declared the others. */
function aliasTable(declared) {
  const table = Object.create(null);
  for (const [key, aliases] of Object.entries(declared)) {
    const family = [...new Set([key, ...aliases].flatMap((name) => [name, ...(table[name] || [])]))];
    for (const name of family) table[name] = family.filter((other) => other !== name);
  }
  return table;
}

module.exports = { aliasTable, install };
