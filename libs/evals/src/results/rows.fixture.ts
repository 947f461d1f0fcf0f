const OUTCOMES = { 1: "passed", 0: "failed", e: "errored" };
/** A word for each sample, and in it a mark for each trial. */
export const rows = (words, more = {}) =>
  words.split(" ").flatMap((word, sample) =>
    [...word].map((mark) => ({
      ...{ eval: "e", target: "t", params: {}, sample: `s${sample}`, outcome: OUTCOMES[mark], aggregate: null },
      ...more,
    })),
  );

/** One passing case for each score. */
export const graded = (scores, more = {}) =>
  scores.map((aggregate, sample) => ({ ...rows("1")[0], sample: `s${sample}`, aggregate, ...more }));
export const times = (count, ...scores) => Array.from({ length: count }, () => scores).flat();
