// The parts of protocol/schema.json that the verifier reads. Bytes stay in base64 throughout:
// it is canonical, so equal strings are equal bytes.

/**
 * @typedef {Record<string, number>} Bounds
 * @typedef {{name: string, points: number, at_least: Bounds, at_most: Bounds}} Objective
 * @typedef {{mating_bonus: boolean, deck: Objective[], reveal: string}} Options
 * @typedef {{key: string, players: {id: string, tally: Record<string, number>}[]}} Member
 * @typedef {{version: number, table: string, members: Member[], options: Options}} Charter
 * @typedef {{charter: Charter, signatures: string[]}} SignedCharter
 *
 * @typedef {{type: "action", peer: number, seq: number, body: string, signature: string}} Action
 * @typedef {{type: "block", view: number, parent_view: number, parent: string,
 *   actions: Action[]}} Block
 * @typedef {{kind: string, view: number, block: string}} Ballot
 * @typedef {Ballot & {peer: number, signature: string}} Vote
 * @typedef {Ballot & {signatures: [number, string][]}} Certificate
 * @typedef {{type: "double_vote", first: Vote, second: Vote}} DoubleVote
 * @typedef {{type: "double_action", peer: number, seq: number, first: [string, string],
 *   second: [string, string]}} DoubleAction
 *
 * @typedef {{type: "p2pwild-record", format: number, charter: SignedCharter}} Header
 * @typedef {{type: "final", block: Block, certificate: Certificate | null}} Final
 * @typedef {{type: "fork", low: Certificate, high: Certificate, blocks: Block[],
 *   proofs: DoubleVote[]}} Fork
 * @typedef {{type: "seal", ending: string, peer: number, signature: string}} Seal
 * @typedef {{type: "assent", peer: number, nonce: string, signature: string}} Assent
 * @typedef {Header | Final | Action | Assent | Block | Fork | Seal} RecordLine
 *
 * @typedef {[creature: string, salt: string]} Opening
 * @typedef {{cards: string[], objective: string}} Pack
 * @typedef {{kind: string, peer: number, seat: number, number: number}} Duty
 * @typedef {{type: "commit", packs: Pack[], seed: string, cuts: string[],
 *   flip_keys: string[]}} Commit
 * @typedef {{type: "release", seat: number, meet: number, context: string, slot: number,
 *   salt: string, parcel: string[]}} Release
 * @typedef {{type: "audit", seat: number, cards: Opening[], objective: string}} Audit
 * @typedef {{type: "proof", seat: number, points: string[], blind: string, rings: string[]}} Proof
 * @typedef {Proof | Release | Audit
 *   | {type: "ready" | "withdraw", seat: number}
 *   | {type: "call", seat: number, sound: string, card: string}
 *   | {type: "offer", seat: number, call: number, to: number, to_call: number}
 *   | {type: "discard", seat: number, slot: number}
 *   | {type: "self_flip", seat: number, slot: number, card: Opening}
 *   | {type: "pause", seat: number, paused: boolean}
 *   | {type: "doze", seat: number, dozing: boolean}} Move
 * @typedef {Move | Commit
 *   | {type: "seed", value: string}
 *   | {type: "cut", cuts: [seat: number, draw: number, value: string][]}
 *   | {type: "flip", meet: number, context: string, value: string}
 *   | {type: "overdue", duty: Duty}
 *   | {type: "accuse", proof: DoubleVote | DoubleAction}
 *   | {type: "adjourn" | "back" | "hurry"}} Body
 *
 * @typedef {{event: "result", game: string, head: string, ending: string, scores: number[],
 *   winners: number[], standing: string[], left?: number[],
 *   objectives: ({name: string, points: number} | null)[]}} Result
 */

export {};
