/** A process that holds a compute context on a card. */
export interface GpuProcess {
  readonly pid: number;
  readonly name: string;
  /** Absent if the pid cannot be seen from here, as from inside a container. */
  readonly owner?: { readonly uid: number; readonly user: string } | undefined;
  /** The ids of the guards whose job it is part of. */
  readonly occupants: readonly string[];
}

export interface MigSlice {
  readonly index: number;
  readonly uuid: string;
  /** Such as `1g.10gb`. */
  readonly profile: string;
}

/** A figure that the driver does not give is undefined, and never 0. */
export interface CardFigures {
  readonly memoryMiB?: number | undefined;
  readonly usedMiB?: number | undefined;
  readonly utilisationPercent?: number | undefined;
}

export interface Card extends CardFigures {
  /** Its place in PCI bus order. */
  readonly index: number;
  readonly uuid: string;
  readonly model: string;
  readonly slices: readonly MigSlice[];
  /** Undefined if they could not be listed. The driver does not say on which slice each one runs. */
  readonly processes: readonly GpuProcess[] | undefined;
}

export type GpuReading =
  /** `lost` counts the cards that have fallen off the bus. */
  | { readonly kind: "cards"; readonly cards: readonly Card[]; readonly lost: number }
  /** This process has no way to look, which says nothing about the cards. */
  | { readonly kind: "absent"; readonly why: string }
  | { readonly kind: "failed"; readonly why: string };

/** This machine's GPUs. Drivers get it as an argument, so that a simulator can stand in for it. It never rejects. */
export interface GpuProbe {
  read(signal: AbortSignal): Promise<GpuReading>;
  /** The indices of each set of cards that NVLink joins. */
  linkGroups(signal: AbortSignal): Promise<readonly (readonly number[])[]>;
}
