// Writes well-signed records that only somebody with every key could make, for two verifiers to
// judge. Each is named for its protocol, as in v1-game-7.jsonl and v2-game-7.jsonl. See USAGE.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "./encoding.js";
import { ENDINGS } from "./forging/endings.js";
import { ODDITIES } from "./forging/oddities.js";
import { PROOFS } from "./forging/proofs.js";
import { Rabble } from "./forging/rabble.js";
import { SCENES } from "./forging/scenes.js";
import { tell } from "./forging/script.js";

const USAGE = `usage: node forge.js FOLDER games FIRST_SEED COUNT  random, unruly games
       node forge.js FOLDER endings                 pauses, loose actions and assents
       node forge.js FOLDER oddities                records at the edge of validity
       node forge.js FOLDER proofs                  set-ups with an odd proof of a pack
       node forge.js FOLDER scenes                  short games that each turn on one rule`;

const VERSIONS = [1, 2, 3];
const SETS = new Map(
  Object.entries({ endings: ENDINGS, oddities: ODDITIES, proofs: PROOFS, scenes: SCENES }),
);

const [folder, kind, ...numbers] = process.argv.slice(2);
const set = SETS.get(kind);

/**
 * @param {string} name
 * @param {string} record
 */
const save = (name, record) => writeFileSync(join(folder, `${name}.jsonl`), record);

if (kind === "games" && /^\d{1,6} \d{1,6}$/.test(numbers.join(" "))) {
  const [first, count] = numbers.map(Number);
  for (const seed of range(count).map((index) => first + index)) {
    for (const version of VERSIONS) {
      const rabble = new Rabble({ seed, version });
      save(`v${version}-game-${seed}`, rabble.sealed(rabble.play()));
    }
  }
} else if (set && numbers.length === 0) {
  for (const [name, story] of Object.entries(set)) {
    for (const version of VERSIONS.slice(set === ENDINGS ? 1 : 0))
      save(`v${version}-${name}`, tell(story, version));
  }
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
