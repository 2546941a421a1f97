import * as fs from "node:fs";
import * as path from "node:path";
import * as Effect from "effect/Effect";
import { expect, test } from "vitest";
import { listCells } from "../../../../src/core/eval/run/matrix.ts";
import type { RunHeader } from "../../../../src/core/eval/model/run.ts";
import {
  allocateRun,
  openRun,
  readTrialTexts,
  RunStore,
  saveHeader,
  saveTrial,
  getTrialTextPaths,
} from "../../../../src/shell/eval/run/store.ts";
import { runTrials } from "../../../../src/shell/eval/run/trials.ts";
import { Progress, type ProgressEvent } from "../../../../src/shell/platform/progress.ts";
import { createRunHeader, createPassingTrial } from "../../../support/eval-data.ts";
import { readSavedFiles, createSuiteProject } from "../../../support/eval.ts";
import { writeFiles } from "../../../support/project.ts";

const cell = { task: "task", target: "target", repeat: 1 };

function createSavedRun(fields: Partial<RunHeader> = {}) {
  const project = createSuiteProject();
  const { directory, ...name } = Effect.runSync(allocateRun(project.root));
  const header = createRunHeader({ ...name, ...fields });
  Effect.runSync(saveHeader(directory, header));
  const getOpenError = (id = header.id) => Effect.runSync(Effect.flip(openRun(id, project.root)));
  return { project, folder: directory, header, getOpenError };
}

test("openRun returns trials with any IDs in matrix order, by run ID or path", () => {
  const tasks = ["a", "A", "a.b", "../../up", "größe", "x".repeat(300)];
  const { project, folder: directory, header } = createSavedRun({ tasks, targets: ["c", "b.c"], repeats: 2 });
  const trials = listCells(header).map(createPassingTrial);
  for (const trial of trials.toReversed()) Effect.runSync(saveTrial(directory, trial));
  writeFiles(directory, { "trials/half.json.tmp": "{" });

  expect(Effect.runSync(openRun(header.id, project.root))).toEqual({ run: { ...header, trials }, folder: directory });
  expect(Effect.runSync(openRun(directory, project.scratch)).run.trials).toEqual(trials);
  const names = fs.readdirSync(path.join(directory, "trials")).map((name) => name.toLowerCase());
  expect(new Set(names).size).toBe(trials.length + 1);
});

test("openRun reads format version 1", () => {
  const { project } = createSavedRun();
  writeFiles(project.scratch, {
    "run.json": `{"version":1,"id":"r","suite":"s","startedAt":"2000-01-01T00:00:00.000Z","identity":{"platform":"p"},
      "tasks":["a"],"targets":["b"],"repeats":1,"thresholds":[],"later":true}`,
    "trials/1.a.b.json": `{"version":1,"task":"a","target":"b","repeat":1,"outcome":"fail","machinery":"ok",
      "reason":"timeout","metrics":{"cost.usd":1},"sources":{"cost.usd":"agent"},"observed":{},"attempts":1,"chargedUsd":1}`,
    "trials/1.a.b.patch": "the patch",
  });
  const { run, folder: directory } = Effect.runSync(openRun("../scratch", project.root));
  expect(run.trials).toMatchObject([{ reason: "timeout", metrics: { "cost.usd": 1 } }]);
  expect(readTrialTexts(directory, run.trials[0]!, Infinity)).toEqual({ patch: "the patch", transcript: undefined });
});

test("openRun reports a mistyped ID, a corrupt trial and a newer format", () => {
  const { folder: directory, header, getOpenError } = createSavedRun();
  expect(getOpenError(header.id.slice(0, -1))).toMatchObject({ code: "no-run", next: `Did you mean ${header.id}?` });
  writeFiles(directory, { "trials/1.task.target.json": '{"version":1}' });
  expect(getOpenError().message).toMatch(/^Cannot read \.probe.*1\.task\.target\.json: \w+: is missing/);
  writeFiles(directory, { "run.json": '{"version":2}' });
  expect(getOpenError().message).toContain("run.json: its format is version 2");
});

test("readTrialTexts truncates at character boundaries and does not follow symlinks", () => {
  const { folder: directory } = createSavedRun();
  const files = getTrialTextPaths(directory, cell);
  fs.writeFileSync(files.transcript, "é".repeat(50));
  fs.symlinkSync(files.transcript, files.patch);
  expect(readTrialTexts(directory, cell, 10)).toEqual({
    patch: undefined,
    transcript: "éé\n[… 90 bytes left out …]\néé",
  });
});

test("runTrials saves and reports a constant amount for each trial", async () => {
  const measureSizes = async (repeats: number) => {
    const { project, folder: directory, header } = createSavedRun({ id: "run", repeats });
    const getHeaderInode = () => fs.statSync(path.join(directory, "run.json")).ino;
    const initialInode = getHeaderInode();
    let maxRowCount = 0;
    const report = (event: ProgressEvent) =>
      Effect.sync(() => void (maxRowCount = Math.max(maxRowCount, event.rows!.length)));
    const options = {
      runAttempt: (trialCell: typeof cell) => Effect.succeed(createPassingTrial(trialCell)),
      jobs: 1,
      maxTrialCostUsd: 0,
      hasFreshWorkspaces: true,
    };
    await Effect.runPromise(
      Effect.provideService(runTrials({ run: { ...header, trials: [] }, folder: directory }, options), Progress, {
        report,
      }),
    );
    expect(getHeaderInode()).toBe(initialInode);
    const texts = Object.values(readSavedFiles(project));
    expect(texts).toHaveLength(repeats + 1);
    return { rows: maxRowCount, lengths: new Set(texts.map((text) => text.replaceAll(/\d/g, "").length)) };
  };
  expect(await measureSizes(200)).toEqual(await measureSizes(2));
});

test("runTrials saves through a provided RunStore", async () => {
  const { folder: directory, header } = createSavedRun({ repeats: 2 });
  const savedRepeats: number[] = [];
  const failUnexpectedCall = () => Effect.die("Unexpected call to the RunStore");
  const store: RunStore = {
    find: failUnexpectedCall,
    open: failUnexpectedCall,
    allocate: failUnexpectedCall,
    saveHeader: failUnexpectedCall,
    saveTrial: (_, trial) => Effect.sync(() => void savedRepeats.push(trial.repeat)),
  };
  const options = {
    runAttempt: (trialCell: typeof cell) => Effect.succeed(createPassingTrial(trialCell)),
    jobs: 1,
    maxTrialCostUsd: 0,
    hasFreshWorkspaces: true,
  };
  await Effect.runPromise(
    Effect.provideService(runTrials({ run: { ...header, trials: [] }, folder: directory }, options), RunStore, store),
  );
  expect([savedRepeats, fs.readdirSync(path.join(directory, "trials"))]).toEqual([[1, 2], []]);
});
