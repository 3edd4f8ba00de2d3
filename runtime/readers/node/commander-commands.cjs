// commander's commands, from version 2 on, as the model's commands.
"use strict";

const { behaviourOf } = require("./commander-values.cjs");
const { Report, choicesOf, detail, literal, textOf } = require("./report.cjs");

function read(program) {
  const report = new Report("commander");
  report.root = readCommand(program, [], report);
  return report;
}

function namesOf(command) {
  return [command._name, ...(command._aliases || [command._alias])].filter(Boolean);
}

function isExecutable(command, parent) {
  const executables = parent._execs || {};
  const isListed = executables instanceof Set ? executables.has(command._name) : executables[command._name];
  return Boolean(command._executableHandler || isListed);
}

/** Before version 5, every word was split and read by the root before any command saw it. */
function isLegacy(command) {
  return typeof command.normalize === "function";
}

function readCommand(command, path, report) {
  const named = command.commands.filter((each) => each._name !== "*");
  const subcommands = named.map((each) => readSubcommand(each, command, [...path, each._name], report));
  const declared = command.registeredArguments || command._args || [];
  const positionals = declared.map((argument) => readArgument(argument, command));
  if (declared.length === 0 && named.length === 0 && command._usage) {
    report.gap(path, { usage: `Usage: program ${command._usage}` });
  }
  return {
    name: path[path.length - 1],
    summary: textOf(command._summary),
    description: textOf(command._description),
    options: [...readOptions(command), ...helpOption(command)],
    positionals,
    rules: detail(() => conflicts(command)),
    subcommands,
    default_subcommand: command._defaultCommandName || command.defaultExecutable || undefined,
    runs_alone:
      named.length > 0 &&
      (Boolean(command._actionHandler) || positionals.some(({ label }) => !/command|cmd/i.test(label))),
    syntax: syntax(command),
  };
}

function readSubcommand(command, parent, path, report) {
  const subcommand = report.command(path, () => readCommand(command, path, report));
  if (isExecutable(command, parent)) {
    report.gap(path, "deferred");
    subcommand.unexplored = true;
  }
  return { ...subcommand, aliases: namesOf(command).slice(1), hidden: Boolean(command._hidden || command._noHelp) };
}

function syntax(command) {
  const legacy = isLegacy(command);
  return {
    like: "commander",
    // An ancestor would take a detached value that spells one of its own flags.
    takes_dashed_value: !legacy && !command.parent,
    short_attaches: !legacy && command._combineFlagAndOptionalValue !== false,
    more_hazards: legacy ? ["dashed_value"] : [],
  };
}

function flagsOf(option) {
  return [option.long, option.short].filter(Boolean);
}

/** Of two options with one flag, the parser finds the first. */
function readOptions(command) {
  const taken = new Set();
  return command.options.flatMap((option) => {
    const flags = flagsOf(option).filter((flag) => !taken.has(flag));
    flags.forEach((flag) => taken.add(flag));
    return flags.length > 0 ? [{ ...readOption(option, command), flags }] : [];
  });
}

function readOption(option, command) {
  const takesValue = Boolean(option.required || option.optional);
  const behaviour = detail(() => behaviourOf(option.parseArg, option.defaultValue, takesValue)) || UNKNOWN;
  const isFilled = Boolean(option.envVar && option.envVar in process.env);
  const isNegation = option.negate || option.bool === false;
  const choices = detail(() => choicesOf(option.argChoices));
  const label = /[<[](.*?)(\.\.\.)?[>\]]/.exec(option.flags);
  return {
    help: textOf(option.description),
    // Occurrences of a variadic option accumulate, and `--x=a --x=b` leaves the next word alone.
    arity: option.required || option.variadic ? "one" : takesValue ? "optional" : "switch",
    repeat: option.variadic && behaviour.repeat !== "replaces" ? "yes" : REPEATS[behaviour.repeat],
    greedy: Boolean(option.variadic && !option.long),
    value: takesValue ? { kind: behaviour.kind, label: label?.[1], choices } : {},
    default: isFilled || isNegation ? undefined : literal(option.defaultValue),
    required: Boolean(option.mandatory) && option.defaultValue === undefined && !isFilled,
    hidden: Boolean(option.hidden) || isVersion(option, command),
    global: command.commands.length > 0 && !command._enablePositionalOptions && !command._passThroughOptions,
  };
}

const UNKNOWN = { repeat: "unknown" };
const REPEATS = { accumulates: "yes", replaces: "no", stores: "no", unknown: "unknown" };

function isVersion(option, command) {
  const name = command._versionOptionName;
  return Boolean(name) && (option.attributeName?.() === name || option.name() === name);
}

function helpOption(command) {
  if (command._helpOption === null || command._hasHelpOption === false) return [];
  const declared = command._helpOption || {
    long: command._helpLongFlag || "--help",
    short: command._helpShortFlag || "-h",
  };
  const flags = flagsOf(declared).filter((flag) => !command.options.some((option) => flagsOf(option).includes(flag)));
  return flags.length > 0 ? [{ flags, hidden: true }] : [];
}

function readArgument(argument, command) {
  const label = typeof argument.name === "function" ? argument.name() : argument.name;
  const kind = detail(() => behaviourOf(argument.parseArg, argument.defaultValue, true).kind);
  return {
    label,
    help: textOf(argument.description || command._argsDescription?.[label]),
    arity: argument.variadic ? { many: { min: Number(argument.required) } } : "one",
    value: { kind, choices: detail(() => choicesOf(argument.argChoices)) },
    default: literal(argument.defaultValue),
    required: Boolean(argument.required),
  };
}

function conflicts(command) {
  return command.options.flatMap((option) => {
    const rivals = command.options.filter(
      (other) => other !== option && option.conflictsWith?.includes(other.attributeName()),
    );
    return rivals.map((rival) => ({ at_most_one: [flagsOf(option)[0], flagsOf(rival)[0]].sort() }));
  });
}

module.exports = { isExecutable, namesOf, read };
