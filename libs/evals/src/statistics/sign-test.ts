/** The exact two-sided sign test, which on pass-or-fail pairs is McNemar's exact test. */
export function signTest(up: number, down: number): number {
  const n = up + down;
  const fewer = Math.min(up, down);
  if (n - 2 * fewer <= 1) return 1;
  // The tail is summed relative to its largest term, which is kept as a logarithm: 2^-n underflows past n = 1,074.
  let logLargest = -n * Math.LN2;
  let relativeTail = 1;
  for (let k = 1; k <= fewer; k++) {
    const growth = (n - k + 1) / k;
    logLargest += Math.log(growth);
    relativeTail = relativeTail / growth + 1;
  }
  return 2 * Math.exp(logLargest) * relativeTail;
}
