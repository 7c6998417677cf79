// Records at the edge of validity: odd charters, set-ups, blocks, certificates and forks.

/** @import { Script, Story } from "./script.js" */

import { ZERO } from "./forger.js";

const LATE_SEED = { type: "overdue", duty: { kind: "seed", peer: 0, seat: 0, number: 0 } };

/** @param {Script} s */
function begun(s) {
  s.begin();
  return s.lines();
}

/** @param {Script} s */
function finished(s) {
  s.begin();
  s.adjourn();
  s.auditAll();
  return s.lines();
}

/**
 * A fork whose higher chain of three blocks hangs from the given view, off the lower block.
 * @param {Script} s
 */
function fork(s, parent_view = 2, parent = s.secret("other")) {
  const blocks = [];
  for (const view of [5, 6, 7]) {
    blocks.unshift({ type: "block", view, parent_view, parent, actions: [] });
    [parent_view, parent] = [view, s.game.hash("block", blocks[0])];
  }
  const [low, high] = [s.certificate(2, s.secret("low")), s.certificate(7, parent)];
  return { type: "fork", low, high, blocks, proofs: [] };
}

/**
 * @param {(blocks: object[], holding: (blocks: object[]) => object) => object[]} arrange
 *   Lays out a fork's blocks, and the fork line that holds some of them.
 * @returns {Story}
 */
const split =
  (arrange, format = 3) =>
  (s) => {
    s.format = format;
    const whole = fork(s);
    return [...begun(s), ...arrange(whole.blocks, (blocks) => ({ ...whole, blocks }))];
  };

/**
 * @param {Script} s
 * @param {(last: any, view: number, block: string) => unknown} change
 */
function recertified(s, change) {
  const lines = begun(s);
  const last = lines.at(-1);
  change(last, last.block.view, last.certificate.block);
  return lines;
}

/** @param {Script} s */
const uncertified = (s) => recertified(s, (last) => Object.assign(last, { certificate: null }));

/**
 * @param {Script} s
 * @param {string[]} bodies They start a block.
 */
function append(s, ...bodies) {
  s.begin();
  while (s.log.length % 6) s.act(0, { type: "back" });
  for (const body of bodies) s.act(0, body);
}

/**
 * @param {number} format
 * @param {number} [version]
 * @returns {Story}
 */
const headed = (format, version) => (s) => {
  s.restart({ version: version ?? s.game.version });
  s.format = format;
};

/** @type {Record<string, Story>} */
export const ODDITIES = {
  "no-blocks": () => {},
  "in-set-up": (s) => s.act(0, s.commit(0)),
  voided: (s) => {
    s.act(0, { ...s.commit(0), flip_keys: s.commit(0).flip_keys.with(3, ZERO) });
    s.act(0, { type: "back" });
  },
  "false-seed": (s) => {
    s.commitAll();
    s.act(0, { type: "seed", value: ZERO });
    s.openSeed(0);
  },
  "late-seed": (s) => {
    s.commitAll();
    for (const peer of s.peers) s.act(peer, LATE_SEED);
    for (const peer of s.peers) s.openSeed(peer);
  },
  "false-seed-before-proofs": (s) => {
    for (const peer of s.peers) s.act(peer, s.commit(peer));
    s.act(0, { type: "seed", value: ZERO });
    for (const peer of s.peers) s.act(peer, LATE_SEED);
    for (const peer of s.peers) s.act(peer, s.packProof(peer));
  },

  "format-0": headed(0),
  "format-1": headed(1),
  "format-2": headed(2),
  "format-3": headed(3),
  "format-4": headed(4),
  "version-0": headed(2, 0),
  "version-4": headed(3, 4),
  "version-4-in-format-2": headed(2, 4),
  "version-4-signed-as-older": (s) => {
    s.format = 3;
    s.charter.version = 4;
    s.game.id = s.game.labels.hash("charter", s.charter);
  },
  "unknown-scheme": (s) => s.restart({ options: { reveal: "new" } }),
  "unknown-counter": (s) =>
    s.restart({ options: { deck: [{ ...s.objective(0), at_most: { naps: 1 } }] } }),
  "no-counter": (s) => {
    s.restart({ options: { deck: [{ ...s.objective(0), name: "", at_least: {}, at_most: {} }] } });
    return finished(s);
  },

  uncertified,
  notarized: (s) =>
    recertified(s, (last, view, block) => {
      last.certificate = s.certificate(view, block, "notarize");
    }),
  "one-signer-twice": (s) =>
    recertified(s, (last, view, block) => {
      last.certificate = s.certificate(view, block, "finalize", [0, 0]);
    }),
  "heaviest-actions": (s) => append(s, ...Array(6).fill("x".repeat(3936))),
  "heavy-action": (s) => append(s, `"${"x".repeat(3935)}`),
  "skipped-number": (s) => {
    append(s, "", "");
    s.log.splice(-2, 1);
  },

  fork: (s) => [...begun(s), fork(s)],
  "fork-skips": (s) => [...begun(s), fork(s, 1)],
  "fork-is-a-child": (s) => [...begun(s), fork(s, 2, s.secret("low"))],
  "fork-stops-short": (s) => [...begun(s), fork(s, 3)],
  "fork-twice": (s) => [...begun(s), fork(s), fork(s)],
  "fork-first": (s) => begun(s).toSpliced(-1, 0, fork(s)),
  "fork-uncertified": (s) => [...uncertified(s), fork(s)],
  "fork-after-result": (s) => [...finished(s), fork(s)],
  "fork-after-result-in-format-2": (s) => {
    s.format = 2;
    return [...finished(s), fork(s)];
  },
  "fork-keeps-result": (s) => {
    s.claim = "adjourned";
    return [...finished(s), fork(s)];
  },

  "block-lines": split((blocks, holding) => [...blocks, holding([])]),
  "block-lines-and-own": split(([first, ...rest], holding) => [first, holding(rest)]),
  "block-lines-in-format-1": split((blocks, holding) => [...blocks, holding([])], 1),
  "block-lines-reversed": split((blocks, holding) => [...blocks.toReversed(), holding([])]),
  "block-lines-after-own": split(([first, ...rest], holding) => [...rest, holding([first])]),
  "block-lines-repeated": split((blocks, holding) => [...blocks, holding(blocks)]),
  "block-lines-and-no-fork": split((blocks) => blocks),
  "block-line-after-fork": split((blocks, holding) => [holding(blocks), blocks[0]]),
  "block-line-before-final": (s) => {
    s.format = 3;
    const { blocks, ...rest } = fork(s);
    return [...begun(s).toSpliced(-1, 0, blocks[0]), { ...rest, blocks: blocks.slice(1) }];
  },
};
