import { entryOf } from "../results/index.ts";

const PAGE_BITS = 10;
export const PAGE_SIZE = 2 ** PAGE_BITS;

export const pageOf = (index: number): number => index >>> PAGE_BITS;
export const placeOf = (index: number): number => index & (PAGE_SIZE - 1);

type Page = Uint8Array | Uint32Array | Float64Array;

/** A number for each index, 0 unless it was set. A page takes memory only once it is written to. */
export type Column = (Page | undefined)[];

export const valueAt = (column: Column, index: number): number => column[pageOf(index)]?.[placeOf(index)] ?? 0;

export function setValue(column: Column, Kind: new (size: number) => Page, index: number, value: number): void {
  const page = column[pageOf(index)] ?? new Kind(PAGE_SIZE);
  column[pageOf(index)] = page;
  page[placeOf(index)] = value;
}

/** A text for some indices, where most share a few texts. */
export interface Labels {
  readonly texts: string[];
  /** Each text's place in `texts`, from 1. */
  readonly codes: Map<string, number>;
  readonly column: Column;
}

export const newLabels = (): Labels => ({ texts: [], codes: new Map(), column: [] });

export function labelAt({ texts, column }: Labels, index: number): string | undefined {
  const code = valueAt(column, index);
  return code === 0 ? undefined : texts[code - 1];
}

export function setLabel({ texts, codes, column }: Labels, index: number, text: string | undefined): void {
  setValue(column, Uint32Array, index, text === undefined ? 0 : entryOf(codes, text, () => texts.push(text)));
}
