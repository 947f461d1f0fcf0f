import fc from "fast-check";
import { expect, it } from "vitest";
import {
  averagesOf,
  differenceInterval,
  measure,
  newDistribution,
  passAtK,
  passRateInterval,
  signTest,
} from "./index.ts";

const near = (values) => values.map((value) => expect.closeTo(value, 10));
const singles = (passed, of) => [
  { scored: 1, passed: 1, samples: passed },
  { scored: 1, passed: 0, samples: of - passed },
];
const trials = ["1111", "1110", "0000", "100", "11", "0101", "1111", "0001"].map((marks) => ({
  scored: marks.length,
  passed: marks.replaceAll("0", "").length,
  samples: 1,
}));

// From SciPy 1.17: binomtest(k, n).proportion_ci(method="wilson").
it.each([
  [742, 1319, [0.5356326528399583, 0.5890988475978164]],
  [0, 10, [0, 0.27753279986288926]],
  [10, 10, [0.7224672001371109, 1]],
  [1, 3, [0.06149194472039626, 0.7923403991979523]],
])("gives Wilson's interval for %i of %i", (passed, of, interval) => {
  expect(passRateInterval(singles(passed, of))).toEqual(near(interval));
});

// From NumPy's matrix form of the sandwich estimator, and the roots of the score equation by scipy.optimize.brentq.
it("treats the trials of a sample as a cluster", () => {
  expect(passRateInterval(trials)).toEqual(near([0.3239372695850938, 0.8072671112337552]));
});

it("learns nothing from trials that only repeat each other", () => {
  fc.assert(
    fc.property(fc.nat(50), fc.integer({ min: 1, max: 50 }), fc.integer({ min: 2, max: 20 }), (passed, failed, n) => {
      const once = singles(passed, passed + failed);
      const repeated = once.map((cluster) => ({ ...cluster, scored: n, passed: cluster.passed * n }));
      expect(passRateInterval(repeated)).toEqual(near(passRateInterval(once)));
    }),
  );
});

// From listing every choice of k trials, and for the large case from scipy.stats.hypergeom.
it("estimates pass@k without bias", () => {
  expect([1, 2, 3, 4].map((k) => passAtK(trials, k))).toEqual(
    near([0.6041666666666667, 0.75, 0.8214285714285714, 0.8333333333333334]),
  );
  expect(passAtK([{ scored: 2000, passed: 3, samples: 1 }], 1000)).toBeCloseTo(0.8751875937968985, 10);
});

// From SciPy 1.17: binomtest(up, up + down).pvalue.
it.each([
  [0, 0, 1],
  [4, 5, 1],
  [1, 9, 0.021484375],
  [5, 0, 0.0625],
  [30, 50, 0.03299261842647619],
  [5000, 5300, 0.003215819673645259],
  [499_000, 501_000, 0.0456082998653896],
])("tests %i up against %i down exactly", (up, down, pValue) => {
  expect(signTest(up, down)).toBeCloseTo(pValue, 8);
});

// From the two-by-two form of the interval, with 0.5 added to each cell, in NumPy.
it("gives Agresti and Min's interval, which has a width even when no pair differs", () => {
  expect(differenceInterval(86, 16 - 8, 16 + 8)).toEqual(near([-0.018820739244482923, 0.20063892106266473]));
  expect(differenceInterval(20, 0, 0)).toEqual(near([-0.08908927202454792, 0.08908927202454792]));
});

it("has no figure without data", () => {
  expect([passRateInterval([]), passAtK(trials, 5), differenceInterval(0, 0, 0)]).toEqual([null, null, null]);
  expect(averagesOf(newDistribution())).toBeUndefined();
});

it("describes latencies by mean and nearest rank", () => {
  const latencies = newDistribution();
  for (let ms = 200; ms >= 1; ms--) measure(latencies, ms);
  expect(averagesOf(latencies)).toEqual({ mean: 100.5, p50: 100, p95: 190 });
});
