import { useState } from 'react';

export interface Kept<Item> {
  key: string;
  item: Item;
  /** It has left the list, and is as it last was. */
  isGone: boolean;
}

/** Every item that a live list has had, each in the place where it first appeared, so that no button moves under a pointer. */
export function useKept<Item>(items: Item[], keyOf: (item: Item) => string): Kept<Item>[] {
  const [known, setKnown] = useState(new Map<string, Item>());
  const present = new Map(items.map((item) => [keyOf(item), item]));
  const all = new Map([...known, ...present]);
  if ([...present].some(([key, item]) => known.get(key) !== item)) setKnown(all);
  return [...all].map(([key, item]) => ({ key, item, isGone: !present.has(key) }));
}
