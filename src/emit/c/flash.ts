import { leafCount } from "../../model/tree.ts";
import type { Chip } from "../target.ts";
import type { Job } from "./job.ts";
import { columnBytes, type Table } from "./table.ts";

export function flashBound(job: Job, table: Table | undefined, _chip: Chip): number {
  return (job.model.ensemble ? 4000 : 200) + (table ? columnBytes(table.columns) : 40 * leafCount(job.model));
}

export function tableIsSmaller(job: Job, _table: Table): boolean {
  return leafCount(job.model) > 12;
}
