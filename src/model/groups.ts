/** Adds an item to the list that a map holds for a key. */
export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

interface Store<Key, Item> {
  has(key: Key): boolean;
  get(key: Key): Item | undefined;
  set(key: Key, item: Item): unknown;
}

/** What a map holds for a key, made on first use. */
export function cached<Key, Item>(store: Store<Key, Item>, key: Key, make: () => Item): Item {
  const held = store.get(key);
  if (held !== undefined || store.has(key)) return held as Item;
  const item = make();
  store.set(key, item);
  return item;
}
