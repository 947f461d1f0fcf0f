import { PAGE_SIZE, pageOf, placeOf } from "./column.ts";

type Page = (string | undefined)[];

/** An eval's sample ids, by their place in the plan. A full page is kept as its JSON, which is quick to load and compare. */
export type SampleIds = (Page | string | undefined)[];

const opened = (page: SampleIds[number] = []): Page => (typeof page === "string" ? JSON.parse(page) : page);

export function setSampleId(ids: SampleIds, place: number, id: string): void {
  const page = ids[pageOf(place)] ?? [];
  if (typeof page === "string") return;
  page[placeOf(place)] = id;
  ids[pageOf(place)] = page.length === PAGE_SIZE && !page.includes(undefined) ? JSON.stringify(page) : page;
}

/** For many places in order: it opens each page once. */
export function sampleIdReader(ids: SampleIds): (place: number) => string {
  let [index, page]: [number, Page] = [-1, []];
  return (place) => {
    if (pageOf(place) !== index) [index, page] = [pageOf(place), opened(ids[pageOf(place)])];
    return page[placeOf(place)] ?? "";
  };
}

export function placeOfSample(ids: SampleIds, id: string): number | undefined {
  for (const [index, page] of ids.entries()) {
    if (typeof page === "string" && !page.includes(JSON.stringify(id))) continue;
    const place = opened(page).indexOf(id);
    if (place >= 0) return index * PAGE_SIZE + place;
  }
  return undefined;
}

/** For each of `size` places in `own`, the place of the same id in `other`, or -1. */
export function placesIn(other: SampleIds, own: SampleIds, size: number): Int32Array {
  const unmatched = (ids: SampleIds, take: (id: string, place: number) => void): void =>
    ids.forEach((page, index) => {
      if (own[index] === other[index]) return;
      for (const [place, id] of opened(page).entries()) if (id !== undefined) take(id, index * PAGE_SIZE + place);
    });
  // Two runs of one dataset have the same pages, so few ids need looking up.
  const places = new Int32Array(size);
  for (let place = 0; place < size; place++) places[place] = place;
  for (let index = 0; index * PAGE_SIZE < size; index++) {
    if (own[index] !== other[index]) places.fill(-1, index * PAGE_SIZE, (index + 1) * PAGE_SIZE);
  }
  const elsewhere = new Map<string, number>();
  unmatched(other, (id, place) => elsewhere.set(id, place));
  unmatched(own, (id, place) => places.fill(elsewhere.get(id) ?? -1, place, place + 1));
  return places;
}
