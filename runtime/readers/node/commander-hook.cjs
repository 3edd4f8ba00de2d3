// Stops commander just before it parses the probe's words.
"use strict";

const { EventEmitter } = require("events");
const { HELP, conclude, whenAssigned } = require("./report.cjs");

const watched = new WeakSet();
const created = [];

function install() {
  // Every version's `Command` is an `EventEmitter` whose constructor sets this field.
  whenAssigned(EventEmitter.prototype, "_allowUnknownOption", (command) => {
    created.push(command);
    watchClassOf(command);
  });
  // Old versions make their first instance before they have assigned any method.
  whenAssigned(EventEmitter.prototype, "parseOptions", watchClassOf);
  if (process.env.CLI2MCP_READER_LAST_TRY) process.on("exit", readUnparsed);
}

/** A program may build its parser and then fail on the way to it, as one that first connects to a daemon does. */
function readUnparsed(status) {
  const programs = created.filter(
    (command) => !command.parent && command.commands?.length + command.options?.length > 0,
  );
  if (status === 0 || programs.length !== 1) return;
  conclude(() => {
    const report = require("./commander-commands.cjs").read(programs[0]);
    report.notes.push({ path: [], message: "it failed before it parsed anything, so its parser was read as it stood" });
    return report;
  });
}

function watchClassOf(object) {
  let owner = object;
  while (owner && !Object.getOwnPropertyDescriptor(owner, "parseOptions")?.value) owner = Object.getPrototypeOf(owner);
  if (owner && !watched.has(owner)) watch(owner);
}

function watch(prototype) {
  watched.add(prototype);
  for (const method of ["parse", "parseAsync", "outputHelp"]) {
    const original = prototype[method];
    if (!original) continue;
    prototype[method] = function (...args) {
      const isAsked = method === "outputHelp" || answersHelp(this, args[0] || process.argv);
      if (isAsked && !this.parent && !reachesExecutable(this, process.argv.slice(2))) {
        conclude(() => require("./commander-commands.cjs").read(this));
      }
      return original.apply(this, args);
    };
  }
}

/** A pre-parser lets `--help` pass as an unknown option. */
function answersHelp(program, argv) {
  const hasNoHelp = program._helpOption === null || program._hasHelpOption === false;
  const isPreParser = hasNoHelp && program._allowUnknownOption && !program.options.some(({ long }) => long === HELP);
  return Array.from(argv).includes(HELP) && !isPreParser;
}

/** Such a command has its parser in another process, which is about to start and report for itself. */
function reachesExecutable(program, args) {
  const { isExecutable, namesOf } = require("./commander-commands.cjs");
  let command = program;
  for (const word of args) {
    const parent = command;
    command = parent.commands.find((each) => namesOf(each).includes(word)) || parent;
    if (command !== parent && isExecutable(command, parent)) return true;
  }
  return false;
}

module.exports = { install };
