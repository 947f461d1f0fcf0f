import type { Price } from "@tenure/evals/suite";

/** `input` leaves out the tokens that were read from or written to the provider's cache. */
export interface Tokens {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

export const costOf = ({ input, output, cacheRead = 0, cacheWrite = 0 }: Tokens, price: Price): number =>
  (input * price.input +
    output * price.output +
    cacheRead * (price.cacheRead ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input)) /
  1e6;
