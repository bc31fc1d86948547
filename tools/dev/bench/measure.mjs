import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{ folder: string, command: string[], prepare?: () => void }} Job `prepare` is not timed. */
/** @typedef {{ wall: number, processor: number, megabytes: number }} Figures Times are in milliseconds. */

const rounds = Number(process.env.ROUNDS ?? 11);

/** @param {number[]} values */
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

/** Also fills the page cache, and shows that the command works. @param {Job} job */
function peakMegabytes({ folder, command, prepare }) {
  prepare?.();
  const { status, stderr, error } = spawnSync("time", ["--format", "\n%M", ...command], {
    cwd: folder,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (status !== 0 && status !== 1) throw new Error(`${command.join(" ")} failed in ${folder}: ${error ?? stderr}`);
  return (Number(stderr.trimEnd().split("\n").pop()) * 1024) / 1e6;
}

/** @param {Job} job @param {string} scratch @returns {{ mean: number, user: number, system: number }} */
function timeOnce({ folder, command, prepare }, scratch) {
  prepare?.();
  const results = join(scratch, "times.json");
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const options = ["--shell=none", "--runs=1", "--ignore-failure", "--export-json", results];
  execFileSync("hyperfine", [...options, quoted], { cwd: folder, stdio: "pipe" });
  return JSON.parse(readFileSync(results, "utf8")).results[0];
}

/**
 * Runs the jobs in turns, so that a change in the machine's load falls on all of them.
 * @param {Job[]} jobs @param {string} scratch @returns {Figures[]}
 */
export function measureInTurns(jobs, scratch) {
  const memory = jobs.map(peakMegabytes);
  const times = Array.from({ length: rounds }, () => jobs.map((job) => timeOnce(job, scratch)));
  return jobs.map((_, i) => ({
    wall: 1000 * median(times.map((round) => round[i].mean)),
    processor: 1000 * median(times.map((round) => round[i].user + round[i].system)),
    megabytes: memory[i],
  }));
}
