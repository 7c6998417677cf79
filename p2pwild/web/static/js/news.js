// A new frame from the peer: what has changed, and so what to tell, announce and sound.
// Every cue here comes from a public event, never from a card in the hand.

import { closePastGames } from "./screens/past.js";
import { cue } from "./sound.js";
import { currentView, state, toast, update } from "./state.js";
import { say, sayNote } from "./words.js";

const MAX_LINES = 40;
const MAX_ANNOUNCEMENTS = 6;
const FLIP_S = 0.6; // when the stage has turned the cards over
const STAGE_MS = 2600;
const END_DELAY_MS = 3000;

/** @param {PageFrame} frame */
export function receive(frame) {
  const before = state.frame;
  const sameGame = before?.snapshot.game?.id === frame.snapshot.game?.id;
  const old = sameGame ? currentView() : null;
  Object.assign(state, { frame, link: "online", waitingFor: null });
  if (state.pending && frame.done >= state.pending.id) state.pending = null;
  if (frame.recap) Object.assign(state, { feed: [], offeredTo: new Set() });
  if (waitingGuests(frame) > waitingGuests(before)) cue("knock");

  const view = currentView();
  tellNews(before?.snapshot.lobby, frame.snapshot);
  if (view) {
    state.clockOffset = view.now - performance.now() / 1000;
    if (!old) enterGame(view);
    if (!view.hand.some((card) => card.id === state.chosen)) {
      state.chosen = frame.facts?.default_card ?? null;
    }
    for (const told of frame.told) handleEvent(told, view, !frame.recap);
    if (old) cueCallsAndOffers(old, view);
    if (old) tellLastCards(before?.facts?.on_last_card ?? [], view);
    if (old && frame.snapshot.game?.summary && !before?.snapshot.game?.summary)
      delayEndScreen(view);
  }
  update();
}

/** Whoever is playing is not interrupted: they have it in the feed, and afterwards in the lobby.
 * @param {LobbyView | null | undefined} before @param {Snapshot} snapshot */
function tellNews(before, { lobby, game }) {
  if (!before || !lobby || lobby.practice || lobby.news_told <= before.news_told) return;
  const text = lobby.news
    .slice(before.news_told - lobby.news_told)
    .map(sayNote)
    .join(" ");
  if (game && !game.summary) addToFeed({ key: `news ${lobby.news_told}`, text }, true);
  else if (!state.dialog) toast(text);
}

/** @param {PageFrame | null} frame */
function waitingGuests(frame) {
  return frame?.party?.guests.filter((guest) => !guest.player).length ?? 0;
}

/** @param {View} view */
function enterGame(view) {
  const callChangedAt = view.seats.map(() => performance.now());
  Object.assign(state, { chosen: null, callChangedAt, endScreenAt: 0, stageHeldUntil: 0 });
  state.newsBeforeGame = state.frame?.snapshot.lobby?.news_told ?? 0;
  if (view.me !== null && view.phase !== "over") {
    state.dialog = null;
    closePastGames();
  }
}

/** @param {EventLine} told @param {View} view @param {boolean} live false for what a reload missed */
function handleEvent({ number, event, text, chatter }, view, live) {
  const line = { key: String(number), text, met: event.event === "meet" ? event : undefined };
  // A tile shows who is dozing, and phones lock too often for each time to be news.
  if (!chatter && event.event !== "doze") addToFeed(line, live);
  if (!live) return;
  switch (event.event) {
    case "call":
    case "withdraw":
      state.offeredTo.delete(event.seat);
      if (event.seat === view.me && event.event === "withdraw") state.offeredTo.clear();
      announce(line);
      break;
    case "doze":
      announce(line);
      break;
    case "offer":
      if (event.to === view.me) announce(line);
      break;
    case "lock":
      noticeRival(event.seats, view);
      break;
    case "meet":
      if (view.me === null || event.seats.includes(view.me)) showMeet(event, view);
      break;
    case "face_down":
      if (event.seat === view.me) cue("splash");
      break;
    case "ending":
      cue("sunset", FLIP_S + 0.7);
      break;
    case "expelled":
      cue("alarm");
      break;
  }
}

/** @param {[number, number]} seats @param {View} view */
function noticeRival(seats, view) {
  const lost = seats.findIndex((seat) => state.offeredTo.has(seat));
  if (view.me !== null && seats.includes(view.me)) state.offeredTo.clear();
  else if (lost >= 0) {
    state.offeredTo.delete(seats[lost]);
    toast(say("tell.got_there_first", { name: view.seats[seats[1 - lost]].player.name }));
  }
}

/** @param {Met} met @param {View} view */
function showMeet(met, view) {
  const lost = met.taker !== null && view.me !== null && met.taker !== view.me;
  cue("slide");
  cue(lost ? "eaten" : met.outcome === "forfeit" ? "alarm" : met.outcome, FLIP_S);
  state.stageHeldUntil = performance.now() + STAGE_MS;
  setTimeout(update, STAGE_MS + 10);
}

/** Calls and offers are shown before they are final, so they are heard then too.
 * @param {View} old @param {View} view */
function cueCallsAndOffers(old, view) {
  const { me } = view;
  for (const seat of view.seats) {
    const was = old.seats[seat.number];
    if (!was) continue;
    if (seat.call?.id !== was.call?.id) {
      state.callChangedAt[seat.number] = performance.now();
      if (seat.call) cue(seat.call.sound);
    }
    if (me !== null && seat.offers.includes(me) && !was.offers.includes(me)) cue("suitor");
  }
}

/** @param {number[]} known the seats that were on their last card already @param {View} view */
function tellLastCards(known, view) {
  for (const seat of state.frame?.facts?.on_last_card ?? []) {
    if (known.includes(seat)) continue;
    const key = seat === view.me ? "tell.last_card.you" : "tell.last_card";
    addToFeed(
      { key: `last ${seat}`, text: say(key, { name: view.seats[seat].player.name }) },
      true,
    );
    cue("last_card", FLIP_S);
  }
}

/** @param {View} view */
function delayEndScreen(view) {
  state.endScreenAt = performance.now() + END_DELAY_MS;
  setTimeout(() => {
    const winners = state.frame?.snapshot.game?.summary?.result.winners ?? [];
    if (view.me === null || winners.includes(view.me)) cue("fanfare");
    update();
  }, END_DELAY_MS + 10);
}

/** @param {import("./state.js").Line} line @param {boolean} aloud */
function addToFeed(line, aloud) {
  state.feed = [...state.feed.slice(1 - MAX_LINES), line];
  if (aloud) announce(line);
}

/** @param {import("./state.js").Line} line */
function announce(line) {
  state.announcements = [...state.announcements.slice(1 - MAX_ANNOUNCEMENTS), line];
}
