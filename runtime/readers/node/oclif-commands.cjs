// The commands of oclif's manifests, as the model's commands.
"use strict";

const { Report, choicesOf, detail, literal, textOf, withExamples } = require("./report.cjs");

const SYNTAX = { like: "oclif", more_hazards: ["dashed_value"] };

function read(config) {
  const report = new Report("oclif");
  // With the usual separator, `apps:create` is one word.
  const pathOf = (id) => (config.topicSeparator === " " ? id.split(":") : [id]);
  const help = { flags: ["--help"], hidden: true, global: true };
  report.root = { description: textOf(config.pjson.description), options: [help], syntax: SYNTAX };
  const isAlias = (command) => aliasesOf(command).includes(command.id);
  const commands = config.commands.filter((command) => !isAlias(command));
  const only = commands.find(({ id }) => id === "." || id.includes("SINGLE_COMMAND_CLI"));
  if (only) {
    const command = readCommand(only, config);
    report.root = { ...command, options: [...command.options, help] };
    return report;
  }
  for (const source of commands) {
    const path = pathOf(source.id);
    const command = place(report.root, path);
    const isSibling = (alias) => String(alias.slice(0, -1)) === String(path.slice(0, -1));
    const aliases = aliasesOf(source).map(pathOf).filter(isSibling);
    const found = report.command(path, () => readCommand(source, config));
    Object.assign(command, found, { aliases: aliases.map((alias) => alias.pop()) });
  }
  describeGroups(report.root, [], config);
  return report;
}

function aliasesOf(command) {
  return [...(command.aliases || []), ...(command.hiddenAliases || [])].map((alias) => alias.replace(/ /g, ":"));
}

/** The command at `path`, which is added, with the groups on the way, unless it is there. */
function place(root, path) {
  return path.reduce((group, name) => {
    group.subcommands = group.subcommands || [];
    const found = group.subcommands.find((each) => each.name === name);
    return found || group.subcommands[group.subcommands.push({ name, syntax: SYNTAX }) - 1];
  }, root);
}

/** A topic may be a command too, whose flags those below it do not share. */
function describeGroups(group, path, config) {
  for (const command of (group.subcommands || []).filter((each) => each.subcommands)) {
    const below = [...path, command.name];
    if (command.options) {
      command.runs_alone = !command.hidden;
      command.options.forEach((option) => (option.local = true));
    } else {
      command.summary = textOf(config.findTopic(below.join(":"))?.description);
    }
    describeGroups(command, below, config);
    command.hidden = !command.runs_alone && command.subcommands.every((each) => each.hidden);
  }
}

function readCommand(source, config) {
  const prose = (text) => textOf(text).replace(/<%=? *config\.bin *%>/g, config.bin);
  const flags = Object.entries(source.flags || {});
  const positionals = Object.values(source.args || {}).map((argument) => readArgument(argument, prose));
  if (source.strict === false && !positionals.some(({ arity }) => arity.many)) {
    positionals.push({ label: "args", arity: { many: { min: 0 } }, help: "Further arguments." });
  }
  // Its help shows the first line of a description as the summary.
  const description = source.summary ? prose(source.description) : prose(source.description).replace("\n", "\n\n");
  const examples = [source.examples || []].flat().map((each) => [each?.command ?? each, each?.description].map(prose));
  return {
    summary: prose(source.summary),
    description: withExamples(description || prose(source.summary), examples),
    options: flags.map(([name, flag]) => readFlag(name, flag, prose)),
    positionals,
    rules: detail(() => rulesOf(flags)),
    hidden: Boolean(source.hidden),
    syntax: SYNTAX,
  };
}

function readFlag(name, flag, prose) {
  const isSwitch = flag.type === "boolean";
  const isFilled = Boolean(flag.env && flag.env in process.env);
  const isGreedy = Boolean(flag.multiple && !flag.multipleNonGreedy);
  const letters = [flag.char, ...(flag.charAliases || [])].filter(Boolean);
  const spelled = (word) => (word.length === 1 ? `-${word}` : `--${word}`);
  const delimiter = flag.multiple && flag.delimiter?.length === 1 ? { char: flag.delimiter } : undefined;
  return {
    flags: [`--${name}`, ...[...(flag.aliases || []), ...letters].map(spelled)],
    negations: isSwitch && flag.allowNo ? [`--no-${name}`] : [],
    help: prose(flag.summary || flag.description),
    arity: isSwitch ? "switch" : "one",
    repeat: flag.multiple ? "yes" : "no",
    greedy: isGreedy,
    // Not even a switch ends its list.
    trails: isGreedy,
    value: isSwitch ? {} : { label: textOf(flag.helpValue), choices: detail(() => choicesOf(flag.options)), delimiter },
    default: isFilled || flag.noCacheDefault ? undefined : literal(flag.default),
    required: Boolean(flag.required) && flag.default === undefined && !isFilled,
    hidden: Boolean(flag.hidden),
  };
}

function readArgument(argument, prose) {
  const required = Boolean(argument.required) && argument.default === undefined;
  return {
    label: argument.name,
    help: prose(argument.description),
    arity: argument.multiple ? { many: { min: Number(required) } } : "one",
    value: { choices: detail(() => choicesOf(argument.options)) },
    default: argument.noCacheDefault ? undefined : literal(argument.default),
    required,
  };
}

function rulesOf(flags) {
  const isDeclared = (name) => flags.some(([other]) => other === name);
  const rules = flags.flatMap(([name, flag]) =>
    (flag.exclusive || [])
      .filter((rival) => rival !== name && isDeclared(rival))
      .map((rival) => [`--${name}`, `--${rival}`].sort().join(" ")),
  );
  return [...new Set(rules)].map((pair) => ({ at_most_one: pair.split(" ") }));
}

module.exports = { read };
