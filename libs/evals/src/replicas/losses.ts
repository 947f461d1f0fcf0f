/** The replicas that were given up, and the hosts that are to blame for some of them. */
export class Losses {
  readonly #hosts: (string | undefined)[] = [];
  readonly #proven = new Set<string | undefined>([undefined]);

  /** With the host, if its server failed there. */
  add(host: string | undefined): void {
    this.#hosts.push(host);
  }

  /** A server has been ready there. */
  prove(host: string | undefined): void {
    this.#proven.add(host);
  }

  /** Where the server has only ever failed to start, as it does where the model is missing. */
  get unfitHosts(): string[] {
    return [...new Set(this.#hosts)].filter((host): host is string => !this.#proven.has(host));
  }

  /** Those that another host would not have saved. */
  get count(): number {
    return this.#hosts.filter((host) => this.#proven.has(host)).length;
  }
}
