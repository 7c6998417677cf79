// What the peer sends: p2pwild/web/messages.py and the structs that it names, as JSON.

type Creature = "megalotaur" | "snerlep" | "fizzalisk" | "wiffaloon" | "skeevil";
type Pair<T> = [T, T];
type Outcome = "mate" | "eat" | "avoid" | "forfeit";

interface Objective {
  name: string;
  text: string;
  points: number;
}

interface Options {
  mating_bonus: boolean;
  deck: Objective[];
  relaxed: boolean;
  discard_pace_s: number;
  spectators: boolean;
}

interface Player {
  id: string;
  name: string;
  colour: number;
  kind: "person" | "guest" | "bot";
  tally: { games: number; wins: number; points: number; meets: number; honest: number };
}

interface Card {
  id: number;
  creature: Creature;
}

interface Seat {
  number: number;
  player: Player;
  hand: number[];
  pack: number;
  den: { creature: Creature | null; owner: number }[];
  score: number;
  face_down: number;
  shown: Creature[];
  meets: number;
  honest: number;
  call: { id: number; sound: Creature } | null;
  offers: number[];
  meet: number | null;
  ready: boolean;
  dozing: boolean;
  away: boolean;
  out: "left" | "expelled" | null;
}

interface Meet {
  number: number;
  seats: Pair<number>;
  call: Creature;
  cards: Pair<Creature | null> | null;
}

interface Met extends Meet {
  event: "meet";
  cards: Pair<Creature | null>;
  outcome: Outcome;
  taker: number | null;
}

type GameEvent =
  | Met
  | { event: "lock"; seats: Pair<number> }
  | { event: "offer"; seat: number; to: number }
  | { event: "call" | "withdraw" | "face_down" | "leave" | "doze" | "ready"; seat: number }
  | { event: "begin" | "ending" | "result" | "expelled" | "away" | "back" | "start" | "seed" };

interface View {
  me: number | null;
  hand: Card[];
  called: number | null;
  objective: Objective | null;
  phase: "setup" | "reading" | "playing" | "closing" | "audit" | "over";
  seats: Seat[];
  meets: Meet[];
  history: Met[];
  watering_hole: Creature[];
  ending: string | null;
  options: Options;
  now: number;
  may_call_at: number;
  may_discard_at: number;
}

interface ScoreLine {
  cards: number;
  bonus: number;
  objective: Objective | null;
  objective_points: number;
  spoiled: boolean;
  foreign: number;
  total: number;
}

interface Summary {
  result: { game: string; ending: string; winners: number[]; standing: string[] };
  lines: ScoreLine[];
  players: Player[];
  betrayal: Met | null;
  receipt: Note[];
  words: string[];
  record: string | null;
}

interface Wait {
  seats: number[];
  duty: string | null;
}

interface GameView {
  id: string;
  view: View;
  paused: boolean;
  waits: Wait[];
  lapses: Wait[];
  expulsions: { seats: number[]; why: string }[];
  stuck: boolean;
  adjourn_votes: number;
  quorum: number;
  summary: Summary | null;
}

interface LobbyPeer {
  key: string;
  players: Player[];
  is_me: boolean;
  ready: boolean;
  place: "seated" | "left_off" | "playing" | "overflow";
  left_off_by_me: boolean;
  friend: "stranger" | "known" | "new_key";
}

interface LobbyView {
  table: string;
  practice: boolean;
  peers: LobbyPeer[];
  options: Options;
  terms: string;
  ready: boolean;
  promises: Note[];
  spare_table: string | null;
}

interface TableListing {
  name: string;
  players: string[];
  playing: boolean;
  spectators: boolean;
}

interface Snapshot {
  stage: "home" | "lobby" | "game";
  name: string;
  colour: number;
  language: string | null;
  addresses: string[];
  tables: TableListing[];
  lobby: LobbyView | null;
  game: GameView | null;
  notes: Note[];
}

interface Welcome {
  role: "owner" | "guest" | "projector";
  key: string;
  projector_key: string | null;
  max_seats: number;
  deck: Objective[];
}

interface Told {
  number: number;
  event: GameEvent;
  text: string;
  chatter: boolean;
}

interface Coach {
  chapter: string;
  number: number;
  chapters: number;
  text: string;
  card: number | null;
  sound: Creature | null;
  seat: number | null;
  button: "next" | "finish" | null;
}

interface GuestListing {
  number: number;
  name: string;
  colour: number | null;
  player: string | null;
  dozing: boolean;
}

interface PartyView {
  code: string;
  invitations: { address: string; link: string; qr_size: number; qr_path: string }[];
  guests: GuestListing[];
}

interface Note {
  key: string;
  values: Record<string, string>;
}

interface Scoreboard {
  ranking: number[];
  tie_broken: boolean;
  objectives: (Pair<string> | null)[];
}

interface Facts {
  default_card: number | null;
  spoiled: boolean;
  loss_spoils: boolean;
  honesty: Pair<number>[];
  on_last_card: number[];
}

interface Frame {
  type: "frame";
  done: number;
  player: string | null;
  snapshot: Snapshot;
  objective: Pair<string> | null;
  facts: Facts | null;
  scoreboard: Scoreboard | null;
  hints: Partial<Record<Creature, Record<Creature, { label: string; text: string }>>>;
  told: Told[];
  recap: boolean;
  coach: Coach | null;
  party: PartyView | null;
}

type FromPeer =
  | Frame
  | { type: "waiting"; host: string }
  | { type: "refusal"; id: number; reason: string; text: string }
  | { type: "ping" };

interface PastListing {
  file: string;
  saved_at: number;
  players: string[];
}

interface PastGame {
  table: string;
  summary: Summary;
  scoreboard: Scoreboard;
  steps: {
    event: GameEvent;
    text: string;
    view: View;
    facts: Facts;
    hands: (Creature | null)[][];
  }[];
}

/** An intent, a command or a request to the web layer. */
type Order = { do: string } & Record<string, unknown>;

// What the page draws with: dom.js.

interface VNode {
  tag: string;
  props: Record<string, unknown>;
  children: Child[];
}

type Child = VNode | string | number | false | null | undefined | Child[];
