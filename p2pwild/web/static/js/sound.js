// Playing a cue: the speaker and the vibrator, as the settings and the browser allow.

import { currentView, isProjector, state, update } from "./state.js";
import { sing, VOICES } from "./voices.js";

const VOLUME = 0.55;
const SAME_CUE_GAP_S = 0.25; // five players calling one sound make one cry, not a din

/** @type {Record<string, number[]>} */
const BUZZES = { suitor: [40, 60, 40], slide: [25], go: [80] };

/** @type {AudioNode | null} */
let speaker = null;
/** @type {Map<string, number>} */
const lastPlayed = new Map();

/** A browser keeps a page silent until it has been touched, and the page says so meanwhile. */
export function setUpSound() {
  if (typeof AudioContext === "undefined") return;
  const audio = new AudioContext();
  speaker = new GainNode(audio, { gain: VOLUME });
  speaker.connect(new DynamicsCompressorNode(audio)).connect(audio.destination);
  audio.onstatechange = () => update({ soundBlocked: audio.state !== "running" });
  update({ soundBlocked: audio.state !== "running" });
  const wake = () => audio.state !== "running" && audio.resume().catch(() => {});
  for (const gesture of ["click", "keydown", "touchend"]) addEventListener(gesture, wake);
}

/** On an iPhone, "playback" is heard even when its switch is on silent, but stops its music. So it
 * is only for a game that is meant to be heard. Called after each redraw. */
export function followAudioSession() {
  const session = Reflect.get(navigator, "audioSession");
  const type = currentView() && !state.settings.mute && !keepsQuiet() ? "playback" : "ambient";
  if (session && session.type !== type) session.type = type;
}

/** In one room the people make the noise, and only the projector joins in. */
export function keepsQuiet() {
  return Boolean(state.frame?.snapshot.lobby?.shouts) && !isProjector();
}

/** A cue that cannot be played now is dropped: played later, it would announce something that is over.
 * @param {string} name @param {number} [delay] in seconds */
export function cue(name, delay = 0) {
  if (state.settings.mute || document.hidden) return;
  if (BUZZES[name] && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(BUZZES[name]);
  if (!keepsQuiet()) play(name, delay);
}

/** Play whatever the settings, for a player who asks to hear a voice.
 * @param {string} name @param {number} [delay] in seconds */
export function play(name, delay = 0) {
  if (speaker?.context.state !== "running") return;
  const at = speaker.context.currentTime + delay;
  if (Math.abs(at - (lastPlayed.get(name) ?? -1)) < SAME_CUE_GAP_S) return;
  lastPlayed.set(name, at);
  for (const part of VOICES[name]) sing(speaker, part, at);
}
