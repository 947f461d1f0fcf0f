import { TenureError } from "@tenure/contracts";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseUrl } from "./url.ts";

it("reads seeds, a login and a prefix", () => {
  expect(parseUrl("esdb://ops:p%40ss@a.test,b.test:2114,[::1]:7?streamPrefix=team-a")).toMatchObject({
    seeds: [
      { address: "a.test", port: 2113 },
      { address: "b.test", port: 2114 },
      { address: "::1", port: 7 },
    ],
    credentials: { username: "ops", password: "p@ss" },
    tls: {},
    namespace: "tenure.team-a:",
    location: "esdb://a.test:2113,b.test:2114,[::1]:7?streamPrefix=team-a",
  });
});

it.each([
  " esdb://db.test:2113/?tls=false\n",
  "ESDB://db.test?TLS=False",
  "kurrentdb+discover://db.test?tls=false&",
  "esdb://db.test?tls=false&tlsVerifyCert=false&nodePreference=follower&keepAliveTimeout=10000",
])("takes %j for the plain form", (url) => {
  expect(parseUrl(url)).toEqual(parseUrl("esdb://db.test:2113?tls=false"));
});

it("takes a password with @, : and / as typed", () => {
  expect(parseUrl("esdb://ops:a@b:c/d#e@db.test").credentials?.password).toBe("a@b:c/d#e");
});

it.each([
  ["esdb:/ops:hunter2@db.test", /not of the form/],
  ["esdb://ops:hunter2@db.test/team", /streamPrefix=NAME/],
  ["esdb://ops:hunter2", /host \(number 1\)/],
  ["esdb://ops:hunter2@db.test,", /host \(number 2\)/],
  ["esdb://ops:hunter2@db.test:70000", /HOST:PORT/],
  ["esdb://hunter2@db.test", /both a user and a password/],
  ["esdb://ops:hunter2%@db.test", /%25/],
  ["esdb://ops:hunter2@db.test?tlsCAFile=/home/me@corp", /%40/],
  ["esdb://db.test?password=hunter2", /unknown option "password"/],
  ["esdb://db.test?tls=no", /true or false/],
  ["esdb://db.test?streamPrefix=a&streamprefix=b", /twice/],
  ["esdb://db.test?streamPrefix=a:b", /letters, digits/],
  ["esdb://db.test?streamPrefix=", /letters, digits/],
  ["esdb://db.test?tlsVerifyCert=false", /always verified/],
  ["esdb://db.test?tlsCAFile=no-such-file.crt", /tlsCAFile that cannot be read.*no-such-file/],
  [`esdb://db.test?tlsCAFile=${encodeURIComponent(`${import.meta.dirname}/index.ts`)}`, /not in PEM format/],
  ["esdb://db.test?userCertFile=me.crt", /together/],
])("explains what is wrong with %s", (url, message) => {
  expect(() => parseUrl(url)).toThrow(message);
  expect(() => parseUrl(url)).toThrow(TenureError);
  expect(() => parseUrl(url)).not.toThrow(/hunter2/);
});

it("shows no part of a password, whatever it holds", () => {
  const junk = fc.string({ unit: fc.constantFrom(..."@:/?&=#%,[] a") });
  const shown = (url) => {
    try {
      return parseUrl(url).location;
    } catch (error) {
      return error.message;
    }
  };
  fc.assert(
    fc.property(junk, junk, (before, after) => {
      expect(shown(`esdb://ops:${before}hunter2${after}@db.test?tls=false`)).not.toContain("hunter2");
    }),
  );
});
