import { type CaseIndex, type CaseRecord, mentions, revisionOf } from "@tenure/evals/runs";
import type { View } from "@tenure/log";
import type { RunReader } from "./stream.ts";

const MOST_KEPT = 8;
/** They last as long as the view that they were made in, the most recently used last. */
const searches = new WeakMap<View, Map<string, Search>>();

/** Which cases of one run hold a text. It reads each event once, however its cases are spread over the plan. */
export class Search {
  private readonly found = new Map<number, readonly number[]>();
  private readonly holds: (record: CaseRecord) => boolean;

  private constructor(text: string) {
    this.holds = mentions(text);
  }

  /** The same search again goes on from what it has read. */
  static of({ view }: RunReader, text: string): Search {
    const earlier = searches.get(view) ?? new Map<string, Search>();
    const search = earlier.get(text) ?? new Search(text);
    earlier.delete(text);
    searches.set(view, new Map([...earlier, [text, search] as const].slice(-MOST_KEPT)));
    return search;
  }

  /** Nothing if the case's event has yet to be read. */
  known(caseIndex: CaseIndex, number: number): boolean | undefined {
    return this.found.get(revisionOf(caseIndex, number))?.includes(number);
  }

  async read(stream: RunReader, number: number): Promise<boolean> {
    const revision = revisionOf(stream.run.caseIndex, number);
    const numbers = (await stream.recordsAt(revision)).filter(this.holds).map((record) => record.case);
    this.found.set(revision, numbers);
    return numbers.includes(number);
  }
}
