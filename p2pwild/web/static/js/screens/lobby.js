// The lobby: who is here and on whose machine, the options, the promises, and Ready.

import { h } from "../dom.js";
import { leaveTable } from "../parts/dialogs.js";
import { icon } from "../parts/icons.js";
import { optionsPanel } from "../parts/options.js";
import { totalsPanel } from "../parts/scores.js";
import * as w from "../parts/widgets.js";
import { isOwner, state, update } from "../state.js";
import { join, say, sayNote } from "../words.js";
import { LEVELS, lessonButton } from "./home.js";

/** @param {LobbyView} lobby */
export function seatedPlayers(lobby) {
  return lobby.peers.filter((peer) => peer.place === "seated").flatMap((peer) => peer.players);
}

/** @param {PageFrame} frame @param {LobbyView} lobby */
export function lobbyScreen({ snapshot, player }, lobby) {
  const owner = isOwner();
  const title = lobby.practice ? say("web.lobby.practice") : lobby.table;
  return w.screen(
    "lobby",
    w.topBar(
      owner && w.iconButton("back", say("web.leave"), leaveTable),
      w.heading(h("bdi", {}, title)),
    ),
    h(
      ".columns",
      {},
      h(
        ".stack",
        {},
        w.panel(
          "roster",
          [say("web.lobby.who"), seatCount(lobby)],
          roster(lobby, player),
          owner ? ownersTools(lobby) : lessonButton(),
          owner &&
            !lobby.practice &&
            snapshot.addresses.length > 0 &&
            h(
              "p.faint",
              {},
              say("web.lobby.address"),
              " ",
              snapshot.addresses.map((it) => [h("code", {}, it), " "]),
            ),
          snapshot.notes.map((note) => w.warning(sayNote(note))),
        ),
        w.panel(
          "promises",
          [icon("shield"), say("web.lobby.promises")],
          h(
            "ul.notes",
            {},
            lobby.promises.map((note) => h("li", {}, sayNote(note))),
          ),
          !owner && w.warning(say("web.door.trust")),
        ),
      ),
      h(
        ".stack",
        {},
        totalsPanel(lobby.peers.flatMap((peer) => peer.players)),
        optionsPanel(lobby.options),
      ),
    ),
    footer(lobby),
  );
}

/** @param {LobbyView} lobby */
export function seatCount(lobby) {
  return h("span.tag", {}, `${seatedPlayers(lobby).length}/${state.welcome?.max_seats}`);
}

/** @param {LobbyView} lobby @param {string | null} me my player's id on my own machine */
export function roster(lobby, me) {
  return h(
    "ul.machines",
    {},
    lobby.peers.map((peer) => machine(peer, me)),
  );
}

/** Leaves a machine off the roster, or takes it back. Leaving off one's own is sitting out.
 * @param {string} classes @param {LobbyPeer} peer */
export function rosterButton(classes, { key, is_me, left_off_by_me, players }) {
  const other = left_off_by_me ? "web.lobby.take_back" : "web.lobby.leave_off";
  const mine = left_off_by_me ? "web.lobby.sit_in" : "web.lobby.sit_out";
  const label = say(is_me ? mine : other);
  const props = is_me ? {} : { "aria-label": `${label}: ${players[0].name}` };
  return w.actionButton(classes, label, { do: "leave_off", key, off: !left_off_by_me }, props);
}

/** @param {LobbyView | null} lobby */
export function myMachine(lobby) {
  return lobby?.peers.find((peer) => peer.is_me);
}

/** @param {LobbyPeer} peer @param {string | null} me */
function machine(peer, me) {
  const name = peer.players[0]?.name ?? "";
  const owner = isOwner();

  /** @param {Player} player @param {number} index */
  const chip = (player, index) =>
    h(
      "li.chip",
      { key: player.id },
      w.playerName(player),
      peer.is_me && player.id === me && h("small", {}, say("web.lobby.you")),
      player.kind !== "person" &&
        h(
          "span",
          { role: "img", ...w.named(say(`web.kind.${player.kind}`)) },
          icon(player.kind === "bot" ? "bot" : "phone"),
        ),
      owner &&
        peer.is_me &&
        index > 0 &&
        w.actionButton(
          "bare",
          icon("close"),
          { do: "remove_player", player: player.id },
          w.named(`${say("web.remove")}: ${player.name}`),
        ),
    );
  return h(
    "li.machine",
    { key: peer.key, flags: { ready: peer.ready, aside: peer.place !== "seated" } },
    h(
      ".row",
      {},
      icon("laptop"),
      h(
        "small.grow",
        {},
        say(peer.is_me && owner ? "web.lobby.this_machine" : "web.lobby.machine", { name }),
      ),
      peer.friend === "known" && !peer.is_me && h("span.tag", {}, say("web.lobby.known")),
      peer.place !== "seated"
        ? h("span.tag.bad", {}, say(`web.place.${peer.place}`))
        : peer.ready && h("span.tag.good", {}, icon("check"), say("web.seat.ready")),
      owner && rosterButton("link", peer),
    ),
    h("ul.chips", {}, peer.players.map(chip)),
    peer.friend === "new_key" && w.warning(say("web.lobby.new_key", { name })),
  );
}

/** @param {LobbyView} lobby */
function ownersTools(lobby) {
  /** @type {[string, string][]} */
  const levels = LEVELS.map((level) => [level, say(`web.level.${level}`)]);
  const spare = lobby.spare_table;
  return [
    h(
      ".row.wrap",
      {},
      h(
        ".row",
        {},
        w.actionButton("small", [icon("plus"), say("web.lobby.add_bot")], {
          do: "add_bot",
          difficulty: state.botLevel,
        }),
        w.select(say("web.lobby.bot_level"), levels, state.botLevel ?? "", (level) =>
          update({ botLevel: LEVELS.find((it) => it === level) }),
        ),
      ),
      w.button("small.green", [icon("phone"), say("web.invite")], () =>
        update({ dialog: "invite" }),
      ),
    ),
    spare !== null &&
      h(
        ".spare",
        {},
        w.warning(say("web.lobby.too_many")),
        w.actionButton("small.gold", say("web.lobby.split", { table: spare }), {
          do: "join",
          table: spare,
        }),
      ),
  ];
}

/** @param {LobbyView} lobby */
function waitingFor(lobby) {
  const { place, left_off_by_me } = myMachine(lobby) ?? {};
  if (left_off_by_me) return say("web.watch.only");
  if (place === "left_off" || place === "overflow") return say(`web.lobby.${place}`);
  if (lobby.peers.some((peer) => peer.place === "playing")) return say("web.lobby.game_on");
  if (seatedPlayers(lobby).length < 2) return say("web.lobby.alone");
  const late = lobby.peers.filter((peer) => peer.place === "seated" && !peer.ready);
  if (isOwner() && late.some((peer) => peer.is_me)) return say("web.lobby.agree");
  const names = join(late.map((peer) => peer.players[0].name));
  return late.length ? say("web.wait.for", { names }) : say("web.lobby.starting");
}

/** @param {LobbyView} lobby */
function footer(lobby) {
  const { ready, terms } = lobby;
  const label = say(ready ? "web.lobby.not_ready" : "web.ready");
  return h(
    "footer.actions",
    {},
    h("p.grow", { role: "status" }, waitingFor(lobby)),
    isOwner() &&
      w.actionButton(ready ? "big" : "big.gold", label, { do: "set_ready", ready: !ready, terms }),
  );
}
