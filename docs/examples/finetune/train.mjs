// Fits a line by gradient descent. It stands for a real training job, and leaves its GPUs unused.
// Usage: node train.mjs LEARNING_RATE
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const rate = process.argv[2];
const lines = readFileSync("data/train.jsonl", "utf8").split("\n");
const rows = lines.map((line) => JSON.parse(line));
console.log(`training on GPUs ${process.env.CUDA_VISIBLE_DEVICES}`);

const model = { slope: 0, offset: 0 };
for (let epoch = 0; epoch < 200; epoch++) {
  for (const { celsius, fahrenheit } of rows) {
    const error = model.slope * celsius + model.offset - fahrenheit;
    model.slope -= (rate * error * celsius) / 10_000;
    model.offset -= rate * error;
  }
}
if (!Number.isFinite(model.slope)) {
  console.error("the loss diverged");
  process.exit(1);
}

const checkpoint = `checkpoints/rate-${rate}.json`;
mkdirSync("checkpoints", { recursive: true });
writeFileSync(checkpoint, JSON.stringify(model));
// Later steps get this as $TENURE_OUTPUT_TRAIN.
writeFileSync(process.env.TENURE_OUTPUT, checkpoint);
