// A second verifier of p2pwild records, written from protocol/ alone. See USAGE.

/** @import { Judgement } from "./record.js" */

import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { UNFINISHED } from "./score.js";

const USAGE = `usage: node verify.js FILE               print a record's result as JSON
       node verify.js --many FILE...     print a verdict for each record, one JSON line each
       node verify.js --primitives FILE  check protocol/vectors/primitives.json
Exits 0 for a finished game; 1 for an unfinished game, or an altered or incomplete record; and 2
for a file that cannot be read or judged. With --many, it exits with the highest of these.`;

const CHUNK_BYTES = 2 ** 18;

// Node's own status for a missing package is 1, which here would condemn the record.
const [{ checkPrimitives }, { judge }] = await Promise.all([
  import("./primitives.js"),
  import("./record.js"),
]).catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  console.error(`${error.message}\nRun \`npm install\` in the verifier's folder first.`);
  process.exit(2);
});

/**
 * A piece at a time, since a pipe or device may never end.
 * @param {number} file
 */
function* chunksOf(file) {
  for (;;) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const length = readSync(file, chunk);
    if (length === 0) return;
    yield chunk.subarray(0, length);
  }
}

/** @param {unknown} error */
const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} path
 * @returns {Judgement}
 */
function judgeFile(path) {
  let file;
  try {
    file = openSync(path, "r");
    return judge(chunksOf(file));
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    return { verdict: "unreadable", line: 0, why: error.message };
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** @param {Judgement} judgement */
function status(judgement) {
  if (judgement.verdict !== "true") return judgement.verdict.startsWith("un") ? 2 : 1;
  return Number(UNFINISHED.includes(judgement.result.ending));
}

/** @param {string} path */
function one(path) {
  const judgement = judgeFile(path);
  if (judgement.verdict === "true") {
    const { result } = judgement;
    console.log(JSON.stringify(result));
    if (status(judgement)) console.error(`${path} is true, but unfinished: ${result.ending}`);
  } else {
    const { verdict, line, why } = judgement;
    console.error(`${path} is ${verdict}${line ? ` at line ${line}` : ""}: ${why}`);
  }
  return status(judgement);
}

/** @param {string[]} paths */
function many(paths) {
  let worst = 0;
  for (const file of paths) {
    const judgement = judgeFile(file);
    console.log(JSON.stringify({ file, ...judgement, receipt: undefined, link: undefined }));
    worst = Math.max(worst, status(judgement));
  }
  return worst;
}

/** @param {string} path */
function primitives(path) {
  try {
    const report = checkPrimitives(JSON.parse(new TextDecoder().decode(readFileSync(path))));
    console.log(JSON.stringify(report));
    return Number(report.wrong.length > 0);
  } catch (error) {
    console.error(`${path} is unreadable: ${reason(error)}`);
    return 2;
  }
}

/** @param {string[]} words */
function main([first = "-", ...rest]) {
  if (first === "--many" && rest.length > 0) return many(rest);
  if (first === "--primitives" && rest.length === 1) return primitives(rest[0]);
  if (!first.startsWith("-") && rest.length === 0) return one(first);
  console.error(USAGE);
  return first === "--help" ? 0 : 2;
}

process.exitCode = main(process.argv.slice(2));
