import { randomBytes } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { optional } from '../base/async.js';
import type { SourceError } from '../base/errors.js';
import { HIDDEN, type Render, rendererFor, show, withPath } from '../base/private-text.js';
import type { Repair } from '../checks/repairs/repair.js';
import { type Scrape, ownMetrics } from '../collectors/scraper.js';
import { type Interval, type Past, rebuildPast } from '../history/past.js';
import { type Step, stepsFor } from '../judge/plan.js';
import { type Report, reportOn } from '../judge/report.js';
import { type Verdict, judge, verdictReading } from '../judge/verdicts.js';
import { View } from '../metrics/expression.js';
import type { Reading, Samples } from '../metrics/metric.js';
import { OTHER, type ProjectOptions, chooseLabels, foldProjects } from '../metrics/projects.js';
import { untilChanged } from '../sources/cache.js';
import { readCoverage, readStore } from '../sources/claude-mem/store-and-index.js';
import type { Install } from '../sources/install.js';
import type { Scan } from '../sources/scan.js';
import { type Setup, readSetup } from '../sources/setup.js';
import type { State } from '../state/state.js';
import { LONGEST_UNWATCHED, timeFaults } from '../state/waits.js';
import type { Monitor } from './monitor.js';
import { ownNotes } from './notes.js';
import { sameInstall } from './same-install.js';

/** Saved at once, so that of two commands that start together, the second takes the first one's. */
export function saltIn(state: State): string {
  if (state.data.salt) return state.data.salt;
  const fresh = randomBytes(16).toString('hex');
  state.change((data) => (data.salt ??= fresh));
  state.save();
  return saltIn(state);
}

const folded = untilChanged((_list, labels) => [labels], foldProjects);

export class Snapshot {
  readonly view: View;
  readonly verdicts: Verdict[];
  /** What was measured, and the verdicts' own gauges. */
  readonly samples: Samples = new Map();
  readonly errors: Map<string, SourceError>;
  readonly render: Render;
  readonly #labels: Map<string, string>;
  readonly #salt: string | undefined;

  constructor(
    readonly monitor: Monitor,
    readonly scan: Scan,
    private readonly scrape: Scrape,
    private readonly projects: ProjectOptions,
    last?: Snapshot,
  ) {
    const { readings, own, errors } = scrape;
    const { state, options, context } = monitor;
    this.errors = errors;
    this.render = rendererFor(projects.names, context.host.home);
    this.#salt = projects.salt || (projects.names === 'hash' ? saltIn(state) : undefined);
    const shown = last && last.#salt === this.#salt ? last.#labels : undefined;
    this.#labels = chooseLabels(readings, { ...projects, salt: this.#salt }, shown);
    for (const reading of [...readings.values(), own]) this.#add(reading);
    this.view = new View(new Map(this.samples), context.clock(), last?.view);
    const causes = new Map([...errors].map(([name, error]) => [name, error.rendered(this.render)]));
    this.verdicts = judge(options.alerts, this.view, causes, (alert, subjects) => {
      const sightings = subjects.map((subject) => ({ name: `${alert} ${subject}` }));
      const limits = { prefix: `${alert} `, longestUnwatched: LONGEST_UNWATCHED };
      return [...timeFaults(state, 'heldFaults', sightings, limits).values()];
    });
    const judged = verdictReading(this.verdicts);
    if (options.notifyUrl) judged.set(ownMetrics.failedDeliveries, state.data.delivery?.tries ?? 0);
    this.#add(judged.finish());
  }

  #add({ samples }: Reading): void {
    samples.forEach((list, metric) =>
      this.samples.set(metric, metric.labels.includes('project') ? folded(list, this.#labels) : list),
    );
  }

  get fixFlags(): string[] {
    return this.monitor.context.fixFlags ?? sameInstall(this.monitor.options, this.scan).map(this.render);
  }

  /** Advice is put into words from this, so it names no more than the labels do. */
  async #setup(): Promise<Setup> {
    const setup = await readSetup(this.scan, this.fixFlags);
    if (this.render === show) return setup;
    for (const [key, value] of Object.entries(setup))
      if (typeof value === 'string' && isAbsolute(value))
        Object.assign(setup, { [key]: this.render(withPath`${value}`) });
    return { ...setup, doubledProjects: setup.doubledProjects.slice(0, 1).fill(`${HIDDEN}/${HIDDEN}`) };
  }

  /** It judges every project, also those past the limit on labels, so that the page and `check` agree. */
  async report(): Promise<Report> {
    if (this.projects.limit < Infinity)
      return this.relabelled({ ...this.projects, limit: Infinity }).report();
    return reportOn(this.verdicts, this.view, await this.#setup(), ownNotes(this).map(this.render));
  }

  /** For `fix`: every step that is called for, and what it must know to take one. */
  async steps(wanted?: Repair): Promise<Step[]> {
    const setup = await readSetup(this.scan, this.fixFlags);
    const { restoreFrom } = this.monitor.context;
    return stepsFor(this.verdicts, { ...setup, view: this.view, restoreFrom }, wanted);
  }

  async install(): Promise<Install> {
    return (await import('../sources/install.js')).readInstall(this.scan);
  }

  /** Undefined where the store cannot be read. */
  async past(interval: Interval): Promise<Past | undefined> {
    if (!this.scrape.readings.has('store')) return undefined;
    const [store, coverage] = [await readStore(this.scan), await optional(readCoverage, this.scan)];
    const labelOf = (name: string) => this.#labels.get(name) ?? OTHER;
    return rebuildPast({ store, coverage, labelOf, interval, now: this.view.now });
  }

  relabelled(projects: ProjectOptions): Snapshot {
    return new Snapshot(this.monitor, this.scan, this.scrape, projects);
  }
}
