// Finds secrets in commands and messages, by what they are called or by how they look.

export const MASK = "[redacted]";

/** Stands between a command's arguments while they are searched as one text. No argument can hold it. */
const BREAK = "\0";

/** A shorter value would also match innocent text. */
const SHORTEST_KNOWN = 6;

const PASSWORD = /(password|passwd|passphrase|secrets?)$|^(pass|pw|pwd)$/;
const CREDENTIAL = /(token|apikey)$|^(auth|authorization|bearer|cookie|credentials?|pat|jwt)$/;
const KEY = /^(keys?|sig|signature)$/;
const SECRET_KIND_OF_KEY = /^(api|access|secret|private|auth|licen[cs]e|master|signing|encryption|account|app)$/;
/** A model's tokens are no credentials. */
const MODEL_TOKEN = /^(eos|bos|eot|pad|unk|sep|cls|mask|stop|start|end|max|min|num|per|special|first|last|next|new)$/;
const SWITCH = /^(no|use|with|ask|skip|enable|disable|require)$/;
const ABOUT_A_SECRET = /^(file|path|dir|name|ids?|env|var|url|type|length|stdin|sock)$/;

const wordsOf = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

const looksRandom = (value: string): boolean => /^[\w+/=%.~-]{16,}$/.test(value) && /\d[a-z]|[a-z]\d\d/i.test(value);

const isPath = (value: string): boolean => /^(~|\.{0,2})\//.test(value) && !/^[A-Za-z0-9+/=]{40}$/.test(value);

/** It stands for a value that is kept elsewhere, or for none. */
const isPlaceholder = (value: string): boolean =>
  value.startsWith(MASK) || /^(\$([{(]|[A-Z_a-z]\w*$)|`|\{\{|(true|false|none|null|empty|)$)/i.test(value);

/** Whether a variable, flag, header or field of this name holds a secret when it has this value. */
export function isSecret(name: string, value: string): boolean {
  if (name === "TENURE_NOTIFY") return /^https?:/i.test(value);
  const words = wordsOf(name);
  const [last = "", before = ""] = words.toReversed();
  if (isPlaceholder(value) || ABOUT_A_SECRET.test(last) || /^(OLD)?PWD$/.test(name)) return false;
  if (SWITCH.test(words[0] ?? "") && !looksRandom(value)) return false;
  if (PASSWORD.test(last) && !/^(first|second|single|multi|one|two)$/.test(before)) return !/^\d$/.test(value);
  if (isPath(value) || /^\d{1,7}$/.test(value)) return false;
  if (CREDENTIAL.test(last)) return !MODEL_TOKEN.test(before);
  if (KEY.test(last) && (SECRET_KIND_OF_KEY.test(before) || /^[A-Z\d_]+_KEY$/.test(name))) return true;
  return looksRandom(value) && words.some((word) => [PASSWORD, CREDENTIAL, KEY].some((kind) => kind.test(word)));
}

/** Each finds a secret, as its first group, with no name to go by. */
const SHAPES = [
  /:\/\/[^\s\0:/@]{0,200}:(?!\d+[/?]|\$[{A-Z]|\{\{)([^\s\0/]{1,500}|[^\s\0@]{1,500})@/dg,
  /:\/\/([\w-]{20,500})(?::[\w-]{0,20})?@/dg,
  /\b((?:hf_|gsk_|xai-|r8_|npm_|gh[pousr]_|nvapi-|pplx-)[A-Za-z0-9]{20}[\w-]*)/dg,
  /(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|github_pat_|glpat-|xox[a-z]-|pypi-Ag|AIza|ya29\.)[\w-]{20,})/dg,
  /\b((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/dg,
  /\bBearer ([\w+/=.~-]{16,})/dg,
  /(?:hooks\.slack\.com\/services|discord\.com\/api\/webhooks)\/([\w/-]+)/dg,
  /PRIVATE KEY-----([A-Za-z0-9+/=\s\\]{40,})/dg,
];

/** The same, for programs that take a password behind a flag that does not say so. */
const USAGES = [
  /(?:^|[\s\0])(?:-u|--user|--proxy-user)[\s\0=]["']?(?!\d+:\d)[\w.@-]{1,200}:(?!\$|\/\/)([^\s\0"']+)/dg,
  /\b(?:sshpass|login)(?:[ \0][^\s\0]{1,200}){0,4}?[ \0]-p[ \0]["']?(?!\$)([^\s\0"']+)/dg,
  /\b(?:mysql|mysqldump|mariadb)(?:[ \0][^\s\0]{1,200}){0,8}?[ \0]-p["']?(?!\$)([^\s\0"']+)/dg,
  /\bwandb[ \0]login[ \0](?:--\w+[ \0])?([\w-]{20,})/dg,
];

/** `--flag VALUE`, `NAME=VALUE`, `Header: VALUE` or `"field": VALUE`, up to the value. */
const NAMED = /(?<![\w.-])(?:(--?[\w.-]{2,80})(\0|[ \t]+(?:\\\n\s*)?|=)|([\w.-]{2,80})\\?["']?( ?= ?|: ?))/g;
const SCHEME = /(?:Bearer|Basic|Token) +/iy;
const WHOLE_ARGUMENT = /([^\0]*)/dy;
const REST_OF_HEADER = /([^\0\n"']*)/dy;
const VALUE = /\\?"([^"\0]*?)(?=\\?"|\0|$)|'([^'\0]*)|([^\s\0"'&;|]*)/dy;
const HEADER = /^(x-.*|.*-(key|token)|(proxy-)?authorization|cookie)$/i;

/** Only this much of a value decides if it is a secret, so that time grows no faster than the text. */
const JUDGED_LENGTH = 64;

type Span = readonly [start: number, end: number];

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** An argument may hold spaces. A script for `sh -c` is one argument too, but has words of its own. */
function fillsArgument(text: string, { index, 2: separator }: RegExpExecArray): boolean {
  if (separator === BREAK) return true;
  return text[index - 1] === BREAK && !/\0-\w*[ce]\0$/.test(text.slice(Math.max(0, index - 6), index));
}

function namedSpan(text: string, match: RegExpExecArray): Span | undefined {
  const name = match[1] ?? match[3] ?? "";
  if (!/pass|pw|secret|token|key|auth|bearer|cookie|cred|pat|jwt|sig/i.test(name)) return undefined;
  const afterName = match.index + match[0].length;
  const start = afterName + (matchAt(SCHEME, text, afterName)?.[0].length ?? 0);
  const hasColon = match[4]?.startsWith(":") === true;
  const unquoted = hasColon && /^cookie$/i.test(name) ? REST_OF_HEADER : VALUE;
  const pattern = fillsArgument(text, match) && !hasColon ? WHOLE_ARGUMENT : unquoted;
  const valueIn = (within: string): Span | undefined =>
    matchAt(pattern, within, start)?.indices?.slice(1).find(Boolean);
  const span = valueIn(text.slice(0, start + JUDGED_LENGTH));
  if (!span) return undefined;
  const value = text.slice(...span);
  const isNextFlag = match[2] !== undefined && match[2] !== "=" && /^(--|-\w$)/.test(value);
  const isProse = hasColon && span[0] === afterName && !HEADER.test(name) && !/\d/.test(value);
  return !isNextFlag && !isProse && isSecret(name, value) ? valueIn(text) : undefined;
}

function namedSpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(NAMED)) {
    const span = match.index < (spans.at(-1)?.[1] ?? 0) ? undefined : namedSpan(text, match);
    if (span) spans.push(span);
  }
  return spans;
}

const spansOf = (patterns: readonly RegExp[], text: string): Span[] =>
  patterns.flatMap((pattern) => [...text.matchAll(pattern)].map((match) => match.indices?.[1] as Span));

const foundSpans = (text: string): Span[] => [...spansOf([...SHAPES, ...USAGES], text), ...namedSpans(text)];

/** Each secret as it is, and as JSON and a URL spell it. */
export const spellingsOf = (secrets: readonly string[]): string[] => [
  ...new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), escaped(secret)])),
];

export function spansOfWords(text: string, words: readonly string[]): Span[] {
  const spans: Span[] = [];
  for (const word of words) {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + word.length)) {
      spans.push([at, at + word.length]);
    }
  }
  return spans;
}

const knownSpans = (text: string, known: readonly string[]): Span[] => spansOfWords(text, spellingsOf(known));

const escaped = (secret: string): string => secret.replace(/[ -~]+/g, encodeURIComponent);

/** Masks what `find` finds in the pieces when they are joined. A mask goes in the piece where its secret starts. */
export function maskAcross(pieces: readonly string[], find: (text: string) => Span[]): string[] {
  const text = pieces.join("");
  const spans = find(text).sort(([a], [b]) => b - a);
  let [copied, end] = [0, 0];
  return pieces.map(({ length }) => {
    let masked = "";
    end += length;
    while ((spans.at(-1)?.[0] ?? end) < end) {
      const [from, to] = spans.pop() as Span;
      if (from >= copied) masked += text.slice(copied, from) + MASK;
      copied = Math.max(copied, to);
    }
    masked += text.slice(copied, end);
    copied = Math.max(copied, end);
    return masked;
  });
}

const withMasks = (text: string, spans: Span[]): string => maskAcross([text], () => spans).join("");

export const holdsSecret = (text: string, secret: string): boolean => knownSpans(text, [secret]).length > 0;

const valuesAt = (text: string, spans: readonly Span[]): string[] =>
  spans.map((span) => text.slice(...span)).filter((value) => value.length >= SHORTEST_KNOWN);

const joined = (command: readonly string[]): string => command.map((word) => word.replaceAll(BREAK, " ")).join(BREAK);

/** Masks the `known` secrets, passwords in URLs and well-known kinds of token: what is surely no ordinary text. */
export const maskValues = (text: string, known: readonly string[] = []): string =>
  withMasks(text, [...knownSpans(text, known), ...spansOf(SHAPES, text)]);

/** Where `maskText` puts its masks. */
export const secretSpans = (text: string, known: readonly string[]): Span[] => [
  ...knownSpans(text, known),
  ...foundSpans(text),
];

/** Also masks the values of flags, variables, headers and fields that are named like secrets. */
export const maskText = (text: string, known: readonly string[] = []): string =>
  withMasks(text, secretSpans(text, known));

/** The secrets that a command shows, so that they can be masked where they turn up without their flag. */
export const secretsInCommand = (command: readonly string[]): string[] =>
  valuesAt(joined(command), foundSpans(joined(command)));

export const maskCommand = (command: readonly string[], known: readonly string[] = []): string[] =>
  command.length === 0 ? [] : maskText(joined(command), [...known, ...secretsInCommand(command)]).split(BREAK);

type Variables = Readonly<Record<string, string | undefined>>;

/** The variables that are named like secrets, or that hold one, as a URL with a password does. */
export const secretVariables = (env: Variables): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value = ""]) =>
      isSecret(name, value.trim()) || maskValues(value) !== value ? [[name, value]] : [],
    ),
  );

/** The secrets that an environment holds. */
export const secretValues = (env: Variables): string[] =>
  Object.entries(secretVariables(env)).flatMap(([name, value]) => {
    const whole = value.trim();
    return valuesAt(whole, isSecret(name, whole) ? [[0, whole.length]] : spansOf(SHAPES, whole));
  });

/** As in `OPENAI_API_KEY=ollama` or `SORT_KEY=accuracy`. People choose such words as passwords, but not as real keys. */
const isPlainWord = ([name, value = ""]: readonly [string, string | undefined]): boolean =>
  /^[A-Za-z][a-z_-]{0,10}$/.test(value.trim()) && !wordsOf(name).some((word) => PASSWORD.test(word));

/** Those to mask in a job's output, where a masked word cannot be had back. */
export const secretValuesInOutput = (env: Variables): string[] =>
  secretValues(Object.fromEntries(Object.entries(env).filter((variable) => !isPlainWord(variable))));
