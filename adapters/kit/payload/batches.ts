const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Where a top-level field's array opens, where it can be cut about every `size` bytes, and where it closes. */
function cutsIn(json: Buffer, field: string, size: number): number[] {
  const name = Buffer.from(JSON.stringify(field));
  const cuts: number[] = [];
  let [depth, next, isNamed] = [0, Number.POSITIVE_INFINITY, false];
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      const start = at;
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
      if (depth === 1) isNamed = name.equals(json.subarray(start, at + 1));
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      if (--depth === 1 && cuts.length > 0) return [...cuts, at];
    } else {
      if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
      const isCut = byte === COMMA ? at >= next : byte === OPEN_ARRAY && isNamed && cuts.length === 0;
      if (depth !== 2 || !isCut) continue;
      cuts.push(at);
      next = at + size;
    }
  }
  return [];
}

/**
 * Gives a JSON document again and again, each time with the next part of one long array, since parsing takes many
 * times the memory of the text. Anything else comes whole, and broken JSON stays broken.
 */
export function* batchesOf(json: Buffer, field: string, size: number): Generator<Buffer> {
  const [open = 0, ...ends] = json.length > size ? cutsIn(json, field, size) : [];
  const [head, tail] = [json.subarray(0, open + 1), json.subarray(ends.at(-1))];
  if (ends.length < 2 || head.length + tail.length > size) return yield json;

  let start = open;
  for (const end of ends) {
    yield Buffer.concat([head, json.subarray(start + 1, end), tail]);
    start = end;
  }
}
