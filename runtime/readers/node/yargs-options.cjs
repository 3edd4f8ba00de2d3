// The tables of a yargs instance, as the model's options and positionals.
"use strict";

const { choicesOf, detail, literal, textOf } = require("./report.cjs");
const { aliasTable } = require("./yargs-hook.cjs");

/** yargs marks the descriptions that it translates. */
const TRANSLATED = /^__yargsString__:/;

/** A copy of what an instance declares, which outlives the restoring of the instance. */
class Declarations {
  constructor({ yargs, internals }) {
    const commands = internals.getCommandInstance();
    const usage = internals.getUsageInstance();
    const copy = (table) =>
      Array.isArray(table) ? [...table] : table && typeof table === "object" ? { ...table } : table;
    this.tables = Object.fromEntries(Object.entries(yargs.getOptions()).map(([name, table]) => [name, copy(table)]));
    this.aliases = aliasTable(this.tables.alias);
    this.settings = { ...(internals.getParserConfiguration?.() || this.tables.configuration) };
    this.descriptions = { ...usage.getDescriptions() };
    this.usages = [...(usage.getUsage() || [])];
    this.listed = [...usage.getCommands()];
    this.demanded = { ...yargs.getDemandedOptions() };
    this.demandsCommand = yargs.getDemandedCommands()._?.min > 0;
    this.conflicting = { ...internals.getValidationInstance().getConflicting() };
    this.handlers = Object.entries(commands.getCommandHandlers());
    this.commandAliases = { ...commands.aliasMap };
    const listedDefault = this.listed.find(([, , isDefault]) => isDefault);
    const isDefault = ([name, handler]) => name === "$0" || handler.original === listedDefault?.[0];
    this.defaultHandler = commands.defaultCommand || this.handlers.find(isDefault)?.[1];
  }

  aliasesOf(command) {
    const listed = this.listed.find(([pattern]) => pattern.split(/\s/)[0] === command)?.[3] || [];
    const mapped = Object.keys(this.commandAliases).filter((alias) => this.commandAliases[alias] === command);
    return [...new Set([...listed, ...mapped])];
  }

  /** The names of each option, the declared one first. */
  families() {
    const { key, default: defaults } = this.tables;
    const names = [
      ...Object.keys(key),
      ...Object.keys(this.descriptions),
      ...Object.keys(this.demanded),
      ...Object.keys(defaults),
    ];
    const seen = new Set(["_", "$0", "--"]);
    return names.flatMap((name) => {
      if (seen.has(name)) return [];
      const family = [name, ...(this.aliases[name] || [])];
      family.forEach((each) => seen.add(each));
      // Options that share an alias are one to the parser. It goes by a name that help shows, if there is one.
      const shown = family.find((each) => each in this.descriptions && !this.isIn("hiddenOptions", [each]));
      return [[...new Set([shown || name, ...family])]];
    });
  }

  isIn(table, names) {
    return names.some((name) => this.tables[table]?.includes(name));
  }

  lookUp(table, names) {
    const name = names.find((each) => Object.prototype.hasOwnProperty.call(table, each) && table[each] !== undefined);
    return name === undefined ? undefined : table[name];
  }

  globalNames() {
    return this.families().flatMap((names) => (this.isIn("local", names) ? [] : names));
  }

  /** The options that are neither inherited nor the other spelling of a positional. */
  options(inherited, slots) {
    const isPositional = (name) => slots.some((slot) => slot.names.includes(name));
    const own = this.families().filter((names) => !inherited.has(names[0]) && !names.some(isPositional));
    return own.map((names) => this.option(names));
  }

  option(names) {
    const arity = this.arity(names);
    const isList = this.isIn("array", names);
    const isLocal = this.isIn("local", names);
    const flags = [...names].sort((a, b) => (a.length === 1) - (b.length === 1)).map(flagFor);
    const shown = detail(() => this.shownDefault(names));
    const isNegatable = arity === "switch" && shown === true && this.settings["boolean-negation"] !== false;
    return {
      flags,
      negations: isNegatable && flags[0].startsWith("--") ? [`--no-${flags[0].slice(2)}`] : [],
      help: detail(() => this.help(names)),
      arity,
      repeat: this.repeat(names, arity),
      greedy: isList && this.settings["greedy-arrays"] !== false && !this.lookUp(this.tables.narg, names),
      value: arity === "switch" ? {} : detail(() => this.valueType(names)),
      default: shown,
      required: this.isDemanded(names),
      hidden: this.isIn("hiddenOptions", [names[0]]) || (names.includes("help") && arity === "switch"),
      global: !isLocal,
      local: isLocal,
    };
  }

  positional({ names, variadic, required }) {
    const family = [...names, ...names.flatMap((name) => this.aliases[name] || [])];
    return {
      label: names[0],
      help: detail(() => this.help(family)),
      arity: variadic ? { many: { min: Number(required) } } : "one",
      value: detail(() => this.valueType(family)),
      default: detail(() => this.shownDefault(family)),
      required: required || (!variadic && this.isDemanded(family)),
    };
  }

  isDemanded(names) {
    const hasDefault = this.lookUp(this.tables.default, names) !== undefined;
    return names.some((name) => name in this.demanded) && !hasDefault && !this.isFilled(names);
  }

  arity(names) {
    const count = this.lookUp(this.tables.narg, names);
    const initial = this.lookUp(this.tables.default, names);
    if (this.isIn("boolean", names) || this.isIn("count", names) || count === 0) return "switch";
    if (count > 1) return { fixed: count };
    const isTyped = ["string", "number", "array", "normalize"].some((table) => this.isIn(table, names));
    if (isTyped || count !== undefined || this.lookUp(this.tables.choices, names)) return "one";
    if (typeof initial === "boolean") return "switch";
    // An option without a type is a switch or takes a value, as the caller likes.
    return initial === undefined ? "optional" : "one";
  }

  repeat(names, arity) {
    if (this.isIn("count", names)) return "yes";
    if (this.settings["duplicate-arguments-array"] === false) return "no";
    if (this.isIn("array", names)) return "yes";
    return arity === "switch" ? "no" : "unknown";
  }

  valueType(names) {
    const initial = this.lookUp(this.tables.default, names);
    const choices = this.lookUp(this.tables.choices, names);
    const isNumber = this.isIn("number", names) || (typeof initial === "number" && !this.isIn("string", names));
    return {
      kind: this.isIn("boolean", names) ? "boolean" : isNumber ? "number" : "string",
      choices: choicesOf(choices?.filter((choice) => literal(choice) !== undefined)),
    };
  }

  help(names) {
    return textOf(this.lookUp(this.descriptions, names)).replace(TRANSLATED, "");
  }

  /** yargs describes a default that a function produced, and the author may describe one so as to hide it. */
  shownDefault(names) {
    const isHidden = this.lookUp(this.tables.defaultDescription, names) !== undefined || this.isFilled(names);
    return isHidden ? undefined : literal(this.lookUp(this.tables.default, names));
  }

  /** Whether the environment or a configuration gives it a value. */
  isFilled(names) {
    const { envPrefix, configObjects = [] } = this.tables;
    const variable = (name) =>
      [envPrefix?.replace(/_$/, ""), name.replace(/([a-z])([A-Z])/g, "$1_$2")].filter(Boolean).join("_");
    const inEnvironment = (name) =>
      envPrefix !== undefined && variable(name).replace(/-/g, "_").toUpperCase() in process.env;
    return names.some(
      (name) => inEnvironment(name) || configObjects.some((settings) => settings?.[name] !== undefined),
    );
  }

  conflicts(options) {
    const keyOf = (name) => options.find(({ flags }) => flags.includes(flagFor(name)))?.flags[0];
    const pairs = Object.entries(this.conflicting).flatMap(([name, rivals]) => rivals.map((rival) => [name, rival]));
    return pairs
      .map((pair) => pair.map((name) => name && keyOf(name)).sort())
      .filter((pair) => pair.every(Boolean))
      .map((pair) => ({ at_most_one: pair }));
  }

  /** The author's usage lines, in which alone a program without commands names its positionals. */
  usageLines() {
    const label = /^\s*usage:/i;
    const lines = this.usages.flatMap(([text]) => textOf(text).split("\n"));
    const shown = lines.filter((line) => line.includes("$0") || label.test(line));
    const forms = shown.map((line) => line.replace(label, "").trim().replace("$0", "program"));
    return forms.filter(Boolean).map((form) => `Usage: ${form}`);
  }

  description() {
    return textOf(this.usages[0]?.[1]);
  }
}

function flagFor(name) {
  return name.length === 1 ? `-${name}` : `--${name}`;
}

module.exports = { Declarations };
