// `flamereel record` has Node load this file first, in every process and worker thread.
//
// It runs V8's profiler, and saves a profile into this file's directory before the thread ends.
// `node --cpu-prof` saves only after an orderly exit, and cannot be passed on to child processes.
"use strict";

const childProcesses = require("node:child_process");
const fs = require("node:fs");
const inspector = require("node:inspector");
const path = require("node:path");
const threads = require("node:worker_threads");

/** flamereel creates this file to end the recording. */
const STOP_FILE = path.join(__dirname, "stop");
const POLL_MILLISECONDS = 25;
/** How long to wait for worker threads to save. */
const PATIENCE_MILLISECONDS = 3000;
const FATAL_SIGNALS = /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]);
/** The global under which other threads find this one's `stop`. */
const HOOK = "flamereel.stop";
const CALL_HOOK = `globalThis[Symbol.for("${HOOK}")]?.`;

/** As it stands in `NODE_OPTIONS`. */
const PRELOAD_OPTION = `--require ${JSON.stringify(__filename)}`;
const STARTERS = /** @type {const} */ (["exec", "execFile", "execFileSync", "execSync", "fork", "spawn", "spawnSync"]);

const session = new inspector.Session();
let savedProfiles = 0;
let isProfiling = false;

/**
 * This file exists while a thread has samples that are not saved.
 * @param {number} threadId
 */
function unsavedMark(threadId) {
  return path.join(__dirname, `${process.pid}-${threadId}.unsaved`);
}

function start() {
  fs.writeFileSync(unsavedMark(threads.threadId), "");
  isProfiling = true;
  session.post("Profiler.start");
}

/**
 * Leaves out this file, and the samples that were taken in it.
 * @param {inspector.Profiler.Profile} profile
 */
function withoutOwnSamples({ nodes, samples = [], timeDeltas = [], ...rest }) {
  /** @type {Set<number>} */
  const own = new Set();
  // A node comes before its children.
  for (const { id, callFrame, children = [] } of nodes) {
    const isInThisFile = callFrame.url.endsWith(path.basename(__filename));
    if (own.has(id) || (isInThisFile && callFrame.functionName !== passOn.name)) {
      [id, ...children].forEach((one) => own.add(one));
    } else if (isInThisFile) {
      // What it calls is the program's.
      Object.assign(callFrame, { functionName: "", url: "" });
    }
  }
  nodes = nodes.filter(({ id }) => !own.has(id));
  nodes.forEach((node) => (node.children = node.children?.filter((id) => !own.has(id))));
  /** @type {{ samples: number[], timeDeltas: number[] }} */
  const kept = { samples: [], timeDeltas: [] };
  let delta = 0;
  samples.forEach((node, index) => {
    delta += timeDeltas[index];
    if (!own.has(node)) {
      kept.samples.push(node);
      kept.timeDeltas.push(delta);
      delta = 0;
    }
  });
  return { nodes, ...rest, ...kept };
}

function save() {
  if (!isProfiling) return;
  isProfiling = false;
  // Code that is given on the command line has no script, and its first argument takes that place.
  const hasScript = !process.execArgv.some((flag) => /^(-e|-p|-pe|--eval|--print)(=|$)/.test(flag));
  const script = path.basename((hasScript && process.argv[1]) || "node");
  const title = threads.isMainThread ? script : "worker";
  const file = path.join(__dirname, `${process.pid}-${threads.threadId}-${savedProfiles++}`);
  session.post("Profiler.stop", (error, result) => {
    if (error || !fs.existsSync(__dirname)) return;
    fs.writeFileSync(file, JSON.stringify({ title, ...withoutOwnSamples(result.profile) }));
    fs.renameSync(file, `${file}.cpuprofile`);
  });
  fs.rmSync(unsavedMark(threads.threadId), { force: true });
}

/**
 * Has worker threads save. The inspector reaches them even in a loop that never yields.
 * @param {number} [threadId] One worker, in place of all.
 */
function saveWorkers(threadId) {
  const isWanted = (/** @type {string} */ name) =>
    name.startsWith(threadId === undefined ? `${process.pid}-` : `${process.pid}-${threadId}.`) &&
    name.endsWith(".unsaved") &&
    name !== path.basename(unsavedMark(0));
  const hasUnsaved = () => fs.existsSync(__dirname) && fs.readdirSync(__dirname).some(isWanted);
  if (!hasUnsaved()) return;

  const params = { expression: `${CALL_HOOK}(${threadId})` };
  const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params });
  const toWorkers = new inspector.Session();
  /** @type {string[]} */
  const sessionIds = [];
  toWorkers.connect();
  toWorkers.on("NodeWorker.attachedToWorker", (event) => sessionIds.push(event.params.sessionId));
  toWorkers.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
  for (const sessionId of sessionIds) {
    toWorkers.post("NodeWorker.sendMessageToWorker", { sessionId, message });
  }
  const never = new Int32Array(new SharedArrayBuffer(4));
  for (const end = Date.now() + PATIENCE_MILLISECONDS; hasUnsaved() && Date.now() < end; ) {
    Atomics.wait(never, 0, 0, 1);
  }
  toWorkers.disconnect();
}

function saveAll() {
  saveWorkers();
  save();
}

/**
 * Saves, and then lets the signal do what it would have done without this listener.
 * @param {NodeJS.Signals} signal
 */
function onSignal(signal) {
  process.off(signal, onSignal);
  saveAll();
  if (process.listenerCount(signal) === 0) {
    process.kill(process.pid, signal);
  } else if (!fs.existsSync(STOP_FILE)) {
    start();
  }
}

/** Saves before the calls that end the process, or a worker, without an `exit` event. */
function guardSuddenEnds() {
  const { abort, kill } = process;
  const { terminate } = threads.Worker.prototype;
  process.abort = () => (saveAll(), abort());
  process.kill = (pid, signal) => {
    const isFatal = pid === process.pid && signal !== 0 && !process.listenerCount(String(signal));
    if (isFatal) saveAll();
    return kill.call(process, pid, signal);
  };
  threads.Worker.prototype.terminate = function () {
    saveWorkers(this.threadId);
    return terminate.call(this);
  };
}

/**
 * The environment with the preload, or without it. Node refuses to load it under `--permission`.
 * @param {NodeJS.ProcessEnv} env
 * @param {string} command
 */
function environmentFor(env, command) {
  const others = (env.NODE_OPTIONS ?? "").replace(PRELOAD_OPTION, "").trim();
  const isForbidden = /--(experimental-)?permission\b/.test(`${command} ${others}`);
  if (isForbidden) fs.writeFileSync(path.join(__dirname, `${process.pid}.forbidden`), "");
  return { ...env, NODE_OPTIONS: isForbidden ? others : `${PRELOAD_OPTION} ${others}`.trim() };
}

/**
 * The arguments of a call that starts a process, so that Node is recorded where it can be.
 * @param {string} starter
 * @param {any[]} args
 */
function processArguments(starter, args) {
  const given = args.findIndex((one) => one?.constructor === Object);
  const options = args[given] ?? {};
  const command = [args[0], Array.isArray(args[1]) ? args[1] : [], options.execArgv ?? []].flat().join(" ");
  const isNode = starter === "fork" || args[0] === process.execPath || /^node( |$)/.test(command);
  const needsChange = command.includes("-permission") || (isNode && options.env);
  if (!needsChange) return args;
  const changed = { ...options, env: environmentFor(options.env ?? process.env, command) };
  if (given >= 0) return args.map((one) => (one === options ? changed : one));
  const callbacks = args.filter((one) => typeof one === "function");
  return [...args.filter((one) => one != null && !callbacks.includes(one)), changed, ...callbacks];
}

/**
 * @this {{ starter: string }}
 * @param {Function} target
 * @param {unknown} self
 * @param {any[]} args
 */
function passOn(target, self, args) {
  return Reflect.apply(target, self, fs.existsSync(__dirname) ? processArguments(this.starter, args) : args);
}

/** A worker or a child process that is given an environment of its own would lose `NODE_OPTIONS`. */
function followChildren() {
  for (const starter of STARTERS) {
    const handler = { starter, apply: passOn };
    Object.assign(childProcesses, { [starter]: new Proxy(childProcesses[starter], handler) });
  }
  const Worker = new Proxy(threads.Worker, {
    construct(target, [file, options], subclass) {
      const hasOwn = options?.env && typeof options.env === "object" && fs.existsSync(__dirname);
      const env = hasOwn && environmentFor(options.env, "");
      return Reflect.construct(target, [file, env ? { ...options, env } : options], subclass);
    },
  });
  Object.assign(threads, { Worker });
}

/** Runs in a thread of its own, so that it can stop a main thread that never yields. */
function watchForStop() {
  const timer = setInterval(() => {
    if (!fs.existsSync(STOP_FILE)) return;
    clearInterval(timer);
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: `${CALL_HOOK}()` }, () => session.disconnect());
    // A pending request does not keep a thread alive.
    setTimeout(() => {}, PATIENCE_MILLISECONDS);
  }, POLL_MILLISECONDS);
}

/** @param {number} [threadId] */
function stop(threadId) {
  if (threads.isMainThread) {
    FATAL_SIGNALS.forEach((signal) => process.off(signal, onSignal));
    saveAll();
  } else if (threadId === undefined || threadId === threads.threadId) {
    save();
  }
}

/** False where there is no inspector, as in the parent process of `node --test`. */
function connects() {
  try {
    session.connect();
    return true;
  } catch {
    return false;
  }
}

function profileThisThread() {
  const interval = Number(fs.readFileSync(path.join(__dirname, "interval"), "utf8"));
  Object.defineProperty(globalThis, Symbol.for(HOOK), { value: stop });
  process.on("exit", () => stop());
  if (threads.isMainThread) {
    new threads.Worker(__filename, { workerData: HOOK, env: {}, execArgv: [] }).unref();
    FATAL_SIGNALS.forEach((signal) => process.prependListener(signal, onSignal));
    guardSuddenEnds();
  }
  followChildren();
  session.post("Profiler.enable");
  session.post("Profiler.setSamplingInterval", { interval });
  start();
}

if (threads.workerData === HOOK) {
  watchForStop();
} else if (!fs.existsSync(STOP_FILE) && connects()) {
  profileThisThread();
}
