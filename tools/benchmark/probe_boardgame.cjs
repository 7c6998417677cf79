// A boardgame.io server, or one of its players, obeying the same commands as probe.py.
// Usage: server | player SERVER_ADDRESS NUMBER PLAYERS. For a lab host only.

const readline = require("node:readline");
const { ActivePlayers } = require("boardgame.io/core");

const PORT = 8000;
const stamps = new Map();
const commands = { stamp: (name) => stamps.get(name) ?? null };

function stamp(name) {
  if (!stamps.has(name)) stamps.set(name, Number(process.hrtime.bigint()) / 1e9);
}

const game = {
  name: "benchmark",
  setup: () => ({ said: null }),
  turn: { activePlayers: ActivePlayers.ALL },
  moves: {
    say: ({ G }, number) => {
      G.said = number;
    },
  },
};

function serve() {
  const { Server } = require("boardgame.io/server");
  console.log = () => {}; // its banner would pass for an answer
  Server({ games: [game], origins: [] }).run(PORT, () => stamp("connected"));
}

function play(server, playerID, players) {
  const { Client } = require("boardgame.io/client");
  const { SocketIO } = require("boardgame.io/multiplayer");
  const multiplayer = SocketIO({
    server: `${server}:${PORT}`,
    socketOpts: { transports: ["websocket"] },
  });
  const client = Client({ game, playerID, numPlayers: Number(players), multiplayer, debug: false });
  client.subscribe((state) => {
    if (state?.isConnected) stamp("connected");
    if (state) stamp(`seen ${state.G.said}`);
  });
  client.start();
  commands.send = (number) => {
    stamp(`sent ${number}`);
    client.moves.say(number);
  };
}

const [role, ...rest] = process.argv.slice(2);
if (role === "server") serve();
else play(...rest);

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [wantsAnswer, name, ...args] = JSON.parse(line);
    const answer = commands[name](...args) ?? null;
    if (wantsAnswer) process.stdout.write(`${JSON.stringify(answer)}\n`);
  })
  .on("close", () => process.exit());
