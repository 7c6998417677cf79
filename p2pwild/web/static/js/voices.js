// Every sound of the game, synthesized from oscillators and noise: five voices and a few effects.

/**
 * One sound, `at` seconds into its cue. `pitch` and `mouth` are frequencies, spread evenly over
 * its length; the mouth is a resonant filter, which makes a buzz into a vowel. With no pitch it
 * is noise. `wobble` is a vibrato and `rasp` a tremolo, as [rate, depth].
 * @typedef {{at?: number, length: number, gain: number, wave?: OscillatorType, pitch?: number[],
 *   mouth?: number[], sharpness?: number, attack?: number, wobble?: [number, number],
 *   rasp?: [number, number], ring?: boolean}} Part
 */

/** A marimba. @param {number[]} notes semitones above middle C @returns {Part[]} */
function tune(notes, gap = 0.1, length = 0.4) {
  return notes.flatMap((note, index) => {
    const pitch = 261.63 * 2 ** (note / 12);
    const at = index * gap;
    return [
      { at, length, gain: 0.4, pitch: [pitch], ring: true },
      { at, length: length / 4, gain: 0.12, pitch: [4 * pitch], ring: true },
    ];
  });
}

/** @param {number} at @returns {Part[]} */
function bite(at) {
  return [
    { at, length: 0.13, gain: 1.1, mouth: [2600, 500], sharpness: 0.8, ring: true },
    { at, length: 0.16, gain: 0.6, wave: "triangle", pitch: [230, 60], ring: true },
  ];
}

/** @type {Record<string, Part[]>} */
export const VOICES = {
  // Low, but with its weight in the harmonics, which a phone's speaker can play.
  megalotaur: [
    {
      length: 0.48,
      gain: 1.1,
      wave: "sawtooth",
      pitch: [98, 123, 131, 120],
      mouth: [220, 380, 480],
      attack: 0.12,
      wobble: [6, 2],
    },
    {
      at: 0.44,
      length: 0.55,
      gain: 1.2,
      wave: "sawtooth",
      pitch: [110, 150, 104, 62],
      mouth: [520, 1000, 720, 320],
      sharpness: 2,
      rasp: [34, 0.5],
    },
    {
      at: 0.44,
      length: 0.55,
      gain: 1.2,
      mouth: [600, 1200, 700, 300],
      sharpness: 1.5,
      rasp: [29, 0.5],
    },
  ],
  snerlep: [0, 1, 2].map((n) => ({
    at: n * 0.16,
    length: 0.11,
    gain: 0.8,
    wave: "sawtooth",
    pitch: [560, 1080 + 90 * n, 820],
    mouth: [2500, 1900, 1100],
    sharpness: 2,
  })),
  fizzalisk: [
    {
      length: 0.7,
      gain: 0.5,
      mouth: [2200, 5200, 6400, 5000],
      sharpness: 1.6,
      attack: 0.1,
      rasp: [52, 0.35],
    },
    {
      at: 0.12,
      length: 0.58,
      gain: 0.6,
      wave: "sawtooth",
      pitch: [170, 196, 240],
      mouth: [2400, 3600],
      sharpness: 1.2,
      attack: 0.08,
      wobble: [24, 9],
    },
  ],
  wiffaloon: [
    {
      length: 0.24,
      gain: 0.8,
      wave: "sawtooth",
      pitch: [262, 330, 349],
      mouth: [380, 1000, 1150],
      attack: 0.05,
    },
    {
      at: 0.28,
      length: 0.5,
      gain: 0.42,
      wave: "triangle",
      pitch: [523, 784, 760, 690, 560],
      attack: 0.06,
      wobble: [7, 14],
    },
  ],
  skeevil: [0, 0.13, 0.26].flatMap((at) => [
    { at, length: 0.05, gain: 2, mouth: [4200, 3000], sharpness: 4, ring: true },
    { at, length: 0.07, gain: 0.6, wave: "triangle", pitch: [2100, 1500], ring: true },
  ]),

  slide: [{ length: 0.22, gain: 0.3, mouth: [700, 2600], sharpness: 1, attack: 0.1 }],
  mate: tune([12, 16, 19, 24], 0.08, 0.6),
  eat: [...bite(0), ...bite(0.17), { at: 0.38, length: 0.2, gain: 0.4, pitch: [200, 180, 520] }],
  eaten: [
    ...bite(0),
    { at: 0.2, length: 0.55, gain: 0.3, wave: "triangle", pitch: [620, 440, 170], wobble: [9, 16] },
  ],
  avoid: tune([7, 6], 0.16),
  splash: [
    { length: 0.14, gain: 0.4, pitch: [280, 900], ring: true },
    { at: 0.04, length: 0.3, gain: 0.3, mouth: [3000, 1200], sharpness: 1, ring: true },
  ],
  suitor: tune([19, 24], 0.09, 0.25),
  knock: tune([-5, -5], 0.13, 0.1),
  tick: tune([7], 0, 0.2),
  go: tune([12, 19, 24], 0.02, 0.7),
  last_card: tune([14, 14, 21], 0.11, 0.3),
  alarm: tune([6, 0, 6, 0], 0.14, 0.25),
  sunset: tune([19, 16, 12, 7, 0], 0.2, 1),
  fanfare: tune([0, 4, 7, 12, 7, 12, 16, 24], 0.11, 0.7),
};

/** @type {AudioBuffer | null} */
let noise = null;

/** @param {BaseAudioContext} audio */
function hiss(audio) {
  if (!noise) {
    noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
    noise.getChannelData(0).forEach((_, index, samples) => {
      samples[index] = 2 * Math.random() - 1;
    });
  }
  return new AudioBufferSourceNode(audio, { buffer: noise, loop: true });
}

/** @param {AudioNode} out @param {Part} part @param {number} cueAt on the audio clock */
export function sing(out, part, cueAt) {
  const audio = out.context;
  const start = cueAt + (part.at ?? 0);
  const end = start + part.length;

  /** @param {AudioParam} param @param {number[]} values */
  const glide = (param, [first, ...rest]) => {
    param.setValueAtTime(first, start);
    rest.forEach((value, index) => {
      param.exponentialRampToValueAtTime(value, start + (part.length * (index + 1)) / rest.length);
    });
  };
  /** @param {AudioParam} param @param {[number, number]} shake */
  const modulate = (param, [frequency, gain]) => {
    const wave = new OscillatorNode(audio, { frequency });
    wave.connect(new GainNode(audio, { gain })).connect(param);
    wave.start(start);
    wave.stop(end);
  };

  const source = part.pitch ? new OscillatorNode(audio, { type: part.wave }) : hiss(audio);
  if (part.pitch && source instanceof OscillatorNode) {
    glide(source.frequency, part.pitch);
    if (part.wobble) modulate(source.frequency, part.wobble);
  }
  /** @type {AudioNode} */
  let chain = source;
  if (part.mouth) {
    const mouth = new BiquadFilterNode(audio, { type: "bandpass", Q: part.sharpness ?? 3 });
    glide(mouth.frequency, part.mouth);
    chain = chain.connect(mouth);
  }
  if (part.rasp) {
    const throat = new GainNode(audio, { gain: 1 - part.rasp[1] });
    modulate(throat.gain, part.rasp);
    chain = chain.connect(throat);
  }
  const breath = new GainNode(audio, { gain: 0 });
  breath.gain.setValueAtTime(0, start);
  breath.gain.linearRampToValueAtTime(part.gain, start + (part.attack ?? 0.006));
  if (!part.ring) breath.gain.setValueAtTime(part.gain, start + 0.7 * part.length);
  breath.gain.exponentialRampToValueAtTime(0.003, end);
  chain.connect(breath).connect(out);
  source.start(start);
  source.stop(end);
}
