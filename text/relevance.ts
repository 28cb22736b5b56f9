/** BM25, the usual measure of how well a text matches some words, in its two parts. */

/** What a word is worth when `having` of `total` texts hold it. */
export const rarity = (having: number, total: number): number =>
  Math.log(1 + (total - having + 0.5) / (having + 0.5));

/** From 0 to 1: repeating a word adds less and less, and less in a text that is longer than most. */
export const presence = (count: number, relativeLength: number): number =>
  count / (count + 1.5 * (0.3 + 0.7 * relativeLength));
