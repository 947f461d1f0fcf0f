/** Every choice in a simulation, drawn from its seed. */
export class Chance {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x2545f491);
  }

  /** From 0 up to 1, by a Weyl sequence and an integer hash. */
  fraction(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  }

  happens(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  /** Mostly short and sometimes long, as real delays are. */
  delay(longestMs: number): number {
    return Math.floor(longestMs ** this.fraction());
  }

  pick<A>(choices: readonly A[]): A {
    return choices[this.between(0, choices.length - 1)];
  }

  uuid(): string {
    const hex = (): string => (this.fraction() * 2 ** 32).toString(16).padStart(8, "0");
    const [a, b, c, d] = [hex(), hex(), hex(), hex()];
    return `${a}-${b.slice(0, 4)}-${b.slice(4)}-${c.slice(0, 4)}-${c.slice(4)}${d}`;
  }
}
