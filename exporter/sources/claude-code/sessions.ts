// Joins Claude Code's transcripts to claude-mem's sessions. What is in doubt is left out.
import { join } from 'node:path';
import { forEachYielding } from '../../base/async.js';
import { type Clock, DAY, MINUTE } from '../../base/time.js';
import { exclusions, projectName } from '../claude-mem/project-name.js';
import type { Settings } from '../claude-mem/settings.js';
import { createSessionLookup } from '../claude-mem/store/sessions.js';
import { Walk } from '../host/background.js';
import { statFile } from '../host/files.js';
import type { Locations } from '../locations.js';
import { isTurnedOffIn } from './scope.js';
import type { Transcripts } from './transcripts.js';

/** How far back the start of a run of missed sessions is looked for. Claude Code keeps 30 days unless told otherwise. */
const LOOK_BACK = 180 * DAY;
/** A session this young may simply not have reached the store yet. */
const GRACE = 15 * MINUTE;

export interface Session {
  startedAt: number;
  isCaptured: boolean;
  /** It was missed, and its repository's own settings say why. */
  isTurnedOff: boolean;
}

export interface SessionFacts {
  /** Each list is oldest first. */
  byProject: Map<string, Session[]>;
  all: Session[];
  unreadable: number;
}

export interface SessionQuestion {
  locations: Locations;
  home: string;
  settings: Settings;
  installedAt: number | undefined;
}

export class Sessions {
  readonly #lookUp = createSessionLookup();
  readonly #walk: Walk<SessionFacts & { filesVisited: number }>;
  readonly #names = new Map<string, string>();

  constructor(
    private readonly transcripts: Transcripts,
    private readonly clock: Clock,
  ) {
    this.#walk = new Walk('the scan of transcripts', clock);
  }

  read(question: SessionQuestion, waitMs: number): Promise<SessionFacts> {
    const { installedAt, settings } = question;
    return this.#walk.read(
      () => this.#join(question),
      waitMs,
      [installedAt, settings.file.text('EXCLUDED_PROJECTS')].join(),
    );
  }

  async #join({ locations: { claudeDir, database }, home, settings, installedAt }: SessionQuestion) {
    const now = this.clock();
    const { transcripts, ...counts } = await this.transcripts.list(claudeDir, now - LOOK_BACK);
    const isExcluded = exclusions(settings, home, [
      join(claudeDir, 'plugins', 'cache', 'thedotmack', 'claude-mem'),
      join(claudeDir, 'plugins', 'marketplaces', 'thedotmack'),
    ]);
    const expected = transcripts
      .filter(({ runsHooks, cwd }) => runsHooks && !isExcluded(cwd))
      .sort((first, second) => first.startedAt - second.startedAt);
    // A worker that has never started has made no database.
    const store = statFile(database);
    const known =
      store &&
      (await this.#lookUp(
        database,
        expected.map(({ id }) => id),
      ));
    const hooksRanFrom = installedAt ?? known?.firstStartedAt ?? (store?.birthtimeMs || now);

    // Where claude-mem has named a folder, its name holds for the missed sessions there too.
    for (const { id, cwd } of expected) {
      const name = known?.projects.get(id);
      if (name) this.#names.set(cwd, name);
    }
    const facts: SessionFacts = { byProject: new Map(), all: [], unreadable: counts.unreadable };
    const turnedOff = new Map<string, boolean>();
    await forEachYielding(expected, ({ id, sessionId = id, cwd, startedAt }) => {
      const isCaptured = known?.projects.has(id) ?? false;
      if (!isCaptured && (startedAt < hooksRanFrom || sessionId !== id || now - startedAt < GRACE)) return;
      const name = this.#names.get(cwd) ?? projectName(cwd, settings, home);
      this.#names.set(cwd, name);
      if (!isCaptured && !turnedOff.has(cwd)) turnedOff.set(cwd, isTurnedOffIn(cwd));
      const session = { startedAt, isCaptured, isTurnedOff: !isCaptured && turnedOff.get(cwd) === true };
      facts.all.push(session);
      if (!facts.byProject.get(name)?.push(session)) facts.byProject.set(name, [session]);
    });
    return { ...facts, filesVisited: counts.filesVisited };
  }
}
