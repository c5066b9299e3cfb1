// The registry of jobs: pure functions of plain data, which give the same result on any thread. This file is also the
// entry point of a worker thread. A job has its function's name, and its module is loaded when the job first runs.

const JOBS = {
  scoreFoldPaths: async () => (await import("../prune/score-path.ts")).scoreFoldPaths,
  growAndPrune: async () => (await import("../prune/learn.ts")).growAndPrune,
  pruneOnHoldout: async () => (await import("../prune/reduced-error.ts")).pruneOnHoldout,
  searchColumns: async () => (await import("../budget/columns.ts")).searchColumns,
  localSearch: async () => (await import("../search/local-search.ts")).localSearch,
  searchFold: async () => (await import("../search/fold-search.ts")).searchFold,
  searchTerms: async () => (await import("../terms/search.ts")).searchTerms,
  growForestTrees: async () => (await import("../forest/bagging.ts")).growForestTrees,
  boostTrees: async () => (await import("../boost/rounds.ts")).boostTrees,
  validateRounds: async () => (await import("../boost/rounds.ts")).validateRounds,
  helpBoosting: async () => (await import("../boost/booster.ts")).helpBoosting,
  validateSizes: async () => (await import("../boost/budget/path.ts")).validateSizes,
  fitSizes: async () => (await import("../boost/budget/path.ts")).fitSizes,
};

export type JobName = keyof typeof JOBS;

type JobFunction<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
export type JobTask<Name extends JobName> = Parameters<JobFunction<Name>>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<JobFunction<Name>>>;

/** Worker threads that a job on the main thread may share its work with: see `team.ts`. */
export interface Helpers {
  readonly count: number;
  run<Name extends JobName>(name: Name, task: JobTask<Name>): Promise<JobResult<Name>>;
}

/** The jobs that take `Helpers`. */
export const TEAM_JOBS: readonly JobName[] = ["boostTrees", "validateRounds"];

export interface JobMessage<Name extends JobName> {
  readonly name: Name;
  readonly task: JobTask<Name>;
}

export default async function runJob<Name extends JobName>(
  { name, task }: JobMessage<Name>,
  helpers?: Helpers,
): Promise<JobResult<Name>> {
  const run = (await JOBS[name]()) as (task: JobTask<Name>, helpers?: Helpers) => JobResult<Name>;
  return run(task, helpers);
}
