import { ERASED, partlyContent } from "@tenure/contracts";
import * as t from "io-ts";
import { Axes, type AxisValue } from "../suite/index.ts";

// An axis value may be a label, such as `0.7` or `file://terse.txt`, or a whole prompt. Only a label outlasts erasure.

const LABEL = String.raw`[\w.:/@+-]{0,64}`;
const WHOLE_LABEL = new RegExp(`^${LABEL}$`);

/** A key up to its variant, then a variant of labels alone, if any, and the trial. */
const KEY_OF_LABELS = new RegExp(String.raw`^[^[]*(\[${LABEL}=${LABEL}(,${LABEL}=${LABEL})*\](#\d+)?)?$`);

export const isLabel = (value: AxisValue): boolean => WHOLE_LABEL.test(`${value}`);

/** Erased values are numbered, so that each variant keeps its own scores. */
function labelsOf(axes: Axes): Axes {
  if (Object.values(axes).every((values) => values.every(isLabel))) return axes;
  const labelOf = (value: AxisValue, index: number): AxisValue => (isLabel(value) ? value : `[erased ${index + 1}]`);
  return Object.fromEntries(Object.entries(axes).map(([name, values]) => [name, values.map(labelOf)]));
}

export const PlannedAxes = partlyContent(Axes, labelsOf);

export const CaseKey = partlyContent(t.string, (key) => (KEY_OF_LABELS.test(key) ? key : key.replace(/\[.*/s, ERASED)));
