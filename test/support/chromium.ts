import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

export const executablePath =
  process.env.TENURE_TEST_CHROMIUM ||
  ["chromium", "google-chrome"]
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

export const launchChromium = (): Promise<Browser> =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
