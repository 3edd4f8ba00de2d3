// yargs's commands, as the model's. A command's options exist only once its builder has run.
"use strict";

const { MAX_DEPTH, Report, textOf } = require("./report.cjs");
const { Declarations } = require("./yargs-options.cjs");

/** Runs a generator at once, and waits only when it yields a promise, so that most programs never run on. */
function drive(steps, step = steps.next()) {
  while (!step.done && !(step.value instanceof Promise)) step = steps.next(step.value);
  if (step.done) return step.value;
  return step.value.then(
    (value) => drive(steps, steps.next(value)),
    (error) => drive(steps, steps.throw(error)),
  );
}

function read(instance) {
  return drive(
    (function* () {
      const report = new Report("yargs");
      report.root = yield* new CommandReader(instance, report).command([], [], new Set());
      return report;
    })(),
  );
}

class CommandReader {
  constructor(instance, report) {
    this.instance = instance;
    this.report = report;
  }

  /** What is declared after the builders of `handlers` have run, outermost first. */
  declarations(handlers) {
    const { instance } = this;
    function* build() {
      for (const handler of handlers) yield instance.enter(handler);
      return new Declarations(instance);
    }
    return instance.temporarily(() => drive(build()));
  }

  *command(handlers, path, inherited) {
    const declared = yield this.declarations(handlers);
    const own = handlers[handlers.length - 1];
    const slots = own ? slotsOf(own) : [];
    const options = declared.options(inherited, slots);
    const passedOn = new Set([...inherited, ...declared.globalNames()]);
    const command = {
      name: path[path.length - 1],
      description: textOf(own?.description) || declared.description(),
      options,
      positionals: slots.map((slot) => declared.positional(slot)),
      rules: declared.conflicts(options),
      subcommands: [],
      syntax: { like: "yargs" },
    };
    for (const [name, handler] of path.length < MAX_DEPTH ? declared.handlers : []) {
      if (name === "$0") continue;
      command.subcommands.push(yield* this.subcommand([...handlers, handler], [...path, name], passedOn, declared));
    }
    if (declared.defaultHandler) {
      yield* this.addDefault(command, [...handlers, declared.defaultHandler], passedOn);
    }
    const isGroup = command.subcommands.length > 0;
    const ownUsage = declared.usageLines().filter((line) => !isGroup || !namesCommand(line, command.subcommands));
    // `demandCommand` counts plain words, so a positional of the group's own satisfies it too.
    const hasOwnForm = ownUsage.some((line) => /[<[](?!opt|flag)/i.test(line));
    if (isGroup && (hasOwnForm || (!declared.demandsCommand && hasBody(own?.handler)))) {
      command.runs_alone = true;
    }
    if (command.positionals.length === 0 && ownUsage.length > 0 && (!isGroup || command.runs_alone)) {
      this.report.gap(path, { usage: ownUsage.join("\n") });
    }
    return command;
  }

  *subcommand(handlers, path, inherited, parent) {
    const name = path[path.length - 1];
    const { description } = handlers[handlers.length - 1];
    const listing = { aliases: parent.aliasesOf(name), hidden: description === false };
    if (!this.report.wants(path)) return { name, unexplored: true };
    try {
      return { ...(yield* this.command(handlers, path, inherited)), ...listing };
    } catch (error) {
      return { ...this.report.unreadable(path, error), ...listing };
    }
  }

  /** A default command's parameters are those of its group when that runs alone. */
  *addDefault(command, handlers, inherited) {
    const handler = handlers[handlers.length - 1];
    const declared = yield this.declarations(handlers);
    const slots = slotsOf(handler);
    const options = declared.options(inherited, slots).map((option) => ({ ...option, global: false, local: true }));
    command.options = command.options.filter((known) => !options.some(({ flags }) => flags[0] === known.flags[0]));
    command.options.push(...options);
    command.rules.push(...declared.conflicts(options));
    command.positionals = slots.map((slot) => declared.positional(slot));
    command.description = command.description || textOf(handler.description);
    command.runs_alone = true;
  }
}

/** The positionals of a command's pattern, such as `get <source> [rest..]`. */
function slotsOf({ demanded = [], optional = [] }) {
  const slot =
    (required) =>
    ({ cmd, variadic }) => ({ names: cmd, variadic, required });
  return [...demanded.map(slot(true)), ...optional.map(slot(false))];
}

function namesCommand(usage, subcommands) {
  const words = usage.split(/[\s<>[\]|]+/);
  return /command|cmd|action/i.test(usage) || subcommands.some(({ name }) => words.includes(name));
}

/** yargs gives an empty function to a command that has no handler. */
function hasBody(handler) {
  return typeof handler === "function" && !/\{\s*\}$/.test(String(handler));
}

module.exports = { read };
