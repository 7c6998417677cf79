// Puts a change from the peer into effect. Its form is described in the peer's `changes.py`.

/** The old value stays as it was, and shares all that is unchanged with the new. So alter neither.
 * @param {any} old @param {Update["change"]} change @returns {any} */
export function changed(old, change) {
  if (Array.isArray(change)) return change[0];
  const copy = Array.isArray(old) ? [...old] : { ...old };
  for (const [key, inner] of Object.entries(change)) copy[key] = changed(old[key], inner);
  return copy;
}
