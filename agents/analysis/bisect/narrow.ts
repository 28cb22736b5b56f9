function inParts<Item>(items: Item[], count: number): Item[][] {
  const edge = (part: number) => Math.floor((part * items.length) / count);
  return Array.from({ length: count }, (_, part) => items.slice(edge(part), edge(part + 1)));
}

/**
 * The fewest of the items that are found to be enough, by delta debugging; all of them if no fewer are.
 * Earlier items are tried first, and no selection twice.
 */
export async function narrow<Item>(
  items: Item[],
  isEnough: (selection: Item[]) => Promise<boolean>,
  mostTries: number,
): Promise<Item[]> {
  const tried = new Set<string>();
  async function firstEnough(selections: (readonly [number, Item])[][]) {
    for (const selection of selections) {
      const key = selection.map(([at]) => at).join();
      if (tried.has(key) || tried.size >= mostTries) continue;
      tried.add(key);
      if (await isEnough(selection.map(([, item]) => item))) return selection;
    }
    return undefined;
  }

  let kept: (readonly [number, Item])[] = [...items.entries()];
  for (let count = 2; kept.length > 1 && tried.size < mostTries; ) {
    const parts = inParts(kept, Math.min(count, kept.length));
    const rests = parts.map((_, left) => parts.toSpliced(left, 1).flat());
    const fewer = await firstEnough([...parts, ...rests]);
    if (!fewer && count >= kept.length) break;
    if (!fewer) count *= 2;
    else count = parts.includes(fewer) ? 2 : Math.max(2, parts.length - 1);
    kept = fewer ?? kept;
  }
  return kept.map(([, item]) => item);
}
