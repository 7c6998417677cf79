// The table, from the deal to the audit: for a player, a spectator, the projector and the lesson.

import { h } from "../dom.js";
import { send } from "../link.js";
import { ready, secretsHidden } from "../moves.js";
import { cardBack, foodChain, portrait } from "../parts/cards.js";
import { dock } from "../parts/dock.js";
import { icon } from "../parts/icons.js";
import { invitation } from "../parts/invite.js";
import { prospectLine } from "../parts/prospect.js";
import { sitButton } from "../parts/roster.js";
import { callScene, feed, meetScene, noticeScene, ticker, wateringHole } from "../parts/stage.js";
import { tiles } from "../parts/tiles.js";
import * as w from "../parts/widgets.js";
import { cue } from "../sound.js";
import { isOwner, mySeat, secondsUntil, state } from "../state.js";
import { changeSettings } from "../storage.js";
import { names, say, sayNote } from "../words.js";

/** @param {PageFrame} frame @param {GameView} game */
export function tableScreen(frame, game) {
  const { view } = game;
  const seat = mySeat(view);
  const { coach } = frame;
  const quit = () => send("ask", { do: "lesson", step: "quit" });
  return w.screen(
    `table.${seat ? "seated" : "watching"}`,
    w.topBar(
      coach && w.iconButton("back", say("web.lesson.quit"), quit),
      w.heading(h("bdi", {}, title(frame))),
      game.proven && provenTag(),
      !coach && ticker(view),
    ),
    frame.facts && tiles(view, frame.facts),
    h(
      ".middle",
      { flags: { coaching: coach } },
      coach ? coachPanel(coach) : feed(view),
      h(".stage", {}, scene(frame, game), statusBanner(view)),
      foodChain(),
      wateringHole(view),
      h(".troubles", { role: "status" }, alerts(frame, game)),
    ),
    seat ? dock(frame, view, seat) : spectatorBar(frame),
  );
}

function provenTag() {
  const props = { role: "img", title: say("receipt.proven"), "aria-label": say("receipt.proven") };
  return h("span.tag.good.proven", props, icon("shield"), h("span", {}, say("term.proven")));
}

/** @param {PageFrame} frame */
function title({ coach, snapshot: { lobby } }) {
  if (coach) return say("web.lesson.title");
  return !lobby || lobby.practice ? say("web.lobby.practice") : lobby.table;
}

/** @param {PageFrame} frame @param {GameView} game */
function scene(frame, game) {
  const { view } = game;
  const { me } = view;
  const seat = mySeat(view);
  const players = view.seats.map((it) => it.player);
  if (view.phase === "setup" || (view.phase === "reading" && seat?.hand.length === 0)) {
    const backs = players.slice(0, 3).map((player) => cardBack(player.colour));
    return noticeScene("setup", h(".shuffling", {}, backs), h("p", {}, say("web.table.dealing")));
  }
  if (view.phase === "reading") return readingScene(frame, game);
  const wait = Math.ceil(secondsUntil(view.may_call_at));
  if (wait && view.history.length === 0) {
    const mounted = () => (wait === 1 ? [cue("tick"), cue("go", 1)] : cue("tick"));
    return h(".scene.countdown", { key: wait, role: "timer", mounted }, h("b", {}, wait));
  }

  const mine = (/** @type {Meet | Met} */ meet) => me === null || meet.seats.includes(me);
  const locked = view.meets.find(mine);
  const last = view.history.filter(mine).at(-1);
  const fresh = performance.now() < state.stageHeldUntil;
  if (locked && (me !== null || !fresh)) {
    return meetScene(locked, players, me, say("web.table.flipping"));
  }
  if (seat?.call && !(fresh && last)) {
    return callScene(seat.player, seat.call.sound, advice(view, seat), seat.call.id);
  }
  if (last && !(frame.coach && !frame.coach.button)) {
    const caption = state.feed.find((line) => line.met?.number === last.number)?.text ?? "";
    return meetScene(last, players, me, caption);
  }
  if (frame.coach) return null;
  return noticeScene("idle", h("p", {}, say(seat ? "web.table.begin" : "tell.begin")));
}

/** A word above the stage: the game is ending, or a relaxed table makes me rest.
 * @param {View} view */
function statusBanner(view) {
  if (view.ending) return h("p.pennant.ending", {}, say(`ending.${view.ending}`));
  const seconds = mySeat(view)?.meets ? Math.ceil(secondsUntil(view.may_call_at)) : 0;
  return seconds > 0 && h("p.pennant", {}, say("web.table.resting", { seconds }));
}

/** What to do next, for somebody who is calling. @param {View} view @param {Seat} seat */
function advice(view, seat) {
  const suitors = view.seats.filter((it) => it.offers.includes(seat.number));
  const chosen = view.hand.find((card) => card.id === state.chosen);
  if (suitors.length && chosen) {
    const card = say(secretsHidden() ? "term.chosen_card" : `creature.${chosen.creature}`);
    const key = chosen.id === view.called ? "web.table.accept" : "web.table.swap";
    return say(key, { name: suitors[0].player.name, card });
  }
  if (seat.offers.length) return say("web.wait.for", { names: names(view, seat.offers) });
  return say(state.settings.sameRoom ? "web.table.shout" : "web.table.calling");
}

/** @param {PageFrame} frame @param {GameView} game */
function readingScene({ objective }, { view, ready_by, hurried }) {
  const seat = mySeat(view);
  const seconds = ready_by === null ? 0 : Math.ceil(secondsUntil(ready_by));
  const clock =
    seconds > 0 &&
    h("p.ready-by", { role: "timer", flags: { hurried } }, say("wait.ready_by", { seconds }));
  if (!seat || seat.ready) {
    const late = view.seats.filter((it) => !it.ready && !it.out && !it.away).map((it) => it.number);
    return noticeScene(
      "ready",
      h(
        "p",
        {},
        late.length ? say("web.wait.for", { names: names(view, late) }) : say("web.table.dealing"),
      ),
      clock,
      seat &&
        clock &&
        !hurried &&
        w.actionButton("small.hurry", say("web.wait.hurry"), { do: "hurry" }),
    );
  }
  return noticeScene(
    "reading",
    h("h2", {}, say(objective ? "web.table.read_objective" : "web.table.read")),
    objective &&
      !secretsHidden() &&
      h("p.goal", {}, h("b", {}, `${objective[0]} +${view.objective?.points}`), " ", objective[1]),
    w.button("gold.big", [say("web.ready"), h("kbd", {}, "Enter")], ready, {
      flags: { pending: state.pending?.on === "ready" },
    }),
    clock,
  );
}

/** Who is holding the game up or is out of it, and why. @param {PageFrame} frame @param {GameView} game */
function alerts(frame, game) {
  const { view } = game;
  if (game.summary) return [];
  /** @param {string} key @param {number[]} seats @param {Record<string, string>} [values] */
  const line = (key, seats, values) =>
    say(key, { names: names(view, seats), count: seats.length, ...values });
  /** @param {string} key @param {WaitingFor} wait */
  const late = (key, { seats, duty }) =>
    duty ? line(key, seats, { duty: say(`duty.${duty}`) }) : line("web.wait.unreachable", seats);
  const lines = [
    ...game.waits
      .filter((wait) => wait.duty !== "ready")
      .map((wait) => late("web.wait.duty", wait)),
    ...game.lapses.map((wait) => late("web.wait.away", wait)),
    ...game.expulsions.map(({ seats, why }) =>
      line("web.wait.expelled", seats, { offence: say(`offence.${why}`) }),
    ),
    ...(game.paused ? frame.snapshot.notes.map(sayNote) : []),
  ];
  if (!game.paused && !game.stuck)
    return lines.map((text) => h("p.trouble", { key: text }, icon("warning"), text));
  return h(
    ".halt",
    {},
    h("h2", {}, say(game.paused ? "web.wait.paused" : "web.wait.stuck")),
    h("p", {}, say(game.paused ? "web.wait.paused.text" : "web.wait.stuck.text")),
    lines.map((text) => h("p", {}, h("b", {}, text))),
    wayOut(frame, game),
  );
}

/** @param {PageFrame} frame @param {GameView} game */
function wayOut({ snapshot }, { paused, adjourn_votes: votes, quorum }) {
  const { name, lobby } = snapshot;
  const inGame = lobby?.peers.some((peer) => peer.is_me && peer.place === "playing");
  if (!isOwner()) return inGame && h("p.faint", {}, say("web.wait.host", { name }));
  if (paused) {
    const giveUp = () => send("command", { do: "give_up" });
    const text = snapshot.prospect?.leaving.slice(0, 1).map(sayNote).join("");
    const act = inGame ? () => w.ask("web.ask.give_up", giveUp, { text }) : giveUp;
    return w.button("small", say("web.wait.give_up"), act);
  }
  return (
    inGame &&
    w.actionButton("gold.small", say("web.wait.adjourn", { votes, quorum }), { do: "adjourn" })
  );
}

/** In place of a hand, for whoever has none. @param {PageFrame} frame */
function spectatorBar({ party, player, snapshot: { prospect } }) {
  if (state.welcome?.role === "projector")
    return party && h("section.panel.corner-invitation", {}, invitation(party));
  return (
    prospect &&
    player !== null &&
    h(
      "footer.actions",
      {},
      icon("eye"),
      prospectLine(prospect),
      sitButton("small", player, prospect.place),
    )
  );
}

/** @param {Coach} coach */
function coachPanel({ chapter, number, chapters, text, button }) {
  const onward = () => {
    if (button === "finish") changeSettings({ learnt: true });
    send("ask", { do: "lesson", step: button === "finish" ? "quit" : "next" });
  };
  return h(
    "section.coach",
    { "aria-live": "polite" },
    portrait("wiffaloon"),
    h("h2", {}, h("span.tag", {}, `${number}/${chapters}`), chapter),
    h("p", { key: text }, text),
    button &&
      w.button("gold", [say(`web.lesson.${button}`), icon("next")], onward, {
        key: number,
        /** @param {HTMLElement} element */
        mounted: (element) => element.focus({ preventScroll: true }),
      }),
  );
}
