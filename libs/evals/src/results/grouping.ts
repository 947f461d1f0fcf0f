import { compareText } from "@tenure/contracts";
import { asText, type Fields } from "../suite/index.ts";

const byName = (params: Fields): [string, unknown][] => Object.entries(params).sort(([a], [b]) => compareText(a, b));

/** Equal for equal names and axis values, whatever separators they contain. */
export const groupId = (names: readonly string[], params: Fields): string => JSON.stringify([names, byName(params)]);

/** `style=terse, shots=5`, for people to read. */
export const formatParams = (params: Fields): string =>
  byName(params)
    .map(([name, value]) => `${name}=${asText(value)}`)
    .join(", ");

export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}
