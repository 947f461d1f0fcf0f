// Holds a unit while it writes a checkpoint, and uses the claim's epoch so that a former holder cannot overwrite it.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { open } from "tenure";

/** Stands for any shared resource that can compare a number before it writes, such as a database row. */
function saveCheckpoint(file, epoch, state) {
  const latest = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).epoch : 0;
  if (epoch < latest) throw new Error(`Epoch ${epoch} has been replaced by ${latest}.`);
  writeFileSync(file, JSON.stringify({ epoch, state }));
}

const tenure = await open();
try {
  await tenure.withClaim({ units: 1 }, (claim) => {
    claim.signal.throwIfAborted();
    // Epochs rise per island, so each island has its own file.
    saveCheckpoint(`${claim.island}.json`, claim.epoch, { step: 100 });
    console.log(`Saved under epoch ${claim.epoch} on ${claim.island}[${claim.units}].`);
  });
} finally {
  await tenure.close();
}
