import { expect, test } from "vitest";
import { MASK, maskCommand, maskText, secretValues, secretValuesInOutput, secretVariables } from "./masking.ts";
import { maskFields, restoreFields } from "./sealed.ts";

// Put together here, so that no scanner takes this file for a leak.
const token = (prefix) => `${prefix}${"a1B2c3D4".repeat(5)}`;

test.each([
  [["x", "--token", "§", "--n", "3"], "s3cr3t"],
  [["x", "--api-key=§"], "abc"],
  [["x", "--apiKey", "§"], "letmein"],
  [["x", "--password", "§"], "two words"],
  [["x", "--db-password=§"], "two words"],
  [["x", "--password", "§"], "1234"],
  [["x", "--wandb-key", "§"], "0123456789abcdef0123"],
  [["x", "--client-secret", "§"], "-x9_long"],
  [["x", "hub.access_token=§", "lr=3"], "opaque"],
  [["env", "PGPASSWORD=§", "psql"], "hunter2"],
  [["docker", "run", "-e", "AWS_SECRET_ACCESS_KEY=§", "image"], `/${"a1B2c3D4".repeat(5).slice(1)}`],
  [["lm_eval", "--model_args", "model=m,api_key=§"], "opaque"],
  [["curl", "-H", "Authorization: Bearer §", "url"], "opaque"],
  [["curl", "-H", "Authorization: §"], "opaque"],
  [["curl", "--header=X-Api-Key: §"], "opaque"],
  [["curl", "-H", "Cookie: §"], "a=1; b=2"],
  [["curl", "-u", "me:§", "url"], "hunter2"],
  [["curl", "-d", '{"api_key": "§", "n": 1}'], "two words"],
  [["docker", "login", "-u", "me", "-p", "§"], "hunter2"],
  [["mysql", "-u", "me", "-p§"], "hunter2"],
  [["psql", "postgres://me:§@db:5432/x"], "p@ss"],
  [["psql", "postgres://me:§@db/x"], "a/b"],
  [["redis-cli", "-u", "redis://:§@db"], "hunter2"],
  [["git", "clone", "https://§@example.com/x.git"], "0123456789abcdef0123456789"],
  [["wget", "https://example.com/x?a=1&access_token=§&b=2"], "opaque"],
  [["wget", "https://example.com/x?X-Amz-Signature=§"], "0123456789abcdef0123"],
  [["sh", "-c", "HF_TOKEN=§ python train.py --lr 3"], "opaque"],
  [["sh", "-c", "export MY_KEY='§'; run"], "two words"],
  [["sh", "-c", "x --token \\\n  § && y"], "opaque"],
  [["sh", "-c", 'curl -H "Authorization: Basic §" url'], "b3BhcXVl"],
  [["sh", "-c", "x --token § && echo §"], "opaque"],
  ...["hf_", "sk-ant-", "ghp_", "glpat-", "xoxb-", "AIza"].map((prefix) => [["x", "§"], token(prefix)]),
])("%j is masked", (shape, secret) => {
  const filled = (value) => shape.map((word) => word.replaceAll("§", value));
  expect(maskCommand(filled(secret))).toEqual(filled(MASK));
  expect(maskCommand(filled(MASK))).toEqual(filled(MASK));
});

test.each([
  "x --max-tokens 100 --tokenizer gpt2 --max_new_tokens=20 --token-budget 4096 --num-token 5",
  "x --eos-token </s> --pad_token [PAD] --sort-key name --input-key text --key id",
  "x --token-file /run/token --api-key-env OPENAI_API_KEY --ssh-key ~/.ssh/id --password-stdin image",
  "x --use-auth-token model --token --verbose --no-password db --pass 1 --pass-at-k 10",
  "env TOKENIZERS_PARALLELISM=false MAX_TOKENS=5 PYTHONPATH=/a:/b PWD=/home x",
  "docker run -u 1000:1000 -p 80:80 image@sha256:0123456789abcdef0123456789abcdef",
  "git clone ssh://git@example.com:22/a/b@v1 http://host:8000/a@b",
  "x --revision 0123456789abcdef0123456789abcdef01234567 --author me task-classification-with-a-long-name",
  "x --token $HF_TOKEN --api-key {{key}} https://me:$PASSWORD@host",
  "SyntaxError: Unexpected token: foo. HF_TOKEN is not set",
])("`%s` is left alone", (line) => {
  expect(maskCommand(line.split(" "))).toEqual(line.split(" "));
  expect(maskText(line)).toBe(line);
});

test("an environment's secrets are masked wherever they turn up, and its other values are not", () => {
  const secrets = { HF_TOKEN: "opaque/value\n", DB: "postgres://me:hunter2@db/x", OTHER: token("ghp_") };
  const env = { ...secrets, PWD: "/home/me", SSH_KEY: "/home/me/id", USE_TOKEN: "always", VLLM_API_KEY: "EMPTY" };
  expect(secretVariables(env)).toEqual(secrets);
  expect(maskText("opaque/value opaque%2Fvalue hunter2 /home/me/id always EMPTY", secretValues(env))).toBe(
    `${MASK} ${MASK} ${MASK} /home/me/id always EMPTY`,
  );
});

test("a short plain word stays in a job's output, unless it is a password", () => {
  const words = { OPENAI_API_KEY: "ollama", LM_API_KEY: "not-needed", SORT_KEY: "eval_loss", HF_TOKEN: "unused" };
  const secrets = {
    PGPASSWORD: "swordfish",
    APP_SECRET: "sesame",
    A_TOKEN: "s3cr3t",
    A_KEY: "abcdefghijkl",
    B_KEY: "xKqPzmWa",
  };
  expect(secretValuesInOutput({ ...words, ...secrets })).toEqual(Object.values(secrets));
});

test("masked fields are restored exactly, and a command's secret is masked in the other fields too", () => {
  const fields = { run: "command", name: "text", env: "variables", prompt: "data" };
  const untouched = { cwd: "/opaque", prompt: { name: "--token opaque" } };
  const step = { run: ["x", "--token", "opaque"], env: { MY_PASSWORD: "a", N: "1" } };
  const real = { name: "with opaque", steps: [step], ...untouched };
  const { masked, originals } = maskFields(real, fields, []);
  const shown = { run: ["x", "--token", MASK], env: { MY_PASSWORD: MASK, N: "1" } };
  expect(masked).toEqual({ name: `with ${MASK}`, steps: [shown], ...untouched });
  expect(restoreFields(masked, JSON.parse(JSON.stringify(originals)))).toEqual(real);
});

test("whatever a command holds, it keeps its number of arguments, and a flag's secret is gone", () => {
  const pieces = ["--token", "=", " ", "'", '"', "://", ":", "@", "-c", "KEY", "\\", "\n", "é", "\ud800", "-u", "x"];
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const word = () => Array.from({ length: below(6) }, () => pieces[below(pieces.length)]).join("");
  for (let round = 0; round < 2000; round++) {
    const command = [word(), word(), "x", "--password", "hunter2", word()];
    const masked = maskCommand(command);
    expect([masked.length, masked.join().includes("hunter2")], JSON.stringify(command)).toEqual([6, false]);
  }
});
