import type { ConnectionOptions, TlsOptions } from "node:tls";
import type { ApiTarget } from "@tenure/evals/suite";

// TLS 1.3 with a pre-shared key proves both sides to each other, and needs no certificate.

const TLS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;

/** A target whose `baseUrl` is a worker's relay. */
export interface RelayedTarget extends ApiTarget {
  readonly relayKey?: Buffer;
}

export const relayTls = (psk: Buffer): TlsOptions => ({ ...TLS, pskCallback: () => psk });

/** Nothing for a target that is not behind a relay. */
export const callerTls = ({ relayKey: psk }: RelayedTarget): ConnectionOptions | undefined =>
  psk && {
    ...TLS,
    pskCallback: () => ({ psk, identity: "tenure" }),
    // A server may ignore the key and show a certificate. Then it is not the relay, whoever vouches for it.
    checkServerIdentity: () => new Error("it is not the worker's relay"),
    rejectUnauthorized: true,
    ca: [],
  };
