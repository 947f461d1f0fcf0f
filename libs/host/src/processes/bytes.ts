import { existsSync, readFileSync } from "node:fs";

/*
 * Arguments and variables are bytes, which Node decodes as UTF-8, replacing what is not. /proc still has the
 * originals. Here bytes are held in strings, one in each character.
 */

export const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

export const textOf = (bytes: string): string => Buffer.from(bytes, "latin1").toString();

/** Whether Node may have replaced bytes in it. */
export const isLossy = (text: string): boolean => text.includes("\uFFFD");

function originals(file: "cmdline" | "environ"): string[] {
  const path = `/proc/self/${file}`;
  return existsSync(path) ? readFileSync(path, "latin1").split("\0").slice(0, -1) : [];
}

/** A command that ends this process's own command line gets the bytes that were typed. */
export function commandBytes(command: readonly string[]): string[] {
  const typed = command.some(isLossy) ? originals("cmdline").slice(-command.length) : [];
  const isTyped = typed.length === command.length && typed.every((word, index) => textOf(word) === command[index]);
  return isTyped ? typed : command.map(bytesOf);
}

/** As `NAME=value`. A value that came from this process's environment gets the bytes that it had there. */
export function variableBytes(variables: Readonly<Record<string, string | undefined>>): string[] {
  const named = Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
  const lossy = named.some(isLossy) ? originals("environ").filter((bytes) => isLossy(textOf(bytes))) : [];
  return named.map((text) => lossy.find((bytes) => textOf(bytes) === text) ?? bytesOf(text));
}

/** This process's environment. */
export function environmentBytes(): string[] {
  // Node hides a variable whose name is not UTF-8.
  const hidden = originals("environ").filter((bytes) => isLossy(textOf(bytes.split("=")[0] ?? "")));
  return [...variableBytes(process.env), ...hidden];
}
