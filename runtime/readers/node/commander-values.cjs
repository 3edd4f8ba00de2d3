// commander declares neither types nor repetition: both are the work of a function, which is tried on samples.
"use strict";

/** Only functions that look like conversions are called. Others may act, as `--list` handlers do. */
const CONVERSION = /\b(parseInt|parseFloat|Number)\b/;
const ACTION = /\b(exit|require|import|console|process|spawn|exec\w*|\w+Sync)\b/;

/** `{ kind, repeat }` of an option or argument whose values pass through `parse`. */
function behaviourOf(parse, initial, takesValue) {
  if (!parse) return { repeat: "stores" };
  const source = `${parse.name} ${parse}`;
  const isConversion = CONVERSION.test(source);
  if (ACTION.test(source) || (parse.length < 2 && !isConversion))
    return { repeat: parse.length < 2 ? "replaces" : "unknown" };
  const run = (...words) => {
    try {
      return words.reduce((previous, word) => parse(word, previous), Array.isArray(initial) ? [] : initial);
    } catch {
      return undefined;
    }
  };
  if (!takesValue) return { repeat: run(undefined, undefined) - run(undefined) === 1 ? "accumulates" : "replaces" };
  const twice = run("3", "7");
  if (Array.isArray(twice) && twice.length === 2)
    return { repeat: "accumulates", kind: kindOf((word) => run(word)?.[0]) };
  const kind = isConversion ? kindOf(run) : undefined;
  const isChoice = /argChoices/.test(source);
  return { kind, repeat: kind ? "replaces" : isChoice ? "stores" : "unknown" };
}

/** A number only if no unit or keyword means anything to `convert`. */
function kindOf(convert) {
  if (convert("7") !== 7) return undefined;
  const isRefused = (value) => value === undefined || Number.isNaN(value);
  const ignoresUnits = ["7k", "7s", "7m", "7%", "7MB"].every((word) => convert(word) === 7 || isRefused(convert(word)));
  const refusesWords = ["auto", "max", "all", "none", "true"].every((word) => isRefused(convert(word)));
  if (!ignoresUnits || !refusesWords) return undefined;
  return convert("7.5") === 7.5 ? "number" : "integer";
}

module.exports = { behaviourOf };
