// What the probe asked, and the report that answers it. `report.rs` reads the other end.
"use strict";

const fs = require("fs");
const { dirname, resolve } = require("path");

const HELP = "--help";
const MAX_DEPTH = Number(process.env.CLI2MCP_READER_DEPTH);
/** When a large program is checked for a change, the one top-level command that is wanted beyond its name. */
const ONLY_BRANCH = process.env.CLI2MCP_READER_BRANCH;
const MARKER = "\x1ecli2mcp-report:";

/** The words that follow the launcher. The last is `--help`. */
const asked = (process.env.CLI2MCP_READER_ARGS || "").split("\x1f");
const variablesRead = {};
const filesRead = new Set();
const detailsLost = [];
let hasStartedProcess = false;

/** Prepares to report, if `args` are the probe's own. A launcher has further words in front of them. */
function openFor(args) {
  const isProgram = args.length > 0 && wordsBefore(args) === asked.length - args.length;
  if (isProgram) {
    recordVariablesRead();
    recordOtherInputs();
  }
  return isProgram;
}

/** Notes what a default may have come from, apart from the program's code. */
function recordOtherInputs() {
  const watch = (owner, names, notice) => {
    for (const name of names) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          notice(args[0]);
          return Reflect.apply(original, self, args);
        },
      });
    }
  };
  const noticeFile = (file) => {
    if (file && file.protocol === "file:") filesRead.add(require("url").fileURLToPath(file));
    else if (typeof file === "string") filesRead.add(resolve(file));
  };
  watch(fs, ["readFileSync", "readFile", "openSync", "open"], noticeFile);
  watch(fs.promises, ["readFile", "open"], noticeFile);
  const starters = ["execSync", "execFileSync", "spawnSync", "exec", "execFile", "spawn"];
  watch(require("child_process"), starters, () => (hasStartedProcess = true));
}

function recordVariablesRead() {
  // Node reads these without going through `process.env`.
  const os = require("os");
  Object.assign(variablesRead, { HOME: os.homedir(), PWD: process.cwd(), TMPDIR: os.tmpdir() });
  process.env = new Proxy(process.env, {
    get(environment, name) {
      const value = environment[name];
      if (typeof value === "string" && !name.startsWith("CLI2MCP_READER")) variablesRead[name] = value;
      return value;
    },
    set: (environment, name, value) => Reflect.set(environment, name, value),
  });
}

/** How many of the words asked come before those that a parser was handed. */
function wordsBefore(args) {
  let shared = 0;
  while (shared < args.length && args[args.length - 1 - shared] === asked[asked.length - 1 - shared]) shared++;
  return asked.length - shared;
}

/** A parser's commands, and what is known to be missing from them. */
class Report {
  constructor(framework) {
    this.framework = framework;
    this.args = asked;
    this.words_before = wordsBefore(process.argv.slice(2));
    this.root = {};
    this.gaps = [];
    this.notes = [];
  }

  gap(path, gap) {
    this.gaps.push({ path, gap });
  }

  wants(path) {
    return ONLY_BRANCH === undefined || path[0] === ONLY_BRANCH;
  }

  /** What `read` gives. A command that cannot be read is lost alone. */
  command(path, read) {
    if (!this.wants(path)) return { name: path[path.length - 1], unexplored: true };
    try {
      return read();
    } catch (error) {
      return this.unreadable(path, error);
    }
  }

  /** Notes why a command could not be read, and returns what stands in for it. */
  unreadable(path, error) {
    this.notes.push({ path, message: `its parser could not be read: ${error}` });
    return { name: path[path.length - 1], unexplored: true };
  }
}

/** Sends the report that `read` makes or promises, and ends the process before any command can run. */
function conclude(read) {
  const succeed = (report) => {
    if (detailsLost.length > 0) {
      const message = `some parameters lack a type, a default or a description: ${detailsLost[0]}`;
      report.notes.push({ path: [], message });
    }
    const opened = [...filesRead].filter((file) => dirname(file) !== __dirname);
    const started = { interpreter: process.execPath, script: require.main ? require.main.filename : process.argv[1] };
    const inputs = { variables: variablesRead, opened, has_others: hasStartedProcess, ...started };
    finish({ read: { ...report, files: loadedFiles(), inputs } });
  };
  const fail = (error) => finish({ failed: String(error) });
  try {
    const report = read();
    return report instanceof Promise ? report.then(succeed).catch(fail) : succeed(report);
  } catch (error) {
    return fail(error);
  }
}

function finish(message) {
  const wellFormed = (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value);
  const line = Buffer.from(`\n${MARKER}${JSON.stringify(message, wellFormed)}\n`);
  for (let written = 0; written < line.length;) {
    try {
      written += fs.writeSync(1, line, written);
    } catch (error) {
      if (error.code !== "EAGAIN") break;
    }
  }
  process.reallyExit(0);
}

/** The files that define the program. Only the debugger lists ES modules. */
function loadedFiles() {
  const files = new Set([process.execPath, ...Object.keys(require.cache)]);
  if (process.features.inspector) {
    const session = new (require("inspector").Session)();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params: { url } }) => {
      if (url.startsWith("file:")) files.add(require("url").fileURLToPath(url));
    });
    session.post("Debugger.enable");
  }
  return [...files].filter((file) => dirname(file) !== __dirname);
}

/**
 * Calls `notice` with each object that inherits from `prototype` when it is first given `property`.
 * That finds a framework's objects however it was loaded: required, imported or bundled.
 */
function whenAssigned(prototype, property, notice) {
  Object.defineProperty(prototype, property, {
    configurable: true,
    set(value) {
      Object.defineProperty(this, property, { value, configurable: true, enumerable: true, writable: true });
      notice(this);
    },
  });
}

/** What `read` gives, if it does not throw. A new release then costs one detail, and not a command. */
function detail(read) {
  try {
    return read();
  } catch (error) {
    detailsLost.push(String(error));
    return undefined;
  }
}

/** `value` if it is plain data. */
function literal(value) {
  if (Array.isArray(value))
    return value.length > 0 && value.every((item) => literal(item) !== undefined) ? value : undefined;
  return typeof value === "string" || typeof value === "boolean" || Number.isFinite(value) ? value : undefined;
}

function choicesOf(words) {
  return [...new Set(Array.from(words || [], String))].map((value) => ({ value }));
}

function textOf(value) {
  return typeof value === "string" ? value : "";
}

/** A search needs a command's examples. Each is a command line and what it is for. */
function withExamples(description, examples) {
  const lines = examples.map((parts) => parts.filter(Boolean).join(" # ")).filter(Boolean);
  return description && lines.length > 0 ? `${description}\n\nExamples:\n${lines.join("\n")}` : description;
}

module.exports = {
  HELP,
  MAX_DEPTH,
  Report,
  choicesOf,
  conclude,
  detail,
  literal,
  openFor,
  textOf,
  whenAssigned,
  withExamples,
};
