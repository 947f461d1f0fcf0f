import * as t from "io-ts";
import { holdsSecret, isSecret, MASK, maskCommand, maskText, secretsInCommand } from "./masking.ts";

/** Text that only some keys can read. `keys` holds, for each of them, the key to `box`. */
export const Sealed = t.type({ from: t.string, keys: t.record(t.string, t.string), box: t.string });
export type Sealed = t.TypeOf<typeof Sealed>;

export interface Sealer {
  /** `label` says what the text belongs to, so that a copy of it opens nowhere else. */
  seal(text: string, readers: readonly string[], label: string): Sealed;
  /** Gives nothing if this key is no reader, or if the text or the label was changed. */
  open(sealed: Sealed, label: string): string | undefined;
}

/** How to mask the fields of these names, at any depth. `data` is left alone, with all that it holds. */
export type Fields = Readonly<Record<string, "command" | "text" | "variables" | "data">>;

type Kind = Fields[string];

const Words = t.array(t.string);

/** What masks have replaced, by the path of each field. */
type Originals = Readonly<Record<string, unknown>>;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

/** Copies a value. Where `replace` gives something for a field, that takes the field's place. */
function mapFields<A>(value: A, replace: (field: unknown, name: string, path: string) => unknown, path = ""): A {
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([name, field]) => {
    const inner = `${path}/${JSON.stringify(name)}`;
    return [name, replace(field, name, inner) ?? mapFields(field, replace, inner)];
  });
  return Array.isArray(value) ? (entries.map(([, field]) => field) as A) : Object.fromEntries(entries);
}

function fieldsIn(value: unknown, kindOf: (name: string) => Kind | undefined): [Kind, unknown][] {
  const found: [Kind, unknown][] = [];
  const visit = (inner: unknown): void => {
    for (const [name, field] of isObject(inner) ? Object.entries(inner) : []) {
      const kind = kindOf(name);
      if (kind) found.push([kind, field]);
      else visit(field);
    }
  };
  visit(value);
  return found;
}

function maskField(kind: Kind, field: unknown, known: readonly string[]): unknown {
  if (kind === "data") return field;
  if (typeof field === "string") return maskText(field, known);
  if (kind === "command" && Words.is(field)) return maskCommand(field, known);
  return mapFields(field, (value, name) => {
    if (typeof value !== "string") return undefined;
    return kind === "variables" && isSecret(name, value) ? MASK : maskText(value, known);
  });
}

const secretsInVariables = (field: unknown): string[] =>
  Object.entries(isObject(field) ? field : {}).flatMap(([name, value]) => {
    if (typeof value !== "string") return secretsInVariables(value);
    return isSecret(name, value) ? value : [];
  });

interface Masking<A> {
  readonly masked: A;
  readonly originals: Originals;
  /** The secrets that the originals hold. */
  readonly found: readonly string[];
}

/** Masks the secrets in some fields of an event. One that a command or a variable shows is masked in the other fields too. */
export function maskFields<A>(data: A, fields: Fields, given: readonly string[]): Masking<A> {
  const kindOf = (name: string): Kind | undefined => (Object.hasOwn(fields, name) ? fields[name] : undefined);
  const present = fieldsIn(data, kindOf);
  const shownSecrets = present.flatMap(([kind, field]) => {
    if (kind === "command" && Words.is(field)) return secretsInCommand(field);
    return kind === "variables" ? secretsInVariables(field) : [];
  });
  const known = [...new Set([...given, ...shownSecrets])];
  const isChanged = (field: unknown, shown: unknown): boolean =>
    shown !== field && JSON.stringify(shown) !== JSON.stringify(field);
  // Every event comes through here, and few have anything to mask.
  if (!present.some(([kind, field]) => isChanged(field, maskField(kind, field, known))))
    return { masked: data, originals: {}, found: [] };
  const originals: Record<string, unknown> = {};
  const masked = mapFields(data, (field, name, path) => {
    const kind = kindOf(name);
    const shown = kind && maskField(kind, field, known);
    if (kind && isChanged(field, shown)) originals[path] = field;
    return shown;
  });
  const text = JSON.stringify(originals);
  return { masked, originals, found: known.filter((secret) => holdsSecret(text, secret)) };
}

export const restoreFields = <A>(masked: A, originals: Originals): A =>
  mapFields(masked, (_field, _name, path) => originals[path]);
